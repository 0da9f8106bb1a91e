package table

import (
	"math"
	"math/bits"
	"strconv"
)

func nonFinite(x float64) string {
	switch {
	case x > 0:
		return "Infinity"
	case x < 0:
		return "-Infinity"
	}
	return "NaN"
}

// appendFloat appends the shortest number that reads back as the finite x at a width in bits.
func appendFloat(out []byte, x float64, width int) []byte {
	if width == 16 {
		x, width = shortestHalf(x), 64
	}
	if size := math.Abs(x); size != 0 && (size < 1e-6 || size >= 1e21) {
		return strconv.AppendFloat(out, x, 'e', -1, width)
	}
	if digits, scale, ok := shortestDouble(math.Abs(x)); ok && width == 64 {
		return appendFraction(out, x, digits, scale)
	}
	return strconv.AppendFloat(out, x, 'f', -1, width)
}

var powersOfFive = func() (powers [23]uint64) {
	powers[0] = 1
	for i := range powers[1:] {
		powers[i+1] = 5 * powers[i]
	}
	return powers
}()

// shortestDouble gives what strconv would, as digits ÷ 10^scale, for the everyday doubles whose
// arithmetic is exact in 128 bits. With appendFraction it takes a fraction of strconv's time.
//
// The scale makes the numbers that round to x span from 1 to under 10. If they include a multiple of
// ten, no other is as short; otherwise the nearest whole number is taken.
func shortestDouble(x float64) (digits uint64, scale int, ok bool) {
	const fractionBits, bias, log10Of2 = 52, 1075, 78913 // in units of 2⁻¹⁸
	fraction, halvings := math.Float64bits(x)&(1<<fractionBits-1), bias-int(math.Float64bits(x)>>fractionBits)
	// At a power of two the span is lopsided.
	if scale = halvings*log10Of2>>18 + 1; fraction == 0 || halvings < 1 || scale >= len(powersOfFive) {
		return 0, 0, false
	}
	twice, five, shift := 2*(fraction|1<<fractionBits), powersOfFive[scale], uint(halvings+1-scale)&63
	scaled := func(n uint64) (whole, rest uint64) {
		high, low := bits.Mul64(n, five)
		return high<<(64-shift) | low>>shift, low << (64 - shift)
	}
	below, _ := scaled(twice - 1)
	above, _ := scaled(twice + 1)
	if ten := above / 10 * 10; ten > below {
		return ten, scale, true
	}
	digits, rest := scaled(twice)
	return digits + rest>>63, scale, rest != 1<<63
}

// appendFraction spells x, whose size is digits ÷ 10^scale, without trailing zeros.
func appendFraction(out []byte, x float64, digits uint64, scale int) []byte {
	if x < 0 {
		out, x = append(out, '-'), -x
	}
	whole := uint64(x)
	if out, digits = appendUint(out, whole), digits-whole*powersOfFive[scale]<<scale; digits == 0 {
		return out
	}
	out = append(out, '.')
	if scale > 16 {
		out = appendDigits(out, digits/1e16, scale-16)
	}
	if scale > 8 {
		out = appendDigits(out, digits/1e8%1e8, min(scale-8, 8))
	}
	if scale <= 8 || digits%1e8 != 0 {
		out = appendDigits(out, digits%1e8, min(scale, 8))
	}
	for out[len(out)-1] == '0' {
		out = out[:len(out)-1]
	}
	return out
}

// Half converts an IEEE 754 half-precision number.
func Half(half uint16) float64 {
	exponent, fraction := int(half>>10&31), float64(half&1023)
	var x float64
	switch {
	case exponent == 31 && fraction != 0:
		return math.NaN()
	case exponent == 31:
		x = math.Inf(1)
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	default:
		x = math.Ldexp(1024+fraction, exponent-25)
	}
	return math.Copysign(x, float64(int16(half|1)))
}

// shortestHalf returns the decimal of fewest digits, and then the nearest, that rounds to the half x.
func shortestHalf(x float64) float64 {
	if x == 0 {
		return x
	}
	toHalf := func(y float64) float64 {
		_, exponent := math.Frexp(y)
		step := math.Ldexp(1, max(exponent-11, -24))
		return math.RoundToEven(y/step) * step
	}
	size := math.Abs(x)
	for power := int(math.Floor(math.Log10(size))); ; power-- {
		// Whole numbers and powers of ten this small are exact, so each candidate is rounded just once.
		up, down := math.Pow10(max(power, 0)), math.Pow10(max(-power, 0))
		scaled := size * down / up
		nearest := math.RoundToEven(scaled)
		for _, digits := range [...]float64{nearest, nearest + math.Copysign(1, scaled-nearest)} {
			if candidate := digits * up / down; toHalf(candidate) == size {
				return math.Copysign(candidate, x)
			}
		}
	}
}
