package variant

import (
	"bytes"
	"cmp"
	"slices"

	"strata/decoders/encodings"
	"strata/internal/table"
	"strata/layout"
)

// maxText bounds the JSON of the rows that are decoded together. Keys are stored once, but spelled at every use.
const maxText = 1 << 30

var errTooLong = layout.Unsupported("a few variants are past the limit of 1 GiB as JSON")

// speller turns values into JSON.
type speller struct {
	metadata Metadata
	leaves   table.Appender
	one      table.Vector
	// limit, if set, stands in for maxText.
	limit int
}

func (s *speller) appendBytes(out, data []byte, depth int) ([]byte, error) {
	var v value
	if err := v.scan(data); err != nil {
		return out, err
	}
	return s.append(out, &v, depth)
}

func (s *speller) append(out []byte, v *value, depth int) (_ []byte, err error) {
	if v.primitive != nil {
		return s.appendPrimitive(out, v), nil
	}
	brackets, m := "[]", members{of: v}
	if v.isObject() {
		brackets = "{}"
	}
	out, err = s.appendMembers(append(out, brackets[0]), &m, nil, depth)
	return closeWith(out, brackets[1]), err
}

// closeWith puts a bracket in place of the last comma.
func closeWith(out []byte, bracket byte) []byte {
	if out[len(out)-1] == ',' {
		out = out[:len(out)-1]
	}
	return append(out, bracket)
}

// members is how far an object or array has been spelled.
type members struct {
	of         *value
	done, used int
	lastKey    []byte
}

// appendMembers appends members with a comma after each: all that are left, or those whose keys come before one.
func (s *speller) appendMembers(out []byte, m *members, before []byte, depth int) (_ []byte, err error) {
	var member value
	for v := m.of; m.done < v.count; m.done++ {
		if v.isObject() {
			key, err := s.metadata.key(v.keys.at(m.done))
			if err != nil || before != nil && bytes.Compare(key, before) > 0 {
				return out, err
			} else if m.done > 0 && bytes.Equal(key, m.lastKey) || before != nil && bytes.Equal(key, before) {
				return out, table.BadValues.Errorf("a variant's object has the key %q twice", key)
			}
			out, m.lastKey = append(table.AppendQuoted(out, key), ':'), key
		}
		_, err = v.member(m.done, &member)
		switch m.used += len(member.data); {
		case err != nil:
			return out, err
		case m.used > len(v.data)-v.body:
			return out, table.BadValues.Errorf("the members of a variant's object or array overlap")
		case depth == maxDepth:
			return out, table.BadValues.Errorf("a variant is nested past the limit of %d levels", maxDepth)
		case len(out) > cmp.Or(s.limit, maxText):
			return out, errTooLong
		}
		if out, err = s.append(out, &member, depth+1); err != nil {
			return out, err
		}
		out = append(out, ',')
	}
	return out, nil
}

func (s *speller) appendPrimitive(out []byte, v *value) []byte {
	p, payload, one := v.primitive, v.data[v.body:], &s.one
	switch one.Reset(); {
	case p.size == 0:
		return append(out, p.name...)
	case p.field.Kind == table.String:
		return table.AppendQuoted(out, payload)
	case p.size == sized || p.size > 8:
		if one.Bytes.Add(payload); p.field.Kind == table.Decimal {
			slices.Reverse(one.Bytes.At(0))
		}
	case p.field.Kind == table.Float:
		encodings.Floats(one.ExtendFloats(1), payload, p.field.Bits/8)
	default:
		one.Ints = append(one.Ints, signed(payload))
	}
	if p.field.OwnScale {
		one.Scales = append(one.Scales, int32(v.data[1]))
	}
	return s.leaves.Append(out, &p.field, table.Value{Vector: one})
}

func signed(payload []byte) int64 {
	unused := 64 - 8*len(payload)
	return int64(encodings.Packed(payload, 8*len(payload), 0, false)) << unused >> unused
}
