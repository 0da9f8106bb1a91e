package table

import (
	"slices"

	"strata/internal/source"
	"strata/layout"
)

// foresight keeps a remote file's reads ahead of a scan. It takes a column's bytes to be used evenly over its rows.
type foresight struct {
	source *source.Source
	store  Skipper
	fields []*Field
	// spans are the rows whose bytes have not been listed yet, from the unit of that number on.
	spans       []layout.Rows
	unit, units int
	// steps are in the order that they will be needed. The first so many have been asked for.
	steps []step
	asked int
}

// step is a slice through all of a unit's columns, which the rows before end need.
type step struct {
	stretches  []Stretch
	bytes, end int64
}

// advance is told which row the scan has reached.
func (f *foresight) advance(row int64) {
	for f.asked > 0 && f.steps[0].end <= row {
		f.steps, f.asked = f.steps[1:], f.asked-1
	}
	var lead int64
	for _, s := range f.steps[:f.asked] {
		lead += s.bytes
	}
	if lead > source.Lead*2/3 {
		return
	}
	var wanted []Stretch
	const mostSteps = 64
	for ; lead < source.Lead && f.asked < mostSteps && (f.asked < len(f.steps) || f.listUnit()); f.asked++ {
		wanted, lead = append(wanted, f.steps[f.asked].stretches...), lead+f.steps[f.asked].bytes
	}
	f.source.Foresee(wanted...)
}

func (f *foresight) listUnit() bool {
	var within []layout.Rows
	for ; within == nil && f.unit < f.units && len(f.spans) > 0; f.unit++ {
		rows := f.store.UnitRows(f.unit)
		for _, span := range f.spans {
			if first := max(span.First, rows.First); span.Overlaps(rows) {
				within = append(within, layout.Rows{First: first, Count: min(span.End(), rows.End()) - first})
			}
		}
		f.spans = slices.DeleteFunc(f.spans, func(span layout.Rows) bool { return span.End() <= rows.End() })
	}
	if within == nil {
		return false
	}
	needs, _ := f.store.Needs(f.fields, f.unit-1, within) // the scan meets any error itself
	var total int64
	for _, s := range needs {
		total += min(max(s.Length, 0), f.source.Size())
	}
	first, rows, count := within[0].First, within[len(within)-1].End()-within[0].First, total/(source.Lead/3)+1
	for i := range count {
		s := step{bytes: total / count, end: first + rows*(i+1)/count}
		for _, need := range needs {
			from := need.Length * i / count
			s.stretches = append(s.stretches, Stretch{Offset: need.Offset + from, Length: need.Length*(i+1)/count - from})
		}
		f.steps = append(f.steps, s)
	}
	return true
}
