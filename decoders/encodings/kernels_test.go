package encodings

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestKernelsAgreeWithTheirPortableForms(t *testing.T) {
	defer func(usual bool) { hasKernels = usual }(hasKernels)
	usual, random := hasKernels, rand.New(rand.NewPCG(7, 8))
	for round := range 4000 {
		width, count, widest := round%65, random.IntN(120), 1+random.IntN(34)
		packed := make([]byte, (count*width+7)/8+random.IntN(12))
		for i := range packed {
			packed[i] = byte(random.Uint32())
		}
		var varints []byte
		for range random.IntN(150) {
			varints = binary.AppendVarint(varints, int64(random.Uint64())>>(64-1-random.IntN(widest)))
		}
		run := func(withKernels bool) []any {
			hasKernels = withKernels
			unpacked, read := make([]int64, count), make([]int64, count)
			unpackRun(unpacked, packed, width, round%2 == 0)
			n, used := Zigzags(read, varints)
			first := round % (count + 1) / 4
			indices := make([]uint32, count-first)
			Unpack(indices, packed, min(width, 32), first)
			ints, floats := make([]int64, len(packed)/4), make([]float64, len(packed)/4)
			LittleEndian(ints, packed, 4)
			Floats(floats, packed, 4)
			return []any{unpacked, read[:n], used, indices, Greatest(indices), ints, fmt.Sprintf("%b", floats)}
		}
		if got, want := run(usual), run(false); !reflect.DeepEqual(got, want) {
			t.Fatalf("width %d:\n got %v\nwant %v", width, got, want)
		}
	}
}
