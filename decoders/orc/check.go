package orc

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"strata/decoders/protobuf"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// fileCheck gathers each column's values over all stripes. Only what runs in order touches it.
type fileCheck struct {
	*file
	ft    *footer
	prove bool
	// totals is indexed by column id. broken says that damage has left them short.
	totals []table.Tally
	broken bool
	// first is any stripe, for what the doubts about statistics need of one.
	first *stripe
}

// Check implements table.Checker.
func (f *file) Check(fields []*table.Field, prove bool) iter.Seq[table.Task] {
	return func(yield func(table.Task) bool) {
		ft, _ := f.footer() // the schema is in it, and has been read
		k := &fileCheck{file: f, ft: ft, prove: prove, totals: make([]table.Tally, len(ft.columns))}
		if prove && !yield(k.checkTail) {
			return
		}
		for number, info := range ft.stripes {
			f.source.Foresee(table.Stretch{Offset: info.index.offset, Length: info.whole().length})
			s, err := f.readStripe(ft, number)
			for _, field := range s.largestFirst(fields) {
				if !yield(func(o *table.Outcome) { k.checkField(o, s, field) }) {
					return
				}
			}
			more := yield(func(o *table.Outcome) {
				if o.Spans = []table.RowSpan{{Rows: info.rows, File: f}}; o.Failed(err) {
					o.Add(table.BadMetadata.At(info.footer.offset, err).Losing(info.rows))
				}
				o.Then = func() { k.broken, k.first = k.broken || err != nil, cmp.Or(k.first, s) }
			})
			if !more {
				return
			}
		}
		if prove {
			yield(func(o *table.Outcome) { o.Then = func() { k.proveTotals(o) } })
		}
	}
}

// largestFirst orders fields by their mebibytes, so that workers finish together. A stripe that could not be read has none.
func (s *stripe) largestFirst(fields []*table.Field) []*table.Field {
	if s == nil {
		return nil
	}
	sizes := map[int]int64{}
	for _, st := range s.streams {
		for c := s.column(st.column); c != nil; c = c.parent {
			sizes[c.id] += st.length
		}
	}
	return slices.SortedStableFunc(slices.Values(fields), func(a, b *table.Field) int { return cmp.Compare(sizes[b.ID]>>20, sizes[a.ID]>>20) })
}

func (k *fileCheck) checkTail(o *table.Outcome) {
	ft := k.ft
	o.Skip("ORC has no checksums, so a changed value may go unnoticed")
	o.Skip("sums in the statistics")
	if ft.declaredRows >= 0 && ft.declaredRows != ft.rows {
		err := table.CountMismatch.Mismatch("the footer says %d rows, but its stripes hold %d", ft.declaredRows, ft.rows)
		o.Add(table.CountMismatch.At(k.script.footer.offset, err))
	}
	for i := 1; i < len(ft.stripes); i++ {
		if before, this := ft.stripes[i-1].whole(), ft.stripes[i].whole(); this.offset < before.end() && before.offset < this.end() {
			o.Add(table.Overlap.At(this.offset, fmt.Errorf("the footer gives these bytes to both stripe %d and stripe %d", i-1, i)))
		}
	}
	if _, err := k.stripeStatistics(); o.Failed(err) {
		o.Add(table.BadMetadata.At(k.script.metadata.offset, err))
	}
	o.FindGaps(k.root)
}

// columnCheck is what is known of one column as a stripe is read.
type columnCheck struct {
	*columnReader
	entries [][]byte
	blooms  bloomFilters
	// group and whole tally the present row group, and the stripe.
	group, whole table.Tally
	claimed      statistics
	// misplaced is set once a position has been found false.
	misplaced bool
}

type stripeCheck struct {
	*fileCheck
	*table.Outcome
	s       *stripe
	columns []*columnCheck
	// claims is what has been found false, which means nothing if the values then turn out damaged.
	claims table.Outcome
}

type checkScratch struct {
	readers map[int]*fieldReader
	values  table.Vector
}

func (k *fileCheck) checkField(o *table.Outcome, s *stripe, field *table.Field) {
	scratch, reused := o.Scratch.(*checkScratch)
	if !reused || len(scratch.readers) > 16 {
		scratch = &checkScratch{readers: map[int]*fieldReader{}}
	}
	if o.Scratch = scratch; scratch.readers[field.ID] == nil {
		scratch.readers[field.ID] = newFieldReader(k.ft, field)
	}
	r, sk := scratch.readers[field.ID], &stripeCheck{fileCheck: k, Outcome: o, s: s}
	err := sk.read(r, &scratch.values)
	if o.Failed(err) {
		finding := table.BadValues.At(s.data.offset, err).Losing(s.rows)
		finding.Column = r.shown.Name
		o.Add(finding)
	} else {
		o.Findings, o.Verified = append(o.Findings, sk.claims.Findings...), sk.claims.Verified
	}
	o.Then = func() {
		k.broken = k.broken || err != nil
		for _, c := range sk.columns {
			k.totals[c.id].Field = c.field
			k.totals[c.id].Merge(&c.whole)
		}
	}
}

