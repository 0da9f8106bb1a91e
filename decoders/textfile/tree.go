package textfile

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sort"
	"strconv"
	"strings"

	"strata/decoders/record"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

const rowPrefix = "row_"

// fillLayer claims what lies within a number of layers.
func (f *file) fillLayer(depth int) func(*layout.Tile) error {
	return func(t *layout.Tile) error {
		span := t.Span()
		if depth < len(f.layers) {
			t.Add(f.layers[depth].Node(span, f.fillLayer(depth+1)))
			return nil
		}
		for _, part := range f.preamble {
			data, err := span.Space.Span(int64(part.from), int64(part.to-part.from)).Load()
			if err != nil {
				return err
			}
			n := framing(part.name, data, part.says, "preamble")
			n.Class = layout.Metadata
			t.Add(n)
		}
		if f.unclear != nil {
			return f.unclear
		}
		// The rows have a node of their own, so that drawing the file map takes no scan.
		rest := span.Space.Span(int64(f.firstRow()), span.Length()-int64(f.firstRow()))
		t.Add(&layout.Node{
			Name: "rows", Kind: "rows", Class: layout.Data, Span: rest, Explain: layout.Says("The rows, in %s. Nothing says where one starts but the end of the one before.", text.Size(rest.Length())),
			Fill: func(t *layout.Tile) error {
				t.Splice(rest, rowList{f, rest})
				return nil
			},
		})
		return nil
	}
}

// framing is the node of some text that holds no value.
func framing(name string, data layout.Buffer, says, term string) *layout.Node {
	n := record.Field(name, data, table.Quote(string(data.Data)), says, record.Letters)
	n.Term = term
	return n
}

// rowList is the rows as nodes, and after them whatever closes the file or stops the rows.
type rowList struct {
	*file
	span layout.Span
}

type chunkKey struct{ offset int64 }

// chunkOf returns where the rows lie in the first chunk whose end is beyond. Past the last it has none.
func (f *file) chunkOf(beyond func(mark) bool) (*chunk, error) {
	start, end, err := f.chunkWith(context.Background(), beyond)
	if err != nil || start == end {
		return &chunk{mark: end}, err
	}
	return f.source.Cache.Load(chunkKey{start.offset}, func() (*chunk, int64, error) {
		c := new(chunk)
		if err := f.scanFrom(start, true).next(c); source.Transient(err) {
			return nil, 0, err
		}
		return c, int64(cap(c.data) + 4*cap(c.ends)), nil
	})
}

// restName names the node after the rows, or is empty if there is none. The scan must have ended.
func (l rowList) restName() string {
	if last, end := l.index.furthest(); !errors.Is(end, io.EOF) {
		return layout.KindError
	} else if 8*last.offset < l.span.End {
		return "end"
	}
	return ""
}

func (l rowList) Count() (int, error) {
	c, err := l.chunkOf(func(mark) bool { return false })
	return int(c.row) + min(len(l.restName()), 1), err
}

func (l rowList) Holding(bit int64) (int, error) {
	c, err := l.chunkOf(func(m mark) bool { return m.offset > bit/8 })
	if err != nil {
		return -1, err
	}
	return int(c.row) + sort.Search(len(c.ends), func(i int) bool { return c.offset+int64(c.ends[i]) > bit/8 }), nil
}

func (l rowList) Named(name string) (int, error) {
	number, isRow := layout.Numbered(name, rowPrefix)
	if !isRow && name != layout.KindError && name != "end" {
		return -1, nil
	}
	c, err := l.chunkOf(func(m mark) bool { return isRow && m.row > int64(number) })
	switch {
	case err == nil && len(c.ends) > 0:
		return number, nil
	case err == nil && name == l.restName():
		return int(c.row), nil
	}
	return -1, err
}

func (l rowList) At(position int) (*layout.Node, error) {
	c, err := l.chunkOf(func(m mark) bool { return m.row > int64(position) })
	if err != nil {
		return nil, err
	}
	number := position - int(c.row)
	if len(c.ends) == 0 {
		if number > 0 || l.restName() == "" {
			return nil, nil
		}
		return layout.Build(l.restName(), layout.Span{Space: l.span.Space, Start: 8 * c.offset, End: l.span.End}, l.describeRest)
	}
	from, to := c.start(number), int(c.ends[number])
	return layout.Build(rowPrefix+strconv.Itoa(position), l.span.Space.Span(c.offset+int64(from), int64(to-from)), func(n *layout.Node) (err error) {
		if n.Label, n.Rows = layout.Spaced(n.Name), (layout.Rows{First: int64(position), Count: 1}).Known(); !l.anyBytes {
			err = checkText(c.data[from:to])
		}
		if err = cmp.Or(err, l.syntax.describe(n, &l.columns)); err != nil && !source.Transient(err) {
			return errors.Unwrap(l.fault(c.mark, c.data, from, err, n.Name))
		}
		n.Kind = "record"
		n.Also(func(f *layout.Figure) error {
			f.Fact("line", "%s", text.Number(c.after(c.data[:skipSpace(c.data[:to], from)], 0).line))
			return nil
		})
		return err
	})
}

func (l rowList) describeRest(n *layout.Node) error {
	if _, end := l.index.furthest(); !errors.Is(end, io.EOF) {
		return errors.Unwrap(end)
	}
	data, err := n.Span.Load()
	made := framing(n.Name, data, "What follows the last row.", "")
	n.Kind, n.Class, n.Value, n.Explain = made.Kind, made.Class, made.Value, made.Explain
	return err
}

func (f *file) Locate(row int64, path []table.Part, limit int) ([]layout.Step, bool, error) {
	n, err := f.root.Resolve(f.rowsPath() + "/" + rowPrefix + strconv.FormatInt(row, 10))
	if err != nil {
		return nil, false, err
	}
	tracer := record.Tracer{Limit: limit}
	if within := path[0].Field.Within; within != "" {
		// The steps are narrowed as far as the path names nodes, which it does up to an array.
		known, _ := f.columns.all()
		if part, err := n.Resolve(layout.ChildPath("/", known[path[0].Field.ID-1].Name) + "/" + strings.ReplaceAll(within, ".", "/")); err == nil {
			n, path = part, nil
		}
	}
	err = tracer.Follow(n, path)
	steps, truncated := tracer.Steps()
	return steps, truncated, err
}

func (f *file) rowsPath() (path string) {
	for _, l := range f.layers {
		path += "/" + l.Name()
	}
	return path + "/rows"
}
