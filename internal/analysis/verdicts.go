package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"strata/internal/predicate"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// unitJudge decides which rows of one unit have to be read.
type unitJudge struct {
	store     table.Skipper
	format    *table.Format
	predicate *predicate.Predicate
	unit      int
	rows      layout.Rows

	evidence    map[*predicate.Test]*evidence
	verdicts    []Verdict
	cutAnything bool
}

// evidence is what is known against one test.
type evidence struct {
	// findings is dropped once the verdicts are made, as a file may have very many units.
	*findings
	obstacle                  string
	helped, indexed, filtered bool
}

type findings struct {
	chunk table.Extent
	index []table.Extent
	// cuts are in row order, for each means.
	cuts [meansCount][]cut
}

// cut is rows that hold no match.
type cut struct {
	layout.Rows
	reason string
}

func (j *unitJudge) spans() (spans []layout.Rows) {
	for _, v := range j.verdicts {
		if v.Read && v.Rows.Count > 0 {
			spans = append(spans, v.Rows)
		}
	}
	return spans
}

// judge tries each means for as long as any rows are left. Damage rules nothing out: reading will meet it.
func (j *unitJudge) judge() error {
	j.evidence = map[*predicate.Test]*evidence{}
	j.decide()
	for means := ByStatistics; means < meansCount && j.predicate != nil && j.spans() != nil; means++ {
		for _, t := range j.predicate.Tests {
			if j.evidence[t] == nil {
				j.evidence[t] = &evidence{findings: new(findings)}
			}
			if err := j.gather(means, t, j.evidence[t]); source.Transient(err) {
				return err
			}
		}
		j.decide()
	}
	j.describe()
	return nil
}

func (j *unitJudge) gather(means Means, t *predicate.Test, e *evidence) (err error) {
	add := func(rows layout.Rows, reason string) {
		cuts := &e.cuts[means]
		if last := len(*cuts) - 1; last >= 0 && (*cuts)[last].End() == rows.First && (*cuts)[last].reason == reason {
			(*cuts)[last].Count += rows.Count
		} else if reason != "" {
			*cuts, e.helped, j.cutAnything = append(*cuts, cut{rows, reason}), true, true
		}
	}
	switch {
	case t.Leaf < 0 && !t.Field.Nested():
		e.obstacle = "strata does not skip by the statistics of a " + t.Field.TypeName() + "'s parts"
	case t.Leaf < 0:
		e.obstacle = "only columns of single values have statistics"
	case e.cuts[ByStatistics] != nil:
	case means == ByStatistics:
		if e.chunk, err = j.store.Chunk(t.Leaf, j.unit); err == nil {
			var reason string
			reason, e.obstacle = t.RulesOut(&e.chunk)
			add(j.rows, reason)
		}
	case means == ByIndex:
		e.index, err = j.store.Index(t.Leaf, j.unit)
		e.indexed = e.index != nil
		cutPages(t, e.index, add)
	case means == ByBloom && t.Seeks():
		filters, doubt, err := j.store.Blooms(t.Leaf, j.unit)
		if e.filtered = filters != nil; doubt != "" {
			e.obstacle = cmp.Or(e.obstacle, "its bloom filters cannot be relied on: "+doubt)
		}
		for _, filter := range filters {
			add(filter.Rows, t.BloomRulesOut(filter.Bloom))
		}
		return err
	case means == ByDictionary && t.TestsValues() && e.chunk.AllInDictionary:
		dictionary, err := j.store.Dictionary(t.Leaf, j.unit)
		if dictionary != nil && err == nil {
			add(j.rows, t.DictionaryRulesOut(dictionary))
			dictionary.Release()
		}
		return err
	}
	return err
}

// cutPages gives neighbours one reason, for as long as one holds for them all.
func cutPages(t *predicate.Test, pages []table.Extent, add func(layout.Rows, string)) {
	var run table.Extent
	var reason string
	for i := range pages {
		own, _ := t.RulesOut(&pages[i])
		if own != "" && reason != "" {
			wider := enclosing(t.Field, []table.Extent{run, pages[i]})
			if shared, _ := t.RulesOut(&wider); shared != "" {
				run, reason = wider, shared
				continue
			}
		}
		add(run.Rows, reason)
		run, reason = pages[i], own
	}
	add(run.Rows, reason)
}

