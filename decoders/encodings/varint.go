package encodings

import (
	"encoding/binary"
	"errors"
)

// ErrShort means that the bytes ended before the values did.
var ErrShort = errors.New("the encoded data ends before all its values")

var errVarint = errors.New("a varint runs past 64 bits")

// Uvarint reads a base-128 varint at a position and returns the position after it.
func Uvarint(data []byte, at int) (value uint64, end int, err error) {
	if at < len(data) && data[at] < 0x80 {
		return uint64(data[at]), at + 1, nil
	}
	value, size := binary.Uvarint(data[min(at, len(data)):])
	switch {
	case size == 0:
		return 0, at, ErrShort
	case size < 0:
		return 0, at, errVarint
	}
	return value, at + size, nil
}

// Unzigzag maps 0, 1, 2, 3, … to 0, -1, 1, -2, …
func Unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }

// Zigzag is the inverse of Unzigzag.
func Zigzag(n int64) uint64 { return uint64(n<<1) ^ uint64(n>>63) }
