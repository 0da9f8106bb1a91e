package table

import (
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"strata/decoders/encodings"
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

func spellAll(field *Field, v *Vector, style Style) encodings.Strings {
	s := NewSpeller(field, style)
	s.Start(v)
	return s.Next(v.Len)
}

// checkBothStyles takes the bare spelling of each value.
func checkBothStyles(t *testing.T, field *Field, v *Vector, quote string, want func(i int) string) {
	t.Helper()
	bare, quoted := spellAll(field, v, Style{Bare: true}), spellAll(field, v, Style{})
	for i := range v.Len {
		if want := want(i); string(bare.At(i)) != want || string(quoted.At(i)) != quote+want+quote {
			t.Fatalf("a %s is spelled %s and %s, want %s", field.TypeName(), bare.At(i), quoted.At(i), want)
		}
	}
}

func TestNumbersAgreeWithTheStandardLibrary(t *testing.T) {
	// The largest of a stretch decides how they are all spelled.
	for shift := range 64 {
		v := &Vector{Len: 300, Ints: someIntegers()[:300]}
		for i := range v.Ints {
			if v.Ints[i] >>= shift; shift%3 == 2 {
				v.Ints[i] = max(v.Ints[i], ^v.Ints[i])
			}
		}
		checkBothStyles(t, &Field{Kind: Int}, v, "", func(i int) string { return strconv.FormatInt(v.Ints[i], 10) })
		checkBothStyles(t, &Field{Kind: Uint}, v, "", func(i int) string { return strconv.FormatUint(uint64(v.Ints[i]), 10) })
		for _, scale := range []int{0, 2, shift % 25, 17} {
			field, wide, unscaled := &Field{Kind: Decimal, Scale: scale}, &Vector{Len: v.Len}, make([]*big.Int, v.Len)
			want := func(i int) string { return new(big.Rat).SetFrac(unscaled[i], PowerOfTen(scale)).FloatString(scale) }
			for i, n := range v.Ints {
				unscaled[i] = big.NewInt(n)
			}
			checkBothStyles(t, field, v, `"`, want)
			size := max(8-shift/8, 16*(shift%2))
			for _, n := range unscaled {
				n.Lsh(n, uint(shift%2*(shift%3)*30))
				wide.Bytes.Add(new(big.Int).Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(8*size))).FillBytes(make([]byte, size)))
			}
			checkBothStyles(t, field, wide, `"`, want)
		}
	}
}

func TestTimesAgreeWithTheStandardLibrary(t *testing.T) {
	format := func(at time.Time, layout string) string {
		if at = at.UTC(); at.Year() < 0 || at.Year() > 9999 {
			return fmt.Sprintf("%+05d", at.Year()) + at.Format(layout)
		}
		return at.Format("2006" + layout)
	}
	v := &Vector{Len: len(someIntegers()), Ints: someIntegers()}
	checkBothStyles(t, &Field{Kind: Timestamp, Unit: Nanos}, v, `"`, func(i int) string { return format(time.Unix(0, v.Ints[i]), "-01-02T15:04:05.999999999") })
	checkBothStyles(t, &Field{Kind: Timestamp, Unit: Millis, Instant: true}, v, `"`, func(i int) string { return format(time.UnixMilli(v.Ints[i]), "-01-02T15:04:05.999Z") })
	checkBothStyles(t, &Field{Kind: Time, Unit: Micros}, v, `"`, func(i int) string {
		size := max(v.Ints[i], -max(v.Ints[i], -math.MaxInt64))
		return fmt.Sprintf("%s%02d%s", "-"[:bit(v.Ints[i] < 0)], size/3600e6, time.UnixMicro(size).UTC().Format(":04:05.999999"))
	})
	days := &Vector{Len: daysIn400Years + 2}
	for day := range days.Len {
		days.Ints = append(days.Ints, int64(day-800_000))
	}
	checkBothStyles(t, &Field{Kind: Date}, days, `"`, func(i int) string { return format(time.Unix(days.Ints[i]*secondsPerDay, 0), "-01-02") })
}

const daysIn400Years = 146097

func TestRebasingKeepsTheJulianDate(t *testing.T) {
	// Julian dates, by their Julian day numbers.
	for dayNumber, want := range map[int64]string{
		2299160: "1582-10-04", 2299161: "1582-10-15", 1721424: "0001-01-01", 0: "-4712-01-01",
		2268991: "1500-02-28", 2268992: "1500-03-01", 2268993: "1500-03-01",
	} {
		if got := SpellInt(&Field{Kind: Date}, RebaseDays(dayNumber-2440588)); got != Quote(want) {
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
	for r := range rune(0x2100) {
		want := strings.Repeat("a", int(r)%19) + string(r) + strings.Repeat("z", int(r)%11)
		roomy := encodings.Strings{Data: make([]byte, 0, 200)}
		roomy.Add([]byte(want))
		quoted, got := string(quoteAll(make([]byte, 0, 200), make([]encodings.Ref, 1), roomy.Data, roomy.Refs)), ""
		if err := json.Unmarshal([]byte(quoted), &got); err != nil || got != want || strings.ContainsFunc(quoted, text.Unsafe) {
			t.Fatalf("%q is spelled %q: %v", want, quoted, err)
		}
	}
	if got := Quote("caf\xe9"); got != `"caf\udce9"` {
		t.Errorf("a byte that is not UTF-8 is spelled %s", got)
	}
}

func TestAppendingOneValueAgreesWithSpelling(t *testing.T) {
	for kind := range List {
		field, v := &Field{Kind: kind, Bits: 64, Unit: Millis}, &Vector{Len: 1, Ints: []int64{1}, Floats: []float64{1.5}}
		v.Bytes.Add([]byte("1234567890123456"))
		if got, want := string(new(Appender).Append([]byte("x"), field, Value{v, 0})), "x"+Spell(field, v, 0, Style{}); got != want {
			t.Errorf("a %s is appended as %s, want %s", field.TypeName(), got, want)
		}
	}
}

func TestUnsafeLeadsAreComplete(t *testing.T) {
	for r := rune(utf8.RuneSelf); r <= utf8.MaxRune; r++ {
		if text.Unsafe(r) && strings.IndexByte(text.UnsafeLeads, string(r)[0]) < 0 {
			t.Errorf("%U starts with another byte", r)
		}
	}
}

func TestACharacterSplitBetweenStringsIsBadText(t *testing.T) {
	var v Vector
	for _, value := range []string{strings.Repeat("é", 40), "caf\xc3", "\xa9s"} {
		v.Bytes.Add([]byte(value))
	}
	if bad := FirstBadText(&v); string(bad) != "caf\xc3" {
		t.Errorf("got %q", bad)
	}
}