func (k *stripeCheck) read(r *fieldReader, v *table.Vector) error {
	const mostRows, batchBytes = 4096, 512 << 10
	s, stride := k.s, k.ft.stride
	if err := cmp.Or(r.enter(&openStripe{stripe: s}), r.each(k.start)); err != nil {
		return err
	}
	var rowBytes int64
	_ = r.each(func(r *columnReader) error { rowBytes += k.ft.rowBytes(r.column); return nil })
	batchRows := min(batchBytes/rowBytes+1, mostRows)
	if stride <= 0 {
		stride = s.rows.Count
	}
	for first := int64(0); first < s.rows.Count; first += stride {
		group, rows := int(first/stride), layout.Rows{First: s.rows.First + first, Count: min(stride, s.rows.Count-first)}
		for _, c := range k.columns {
			c.group.Reset(c.field)
			k.provePositions(c, group, rows)
		}
		for left := rows.Count; left > 0; left -= batchRows {
			if err := r.readRows(v, int(min(left, batchRows))); err != nil {
				return err
			}
			if k.prove {
				k.tally(k.columns, v, group, rows)
			}
		}
		for _, c := range k.columns {
			k.proveGroup(c, group, rows)
		}
	}
	if err := r.each(k.finish); err != nil || !k.prove {
		return err
	}
	statistics, err := k.statisticsOf(s)
	for _, c := range k.columns {
		if c.id < len(statistics) {
			where := func() string { return fmt.Sprint("the statistics of stripe ", s.number) }
			k.proveStatistics(&k.claims, s, c.column, c.claimed.parse(k.ft, c.column, statistics[c.id]), &c.whole, s.rows, k.script.metadata.offset, where)
		}
	}
	if source.Transient(err) {
		return err
	}
	return nil
}

func (k *stripeCheck) start(r *columnReader) (err error) {
	for kind := range streamEncryptedIndex {
		k.Bytes += k.s.find(r.column, kind).length
	}
	if !k.prove {
		return nil
	}
	c := &columnCheck{columnReader: r}
	c.whole.Reset(r.field)
	k.columns = append(k.columns, c)
	for _, plan := range r.plans {
		r.cursors[plan.kind].trail = &trail{chunks: map[int64]int64{}}
	}
	unreadable := func(err error) {
		if k.Failed(err) {
			k.Add(table.BadMetadata.At(k.s.index.offset, err))
		}
	}
	c.entries, err = k.s.rowIndex(r.column)
	unreadable(err)
	if groups := (k.s.rows.Count + k.ft.stride - 1) / max(k.ft.stride, 1); err != nil || k.ft.stride <= 0 {
		c.entries = nil
	} else if len(c.entries) > 0 && int64(len(c.entries)) < groups {
		err = table.CountMismatch.Mismatch("the stripe has %d row groups, but this row index has %d entries", groups, len(c.entries))
		k.refuted(&k.claims, r.column, table.CountMismatch.At(k.s.find(r.column, streamRowIndex).offset, err), k.s.rows, "")
	}
	c.blooms, err = k.s.bloomFilters(r.column)
	unreadable(err)
	return nil
}

// finish makes sure that no stream goes on past its column's last value. With no checksums, that is
// the likeliest sign of a changed run.
func (k *stripeCheck) finish(r *columnReader) error {
	for above := r.parent; above != nil; above = above.parent {
		if above.kind == typeUnion {
			return nil // the C++ writer leaves surplus values in branches
		}
	}
	for _, plan := range r.plans {
		if plan.unindexed && r.dictionary == nil {
			continue
		}
		if spent, err := r.cursors[plan.kind].spent(); !spent {
			return cmp.Or(err, r.cursors[plan.kind].fail(table.CountMismatch.Errorf("the stream goes on past its column's last value")))
		}
	}
	return nil
}

// tally takes in a vector for the first of some columns, and returns those after it and its descendants.
func (k *stripeCheck) tally(columns []*columnCheck, v *table.Vector, group int, rows layout.Rows) (rest []*columnCheck) {
	c, filled := columns[0], v.Filled(0, v.Len)
	c.group.Nulls += int64(v.Len - filled)
	if fresh, count := c.group.Add(v, filled); group < len(c.blooms.filters) {
		if err := c.blooms.filters[group].Refute(c.field, fresh, count); err != nil {
			k.refuted(&k.claims, c.column, table.FalseBloom.At(c.blooms.offset, err), rows, c.blooms.doubt)
			c.blooms.filters = nil
		}
	}
	rest = columns[1:]
	for i := range c.readers {
		rest = k.tally(rest, v.Children[i], group, rows)
	}
	return rest
}

