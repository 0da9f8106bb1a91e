// Package analysis answers questions about a file of any format. The commands and the explorer
// both call it.
package analysis

import (
	"context"
	"errors"
	"runtime"
	"sync"

	"strata/internal/table"
)

// Worker turns batches into pieces of output. Each goroutine of a scan has its own.
// It must stop when send returns false.
type Worker[T any] func(batch *table.Batch, send func(T) bool)

// A job may get this many pieces ahead of the writer before it waits. With the number of workers,
// that bounds the memory of a scan.
const piecesAhead, mostWorkers = 8, 8

// Workers is how many goroutines a scan should use on this machine.
func Workers() int { return min(runtime.GOMAXPROCS(0), mostWorkers) }

// Scan decodes and processes batches in parallel, and emits the pieces in row order on the calling
// goroutine. On damage it emits the rows before it, and returns the error.
func Scan[T any](ctx context.Context, file table.File, request table.Request, workers int, newWorker func() Worker[T], emit func(T) error) error {
	var damage error
	for {
		s := scan[T]{newWorker: newWorker, results: make(chan *result[T], workers)}
		reached, err := s.run(ctx, file, request, workers, emit)
		fault, spares := errors.AsType[*table.RowFault](err)
		if err != nil {
			damage = err
		}
		if !spares || fault.Row <= reached || request.Count >= 0 && reached == request.First && fault.Row >= reached+request.Count {
			return damage
		}
		// The failed batch began with sound rows: read just those again.
		request.First, request.Count = reached, fault.Row-reached
	}
}

type scan[T any] struct {
	newWorker func() Worker[T]
	// results has an entry for each job, in order.
	results chan *result[T]

	mu      sync.Mutex
	batches table.Batches
	ended   bool
}

type result[T any] struct {
	pieces chan T
	// rows and err are set before pieces is closed.
	rows int
	err  error
}

// run returns the row that the output has reached.
func (s *scan[T]) run(ctx context.Context, file table.File, request table.Request, workers int, emit func(T) error) (reached int64, err error) {
	if s.batches, err = file.Read(request); err != nil {
		return request.First, err
	}
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	for range workers {
		running.Go(func() { s.work(ctx) })
	}
	reached = request.First
	for r := range s.results {
		for piece := range r.pieces {
			if err := emit(piece); err != nil {
				return reached, err
			}
		}
		if r.err != nil {
			return reached, r.err
		}
		reached += int64(r.rows)
		Advance(ctx, int64(r.rows))
	}
	return reached, ctx.Err()
}

func (s *scan[T]) work(ctx context.Context) {
	var batch table.Batch
	var worker Worker[T]
	for {
		job, r := s.next(ctx)
		if job == nil {
			return
		}
		r.err = table.Guard(func() error {
			if err := job(&batch); err != nil {
				return err
			}
			if worker == nil {
				worker = s.newWorker()
			}
			worker(&batch, func(piece T) bool {
				select {
				case r.pieces <- piece:
					return true
				case <-ctx.Done():
					return false
				}
			})
			return ctx.Err()
		})
		r.rows = batch.Len
		close(r.pieces)
	}
}

// next takes a job and its place in the output. The place comes first, since a job once taken must run.
func (s *scan[T]) next(ctx context.Context) (job table.Job, r *result[T]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return nil, nil
	}
	r = &result[T]{pieces: make(chan T, piecesAhead)}
	select {
	case s.results <- r:
		if r.err = ctx.Err(); r.err == nil {
			r.err = table.Guard(func() (err error) {
				job, err = s.batches.Next()
				return err
			})
		}
	case <-ctx.Done():
	}
	if job == nil {
		s.ended = true
		close(r.pieces)
		close(s.results)
	}
	return job, r
}
