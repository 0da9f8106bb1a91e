package parquet

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"runtime"

	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// Check implements table.Checker.
func (f *file) Check(fields []*table.Field, prove bool) iter.Seq[table.Task] {
	const taskBytes = 256 << 10
	return func(yield func(table.Task) bool) {
		ft, err := f.footer()
		if err != nil {
			yield(func(o *table.Outcome) {
				finding := table.BadMetadata.At(f.footerOffset, err)
				finding.Uncounted = o.Failed(err) && !finding.Code.Unread()
				o.Add(finding)
			})
			return
		}
		if prove && !yield(func(o *table.Outcome) { f.checkFooter(o, ft) }) {
			return
		}
		leaves := ft.leavesOf(&table.Field{ID: ft.columns.ID, Children: fields}, nil)
		witnesses, withVariants := map[*leaf][]witness{}, map[int]bool{}
		for _, field := range fields {
			if ft.witnesses(field.ID, field, witnesses); ft.holdsVariant(field) {
				withVariants[field.ID] = true
			}
		}
		var meta chunkMeta
		for number := range ft.rows {
			group := &groupCheck{rowGroup{number: number}, witnesses, withVariants, outlines{sums: map[int][2]uint64{}, disputed: map[int]bool{}}}
			// Until the last few row groups, every core has a chunk of its own.
			var decoded int64
			for i := 0; len(ft.rows)-number < runtime.GOMAXPROCS(0) && i < len(leaves); i++ {
				decoded += ft.totals[leaves[i].column.Number].encoded / int64(len(ft.rows))
			}
			group.heavy = heavyAlone(decoded)
			for rest := leaves; len(rest) > 0; {
				count := 0
				for size := int64(0); count < len(rest) && size < taskBytes; count++ {
					ft.chunkMeta(&meta, number, rest[count].column.Number)
					f.source.Foresee(table.Stretch{Offset: meta.start(), Length: meta.stored})
					size += min(max(meta.stored, 64), taskBytes)
				}
				some := rest[:count]
				if rest = rest[count:]; !yield(func(o *table.Outcome) { f.checkChunks(o, ft, group, some, prove) }) {
					return
				}
			}
			if !yield(func(o *table.Outcome) { f.finishGroup(o, ft, group, fields, prove) }) {
				return
			}
		}
	}
}

// groupCheck is what the tasks of a row group share.
type groupCheck struct {
	rowGroup
	witnesses map[*leaf][]witness
	// withVariants has the IDs of the columns that only rebuilding can check.
	withVariants map[int]bool
	outlines
}

func (f *file) checkFooter(o *table.Outcome, ft *footer) {
	if m := ft.footerModule; m != nil && m.key != nil {
		o.Verify("footer tag", 1)
	} else if m != nil {
		o.Skip("the footer's signature, for which its key is needed")
	}
	if ft.declaredRows != ft.totalRows {
		finding := table.CountMismatch.At(f.footerOffset, table.CountMismatch.Mismatch("the footer says %d rows, but its row groups hold %d", ft.declaredRows, ft.totalRows))
		if finding.Path = "/footer"; ft.declaredRows == 0 {
			finding = finding.Excused(ft.createdBy, "they add up the row groups")
		}
		o.Add(finding)
	}
	before, gapless := piece{length: magicSize}, true
	for _, p := range f.pieces(ft) {
		if end := before.end() - ft.writer.chunkSlack; before.length < f.footerOffset && p.offset < end && p.length > 0 {
			o.Add(table.Overlap.At(p.offset, fmt.Errorf("the footer gives the %s from here to both %q and %q",
				text.Size(min(end, p.end())-p.offset), ft.leaves[before.column].column.Name, ft.leaves[p.column].column.Name)))
		}
		if p.length > 0 {
			before, gapless = p, gapless && p.offset == before.end()
		}
	}
	// Looking through the tree would make a node of every chunk.
	if head, err := f.root.Child(0); !o.Failed(err) && (!gapless || before.end() != f.footerOffset || head.Kind == layout.KindError) {
		o.FindGaps(f.root)
	}
}

