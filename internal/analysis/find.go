package analysis

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"unicode"

	"strata/internal/table"
	"strata/layout"
)

// CellAt is a row, and a position among the fields that were searched.
type CellAt struct {
	Row    int64
	Column int
}

func (c CellAt) before(other CellAt) bool {
	return c.Row < other.Row || c.Row == other.Row && c.Column < other.Column
}

// ErrNotFound is the error of a search that finds nothing.
var ErrNotFound = errors.New("not found")

var errFound = errors.New("found")

// Matcher tests text for holding a query. Letter case counts only if the query has a capital.
func Matcher(query string) func([]byte) bool {
	wanted := []byte(query)
	if bytes.ContainsFunc(wanted, unicode.IsUpper) || bytes.Equal(wanted, bytes.ToUpper(wanted)) {
		return func(text []byte) bool { return bytes.Contains(text, wanted) }
	}
	return func(text []byte) bool { return bytes.Contains(bytes.ToLower(text), wanted) }
}

// FindCell finds the next cell after one, or before it, whose text holds a query. It goes round the ends.
func FindCell(ctx context.Context, file table.File, fields []*table.Field, rows int64, from CellAt, query string, forwards bool) (CellAt, error) {
	Expect(ctx, rows)
	search := func(first, end int64, accept func(CellAt) bool) (CellAt, error) {
		if forwards {
			return scanCells(ctx, file, table.Request{Fields: fields, First: first, Count: end - first}, query, accept, true)
		}
		// Rows are only read forwards, so going back takes ever longer stretches, and the last match of each.
		for length := int64(4096); end > first; end, length = end-length, 2*length {
			start := max(first, end-length)
			if at, err := scanCells(ctx, file, table.Request{Fields: fields, First: start, Count: end - start}, query, accept, false); !errors.Is(err, ErrNotFound) {
				return at, err
			}
		}
		return CellAt{}, ErrNotFound
	}
	anywhere := func(CellAt) bool { return true }
	if forwards {
		if at, err := search(from.Row, rows, from.before); !errors.Is(err, ErrNotFound) {
			return at, err
		}
		return search(0, from.Row+1, anywhere)
	}
	if at, err := search(0, from.Row+1, func(c CellAt) bool { return c.before(from) }); !errors.Is(err, ErrNotFound) {
		return at, err
	}
	return search(from.Row, rows, anywhere)
}

func scanCells(ctx context.Context, file table.File, request table.Request, query string, accept func(CellAt) bool, first bool) (found CellAt, err error) {
	const step = 256
	newWorker := func() Worker[CellAt] {
		c, matches := newColumns(request.Fields, table.ForPeople), Matcher(query)
		return func(batch *table.Batch, send func(CellAt) bool) {
			c.start(batch)
			last := CellAt{Row: -1}
			for done := 0; done < batch.Len && (last.Row < 0 || !first); done += step {
				rows := min(step, batch.Len-done)
				for column, cells := range c.next(rows) {
					// One look at all the text rules out most stretches. A dictionary's may be far longer than theirs.
					if len(cells.Data) <= 256*rows && !matches(cells.Data) {
						continue
					}
					for row := range rows {
						at := CellAt{batch.First + int64(done+row), column}
						if (last.Row < 0 || at.before(last) == first) && matches(cells.At(row)) && accept(at) {
							last = at
						}
					}
				}
			}
			if last.Row >= 0 {
				send(last)
			}
		}
	}
	outcome := ErrNotFound
	err = Scan(ctx, file, request, Workers(), newWorker, func(at CellAt) error {
		if found, outcome = at, nil; first {
			return errFound
		}
		return nil
	})
	if err == nil || errors.Is(err, errFound) {
		err = outcome
	}
	return found, err
}

// FindBytes finds the next offset after one, or before it, at which a space holds some bytes. It goes round the ends.
func FindBytes(ctx context.Context, space *layout.Space, from int64, wanted []byte, forwards bool) (int64, error) {
	const step = 1 << 20
	size, err := space.Size()
	if err != nil {
		return 0, err
	}
	Expect(ctx, size)
	stretches := [][2]int64{{from + 1, size}, {0, from + 1}}
	if !forwards {
		stretches = [][2]int64{{0, from}, {from, size}}
	}
	for _, stretch := range stretches {
		for first, end := stretch[0], min(stretch[1], size); first < end && ctx.Err() == nil; Advance(ctx, step) {
			start, length, index := first, min(step, end-first), bytes.Index
			if forwards {
				first += length
			} else {
				start, end, index = end-length, end-length, bytes.LastIndex
			}
			data, err := space.Read(start, min(length+int64(len(wanted))-1, size-start))
			if err != nil {
				return 0, err
			}
			if at := index(data, wanted); at >= 0 {
				return start + int64(at), nil
			}
		}
	}
	return 0, cmp.Or(ctx.Err(), ErrNotFound)
}
