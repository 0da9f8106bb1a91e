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

func TestAFreedBufferIsUsedOnceAgain(t *testing.T) {
	first := Grow([]int64(nil), 300_000)[:1]
	Free(first)
	if tooSmall, tooLarge := Grow([]int64(nil), 400_000)[:1], Grow([]int64(nil), 100_000)[:1]; &tooSmall[0] == &first[0] || &tooLarge[0] == &first[0] {
		t.Error("a buffer that does not fit was used")
	}
	if second := Grow([]int64{7}, 290_000); &second[0] != &first[0] || second[0] != 7 {
		t.Error("the buffer was not used")
	}
	if third := Grow([]int64{7}, 290_000); &third[0] == &first[0] {
		t.Error("the buffer was used twice")
	}
}
