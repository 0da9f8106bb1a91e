// Package analysis answers questions about a file of any format. The commands and the explorer
// both call it.
package analysis

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"

	"strata/internal/table"
)

// Worker turns batches into pieces of output. Each goroutine of a scan has its own.
// It must stop when send returns false.
type Worker[T any] func(batch *table.Batch, send func(T) bool)

// A job may get this many pieces ahead of the output before it waits. With the number of workers,
// that bounds the memory of a scan.
const piecesAhead, mostWorkers = 8, 8

// Workers is how many goroutines a scan should use on this machine.
func Workers() int { return min(runtime.GOMAXPROCS(0), mostWorkers) }

// Scan decodes and processes batches in parallel, and emits the pieces in row order, one at a time, on
// any goroutine. On damage it emits the rows before it, and returns the error.
func Scan[T any](ctx context.Context, file table.File, request table.Request, workers int, newWorker func() Worker[T], emit func(T) error) error {
	var damage error
	for {
		s := scan[T]{ctx: ctx, newWorker: newWorker, emit: emit, taking: make(chan struct{}, 1)}
		err := s.run(file, request, workers)
		fault, spares := errors.AsType[*table.RowFault](err)
		if err != nil {
			damage = err
		}
		if !spares || fault.Row <= s.reached || request.Count >= 0 && s.reached == request.First && fault.Row >= s.reached+request.Count {
			return damage
		}
		// The failed batch began with sound rows: read just those again.
		request.First, request.Count = s.reached, fault.Row-s.reached
	}
}

// There is no goroutine for the output. The worker that finds the next piece ready emits it, which is mostly its own and still in its cache.
type scan[T any] struct {
	ctx       context.Context
	newWorker func() Worker[T]
	emit      func(T) error

	// taking is filled by the one worker that is taking a job and its place in the queue.
	taking  chan struct{}
	batches table.Batches
	ended   bool

	mu      sync.Mutex
	changed sync.Cond
	// queue has the jobs whose output is not complete, in order.
	queue    []*result[T]
	mostJobs int
	emitting bool
	// reached is the row that the output has come to, and err what stopped it.
	reached int64
	err     error
}

type result[T any] struct {
	pieces []T
	done   bool
	rows   int
	err    error
}

func (s *scan[T]) run(file table.File, request table.Request, workers int) (err error) {
	s.changed.L, s.reached, s.mostJobs = &s.mu, request.First, workers+1
	if s.batches, err = file.Read(request); err != nil {
		return err
	}
	wake := func() { s.update(func() {}) }
	defer context.AfterFunc(s.ctx, wake)()
	var running sync.WaitGroup
	for range workers {
		running.Go(s.work)
	}
	running.Wait()
	return cmp.Or(s.err, s.ctx.Err())
}

func (s *scan[T]) stopped() bool { return s.err != nil || s.ctx.Err() != nil }

// update makes a change, and emits whatever is then ready, unless another worker is at it.
func (s *scan[T]) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	for !s.emitting && !s.stopped() && len(s.queue) > 0 && (s.queue[0].done || len(s.queue[0].pieces) > 0) {
		r := s.queue[0]
		if len(r.pieces) > 0 {
			piece := r.pieces[0]
			r.pieces, s.emitting = slices.Delete(r.pieces, 0, 1), true
			s.mu.Unlock()
			err := table.Guard(func() error { return s.emit(piece) })
			s.mu.Lock()
			s.err, s.emitting = err, false
		} else if s.queue, s.err = slices.Delete(s.queue, 0, 1), r.err; r.err == nil {
			s.reached += int64(r.rows)
			Advance(s.ctx, int64(r.rows))
		}
		s.changed.Broadcast()
	}
	if s.stopped() {
		s.changed.Broadcast()
	}
}

// await waits for room, and reports whether the scan goes on.
func (s *scan[T]) await(room func() bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for !s.stopped() && !room() {
		s.changed.Wait()
	}
	return !s.stopped()
}

func (s *scan[T]) work() {
	var batch table.Batch
	var worker Worker[T]
	for {
		job, r := s.next()
		if job == nil {
			return
		}
		err := table.Guard(func() error {
			if err := job(&batch); err != nil {
				return err
			}
			if worker == nil {
				worker = s.newWorker()
			}
			worker(&batch, func(piece T) bool {
				s.update(func() { r.pieces = append(r.pieces, piece) })
				return s.await(func() bool { return len(r.pieces) < piecesAhead })
			})
			return nil
		})
		s.update(func() { r.done, r.rows, r.err = true, batch.Len, err })
	}
}

// next takes a job and its place in the output. The place comes first, since a job once taken must run.
func (s *scan[T]) next() (job table.Job, r *result[T]) {
	s.taking <- struct{}{}
	defer func() { <-s.taking }()
	if s.ended || !s.await(func() bool { return len(s.queue) < s.mostJobs }) {
		return nil, nil
	}
	err := table.Guard(func() (err error) {
		job, err = s.batches.Next()
		return err
	})
	s.ended = job == nil
	r = &result[T]{done: s.ended, err: err}
	s.update(func() { s.queue = append(s.queue, r) })
	return job, r
}
