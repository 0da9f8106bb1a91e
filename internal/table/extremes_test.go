package table

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestExtremesAgreeWithSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for round := range 3000 {
		field, v := &Field{Kind: []Kind{String, Int, Timestamp, Float, Decimal}[round%5]}, new(Vector)
		var values []Value
		prefix := strings.Repeat("p", random.IntN(56))
		for i := range 1 + random.IntN(40) {
			n := (random.Int64N(5) - 2) << random.IntN(63)
			switch values = append(values, Value{v, i}); field.Kind {
			case String:
				v.Bytes.Add([]byte(prefix[:len(prefix)-random.IntN(len(prefix)/8+1)] + []string{"", "\x00", "\x00\x00", "a", "\xff", "az"}[random.IntN(6)]))
			case Decimal:
				digits := binary.BigEndian.AppendUint64(bytes.Repeat([]byte{byte(n >> 63)}, round%11), uint64(n))
				if random.IntN(30) == 0 {
					digits[0] ^= 1 << random.IntN(8)
				}
				if small, fits := SmallInt(digits); fits != BigInt(digits).IsInt64() || fits && small != BigInt(digits).Int64() {
					t.Fatalf("%x is read as %d, %t", digits, small, fits)
				}
				v.Bytes.Add(digits)
			case Float:
				v.Floats = append(v.Floats, float64(n))
			case Timestamp:
				v.Ints, v.Nanos = append(v.Ints, n%3), append(v.Nanos, random.Int32N(4))
			default:
				v.Ints = append(v.Ints, n)
			}
		}
		least, greatest := (&Tally{Field: field}).extremes(v, len(values))
		if field.Compare(values[least], slices.MinFunc(values, field.Compare)) != 0 || field.Compare(values[greatest], slices.MaxFunc(values, field.Compare)) != 0 {
			t.Fatalf("round %d: %d and %d are not the extremes of %+v", round, least, greatest, v)
		}
	}
}
