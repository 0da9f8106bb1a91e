package encodings

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/big"
	"math/bits"
	"slices"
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

const stopBits = 0x8080808080808080

// VarintSize is the length of the varint that starts a little-endian word, or 9 if it goes on past that.
func VarintSize(word uint64) int { return bits.TrailingZeros64(^word&stopBits)>>3 + 1 }

// VarintValue reads a varint that ends within a word. It takes no branch, as lengths are hard to foresee.
func VarintValue(word uint64) uint64 {
	word &= (^word&stopBits - 1) ^ ^word&stopBits
	word = word&0x007f007f007f007f | word&0x7f007f007f007f00>>1
	word = word&0x00003fff00003fff | word&0x3fff00003fff0000>>2
	return word&0x0fffffff | word>>32<<28
}

// Unzigzag maps 0, 1, 2, 3, … to 0, -1, 1, -2, …
func Unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }

// Zigzag is the inverse of Unzigzag.
func Zigzag(n int64) uint64 { return uint64(n<<1) ^ uint64(n>>63) }

// MaxBigVarint is the length of the longest unbounded varint that is read. Thirty-eight digits take 19 bytes.
const MaxBigVarint = 64

// VarintEnd returns the length of the varint that starts data, however wide its number is.
func VarintEnd(data []byte) (int, error) {
	for i, b := range data[:min(len(data), MaxBigVarint)] {
		if b < 0x80 {
			return i + 1, nil
		}
	}
	if len(data) < MaxBigVarint {
		return 0, ErrShort
	}
	return 0, fmt.Errorf("a varint runs past the limit of %d bytes", MaxBigVarint)
}

// BigVarint reads a whole zigzag varint of any width.
func BigVarint(varint []byte) *big.Int {
	n := new(big.Int)
	for _, b := range slices.Backward(varint) {
		n.Lsh(n, 7).Or(n, big.NewInt(int64(b&0x7f)))
	}
	if n.Rsh(n, 1); varint[0]&1 == 1 {
		n.Not(n)
	}
	return n
}
