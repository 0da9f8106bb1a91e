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
		var round []layout.Rows
		var err error
		round, s.left = cutSpans(s.left, roundRows)
		if s.request.Spans, err = s.siftInParts(round); err != nil {
			return nil, err
		}
		if s.batches, err = s.File.Read(s.request); err != nil {
			return nil, err
		}
	}
}

func (s *sifting) siftInParts(spans []layout.Rows) ([]layout.Rows, error) {
	var rows int64
	for _, span := range spans {
		rows += span.Count
	}
	parts := make([][]layout.Rows, min(rows/leastPartRows, int64(Workers())))
	if len(parts) < 2 {
		return append([]layout.Rows{}, spans...), nil
	}
	for i := range parts {
		parts[i], spans = cutSpans(spans, rows/int64(len(parts))+1)
	}
	err := inParallel(s.ctx, len(parts), func(i int) error {
		parts[i] = s.sift(parts[i])
		return nil
	})
	return append([]layout.Rows{}, slices.Concat(parts...)...), err
}

var errManyMatches = errors.New("many rows match")

// sift keeps all the rows that it does not get to. If damage stopped it, reading them meets that again.
func (s *sifting) sift(spans []layout.Rows) (kept []layout.Rows) {
	const grace = 8
	matcher, batches, sifted := s.Predicate.Root.NewMatcher(), 0, int64(0)
	_ = table.EachBatch(s.File, table.Request{Fields: s.Predicate.Fields, Spans: spans}, func(batch *table.Batch) error {
		mask := matcher.Match(batch.Children, batch.Len)
		if first := bytes.IndexByte(mask, 1); first >= 0 {
			kept = append(kept, layout.Rows{First: batch.First + int64(first), Count: int64(bytes.LastIndexByte(mask, 1) + 1 - first)})
		}
		if batches, sifted = batches+1, sifted+int64(batch.Len); len(kept) > grace+batches/4 {
			return errManyMatches
		}
		return s.ctx.Err()
	})
	_, rest := cutSpans(spans, sifted)
	return append(kept, rest...)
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
