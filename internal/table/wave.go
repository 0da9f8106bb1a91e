package table

import (
	"errors"
	"sync"
	"sync/atomic"
)

// column gives jobs their turns at a reader.
type column[U any] struct {
	ColumnReader[U]
	// busy is the pass that is reading it, or nil.
	busy    atomic.Pointer[pass[U]]
	mu      sync.Mutex
	changed sync.Cond
	turn    int
	err     error
}

// pass is one job's way through some columns. Any goroutine may take the next of them.
type pass[U any] struct {
	columns []column[U]
	slice   Slice[U]
	turn    int
	into    []*Vector
	errs    []error
	taken   atomic.Int64
	unread  sync.WaitGroup
}

// decode reads a slice of some columns, with so many goroutines.
func decode[U any](columns []column[U], slice Slice[U], turn, goroutines int, batch *Batch) error {
	p := &pass[U]{columns: columns, slice: slice, turn: turn, into: make([]*Vector, len(columns)), errs: make([]error, len(columns))}
	for i := range columns {
		p.into[i] = &batch.Vector
		for _, child := range columns[i].Path {
			p.into[i] = p.into[i].Child(child)
		}
	}
	p.unread.Add(len(columns))
	for range min(goroutines, len(columns)) - 1 {
		go p.work()
	}
	p.work()
	p.unread.Wait()
	return earliest(p.errs, slice.UnitFirst+slice.Row)
}

func (p *pass[U]) work() {
	for i := p.taken.Add(1) - 1; i < int64(len(p.columns)); i = p.taken.Add(1) - 1 {
		// Rather than wait for the job ahead, help it. It is slow where every column starts a large page.
		if ahead := p.columns[i].busy.Load(); ahead != nil {
			ahead.work()
		}
		p.errs[i] = p.columns[i].take(p, p.into[i])
		p.unread.Done()
	}
}

func (c *column[U]) take(p *pass[U], into *Vector) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.turn != p.turn {
		c.changed.Wait()
	}
	if c.err == nil && p.slice.Rows > 0 {
		c.busy.Store(p)
		if c.err = Guard(func() error { return c.Read(p.slice, into) }); c.err == nil && p.slice.endsSpan && c.Free != nil {
			c.err = into.detach()
		}
		c.busy.Store(nil)
	}
	if c.turn++; p.slice.last && c.Free != nil && c.err == nil {
		c.Free()
	}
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
