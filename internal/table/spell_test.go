package table

import (
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"strata/internal/text"
)

func someIntegers() []int64 {
	random, numbers := rand.New(rand.NewPCG(1, 1)), []int64{0, math.MinInt64, math.MaxInt64}
	for power := int64(1); power < 1e18; power *= 10 {
		numbers = append(numbers, power-1, power, -power)
	}
	for range 5000 {
		numbers = append(numbers, int64(random.Uint64())>>random.IntN(64))
	}
	return numbers
}

func TestNumbersAgreeWithTheStandardLibrary(t *testing.T) {
	for i, n := range someIntegers() {
		if got, want := string(appendInt(nil, n)), strconv.FormatInt(n, 10); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
		scale, unscaled := i%25, new(big.Int).Lsh(big.NewInt(n), uint(i%3*30))
		want := new(big.Rat).SetFrac(unscaled, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)).FloatString(scale)
		twosComplement := new(big.Int).Mod(unscaled, new(big.Int).Lsh(big.NewInt(1), 128)).FillBytes(make([]byte, 16))
		if got := string(appendWideDecimal(nil, twosComplement, scale)); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestTimestampsAgreeWithTheStandardLibrary(t *testing.T) {
	var day dayText
	for _, n := range someIntegers() {
		seconds, nanos := Nanos.Split(n)
		if got, want := string(day.appendTimestamp(nil, seconds, nanos)), time.Unix(0, n).UTC().Format("2006-01-02T15:04:05.999999999"); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}

func TestRebasingKeepsTheJulianDate(t *testing.T) {
	// Julian dates, by their Julian day numbers.
	for dayNumber, want := range map[int64]string{
		2299160: "1582-10-04", 2299161: "1582-10-15", 1721424: "0001-01-01", 0: "-4712-01-01",
		2268991: "1500-02-28", 2268992: "1500-03-01", 2268993: "1500-03-01",
	} {
		if got := string(appendDate(nil, RebaseDays(dayNumber-2440588))); got != want {
			t.Errorf("day %d: got %s, want %s", dayNumber, got, want)
		}
	}
}

func TestEveryHalfReadsBack(t *testing.T) {
	for half := uint16(1); half < 0x7bff; half++ {
		shortest := shortestHalf(Half(half))
		if low, high := (Half(half-1)+Half(half))/2, (Half(half)+Half(half+1))/2; shortest < low || shortest > high {
			t.Fatalf("%04x is spelled %v, outside %v to %v", half, shortest, low, high)
		}
	}
	// As NumPy prints them.
	for half, want := range map[uint16]float64{0x0001: 6e-8, 0x2e66: 0.1, 0x3555: 0.3333, 0x4248: 3.14, 0x7bff: 65500, 0xc000: -2} {
		if got := shortestHalf(Half(half)); got != want {
			t.Errorf("%04x: got %v, want %v", half, got, want)
		}
	}
}

func TestQuotedTextIsSafeAndReadsBack(t *testing.T) {
	for r := rune(0); r < 0x2100; r++ {
		want := strings.Repeat("a", int(r)%19) + string(r) + strings.Repeat("z", int(r)%11)
		quoted, got := Quote(want), ""
		if err := json.Unmarshal([]byte(quoted), &got); err != nil || got != want || strings.ContainsFunc(quoted, text.Unsafe) {
			t.Fatalf("%q is spelled %q: %v", want, quoted, err)
		}
	}
	if got := Quote("caf\xe9"); got != `"caf\udce9"` {
		t.Errorf("a byte that is not UTF-8 is spelled %s", got)
	}
}

func TestAppendingOneValueAgreesWithSpelling(t *testing.T) {
	for kind := Null; kind < List; kind++ {
		field, v := &Field{Kind: kind, Bits: 64, Unit: Millis}, &Vector{Len: 1, Ints: []int64{1}, Floats: []float64{1.5}}
		v.Bytes.Add([]byte("1234567890123456"))
		if got, want := string(new(Appender).Append([]byte("x"), field, Value{v, 0})), "x"+Spell(field, v, 0, Style{}); got != want {
			t.Errorf("a %s is appended as %s, want %s", field.TypeName(), got, want)
		}
	}
}
