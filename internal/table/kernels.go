package table

import (
	"bytes"
	"encoding/binary"
	"slices"

	"strata/decoders/encodings"
)

// Where the processor has AVX2, a kernel in assembly goes first in each of these, and may stop early; the loop here is its portable form.

// IntsBetween counts the leading values that are among so many numbers from low up.
func IntsBetween(values []int64, low int64, count uint64) (at int) {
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

// ReadPast is the spare capacity that lets a buffer's last strings be spelled as fast as the others.
const ReadPast = kernelSpan

// bound is a string, with a copy of its start that zeros fill out.
type bound struct {
	head  [kernelSpan]byte
	value []byte
}

func (b *bound) set(value []byte) {
	b.value = value
	clear(b.head[copy(b.head[:], value):])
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

// spreadDigits turns words that hold numbers below 10⁸ into their digits, each added to its place in a form that repeats.
func spreadDigits(words []byte, form *slot, nonzero *marks) {
	const ones = 0x0101010101010101
	at := 0
	if hasKernels {
		at = spreadDigitsKernel(words[:min(len(words), 8*len(nonzero))], form, nonzero)
	}
	for ; at < len(words); at += 8 {
		digits := eightDigits(binary.LittleEndian.Uint64(words[at:]))
		nonzero[at/8] = byte(lowBits((digits + 0x7f*ones) >> 7 & ones))
		setWord(words[at:], digits+binary.LittleEndian.Uint64(form[at%len(form):]))
	}
}

// quoteAll appends strings as JSON, and says in cells where each went.
func quoteAll(out []byte, cells []encodings.Ref, data []byte, refs []encodings.Ref) []byte {
	for at, quick := 0, hasKernels; at < len(refs); at++ {
		if quick {
			out = slices.Grow(out, 2*int(min(refs[at].Length, 4096))+2*kernelSpan)
			// The kernel passes all that is not ASCII, which is nearly always right.
			count, end := quoteJSONKernel(out, cells[at:len(refs)], data, refs[at:], &shortEscapes)
			if quick = harmless(out[len(out):end]); quick {
				at, out = at+count, out[:end]
			}
			if at == len(refs) {
				break
			}
		}
		start := len(out)
		out = AppendQuoted(out, data[refs[at].Start:][:refs[at].Length])
		cells[at] = closeCell(out, start)
	}
	return out
}

// QuoteFields spells bare cells for CSV. A null stays as nothing.
func QuoteFields(fields, cells *encodings.Strings) {
	fields.Refs, _ = encodings.Extend(fields.Refs[:0], len(cells.Refs))
	out := fields.Data[:0]
	for at := 0; at < len(cells.Refs); at++ {
		if hasKernels {
			count, end := quoteCSVKernel(out, fields.Refs[at:], cells.Data, cells.Refs[at:])
			if at, out = at+count, out[:end]; at == len(cells.Refs) {
				break
			}
		}
		start := len(out)
		if out = slices.Grow(out, 2*kernelSpan); !IsNull(cells.Refs[at]) {
			out = AppendField(out, cells.At(at), false)
		}
		fields.Refs[at] = closeCell(out, start)
	}
	fields.Data = out
	AddSlack(fields)
}
