package table

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"

	"strata/decoders/encodings"
)

func TestKernelsAgreeWithTheirPortableForms(t *testing.T) {
	defer func(usual bool) { hasKernels = usual }(hasKernels)
	usual, random := hasKernels, rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		var ints []int64
		var floats []float64
		var texts encodings.Strings
		edge, shared := []int64{0, math.MaxInt64 - 40, math.MinInt64 + 20}[random.IntN(3)], random.IntN(70)
		for range 2 + random.IntN(40) {
			ints, floats = append(ints, edge+random.Int64N(60)), append(floats, []float64{math.NaN(), random.Float64()}[min(random.IntN(30), 1)])
			text := make([]byte, random.IntN(shared+6))
			for i := range text {
				if text[i] = 'm'; i >= shared || random.IntN(200) == 0 {
					text[i] = "\x00\x1f \"\\az~\x7f\x80\xff"[random.IntN(11)]
				}
			}
			texts.Add(text)
		}
		var low, high bound
		low.set(texts.At(0))
		high.set(texts.At(1))
		count, present := random.Uint64N(64), append(bytes.Repeat([]byte{1}, len(texts.Refs)), make([]byte, random.IntN(99))...)
		random.Shuffle(len(present), reflect.Swapper(present))
		run := func(withKernels bool) []any {
			hasKernels = withKernels
			slots := make([]encodings.Ref, len(present))
			spread(slots, texts.Refs, present, encodings.Ref{Length: 4})
			return []any{
				slots,
				IntsBetween(ints, edge, count), floatsBetween(floats, 0.02, 0.99), stringsBetween(texts.Data, texts.Refs[2:], &low, &high),
			}
		}
		if got, want := run(usual), run(false); !reflect.DeepEqual(got, want) {
			t.Fatalf(" got %v\nwant %v", got, want)
		}
	}
}

func TestStringsAreBetweenBoundsJustWhenTheySortSo(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for range 20_000 {
		var texts encodings.Strings
		stem := make([]byte, random.IntN(80))
		for range 3 {
			for range random.IntN(3) * min(len(stem), 1) {
				stem[random.IntN(len(stem))] = "\x00a\x7f\x80\xff"[random.IntN(5)]
			}
			texts.Add(stem[:len(stem)-random.IntN(2)*random.IntN(len(stem)+1)])
		}
		texts.Add(bytes.Repeat([]byte{byte(random.Uint32())}, kernelSpan))
		var low, high bound
		low.set(texts.At(3))
		low.set(texts.At(0))
		high.set(texts.At(2))
		want := bit(bytes.Compare(texts.At(0), texts.At(1)) <= 0 && bytes.Compare(texts.At(1), texts.At(2)) <= 0)
		if got := stringsBetween(texts.Data, texts.Refs[1:2], &low, &high); got != want {
			t.Fatalf("%q: %d are between", texts.All()[:3], got)
		}
	}
}

func TestSpellingKernelsAgreeWithTheirPortableForms(t *testing.T) {
	defer func(usual bool) { hasKernels = usual }(hasKernels)
	usual, random := hasKernels, rand.New(rand.NewPCG(7, 8))
	pieces := []string{`"`, `\`, ",", "\n", "\r", "\t", " ", "~", "é", "日", "’", "\x00", "\x1f", "\x7f", "\u0085", "\u202e", "\xc3", "\xa9"}
	for range 2000 {
		texts, kinds, rarity := encodings.Strings{Data: []byte(nullText)}, 1+random.IntN(len(pieces)), 1<<random.IntN(7)
		numbers := &Vector{Len: random.IntN(40)}
		for range numbers.Len {
			start := len(texts.Data)
			for range random.IntN(1 << random.IntN(8)) {
				texts.Data = append(texts.Data, []string{pieces[random.IntN(kinds)], "m"}[min(random.IntN(rarity), 1)]...)
			}
			if texts.Close(start); random.IntN(9) == 0 {
				texts.Refs[len(texts.Refs)-1] = encodings.Ref{}
			}
			numbers.Ints = append(numbers.Ints, random.Int64()>>random.IntN(64))
		}
		room, joiner := random.IntN(3000), NewJoiner([]string{"", strings.Repeat("-", random.IntN(70)), "|", "\n"})
		run := func(withKernels bool) [][]byte {
			hasKernels = withKernels
			buffer := bytes.Repeat([]byte{0xee}, 3*(room+100))
			roomy := func(part int) encodings.Strings {
				return encodings.Strings{Data: buffer[part*(room+100):][:0:room]}
			}
			quoted, fields, rows := roomy(0), roomy(1), roomy(2)
			quoted.Refs = make([]encodings.Ref, numbers.Len)
			quoted.Data = quoteAll(quoted.Data, quoted.Refs, texts.Data, texts.Refs)
			AddSlack(&quoted)
			QuoteFields(&fields, &texts)
			joiner.Join(&rows, []encodings.Strings{quoted, fields, spellAll(&Field{Kind: Int}, numbers, Style{})}, numbers.Len)
			for part := range 3 {
				if bytes.Count(buffer[part*(room+100)+room:][:100], []byte{0xee}) != 100 {
					t.Fatalf("buffer %d was overrun", part)
				}
			}
			return rows.All()
		}
		if got, want := run(usual), run(false); !reflect.DeepEqual(got, want) {
			t.Fatalf(" got %q\nwant %q", got, want)
		}
	}
}
