package parquet

import (
	"encoding/binary"
	"math/bits"

	"strata/decoders/encodings"
	"strata/internal/table"
)

// markPresent finds the field's slots among the entries, sets v.Present, and returns their number.
func (s *shape) markPresent(v *table.Vector, rep, def []uint8) (slots int) {
	if len(rep) == 0 && s.slotDef == 0 && (s.def == 0 || countLevel(def, def[0]) == len(def) && def[0] >= s.def) {
		return len(def)
	}
	if len(rep) == 0 && s.slotDef == 0 && s.leaf != nil && s.def == 1 { // the levels of a plain optional column say just this
		v.Present = append(v.Present[:0], def...)
		return len(def)
	}
	present, _ := encodings.Extend(v.Present[:0], len(def)+8)
	slotRep, slotDef, filledDef, at := eachByte(s.slotRep), eachByte(s.slotDef), eachByte(s.def), 0
	for ; at+8 <= len(def); at += 8 {
		levels := eightLevels(def, at)
		starts, filled := eachAtLeast(levels, slotDef), eachAtLeast(levels, filledDef)
		if len(rep) > 0 {
			starts &= eachAtLeast(slotRep, eightLevels(rep, at))
		}
		// Without a null, it does not matter which of the eight are slots.
		if starts&^filled == 0 {
			filled = eachByte(1)
		} else if starts != eachByte(1) {
			for ; starts != 0; starts, slots = starts&(starts-1), slots+1 {
				present[slots] = uint8(filled >> bits.TrailingZeros64(starts))
			}
		}
		binary.LittleEndian.PutUint64(present[slots:], filled)
		slots += int(starts * eachByte(1) >> 56)
	}
	for ; at < len(def); at++ {
		if def[at] >= s.slotDef && (len(rep) == 0 || rep[at] <= s.slotRep) {
			present[slots], slots = atLeast(def[at], s.def), slots+1
		}
	}
	if v.Present = present[:slots]; countLevel(v.Present, 0) == 0 {
		v.Present = present[:0]
	}
	return slots
}

// countItems sets the lengths of the lists that are not null, and returns their sum, or -1 if an
// item comes before any list.
func (s *shape) countItems(v *table.Vector, rep, def []uint8) (total int) {
	// starts[k] is how many items precede list k. Both loops avoid branches, as levels are erratic.
	starts, _ := encodings.Extend(v.Ints[:0], len(def)+1)
	lists := 0
	for i, d := range def[:len(rep)] {
		starts[lists] = int64(total)
		lists += int(atLeast(d, s.def) & atLeast(s.slotRep, rep[i]))
		total += int(atLeast(d, s.def+1) & atLeast(s.slotRep+1, rep[i]))
	}
	if starts[lists] = int64(total); starts[0] != 0 {
		return -1
	}
	for k := range lists {
		starts[k] = starts[k+1] - starts[k]
	}
	v.Ints = starts[:lists]
	return total
}

// atLeast is 1 if a ≥ b, and otherwise 0.
func atLeast(a, b uint8) uint8 { return uint8((uint32(b) - uint32(a) - 1) >> 31) }

// eachAtLeast is atLeast for each byte of two words.
func eachAtLeast(a, b uint64) uint64 {
	const tops = 0x8080808080808080
	return (a&^b | (a|tops-b&^tops)&^(a^b)) & tops >> 7
}

func eachByte(level uint8) uint64 { return 0x0101010101010101 * uint64(level) }

func eightLevels(levels []uint8, at int) uint64 { return binary.LittleEndian.Uint64(levels[at:]) }
