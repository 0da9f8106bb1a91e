package table

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"sync"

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

// widePower is the first 128 bits of a power of ten.
type widePower struct{ high, low uint64 }

const leastWidePower, mostWidePower = -292, 324

var widePowers = sync.OnceValue(func() *[mostWidePower - leastWidePower + 1]widePower {
	var powers [mostWidePower - leastWidePower + 1]widePower
	var top big.Int
	note := func(exponent int, n *big.Int) {
		var first [16]byte
		top.Rsh(n, uint(n.BitLen()-128)).FillBytes(first[:])
		powers[exponent-leastWidePower] = widePower{binary.BigEndian.Uint64(first[:]), binary.BigEndian.Uint64(first[8:])}
	}
	ten, up, down := big.NewInt(10), new(big.Int).Lsh(big.NewInt(1), 128), new(big.Int).Lsh(big.NewInt(1), 128-4*leastWidePower)
	for exponent := 0; exponent <= mostWidePower; exponent++ {
		if note(exponent, up); -exponent >= leastWidePower {
			note(-exponent, down)
		}
		up.Mul(up, ten)
		down.Quo(down, ten)
	}
	return &powers
})

// undecided is a scale that shortest gives to leave a value to appendFloat.
const undecided = math.MaxInt16

// shortest finds for each value's size the digits ÷ 10^scale that spell it. They may end in zeros.
//
// The scale makes the numbers that round to the value span from 1 to under 10. If they include a multiple of
// ten, no other is as short; otherwise the nearest whole number is taken. A call too close for 60 bits is left undecided.
func shortest(digits *[stretch]uint64, scales *[stretch]int16, values []float64, width int) {
	const log10Of2, log2Of10 = 315653, 217707 // in units of 2⁻²⁰ and 2⁻¹⁶
	const half, ten, mostExactScale = 1 << 63, 10 << 60, 27
	powers, unused, leastExponent := widePowers(), 0, 1
	if width == 32 {
		unused, leastExponent = 52-23, 1023-126
	}
	for i, x := range values {
		pattern := math.Float64bits(x) &^ (1 << 63)
		exponent, fraction := int(pattern>>52), pattern&(1<<52-1)
		if exponent < leastExponent || exponent == 0x7ff {
			digits[i], scales[i] = 0, int16(bit(pattern != 0)*undecided)
			continue
		}
		twos := exponent - 1075 + unused
		scale := -(twos * log10Of2 >> 20)
		power, shift := powers[scale-leastWidePower], uint(twos+scale*log2Of10>>16+1)&7
		significand := (fraction | 1<<52) >> (unused & 63) << shift
		whole, rest := bits.Mul64(significand, power.high)
		more, _ := bits.Mul64(significand, power.low)
		rest, carry := bits.Add64(rest, more, 0)
		whole += carry
		// These have 60 bits after the point.
		last := whole % 10
		overTen, reach := last<<60|rest>>4, power.high>>((5-shift)&63)
		_, down := bits.Sub64(overTen, reach, 0)
		_, up := bits.Sub64(ten, overTen+reach, 0)
		nearest := whole + rest>>63
		if rest-(half-2) <= 2 {
			if nearest = whole + whole&1; rest != half || uint(scale) > mostExactScale {
				scale = undecided
			}
		}
		if down|up != 0 {
			nearest = whole - last + 10*up
		}
		// At a power of two the span is lopsided.
		if overTen-reach+2 <= 4 || overTen+reach-(ten-2) <= 4 || fraction == 0 && overTen != 0 {
			scale = undecided
		}
		digits[i], scales[i] = nearest, int16(scale)
	}
}

// spellFloats appends a cell for each of at most a stretch of floats.
//
// A slot's last word is spare: its start for an exponent or more zeros, and its end for the next slot's first characters.
func spellFloats(out []byte, cells []encodings.Ref, values []float64, width int, quoted bool) []byte {
	const digitsEnd, mostZeros, mostShortScale = 24, 5, 17
	if width == 16 {
		halves := make([]float64, len(values))
		for i, x := range values {
			halves[i] = shortestHalf(x)
		}
		values, width = halves, 64
	}
	var digits [stretch]uint64
	var scales [stretch]int16
	shortest(&digits, &scales, values, width)

	first := len(out) + 8
	out, _ = encodings.Extend(out, 8+len(zeros)*len(values))
	setWord(out[first-8:], asciiZeros)
	for i, x := range values {
		n, scale, size := digits[i], scales[i], math.Abs(x)
		switch {
		case scale > 0 && scale <= mostShortScale:
			n += 9 * uint64(int64(size)) * unsignedPowers[scale&31] // makes room for the point
		case scale < -mostZeros && size < pastPlain:
			n, scales[i] = n*unsignedPowers[(-mostZeros-scale)&31], -mostZeros
		}
		digits[i] = n
		(*slot)(out[first+len(zeros)*i:]).set(n/1e16, n/1e8%1e8, n%1e8, 0)
	}
	spreadDigits(out[first:], &zeros)

	cells = cells[:len(values)]
	for i, x := range values {
		end, scale, size := first+len(zeros)*i+digitsEnd, int(scales[i]), math.Abs(x)
		start, needless := end-countDigits(digits[i]), (*slot)(out[end-digitsEnd:]).zerosBeforeSpare()
		switch {
		case scale == undecided:
			start = len(out)
			out = appendFloat(out, x, width, quoted)
			cells[i] = closeCell(out, start)
			continue
		case size >= pastPlain || size < leastPlain && size != 0:
			out[start-1], out[start] = out[start], '.'
			exponent := end - start - 1 - scale
			end -= needless + bit(needless == end-start-1)
			start, end = start-1, len(appendExponent(out[:end], exponent))
		case scale > 0:
			out[end-scale-1] = '.'
			start, end = min(start, end-scale-2), end-min(needless+bit(needless >= scale), scale+1)
		default:
			end -= scale
		}
		out[start-1] = '-'
		start -= int(math.Float64bits(x) >> 63)
		cells[i] = encodings.Ref{Start: uint32(start), Length: uint32(end - start)}
	}
	return out
}

// zerosBeforeSpare counts the zeros that end a float's digits.
func (s *slot) zerosBeforeSpare() int {
	word, passed := binary.LittleEndian.Uint64(s[0:]), 16
	if middle := binary.LittleEndian.Uint64(s[8:]); middle != asciiZeros {
		word, passed = middle, 8
	}
	if last := binary.LittleEndian.Uint64(s[16:]); last != asciiZeros {
		word, passed = last, 0
	}
	return passed + trailingZeros(word)
}

func appendExponent(out []byte, exponent int) []byte {
	out = append(out, 'e', "+-"[bit(exponent < 0)])
	size := uint(max(exponent, -exponent))
	if size >= 100 {
		out = append(out, byte('0'+size/100))
	}
	return append(out, byte('0'+size/10%10), byte('0'+size%10))
}
