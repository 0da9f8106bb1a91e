package hive

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"strconv"

	"strata/decoders/record"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// textReader reads LazySimpleSerDe's rows. Positions count bytes of data.
type textReader struct {
	*SerDe
	data     []byte
	recorder *record.Recorder
}

// cut returns the position of the next separator of a level, or to if there is none.
func (t *textReader) cut(from, to, level int) int {
	return FindSeparator(t.data[:to], from, t.separators[level], t.escape)
}

// FindSeparator returns the position of the first separator from at on that is not escaped, or len(data).
// escape is -1 if there is none.
func FindSeparator(data []byte, at int, separator byte, escape int) int {
	// Fields are mostly short, and for those eight bytes at a time beats a call of bytes.IndexByte.
	const ones = 0x0101010101010101
	for short := at + 32; escape < 0 && at+8 <= len(data); at += 8 {
		if at == short {
			return at + int(min(uint(bytes.IndexByte(data[at:], separator)), uint(len(data)-at)))
		}
		word := binary.LittleEndian.Uint64(data[at:]) ^ ones*uint64(separator)
		if zeros := (word - ones) &^ word & (0x80 * ones); zeros != 0 {
			return at + bits.TrailingZeros64(zeros)/8
		}
	}
	for ; at < len(data); at++ {
		if b := data[at]; b == separator {
			return at
		} else if int(b) == escape {
			at++
		}
	}
	return len(data)
}

// part reads a field or item, and the separator after it if that lies before end.
func (t *textReader) part(name string, index int, f *table.Field, from, to, end, level int, v *table.Vector) {
	r := t.recorder
	if r != nil {
		if index >= 0 {
			name = strconv.Itoa(index) + name
		}
		r.Begin(name, f, index, v, min(from, to))
	}
	if from <= to {
		t.value(f, from, to, level, v)
	} else if v.AddNull(); r != nil {
		r.Remark("It is null because the text ends before this field.")
	}
	if r != nil {
		r.End(to)
		t.noteSeparator(name, to, end)
	}
}

func (t *textReader) noteSeparator(after string, at, end int) {
	if at < end {
		shown := table.Quote(string(t.data[at : at+1]))
		t.recorder.Note(record.Note{Name: "after_" + after, From: at, To: at + 1, Value: shown, Term: "hive text", Says: "The separator " + shown + " ends the value before it."})
	}
}

// members reads a row or struct, whose fields are separated at a level.
func (t *textReader) members(f *table.Field, from, to, level int, v *table.Vector) {
	for i, child := range f.Children {
		end := t.cut(min(from, to), to, level)
		t.part(child.Name, -1, child, from, end, to, level+1, v.Children[i])
		from = end + 1
	}
	t.noteExtra(from, to)
}

func (t *textReader) noteExtra(from, to int) {
	if t.recorder != nil && from < to {
		t.recorder.Note(record.Note{
			Name: "extra", From: from, To: to, Value: table.Quote(string(t.data[from:to])), Term: "hive text",
			Says: "The text has more fields than the schema, and Hive ignores these.",
		})
	}
}

func (t *textReader) value(f *table.Field, from, to, level int, v *table.Vector) {
	data := t.data[from:to]
	switch {
	case len(data) == len(t.null) && (len(data) == 0 || data[0] == t.null[0]) && bytes.Equal(data, t.null):
		t.noteNull(v, from, to, "It is null because it is the null text, %q.", t.null)
	case f.Nested():
		t.nested(f, from, to, level, v)
	case t.parse(f, data, v):
		if t.watch != nil && alters(f, data) {
			t.watch(table.AlteredValues, f, data)
		}
		if v.AddSlot(); t.recorder != nil {
			t.recorder.Note(record.Note{Name: "text", From: from, To: to, Term: "hive text", Draw: record.Letters, Says: "It is stored as text."})
		}
	case t.recorder == nil:
		// An empty field is how text usually says that there is no number.
		if v.AddNull(); t.watch != nil && len(data) > 0 {
			t.watch(table.NulledValues, f, data)
		}
	default:
		t.noteNull(v, from, to, "It is null because %s does not parse as %s.", text.Brief(table.Quote(string(data)), 60), f.TypeName())
	}
}

func (t *textReader) noteNull(v *table.Vector, from, to int, format string, args ...any) {
	if v.AddNull(); t.recorder != nil {
		t.recorder.Note(record.Note{Name: "text", From: from, To: to, Term: "hive text", Draw: record.Letters, Says: fmt.Sprintf(format, args...)})
	}
}

func (t *textReader) nested(f *table.Field, from, to, level int, v *table.Vector) {
	switch f.Kind {
	case table.Struct:
		v.AddSlot()
		t.members(f, from, to, level, v)
	case table.Union:
		t.union(f, from, to, level, v)
	default:
		v.AddSlot()
		count := 0
		for at := from; at <= to && from < to; count++ {
			end := t.cut(at, to, level)
			if f.Kind == table.List {
				t.part("", count, f.Children[0], at, end, to, level+1, v.Children[0])
			} else {
				middle := t.cut(at, end, level+1)
				t.part(".key", count, f.Children[0], at, middle, end, level+2, v.Children[0])
				t.part(".value", count, f.Children[1], middle+1, end, to, level+2, v.Children[1])
			}
			at = end + 1
		}
		v.Ints = append(v.Ints, int64(count))
	}
}

func (t *textReader) union(f *table.Field, from, to, level int, v *table.Vector) {
	middle := t.cut(from, to, level)
	tag, err := strconv.Atoi(string(t.data[from:middle]))
	if err != nil || tag < 0 || tag >= len(f.Children) {
		t.noteNull(v, from, to, "It is null because it does not start with the number of one of its %d branches.", len(f.Children))
		return
	}
	v.AddSlot()
	if v.Ints = append(v.Ints, int64(tag)); t.recorder != nil {
		t.recorder.Note(tagNote(f, from, middle, tag, "hive text"))
		t.noteSeparator("tag", middle, to)
	}
	t.part(f.Children[tag].Name, -1, f.Children[tag], middle+1, to, to, level+1, v.Children[tag])
}

func tagNote(f *table.Field, from, to, tag int, term string) record.Note {
	return record.Note{
		Name: "tag", Role: layout.RoleIndex, From: from, To: to, Value: fmt.Sprint(tag), Term: term,
		Says: fmt.Sprintf("The value takes branch %d, of type %s.", tag, f.Children[tag].TypeName()),
	}
}
