package parquet

import (
	"encoding/binary"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"

	"strata/decoders/encodings"
	"strata/internal/table"
)

// The leaves below a struct or a map each tell of its nulls, and of the lists around it, and they must agree.
// As each is checked, it sums up what it tells in an outline. Only if those differ is the field read again, to find where.

// outlines is what the leaves of a row group have told.
type outlines struct {
	mu sync.Mutex
	// sums has an outline of each parent, by its ID.
	sums map[int][2]uint64
	// disputed has the IDs of the table's columns whose outlines differ, or are missing.
	disputed map[int]bool
}

// witness is a leaf that speaks for one child of a parent, within a column of the table.
type witness struct {
	column, parent int
	child          *shape
}

// witnesses adds those at or below a field, and returns its first leaf.
func (s *schema) witnesses(column int, field *table.Field, into map[*leaf][]witness) (first *leaf) {
	first = s.shapes[field.ID].leaf
	for _, child := range field.Children {
		l, shape := s.witnesses(column, child, into), &s.shapes[child.ID]
		if l != nil && len(field.Children) > 1 && shape.slotDef > 0 {
			into[l] = append(into[l], witness{column, field.ID, shape})
		}
		if first == nil {
			first = l
		}
	}
	return first
}

func (s *schema) holdsVariant(field *table.Field) bool {
	return s.variantParts(field) != nil || slices.ContainsFunc(field.Children, s.holdsVariant)
}

// outline is a witness's sum, while its chunk is read.
type outline struct {
	witness
	rep, def xxhash.Digest
}

func (k *chunkCheck) startOutlines(witnesses []witness) {
	k.outlines = k.outlines[:0]
	for _, w := range witnesses {
		k.outlines = append(k.outlines, outline{w, *xxhash.New(), *xxhash.New()})
	}
}

// extendOutlines takes in the last levels read, without what they say of anything below each parent.
func (k *chunkCheck) extendOutlines() {
	for i := range k.outlines {
		o := &k.outlines[i]
		k.outlineDef = append(k.outlineDef[:0], k.def...)
		rep, def := k.rep, k.outlineDef
		if k.leaf.rep > o.child.slotRep {
			k.outlineRep, rep = encodings.Extend(k.outlineRep[:0], len(def))
			kept := 0
			for at, level := range k.rep {
				rep[kept], def[kept] = level, def[at]
				kept += int(atLeast(o.child.slotRep, level))
			}
			rep, def = rep[:kept*int(min(o.child.slotRep, 1))], def[:kept]
		}
		capLevels(def, o.child.slotDef)
		_, _ = o.rep.Write(rep) // a hash takes everything
		_, _ = o.def.Write(def)
	}
}

func capLevels(levels []uint8, most uint8) {
	at := 0
	for ; at+8 <= len(levels); at += 8 {
		word := eightLevels(levels, at)
		binary.LittleEndian.PutUint64(levels[at:], word^(word^eachByte(most))&(0xff*eachAtLeast(word, eachByte(most))))
	}
	for ; at < len(levels); at++ {
		levels[at] = min(levels[at], most)
	}
}

func (all *outlines) add(told []outline, whole bool) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for i := range told {
		o := &told[i]
		sum := [2]uint64{o.rep.Sum64(), o.def.Sum64()}
		if other, seen := all.sums[o.parent]; !whole || seen && other != sum {
			all.disputed[o.column] = true
		}
		all.sums[o.parent] = sum
	}
}

// checkRepeats tests the last levels read: an entry that goes on with a list must be an item of it, and follow one.
func (k *chunkCheck) checkRepeats() error {
	if len(k.rep) == 0 {
		return nil
	}
	// Entries that start a row fill the last word.
	var padding [7]uint8
	k.outlineRep = append(append(k.outlineRep[:0], k.rep...), padding[:]...)
	k.outlineDef = append(append(append(k.outlineDef[:0], k.lastDef), k.def...), padding[:]...)
	rep, def := k.outlineRep, k.outlineDef
	k.lastDef = k.def[len(k.def)-1]
	var stray uint64
	for list := k.leaf.element; list.rep > 0; list = list.parent {
		for at := 0; list.repetition == repeated && at < len(k.rep); at += 8 {
			items := eachAtLeast(eightLevels(def, at), eachByte(list.def)) & eachAtLeast(eightLevels(def, at+1), eachByte(list.def))
			stray |= eachAtLeast(eightLevels(rep, at), eachByte(list.rep)) &^ items
		}
	}
	if stray != 0 {
		return table.BadLevels.Errorf("the levels go on with a list that is empty or null")
	}
	return nil
}
