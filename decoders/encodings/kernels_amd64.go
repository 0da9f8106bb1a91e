package encodings

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// hasKernels is a variable for the tests too.
var hasKernels = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2

// unpackKernel takes eight numbers at a time, two to a word, for as long as src has a word to spare.
//
//go:noescape
func unpackKernel(dst []int64, src []byte, width int, zigzag bool) int

// zigzagsKernel takes 32 bytes at a time, and stops at a varint of more than four.
//
//go:noescape
func zigzagsKernel(dst []int64, data []byte) (count, used int)

// unpackIndicesKernel starts so many bits into src, and takes eight numbers at a time for as long as src has 32 bytes left.
//
//go:noescape
func unpackIndicesKernel(dst []uint32, src []byte, width, skipped int) int

// greatestKernel leaves out what follows the last whole eight.
//
//go:noescape
func greatestKernel(indices []uint32) uint32

// widenKernel leaves out what follows the last whole four.
//
//go:noescape
func widenKernel(dst unsafe.Pointer, src []byte, floats bool) int

// narrowRunsKernel stops at a run that does not leave sixteen numbers of dst and sixteen bytes of data to spare.
//
//go:noescape
func narrowRunsKernel(dst []int64, data []byte, signed bool, trail *RunTrail, offset int64) (count, used int)

//go:noescape
func narrowKernel(dst []uint32, src []int64, most int64) int

//go:noescape
func progressionKernel(dst []int64, first, step int64) int

//go:noescape
func momentsKernel(seconds []int64, nanos []int32, stored []int64, base int64, factors *[8]int32) int
