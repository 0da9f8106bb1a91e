// Package memory owns the large buffers of a read, and backs them with huge pages where the system has those.
//
// A short command spends a third of its time in page faults, as it touches each buffer just once.
// One huge page takes the place of 512 faults.
package memory

import (
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Plain types hold no pointers, so the collector need not know where they lie.
type Plain interface {
	~uint8 | ~int32 | ~uint32 | ~int64 | ~float64 | ~struct{ Start, Length uint32 }
}

// The first buffers of a middling size share a slab, which is never freed. Once that is used up, the heap has warm memory to reuse.
const leastShared, mostShared, slabSize = 64<<10 + 1, 4 << 20, 20 << 20

var (
	slab     = sync.OnceValue(func() []byte { return mapHuge(slabSize) })
	slabUsed atomic.Int64
)

// Make is make([]T, n).
func Make[T Plain](n int) []T {
	const cacheLine = 64
	size := int64(n) * int64(unsafe.Sizeof(*new(T)))
	if size >= leastShared && size <= mostShared {
		size = (size + cacheLine - 1) &^ (cacheLine - 1)
		if end := slabUsed.Add(size); end <= int64(len(slab())) {
			return unsafe.Slice((*T)(unsafe.Pointer(&slab()[end-size])), n)
		}
	}
	made := make([]T, n)
	if size > mostShared {
		adviseHuge(bytesOf(made))
	}
	return made
}

// Grow is slices.Grow, but leaves the added capacity unspecified.
func Grow[T Plain](s []T, n int) []T {
	if n <= cap(s)-len(s) {
		return s
	}
	return outgrow(s, n)
}

func outgrow[T Plain](s []T, n int) []T {
	if int64(len(s)+n)*int64(unsafe.Sizeof(*new(T))) < leastShared {
		return slices.Grow(s, n)
	}
	size := max(len(s)+n, cap(s)+cap(s)/4)
	grown := reuse[T](size)
	if grown == nil {
		grown = Make[T](size + size/16) // the next of its kind may be a little larger
	}
	return grown[:copy(grown, s)]
}

var staggered atomic.Uint32

// Stagger empties a buffer and, if it starts on a page, gives up its first few cache lines.
// Buffers that fill side by side from the starts of pages would all compete for one set of the cache.
func Stagger[T Plain](s []T) []T {
	const page, stride = 4096, 5 * 64
	size := int(unsafe.Sizeof(*new(T)))
	if cap(s)*size < 2*page || uintptr(unsafe.Pointer(unsafe.SliceData(s)))%page != 0 {
		return s[:0]
	}
	skip := int(staggered.Add(stride)%page) / size
	return s[skip:skip]
}
