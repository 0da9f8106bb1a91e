package table

import (
	"golang.org/x/sys/cpu"

	"strata/decoders/encodings"
)

// hasKernels is a variable for the tests too.
var hasKernels = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasBMI2 && cpu.X86.HasFMA

//go:noescape
func intsBetweenKernel(values []int64, low int64, count uint64) int

//go:noescape
func floatsBetweenKernel(values []float64, low, high float64) int

//go:noescape
func stringsBetweenKernel(data []byte, refs []encodings.Ref, low, high *bound) int

//go:noescape
func spreadDigitsKernel(words []byte, form *slot, nonzero *marks) int

//go:noescape
func shortestKernel(slots []byte, scales *[stretch]int32, values []float64, rows *scalings) int

// punctuateKernel sets a bit in done for each value that it has given its cell.
//
//go:noescape
func punctuateKernel(out []byte, at int, cells []encodings.Ref, values []float64, scales *[stretch]int32, nonzero *marks, done *[stretch / 8]byte)

// spreadKernel takes four slots at a time, for as long as four cells are left.
//
//go:noescape
func spreadKernel(slots, cells []encodings.Ref, present []byte, null encodings.Ref) (done, used int)

// joinKernel goes on from a row, and stops at one that may not fit.
//
//go:noescape
func joinKernel(out []byte, at int, rows []encodings.Ref, row int, columns []encodings.Strings, glue *encodings.Strings) (nextRow, end int)

// These two write in out's spare capacity. They stop at a string that may not fit, that lies too near the end of data's, or that needs a long escape.

//go:noescape
func quoteJSONKernel(out []byte, cells []encodings.Ref, data []byte, refs []encodings.Ref, escapes *[256]byte) (count, end int)

//go:noescape
func quoteCSVKernel(out []byte, cells []encodings.Ref, data []byte, refs []encodings.Ref) (count, end int)
