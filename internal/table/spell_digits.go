package table

import (
	"encoding/binary"
	"math/bits"

	"strata/decoders/encodings"
)

// Numbers are spelled many at a time, in three tight loops. The first gives each a slot of words, and
// puts eight of its decimal digits in each word. The second turns all the words into text where they
// lie. The third adds punctuation, for which the first left zeros, and points a cell at the part that counts.

const asciiZeros = 0x3030303030303030

// slot is the room for one float or timestamp.
type slot [32]byte

// marks has a bit for each byte of each slot.
type marks [stretch]uint32

var zeros = slot([]byte("00000000000000000000000000000000"))

func (s *slot) set(a, b, c, d uint64) {
	setWord(s[0:], a)
	setWord(s[8:], b)
	setWord(s[16:], c)
	setWord(s[24:], d)
}

func setWord(at []byte, n uint64) { binary.LittleEndian.PutUint64(at, n) }

// eightDigits spreads a number below 10⁸ over eight bytes, first digit lowest, by halving it three
// times in parallel lanes.
func eightDigits(n uint64) uint64 {
	lanes := n/10000 | n%10000<<32
	hundreds := lanes * 10486 >> 20 & 0x0000007f0000007f
	lanes = hundreds | (lanes-100*hundreds)<<16
	tens := lanes * 103 >> 10 & 0x000f000f000f000f
	return tens | (lanes-10*tens)<<8
}

// unsignedPowers is PowersOfTen with the one more that fits without a sign. It is padded to spare a bounds check.
var unsignedPowers = [32]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

func countDigits(n uint64) int {
	const log10Of2 = 1233 // in units of 2⁻¹²
	guess := bits.Len64(n|1) * log10Of2 >> 12
	_, below := bits.Sub64(n|1, unsignedPowers[guess&31], 0)
	return guess + 1 - int(below)
}

// spellWholes appends a cell for each number, with zeros in front up to least digits. Each has spare bytes free before it.
func spellWholes(out []byte, cells []encodings.Ref, numbers []uint64, least, spare int) []byte {
	var all uint64
	for _, n := range numbers {
		all |= n
	}
	size, end := (max(countDigits(all), least)+spare+7)&^7, len(out)
	out, words := encodings.Extend(out, size*len(numbers))
	cells = cells[:len(numbers)]
	for i, n := range numbers {
		length := max(countDigits(n), least)
		end += size
		cells[i] = encodings.Ref{Start: uint32(end - length), Length: uint32(length)}
		switch slot := out[end-size : end]; len(slot) {
		case 8:
			setWord(slot, n)
		case 16:
			setWord(slot, n/1e8)
			setWord(slot[8:], n%1e8)
		default:
			setWord(slot, n/1e16)
			setWord(slot[8:], n/1e8%1e8)
			setWord(slot[16:], n%1e8)
		}
	}
	spreadDigits(words, &zeros, new(marks))
	return out
}

// closeCell makes a cell of the bytes from start on.
func closeCell(out []byte, start int) encodings.Ref {
	return encodings.Ref{Start: uint32(start), Length: uint32(len(out) - start)}
}
