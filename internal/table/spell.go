package table

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math/bits"

	"strata/decoders/encodings"
	"strata/internal/memory"
	"strata/internal/text"
)

// ForPeople is how the explorer spells values.
var ForPeople = Style{Bare: true, Binary: Readable}

// Style is a way to spell values.
type Style struct {
	// Bare leaves out JSON's quotes and escapes, and spells null as nothing. What lies inside a
	// nested value is JSON regardless.
	Bare   bool
	Binary BinaryStyle
}

// BinaryStyle is a way to spell bytes that are not text.
type BinaryStyle uint8

// The binary styles.
const (
	Base64 BinaryStyle = iota
	Hex
	AsText
	// Readable is a type's own notation, such as WKT, or else Base64.
	Readable
)

// Speller spells a field's vectors, a few slots at a time so that the text stays in cache.
// It works a column at a time, in loops without dispatch, and then joins the pieces.
type Speller struct {
	field    *Field
	style    Style
	children []*Speller
	joiner   *Joiner

	vector       *Vector
	slot, filled int

	cells    encodings.Strings
	spread   []encodings.Ref
	pieces   []encodings.Strings
	gathered Vector
	// spelled is the entries of dictionary, kept to spare its lock.
	dictionary *Dictionary
	spelled    encodings.Strings
	// touched only keeps the compiler from dropping the loads of touch.
	touched byte
}

// Every buffer of cells starts with the text for null.
const nullText = "null"

// NewSpeller makes a speller for a field.
func NewSpeller(field *Field, style Style) *Speller {
	s := &Speller{field: field, style: style}
	if !field.Transparent && !field.Untagged {
		style.Bare = false
	}
	for _, child := range field.Children {
		s.children = append(s.children, NewSpeller(child, style))
	}
	s.pieces = make([]encodings.Strings, len(s.children))
	if field.Kind == Struct && !field.Transparent {
		s.joiner = ObjectJoiner(field.Children, "")
	}
	return s
}

// Start begins on a vector.
func (s *Speller) Start(v *Vector) {
	s.vector, s.slot, s.filled = v, 0, 0
	for i, child := range s.children {
		child.Start(v.Children[i])
	}
}

// IsNull reports whether a cell that Next returned is a null.
func IsNull(cell encodings.Ref) bool { return cell.Start == 0 }

// Next spells the next n slots. The result is valid until the next call, and must not be changed.
func (s *Speller) Next(n int) encodings.Strings {
	v := s.vector
	filled := v.Filled(s.slot, s.slot+n)
	cells := s.values(s.filled, s.filled+filled)
	if filled < n {
		null := encodings.Ref{Length: uint32(len(nullText))}
		if s.style.Bare {
			null.Length = 0
		}
		s.spread, _ = encodings.Extend(s.spread[:0], n)
		spread(s.spread, cells.Refs, v.Present[s.slot:s.slot+n], null)
		cells.Refs = s.spread
	}
	s.slot, s.filled = s.slot+n, s.filled+filled
	return cells
}

// spread gives each slot its value's cell, or null.
func spread(slots, cells []encodings.Ref, present []byte, null encodings.Ref) {
	if hasKernels {
		done, used := spreadKernel(slots, cells, present[:len(slots)], null)
		slots, cells, present = slots[done:], cells[used:], present[done:]
	}
	encodings.Fill(slots, null)
	at, tail := 0, [64]byte{}
	for from := 0; at < len(cells); from += len(tail) {
		block := present[from:]
		if len(block) < len(tail) {
			copy(tail[:], block)
			block = tail[:]
		}
		var filled uint64
		for i := 0; i < len(tail); i += 8 {
			filled |= lowBits(binary.LittleEndian.Uint64(block[i:])) << i
		}
		for ; filled != 0; filled, at = filled&(filled-1), at+1 {
			slots[from+bits.TrailingZeros64(filled)] = cells[at]
		}
	}
}

// lowBits gathers eight bytes that are each 0 or 1.
func lowBits(word uint64) uint64 { return word * 0x0102040810204080 >> 56 }

// values spells some of the values that are not null.
func (s *Speller) values(from, to int) encodings.Strings {
	s.cells.Reset()
	s.cells.Data = append(s.cells.Data, nullText...)
	switch v := s.vector; {
	case s.field.Transparent:
		return s.children[0].Next(to - from)
	case s.field.Kind == Struct:
		for i, child := range s.children {
			s.pieces[i] = child.Next(to - from)
		}
		s.joiner.Join(&s.cells, s.pieces, to-from)
	case s.field.Kind == Union:
		s.unions(v.Ints[from:to])
	case s.field.Nested():
		s.collections(v.Ints[from:to])
	case v.Dictionary == nil || s.field.Kind == Null:
		spellLeaves(&s.cells, s.field, s.style, v, from, to)
	case v.Dictionary == s.dictionary || s.worthSpelling(v.Dictionary, to-from) && s.takeEntries(v.Dictionary):
		entries := s.spelled
		s.cells.Refs = gather(s.cells.Refs, entries.Refs, v.Indices[from:to])
		s.touch(entries.Data[:len(entries.Data)+slack])
		return encodings.Strings{Data: entries.Data, Refs: s.cells.Refs}
	default:
		s.gathered.Reset()
		s.gathered.Gather(&v.Dictionary.Values, v.Indices[from:to])
		s.gathered.Bytes.Data = v.Dictionary.Values.Bytes.Data
		spellLeaves(&s.cells, s.field, s.style, &s.gathered, 0, to-from)
	}
	AddSlack(&s.cells)
	return s.cells
}

