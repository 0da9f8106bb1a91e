package table

import (
	"bytes"
	"math"

	"strata/decoders/encodings"
)

// These loops start from the first and the last value, and ask of each other only whether it lies
// between the two found so far. Sorted or shuffled, the answer is then nearly always the same.

// extremes finds where the least and the greatest value are; -1 if all are NaN.
func (t *Tally) extremes(v *Vector, count int) (least, greatest int) {
	f := t.Field
	if f.Kind == Float {
		return t.floatExtremes(v.Floats[:count])
	}
	if greatest = count - 1; f.Compare(Value{v, least}, Value{v, greatest}) > 0 {
		least, greatest = greatest, least
	}
	switch {
	case len(v.Ints) > 0 && f.Kind != Uint && !f.OwnScale:
		return intExtremes(v.Ints[:count], v.Nanos, least, greatest)
	case f.Kind == String || f.Kind == Binary:
		return stringExtremes(&v.Bytes, count, least, greatest)
	case f.Kind == Decimal && !f.OwnScale && t.narrow(&v.Bytes, count):
		return intExtremes(t.narrowed, nil, least, greatest)
	}
	for i := range count {
		if f.Compare(Value{v, i}, Value{v, greatest}) > 0 {
			greatest = i
		} else if f.Compare(Value{v, i}, Value{v, least}) < 0 {
			least = i
		}
	}
	return least, greatest
}

// narrow reports whether some decimals all fit 64 bits, as they nearly always do.
func (t *Tally) narrow(s *encodings.Strings, count int) (fits bool) {
	t.narrowed, _ = encodings.Extend(t.narrowed[:0], count)
	for i := range t.narrowed {
		if t.narrowed[i], fits = SmallInt(s.At(i)); !fits {
			break
		}
	}
	return fits
}

func (t *Tally) floatExtremes(values []float64) (least, greatest int) {
	low, high := math.Inf(1), math.Inf(-1)
	least, greatest = -1, -1
	for i := 0; ; i++ {
		if i += floatsBetween(values[i:], low, high); i == len(values) {
			return least, greatest
		}
		switch x := values[i]; {
		case math.IsNaN(x):
			t.NaNs++
		case least < 0:
			low, high, least, greatest = x, x, i, i
		case x < low:
			low, least = x, i
		default:
			high, greatest = x, i
		}
	}
}

func intExtremes(values []int64, nanos []int32, least, greatest int) (int, int) {
	for i := 0; ; i++ {
		low, high := values[least], values[greatest]
		from, count := low, uint64(high-low)+1
		if len(nanos) > 0 {
			from, count = low+1, max(count, 2)-2 // they decide a tie
		}
		if i += IntsBetween(values[i:], from, count); i == len(values) {
			return least, greatest
		}
		if n := values[i]; n < low || n == low && len(nanos) > 0 && nanos[i] < nanos[least] {
			least = i
		} else if n > high || n == high && len(nanos) > 0 && nanos[i] > nanos[greatest] {
			greatest = i
		}
	}
}

func stringExtremes(s *encodings.Strings, count, least, greatest int) (int, int) {
	var low, high bound
	low.set(s.At(least))
	high.set(s.At(greatest))
	for i := 0; ; i++ {
		if i += stringsBetween(s.Data, s.Refs[i:count], &low, &high); i == count {
			return least, greatest
		}
		if value := s.At(i); bytes.Compare(value, s.At(least)) < 0 {
			least = i
			low.set(value)
		} else if bytes.Compare(value, s.At(greatest)) > 0 {
			greatest = i
			high.set(value)
		}
	}
}
