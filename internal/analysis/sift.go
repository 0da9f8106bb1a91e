package analysis

import (
	"bytes"
	"errors"
	"slices"
	"sort"

	"strata/internal/table"
	"strata/layout"
)

// sifting reads spans of a column store, after a pass over just the tested columns has cut them down to their matches.
//
// One column is decoded in order, so a scan for a rare value would keep only one core busy.
// This pass gives each core rows of its own, and gives up where matches are too many to gain by it.
type sifting struct {
	*Filtered
	// request has the tested fields first.
	request table.Request
	left    []layout.Rows
	gaveUp  bool
	// batches reads the other fields for the rows of finds or, if there are none, all fields for what was not sifted.
	batches table.Batches
	finds   []find
}

// find is rows from one match to another, with the tested fields' values.
type find struct {
	layout.Rows
	values *table.Vector
}

// A round is short enough that its first rows are not long in coming. A part is long enough to pay for its reader.
const roundRows, leastPartRows = 16 << 20, 64 << 10

func (s *sifting) Next() (job table.Job, err error) {
	for {
		if s.batches != nil {
			if job, err = s.batches.Next(); job != nil && s.finds != nil {
				return s.withTested(job, s.finds), nil
			} else if job != nil || err != nil || len(s.left) == 0 {
				return job, err
			}
		}
		request := s.request
		if s.finds = nil; s.gaveUp {
			request.Spans, s.left = s.left, nil
		} else if err = s.siftRound(); err != nil {
			return nil, err
		} else {
			request = table.Request{Fields: request.Fields[request.Leading:], Spans: make([]layout.Rows, len(s.finds))}
			for i, found := range s.finds {
				request.Spans[i] = found.Rows
			}
		}
		if s.batches, err = s.File.Read(request); err != nil {
			return nil, err
		}
	}
}

func (s *sifting) tested() *table.Field { return &table.Field{Children: s.Predicate.Fields} }

// withTested puts the tested fields before those that a job reads.
func (s *sifting) withTested(job table.Job, finds []find) table.Job {
	return func(batch *table.Batch) error {
		leading := s.request.Leading
		batch.Child(len(s.request.Fields) - 1)
		all := batch.Children
		batch.Children = all[leading:]
		err := job(batch)
		if batch.Children = all; err == nil {
			found := finds[sort.Search(len(finds), func(i int) bool { return finds[i].End() > batch.First })]
			first := int(batch.First - found.First)
			batch.Excerpt(s.tested(), found.values, first, first+batch.Len)
		}
		return err
	}
}

// siftRound sets the next finds. From a part that gives up, nothing more is sifted:
// read on end, those rows meet any damage just as they would have without sifting.
func (s *sifting) siftRound() error {
	round, _ := cutSpans(s.left, roundRows)
	rows := countRows(round)
	var parts [][]layout.Rows
	for count := min(rows/leastPartRows, int64(Workers())); count > 1 && len(round) > 0; {
		var part []layout.Rows
		part, round = cutSpans(round, rows/count+1)
		parts = append(parts, part)
	}
	finds, whole := make([][]find, len(parts)), make([]bool, len(parts))
	err := inParallel(s.ctx, len(parts), func(i int) error {
		finds[i], whole[i] = s.sift(parts[i])
		return nil
	})
	var sifted int64
	for i := 0; i < len(parts) && whole[i]; i++ {
		s.finds, sifted = append(s.finds, finds[i]...), sifted+countRows(parts[i])
	}
	_, s.left = cutSpans(s.left, sifted)
	s.gaveUp = sifted < rows || rows == 0
	return err
}

func countRows(spans []layout.Rows) (rows int64) {
	for _, span := range spans {
		rows += span.Count
	}
	return rows
}

var errManyMatches = errors.New("many rows match")

// sift gives up at damage, or where matches are many.
func (s *sifting) sift(spans []layout.Rows) (finds []find, whole bool) {
	const grace, mostKept = 8, 4 << 20
	matcher, tested, batches, kept := s.Predicate.Root.NewMatcher(), s.tested(), 0, int64(0)
	err := table.EachBatch(s.File, table.Request{Fields: tested.Children, Spans: spans, CrossCheck: true}, func(batch *table.Batch) error {
		mask := matcher.Match(batch.Children, batch.Len)
		if first := bytes.IndexByte(mask, 1); first >= 0 {
			end, values := bytes.LastIndexByte(mask, 1)+1, new(table.Vector)
			kept += values.Excerpt(tested, &batch.Vector, first, end)
			finds = append(finds, find{layout.Rows{First: batch.First + int64(first), Count: int64(end - first)}, values})
		}
		batch.Prepare(tested) // so that the last batch holds no dictionary
		if batches++; len(finds) > grace+batches/4 || kept > mostKept {
			return errManyMatches
		}
		return s.ctx.Err()
	})
	return finds, err == nil
}

// cutSpans cuts after so many rows.
func cutSpans(spans []layout.Rows, rows int64) (head, rest []layout.Rows) {
	for i, span := range spans {
		if span.Count > rows {
			rest = slices.Clone(spans[i:])
			if rest[0] = (layout.Rows{First: span.First + rows, Count: span.Count - rows}); rows == 0 {
				return spans[:i], rest
			}
			return append(slices.Clip(spans[:i]), layout.Rows{First: span.First, Count: rows}), rest
		}
		rows -= span.Count
	}
	return spans, nil
}
