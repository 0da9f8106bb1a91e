package seqfile

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"strata/decoders/hadoop"
	"strata/decoders/record"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// writable is the class of a key or value.
type writable struct {
	// class is the short name of one of Hadoop's own, and otherwise empty.
	class, fullName string
	kind            table.Kind
	// size is that of a number in bytes, or of a length before some bytes. It is 0 for a VInt.
	size int
}

func writableOf(fullName string) writable {
	class, _ := strings.CutPrefix(fullName, "org.apache.hadoop.io.")
	w, known := map[string]writable{
		"Text": {kind: table.String}, "BytesWritable": {kind: table.Binary, size: 4}, "NullWritable": {kind: table.Null},
		"BooleanWritable": {kind: table.Bool, size: 1}, "ByteWritable": {kind: table.Int, size: 1}, "ShortWritable": {kind: table.Int, size: 2},
		"IntWritable": {kind: table.Int, size: 4}, "LongWritable": {kind: table.Int, size: 8},
		"VIntWritable": {kind: table.Int}, "VLongWritable": {kind: table.Int},
		"FloatWritable": {kind: table.Float, size: 4}, "DoubleWritable": {kind: table.Float, size: 8},
	}[class]
	if !known || class == fullName {
		return writable{fullName: fullName, kind: table.Binary}
	}
	w.class, w.fullName = class, fullName
	return w
}

func (w writable) holdsRows() bool { return w.class == "Text" || w.class == "BytesWritable" }

func (w writable) field(name string) *table.Field {
	f := &table.Field{Name: name, Kind: w.kind, Stored: cmp.Or(w.class, w.fullName), Nullable: w.kind == table.Null}
	if f.Numeric() {
		f.Bits = cmp.Or(8*w.size, map[string]int{"VIntWritable": 32}[w.class], 64)
	}
	if w.class == "" {
		f.Alias = w.fullName[strings.LastIndexAny(w.fullName, ".$")+1:] + " (bytes)"
	}
	return f
}

// content returns the bytes of a Text or BytesWritable, which end where data does.
func (w writable) content(data []byte, r *record.Recorder) ([]byte, error) {
	c, draw := hadoop.Cursor{Data: data}, hadoop.DrawVInt
	var length int64
	if w.size == 0 {
		length = c.VInt()
	} else {
		length, draw = c.Int(w.size), record.BigEndian
	}
	if c.Err != nil || length != int64(len(data)-c.At) {
		return nil, fmt.Errorf("a %s of %d bytes claims a length of %d", w.class, len(data), length)
	}
	if r != nil {
		r.Note(record.Note{Name: "length", Role: layout.RoleLength, To: c.At, Value: fmt.Sprint(length), Term: "writable", Draw: draw,
			Says: "The " + w.class + " takes the next " + text.Count(length, "byte") + "."})
	}
	return data[c.At:], nil
}

// read appends the value that is all of data. r may be nil.
func (w writable) read(data []byte, v *table.Vector, r *record.Recorder) error {
	c, note := hadoop.Cursor{Data: data}, record.Note{Name: "value", To: len(data), Term: "writable", Draw: record.BigEndian}
	switch {
	case w.class == "":
		v.Bytes.Add(c.Take(int64(len(data))))
		note.Draw, note.Says = nil, "Only the Java class "+w.fullName+" knows what these bytes mean."
	case w.holdsRows():
		content, err := w.content(data, r)
		if err != nil {
			return err
		}
		v.Bytes.Add(content)
		c.At, note.From, note.Draw = len(data), len(data)-len(content), record.Letters
	case w.kind == table.Null && len(data) == 0:
		v.AddNull()
		return nil
	case w.kind == table.Float && w.size == 4:
		v.Floats, note.Draw = append(v.Floats, float64(math.Float32frombits(uint32(c.Int(4))))), record.BigEndianFloat
	case w.kind == table.Float:
		v.Floats, note.Draw = append(v.Floats, math.Float64frombits(uint64(c.Int(8)))), record.BigEndianFloat
	case w.kind == table.Bool:
		v.Ints = append(v.Ints, min(c.Int(1)&0xff, 1))
	case w.size > 0:
		v.Ints = append(v.Ints, c.Int(w.size))
	case w.kind == table.Int:
		v.Ints, note.Draw = append(v.Ints, c.VInt()), hadoop.DrawVInt
	}
	if c.Err != nil || c.At < len(data) {
		return fmt.Errorf("%d bytes are no %s", len(data), w.class)
	}
	if v.AddSlot(); r != nil {
		r.Note(note)
	}
	return nil
}

// readValue appends a value to the row in v: to its second column or, if it is a Hive row, to all of them.
func (f *file) readValue(data []byte, v *table.Vector, r *record.Recorder) error {
	if f.serde == nil {
		return f.value.read(data, v.Children[1], r)
	}
	row, err := f.value.content(data, r)
	if err != nil {
		return err
	}
	if r != nil {
		r.Shift(len(data) - len(row))
	}
	return f.serde.Row(row, v, r)
}
