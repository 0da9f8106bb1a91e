package table

import "math"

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
	if x == 0 || math.IsNaN(x) || math.IsInf(x, 0) {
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
