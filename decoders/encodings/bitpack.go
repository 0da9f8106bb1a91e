// Package encodings holds the value encodings that formats share. It knows no format.
//
// Each run-based encoding has one scanner, which reads a header and says where everything lies.
// Bulk decoding and the explorer's tree both stand on it, so they cannot disagree.
package encodings

import (
	"encoding/binary"

	"strata/internal/memory"
)

// Unsigned is what packed integers are unpacked into.
type Unsigned interface{ ~uint8 | ~uint32 | ~int64 }

// Extend lengthens s by n elements of unspecified content, and also returns just those.
func Extend[T memory.Plain](s []T, n int) (all, added []T) {
	all = memory.Grow(s, n)[:len(s)+n]
	return all, all[len(s):]
}

// Fill sets every element.
func Fill[T any](dst []T, value T) {
	head := dst[:min(len(dst), 16)]
	for i := range head {
		head[i] = value
	}
	for done := len(head); done < len(dst); done *= 2 {
		copy(dst[done:], dst[:done])
	}
}

// Unpack reads len(dst) integers of width bits, packed from each byte's lowest bit, starting with
// the one numbered first. src must hold them; it is fastest when it goes on for eight more bytes.
func Unpack[T Unsigned](dst []T, src []byte, width, first int) {
	if width == 0 {
		clear(dst)
		return
	}
	w := uint(width)
	mask, bit, i := ^uint64(0)>>(64-w), uint(first)*w, 0
	if indices, isIndices := any(dst).([]uint32); isIndices && hasKernels && w <= 25 {
		i = unpackIndicesKernel(indices, src[bit>>3:], width, int(bit&7))
		bit += uint(i) * w
	}
	switch levels, isLevels := any(dst).([]uint8); {
	case w <= 7 && isLevels:
		// Halves, quarters and eighths of a word move apart until each number has a byte.
		halves, quarters, eighths := uint64(1)<<(4*w)-1, (uint64(1)<<(2*w)-1)*(1<<32+1), mask*0x0001000100010001
		for ; i+8 <= len(dst) && int(bit>>3)+8 <= len(src); i, bit = i+8, bit+8*w {
			word := littleWord(src, bit)
			word = word&halves | word>>(4*w&63)&halves<<32
			word = word&quarters | word>>(2*w&63)&quarters<<16
			binary.LittleEndian.PutUint64(levels[i:], word&eighths|word>>(w&63)&eighths<<8)
		}
	case w <= 7:
		for ; i+8 <= len(dst) && int(bit>>3)+8 <= len(src); i, bit = i+8, bit+8*w {
			word, out := littleWord(src, bit), dst[i:i+8:i+8]
			out[0], out[1] = T(word&mask), T(word>>(w&63)&mask)
			out[2], out[3] = T(word>>(2*w&63)&mask), T(word>>(3*w&63)&mask)
			word >>= 4 * w & 63
			out[4], out[5] = T(word&mask), T(word>>(w&63)&mask)
			out[6], out[7] = T(word>>(2*w&63)&mask), T(word>>(3*w&63)&mask)
		}
	case w <= 28:
		for ; i+4 <= len(dst) && int((bit+2*w)>>3)+8 <= len(src); i, bit = i+4, bit+4*w {
			a, b, out := littleWord(src, bit), littleWord(src, bit+2*w), dst[i:i+4:i+4]
			out[0], out[1], out[2], out[3] = T(a&mask), T(a>>(w&63)&mask), T(b&mask), T(b>>(w&63)&mask)
		}
	}
	for ; i < len(dst); i, bit = i+1, bit+w {
		word := binary.LittleEndian.Uint64(eightBytes(src, bit>>3)) >> (bit & 7)
		if bit&7+w > 64 {
			word |= uint64(src[bit>>3+8]) << (64 - bit&7)
		}
		dst[i] = T(word & mask)
	}
}

// UnpackMSB is Unpack for integers packed from each byte's highest bit.
func UnpackMSB[T Unsigned](dst []T, src []byte, width, first int) {
	if width == 0 {
		clear(dst)
		return
	}
	w := uint(width)
	bit, down, i := uint(first)*w, (64-w)&63, 0
	switch {
	case w <= 7:
		for ; i+8 <= len(dst) && int(bit>>3)+8 <= len(src); i, bit = i+8, bit+8*w {
			word, out := bigWord(src, bit), dst[i:i+8:i+8]
			out[0], out[1], out[2], out[3] = T(word>>down), T(word<<(w&63)>>down), T(word<<(2*w&63)>>down), T(word<<(3*w&63)>>down)
			word <<= 4 * w & 63
			out[4], out[5], out[6], out[7] = T(word>>down), T(word<<(w&63)>>down), T(word<<(2*w&63)>>down), T(word<<(3*w&63)>>down)
		}
	case w == 8:
		for i, b := range src[first:][:len(dst)] {
			dst[i] = T(b)
		}
		return
	case w <= 28 || w == 32:
		for ; i+4 <= len(dst) && int((bit+2*w)>>3)+8 <= len(src); i, bit = i+4, bit+4*w {
			a, b, out := bigWord(src, bit), bigWord(src, bit+2*w), dst[i:i+4:i+4]
			out[0], out[1], out[2], out[3] = T(a>>down), T(a<<(w&63)>>down), T(b>>down), T(b<<(w&63)>>down)
		}
	}
	for ; i < len(dst); i, bit = i+1, bit+w {
		word := binary.BigEndian.Uint64(eightBytes(src, bit>>3)) << (bit & 7)
		if bit&7+w > 64 {
			word |= uint64(src[bit>>3+8]) >> (8 - bit&7)
		}
		dst[i] = T(word >> down)
	}
}

// bigWord and littleWord return at least 57 bits from one on.
func bigWord(src []byte, bit uint) uint64 {
	return binary.BigEndian.Uint64(src[bit>>3:bit>>3+8:bit>>3+8]) << (bit & 7)
}

func littleWord(src []byte, bit uint) uint64 {
	return binary.LittleEndian.Uint64(src[bit>>3:bit>>3+8:bit>>3+8]) >> (bit & 7)
}

// eightBytes returns src[at:at+8], completed with zeros near the end.
func eightBytes(src []byte, at uint) []byte {
	if at+8 <= uint(len(src)) {
		return src[at : at+8]
	}
	padded := make([]byte, 8)
	copy(padded, src[at:])
	return padded
}

// Packed returns one packed integer.
func Packed(src []byte, width, index int, msb bool) uint64 {
	var one [1]int64
	if msb {
		UnpackMSB(one[:], src, width, index)
	} else {
		Unpack(one[:], src, width, index)
	}
	return uint64(one[0])
}
