package encodings

import (
	"encoding/binary"
	"math"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"

	"strata/internal/memory"
)

// LittleEndian reads len(dst) signed integers of 4 or 8 bytes each.
func LittleEndian(dst []int64, src []byte, width int) {
	src = src[:len(dst)*width]
	if width == 4 {
		for i := widen(dst, src, false); i < len(dst); i++ {
			dst[i] = signed32(src[4*i:])
		}
		return
	}
	words(dst, src)
}

func signed32(src []byte) int64 { return int64(int32(binary.LittleEndian.Uint32(src))) }

// Floats reads len(dst) little-endian floats of 4 or 8 bytes each.
func Floats(dst []float64, src []byte, width int) {
	if src = src[:len(dst)*width]; width == 8 {
		words(dst, src)
		return
	}
	for i := widen(dst, src, true); i < len(dst); i++ {
		dst[i] = single(src[4*i:])
	}
}

func single(src []byte) float64 {
	return float64(math.Float32frombits(binary.LittleEndian.Uint32(src)))
}

// widen returns how many numbers of four bytes the kernel has done.
func widen[T int64 | float64](dst []T, src []byte, floats bool) int {
	if !hasKernels {
		return 0
	}
	return widenKernel(unsafe.Pointer(unsafe.SliceData(dst)), src[:4*len(dst)], floats)
}

func words[T int64 | float64](dst []T, src []byte) {
	raw := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(dst))), 8*len(dst))
	memory.Append(raw[:0], src)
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
