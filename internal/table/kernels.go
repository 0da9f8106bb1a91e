package table

import (
	"bytes"

	"strata/decoders/encodings"
)

// Each of these counts the leading values that need no closer look. Where the processor has AVX2, a
// kernel in kernels_amd64.s goes first, and may stop early; the loop here is its portable form.

// intsBetween passes values that are among so many numbers from low up.
func intsBetween(values []int64, low int64, count uint64) (at int) {
	if hasKernels {
		at = intsBetweenKernel(values, low, count)
	}
	for at < len(values) && uint64(values[at]-low) < count {
		at++
	}
	return at
}

func floatsBetween(values []float64, low, high float64) (at int) {
	if hasKernels {
		at = floatsBetweenKernel(values, low, high)
	}
	for at < len(values) && values[at] >= low && values[at] <= high {
		at++
	}
	return at
}

// kernelSpan is how much of a string the kernels look at, and how far they read and write past its start.
const kernelSpan = 64

// bound is a string, with a copy of its start that is safe to read whole.
type bound struct {
	head  [kernelSpan]byte
	value []byte
}

func (b *bound) set(value []byte) {
	b.value = value
	copy(b.head[:], value)
}

// stringsBetween passes strings that lie between two others.
func stringsBetween(data []byte, refs []encodings.Ref, low, high *bound) (at int) {
	for ; ; at++ {
		if hasKernels {
			at += stringsBetweenKernel(data, refs[at:], low, high)
		}
		if at == len(refs) {
			return at
		}
		if value := data[refs[at].Start:][:refs[at].Length]; bytes.Compare(value, low.value) < 0 || bytes.Compare(value, high.value) > 0 {
			return at
		}
	}
}

// quoteAll appends strings as JSON, and says in cells where each went.
func quoteAll(out []byte, cells []encodings.Ref, data []byte, refs []encodings.Ref) []byte {
	for at := 0; at < len(refs); at++ {
		// A long string is seldom alone, and would stop the kernel at once.
		if hasKernels && refs[at].Length < kernelSpan {
			count, end := quotePlainKernel(out, cells[at:len(refs)], data, refs[at:])
			if at, out = at+count, out[:end]; at == len(refs) {
				break
			}
		}
		start := len(out)
		out = AppendQuoted(out, data[refs[at].Start:][:refs[at].Length])
		cells[at] = encodings.Ref{Start: uint32(start), Length: uint32(len(out) - start)}
	}
	return out
}
