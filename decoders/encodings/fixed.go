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
		for ; len(dst) >= 4 && len(src) >= 16; dst, src = dst[4:], src[16:] {
			dst[0], dst[1], dst[2], dst[3] = signed32(src), signed32(src[4:]), signed32(src[8:]), signed32(src[12:])
		}
		for i := range dst {
			dst[i] = signed32(src[4*i:])
		}
		return
	}
	words(dst, src)
}

func signed32(src []byte) int64 { return int64(int32(binary.LittleEndian.Uint32(src))) }

// FromBits is math.Float64frombits for many.
func FromBits(dst []float64, words []int64) {
	copy(dst, unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(words))), len(words)))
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
