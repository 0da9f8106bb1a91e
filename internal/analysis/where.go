package analysis

import (
	"context"
	"math"
	"reflect"
	"slices"
	"sort"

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
	inner, before := table.Request{Fields: slices.Clone(f.Predicate.Fields), Count: -1, Narrows: true, Leading: len(f.Predicate.Fields)}, int64(0)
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
