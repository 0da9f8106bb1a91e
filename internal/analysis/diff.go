package analysis

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"strata/internal/table"
	"strata/internal/text"
)

// Difference is how a second file differs from a first.
type Difference struct {
	Changes []Change
	// Rules says how readers take another schema; it is empty if the files share no such rules.
	// Obstacles has what keeps each file's reader from the other file.
	Rules     string
	Obstacles [2][]string

	// The rest is left out if only schemas are compared.
	Identical bool
	Facts     []Contrast
	Columns   []ColumnContrast
	Rows      *RowDifference
}

// Contrast is a fact about each file.
type Contrast struct {
	Name   string
	Values [2]string
}

// ColumnContrast is how each file stores a column. Bytes is -1 in a file that lacks it.
type ColumnContrast struct {
	Name      string
	Encodings [2][]string
	Bytes     [2]int64
}

// Depth is how far a comparison goes.
type Depth uint8

// The depths.
const (
	OfSchemas Depth = iota
	OfLayout
	OfData
)

// Differs is the verdict: on the schemas, the bytes, or the rows, according to the depth.
func (d *Difference) Differs() bool {
	switch {
	case d.Rows != nil:
		return d.Rows.Differing > 0 || d.Rows.Rows[0] != d.Rows.Rows[1] || d.Rows.Unmatched != nil
	case d.Facts != nil:
		return !d.Identical
	}
	return d.Changes != nil
}

// SideError is an error in one of two files.
type SideError struct {
	Side int
	Err  error
}

func (e *SideError) Error() string { return e.Err.Error() }
func (e *SideError) Unwrap() error { return e.Err }

// FullSchema is a file's schema with every column. Where nothing names the columns, that takes a scan.
func FullSchema(ctx context.Context, file table.File) (*table.Field, error) {
	if growing, grows := file.(table.Growing); grows && !file.Format().TakesSchema {
		return growing.SchemaThrough(ctx, -1)
	}
	return file.Schema()
}

// Diff compares two files. An error in one of them is a *SideError.
func Diff(ctx context.Context, files [2]table.File, depth Depth) (_ *Difference, err error) {
	var schemas [2]*table.Field
	for side, file := range files {
		if schemas[side], err = FullSchema(ctx, file); err != nil {
			return nil, &SideError{side, err}
		}
	}
	d := &Difference{Changes: compareSchemas(schemas[0], schemas[1], "")}
	if files[0].Format().ID == files[1].Format().ID {
		d.Rules = files[0].Format().Evolution.Rules
	}
	for side := 0; side < 2 && d.Rules != ""; side++ {
		d.Obstacles[side] = obstacles(files[side], files[1-side], schemas[side], schemas[1-side])
	}
	if depth >= OfLayout {
		err = d.compareLayout(ctx, files, schemas)
	}
	if depth == OfData && err == nil {
		d.Rows, err = compareRows(ctx, files, schemas)
	}
	return d, err
}

func (d *Difference) compareLayout(ctx context.Context, files [2]table.File, schemas [2]*table.Field) (err error) {
	var summaries [2]*table.Summary
	byLeaf := true
	for _, name := range []string{"format", "size", "rows", "units", "codec", "writer", "metadata", "indexes"} {
		d.Facts = append(d.Facts, Contrast{Name: name})
	}
	for side, file := range files {
		s, err := summaryWithSizes(ctx, file)
		if err != nil {
			return &SideError{side, err}
		}
		values := []string{file.Format().Name, text.Size(file.Root().Span.Length()), text.Number(s.Rows), "", strings.Join(s.Codecs, ", "), s.Writer, "", ""}
		if s.Units >= 0 {
			values[3], values[6] = text.Count(s.Units, file.Format().Unit), text.Size(s.MetadataBytes)
		}
		for _, fact := range s.Facts {
			if fact.Label == "indexes" {
				values[7] = fact.Text
			}
		}
		for i, value := range values {
			d.Facts[i].Values[side] = value
		}
		_, apart := file.(table.ColumnStore)
		summaries[side], byLeaf = s, byLeaf && apart
	}
	d.Facts = slices.DeleteFunc(d.Facts, func(c Contrast) bool { return c.Values == [2]string{} })
	leaves := map[*table.Field]*table.ColumnSummary{}
	for _, s := range summaries {
		for i := range s.Columns {
			leaves[s.Columns[i].Field] = &s.Columns[i]
		}
	}
	d.compareColumns(schemas[0], schemas[1], "", leaves, byLeaf)
	d.Identical, err = sameBytes(ctx, files)
	return err
}

// summaryWithSizes fills in the sizes of columns from a sample, where a file does not state them.
func summaryWithSizes(ctx context.Context, file table.File) (*table.Summary, error) {
	summary, err := Counted(ctx, file)
	if _, apart := file.(table.ColumnStore); apart || err != nil {
		return summary, err
	}
	s, err := newSizer(ctx, file)
	if err != nil {
		return nil, err
	}
	err = s.assign()
	for i := range summary.Columns {
		if summary.Columns[i].Stored = 0; s.columns[i] != nil && s.columns[i].Column == i {
			summary.Columns[i].Stored = s.columns[i].Bytes
		}
	}
	return summary, err
}

func (d *Difference) compareColumns(a, b *table.Field, path string, leaves map[*table.Field]*table.ColumnSummary, byLeaf bool) {
	for _, p := range pairChildren(a, b, true) {
		c := ColumnContrast{Name: a.PathTo(path, cmp.Or(p.b, p.a)), Bytes: [2]int64{-1, -1}}
		if byLeaf && p.a != nil && p.b != nil && p.a.Nested() && p.a.Kind == p.b.Kind {
			d.compareColumns(p.a, p.b, c.Name, leaves, byLeaf)
			continue
		}
		for side, field := range [2]*table.Field{p.a, p.b} {
			if field == nil {
				continue
			}
			c.Bytes[side] = 0
			for _, leaf := range (&table.Field{Children: []*table.Field{field}}).Leaves() {
				if column := leaves[leaf]; column != nil {
					c.Bytes[side], c.Encodings[side] = c.Bytes[side]+column.Stored, slices.Compact(append(c.Encodings[side], column.Encodings...))
				}
			}
		}
		d.Columns = append(d.Columns, c)
	}
}

func sameBytes(ctx context.Context, files [2]table.File) (bool, error) {
	a, b, errDiffer := files[0].Root().Span, files[1].Root().Span, errors.New("they differ")
	if a.Length() != b.Length() {
		return false, nil
	}
	read := b.Reader()
	err := a.EachBlock(func(offset int64, data []byte) error {
		other, err := read(offset, int64(len(data)))
		if err == nil && !bytes.Equal(data, other) {
			return errDiffer
		}
		return cmp.Or(err, ctx.Err())
	})
	return err == nil, onlyTransient(err)
}
