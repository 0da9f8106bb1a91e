package table

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"math/bits"
)

const asciiZeros = 0x3030303030303030

// eightDigits spreads a number below 10⁸ over eight bytes, first digit lowest, by halving it three
// times in parallel lanes.
func eightDigits(n uint64) uint64 {
	lanes := n/10000 | n%10000<<32
	hundreds := lanes * 10486 >> 20 & 0x0000007f0000007f
	lanes = hundreds | (lanes-100*hundreds)<<16
	tens := lanes * 103 >> 10 & 0x000f000f000f000f
	return tens | (lanes-10*tens)<<8
}

// appendDigits appends the last count (at most 8) digits of a number below 10⁸.
func appendDigits(out []byte, n uint64, count int) []byte {
	return binary.LittleEndian.AppendUint64(out, (eightDigits(n)|asciiZeros)>>(64-8*count))[:len(out)+count]
}

// appendUint is about four times as fast as strconv's, and exports spend much of their time here.
func appendUint(out []byte, n uint64) []byte {
	if n >= 1e8 {
		return appendDigits(appendUint(out, n/1e8), n%1e8, 8)
	}
	digits := eightDigits(n)
	zeros := bits.TrailingZeros64(digits|1<<56) &^ 7
	return binary.LittleEndian.AppendUint64(out, (digits|asciiZeros)>>zeros)[:len(out)+8-zeros/8]
}

func appendInt(out []byte, n int64) []byte {
	if n < 0 {
		out, n = append(out, '-'), -n
	}
	return appendUint(out, uint64(n))
}

func appendDecimal(out []byte, unscaled int64, scale int) []byte {
	if unscaled < 0 {
		out, unscaled = append(out, '-'), -unscaled
	}
	if scale > 0 && scale <= 8 {
		unit := uint64(PowersOfTen[scale])
		return appendDigits(append(appendUint(out, uint64(unscaled)/unit), '.'), uint64(unscaled)%unit, scale)
	}
	var digits [24]byte
	return appendScaled(out, appendUint(digits[:0], uint64(unscaled)), scale)
}

// PowersOfTen has those that fit 64 bits.
var PowersOfTen = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// appendWideDecimal takes a big-endian two's complement number of any length.
func appendWideDecimal(out, unscaled []byte, scale int) []byte {
	if small, fits := SmallInt(unscaled); fits {
		return appendDecimal(out, small, scale)
	}
	n := BigInt(unscaled)
	if n.Sign() < 0 {
		out = append(out, '-')
	}
	return appendScaled(out, n.Abs(n).Append(nil, 10), scale)
}

// SmallInt is BigInt for a number that fits 64 bits.
func SmallInt(data []byte) (n int64, fits bool) {
	if len(data) > 0 {
		n = int64(int8(data[0])) >> 8
	}
	for _, b := range data {
		if n<<8>>8 != n {
			return 0, false
		}
		n = n<<8 | int64(b)
	}
	return n, true
}

// BigInt reads a big-endian two's complement number.
func BigInt(data []byte) *big.Int {
	n := new(big.Int).SetBytes(data)
	if len(data) > 0 && data[0] >= 0x80 {
		n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	return n
}

// appendScaled puts a point scale places from the end of digits.
func appendScaled(out, digits []byte, scale int) []byte {
	switch whole := len(digits) - scale; {
	case scale <= 0:
		if digits[0] == '0' {
			scale = 0
		}
		return append(append(out, digits...), bytes.Repeat([]byte{'0'}, -scale)...)
	case whole > 0:
		return append(append(append(out, digits[:whole]...), '.'), digits[whole:]...)
	default:
		return append(append(append(out, "0."...), bytes.Repeat([]byte{'0'}, -whole)...), digits...)
	}
}

// PowerOfTen returns a new big number.
func PowerOfTen(exponent int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(exponent)), nil)
}

// Rescale changes an unscaled decimal from one scale to another. Like Java's readers, it rounds half away from zero.
func Rescale(n *big.Int, from, to int) {
	if to >= from {
		n.Mul(n, PowerOfTen(to-from))
		return
	}
	half := new(big.Int).Mul(PowerOfTen(from-to-1), big.NewInt(5*int64(n.Sign())))
	n.Quo(n.Add(n, half), PowerOfTen(from-to))
}