// enclosing is one extent for some neighbours.
func enclosing(field *table.Field, extents []table.Extent) table.Extent {
	whole := table.Extent{Rows: layout.Rows{First: extents[0].Rows.First}, NoNaN: true}
	for i := range extents {
		e := &extents[i]
		whole.Rows.Count, whole.NoNaN, whole.NullsDoubt = whole.Rows.Count+e.Rows.Count, whole.NoNaN && e.NoNaN, cmp.Or(whole.NullsDoubt, e.NullsDoubt)
		if whole.Nulls += e.Nulls; e.Nulls < 0 || whole.Nulls < e.Nulls {
			whole.Nulls = -1
		}
	}
	if whole.Values = whole.Rows.Count; len(extents) == 1 {
		return extents[0]
	}
	if r := Enclose(field, extents); r != nil {
		whole.Bounds, whole.Doubt = new(table.Vector), r.Doubt
		whole.Bounds.AppendValue(r.Least)
		whole.Bounds.AppendValue(r.Greatest)
	}
	return whole
}

// decide makes a verdict for each stretch of rows over which the evidence stays the same.
func (j *unitJudge) decide() {
	edges := []int64{j.rows.End()}
	for _, e := range j.evidence {
		for _, c := range slices.Concat(e.cuts[:]...) {
			edges = append(edges, c.First, c.End())
		}
	}
	slices.Sort(edges)
	j.verdicts = j.verdicts[:0]
	first := j.rows.First
	for _, end := range edges {
		if end <= first && j.rows.Count > 0 || end > j.rows.End() {
			continue
		}
		v := Verdict{Unit: j.unit, Rows: layout.Rows{First: first, Count: end - first}}
		if j.predicate != nil {
			v.By, v.Reason = j.ruling(j.predicate.Root, first)
		}
		v.Read, first = v.Reason == "", end
		if last := len(j.verdicts) - 1; last >= 0 && j.verdicts[last].Reason == v.Reason {
			j.verdicts[last].Rows.Count += v.Rows.Count
		} else {
			j.verdicts = append(j.verdicts, v)
		}
	}
}

// ruling says what rules a row out. The reason is empty if nothing does.
func (j *unitJudge) ruling(c *predicate.Clause, row int64) (by Means, reason string) {
	if e := j.evidence[c.Test]; e != nil {
		for means, cuts := range e.cuts {
			if at := sort.Search(len(cuts), func(i int) bool { return cuts[i].End() > row }); at < len(cuts) && cuts[at].First <= row {
				if len(j.predicate.Fields) > 1 {
					return Means(means), c.Test.Name + ": " + cuts[at].reason
				}
				return Means(means), cuts[at].reason
			}
		}
	}
	var reasons []string
	for _, part := range c.Parts {
		switch means, why := j.ruling(part, row); {
		case c.Any && why == "":
			return 0, ""
		case c.Any:
			by, reasons = max(by, means), append(reasons, why)
		case why != "" && (reasons == nil || means < by):
			by, reasons = means, []string{why}
		}
	}
	if reasons = slices.Compact(reasons); len(reasons) > 3 {
		reasons = append(reasons[:3], "and so on")
	}
	return by, strings.Join(reasons, "; ")
}

// describe names the verdicts, and says why those rows are read that are.
func (j *unitJudge) describe() {
	for i := range j.verdicts {
		v := &j.verdicts[i]
		v.Name, v.Path = fmt.Sprint(j.format.Unit, " ", j.unit), fmt.Sprint("/", strings.ReplaceAll(j.format.Unit, " ", "_"), "_", j.unit)
		if j.predicate == nil || len(j.evidence) == 0 {
			v.Reason = text.Either(j.predicate == nil, "no predicate", "no rows")
			continue
		}
		t := j.predicate.Tests[0]
		e := j.evidence[t]
		pages := slices.DeleteFunc(slices.Clone(e.index), func(page table.Extent) bool { return !page.Rows.Overlaps(v.Rows) })
		if v.Bounds = e.chunk; v.Rows != j.rows && len(pages) > 0 {
			v.Bounds = enclosing(t.Field, pages)
		}
		if v.Bounds.Node, v.Bounds.Encodings = nil, nil; !v.Read {
			continue
		}
		if v.Reason = "nothing rules it out"; len(j.predicate.Fields) == 1 && e.obstacle == "" && v.Bounds.Bounds != nil && t.TestsValues() {
			v.Reason = t.Spell(Least(&v.Bounds)) + " … " + t.Spell(Greatest(&v.Bounds)) + " may hold a match"
		}
	}
	for _, e := range j.evidence {
		e.findings = nil
	}
}
