package table

import (
	"math"
	"math/rand/v2"
	"reflect"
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
		count, room := random.Uint64N(64), random.IntN(900)
		run := func(withKernels bool) []any {
			hasKernels = withKernels
			cells := make([]encodings.Ref, len(texts.Refs))
			return []any{
				intsBetween(ints, edge, count), floatsBetween(floats, 0.02, 0.99), stringsBetween(texts.Data, texts.Refs[2:], &low, &high),
				string(quoteAll(make([]byte, 0, room), cells, texts.Data, texts.Refs)), cells,
			}
		}
		if got, want := run(usual), run(false); !reflect.DeepEqual(got, want) {
			t.Fatalf(" got %v\nwant %v", got, want)
		}
	}
}
