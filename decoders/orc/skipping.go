package orc

import (
	"slices"

	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// Divisible is false since damage that shifts a stream's values may show only at its end, and only to a reader that came through it.
func (f *file) Divisible() bool { return false }

func (f *file) UnitRows(number int) layout.Rows {
	ft, _ := f.footer()
	return ft.stripes[number].rows
}

func (f *file) Index(leaf, number int) ([]table.Extent, error) {
	groups, err := f.Pages(leaf, number)
	if err != nil && !source.Transient(err) {
		return nil, nil // the rows can be read without it
	}
	return slices.DeleteFunc(groups, func(e table.Extent) bool { return e.Rows.Count <= 0 }), err
}

func (f *file) Blooms(leaf, number int) (filters []table.RowBloom, doubt string, err error) {
	c, s, err := f.describe(leaf, number)
	if err != nil {
		return nil, "", err
	}
	b, err := s.bloomFilters(c)
	switch {
	case source.Transient(err):
		return nil, "", err
	case err != nil:
		return nil, err.Error(), nil
	case b.filters == nil:
		return nil, "", nil
	case b.doubt != "":
		return nil, b.doubt, nil
	}
	for group, filter := range b.filters {
		filters = append(filters, table.RowBloom{Rows: s.groupRows(group), Bloom: filter})
	}
	return filters, "", nil
}

func (f *file) Needs(fields []*table.Field, number int, spans []layout.Rows) (needs []table.Stretch, err error) {
	_, s, err := f.describe(0, number)
	for i := 0; i < len(fields) && err == nil; i++ {
		err = newColumnReader(s.tail, fields[i]).each(func(r *columnReader) error {
			more, err := s.needs(r.column, spans)
			needs = append(needs, more...)
			return err
		})
	}
	return needs, err
}

func (s *stripe) needs(c *column, spans []layout.Rows) (needs []table.Stretch, err error) {
	plans, err := s.plans(c)
	if err != nil {
		return nil, err
	}
	var entries [][]byte
	if spans[0] != s.rows && s.tail.stride > 0 {
		if entries, err = s.rowIndex(c); source.Transient(err) {
			return nil, err
		}
	}
	var groups [][]position
	for _, entry := range entries {
		positions, fit := s.positions(c, plans, entryPositions(entry))
		if groups = append(groups, positions); !fit {
			groups = nil
			break
		}
	}
	for i, plan := range plans {
		stream := s.find(c, plan.kind)
		for _, span := range spans {
			from, to := int64(0), stream.length
			if first := (span.First - s.rows.First) / max(s.tail.stride, 1); first < int64(len(groups)) && !plan.unindexed {
				from, to = groups[first][i].chunk, streamEnd(groups[min((span.End()-1-s.rows.First)/s.tail.stride+1, int64(len(groups))):], i, to)
			}
			needs = append(needs, table.Stretch{Offset: stream.offset + from, Length: max(to-from, 0)})
		}
	}
	return needs, nil
}

// streamEnd says how far a stream is needed for the rows before some row groups: to the end of the
// chunk or run in which the first of them starts.
func streamEnd(after [][]position, stream int, length int64) int64 {
	for _, group := range after {
		if p := group[stream]; p.chunk > after[0][stream].chunk || p == (position{chunk: p.chunk}) {
			return p.chunk
		}
	}
	return length
}
