package dataset

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"strata/internal/analysis"
	"strata/internal/predicate"
	"strata/internal/table"
	"strata/layout"
)

// widened is a member with all the table's columns. Its values keep their own types, so none is converted.
type widened struct {
	table.File
	schema *table.Field
	// origins is indexed by the ID of a field of schema.
	origins []origin
}

// origin is where a field's values come from: one of the file's fields, or else a constant, which may be null.
type origin struct {
	own   *table.Field
	value *table.Dictionary
}

// Widen gives file, which is the member's own or wraps it, the table's columns.
func (t *Table) Widen(ctx context.Context, o Opened, file table.File) (table.File, error) {
	own, err := o.File.Schema()
	if growing, grows := o.File.(table.Growing); grows && o.grows {
		own, err = growing.SchemaThrough(ctx, -1)
	}
	if err != nil {
		return nil, err
	}
	w, stored := &widened{File: file}, len(t.Schema.Children)-len(t.Keys)
	w.schema = w.fit(&table.Field{Kind: table.Struct, Children: t.Schema.Children[:stored]}, origin{own: own})
	for i, key := range t.Keys {
		from := origin{value: o.partition[i]}
		if slices.Contains(o.unnamed, key) {
			if from.own = namesake(own.Children, key); from.own != nil && from.own.Nested() {
				return nil, fmt.Errorf("its column %q is a %s, but other files have that as a partition", key.Name, from.own.TypeName())
			}
		}
		w.schema.Children = append(w.schema.Children, w.fit(key, from))
	}
	if store, skips := file.(table.Skipper); skips {
		return newSkipping(w, store, own), nil
	}
	return w, nil
}

func (w *widened) fit(merged *table.Field, from origin) *table.Field {
	shown, matched := *merged, make([]*table.Field, len(merged.Children))
	if from.own != nil && from.own.Kind == table.Null {
		from.own = nil
	} else if from.own != nil {
		shown, matched = *from.own, counterparts(merged, from.own)
	}
	shown.Apart = nil // its IDs are the file's
	shown.Name, shown.ID, shown.Children, w.origins = merged.Name, len(w.origins), nil, append(w.origins, from)
	for i, child := range merged.Children {
		shown.Children = append(shown.Children, w.fit(child, origin{own: matched[i]}))
	}
	return &shown
}

func (w *widened) Schema() (*table.Field, error) { return w.schema, nil }

// project turns requested fields into the file's own, without those that it lacks.
func (w *widened) project(requested []*table.Field) (fields []*table.Field) {
	for _, field := range requested {
		own := w.origins[field.ID].own
		if own == nil {
			continue
		}
		projected := *field
		if projected.ID, projected.Children = own.ID, w.project(field.Children); field.Within == "" {
			projected.Name = own.Name
		}
		// Even with none of its children wanted, one has to say where it is null.
		if projected.Children == nil && own.Nested() {
			projected = *own
		}
		fields = append(fields, &projected)
	}
	return fields
}

// show makes vectors for requested fields out of those that project asked for. slots is how many each has.
func (w *widened) show(into *table.Vector, first int, requested []*table.Field, read []*table.Vector, slots int) {
	for i, field := range requested {
		v, from := into.Child(first+i), w.origins[field.ID]
		if from.own == nil {
			*v = table.Vector{}
			repeat(v, field, from.value, slots)
			continue
		}
		own := read[0]
		v.View(own)
		read = read[1:]
		below := own.Filled(0, own.Len)
		if field.Kind == table.List || field.Kind == table.Map {
			below = own.Children[0].Len
		}
		w.show(v, 0, field.Children, own.Children, below)
	}
}

func (w *widened) Read(request table.Request) (table.Batches, error) {
	inner := request
	inner.Fields, inner.Leading = w.project(request.Fields), len(w.project(request.Fields[:request.Leading]))
	batches, err := w.File.Read(inner)
	return &widenedBatches{w, batches, request, inner.Leading}, err
}

type widenedBatches struct {
	*widened
	batches table.Batches
	request table.Request
	// leading counts the leading fields that the file has.
	leading int
}

