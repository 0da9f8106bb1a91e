package rcfile

import (
	"cmp"
	"fmt"
	"strconv"

	"strata/decoders/blocks"
	"strata/decoders/encodings"
	"strata/decoders/hadoop"
	"strata/decoders/record"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// Columns are named by position in paths, which stay the same whatever the schema is.
func columnName(column int) string { return "column_" + strconv.Itoa(column) }

func (f *file) RowPaths(b blocks.Block, row, column int) []string {
	cell := columnName(column) + "/" + strconv.Itoa(row)
	g, err := f.readGroup(blocks.Cached(f.source), b.Offset, new([]byte))
	if err != nil || column >= len(g.columns) {
		return []string{cell} // the cell's node has the error
	}
	lengths, entry := hadoop.Cursor{Data: g.columns[column].lengths}, -1
	for cells := 0; cells <= row && lengths.Err == nil; entry++ {
		if n := lengths.VInt(); n >= 0 {
			cells++
		} else {
			cells += int(^n)
		}
	}
	return []string{fmt.Sprintf("key/%s/length_%d", columnName(column), entry), cell}
}

// field returns the field that a stored column is read as. One beyond the schema shows as bytes.
func (f *file) field(column int) *table.Field {
	if fields := f.serde.Schema.Children; column < len(fields) {
		return fields[column]
	}
	return &table.Field{Name: layout.Spaced(columnName(column)), Kind: table.Binary, ID: -1}
}

func (f *file) label(n *layout.Node, column int) {
	field := f.field(column)
	if n.Label = field.Name; field.ID >= 0 {
		n.Column = f.serde.Columns[field.ID]
	}
}

func (f *file) Describe(n *layout.Node, b blocks.Block, rows blocks.RowsOf) error {
	n.Fill = func(t *layout.Tile) error {
		g, err := f.readGroup(blocks.Cached(f.source), b.Offset, new([]byte))
		frame, loadErr := hadoop.FieldsOf(t, frameSize)
		if err = cmp.Or(err, loadErr); err != nil {
			return err
		}
		if f.readFrame(frame); g.keyOffset == 0 {
			return nil // only the sync that ends the file
		}
		space := n.Span.Space
		t.Add(f.keyNode(space.Span(g.keyOffset, g.keySize), &g, rows))
		for i := range g.columns {
			c := &g.columns[i]
			t.Lazy(columnName(i), space.Span(c.offset, c.stored), func(n *layout.Node) error {
				f.describeColumn(n, i, c, g.rows, rows)
				return nil
			})
		}
		return nil
	}
	if b.Rows > 0 {
		n.Class = layout.Mixed // so that the file map shows its columns
	}
	return nil
}

func (f *file) keyNode(span layout.Span, g *group, rows blocks.RowsOf) *layout.Node {
	n := &layout.Node{Name: "key", Kind: "key", Class: layout.Metadata, Span: span, Term: "key", Summary: "sizes and lengths"}
	n.Explain = layout.Says("Says how long each of the %s is, and each of their %s.", text.Count(len(g.columns), "column"), text.Count(g.rows*len(g.columns), "cell"))
	n.Fill = func(t *layout.Tile) error {
		fields, err := hadoop.FieldsOf(t, hadoop.MaxVInt)
		if err != nil {
			return err
		}
		fields.Number("rows", 0, "The row group has %s rows.")
		for i := range g.columns {
			c := &g.columns[i]
			t.Lazy(columnName(i), t.Span().Space.Span(t.Span().Offset()+int64(c.keyStart), int64(c.keyEnd-c.keyStart)), func(n *layout.Node) error {
				f.label(n, i)
				n.Kind, n.Term, n.Summary = "struct", "key", fmt.Sprintf("%s, %s plain", text.Size(c.stored), text.Size(c.plain))
				n.Explain = layout.Says("The sizes of `%s` in this row group, %s, and the length of each of its cells.", n.Label, n.Summary)
				n.Fill = func(t *layout.Tile) error { return fillColumnKey(t, rows) }
				return nil
			})
		}
		return nil
	}
	f.Codec.Compress(n, f.source)
	return n
}

type runState struct {
	at, done int
	length   int64
}

func fillColumnKey(t *layout.Tile, rows blocks.RowsOf) error {
	data, err := t.Span().Load()
	if err != nil {
		return err
	}
	fields := &hadoop.Fields{Data: data.Data, Tile: t}
	readColumnKey(fields)
	list := data.From(fields.At)
	(&layout.Sequence[runState]{
		Span: list.Whole(), Prefix: "length_",
		Next: func(s *runState) (int64, error) {
			if s.at == len(list.Data) {
				return -1, nil
			}
			c := hadoop.Cursor{Data: list.Data, At: s.at}
			if n := c.VInt(); n >= 0 {
				s.length, s.done = n, s.done+1
			} else {
				s.done += int(^n)
			}
			s.at = c.At
			return list.Bit(s.at), c.Err
		},
		Build: func(n *layout.Node, _ int, before, after *runState) error {
			bytes, cells := list.Data[before.at:after.at], after.done-before.done
			stored := (&hadoop.Cursor{Data: bytes}).VInt()
			says := fmt.Sprintf("Cell %s takes %s.", text.Number(before.done), text.Count(stored, "byte"))
			if n.Summary = text.Count(stored, "byte"); stored < 0 {
				n.Summary = fmt.Sprintf("%d → %s more of %d", stored, text.Number(cells), after.length)
				says = fmt.Sprintf("A negative number repeats the length before it. The complement of %d is %s, so as many more cells take %s each.",
					stored, text.Number(cells), text.Count(after.length, "byte"))
			}
			n.Label, n.Kind, n.Class, n.Term, n.Value, n.Rows = layout.Spaced(n.Name), layout.KindValue, layout.Levels, "lengths", fmt.Sprint(stored), rows(before.done, cells)
			n.Role, n.Explain = layout.RoleLength, record.Explain(says, bytes, hadoop.DrawVInt)
			return nil
		},
	}).Splice(t)
	return fields.Err
}

type cellState struct {
	lengths  lengthRuns
	at, done int64
}

func (f *file) describeColumn(n *layout.Node, column int, c *columnKey, count int, rows blocks.RowsOf) {
	field := f.field(column)
	f.label(n, column)
	n.Kind, n.Class, n.Term, n.Summary = "column", layout.Data, "column", text.Count(count, "cell")
	n.Explain = layout.Says("The %s of `%s`, end to end. Only the key says where each one stops.", n.Summary, n.Label)
	n.Fill = func(t *layout.Tile) error {
		span := t.Span()
		(&layout.Sequence[cellState]{
			Span: span, Start: cellState{lengths: lengthRuns{Cursor: hadoop.Cursor{Data: c.lengths}}},
			Next: func(s *cellState) (int64, error) {
				if s.done == int64(count) {
					return -1, nil
				}
				length := s.lengths.next()
				if length > span.Length()-s.at {
					return -1, encodings.ErrShort
				}
				s.at, s.done = s.at+length, s.done+1
				return span.Start + 8*s.at, s.lengths.Err
			},
			Build: func(n *layout.Node, row int, _, _ *cellState) error {
				n.Term, n.Rows = "column", rows(row, 1)
				return record.Describe(n, field, f.serde.Columns, func(data []byte, v *table.Vector, r *record.Recorder) error {
					return f.serde.Cell(field, data, v, r)
				})
			},
		}).Splice(t)
		return nil
	}
	f.Codec.Compress(n, f.source)
}
