package table

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"strata/decoders/encodings"
)

// A float is spelled as the shortest number that reads back as it, just as strconv would, in a fraction of the time.
// Outside these sizes it takes an exponent.
const leastPlain, pastPlain = 1e-6, 1e21

// appendFloat is the slow way, for the few values that shortest leaves undecided.
func appendFloat(out []byte, x float64, width int, quoted bool) []byte {
	quote := `"`[:bit(quoted)]
	switch size := math.Abs(x); {
	case math.IsNaN(x):
		return append(out, quote+"NaN"+quote...)
	case math.IsInf(x, 0):
		return append(out, quote+"-"[:bit(x < 0)]+"Infinity"+quote...)
	case size != 0 && (size < leastPlain || size >= pastPlain):
		return strconv.AppendFloat(out, x, 'e', -1, width)
	}
	return strconv.AppendFloat(out, x, 'f', -1, width)
}

// spellFloats appends a cell for each of at most a stretch of floats.
//
// A slot's last word is spare: its start for an exponent or more zeros, and its end for the next slot's first characters.
func spellFloats(out []byte, cells []encodings.Ref, values []float64, width int, quoted bool) []byte {
	scalings := doubleScalings
	switch width {
	case 32:
		scalings = singleScalings
	case 16:
		halves := make([]float64, len(values))
		for i, x := range values {
			halves[i] = shortestHalf(x)
		}
		values, width = halves, 64
	}
	var scales [stretch]int32
	var nonzero marks
	at := len(out) + 8
	out, _ = encodings.Extend(out, 8+len(zeros)*len(values))
	setWord(out[at-8:], asciiZeros)
	shortest(out[at:], &scales, values, scalings())
	spreadDigits(out[at:], &zeros, &nonzero)

	var done [stretch / 8]byte
	if cells = cells[:len(values)]; hasKernels {
		punctuateKernel(out, at, cells, values, &scales, &nonzero, &done)
	}
	for first := 0; first < len(values); first += 64 {
		for left := ^binary.LittleEndian.Uint64(done[first/8:]) & (1<<(len(values)-first) - 1); left != 0; left &= left - 1 {
			i := first + bits.TrailingZeros64(left)
			start, end := punctuate(out, at+len(zeros)*i, values[i], int(scales[i%stretch]), nonzero.from(4*i))
			if start == end {
				start, out = len(out), appendFloat(out, values[i], width, quoted)
				end = len(out)
			}
			cells[i] = encodings.Ref{Start: uint32(start), Length: uint32(end - start)}
		}
	}
	return out
}

const digitsEnd, mostZeros = 24, 5

// punctuate turns the digits in the slot at a position into a number, unless they are undecided.
func punctuate(out []byte, at int, x float64, scale int, digits uint32) (start, end int) {
	start, end = at+bits.TrailingZeros32(digits|1<<(digitsEnd-1)), at+bits.Len32(digits)
	size, point := math.Abs(x), at+digitsEnd-1-scale
	switch plain := size < pastPlain && size >= leastPlain; {
	case plain && scale > 0:
		out[point] = '.'
		start, end = min(start, point-1), max(end, point)
	case plain && scale >= -mostZeros || size == 0:
		end = point + 1
	case !plain && scale != undecided:
		out[start-1], out[start] = out[start], '.'
		start, end = start-1, putExponent(out, end-bit(end == start+1), point-start)
	default:
		return 0, 0
	}
	out[start-1] = '-'
	return start - int(math.Float64bits(x)>>63), end
}

// putExponent returns the position after it. Those of more than two digits have no scaling, and do not come here.
func putExponent(out []byte, at, exponent int) int {
	size := uint32(max(exponent, -exponent))
	text := out[at : at+4]
	text[0], text[1], text[2], text[3] = 'e', byte('+'+('-'-'+')*bit(exponent < 0)), byte('0'+size/10), byte('0'+size%10)
	return at + 4
}
