package analysis

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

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

// spelledRows is some rows, each as its cells end to end. Most rows are equal, and are compared whole.
type spelledRows struct {
	encodings.Strings
	// sizes has the length of each cell, row after row: doubled, and odd for null.
	sizes []uint32
}

var spareRows = sync.Pool{New: func() any { return new(spelledRows) }}

func (r *spelledRows) fill(joiner *table.Joiner, cells []encodings.Strings, rows int) {
	r.Reset()
	joiner.Join(&r.Strings, cells, rows)
	r.sizes, _ = encodings.Extend(r.sizes[:0], rows*len(cells))
	for i := range cells {
		for row, ref := range cells[i].Refs {
			if r.sizes[row*len(cells)+i] = 2 * ref.Length; table.IsNull(ref) {
				r.sizes[row*len(cells)+i]++
			}
		}
	}
}

// rowCursor is a place among a file's rows. Its rows are nil at the end.
type rowCursor struct {
	pieces chan *spelledRows
	// err is set before pieces is closed.
	err error
	*spelledRows
	row int
}

func (c *rowCursor) feed(ctx context.Context, file table.File, fields []*table.Field) {
	joiner := table.NewJoiner(make([]string, len(fields)+1))
	newWorker := func() Worker[*spelledRows] {
		columns := newColumns(fields, table.Style{Bare: true})
		return func(batch *table.Batch, send func(*spelledRows) bool) {
			columns.start(batch)
			for left := batch.Len; left > 0; {
				r, rows := spareRows.Get().(*spelledRows), min(left, columns.step)
				r.fill(joiner, columns.next(rows), rows)
				columns.pace(rows, len(r.Data)/4+len(r.sizes)) // each step is sent, so it is four times as long
				if left -= rows; !send(r) {
					return
				}
			}
		}
	}
	defer close(c.pieces)
	c.err = table.Guard(func() error {
		return Scan(ctx, file, table.Request{Fields: fields, Count: -1}, Workers(), newWorker, func(r *spelledRows) error {
			select {
			case c.pieces <- r:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
}

func (c *rowCursor) advance() error {
	if c.row++; c.spelledRows == nil || c.row == len(c.Refs) {
		if c.spelledRows != nil {
			spareRows.Put(c.spelledRows)
		}
		if c.spelledRows, c.row = <-c.pieces, 0; c.spelledRows == nil {
			return c.err
		}
	}
	return nil
}

// lacksNull reports whether a file is delimited text with no schema, which writes null as nothing.
func lacksNull(file table.File) bool {
	text, grows := file.(table.Growing)
	return grows && file.Format().TakesSchema && text.WholeRow() != nil
}

// comparison is one pass over two files, for some of their columns.
type comparison struct {
	RowDifference
	fields      [2][]*table.Field
	converted   []bool
	nullIsEmpty bool
	// marked, if there are several passes, has a bit for each row that any has found to differ.
	marked      map[int64]uint64
	foundBefore int64
}

// Each open column holds a page and a dictionary, so files that keep them apart are compared this many at a time.
const passColumns = 250

const mostDifferingRows, mostDifferingCells = 10, 100

func compareRows(ctx context.Context, files [2]table.File, schemas [2]*table.Field) (*RowDifference, error) {
	d, passes := &RowDifference{}, []*comparison{{}}
	_, apartA := files[0].(table.ColumnStore)
	_, apartB := files[1].(table.ColumnStore)
	for _, p := range pairChildren(schemas[0], schemas[1], true) {
		if p.a == nil || p.b == nil {
			d.Unmatched = append(d.Unmatched, cmp.Or(p.a, p.b).Name)
			continue
		} else if apartA && apartB && len(passes[len(passes)-1].converted) == passColumns {
			passes = append(passes, new(comparison))
		}
		c := passes[len(passes)-1]
		c.fields[0], c.fields[1] = append(c.fields[0], p.a), append(c.fields[1], p.b)
		c.converted = append(c.converted, p.a.TypeName() != p.b.TypeName() || p.a.Kind == table.JSON || compareSchemas(p.a, p.b, "") != nil)
	}
	if summary, err := files[0].Summary(); err == nil {
		Expect(ctx, 2*summary.Rows*int64(len(passes)))
	}
	marked := map[int64]uint64{}
	for _, c := range passes {
		if c.nullIsEmpty = lacksNull(files[0]) != lacksNull(files[1]); len(passes) > 1 {
			c.marked = marked
		}
		if err := c.run(ctx, files); err != nil {
			return nil, err
		}
		d.Rows, d.Differing, d.First = c.Rows, d.Differing+c.Differing-c.foundBefore, append(d.First, c.First...)
	}
	d.First = firstCells(d.First)
	return d, nil
}

// firstCells picks those of the first few rows.
func firstCells(cells []CellDifference) []CellDifference {
	slices.SortStableFunc(cells, func(a, b CellDifference) int { return cmp.Compare(a.Row, b.Row) })
	rows := 0
	for i := range cells {
		if i == 0 || cells[i].Row != cells[i-1].Row {
			rows++
		}
		if rows > mostDifferingRows || i == mostDifferingCells {
			return cells[:i]
		}
	}
	return cells
}

func (c *comparison) run(ctx context.Context, files [2]table.File) error {
	var feeding sync.WaitGroup
	defer feeding.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var cursors [2]rowCursor
	for side, file := range files {
		cursors[side].pieces = make(chan *spelledRows)
		feeding.Go(func() { cursors[side].feed(ctx, file, c.fields[side]) })
	}
	for a, b := &cursors[0], &cursors[1]; ; {
		for side := range cursors {
			if err := cursors[side].advance(); err != nil {
				return &SideError{side, err}
			} else if cursors[side].spelledRows != nil {
				c.Rows[side]++
			}
		}
		if a.spelledRows == nil && b.spelledRows == nil {
			return nil
		} else if a.spelledRows != nil && b.spelledRows != nil {
			c.compareRow(a, b)
		}
	}
}

func (c *comparison) compareRow(a, b *rowCursor) {
	fields, row := c.fields[1], c.Rows[0]-1
	restA, sizesA := a.At(a.row), a.sizes[a.row*len(fields):][:len(fields)]
	restB, sizesB := b.At(b.row), b.sizes[b.row*len(fields):][:len(fields)]
	if bytes.Equal(restA, restB) && slices.Equal(sizesA, sizesB) {
		return
	}
	differs := false
	for i, field := range fields {
		x, y, nullA, nullB := restA[:sizesA[i]/2], restB[:sizesB[i]/2], sizesA[i]%2 == 1, sizesB[i]%2 == 1
		restA, restB = restA[len(x):], restB[len(y):]
		if bytes.Equal(x, y) && (nullA == nullB || c.nullIsEmpty) || c.converted[i] && alike(string(x), string(y)) {
			continue
		}
		if differs = true; c.Differing < mostDifferingRows && len(c.First) < mostDifferingCells {
			c.First = append(c.First, CellDifference{row, field.Name, [2]Cell{{string(x), nullA}, {string(y), nullB}}})
		}
	}
	if !differs {
		return
	}
	if c.Differing++; c.marked != nil {
		c.foundBefore += int64(c.marked[row/64] >> (row % 64) & 1)
		c.marked[row/64] |= 1 << (row % 64)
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
