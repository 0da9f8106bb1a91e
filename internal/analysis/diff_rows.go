package analysis

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"strata/decoders/encodings"
	"strata/internal/predicate"
	"strata/internal/table"
)

// RowDifference is how the rows of two files differ, taken in order.
type RowDifference struct {
	Rows [2]int64
	// Differing counts among the rows that both have, and First has the cells of the first few.
	Differing int64
	First     []CellDifference
	// Unmatched are the columns that only one has, which are not compared.
	Unmatched []string
}

// CellDifference is a row's value for a column, in each file.
type CellDifference struct {
	Row    int64
	Column string
	Values [2]Cell
}

// spelledRows is some rows' cells, row after row.
type spelledRows struct {
	encodings.Strings
	nulls []bool
	rows  int
}

func (r *spelledRows) cell(at int) Cell { return Cell{string(r.At(at)), r.nulls[at]} }

func spellRows(ctx context.Context, file table.File, fields []*table.Field) iter.Seq2[*spelledRows, error] {
	const step = 1024
	newWorker := func() Worker[*spelledRows] {
		c, size := newColumns(fields, table.Style{Bare: true}), 0
		return func(batch *table.Batch, send func(*spelledRows) bool) {
			c.start(batch)
			for done := 0; done < batch.Len; done += step {
				r := &spelledRows{rows: min(step, batch.Len-done), nulls: make([]bool, 0, step*len(fields))}
				r.Data, r.Refs = make([]byte, 0, size+size/8), make([]encodings.Ref, 0, step*len(fields))
				cells := c.next(r.rows)
				for row := range r.rows {
					for i := range cells {
						r.Add(cells[i].At(row))
						r.nulls = append(r.nulls, table.IsNull(cells[i].Refs[row]))
					}
				}
				if size = len(r.Data); !send(r) {
					return
				}
			}
		}
	}
	return func(yield func(*spelledRows, error) bool) {
		err := Scan(ctx, file, table.Request{Fields: fields, Count: -1}, Workers(), newWorker, func(r *spelledRows) error {
			return map[bool]error{false: errEnough}[yield(r, nil)]
		})
		if err != nil && !errors.Is(err, errEnough) {
			yield(nil, err)
		}
	}
}

// rowCursor is a place among a file's rows. Its rows are nil at the end.
type rowCursor struct {
	next func() (*spelledRows, error, bool)
	*spelledRows
	row int
}

func (c *rowCursor) advance() (err error) {
	if c.row++; c.spelledRows == nil || c.row == c.rows {
		c.spelledRows, err, _ = c.next()
		c.row = 0
	}
	return err
}

// lacksNull reports whether a file is delimited text with no schema, which writes null as nothing.
func lacksNull(file table.File) bool {
	text, grows := file.(table.Growing)
	return grows && file.Format().TakesSchema && text.WholeRow() != nil
}

func compareRows(ctx context.Context, files [2]table.File, schemas [2]*table.Field) (*RowDifference, error) {
	d := &RowDifference{}
	var fields [2][]*table.Field
	var converted []bool
	for _, p := range pairChildren(schemas[0], schemas[1], true) {
		if p.a == nil || p.b == nil {
			d.Unmatched = append(d.Unmatched, cmp.Or(p.a, p.b).Name)
			continue
		}
		fields[0], fields[1] = append(fields[0], p.a), append(fields[1], p.b)
		converted = append(converted, p.a.TypeName() != p.b.TypeName() || p.a.Kind == table.JSON || compareSchemas(p.a, p.b, "") != nil)
	}
	nullIsEmpty := lacksNull(files[0]) != lacksNull(files[1])
	var cursors [2]rowCursor
	for side, file := range files {
		next, stop := iter.Pull2(spellRows(ctx, file, fields[side]))
		defer stop()
		cursors[side].next = next
	}
	if summary, err := files[0].Summary(); err == nil {
		Expect(ctx, 2*summary.Rows)
	}
	for a, b := &cursors[0], &cursors[1]; ; {
		for side := range cursors {
			if err := cursors[side].advance(); err != nil {
				return nil, &SideError{side, err}
			} else if cursors[side].spelledRows != nil {
				d.Rows[side]++
			}
		}
		if a.spelledRows == nil && b.spelledRows == nil {
			return d, nil
		} else if a.spelledRows != nil && b.spelledRows != nil {
			d.compareRow(a, b, fields[1], converted, nullIsEmpty)
		}
	}
}

func (d *RowDifference) compareRow(a, b *rowCursor, fields []*table.Field, converted []bool, nullIsEmpty bool) {
	const mostRows, mostCells = 10, 100
	differs := false
	for i, field := range fields {
		x, y := a.row*len(fields)+i, b.row*len(fields)+i
		if bytes.Equal(a.At(x), b.At(y)) && (a.nulls[x] == b.nulls[y] || nullIsEmpty) || converted[i] && alike(string(a.At(x)), string(b.At(y))) {
			continue
		}
		if differs = true; d.Differing < mostRows && len(d.First) < mostCells {
			d.First = append(d.First, CellDifference{d.Rows[0] - 1, field.Name, [2]Cell{a.cell(x), b.cell(y)}})
		}
	}
	if differs {
		d.Differing++
	}
}

// alike reports whether values of different types mean the same: 12.3 and 12.30, or a time with and without its Z.
func alike(a, b string) bool {
	if strings.IndexAny(a, "[{") != 0 {
		return predicate.Alike(a, b)
	}
	var trees [2]any
	for side, spelled := range [2]string{a, b} {
		decoder := json.NewDecoder(strings.NewReader(spelled))
		if decoder.UseNumber(); decoder.Decode(&trees[side]) != nil {
			return false
		}
	}
	return alikeTrees(trees[0], trees[1])
}

func alikeTrees(a, b any) bool {
	switch a := a.(type) {
	case []any:
		other, isList := b.([]any)
		return isList && slices.EqualFunc(a, other, alikeTrees)
	case map[string]any:
		other, isObject := b.(map[string]any)
		return isObject && maps.EqualFunc(a, other, alikeTrees)
	}
	x, y := fmt.Sprint(a), fmt.Sprint(b)
	return (a == nil) == (b == nil) && (x == y || predicate.Alike(x, y))
}
