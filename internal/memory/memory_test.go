package memory

import (
	"slices"
	"testing"
)

func TestBuffersAreZeroAndApart(t *testing.T) {
	var buffers [][]int64
	for i := range 40 { // more than the slab holds
		buffer := Make[int64](100_001 * (1 + i%6))
		if slices.Max(buffer) != 0 {
			t.Fatalf("buffer %d is not zero", i)
		}
		for j := range buffer {
			buffer[j] = int64(i)
		}
		buffers = append(buffers, append(Grow(buffer, 9), int64(i)))
	}
	for i, buffer := range buffers {
		if slices.Min(buffer) != int64(i) || slices.Max(buffer) != int64(i) {
			t.Errorf("buffer %d was written over", i)
		}
	}
}
