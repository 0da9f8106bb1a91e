package memory

import (
	"slices"
	"sync"
	"unsafe"
)

// Freed buffers wait here for Grow. Left to the collector, those of each row group would pile up for a while, and those of the slab for good.
var freed struct {
	sync.Mutex
	buffers [][]byte
	total   int
}

const mostFreed = 16 << 20

func bytesOf[T Plain](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), cap(s)*int(unsafe.Sizeof(*new(T))))
}

// Free offers all of a buffer's capacity for reuse. Nothing may refer to it afterwards.
func Free[T Plain](s []T) {
	buffer := bytesOf(s)
	if len(buffer) < leastShared || len(buffer) > mostFreed || uintptr(unsafe.Pointer(&buffer[0]))%8 != 0 {
		return
	}
	freed.Lock()
	defer freed.Unlock()
	freed.buffers, freed.total = append(freed.buffers, buffer), freed.total+len(buffer)
	for freed.total > mostFreed {
		takeFreed(0)
	}
}

func takeFreed(at int) []byte {
	buffer := freed.buffers[at]
	freed.buffers, freed.total = slices.Delete(freed.buffers, at, at+1), freed.total-len(buffer)
	return buffer
}

// reuse returns the freed buffer that best fits n elements, the warmest of equals, or nil. Its content is unspecified.
func reuse[T Plain](n int) []T {
	width, best := int(unsafe.Sizeof(*new(T))), -1
	freed.Lock()
	defer freed.Unlock()
	for i, buffer := range freed.buffers {
		if has := len(buffer) / width; has >= n && has <= 2*n && (best < 0 || len(buffer) <= len(freed.buffers[best])) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	buffer := takeFreed(best)
	return unsafe.Slice((*T)(unsafe.Pointer(&buffer[0])), len(buffer)/width)
}

// Regrow is Grow for a buffer that nothing else refers to, which it frees if it outgrows it.
func Regrow[T Plain](s []T, n int) []T {
	grown := Grow(s, n)
	if cap(grown) != cap(s) {
		Free(s)
	}
	return grown
}
