package table

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
)

// Slice is the rows of one batch, within a unit of the format's own type.
type Slice[U any] struct {
	Unit U
	// UnitFirst is the unit's first row in the file, and Row the batch's first row in the unit.
	UnitFirst, Row int64
	Rows           int
}

// ColumnReader decodes one column of a slice. It is given slices in order, one at a time.
type ColumnReader[U any] func(Slice[U], *Vector) error

// Units is how a columnar format divides its rows.
type Units[U any] struct {
	// Rows has the row count of each unit.
	Rows []int64
	// Open prepares a unit for reading count rows, and estimates a decoded row's size in bytes.
	Open func(unit int, count int64) (opened U, rowBytes int64, err error)
}

// A batch is large enough that workers seldom meet at a column, and small enough to stay in cache.
const batchRows, batchBytes = 8192, 4 << 20

// Columnar makes the Batches of a format that stores columns apart.
//
// A column can only be decoded in order, so jobs pass through the columns like a wave: job k takes
// a column as soon as job k-1 is done with it. Nothing is decoded twice, and a single huge unit
// keeps every worker busy.
func Columnar[U any](request Request, units Units[U], readers []ColumnReader[U]) Batches {
	c := &columnar[U]{units: units, unit: -1, skip: request.First, left: request.Count, columns: make([]column[U], len(readers))}
	for i := range c.columns {
		c.columns[i].read = readers[i]
		c.columns[i].changed.L = &c.columns[i].mu
	}
	return c
}

type columnar[U any] struct {
	units   Units[U]
	columns []column[U]

	unit       int
	next       Slice[U]
	unitRows   int64
	batchRows  int64
	skip, left int64
	jobs       int
}

type column[U any] struct {
	read    ColumnReader[U]
	mu      sync.Mutex
	changed sync.Cond
	turn    int
	err     error
}

func (c *columnar[U]) Next() (Job, error) {
	for c.left != 0 && c.next.Row == c.unitRows {
		if c.unit+1 == len(c.units.Rows) {
			return nil, nil
		}
		if err := c.openNextUnit(); err != nil {
			return nil, err
		}
	}
	if c.left == 0 {
		return nil, nil
	}
	slice, turn := c.next, c.jobs
	slice.Rows = int(min(c.wanted(), c.batchRows))
	c.next.Row += int64(slice.Rows)
	c.jobs++
	if c.left > 0 {
		c.left -= int64(slice.Rows)
	}
	alone := turn == 0 && c.left == 0
	return func(batch *Batch) error { return c.run(slice, turn, alone, batch) }, nil
}

func (c *columnar[U]) wanted() int64 {
	if rest := c.unitRows - c.next.Row; c.left < 0 || rest < c.left {
		return rest
	}
	return c.left
}

func (c *columnar[U]) openNextUnit() error {
	c.unit++
	c.next.UnitFirst += c.unitRows
	c.unitRows = c.units.Rows[c.unit]
	c.next.Row = min(c.skip, c.unitRows)
	if c.skip -= c.next.Row; c.next.Row == c.unitRows {
		return nil
	}
	unit, rowBytes, err := c.units.Open(c.unit, c.wanted())
	c.next.Unit, c.batchRows = unit, min(max(batchBytes/max(rowBytes, 1), 1), batchRows)
	return err
}

// run decodes a slice. A job that is alone has no wave to ride, so it spreads its columns instead.
func (c *columnar[U]) run(slice Slice[U], turn int, alone bool, batch *Batch) error {
	batch.First, batch.Len = slice.UnitFirst+slice.Row, slice.Rows
	if len(c.columns) > 0 {
		batch.Child(len(c.columns) - 1)
	}
	errs := make([]error, len(c.columns))
	var taken atomic.Int64
	work := func() {
		for i := taken.Add(1) - 1; i < int64(len(c.columns)); i = taken.Add(1) - 1 {
			errs[i] = c.columns[i].take(slice, turn, batch.Children[i])
		}
	}
	var helpers sync.WaitGroup
	for i := 1; alone && i < min(runtime.GOMAXPROCS(0), len(c.columns)); i++ {
		helpers.Go(work)
	}
	work()
	helpers.Wait()
	return earliest(errs, batch.First)
}

func (c *column[U]) take(slice Slice[U], turn int, into *Vector) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.turn != turn {
		c.changed.Wait()
	}
	if c.err == nil {
		c.err = Guard(func() error { return c.read(slice, into) })
	}
	c.turn++
	c.changed.Broadcast()
	return c.err
}

// earliest picks the error that spares the fewest rows.
func earliest(errs []error, firstRow int64) (first error) {
	var least int64
	for _, err := range errs {
		if err == nil {
			continue
		}
		row := firstRow
		if fault, ok := errors.AsType[*RowFault](err); ok {
			row = fault.Row
		}
		if first == nil || row < least {
			first, least = err, row
		}
	}
	return first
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