func (b *widenedBatches) Next() (table.Job, error) {
	job, err := b.batches.Next()
	if job == nil {
		return nil, err
	}
	return func(batch *table.Batch) error {
		inner, reused := batch.Scratch.(*table.Batch)
		if !reused {
			inner = new(table.Batch)
			batch.Scratch = inner
		}
		first, rows := b.request.Leading, -1
		lead := func() {
			batch.First, batch.Len, rows = inner.First, inner.Len, inner.Len
			b.show(&batch.Vector, 0, b.request.Fields[:first], inner.Children, inner.Len)
		}
		inner.Narrow = func() (from int, mask []byte) {
			lead()
			from, mask = batch.Narrow()
			rows = len(mask)
			return from, mask
		}
		if err := job(inner); err != nil {
			return err
		} else if rows < 0 {
			lead()
		}
		if rows > 0 {
			b.show(&batch.Vector, first, b.request.Fields[first:], inner.Children[b.leading:], rows)
		}
		return nil
	}, nil
}

// skipping is a widened file that keeps its indexes.
type skipping struct {
	*widened
	store table.Skipper
	// leaves has each leaf's origin, and numbers its number in the file or -1.
	leaves  []origin
	numbers []int
}

func newSkipping(w *widened, store table.Skipper, own *table.Field) *skipping {
	s, numbers := &skipping{widened: w, store: store}, map[*table.Field]int{nil: -1}
	for _, leaf := range own.Leaves() {
		numbers[leaf] = len(numbers) - 1
	}
	for _, leaf := range w.schema.Leaves() {
		from := w.origins[leaf.ID]
		number, isLeaf := numbers[from.own]
		if !isLeaf {
			number = -1
		}
		s.leaves, s.numbers = append(s.leaves, from), append(s.numbers, number)
	}
	return s
}

func (s *skipping) UnitRows(unit int) layout.Rows { return s.store.UnitRows(unit) }

func (s *skipping) Chunk(column, unit int) (table.Extent, error) {
	if s.numbers[column] >= 0 {
		return s.store.Chunk(s.numbers[column], unit)
	}
	e := table.Extent{Rows: s.UnitRows(unit), Values: -1, Nulls: -1}
	if s.leaves[column].own != nil { // it is kept in several columns
		return e, nil
	}
	if e.Values, e.Nulls = e.Rows.Count, e.Rows.Count; s.leaves[column].value != nil {
		e.Nulls, e.Bounds = 0, new(table.Vector)
		for range 2 {
			e.Bounds.AppendValue(table.Value{Vector: &s.leaves[column].value.Values})
		}
	}
	return e, nil
}

// ofOwn asks the file about a leaf that it has, and gives nothing for another.
func (s *skipping) ofOwn[T any](ask func(column, unit int) (T, error), column, unit int) (nothing T, _ error) {
	if s.numbers[column] < 0 {
		return nothing, nil
	}
	return ask(s.numbers[column], unit)
}

func (s *skipping) Pages(column, unit int) ([]table.Extent, error) {
	return s.ofOwn(s.store.Pages, column, unit)
}
func (s *skipping) Index(column, unit int) ([]table.Extent, error) {
	return s.ofOwn(s.store.Index, column, unit)
}

func (s *skipping) Dictionary(column, unit int) (*table.Dictionary, error) {
	return s.ofOwn(s.store.Dictionary, column, unit)
}

func (s *skipping) Blooms(column, unit int) ([]table.RowBloom, string, error) {
	if s.numbers[column] < 0 {
		return nil, "", nil
	}
	return s.store.Blooms(s.numbers[column], unit)
}

func (s *skipping) Divisible() bool { return s.store.Divisible() }

func (s *skipping) Needs(fields []*table.Field, unit int, spans []layout.Rows) ([]table.Stretch, error) {
	return s.store.Needs(s.project(fields), unit, spans)
}

// Query is a member with the table's columns, and what a query wants of it.
type Query struct {
	File   table.File
	Fields []*table.Field
	// Where is nil without a clause.
	Where *predicate.Predicate
}

// Ask binds a query to a member. file is as for Widen.
func (t *Table) Ask(ctx context.Context, o Opened, file table.File, clause string, columns []string) (q Query, err error) {
	if q.File, err = t.Widen(ctx, o, file); err != nil {
		return q, err
	}
	schema, _ := q.File.Schema()
	if q.Fields, err = schema.Select(columns); err == nil && strings.TrimSpace(clause) != "" {
		q.Where, err = predicate.Parse(clause, schema)
	}
	return q, err
}

// Rows is the rows that match.
func (q Query) Rows(ctx context.Context) table.File {
	if q.Where == nil {
		return q.File
	}
	return analysis.Where(ctx, q.File, q.Where)
}
