// Package variant reads the variant encoding, in which a value of any shape is two strings of bytes.
//
//	metadata   header │ count │ offsets │ the keys, end to end
//	value      header │ …
//	             primitive     the type's bytes
//	             short string  up to 63 bytes
//	             object        count │ numbers of keys │ offsets │ values
//	             array         count │ offsets │ values
//
// A shredded variant keeps some parts in typed columns beside these two: see shredded.go.
package variant

import (
	_ "embed" // for the glossary

	"strata/internal/table"
	"strata/layout"
)

// Glossary defines the kinds of node.
//
//go:embed glossary.txt
var Glossary string

const maxDepth = 1000

// numbers is unsigned little-endian integers of one to four bytes each.
type numbers struct {
	data         []byte
	start, width int
}

func (n numbers) at(i int) (number int) {
	for k, b := range n.data[n.start+i*n.width:][:n.width] {
		number |= int(b) << (8 * k)
	}
	return number
}

// end is the position after so many.
func (n numbers) end(count int) int { return n.start + count*n.width }

var errShort = table.BadValues.Errorf("a variant ends before its header says that it does")

// Metadata is the keys that a value's objects refer to by number.
type Metadata struct {
	data    []byte
	count   int
	offsets numbers
	// keys is where their bytes start.
	keys int
}

// readMetadata checks the header.
func readMetadata(data []byte) (m Metadata, err error) {
	if len(data) == 0 {
		return m, errShort
	}
	if version := data[0] & 15; version != 1 {
		return m, layout.Unsupported("a variant has version %d, and strata knows only 1", version)
	}
	width := int(data[0]>>6) + 1
	if len(data) < 1+width {
		return m, errShort
	}
	m = Metadata{data: data, count: numbers{data, 1, width}.at(0), offsets: numbers{data, 1 + width, width}}
	// With no keys, some writers leave out the one offset too.
	if m.keys = m.offsets.end(m.count + 1); m.keys > len(data) && m.count > 0 {
		return Metadata{}, errShort
	}
	return m, nil
}

func (m *Metadata) key(number int) ([]byte, error) {
	if number >= m.count {
		return nil, table.BadValues.Errorf("a variant refers to key %d, but its metadata has %d", number, m.count)
	}
	from, to := m.keys+m.offsets.at(number), m.keys+m.offsets.at(number+1)
	if from > to || to > len(m.data) {
		return nil, table.BadValues.Errorf("key %d of a variant lies outside its metadata", number)
	}
	return m.data[from:to], nil
}

// The basic types, in the lowest two bits of a header.
const (
	basicPrimitive = iota
	basicShortString
	basicObject
	basicArray
)

// primitive is a type. Its payload follows the header and a prefix, which is a scale or a length.
type primitive struct {
	name         string
	prefix, size int
	field        table.Field
}

const sized = -1

var primitives = [...]primitive{
	{name: "null"},
	{name: "true"},
	{name: "false"},
	{"int8", 0, 1, table.Field{Kind: table.Int}},
	{"int16", 0, 2, table.Field{Kind: table.Int}},
	{"int32", 0, 4, table.Field{Kind: table.Int}},
	{"int64", 0, 8, table.Field{Kind: table.Int}},
	{"double", 0, 8, table.Field{Kind: table.Float, Bits: 64}},
	{"decimal4", 1, 4, table.Field{Kind: table.Decimal, OwnScale: true}},
	{"decimal8", 1, 8, table.Field{Kind: table.Decimal, OwnScale: true}},
	{"decimal16", 1, 16, table.Field{Kind: table.Decimal, OwnScale: true}},
	{"date", 0, 4, table.Field{Kind: table.Date}},
	{"timestamp", 0, 8, table.Field{Kind: table.Timestamp, Unit: table.Micros, Instant: true}},
	{"local timestamp", 0, 8, table.Field{Kind: table.Timestamp, Unit: table.Micros}},
	{"float", 0, 4, table.Field{Kind: table.Float, Bits: 32}},
	{"binary", 4, sized, table.Field{Kind: table.Binary}},
	{"string", 4, sized, table.Field{Kind: table.String}},
	{"time", 0, 8, table.Field{Kind: table.Time, Unit: table.Micros}},
	{"timestamp in ns", 0, 8, table.Field{Kind: table.Timestamp, Unit: table.Nanos, Instant: true}},
	{"local timestamp in ns", 0, 8, table.Field{Kind: table.Timestamp, Unit: table.Nanos}},
	{"uuid", 0, 16, table.Field{Kind: table.UUID}},
}

var shortString = primitive{"short string", 0, sized, table.Field{Kind: table.String}}

// value is a header that has been read. Its data is exactly its own bytes.
type value struct {
	data []byte
	// primitive is nil for an object or an array.
	primitive *primitive
	// body is where the payload, or the first member, starts.
	body, count  int
	keys, starts numbers
}

func (v *value) isObject() bool { return v.data[0]&3 == basicObject }

// scan reads the header that starts data.
func (v *value) scan(data []byte) error {
	if len(data) == 0 {
		return errShort
	}
	basic, header, size := data[0]&3, int(data[0]>>2), 0
	switch v.primitive = nil; basic {
	case basicShortString:
		v.primitive, v.body, size = &shortString, 1, header
	case basicPrimitive:
		if header >= len(primitives) {
			return layout.Unsupported("a variant has type %d, which is newer than strata", header)
		}
		v.primitive = &primitives[header]
		if v.body, size = 1+v.primitive.prefix, v.primitive.size; size == sized && v.body <= len(data) {
			size = numbers{data, 1, 4}.at(0)
		}
	default:
		isLarge, keyWidth := header>>2&1, 0
		if basic == basicObject {
			isLarge, keyWidth = header>>4&1, header>>2&3+1
		}
		if v.keys = (numbers{data, 2 + 3*isLarge, keyWidth}); v.keys.start > len(data) {
			return errShort
		}
		v.count = numbers{data, 1, v.keys.start - 1}.at(0)
		v.starts = numbers{data, v.keys.end(v.count), header&3 + 1}
		if v.body = v.starts.end(v.count + 1); v.body <= len(data) {
			size = v.starts.at(v.count)
		}
	}
	if v.body > len(data) || size > len(data)-v.body {
		return errShort
	}
	v.data = data[:v.body+size]
	return nil
}

// member reads the header of one, and returns where that starts.
func (v *value) member(i int, into *value) (start int, err error) {
	start = min(v.body+v.starts.at(i), len(v.data))
	return start, into.scan(v.data[start:])
}
