package dataset

import (
	"cmp"
	"context"
	"sync"

	"golang.org/x/sync/semaphore"

	"strata/internal/analysis"
	"strata/internal/source"
	"strata/internal/table"
)

// Opened is a member while it is open.
type Opened struct {
	*Member
	Source *source.Source
	File   table.File
}

// Work is done on each file. What it sends is emitted in the files' order. It must stop when send returns false.
type Work[T any] func(ctx context.Context, o Opened, send func(T) bool) error

// heavy is the size from which a file keeps all cores and much of the memory busy by itself.
const heavy = 16 << 20

// Each works on several files at once, but on a heavy one alone. Members that have an error are left
// out, and those whose work fails get one. Only a failure of emit ends it all.
func Each[T any](ctx context.Context, t *Table, members []*Member, work Work[T], emit func(T) error) error {
	const piecesAhead = 4
	var running sync.WaitGroup
	defer running.Wait()
	outer := ctx
	ctx, cancel := context.WithCancel(analysis.WithProgress(ctx, new(analysis.Progress)))
	defer cancel()
	analysis.Expect(outer, int64(len(members)))
	results, memory := make(chan chan T, t.width()), semaphore.NewWeighted(heavy)
	running.Go(func() {
		defer close(results)
		for _, m := range members {
			pieces, weight := make(chan T, piecesAhead), min(m.Size, heavy)
			if memory.Acquire(ctx, weight) != nil {
				return
			}
			select {
			case results <- pieces:
			case <-ctx.Done():
				return
			}
			running.Go(func() {
				defer close(pieces)
				defer memory.Release(weight)
				t.with(ctx, m, func(o Opened) error {
					return work(ctx, o, func(piece T) bool {
						select {
						case pieces <- piece:
						case <-ctx.Done():
						}
						return ctx.Err() == nil
					})
				})
			})
		}
	})
	for pieces := range results {
		for piece := range pieces {
			if err := emit(piece); err != nil {
				return err
			}
		}
		analysis.Advance(outer, 1)
	}
	return ctx.Err()
}

// with opens a member for some work, and keeps any error with it.
func (t *Table) with(ctx context.Context, m *Member, work func(Opened) error) {
	if m.Err != nil {
		return
	}
	err := table.Guard(func() error {
		src, file, err := t.open(ctx, m.Location)
		if err != nil {
			return err
		}
		defer src.Close()
		return work(Opened{m, src, file})
	})
	if ctx.Err() == nil {
		m.Err = cmp.Or(m.Err, err)
	}
}

// InTurn works on one file after another, for as long as work says that there is more to do.
func (t *Table) InTurn(ctx context.Context, members []*Member, work func(Opened) (more bool, err error)) {
	for i, more := 0, true; i < len(members) && more && ctx.Err() == nil; i++ {
		t.with(ctx, members[i], func(o Opened) (err error) {
			more, err = work(o)
			return err
		})
	}
}
