package analysis

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"strata/internal/table"
	"strata/layout"
)

// Store returns a file's per-column metadata, or an error that says that its format has none.
func Store(file table.File) (table.ColumnStore, error) {
	if store, ok := file.(table.ColumnStore); ok {
		return store, nil
	}
	return nil, layout.Unsupported("%s files store no statistics", file.Format().Name)
}

// Chunks describes a leaf column in each of a file's units.
func Chunks(ctx context.Context, store table.ColumnStore, column, units int) (chunks []table.Extent, err error) {
	chunks = make([]table.Extent, 0, max(units, 0))
	for unit := 0; unit < units && ctx.Err() == nil; unit++ {
		chunk, err := store.Chunk(column, unit)
		if err != nil {
			return chunks, err
		}
		chunks = append(chunks, chunk)
		Advance(ctx, 1)
	}
	return chunks, ctx.Err()
}

// Locked reports whether any of some extents is encrypted with a key that was not given.
func Locked(extents []table.Extent) bool {
	return slices.ContainsFunc(extents, func(e table.Extent) bool { return e.Locked })
}

// Range is the least and the greatest value of some extents.
type Range struct {
	Least, Greatest table.Value
	// Doubt is as for an Extent. It is also set if some extents with values have no bounds.
	Doubt string
}

// Least is an extent's lower bound.
func Least(e *table.Extent) table.Value { return table.Value{Vector: e.Bounds} }

// Greatest is an extent's upper bound.
func Greatest(e *table.Extent) table.Value { return table.Value{Vector: e.Bounds, At: 1} }

// Enclose returns the range of some extents, or nil if none has bounds.
func Enclose(field *table.Field, extents []table.Extent) (r *Range) {
	doubt := ""
	for i := range extents {
		e := &extents[i]
		if doubt = cmp.Or(doubt, e.Doubt); e.Bounds == nil {
			if e.Values != e.Nulls && e.Rows.Count > 0 {
				doubt = cmp.Or(doubt, e.Name+" has no bounds")
			}
			continue
		}
		if r == nil {
			r = &Range{Least: Least(e), Greatest: Greatest(e)}
		}
		if field.Compare(Least(e), r.Least) < 0 {
			r.Least = Least(e)
		}
		if field.Compare(Greatest(e), r.Greatest) > 0 {
			r.Greatest = Greatest(e)
		}
	}
	if r != nil {
		r.Doubt = doubt
	}
	return r
}

// Order says in a few words how the ranges of some extents lie to each other; "" if there are too few to tell.
func Order(field *table.Field, extents []table.Extent) string {
	bounded := slices.DeleteFunc(slices.Clone(extents), func(e table.Extent) bool { return e.Bounds == nil || e.Doubt != "" })
	if len(bounded) < 2 {
		return ""
	}
	follows := func(list []table.Extent) bool {
		for i := 1; i < len(list); i++ {
			if field.Compare(Greatest(&list[i-1]), Least(&list[i])) > 0 {
				return false
			}
		}
		return true
	}
	if whole := Enclose(field, bounded); field.Compare(whole.Least, whole.Greatest) == 0 {
		return "one value throughout"
	}
	if follows(bounded) {
		return "ranges ascend and do not overlap"
	}
	if slices.Reverse(bounded); follows(bounded) {
		return "ranges descend and do not overlap"
	}
	// Two that overlap settle it, and spare sorting very many.
	if a, b := &bounded[0], &bounded[1]; field.Compare(Greatest(a), Least(b)) > 0 && field.Compare(Greatest(b), Least(a)) > 0 {
		return "ranges overlap"
	}
	if slices.SortFunc(bounded, func(a, b table.Extent) int { return field.Compare(Least(&a), Least(&b)) }); follows(bounded) {
		return "ranges do not overlap, but are in no order"
	}
	return "ranges overlap"
}

// Axis returns where values lie between the least and greatest bound of some extents, from 0 to 1.
// Numbers and times lie to scale. Text, and numbers that reach infinity, lie by rank.
func Axis(field *table.Field, extents []table.Extent) func(table.Value) float64 {
	whole := Enclose(field, extents)
	if whole != nil && field.Measurable() {
		least, greatest := field.Measure(whole.Least), field.Measure(whole.Greatest)
		if span := greatest - least; span > 0 && !math.IsInf(span, 0) {
			return func(v table.Value) float64 { return min(max((field.Measure(v)-least)/span, 0), 1) }
		}
	}
	var ranks []table.Value
	for i := range extents {
		if e := &extents[i]; e.Bounds != nil {
			ranks = append(ranks, Least(e), Greatest(e))
		}
	}
	slices.SortFunc(ranks, field.Compare)
	ranks = slices.CompactFunc(ranks, func(a, b table.Value) bool { return field.Compare(a, b) == 0 })
	return func(v table.Value) float64 {
		rank, _ := slices.BinarySearchFunc(ranks, v, field.Compare)
		return min(float64(rank)/float64(max(len(ranks)-1, 1)), 1)
	}
}

// Counted is a file's summary with its rows counted, by a scan if it does not store them. After
// damage it returns the summary of the rows before it, with the error.
func Counted(ctx context.Context, file table.File) (*table.Summary, error) {
	summary, err := file.Summary()
	if uncounted, ok := file.(table.Uncounted); ok && err == nil && summary.Rows < 0 {
		return uncounted.Count(ctx, func(int64, int64) {})
	}
	return summary, err
}

// WithColumns applies pick to a file's schema. If that lacks a column and may yet grow, it tries again with all of them.
func WithColumns[T any](ctx context.Context, file table.File, pick func(schema *table.Field) (T, error)) (picked T, err error) {
	schema, err := file.Schema()
	if err != nil {
		return picked, err
	}
	picked, err = pick(schema)
	if growing, grows := file.(table.Growing); grows && errors.As(err, new(*table.UnknownColumn)) {
		if schema, err = growing.SchemaThrough(ctx, -1); err == nil {
			return pick(schema)
		}
	}
	return picked, err
}

// EncloseShapes returns the box around some extents, or nil unless all that have values have one.
func EncloseShapes(extents []table.Extent) (whole *table.Box) {
	for i := range extents {
		switch e := &extents[i]; {
		case e.Box == nil && e.Values != e.Nulls:
			return nil
		case e.Box != nil && whole != nil && e.Values != e.Nulls:
			whole = whole.Join(e.Box)
		case whole == nil && e.Values != e.Nulls:
			whole = e.Box
		}
	}
	return whole
}