func (k *fileCheck) refuted(o *table.Outcome, c *column, f table.Finding, rows layout.Rows, excuse string) {
	f.Column, f.Rows = c.shown.Name, rows
	o.Add(f.Excused(k.writerName(k.ft), excuse))
}

func (k *stripeCheck) provePositions(c *columnCheck, group int, rows layout.Rows) {
	if group >= len(c.entries) || c.misplaced || k.ft.masked(c.column) {
		return
	}
	numbers := entryPositions(c.entries[group])
	if group == 0 && !slices.ContainsFunc(numbers, func(n int64) bool { return n != 0 }) {
		return // readers take too few for zeros (ORC-569)
	}
	if present := k.s.byKey[streamKey{c.id, streamPresent}]; present != nil && present.length == 0 {
		k.Skip("row index positions of columns with no values")
		return
	}
	positions, fit := k.s.positions(c.column, c.plans, numbers)
	wrong := slices.IndexFunc(c.plans, func(plan streamPlan) bool {
		return !fit || !plan.unindexed && !c.cursors[plan.kind].isAt(positions[slices.Index(c.plans, plan)])
	})
	if c.misplaced = wrong >= 0; !c.misplaced {
		k.claims.Verify("row index position", int64(len(numbers)))
		return
	}
	err := fmt.Errorf("the row index does not lead to row %s in the %s stream", text.Number(rows.First), c.plans[wrong].kind)
	k.refuted(&k.claims, c.column, table.FalsePosition.At(k.s.find(c.column, streamRowIndex).offset, err), rows, k.s.countDoubt(c.column))
}

func (k *stripeCheck) proveGroup(c *columnCheck, group int, rows layout.Rows) {
	if c.whole.Merge(&c.group); !c.field.Nested() {
		k.claims.Verify("value", c.group.Values)
	}
	if group < len(c.blooms.filters) {
		k.claims.Verify("bloom filter", 1)
	}
	if c.group.BadText != nil {
		at := cmp.Or(k.s.byKey[streamKey{c.id, streamDictionary}], k.s.byKey[streamKey{c.id, streamData}])
		k.refuted(&k.claims, c.column, table.BadUTF8.At(at.offset, table.NotText(c.group.BadText)), rows, "")
	}
	if group < len(c.entries) {
		where := func() string { return fmt.Sprint("the row index for row group ", group) }
		c.claimed.parse(k.ft, c.column, new(protobuf.Reader).Find(c.entries[group], 2).Bytes)
		k.proveStatistics(&k.claims, k.s, c.column, &c.claimed, &c.group, rows, k.s.find(c.column, streamRowIndex).offset, where)
	}
}

func (k *fileCheck) proveTotals(o *table.Outcome) {
	for id := 0; id < min(len(k.totals), len(k.ft.statistics)) && !k.broken && k.first != nil; id++ {
		if t := &k.totals[id]; t.Field != nil {
			c := k.ft.columns[id]
			k.proveStatistics(o, k.first, c, k.ft.fileStatistics(c), t, layout.Rows{Count: k.ft.rows}, k.script.footer.offset, func() string { return "the footer" })
		}
	}
}

// proveStatistics holds a ColumnStatistics, which lies in what starts at an offset, to a tally.
func (k *fileCheck) proveStatistics(o *table.Outcome, s *stripe, c *column, stats *statistics, t *table.Tally, rows layout.Rows, offset int64, where func() string) {
	before := len(o.Findings)
	if !stats.gathered(t.Values + t.Nulls) {
		return
	}
	refute := func(err error, excuse string) {
		f := table.FalseBounds.At(offset, err)
		f.Message = "in " + where() + ", " + f.Message
		k.refuted(o, c, f, rows, excuse)
	}
	if stats.bounds.Len == 2 {
		if err := t.Refute(&stats.bounds, [2]bool{}); err != nil {
			refute(err, s.doubt(c, stats))
		} else {
			o.Verify("range", 1)
		}
	}
	switch {
	case stats.values != t.Values:
		refute(table.FalseNulls.Mismatch("%d values are said not to be null, but %d are not", stats.values, t.Values), s.countDoubt(c))
	case stats.hasNull != nil && !*stats.hasNull && t.Nulls > 0:
		refute(table.FalseNulls.Mismatch("%d nulls are claimed, but there are %d", 0, t.Nulls), s.countDoubt(c))
	case len(o.Findings) == before:
		o.Verify("null count", 1)
	}
}
