package table

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func checkFloats(t *testing.T, values []float64, width int) {
	t.Helper()
	cells := spellAll(&Field{Kind: Float, Bits: width}, &Vector{Len: len(values), Floats: values}, Style{})
	for i, x := range values {
		form := byte('f')
		if size := math.Abs(x); size != 0 && size < 1e-6 || size >= 1e21 {
			form = 'e'
		}
		want := strconv.FormatFloat(x, form, -1, width)
		if special, is := map[string]string{"NaN": `"NaN"`, "+Inf": `"Infinity"`, "-Inf": `"-Infinity"`}[want]; is {
			want = special
		}
		if got := string(cells.At(i)); got != want {
			t.Fatalf("%x of %d bits is spelled %s, want %s", x, width, got, want)
		}
	}
}

func someFloats(random *rand.Rand, count int) (values []float64) {
	for range count {
		exponent := random.IntN(100) - 25
		round := float64(random.Int64N(1<<random.IntN(50))+1) / math.Pow10(random.IntN(30)-20)
		values = append(values, math.Float64frombits(random.Uint64()), float64(math.Float32frombits(random.Uint32())),
			math.Ldexp(1+random.Float64(), exponent), -math.Ldexp(1+float64(random.IntN(1<<20))/(1<<20), exponent),
			round, -round, math.Nextafter(round, 0), math.Nextafter(round, math.Inf(1)))
	}
	return values
}

func TestFloatsAreSpelledAsStrconvDoes(t *testing.T) {
	values := append(someFloats(rand.New(rand.NewPCG(9, 10)), 20_000), 0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64)
	for exponent := -1074; exponent < 1024; exponent++ {
		for _, x := range []float64{math.Ldexp(1, exponent), math.Pow10(exponent / 3)} {
			values = append(values, x, -x, math.Nextafter(x, 0), math.Nextafter(x, math.Inf(1)))
		}
	}
	singles := make([]float64, len(values))
	for i, x := range values {
		singles[i] = float64(float32(x))
	}
	defer func(usual bool) { hasKernels = usual }(hasKernels)
	for _, hasKernels = range []bool{hasKernels, false} {
		checkFloats(t, values, 64)
		checkFloats(t, singles, 32)
	}
}
