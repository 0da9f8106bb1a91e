package table

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func TestDoublesAreSpelledAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	for range 100_000 {
		exponent := random.IntN(80) - 20
		round := float64(random.Int64N(1<<random.IntN(50))+1) / math.Pow10(random.IntN(7))
		for _, x := range []float64{
			math.Ldexp(1+random.Float64(), exponent), math.Ldexp(1+float64(random.IntN(1<<20))/(1<<20), exponent),
			round, -round, math.Nextafter(round, 0), math.Nextafter(round, math.Inf(1)), math.Nextafter(math.Ldexp(1, exponent), 0),
		} {
			if got, want := string(appendFloat(nil, x, 64)), strconv.FormatFloat(x, 'f', -1, 64); got != want && math.Abs(x) >= 1e-6 {
				t.Fatalf("%x is spelled %s, want %s", x, got, want)
			}
		}
	}
}
