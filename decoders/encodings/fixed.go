package encodings

import "encoding/binary"

// LittleEndian reads len(dst) signed integers of 4 or 8 bytes each.
func LittleEndian(dst []int64, src []byte, width int) {
	src = src[:len(dst)*width]
	if width == 4 {
		for i := 0; len(src) >= 4 && i < len(dst); i, src = i+1, src[4:] {
			dst[i] = int64(int32(binary.LittleEndian.Uint32(src)))
		}
		return
	}
	for i := 0; len(src) >= 8 && i < len(dst); i, src = i+1, src[8:] {
		dst[i] = int64(binary.LittleEndian.Uint64(src))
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
