package memory

import (
	"slices"
	"sync"
	"unsafe"
)

// Buffers of a middling size are cut from one slab, for as long as it has room. The collector cannot give those back: only Free does.
const leastShared, mostShared, slabSize = 64<<10 + 1, 4 << 20, 32 << 20

// gap is a free part of the slab.
type gap struct{ start, end int }

type arena struct {
	mu    sync.Mutex
	bytes []byte
	// gaps are in order, and no two touch.
	gaps []gap
}

func newArena(bytes []byte) *arena { return &arena{bytes: bytes, gaps: []gap{{0, len(bytes)}}} }

var slab = sync.OnceValue(func() *arena { return newArena(mapHuge(slabSize)) })

const cacheLine = 64

// cut takes the gap that fits best, which leaves the untouched end for last. It returns nil if none does.
func (a *arena) cut(size int) []byte {
	size = (size + cacheLine - 1) &^ (cacheLine - 1)
	a.mu.Lock()
	defer a.mu.Unlock()
	best := -1
	for i, g := range a.gaps {
		if has := g.end - g.start; has >= size && (best < 0 || has < a.gaps[best].end-a.gaps[best].start && g.end < len(a.bytes)) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	start := a.gaps[best].start
	if a.gaps[best].start += size; start+size == a.gaps[best].end {
		a.gaps = slices.Delete(a.gaps, best, best+1)
	}
	return a.bytes[start : start+size : start+size]
}

// mend joins a buffer to the gaps beside it, and reports whether it is of the arena at all.
func (a *arena) mend(buffer []byte) bool {
	offset := uintptr(unsafe.Pointer(&buffer[0])) - uintptr(unsafe.Pointer(unsafe.SliceData(a.bytes)))
	if offset >= uintptr(len(a.bytes)) {
		return false
	}
	freed := gap{(int(offset) + cacheLine - 1) &^ (cacheLine - 1), (int(offset) + len(buffer)) &^ (cacheLine - 1)}
	a.mu.Lock()
	defer a.mu.Unlock()
	from, _ := slices.BinarySearchFunc(a.gaps, freed.start, func(g gap, start int) int { return g.end - start })
	to := from
	for ; to < len(a.gaps) && a.gaps[to].start <= freed.end; to++ {
		freed = gap{min(freed.start, a.gaps[to].start), max(freed.end, a.gaps[to].end)}
	}
	a.gaps = slices.Replace(a.gaps, from, to, freed)
	return true
}
