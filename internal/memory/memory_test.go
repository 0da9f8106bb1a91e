package memory

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestLiveBuffersNeverOverlap(t *testing.T) {
	random, live := rand.New(rand.NewPCG(1, 2)), make([][]byte, 40) // together, more than the slab holds
	for range 600 {
		i := random.IntN(len(live))
		if bytes.Count(live[i], []byte{byte(i)}) != len(live[i]) {
			t.Fatalf("buffer %d was written over", i)
		}
		kept := len(live[i]) / 2
		if random.IntN(2) == 0 {
			Free(live[i])
			live[i], kept = nil, 0
		}
		grown := Regrow(live[i][:kept], 1+random.IntN(1<<(16+i%7)))
		live[i] = grown[:cap(grown)]
		copy(live[i][kept:], bytes.Repeat([]byte{byte(i)}, cap(grown)-kept))
	}
}

func TestTheSlabIsWholeOnceAllIsGivenBack(t *testing.T) {
	const size = 1 << 16
	random, a := rand.New(rand.NewPCG(3, 4)), newArena(make([]byte, size))
	var cut [][]byte
	for range 2000 {
		if buffer := a.cut(1 + random.IntN(size/16)); buffer != nil {
			cut = append(cut, buffer)
		} else if i := random.IntN(len(cut)); a.mend(cut[i]) {
			cut = slices.Delete(cut, i, i+1)
		}
	}
	for _, buffer := range cut {
		a.mend(buffer)
	}
	if a.mend(make([]byte, 100)) || len(a.cut(size)) != size || a.cut(1) != nil {
		t.Errorf("the gaps are %v", a.gaps)
	}
}

func TestAFreedBufferOfTheHeapIsUsedOnceAgain(t *testing.T) {
	const large = mostShared / 8 * 3
	first := Grow([]int64(nil), large)[:1]
	Free(first)
	if tooSmall, tooLarge := Grow([]int64(nil), large*4/3)[:1], Grow([]int64(nil), large/3)[:1]; &tooSmall[0] == &first[0] || &tooLarge[0] == &first[0] {
		t.Error("a buffer that does not fit was used")
	}
	if second := Grow([]int64{7}, large-100); &second[0] != &first[0] || second[0] != 7 {
		t.Error("the buffer was not used")
	}
	if third := Grow([]int64{7}, large-100); &third[0] == &first[0] {
		t.Error("the buffer was used twice")
	}
}
