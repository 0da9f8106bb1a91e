package encodings

import (
	"encoding/binary"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// LittleEndian reads len(dst) signed integers of 4 or 8 bytes each.
func LittleEndian(dst []int64, src []byte, width int) {
	src = src[:len(dst)*width]
	if width == 4 {
		for i := range dst {
			dst[i] = int64(int32(binary.LittleEndian.Uint32(src[4*i : 4*i+4 : 4*i+4])))
		}
		return
	}
	words(dst, src)
}

// Doubles reads len(dst) little-endian doubles.
func Doubles(dst []float64, src []byte) { words(dst, src[:8*len(dst)]) }

func words[T int64 | float64](dst []T, src []byte) {
	raw := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(dst))), 8*len(dst))
	copy(raw, src)
	for at := 0; cpu.IsBigEndian && at < len(raw); at += 8 {
		slices.Reverse(raw[at : at+8])
	}
}

// Unsplit undoes byte-stream-split. src is width equally long streams, and stream k holds byte k
// of every value. dst is filled with whole values, starting with the one numbered first.
func Unsplit(dst, src []byte, width, first int) {
	count, n := len(src)/width, len(dst)/width
	for k := range width {
		for i, b := range src[k*count+first:][:n] {
			dst[i*width+k] = b
		}
	}
}
