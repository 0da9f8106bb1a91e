package table

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"strconv"

	"strata/decoders/encodings"
)

// stretch is how many numbers are spelled at once.
const stretch = 128

// spellInts appends a cell for each of at most a stretch of numbers.
func spellInts(out []byte, cells []encodings.Ref, values []int64, signed bool) []byte {
	var sizes [stretch]uint64
	var signs, signBit, all int64
	if signed {
		signBit = -1
	}
	for i, n := range values {
		sign := n >> 63 & signBit
		size := n ^ sign - sign
		sizes[i], signs, all = uint64(size), signs|sign, all|size
	}
	if out = spellWholes(out, cells, sizes[:len(values)], uint64(all), 1, int(-signs)); signs == 0 {
		return out
	}
	for i, n := range values {
		cell, sign := &cells[i], uint32(uint64(n)>>63)
		out[cell.Start-1] = '-'
		cell.Start, cell.Length = cell.Start-sign, cell.Length+sign
	}
	return out
}

// A decimal of this many digits still fits a word with two more: for its point and its closing quote.
const mostShortDigits = 17

// spellShortDecimals appends a cell for each of at most a stretch of decimals, unless one is too long.
func spellShortDecimals(out []byte, cells []encodings.Ref, v *Vector, from, scale int, quoted bool) (_ []byte, ok bool) {
	if scale < 0 || scale > mostShortDigits {
		return out, false
	}
	var narrowed [stretch]int64
	values := narrowed[:len(cells)]
	if len(v.Ints) > 0 {
		values = v.Ints[from:][:len(cells)]
	}
	for i := 0; len(v.Ints) == 0 && i < len(values); i++ {
		if values[i], ok = SmallInt(v.Bytes.At(from + i)); !ok {
			return out, false
		}
	}
	var sizes [stretch]uint64
	var all uint64
	unit, point := unsignedPowers[scale], min(scale, 1)
	for i, n := range values {
		size := uint64(n ^ n>>63 - n>>63)
		if size >= unsignedPowers[mostShortDigits] {
			return out, false
		}
		sizes[i] = 10 * (size + 9*uint64(point)*(size-size%unit))
		all |= sizes[i]
	}
	out = spellWholes(out, cells, sizes[:len(values)], all, scale+point+2, 2)
	quote := uint32(bit(quoted))
	for i, n := range values {
		start, last := cells[i].Start, cells[i].Start+cells[i].Length-1
		out[last-uint32(scale+point)], out[start-1] = '.', '-'
		start -= uint32(uint64(n) >> 63)
		out[last], out[start-1] = '"', '"'
		cells[i] = encodings.Ref{Start: start - quote, Length: last - start + 2*quote}
	}
	return out, true
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// PowersOfTen has those that fit 64 bits.
var PowersOfTen = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18}

// appendDecimal spells a decimal of any length and scale.
func appendDecimal(out []byte, v Value, scale int) []byte {
	var buffer [48]byte
	var digits []byte
	if len(v.Ints) > 0 {
		digits = strconv.AppendInt(buffer[:0], v.Ints[v.At], 10)
	} else if small, fits := SmallInt(v.Bytes.At(v.At)); fits {
		digits = strconv.AppendInt(buffer[:0], small, 10)
	} else {
		digits = BigInt(v.Bytes.At(v.At)).Append(buffer[:0], 10)
	}
	if digits[0] == '-' {
		out, digits = append(out, '-'), digits[1:]
	}
	return appendScaled(out, digits, scale)
}

// SmallInt is BigInt for a number that fits 64 bits.
func SmallInt(data []byte) (n int64, fits bool) {
	if cap(data) >= 8 && uint(len(data)-1) < 8 {
		return int64(binary.BigEndian.Uint64(data[:8])) >> ((64 - 8*len(data)) & 63), true
	}
	if uint(len(data)-9) < 8 { // what precedes the last eight bytes may only repeat their sign
		n = int64(binary.BigEndian.Uint64(data[len(data)-8:]))
		return n, int64(binary.BigEndian.Uint64(data))>>((128-8*len(data))&63) == n>>63
	}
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
