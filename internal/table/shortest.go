package table

import (
	"math"
	"sync"
)

// scaling serves the floats of one binary exponent. Multiplied by 10^scale, which is high + low,
// the numbers that round to such a float lie within reach of it, and that is from ½ to under 5.
type scaling struct{ high, low, reach, scale float64 }

// scalings has a row for each exponent from the least, and a last one that decides nothing.
type scalings [lastScaling + 1]scaling

const lastScaling, leastExponent = 511, 1023 - 256

var (
	singleScalings = sync.OnceValue(func() *scalings { return newScalings(23, -126) })
	doubleScalings = sync.OnceValue(func() *scalings { return newScalings(52, -1022) })
)

func newScalings(fractionBits, leastNormal int) *scalings {
	var rows scalings
	for i := range rows {
		row, exponent := scaling{reach: math.NaN()}, i+leastExponent-1023
		if i < lastScaling && exponent >= leastNormal {
			row = scaling{high: 1}
			if i > 0 && rows[i-1].high > 0 {
				row = rows[i-1]
			}
			row.stepTo(-math.Floor(float64(exponent-fractionBits) * (math.Ln2 / math.Ln10)))
			row.reach = math.Ldexp(row.high, exponent-fractionBits-1)
		}
		rows[i] = row
	}
	// A power that has come down from far above is no longer exact.
	for i := range rows {
		if row := &rows[i]; row.high > 0 && row.scale >= 0 && row.scale <= mostExactScale {
			row.high, row.low = math.Pow10(int(row.scale)), 0
		}
	}
	return &rows
}

func (s *scaling) stepTo(scale float64) {
	for ; s.scale < scale; s.scale++ {
		high, low := product(s.high, 10)
		s.high, s.low = high, low+10*s.low
	}
	for ; s.scale > scale; s.scale-- {
		high := s.high / 10
		s.high, s.low = high, (math.FMA(-high, 10, s.high)+s.low)/10
	}
}

// product is exact: low is what rounding took from high.
func product(a, b float64) (high, low float64) {
	high = float64(a * b)
	return high, math.FMA(a, b, -high)
}

// hundredMillions divides exactly, but its quotient may be one off where the rest is near 0.
func hundredMillions(n float64) (quotient, rest float64) {
	quotient = math.Floor(n * 1e-8)
	return quotient, math.FMA(-quotient, 1e8, n)
}

const (
	// undecided is the scale of a value that is left to appendFloat.
	undecided = math.MinInt32
	// Up to this scale nothing is rounded, so a tie is a true one.
	mostExactScale = 19
	doubt          = 0x1p-30
)

// shortest fills a slot for each value with the digits that, over 10^scale, spell its size. They may
// end in zeros, and have one more where the point goes.
//
// If a multiple of ten is within reach of the scaled value, no other number is as short; otherwise the nearest is taken.
// The 17 digits are worked out in pairs of doubles, which a kernel can do four at a time.
func shortest(slots []byte, scales *[stretch]int32, values []float64, rows *scalings) {
	i := 0
	if hasKernels {
		i = shortestKernel(slots, scales, values, rows)
	}
	for ; i < len(values); i++ {
		size := math.Abs(values[i])
		row := &rows[min(math.Float64bits(size)>>52-leastExponent, lastScaling)]
		high, low := product(size, row.high)
		upper, lower := hundredMillions(high)
		tens := 10 * math.RoundToEven(lower*0.1)
		rest := lower - tens + math.FMA(size, row.low, low)
		ten, nearest := 10*math.RoundToEven(rest*0.1), math.RoundToEven(rest)
		distance := math.Abs(rest - ten)
		clearCut := math.Abs(distance-row.reach) > doubt && (math.Abs(rest-nearest) < 0.5-doubt || row.scale >= 0 && row.scale <= mostExactScale)
		// Below a power of two the reach is shorter.
		if scales[i] = int32(row.scale); size != 0 && (!clearCut || math.Float64bits(size)<<12 == 0 && distance != 0) {
			scales[i] = undecided
		}
		lower = tens + [2]float64{nearest, ten}[bit(distance < row.reach)&1]
		if row.scale > 0 { // nine times more of the whole part moves it up a place
			high, low = product(math.Floor(size), 9*row.high)
			moreUpper, moreLower := hundredMillions(high)
			upper, lower = upper+moreUpper, lower+moreLower+low
		}
		carry := math.Floor((lower + 0.5) * 1e-8)
		top := math.Floor((upper + carry + 0.5) * 1e-8)
		(*slot)(slots[len(zeros)*i:]).set(uint64(int64(top)), uint64(int64(upper+carry-top*1e8)), uint64(int64(lower-carry*1e8)), 0)
	}
}
