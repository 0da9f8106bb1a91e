package hive

import (
	"fmt"
	"math"
	"strconv"

	"strata/decoders/hadoop"
	"strata/decoders/record"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

const binaryTerm = "lazybinary"

// binaryReader reads LazyBinarySerDe's rows, and LazyBinaryColumnarSerDe's cells.
type binaryReader struct {
	hadoop.Cursor
	recorder *record.Recorder
}

// number reads a size or count: a VInt, or else an integer of a size in bytes.
func (b *binaryReader) number(name string, size int, says string) (n int64) {
	start, draw := b.At, record.BigEndian
	if size == 0 {
		n, draw = b.VInt(), hadoop.DrawVInt
	} else {
		n = b.Int(size)
	}
	if b.recorder != nil && b.Err == nil {
		b.recorder.Note(record.Note{
			Name: name, Role: layout.RoleLength, From: start, To: b.At, Value: fmt.Sprint(n), Term: binaryTerm, Says: fmt.Sprintf(says, text.Number(n)), Draw: draw,
		})
	}
	return n
}

// cell reads a value that lacks its outermost length, since the column's key has it.
func (b *binaryReader) cell(f *table.Field, v *table.Vector) {
	const emptyString = 0xbf
	switch {
	case len(b.Data) == 0:
		if v.AddNull(); b.recorder != nil {
			b.recorder.Remark("A cell of no bytes is null.")
		}
	case f.Kind == table.String && f.Length == 0 && len(b.Data) == 1 && b.Data[0] == emptyString:
		v.AddSlot()
		v.Bytes.Add(nil)
		b.At++
		b.noteValue(0, nil, "The byte bf stands for the empty string, as no bytes would be null.")
	default:
		b.sized(f, v, int64(len(b.Data)))
	}
	if b.Err == nil && b.At < len(b.Data) {
		b.Fail(fmt.Errorf("a cell of %d bytes is too long for %s: is the schema right?", len(b.Data), f.TypeName()))
	}
}

func (b *binaryReader) value(f *table.Field, v *table.Vector) {
	size := int64(0)
	if f.Nested() {
		size = b.number("size", 4, "The value takes the next %s bytes.")
	} else if f.Kind == table.String || f.Kind == table.Binary {
		size = b.number("length", 0, "The value takes the next %s bytes.")
	}
	b.sized(f, v, size)
}

// sized reads a value whose length, if its type has one, is known.
func (b *binaryReader) sized(f *table.Field, v *table.Vector, size int64) {
	start, draw := b.At, record.BigEndian
	switch f.Kind {
	case table.String:
		addString(f, b.Take(size), v)
		draw = record.Letters
	case table.Binary:
		v.Bytes.Add(b.Take(size))
		draw = nil
	case table.Bool:
		addInt(v, min(b.Int(1)&0xff, 1))
	case table.Int, table.Date:
		if f.Kind == table.Date || f.Bits > 16 {
			addInt(v, b.VInt())
			draw = hadoop.DrawVInt
		} else {
			addInt(v, b.Int(f.Bits/8))
		}
	case table.Float:
		if draw = record.BigEndianFloat; f.Bits == 32 {
			v.Floats = append(v.Floats, float64(math.Float32frombits(uint32(b.Int(4)))))
		} else {
			v.Floats = append(v.Floats, math.Float64frombits(uint64(b.Int(8))))
		}
	case table.Decimal:
		b.decimal(f, v)
		return
	case table.Timestamp:
		v.AddSlot()
		b.timestamp(v)
		return
	default:
		b.nested(f, v, size)
		return
	}
	v.AddSlot()
	b.noteValue(start, draw, "")
}

func (b *binaryReader) noteValue(start int, draw func(*layout.Figure, []byte), says string) {
	if b.recorder != nil && b.Err == nil {
		b.recorder.Note(record.Note{Name: "value", From: start, To: b.At, Term: binaryTerm, Draw: draw, Says: says})
	}
}

func (b *binaryReader) decimal(f *table.Field, v *table.Vector) {
	const mostScale, mostBytes = 1000, 1000
	scale, length := b.number("scale", 0, "The point lies %s digits from the right."), b.number("length", 0, "The digits take the next %s bytes.")
	if max(scale, -scale) > mostScale || length > mostBytes {
		b.Fail(fmt.Errorf("a decimal claims a scale of %d and %d bytes: is the schema right?", scale, length))
	}
	start := b.At
	digits := b.Take(length)
	if b.Err != nil {
		return
	}
	small, isSmall := table.SmallInt(digits)
	if isSmall && addSmallDecimal(f, small, int(scale), v) || !isSmall && addDecimal(f, table.BigInt(digits), int(scale), v) {
		v.AddSlot()
		b.noteValue(start, record.BigEndian, "")
		return
	}
	v.AddNull()
	b.noteValue(start, record.BigEndian, "It is null because it has more digits than "+f.TypeName()+" allows.")
}

// timestamp reads the low 31 bits of the seconds. If the top bit is set, the nanoseconds follow with
// their digits reversed; and if those are complemented, so do the seconds' high bits.
func (b *binaryReader) timestamp(v *table.Vector) {
	start := b.At
	word := b.Int(4)
	seconds, nanos := word&math.MaxInt32, int64(0)
	if word < 0 {
		reversed := b.VInt()
		if reversed < 0 {
			reversed, seconds = ^reversed, seconds|b.VInt()<<31
		}
		for place := int64(1e8); place > 0; place, reversed = place/10, reversed/10 {
			nanos += reversed % 10 * place
		}
	}
	if v.Ints, v.Nanos = append(v.Ints, seconds), append(v.Nanos, int32(nanos)); b.recorder != nil {
		b.noteValue(start, func(f *layout.Figure, data []byte) {
			strip := layout.FieldStrip(data, layout.Field(1, [2]string{"whole", "more"}[data[0]>>7]), layout.Marked(31, fmt.Sprint(word&math.MaxInt32, " s")))
			if len(data) > 4 {
				strip.Fields = append(strip.Fields, layout.Marked(8*len(data)-32, fmt.Sprint(nanos, " ns")))
			}
			f.Draw(strip)
		}, "It is stored as seconds since 1970 and, after them, any nanoseconds with their digits reversed.")
	}
}

func (b *binaryReader) nested(f *table.Field, v *table.Vector, size int64) {
	start, whole := b.At, b.Data
	if b.Take(size); b.Err != nil {
		return
	}
	b.Data, b.At = whole[:b.At], start
	switch v.AddSlot(); f.Kind {
	case table.Struct:
		b.members(f, v)
	case table.Union:
		tag := int(b.Int(1))
		if tag < 0 || tag >= len(f.Children) {
			b.Fail(fmt.Errorf("a value takes branch %d of a union of %d", tag, len(f.Children)))
			break
		}
		if v.Ints = append(v.Ints, int64(tag)); b.recorder != nil && b.Err == nil {
			b.recorder.Note(tagNote(f, start, b.At, tag, binaryTerm))
		}
		b.part(f.Children[tag].Name, -1, f.Children[tag], v.Children[tag], b.At < len(b.Data))
	default:
		b.items(f, v)
	}
	b.Data, b.At = whole, len(b.Data)
}

// part reads a field or item, which is null and takes no bytes unless it is present.
func (b *binaryReader) part(name string, index int, f *table.Field, v *table.Vector, present bool) {
	r := b.recorder
	if b.Err != nil {
		return
	}
	if r != nil {
		if index >= 0 {
			name = strconv.Itoa(index) + name
		}
		r.Begin(name, f, index, v, b.At)
	}
	if present {
		b.value(f, v)
	} else if v.AddNull(); r != nil {
		r.Remark("A null takes no bytes.")
	}
	if r != nil && b.Err == nil {
		r.End(b.At)
	}
}

// present reads one of the presence bits that start at a position, lowest first.
func (b *binaryReader) present(bits, number int, name string, f *table.Field, index int) bool {
	bit := b.Data[bits+number/8] >> (number % 8) & 1
	if b.recorder != nil {
		if index >= 0 {
			name = strconv.Itoa(index) + name
		}
		meaning := [2]string{"null", "there"}[bit]
		b.recorder.Note(record.Note{
			Name: "has_" + name, Role: layout.RolePresence, From: bits + number/8, To: bits + number/8 + 1, Bit: 1 + number%8, Term: binaryTerm,
			Value: fmt.Sprint(bit), Summary: fmt.Sprintf("%d → %s", bit, meaning), Of: &layout.Part{Field: f.ID, Index: index},
			Says: fmt.Sprintf("This bit is %d, so `%s` is %s.", bit, name, meaning),
			Draw: func(figure *layout.Figure, data []byte) {
				figure.Draw(layout.PackedStrip(data, 1, 8, number%8, false, nil, func(int) []string { return nil }))
			},
		})
	}
	return bit == 1
}

// members reads a row or struct, with a presence byte before each eight fields. Those past its end are null.
func (b *binaryReader) members(f *table.Field, v *table.Vector) {
	bits := 0
	for i, child := range f.Children {
		if i%8 == 0 {
			if bits = -1; b.At < len(b.Data) {
				bits = b.At
				b.At++
			}
		}
		b.part(child.Name, -1, child, v.Children[i], b.Err == nil && bits >= 0 && b.present(bits, i%8, child.Name, child, -1))
	}
}

// items reads an array or map: a count, all the presence bits, and then whatever is present.
func (b *binaryReader) items(f *table.Field, v *table.Vector) {
	count, names := b.number("count", 0, "There are %s items."), []string{""}
	if f.Kind == table.Map {
		names = []string{".key", ".value"}
	}
	if uint64(count) > uint64(8*len(b.Data)) {
		b.Fail(fmt.Errorf("a value claims %d items: is the schema right?", count))
	}
	bits := b.At
	b.Take((count*int64(len(names)) + 7) / 8)
	for index := 0; index < int(count) && b.Err == nil; index++ {
		for i, name := range names {
			b.part(name, index, f.Children[i], v.Children[i], b.Err == nil && b.present(bits, index*len(names)+i, name, f.Children[i], index))
		}
	}
	v.Ints = append(v.Ints, count)
}
