package analysis

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"strata/internal/table"
)

// numbered is a file whose jobs take uneven times, and have from none to more rows than may wait as pieces.
type numbered struct {
	table.File
	jobs, row  int64
	taken, ran atomic.Int64
	damagedJob int64
}

var errDamaged = errors.New("damaged")

func (f *numbered) Read(table.Request) (table.Batches, error) { return f, nil }

func (f *numbered) Next() (table.Job, error) {
	if f.taken.Load() == f.jobs {
		return nil, nil
	}
	job, first := f.taken.Add(1), f.row
	rows := job * 7 % (3 * piecesAhead)
	f.row += rows
	return func(batch *table.Batch) error {
		time.Sleep(time.Duration(job*5%11) * time.Second)
		if f.ran.Add(1); job == f.damagedJob {
			return errDamaged
		}
		batch.First, batch.Len = first, int(rows)
		return nil
	}, nil
}

func TestScanEmitsInOrderUntilItIsStopped(t *testing.T) {
	errFull := errors.New("full")
	const jobs, allRows = 48, 2 * 23 * 24 / 2
	for name, c := range map[string]struct {
		damagedJob, failAt, cancelAt int64
		rows                         int64
		err                          error
	}{
		"to the end":   {rows: allRows},
		"damage":       {damagedJob: 4, rows: 7 + 14 + 21, err: errDamaged},
		"failed write": {failAt: 100, rows: 100, err: errFull},
		"cancelled":    {cancelAt: 100, rows: 100, err: context.Canceled},
	} {
		for _, workers := range []int{1, 2, mostWorkers} {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithCancel(t.Context())
				defer cancel()
				file := &numbered{jobs: jobs, damagedJob: c.damagedJob}
				var emitted int64
				err := Scan(ctx, file, table.Request{Count: -1}, workers, sendRowNumbers, func(row int64) error {
					if row != emitted {
						t.Errorf("%s, %d workers: row %d came in place of %d", name, workers, row, emitted)
					}
					time.Sleep(time.Second / 4)
					switch emitted++; emitted {
					case c.failAt:
						return errFull
					case c.cancelAt:
						cancel()
					}
					return nil
				})
				if emitted != c.rows || !errors.Is(err, c.err) || file.ran.Load() != file.taken.Load() {
					t.Errorf("%s, %d workers: %d rows, then %v; %d of %d jobs ran", name, workers, emitted, err, file.ran.Load(), file.taken.Load())
				}
			})
		}
	}
}

func TestScanWaitsForSlowOutput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const workers = 3
		file := &numbered{jobs: 1000}
		var taken []int64
		err := Scan(t.Context(), file, table.Request{Count: -1}, workers, sendRowNumbers, func(int64) error {
			time.Sleep(time.Hour)
			taken = append(taken, file.taken.Load())
			return errEnough
		})
		if !errors.Is(err, errEnough) || slices.Max(taken) > workers+1 {
			t.Errorf("%v jobs were taken during one write, which ended with %v", taken, err)
		}
	})
}

func sendRowNumbers() Worker[int64] {
	return func(batch *table.Batch, send func(int64) bool) {
		for row := range int64(batch.Len) {
			if !send(batch.First + row) {
				return
			}
		}
	}
}
