package seqfile

import (
	"fmt"
	"strconv"

	"strata/decoders/blocks"
	"strata/decoders/codecs"
	"strata/decoders/encodings"
	"strata/decoders/hadoop"
	"strata/decoders/record"
	"strata/internal/text"
	"strata/layout"
)

func (f *file) RowPaths(_ blocks.Block, row, column int) []string {
	isKey, number := column == 0 && f.serde == nil, strconv.Itoa(row)
	switch {
	case f.BlockCompressed && isKey:
		return []string{"key_lengths/" + number, "keys/" + number}
	case f.BlockCompressed:
		return []string{"value_lengths/" + number, "values/" + number}
	case isKey:
		return []string{number + "/key"}
	}
	return []string{number + "/value"}
}

func (f *file) Describe(n *layout.Node, b blocks.Block, rows blocks.RowsOf) error {
	n.Fill = func(t *layout.Tile) error {
		fields, err := hadoop.FieldsOf(t, codecs.MaxBlock)
		if err != nil {
			return err
		}
		data := layout.Buffer{Space: n.Span.Space, Base: b.Offset, Data: fields.Data}
		if f.BlockCompressed && b.Rows > 0 {
			f.claimBuffers(t, data, f.splitBlock(fields), b.Rows, rows)
			return fields.Err
		}
		fields.Sync(f.Marker)
		f.recordNodes(data.From(fields.At), b.Rows, rows).Splice(t)
		return fields.Err
	}
	return nil
}

func (f *file) describeKey(n *layout.Node) error {
	n.Term = "writable"
	return record.Describe(n, f.pair.Children[0], f.columns, f.key.read)
}

func (f *file) describeValue(n *layout.Node) error {
	if n.Term = "writable"; f.serde == nil {
		return record.Describe(n, f.pair.Children[1], f.columns, f.value.read)
	}
	return record.Describe(n, f.serde.Schema, f.columns, f.readValue)
}

type itemState struct {
	// at is a position among the items, and length one in the list of their lengths, if they have one.
	at, length, done int
}

func (f *file) recordNodes(data layout.Buffer, count int, rows blocks.RowsOf) *layout.Sequence[itemState] {
	return &layout.Sequence[itemState]{
		Span: data.Whole(),
		Next: func(s *itemState) (int64, error) {
			if s.done == count {
				return -1, nil
			}
			fields := hadoop.Fields{Data: data.Data, At: s.at}
			length, _ := recordLengths(&fields)
			fields.Take(length)
			s.at, s.done = fields.At, s.done+1
			return data.Bit(s.at), fields.Err
		},
		Build: func(n *layout.Node, number int, _, _ *itemState) error {
			n.Label, n.Kind, n.Term, n.Rows, n.Fill = "record "+n.Name, "record", "record", rows(number, 1), f.fillRecord
			n.Explain = layout.Says("One key and its value, in %s with their two lengths.", n.Extent())
			value, err := n.Named("value")
			if value != nil {
				n.Summary = value.Gist()
			}
			return err
		},
	}
}

func (f *file) fillRecord(t *layout.Tile) error {
	fields, err := hadoop.FieldsOf(t, recordHeaderSize)
	if err != nil {
		return err
	}
	length, keyLength := recordLengths(fields)
	space, start := t.Span().Space, t.Span().Offset()+recordHeaderSize
	t.Lazy("key", space.Span(start, keyLength), f.describeKey)
	t.Lazy("value", space.Span(start+keyLength, length-keyLength), func(n *layout.Node) error {
		if f.Codec == nil || length == keyLength {
			return f.describeValue(n)
		}
		n.Fill = func(t *layout.Tile) error {
			t.Lazy("decoded", t.Span(), f.describeValue)
			return nil
		}
		f.Codec.Compress(n, f.source)
		return nil
	})
	return fields.Err
}

func (f *file) claimBuffers(t *layout.Tile, data layout.Buffer, buffers [4][2]int, count int, rows blocks.RowsOf) {
	var nodes [4]*layout.Node
	for i, at := range buffers {
		noun := [2]string{"key", "value"}[i/2]
		n := &layout.Node{Name: bufferNames[i], Label: layout.Spaced(bufferNames[i]), Kind: "buffer", Term: "buffer", Span: data.Span(at[0], at[1])}
		n.Summary, n.Explain = text.Count(count, "item"), layout.Says("The block's %s, end to end.", n.Label)
		n.Fill = func(t *layout.Tile) error {
			span, err := nodes[i&^1].ContentSpan()
			if err != nil {
				return err
			}
			lengths, err := span.Load()
			if err == nil && i%2 == 0 {
				lengthNodes(lengths, noun, count, rows).Splice(t)
			} else if err == nil {
				sizedNodes(t.Span(), lengths.Data, count, rows, [2]func(*layout.Node) error{f.describeKey, f.describeValue}[i/2]).Splice(t)
			}
			return err
		}
		if f.Codec.Compress(n, f.source); i%2 == 0 {
			n.Class = layout.Levels
		}
		nodes[i] = n
		t.Add(n)
	}
}

func lengthNodes(data layout.Buffer, noun string, count int, rows blocks.RowsOf) *layout.Sequence[itemState] {
	return &layout.Sequence[itemState]{
		Span: data.Whole(),
		Next: func(s *itemState) (int64, error) {
			if s.done == count {
				return -1, nil
			}
			c := hadoop.Cursor{Data: data.Data, At: s.at}
			s.length = int(c.VInt())
			s.at, s.done = c.At, s.done+1
			return data.Bit(s.at), c.Err
		},
		Build: func(n *layout.Node, number int, before, after *itemState) error {
			field := record.Field(n.Name, data.Slice(before.at, after.at), fmt.Sprint(after.length),
				fmt.Sprintf("The %s of record %d takes %s.", noun, number, text.Count(after.length, "byte")), hadoop.DrawVInt)
			n.Label, n.Kind, n.Term, n.Value, n.Explain, n.Rows = "#"+n.Name, layout.KindValue, "buffer", field.Value, field.Explain, rows(number, 1)
			n.Role, n.Summary = layout.RoleLength, text.Count(after.length, "byte")+" of "+noun
			return nil
		},
	}
}

// sizedNodes is the items of a span, whose sizes are a list of VInts.
func sizedNodes(span layout.Span, lengths []byte, count int, rows blocks.RowsOf, describe func(*layout.Node) error) *layout.Sequence[itemState] {
	return &layout.Sequence[itemState]{
		Span: span,
		Next: func(s *itemState) (int64, error) {
			if s.done == count {
				return -1, nil
			}
			c := hadoop.Cursor{Data: lengths, At: s.length}
			size := c.VInt()
			if size < 0 || size > span.Length()-int64(s.at) {
				c.Fail(encodings.ErrShort)
			}
			s.at, s.length, s.done = s.at+int(size), c.At, s.done+1
			return span.Start + 8*int64(s.at), c.Err
		},
		Build: func(n *layout.Node, number int, _, _ *itemState) error {
			n.Rows = rows(number, 1)
			return describe(n)
		},
	}
}
