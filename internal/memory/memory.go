// Package memory owns the large buffers of a read, and backs them with huge pages where the system has those.
//
// A short command spends a third of its time in page faults, as it touches each buffer just once.
// One huge page takes the place of 512 faults.
package memory

import (
	"slices"
	"sync/atomic"
	"unsafe"
)

// Plain types hold no pointers, so the collector need not know where they lie.
type Plain interface {
	~uint8 | ~int32 | ~uint32 | ~int64 | ~float64 | ~struct{ Start, Length uint32 }
}

func widthOf[T Plain]() int { return int(unsafe.Sizeof(*new(T))) }

func bytesOf[T Plain](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), cap(s)*widthOf[T]())
}

// Recast returns a buffer's capacity as an empty slice of another type, or nil if it is not aligned for that.
func Recast[T Plain](buffer []byte) []T {
	start := unsafe.Pointer(unsafe.SliceData(buffer))
	if uintptr(start)%uintptr(widthOf[T]()) != 0 || cap(buffer) < widthOf[T]() {
		return nil
	}
	return unsafe.Slice((*T)(start), cap(buffer)/widthOf[T]())[:0]
}

var unreturned atomic.Int64

// Make returns bytes of unspecified content that nobody will free. So only the first few come from the slab.
func Make(size int) []byte {
	if size >= leastShared && size <= mostShared && unreturned.Add(int64(size)) <= mostShared {
		if buffer := slab().cut(size); buffer != nil {
			return buffer[:size:size]
		}
	}
	return fromHeap(size)
}

func fromHeap(size int) []byte {
	made := make([]byte, size)
	if size > mostShared {
		adviseHuge(made)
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
	width := widthOf[T]()
	if (len(s)+n)*width < leastShared {
		return slices.Grow(s, n)
	}
	return append(Recast[T](take(max(len(s)+n, cap(s)+cap(s)/4)*width)), s...)
}

// Append is append, but moves nothing if the bytes already lie where they are to go.
func Append(dst, added []byte) []byte {
	if room := dst[len(dst):cap(dst)]; len(added) <= len(room) && unsafe.SliceData(room) == unsafe.SliceData(added) {
		return dst[:len(dst)+len(added)]
	}
	return append(dst, added...)
}

func take(size int) (buffer []byte) {
	ample := size + size/16 // the next of its kind may be a little larger
	if buffer = reuse(size); buffer == nil && ample <= mostShared {
		buffer = slab().cut(ample)
	}
	if buffer == nil {
		return fromHeap(ample)
	}
	return buffer
}

// Regrow is Grow for a buffer that nothing else refers to, which it frees if it outgrows it.
func Regrow[T Plain](s []T, n int) []T {
	Replace(&s, Grow(s, n))
	return s
}

// Replace sets a buffer that nothing else refers to, and frees it if it has been outgrown.
func Replace[T Plain](s *[]T, with []T) {
	if cap(with) > cap(*s) {
		Free(*s)
	}
	*s = with
}

// Free offers all of a buffer's capacity for reuse. Nothing may refer to it afterwards.
func Free[T Plain](s []T) {
	if buffer := bytesOf(s); len(buffer) >= leastShared && !slab().mend(buffer) {
		keep(buffer)
	}
}
