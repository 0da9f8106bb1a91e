package analysis

import (
	"context"
	"errors"
	"iter"

	"strata/internal/table"
)

// Salvage is a file whose Read leaves out the rows that are not whole. Rows keep their numbers.
//
// Rows are decoded twice: first to find the damage, since a page that fails near its end may have
// yielded wrong values before, and then to be read.
type Salvage struct {
	table.File
	// Report has the damage that reading has come past.
	Report Report
	// Lost, unless it is nil, is told of each loss of rows as it is found.
	Lost func(table.Finding)

	ctx  context.Context
	stop func()
}

// NewSalvage wraps a file. It must be closed.
func NewSalvage(ctx context.Context, file table.File) *Salvage {
	return &Salvage{File: file, ctx: ctx, stop: func() {}, Report: Report{Verified: map[string]int64{}}}
}

// Unwrap returns the file as it is.
func (s *Salvage) Unwrap() table.File { return s.File }

// Close ends the checking of rows that were not read.
func (s *Salvage) Close() { s.stop() }

// Read implements table.File.
func (s *Salvage) Read(request table.Request) (table.Batches, error) {
	checker, ok := s.File.(table.Checker)
	if !ok || request.Count == 0 {
		return s.File.Read(request)
	}
	s.stop()
	next, stop := iter.Pull2(s.sound(checker, request))
	s.stop = stop
	return &chain{request: request, next: next}, nil
}

// sound yields the rows that are whole, in long spans.
func (s *Salvage) sound(checker table.Checker, request table.Request) iter.Seq2[table.RowSpan, error] {
	const longSpan = 1 << 18
	return func(yield func(table.RowSpan, error) bool) {
		var lost sieve
		var held table.RowSpan
		for o := range outcomes(s.ctx, checker, request.Fields, false) {
			if o.Err != nil {
				yield(held, o.Err)
				return
			}
			for i := range o.Findings {
				if f := &o.Findings[i]; s.Lost != nil && (f.Lost || f.Uncounted) {
					place(s.Root(), f)
					s.Lost(*f)
				}
			}
			for _, span := range s.Report.take(s.Root(), o, &lost) {
				switch {
				case span.File == held.File && span.First == held.First+held.Count:
					held.Count += span.Count
				case held.Count > 0 && !yield(held, nil):
					return
				default:
					held = span
				}
			}
			if held.Count >= longSpan || request.Count >= 0 && held.Count > 0 {
				if !yield(held, nil) {
					return
				}
				held = table.RowSpan{}
			}
		}
		if held.Count > 0 {
			yield(held, nil)
		}
	}
}

// chain reads the part of a request that lies in some spans.
type chain struct {
	request table.Request
	next    func() (table.RowSpan, error, bool)
	batches table.Batches
	origin  int64
}

func (c *chain) Next() (table.Job, error) {
	for {
		if c.batches != nil {
			job, err := c.batches.Next()
			if origin := c.origin; job != nil {
				return func(batch *table.Batch) error {
					err := job(batch)
					batch.First += origin
					return final(err)
				}, nil
			} else if err != nil {
				return nil, final(err)
			}
		}
		if c.batches = nil; c.request.Count == 0 {
			return nil, nil
		}
		span, err, more := c.next()
		if err != nil || !more {
			return nil, err
		}
		part := table.Request{Fields: c.request.Fields, First: max(span.First, c.request.First)}
		if part.Count = span.First + span.Count - part.First; part.Count <= 0 {
			continue
		}
		if c.request.Count > 0 {
			part.Count = min(part.Count, c.request.Count)
			c.request.Count -= part.Count
		}
		c.origin, part.First = span.Origin, part.First-span.Origin
		if c.batches, err = span.File.Read(part); err != nil {
			return nil, err
		}
	}
}

// final stops a scan from reading part of a failed batch again, which it could only place among consecutive rows.
func final(err error) error {
	if fault, spares := errors.AsType[*table.RowFault](err); spares {
		return fault.Err
	}
	return err
}

// growing returns the file, or the one that it wraps, if its rows bring their own keys.
func growing(file table.File) (table.Growing, bool) {
	if wrapper, wraps := file.(interface{ Unwrap() table.File }); wraps {
		return growing(wrapper.Unwrap())
	}
	g, grows := file.(table.Growing)
	return g, grows
}