// finishGroup checks what takes several columns at once, and hands over the row group's rows.
func (f *file) finishGroup(o *table.Outcome, ft *footer, group *groupCheck, fields []*table.Field, prove bool) {
	rows := layout.Rows{First: ft.firstRows[group.number], Count: ft.rows[group.number]}
	o.Spans = []table.RowSpan{{Rows: rows, File: f}}
	assemble := func(those, except map[int]bool) {
		for i := 0; len(those) > 0 && i < len(fields); i++ {
			if those[fields[i].ID] && !except[fields[i].ID] {
				f.checkAssembly(o, fields[i], rows)
			}
		}
	}
	assemble(group.withVariants, nil)
	o.Then = func() { assemble(group.disputed, group.withVariants) }
	if keys := ft.sortKeys[group.number]; prove && keys != nil {
		f.checkOrder(o, ft, group.number, keys)
	}
}

// checkAssembly reads a field whose leaves must agree. Damage within one leaf has a finding already.
func (f *file) checkAssembly(o *table.Outcome, field *table.Field, rows layout.Rows) {
	const mostRestarts = 100
	for restarts := 0; rows.Count > 0; restarts++ {
		err := table.EachBatch(f, table.Request{Fields: []*table.Field{field}, First: rows.First, Count: rows.Count}, func(*table.Batch) error { return nil })
		bad, isVariant := errors.AsType[*badVariant](err)
		if !o.Failed(err) || !isVariant && !errors.Is(err, errUnevenLevels) {
			return
		}
		lost := rows
		if isVariant {
			if lost = (layout.Rows{First: max(bad.row, rows.First), Count: 1}); restarts == mostRestarts {
				lost.Count = rows.End() - lost.First
			}
		}
		finding := table.BadLevels.At(0, err).Losing(lost)
		finding.Column = field.Name
		o.Add(finding)
		rows = layout.Rows{First: lost.End(), Count: rows.End() - lost.End()}
	}
}

func (f *file) checkOrder(o *table.Outcome, ft *footer, group int, keys []sortKey) {
	request := table.Request{First: ft.firstRows[group], Count: ft.rows[group]}
	for _, key := range keys {
		if key.column < 0 || key.column >= len(ft.leaves) || ft.columns.ChildIndex(ft.leaves[key.column].field.ID) < 0 {
			o.Skip("an order by nested columns")
			break
		}
		request.Fields = append(request.Fields, ft.leaves[key.column].field)
	}
	if request.Fields == nil {
		return
	}
	previous, present := make([]table.Value, len(request.Fields)), make([]table.Value, len(request.Fields))
	var disorder error
	err := table.EachBatch(f, request, func(batch *table.Batch) error {
		filled := make([]int, len(present))
		for slot := range batch.Len {
			order, row := 0, batch.First+int64(slot)
			for i, field := range request.Fields {
				if present[i] = (table.Value{}); !batch.Children[i].IsNull(slot) && field.Kind != table.Null {
					present[i] = batch.Children[i].Value(filled[i])
					filled[i]++
				}
				if order == 0 {
					order = keys[i].compare(field, previous[i], present[i])
				}
			}
			if order > 0 && row > request.First {
				disorder = fmt.Errorf("row group %d is said to be sorted by %q, but row %s belongs before the one above it", group, request.Fields[0].Name, text.Number(row))
				return disorder
			}
			previous, present = present, previous
		}
		for i, v := range previous { // the batch's memory is reused
			if v.Vector != nil {
				previous[i] = table.Value{Vector: new(table.Vector)}
				previous[i].AppendValue(v)
			}
		}
		return nil
	})
	if disorder != nil {
		finding := table.FalseOrder.At(int64(keys[0].at)+ft.offset, disorder)
		finding.Rows, finding.Column = layout.Rows{First: request.First, Count: request.Count}, request.Fields[0].Name
		o.Add(finding)
	} else if !o.Failed(err) {
		o.Verify("sort order", 1)
	}
}

// sortKey is a SortingColumn, which starts at a position of the footer.
type sortKey struct {
	column, at             int
	descending, nullsFirst bool
}

// compare takes a Value without a vector for null.
func (k sortKey) compare(field *table.Field, a, b table.Value) int {
	switch {
	case a.Vector == nil && b.Vector == nil:
		return 0
	case (a.Vector == nil || b.Vector == nil) && (a.Vector == nil) == k.nullsFirst:
		return -1
	case a.Vector == nil || b.Vector == nil:
		return 1
	case field.Kind == table.Float && (math.IsNaN(a.Floats[a.At]) || math.IsNaN(b.Floats[b.At])):
		return -1 // writers disagree about where NaN goes
	case k.descending:
		return field.Compare(b, a)
	}
	return field.Compare(a, b)
}
