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
	request table.Request
	left    []layout.Rows
	batches table.Batches
}

// A round is short enough that its first rows are not long in coming. A part is long enough to pay for its reader.
const roundRows, leastPartRows = 16 << 20, 64 << 10

func (s *sifting) Next() (table.Job, error) {
	for {
		if s.batches != nil {
			if job, err := s.batches.Next(); job != nil || err != nil || len(s.left) == 0 {
				return job, err
			}
		}
		var err error
		if s.request.Spans, err = s.siftRound(); err != nil {
			return nil, err
		}
		if s.batches, err = s.File.Read(s.request); err != nil {
			return nil, err
		}
	}
}

// siftRound returns the next spans to read. From a part that gives up, they are all that is left:
// read on end, those meet any damage just as they would have without sifting.
func (s *sifting) siftRound() ([]layout.Rows, error) {
	round, later := cutSpans(s.left, roundRows)
	rows := countRows(round)
	var parts [][]layout.Rows
	for count := min(rows/leastPartRows, int64(Workers())); count > 1 && len(round) > 0; {
		var part []layout.Rows
		part, round = cutSpans(round, rows/count+1)
		parts = append(parts, part)
	}
	kept, whole := make([][]layout.Rows, len(parts)), make([]bool, len(parts))
	err := inParallel(s.ctx, len(parts), func(i int) error {
		kept[i], whole[i] = s.sift(parts[i])
		return nil
	})
	spans, sifted := []layout.Rows{}, int64(0)
	for i := 0; i < len(parts) && whole[i]; i++ {
		spans, sifted = append(spans, kept[i]...), sifted+countRows(parts[i])
	}
	if sifted < rows {
		_, rest := cutSpans(s.left, sifted)
		spans, later = append(spans, rest...), nil
	}
	s.left = later
	return spans, err
}

func countRows(spans []layout.Rows) (rows int64) {
	for _, span := range spans {
		rows += span.Count
	}
	return rows
}

var errManyMatches = errors.New("many rows match")

// sift gives up at damage, or where matches are many.
func (s *sifting) sift(spans []layout.Rows) (kept []layout.Rows, whole bool) {
	const grace = 8
	matcher, batches := s.Predicate.Root.NewMatcher(), 0
	err := table.EachBatch(s.File, table.Request{Fields: s.Predicate.Fields, Spans: spans, CrossCheck: true}, func(batch *table.Batch) error {
		mask := matcher.Match(batch.Children, batch.Len)
		if first := bytes.IndexByte(mask, 1); first >= 0 {
			kept = append(kept, layout.Rows{First: batch.First + int64(first), Count: int64(bytes.LastIndexByte(mask, 1) + 1 - first)})
		}
		batch.Prepare(&table.Field{Children: s.Predicate.Fields}) // so that the last batch holds no dictionary
		if batches++; len(kept) > grace+batches/4 {
			return errManyMatches
		}
		return s.ctx.Err()
	})
	return kept, err == nil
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
