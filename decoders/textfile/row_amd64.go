package textfile

import "golang.org/x/sys/cpu"

// hasKernel is a variable for the tests too.
var hasKernel = cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPCLMULQDQ

// rowKernel finds the line end of the row at start, and lists its fields in their spare capacity unless that is nil.
// end is -1 if a quote is out of place or room runs out. It may read data's spare capacity.
//
//go:noescape
func rowKernel(data []byte, start int, delimiter byte, quote int, fields []field) (end, count int, doubled bool)
