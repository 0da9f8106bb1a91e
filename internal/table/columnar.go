package table

import (
	"cmp"
	"fmt"
	"math"
	"runtime"
	"slices"

	"strata/internal/source"
	"strata/layout"
)

// Slice is the rows of one batch, within a unit of the format's own type.
type Slice[U any] struct {
	Unit U
	// UnitFirst is the unit's first row in the file, and Row the batch's first row in the unit.
	UnitFirst, Row int64
	Rows           int
	// last says that no slice follows, and endsSpan that none follows straight on.
	last, endsSpan bool
}

// ColumnReader decodes one stored column of a slice. It is given slices in order, one at a time, perhaps with gaps.
type ColumnReader[U any] struct {
	// Path leads to its vector: the number of a requested field, and then those of children.
	Path []int
	Read func(Slice[U], *Vector) error
	// Free, if set, may be called after the last slice, to give up the reader's memory.
	Free func()
}

// Units is how a columnar format divides its rows.
type Units[U any] struct {
	Source *source.Source
	Store  Skipper
	// Rows has the row count of each unit.
	Rows []int64
	// Open prepares a unit for reading, and estimates a decoded row's size in bytes.
	Open func(unit int) (opened U, rowBytes int64, err error)
	// Assemble, if set, finishes a requested field from what its readers decoded. Jobs call it side by side.
	Assemble func(field int, v *Vector, rows int) error
}

// A batch is large enough that workers seldom meet at a column, and small enough to stay in cache.
const batchRows, batchBytes = 8192, 4 << 20

// Columnar makes the Batches of a format that stores columns apart.
//
// A column can only be decoded in order, so jobs pass through the columns like a wave: job k takes
// a column as soon as job k-1 is done with it. Nothing is decoded twice, and a single huge unit
// keeps every worker busy.
func Columnar[U any](request Request, units Units[U], readers []ColumnReader[U]) Batches {
	c := &columnar[U]{units: units, spans: slices.Clone(request.Spans), fields: len(request.Fields), columns: make([]column[U], len(readers))}
	c.narrows, c.leading = request.Narrows, request.Leading
	if request.Spans == nil {
		c.spans = []layout.Rows{{First: request.First, Count: int64(min(uint64(request.Count), uint64(math.MaxInt64-request.First)))}}
	}
	if c.helpers = runtime.GOMAXPROCS(0); units.Source.Remote() {
		const waitingHelpers, glance = 32, 8 * batchRows
		if c.helpers = waitingHelpers; request.Spans != nil || c.spans[0].Count > glance {
			c.foresight = &foresight{source: units.Source, store: units.Store, fields: request.Fields, spans: slices.Clone(c.spans), units: len(units.Rows)}
		}
	}
	for i := range c.columns {
		if c.columns[i].ColumnReader = readers[i]; readers[i].Path[0] < c.leading {
			c.leadingColumns++
		}
		c.columns[i].changed.L = &c.columns[i].mu
	}
	return c
}

type columnar[U any] struct {
	units   Units[U]
	columns []column[U]
	// Of the requested fields, the leading ones are read by the first so many columns.
	fields, leading, leadingColumns int
	narrows                         bool
	// helpers is how many columns a slow job reads at once.
	helpers   int
	foresight *foresight

	// spans are the rows that are still to be handed out.
	spans []layout.Rows
	unit  int
	next  Slice[U]
	// batchRows is 0 until the unit has been opened.
	batchRows int64
	jobs      int
	// reached is the row after the last job's.
	reached int64
}

func (c *columnar[U]) Next() (Job, error) {
	if len(c.spans) == 0 || c.spans[0].Count == 0 {
		return nil, nil
	}
	span := &c.spans[0]
	for ; c.unit < len(c.units.Rows) && c.next.UnitFirst+c.units.Rows[c.unit] <= span.First; c.unit++ {
		c.next.UnitFirst, c.batchRows = c.next.UnitFirst+c.units.Rows[c.unit], 0
	}
	if c.unit == len(c.units.Rows) {
		return nil, nil
	}
	if c.foresight != nil {
		c.foresight.advance(span.First)
	}
	if c.batchRows == 0 {
		unit, rowBytes, err := c.units.Open(c.unit)
		if err != nil {
			return nil, err
		}
		c.next.Unit, c.batchRows = unit, min(max(batchBytes/max(rowBytes, 1), 1), batchRows)
	}
	slice, turn := c.next, c.jobs
	slice.Row = span.First - slice.UnitFirst
	rows := min(span.Count, c.units.Rows[c.unit]-slice.Row, c.batchRows)
	slice.Rows, c.jobs = int(rows), turn+1
	if span.First, span.Count = span.First+rows, span.Count-rows; span.Count == 0 {
		c.spans, slice.last, slice.endsSpan = c.spans[1:], len(c.spans) == 1, true
	}
	// A job that is alone has no wave to ride. After a jump, each column has a page to find and open, and perhaps a dictionary.
	const largeUnit = 4 * batchRows
	goroutines := 1
	if turn == 0 && len(c.spans) == 0 || c.units.Rows[c.unit] >= largeUnit && (slice.Row == 0 || slice.UnitFirst+slice.Row != c.reached) {
		goroutines = c.helpers
	}
	c.reached = slice.UnitFirst + slice.Row + rows
	return func(batch *Batch) error { return c.run(slice, turn, goroutines, batch) }, nil
}

func (c *columnar[U]) run(slice Slice[U], turn, goroutines int, batch *Batch) error {
	batch.First, batch.Len = slice.UnitFirst+slice.Row, slice.Rows
	if c.fields > 0 {
		batch.Child(c.fields - 1)
	}
	err := decode(c.columns[:c.leadingColumns], slice, turn, goroutines, batch)
	if c.narrows {
		var from int
		var mask []byte
		if err = c.assemble(err, 0, c.leading, slice.Rows, batch); err == nil {
			err = Guard(func() error { from, mask = batch.Narrow(); return nil })
		}
		// Even with no rows to decode, the job has to take its turn at each column.
		slice.Row, slice.Rows = slice.Row+int64(from), len(mask)
	}
	err = cmp.Or(err, decode(c.columns[c.leadingColumns:], slice, turn, goroutines, batch))
	return c.assemble(err, c.leading, c.fields, slice.Rows, batch)
}

// assemble finishes some fields, unless there is an error already.
func (c *columnar[U]) assemble(err error, from, to, rows int, batch *Batch) error {
	for i := from; i < to && err == nil && rows > 0 && c.units.Assemble != nil; i++ {
		err = Guard(func() error { return c.units.Assemble(i, batch.Children[i], rows) })
	}
	return err
}

// Guard turns a panic, which is always a fault of ours, into an error.
func Guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return work()
}
