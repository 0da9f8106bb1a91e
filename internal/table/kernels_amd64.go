package table

import (
	"golang.org/x/sys/cpu"

	"strata/decoders/encodings"
)

// hasKernels is a variable for the tests too.
var hasKernels = cpu.X86.HasAVX2 && cpu.X86.HasBMI1

//go:noescape
func intsBetweenKernel(values []int64, low int64, count uint64) int

//go:noescape
func floatsBetweenKernel(values []float64, low, high float64) int

//go:noescape
func stringsBetweenKernel(data []byte, refs []encodings.Ref, low, high *bound) int

// quotePlainKernel writes in out's spare capacity. It stops at a string that is long or needs an escape.
//
//go:noescape
func quotePlainKernel(out []byte, cells []encodings.Ref, data []byte, refs []encodings.Ref) (count, end int)
