package orc

import (
	"errors"
	"math"

	"strata/internal/source"
	"strata/internal/table"
)

// openStripe is a stripe opened for reading.
type openStripe struct {
	*stripe
	prefetched source.Range
}

func (f *file) Read(request table.Request) (table.Batches, error) {
	ft, err := f.footer()
	if err != nil {
		return nil, err
	}
	wanted := map[int]bool{}
	readers := make([]table.ColumnReader[*openStripe], len(request.Fields))
	for i, field := range request.Fields {
		r := newFieldReader(ft, field)
		_ = r.each(func(r *columnReader) error {
			wanted[r.id] = true
			return nil
		})
		readers[i] = table.ColumnReader[*openStripe]{Path: []int{i}, Read: r.readSlice}
	}
	units := table.Units[*openStripe]{Source: f.source, Store: f, Open: func(number int) (*openStripe, int64, error) { return f.openStripe(ft, number, wanted) }}
	for i := range ft.stripes {
		units.Rows = append(units.Rows, ft.stripes[i].rows.Count)
	}
	return table.Columnar(request, units, readers), nil
}

func (f *file) openStripe(ft *footer, number int, wanted map[int]bool) (unit *openStripe, rowBytes int64, err error) {
	s, err := f.readStripe(ft, number)
	if err != nil {
		return nil, 0, err
	}
	start, end, stored, count := int64(math.MaxInt64), int64(0), int64(0), 0
	for _, st := range s.streams {
		if wanted[st.column] && st.kind <= streamSecondary {
			start, end, stored, count = min(start, st.offset), max(end, st.end()), stored+st.length, count+1
		}
	}
	rowBytes = stored / max(s.rows.Count, 1)
	for id := range wanted {
		rowBytes += ft.rowBytes(ft.columns[id])
	}
	unit = &openStripe{stripe: s}
	unit.prefetched, err = f.source.Prefetch(start, end, count, stored)
	return unit, rowBytes, err
}

// rowBytes is what a column adds to a decoded row. Nothing states that, so it is put together from the file's counts and string lengths.
func (ft *footer) rowBytes(c *column) int64 {
	stats := ft.fileStatistics(c)
	return 8 + (8*min(max(stats.values, 0), 1<<40)+min(max(stats.totalLength, 0), 1<<50))/max(ft.rows, 1)
}

// fieldReader reads one of the table's columns.
type fieldReader struct {
	*columnReader
	// root reads the PRESENT stream that some writers give the struct of all columns.
	root *columnReader
	rows table.Vector
	unit *openStripe
	// row is the next of the stripe.
	row int64
}

func newFieldReader(ft *footer, field *table.Field) *fieldReader {
	r := &fieldReader{columnReader: newColumnReader(ft, field)}
	if r.parent != nil {
		r.root = &columnReader{column: r.parent}
	}
	return r
}

func (r *fieldReader) readSlice(slice table.Slice[*openStripe], v *table.Vector) error {
	if slice.Unit != r.unit {
		if err := r.enter(slice.Unit); err != nil {
			return err
		}
	}
	if err := r.advance(slice.Row, v); err != nil {
		return err
	}
	return r.readRows(v, slice.Rows)
}

func (r *fieldReader) all(visit func(*columnReader) error) error {
	if r.root != nil && r.unit.hasNulls(r.root.column) {
		if err := visit(r.root); err != nil {
			return err
		}
	}
	return r.each(visit)
}

func (r *fieldReader) enter(s *openStripe) error {
	r.unit, r.row = s, 0
	return r.all(func(c *columnReader) error { return c.open(s.stripe, s.prefetched) })
}

// advance jumps by the row index as near to a row as it can, and decodes the rest of the way.
func (r *fieldReader) advance(row int64, scratch *table.Vector) error {
	if stride := r.unit.tail.stride; stride > 0 && row-r.row >= stride {
		if err := r.jump(int(row / stride)); err == nil {
			r.row = row - row%stride
		} else if !errors.Is(err, errNoIndex) {
			return err
		}
	}
	const step = 1024
	for r.row < row {
		if err := r.readRows(scratch, int(min(row-r.row, step))); err != nil {
			return err
		}
	}
	return nil
}

var errNoIndex = errors.New("no usable row index")

// jump moves every stream to the start of a row group, or none of them if any position is in doubt.
func (r *fieldReader) jump(group int) error {
	s, found := r.unit, map[*columnReader][]position{}
	err := r.all(func(c *columnReader) error {
		if len(c.plans) == 0 {
			return nil
		}
		entries, err := s.rowIndex(c.column)
		if source.Transient(err) {
			return err
		}
		var ok bool
		if err == nil && group < len(entries) && !s.tail.masked(c.column) {
			found[c], ok = s.positions(c.column, c.plans, entryPositions(entries[group]))
		}
		if !ok {
			return errNoIndex
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.all(func(c *columnReader) (err error) {
		for i := 0; i < len(c.plans) && err == nil; i++ {
			if !c.plans[i].unindexed {
				err = c.cursors[c.plans[i].kind].seek(found[c][i])
			}
		}
		return err
	})
}

// readRows shows a row that is itself null as a null in each column.
func (r *fieldReader) readRows(v *table.Vector, rows int) error {
	if r.row += int64(rows); r.root == nil || !r.unit.hasNulls(r.root.column) {
		return r.read(v, rows)
	}
	filled, err := r.root.readPresent(&r.rows, rows)
	if err != nil {
		return err
	}
	if err := r.read(v, filled); err != nil || filled == rows {
		return err
	}
	slot := 0
	for row, present := range r.rows.Present {
		if present == 1 && v.IsNull(slot) {
			r.rows.Present[row] = 0
		}
		slot += int(present)
	}
	v.Len, v.Present = rows, append(v.Present[:0], r.rows.Present...)
	return nil
}
