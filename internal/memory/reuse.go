package memory

import (
	"slices"
	"sync"
	"unsafe"
)

// Freed buffers of the heap wait here. Left to the collector, those of each row group would pile up for a while.
var freed struct {
	sync.Mutex
	buffers [][]byte
	total   int
}

const mostFreed = 16 << 20

func keep(buffer []byte) {
	if len(buffer) > mostFreed || uintptr(unsafe.Pointer(&buffer[0]))%8 != 0 {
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

// reuse returns the freed buffer that best fits a size, the warmest of equals, or nil.
func reuse(size int) []byte {
	best := -1
	freed.Lock()
	defer freed.Unlock()
	for i, buffer := range freed.buffers {
		if has := len(buffer); has >= size && has <= 2*size && (best < 0 || has <= len(freed.buffers[best])) {
			best = i
		}
	}
	if best < 0 {
		return nil
	}
	return takeFreed(best)
}
