package analysis

import (
	"bytes"
	"context"
	"math"
	"reflect"
	"slices"
	"sort"
	"sync/atomic"

	"strata/internal/predicate"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// Filtered is the rows of a file that match a predicate. Requests count only those; a batch's
// Numbers say which they are in the file.
type Filtered struct {
	table.File
	Predicate *predicate.Predicate

	ctx     context.Context
	planned source.Lazy[[]layout.Rows]
	// marks, once counting has ended, let a read start near any match.
	marks []mark
}

// mark is rows from one match to another, with the number of matches before them and in them.
type mark struct {
	layout.Rows
	before, matches int64
}

// Where wraps a file. Planning, which the first read does, is under ctx.
func Where(ctx context.Context, file table.File, p *predicate.Predicate) *Filtered {
	return &Filtered{File: file, Predicate: p, ctx: ctx}
}

// ParseWhere parses a clause about a file's columns.
func ParseWhere(ctx context.Context, file table.File, clause string) (*predicate.Predicate, error) {
	return WithColumns(ctx, file, func(schema *table.Field) (*predicate.Predicate, error) { return predicate.Parse(clause, schema) })
}

// Unwrap returns the file with all its rows.
func (f *Filtered) Unwrap() table.File { return f.File }

// Count counts the matches, or those before damage. It must not run beside anything else.
func (f *Filtered) Count(ctx context.Context) (count int64, err error) {
	marks, newWorker := []mark{}, func() Worker[mark] {
		return func(batch *table.Batch, send func(mark) bool) {
			if n := batch.Numbers; len(n) > 0 {
				send(mark{layout.Rows{First: n[0], Count: n[len(n)-1] - n[0] + 1}, batch.First, int64(len(n))})
			}
		}
	}
	err = Scan(ctx, f, table.Request{Count: -1}, Workers(), newWorker, func(m mark) error {
		marks, count = append(marks, m), m.before+m.matches
		return nil
	})
	if !source.Transient(err) {
		f.marks = marks
	}
	return count, err
}

// Number returns a match's number in the file.
func (f *Filtered) Number(match int64) (row int64, err error) {
	err = table.EachBatch(f, table.Request{First: match, Count: 1}, func(batch *table.Batch) error {
		if batch.Len > 0 {
			row = batch.Numbers[0]
		}
		return nil
	})
	return row, err
}

// Locate implements table.File.
func (f *Filtered) Locate(match int64, path []table.Part, limit int) ([]layout.Step, bool, error) {
	row, err := f.Number(match)
	if err != nil {
		return nil, false, err
	}
	return f.File.Locate(row, path, limit)
}

// Read implements table.File.
func (f *Filtered) Read(request table.Request) (_ table.Batches, err error) {
	if request.Count == 0 {
		return f.File.Read(table.Request{Fields: request.Fields})
	}
	m := &matching{Predicate: f.Predicate, request: request, end: math.MaxInt64, before: make(chan int64, 1)}
	if request.Count > 0 {
		m.end = request.First + request.Count
	}
	inner, before := table.Request{Fields: slices.Clone(f.Predicate.Fields), Count: -1, Leading: len(f.Predicate.Fields)}, int64(0)
	for _, field := range request.Fields {
		at := slices.IndexFunc(f.Predicate.Fields, func(tested *table.Field) bool { return tested.ID == field.ID && reflect.DeepEqual(tested, field) })
		if at < 0 {
			at, inner.Fields = len(inner.Fields), append(inner.Fields, field)
		}
		m.columns = append(m.columns, at)
	}
	skipper, skips := f.File.(table.Skipper)
	if f.marks != nil {
		inner.Spans, before = f.marked(request.First, m.end)
	} else if skips {
		inner.Spans, err = f.planned.Get(func() ([]layout.Rows, error) { return plannedSpans(f.ctx, f.File, skipper, f.Predicate) })
	}
	if m.before <- before; err != nil {
		return nil, err
	}
	if skips && f.marks == nil && request.Count < 0 && skipper.Divisible() {
		m.batches = &sifting{Filtered: f, request: inner, left: inner.Spans}
		return m, nil
	}
	if skips || inner.Spans == nil {
		m.batches, err = f.File.Read(inner)
		return m, err
	}
	m.batches = &chain{request: inner, next: func() (span table.RowSpan, _ error, more bool) {
		if more = len(inner.Spans) > 0; more {
			span, inner.Spans = table.RowSpan{Rows: inner.Spans[0], File: f.File}, inner.Spans[1:]
		}
		return span, nil, more
	}}
	return m, nil
}

// marked returns the rows that hold the matches from one up to another, and the number of matches before those rows.
func (f *Filtered) marked(first, end int64) (spans []layout.Rows, before int64) {
	spans = []layout.Rows{}
	from := max(sort.Search(len(f.marks), func(i int) bool { return f.marks[i].before > first })-1, 0)
	for i := from; i < len(f.marks) && f.marks[i].before < end; i++ {
		spans, before = append(spans, f.marks[i].Rows), f.marks[from].before
	}
	return spans, before
}

type matching struct {
	*predicate.Predicate
	request table.Request
	batches table.Batches
	// columns has each requested field's place among those that are read. A tested one is read just once.
	columns []int
	// end is the match after the last that is wanted.
	end int64
	// before brings the next job the number of matches before it, which it needs to apply a limit.
	before chan int64
	ended  atomic.Bool
}

// sifter is what a goroutine keeps between its jobs.
type sifter struct {
	table.Batch
	matcher *predicate.Matcher
	// whole has a verdict for each row, and mask is its part from the row Batch.First + from.
	whole, mask []byte
	from        int
}

func (m *matching) Next() (table.Job, error) {
	if m.ended.Load() {
		return nil, nil
	}
	job, err := m.batches.Next()
	if err != nil {
		// It does not matter if the jobs under way reach the limit.
		m.ended.Store(true)
		job = func(*table.Batch) error { return err }
	} else if job == nil {
		return nil, nil
	}
	before, after := m.before, make(chan int64, 1)
	m.before = after
	return func(batch *table.Batch) error {
		s, reused := batch.Scratch.(*sifter)
		if !reused {
			s = &sifter{matcher: m.Root.NewMatcher()}
			batch.Scratch, s.Narrow = s, s.narrow
		}
		err := table.Guard(func() error { return s.run(job) })
		first := <-before
		reached := first + int64(bytes.Count(s.mask, []byte{1}))
		if after <- reached; reached >= m.end {
			m.ended.Store(true)
		}
		if err != nil && first < m.end {
			return final(err)
		}
		m.fill(batch, s, first)
		return nil
	}, nil
}

func (s *sifter) narrow() (from, to int) {
	mask := s.matcher.Match(s.Children, s.Len)
	if first := bytes.IndexByte(mask, 1); first >= 0 {
		from, to = first, bytes.LastIndexByte(mask, 1)+1
	}
	s.whole, s.mask, s.from = mask, mask[from:to], from
	return from, to
}

func (s *sifter) run(job table.Job) error {
	s.mask, s.from = nil, -1
	if err := job(&s.Batch); err != nil {
		s.mask = nil
		return err
	}
	if s.from < 0 {
		s.whole = s.matcher.Match(s.Children, s.Len)
		s.mask, s.from = s.whole, 0
	}
	return nil
}

// fill makes a batch of the matches that are wanted. The sifter's first is the match of a number.
func (m *matching) fill(batch *table.Batch, s *sifter, match int64) {
	batch.First, batch.Numbers = max(match, m.request.First), batch.Numbers[:0]
	for row, keep := range s.mask {
		if keep == 0 {
			continue
		}
		if match++; match <= m.request.First || match > m.end {
			s.mask[row] = 0
		} else {
			batch.Numbers = append(batch.Numbers, s.First+int64(s.from+row))
		}
	}
	batch.Len = len(batch.Numbers)
	for i, field := range m.request.Fields {
		switch at := m.columns[i]; {
		case batch.Len == 0:
			batch.Child(i).Prepare(field)
		case at < len(m.Fields):
			batch.Child(i).Pick(field, s.Children[at], s.whole)
		default:
			batch.Child(i).Pick(field, s.Children[at], s.mask)
		}
	}
}
