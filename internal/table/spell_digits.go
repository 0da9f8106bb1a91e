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
type marks [stretch * 4]byte

// from returns those of a word and the three after it.
func (m *marks) from(word int) uint32 { return binary.LittleEndian.Uint32(m[word : word+4]) }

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

// leadingZeros counts the digits of a word that come before its first mark, of which there must be one.
var leadingZeros = func() (counts [256]uint8) {
	for marked := range counts {
		counts[marked] = uint8(bits.TrailingZeros8(uint8(marked)))
	}
	return counts
}()

// spellWholes appends a cell for each number, with zeros in front up to least digits. Each has spare bytes free before it.
// No number has more bits than all has.
func spellWholes(out []byte, cells []encodings.Ref, numbers []uint64, all uint64, least, spare int) []byte {
	size, at := (max(countDigits(all), least)+spare+7)&^7, uint32(len(out))
	out, words := encodings.Extend(out, size*len(numbers))
	for i, rest := 0, words; i < len(numbers); i++ {
		switch n := numbers[i]; {
		case size == 8 && len(rest) >= 8:
			setWord(rest, n)
			rest = rest[8:]
		case size == 16 && len(rest) >= 16:
			setWord(rest, n/1e8)
			setWord(rest[8:], n%1e8)
			rest = rest[16:]
		default:
			upper := n / 1e8
			top := upper / 1e8
			setWord(rest[16:], n-upper*1e8)
			setWord(rest[8:], upper-top*1e8)
			setWord(rest, top)
			rest = rest[24:]
		}
	}
	var nonzero marks
	spreadDigits(words, &zeros, &nonzero)
	cells, width, last := cells[:len(numbers)], uint32(size), uint8(1)<<((size-least)&7)
	if size == 8 {
		for i, marked := range nonzero[:len(cells)] {
			zeros := uint32(leadingZeros[marked|last])
			cells[i], at = encodings.Ref{Start: at + zeros, Length: 8 - zeros}, at+8
		}
		return out
	}
	for i, kept := 0, uint32(1)<<(size-least); i < len(cells); i++ {
		zeros := uint32(bits.TrailingZeros32(nonzero.from(i*size/8) | kept))
		cells[i], at = encodings.Ref{Start: at + zeros, Length: width - zeros}, at+width
	}
	return out
}

// closeCell makes a cell of the bytes from start on.
func closeCell(out []byte, start int) encodings.Ref {
	return encodings.Ref{Start: uint32(start), Length: uint32(len(out) - start)}
}
