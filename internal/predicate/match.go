package predicate

import (
	"bytes"
	"math"

	"strata/decoders/encodings"
	"strata/internal/table"
)

// Matcher tests batches of rows, on one goroutine.
type Matcher struct {
	*Clause
	parts []*Matcher
	mask  []byte
	// verdicts has one for each entry of dictionary.
	dictionary *table.Dictionary
	verdicts   []byte
	matchesAny bool
}

// NewMatcher makes a matcher.
func (c *Clause) NewMatcher() *Matcher {
	m := &Matcher{Clause: c}
	for _, part := range c.Parts {
		m.parts = append(m.parts, part.NewMatcher())
	}
	return m
}

// Match takes a vector for each of the predicate's Fields, and returns 1 or 0 for each row. The
// result is the caller's to change, until the next call.
func (m *Matcher) Match(columns []*table.Vector, rows int) []byte {
	if m.parts == nil {
		if m.mask, _ = encodings.Extend(m.mask[:0], rows); m.Test == nil {
			encodings.Fill(m.mask, 1)
		} else {
			m.matchSlots(m.mask, columns[m.Test.column], m.Test.depth)
		}
		return m.mask
	}
	mask := m.parts[0].Match(columns, rows)
	for _, part := range m.parts[1:] {
		if !m.Any && bytes.IndexByte(mask, 1) < 0 {
			break
		}
		for row, matches := range part.Match(columns, rows) {
			if m.Any {
				mask[row] |= matches
			} else {
				mask[row] &= matches
			}
		}
	}
	return mask
}

func bit(b bool) byte {
	if b {
		return 1
	}
	return 0
}

func (m *Matcher) matchSlots(mask []byte, v *table.Vector, depth int) {
	t := m.Test
	ofNull, filled := bit(t.form == nullness && !t.negated), v.Filled(0, len(mask))
	switch values := mask[:filled]; {
	case t.Field.Kind == table.Null:
		encodings.Fill(mask, ofNull)
		return
	case depth > 0:
		m.matchSlots(values, v.Children[0], depth-1)
	case t.form == nullness || t.form == never:
		encodings.Fill(values, bit(t.form == nullness && t.negated))
	case v.Dictionary != nil:
		m.matchIndices(values, v)
	default:
		t.matchValues(values, v)
	}
	// The values' verdicts move out to their slots, last first.
	for slot := len(mask) - 1; slot >= filled; slot-- {
		if v.Present[slot] == 0 {
			mask[slot] = ofNull
		} else {
			filled--
			mask[slot] = mask[filled]
		}
	}
}

func (m *Matcher) matchIndices(mask []byte, v *table.Vector) {
	if m.dictionary != v.Dictionary {
		m.dictionary = v.Dictionary
		m.verdicts, _ = encodings.Extend(m.verdicts[:0], v.Dictionary.Values.Len)
		m.Test.matchValues(m.verdicts, &v.Dictionary.Values)
		m.matchesAny = bytes.IndexByte(m.verdicts, 1) >= 0
	}
	if !m.matchesAny {
		clear(mask)
		return
	}
	verdicts := m.verdicts
	for i, index := range v.Indices[:len(mask)] {
		mask[i] = verdicts[index]
	}
}

func (t *Test) matchValues(mask []byte, v *table.Vector) {
	if t.form == comparison && t.constants[0].whole != nil && len(v.Ints) > 0 && len(v.Nanos) == 0 {
		whole := *t.constants[0].whole
		verdicts := [4]byte{bit(t.accepts[1+whole.tie]), bit(t.accepts[0]), bit(t.accepts[2])}
		const stride = 64
		for at, values := 0, v.Ints[:len(mask)]; at < len(mask); at += stride {
			if verdicts[1] == verdicts[2] { // all but one number fare alike
				others := table.IntsBetween(values[at:], whole.floor+1, math.MaxUint64)
				encodings.Fill(mask[at:at+others], verdicts[1])
				at += others
			}
			for i, n := range values[at:min(at+stride, len(mask))] {
				mask[at+i] = verdicts[(bit(n < whole.floor)|bit(n > whole.floor)<<1)&3]
			}
		}
		return
	}
	for i := range mask {
		mask[i] = bit(t.matches(table.Value{Vector: v, At: i}))
	}
}

func (t *Test) matches(v table.Value) bool {
	if t.form == likeness {
		return t.pattern.matches(textOf(t.Field, v)) != t.negated
	}
	order := 0
	for rest := t.constants; len(rest) > 0; {
		middle := len(rest) / 2
		switch order = rest[middle].compare(v); order {
		case 1:
			rest = rest[middle+1:]
		case -1:
			rest = rest[:middle]
		default:
			rest = nil
		}
	}
	return t.accepts[1+order]
}
