package parquet

import (
	"cmp"
	"sort"

	"strata/decoders/variant"
	"strata/internal/table"
	"strata/layout"
)

func (f *file) Locate(row int64, path []table.Part, limit int) (steps []layout.Step, truncated bool, err error) {
	ft, err := f.footer()
	if err != nil {
		return nil, false, err
	}
	// wanted[r] is the index asked for in the list that repeats at level r.
	wanted := map[uint8]int{}
	for _, part := range path {
		if part.Index >= 0 {
			wanted[ft.shapes[part.Field.ID].slotRep] = part.Index
		}
	}
	group := sort.Search(len(ft.rows), func(i int) bool { return ft.firstRows[i]+ft.rows[i] > row })
	field := path[len(path)-1].Field
	for _, l := range ft.leavesOf(field, nil) {
		r := f.newLeafReader(ft, l)
		var stretches []stretch
		r.record = func(s stretch) { stretches = append(stretches, s) }
		if err := r.read(&rowGroup{number: group}, row-ft.firstRows[group], 1, new(table.Vector)); err != nil {
			return nil, false, err
		}
		for entry := range r.matching(stretches, wanted) {
			if len(steps) >= limit {
				return steps, true, nil
			}
			more, err := f.traceEntry(l, entry)
			if last := len(more) - 1; err == nil && field.Within != "" && entry.firstValue >= 0 && l.holdsUnshredded() {
				more[last].Node, err = variant.Member(more[last].Node, field.Within)
				more[last].Says = layout.BriefValue(more[last].Node.Gist())
			}
			if err != nil {
				return nil, false, f.fault(entry.pageOffset, err)
			}
			steps = append(steps, more...)
		}
	}
	return steps, false, nil
}

// matching yields, as stretches of one, the entries of the last read that lie at the wanted list
// indexes. firstValue is -1 for one that has no value.
func (r *leafReader) matching(stretches []stretch, wanted map[uint8]int) func(func(stretch) bool) {
	return func(yield func(stretch) bool) {
		indexes, read := make([]int, r.leaf.rep+1), 0
		for _, s := range stretches {
			for i := 0; i < s.entries; i, read = i+1, read+1 {
				entry := stretch{s.pageOffset, s.firstEntry + i, -1, 1}
				if r.leaf.def == 0 || r.def[read] == r.leaf.def {
					entry.firstValue = s.firstValue
					s.firstValue++
				}
				if r.leaf.rep > 0 {
					indexes[r.rep[read]]++
					clear(indexes[r.rep[read]+1:])
				}
				matches := true
				for level, index := range wanted {
					matches = matches && indexes[level] == index
				}
				if matches && !yield(entry) {
					return
				}
			}
		}
	}
}

func (f *file) traceEntry(l *leaf, entry stretch) (steps []layout.Step, err error) {
	page, err := f.root.Descend(f.root.Span.Space, 8*entry.pageOffset, func(n *layout.Node) bool { return n.Kind == kindPage })
	if err != nil {
		return nil, err
	}
	for _, section := range []struct {
		name   string
		stored bool
		item   int
	}{
		{"repetition_levels", l.rep > 0, entry.firstEntry},
		{"definition_levels", l.def > 0, entry.firstEntry},
		{"values", entry.firstValue >= 0, entry.firstValue},
	} {
		if !section.stored {
			continue
		}
		more, err := traceInPage(page, section.name, section.item)
		if err != nil {
			return nil, err
		}
		steps = append(steps, more...)
	}
	return steps, nil
}

// traceInPage follows an item through a named part of a page, under whatever layers that lies.
func traceInPage(n *layout.Node, name string, item int) ([]layout.Step, error) {
	for _, layer := range []string{"encrypted_body", "ciphertext", "body"} {
		part, err := n.Named(name)
		if part != nil {
			break
		}
		inner, innerErr := n.Named(layer)
		if err = cmp.Or(err, innerErr); err != nil {
			return nil, err
		}
		n = cmp.Or(inner, n)
	}
	return n.TraceChild(name, item)
}
