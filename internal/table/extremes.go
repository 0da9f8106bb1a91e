package table

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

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

func (t *Tally) floatExtremes(values []float64) (least, greatest int) {
	low, high := math.Inf(1), math.Inf(-1)
	least, greatest = -1, -1
	for i, x := range values {
		switch {
		case x >= low && x <= high:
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
	return least, greatest
}

// firstBeyond returns the place of the first value that is not among so many numbers from low up.
func firstBeyond(values []int64, low int64, count uint64) (at int) {
	for rest := values; len(rest) >= 8; rest, at = rest[8:], at+8 {
		if uint64(rest[0]-low) >= count || uint64(rest[1]-low) >= count || uint64(rest[2]-low) >= count || uint64(rest[3]-low) >= count ||
			uint64(rest[4]-low) >= count || uint64(rest[5]-low) >= count || uint64(rest[6]-low) >= count || uint64(rest[7]-low) >= count {
			break
		}
	}
	for at < len(values) && uint64(values[at]-low) < count {
		at++
	}
	return at
}

func intExtremes(values []int64, nanos []int32, least, greatest int) (int, int) {
	for i := 0; ; i++ {
		low, high := values[least], values[greatest]
		from, count := low, uint64(high-low)+1
		if len(nanos) > 0 {
			from, count = low+1, max(count, 2)-2 // they decide a tie
		}
		if i += firstBeyond(values[i:], from, count); i == len(values) {
			return least, greatest
		}
		if n := values[i]; n < low || n == low && len(nanos) > 0 && nanos[i] < nanos[least] {
			least = i
		} else if n > high || n == high && len(nanos) > 0 && nanos[i] > nanos[greatest] {
			greatest = i
		}
	}
}

// stringHead is the start of a string, completed with zeros. Heads that differ are in the order of their strings.
type stringHead [48]byte

func headOf(value []byte) (head [6]uint64) {
	var padded stringHead
	copy(padded[:], value)
	for i := range head {
		head[i] = binary.BigEndian.Uint64(padded[8*i:])
	}
	return head
}

// keepMasks has, from any place, as many bytes of ones as lie before its middle.
var keepMasks = [2 * len(stringHead{})]byte(append(bytes.Repeat([]byte{0xff}, len(stringHead{})), make([]byte, len(stringHead{}))...))

// firstOutside returns the place of the first string whose head may not lie strictly between two others. It subtracts
// heads as wide numbers, since strings with a shared prefix make the branches of a comparison unforeseeable.
func firstOutside(data []byte, refs []encodings.Ref, low, high *[6]uint64) int {
	const size = uint32(len(stringHead{}))
	for i, ref := range refs {
		if int(ref.Start)+int(size) > len(data) {
			return i
		}
		value, mask := (*stringHead)(data[ref.Start:]), (*stringHead)(keepMasks[size-min(ref.Length, size):])
		word := func(at int) uint64 {
			return bits.ReverseBytes64(binary.LittleEndian.Uint64(value[at:]) & binary.LittleEndian.Uint64(mask[at:]))
		}
		a, b, c, d, e, f := word(0), word(8), word(16), word(24), word(32), word(40)
		_, above := bits.Sub64(low[5], f, 0)
		_, above = bits.Sub64(low[4], e, above)
		_, above = bits.Sub64(low[3], d, above)
		_, above = bits.Sub64(low[2], c, above)
		_, above = bits.Sub64(low[1], b, above)
		_, above = bits.Sub64(low[0], a, above)
		_, below := bits.Sub64(f, high[5], 0)
		_, below = bits.Sub64(e, high[4], below)
		_, below = bits.Sub64(d, high[3], below)
		_, below = bits.Sub64(c, high[2], below)
		_, below = bits.Sub64(b, high[1], below)
		_, below = bits.Sub64(a, high[0], below)
		if above&below == 0 {
			return i
		}
	}
	return len(refs)
}

func stringExtremes(s *encodings.Strings, count, least, greatest int) (int, int) {
	low, high := headOf(s.At(least)), headOf(s.At(greatest))
	for i := 0; ; i++ {
		if i += firstOutside(s.Data, s.Refs[i:count], &low, &high); i == count {
			return least, greatest
		}
		if value := s.At(i); bytes.Compare(value, s.At(least)) < 0 {
			least, low = i, headOf(value)
		} else if bytes.Compare(value, s.At(greatest)) > 0 {
			greatest, high = i, headOf(value)
		}
	}
}