// touch brings the cells of a large dictionary into the cache. In a tight loop the misses overlap, which they cannot while joining.
func (s *Speller) touch(entries []byte) {
	const cached = 128 << 10
	if len(entries) <= cached {
		return
	}
	var sum byte
	for _, cell := range s.cells.Refs {
		sum += entries[cell.Start] + entries[cell.Start+slack-1]
	}
	s.touched = sum
}

// worthSpelling reports whether a dictionary has been used more often than it has entries, which
// never happens for a glance at a few rows, nor where each entry is used just once.
func (s *Speller) worthSpelling(d *Dictionary, uses int) bool {
	const leastUses = 256
	enough := int64(d.Values.Len) + int64(d.Values.Len)/4 + leastUses
	if s.field.Kind == Int {
		enough *= 4 // spelling one takes little more than looking it up
	}
	return d.uses.Load() > enough || d.uses.Add(int64(uses)) > enough
}

// takeEntries spells a dictionary, unless that has been done. While another worker is at it, it gives up rather than wait.
func (s *Speller) takeEntries(d *Dictionary) bool {
	if !d.mu.TryLock() {
		return false
	}
	defer d.mu.Unlock()
	entries, ok := d.spelled[s.style]
	if !ok {
		entries = s.spellEntries(&d.Values)
		if d.spelled == nil {
			d.spelled = map[Style]encodings.Strings{}
		}
		d.spelled[s.style] = entries
	}
	s.dictionary, s.spelled = d, entries
	return true
}

var packer = NewJoiner([]string{"", ""})

// spellEntries packs its cells tightly, as they are looked up at random.
func (s *Speller) spellEntries(v *Vector) encodings.Strings {
	entries, some := encodings.Strings{Data: []byte(nullText), Refs: memory.Grow([]encodings.Ref(nil), v.Len)}, make([]encodings.Strings, 1)
	for from := 0; from < v.Len; from += stretch {
		some[0].Data, some[0].Refs = append(some[0].Data[:0], nullText...), some[0].Refs[:0]
		spellLeaves(&some[0], s.field, s.style, v, from, min(from+stretch, v.Len))
		AddSlack(&some[0])
		if packer.Join(&entries, some, len(some[0].Refs)); from == 0 {
			entries.Data = memory.Regrow(entries.Data, len(entries.Data)*min(v.Len/stretch, 8<<20/len(entries.Data)))
		}
	}
	AddSlack(&entries)
	return entries
}

// Spell spells one slot of a vector, at the cost of all the slots before it if the field is nested.
func Spell(field *Field, v *Vector, slot int, style Style) string {
	s := NewSpeller(field, style)
	s.Start(v)
	if field.Nested() {
		s.Next(slot)
	} else {
		s.slot, s.filled = slot, v.Filled(0, slot)
	}
	cells := s.Next(1)
	return string(cells.At(0))
}

// Appender spells single values of leaf fields as JSON, for readers that build a value of no fixed shape.
type Appender struct{ cells encodings.Strings }

// Append appends a value.
func (a *Appender) Append(out []byte, field *Field, v Value) []byte {
	a.cells.Data, a.cells.Refs = append(a.cells.Data[:0], nullText...), a.cells.Refs[:0]
	spellLeaves(&a.cells, field, Style{}, v.Vector, v.At, v.At+1)
	return append(out, a.cells.At(0)...)
}

// Quote spells text as a JSON string.
func Quote(text string) string { return string(AppendQuoted(nil, []byte(text))) }

// SpellFloat spells a double as JSON.
func SpellFloat(x float64) string {
	return Spell(&Field{Kind: Float, Bits: 64}, &Vector{Len: 1, Floats: []float64{x}}, 0, Style{})
}

// SpellBytes spells bytes of unknown meaning as JSON, and briefly for people: as text if they are
// printable, else in hex.
func SpellBytes(data []byte) (value, summary string) {
	const mostShown = 64
	head := data[:min(len(data), mostShown)]
	if summary = fmt.Sprintf("% x", head); text.Safe(string(head)) == string(head) {
		summary = Quote(string(head))
	}
	if len(head) < len(data) {
		summary += "…"
	}
	return Quote(base64.StdEncoding.EncodeToString(data)), summary
}

// SpellInt spells one value of a field that keeps its values in Ints, as JSON.
func SpellInt(field *Field, n int64) string {
	return Spell(field, &Vector{Len: 1, Ints: []int64{n}}, 0, Style{})
}

// SpellRange spells a vector of a least and a greatest value, briefly.
func SpellRange(field *Field, bounds *Vector) string {
	return text.Brief(Spell(field, bounds, 0, Style{}), 40) + " … " + text.Brief(Spell(field, bounds, 1, Style{}), 40)
}
