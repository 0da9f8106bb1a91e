package analysis

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"sort"
	"sync"

	"strata/internal/table"
	"strata/layout"
)

// outcomes runs a file's checking tasks in parallel, and yields their outcomes in order.
func outcomes(ctx context.Context, checker table.Checker, fields []*table.Field, prove bool) iter.Seq[*table.Outcome] {
	type slot struct {
		task table.Task
		done chan *table.Outcome
	}
	return func(yield func(*table.Outcome) bool) {
		var running sync.WaitGroup
		defer running.Wait()
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		// The queue is long, so that one large column does not leave the other workers idle.
		work, order := make(chan slot), make(chan slot, 16*Workers())
		running.Go(func() {
			defer close(work)
			defer close(order)
			queue := func(task table.Task) bool {
				s := slot{task, make(chan *table.Outcome, 1)}
				select {
				case order <- s:
					work <- s
				case <-ctx.Done():
				}
				return ctx.Err() == nil
			}
			if err := table.Guard(func() error { checker.Check(fields, prove)(queue); return nil }); err != nil {
				queue(func(o *table.Outcome) { o.Err = err })
			}
		})
		for range Workers() {
			running.Go(func() {
				var scratch any
				for s := range work {
					o := &table.Outcome{Scratch: scratch}
					if err := table.Guard(func() error { s.task(o); return nil }); err != nil {
						o.Err = err
					}
					scratch = o.Scratch
					s.done <- o
				}
			})
		}
		for s := range order {
			o := <-s.done
			if o.Then != nil && o.Err == nil {
				if err := table.Guard(func() error { o.Then(); return nil }); err != nil {
					o.Err = err
				}
			}
			if o.Err = cmp.Or(o.Err, ctx.Err()); !yield(o) {
				return
			}
		}
		if ctx.Err() != nil {
			yield(&table.Outcome{Err: ctx.Err()})
		}
	}
}

// sieve takes the rows that findings have lost out of the spans that follow them.
type sieve struct{ lost []layout.Rows }

func (s *sieve) sound(o *table.Outcome) (sound []table.RowSpan) {
	for _, f := range o.Findings {
		if f.Lost && f.Rows.Count > 0 {
			s.lost = addRows(s.lost, f.Rows)
		}
	}
	for _, span := range o.Spans {
		at, end := span.First, span.First+span.Count
		for _, lost := range append(slices.Clip(s.lost), layout.Rows{First: end}) {
			if to := min(lost.First, end); to > at {
				span.Rows = layout.Rows{First: at, Count: to - at}
				sound = append(sound, span)
			}
			at = max(at, lost.First+lost.Count)
		}
		s.lost = slices.DeleteFunc(s.lost, func(lost layout.Rows) bool { return lost.First+lost.Count <= end })
	}
	return sound
}

// addRows adds rows to ranges that are in order and apart, and keeps them so.
func addRows(ranges []layout.Rows, rows layout.Rows) []layout.Rows {
	first, end := rows.First, rows.First+rows.Count
	from := sort.Search(len(ranges), func(i int) bool { return ranges[i].First+ranges[i].Count >= first })
	to := from
	for ; to < len(ranges) && ranges[to].First <= end; to++ {
		first, end = min(first, ranges[to].First), max(end, ranges[to].First+ranges[to].Count)
	}
	return slices.Replace(ranges, from, to, layout.Rows{First: first, Count: end - first})
}
