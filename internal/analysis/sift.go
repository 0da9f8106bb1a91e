package analysis

import (
	"bytes"
	"errors"
	"slices"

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
	// left is the rows that are neither sifted nor being read. Once it has given up, they are read whole.
	left    []layout.Rows
	gaveUp  bool
	batches table.Batches
	// finds, unless nil, are the matches in the rows of batches, which then leaves the tested fields out.
	finds []find
}

// find is some matches that lie close together: their numbers in the file, and the tested fields' values.
type find struct {
	rows   []int64
	values *table.Vector
}

func (f find) span() layout.Rows {
	return layout.Rows{First: f.rows[0], Count: f.rows[len(f.rows)-1] + 1 - f.rows[0]}
}

// A round is short enough that its first rows are not long in coming. A part is long enough to pay for its reader.
const roundRows, leastPartRows = 16 << 20, 64 << 10

func (s *sifting) Next() (job table.Job, err error) {
	for {
		if s.batches != nil {
			if job, err = s.batches.Next(); job != nil || err != nil || len(s.left) == 0 {
				return job, err
			}
		}
		request := s.request
		if s.finds = nil; s.gaveUp {
			request.Spans, s.left = s.left, nil
		} else if err = s.siftRound(); err != nil {
			return nil, err
		} else {
			request = table.Request{Fields: request.Fields[request.Leading:], Spans: make([]layout.Rows, len(s.finds)), Narrows: true}
			for i, found := range s.finds {
				request.Spans[i] = found.span()
			}
		}
		if s.batches, err = s.File.Read(request); err != nil {
			return nil, err
		}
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
	s.gaveUp = sifted < rows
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
	matcher, tested, batches, kept := s.Predicate.Root.NewMatcher(), &table.Field{Children: s.Predicate.Fields}, 0, int64(0)
	var picked table.Vector
	err := table.EachBatch(s.File, table.Request{Fields: tested.Children, Spans: spans, CrossCheck: true}, func(batch *table.Batch) error {
		if mask := matcher.Match(batch.Children, batch.Len); bytes.IndexByte(mask, 1) >= 0 {
			picked.Pick(tested, &batch.Vector, mask)
			values, size := picked.Keep(tested)
			finds, kept = append(finds, find{appendMatches(nil, batch.First, mask), values}), kept+size+8*int64(values.Len)
		}
		batch.Prepare(tested) // so that the last batch holds no dictionary
		if batches++; len(finds) > grace+batches/4 || kept > mostKept {
			return errManyMatches
		}
		return s.ctx.Err()
	})
	return finds, err == nil
}

// appendMatches appends the numbers of the rows that a mask keeps.
func appendMatches(rows []int64, first int64, mask []byte) []int64 {
	for i, keep := range mask {
		if keep == 1 {
			rows = append(rows, first+int64(i))
		}
	}
	return rows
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
