package analysis

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"strata/internal/predicate"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// Plan is what a reader can leave out for a query.
type Plan struct {
	Verdicts []Verdict
	// Rows is -1 where it is not known.
	Rows, RowsRead int64
	// Bytes is those of all values, ColumnBytes those of the columns that the query needs, and
	// BytesRead what is left of these after skipping.
	Bytes, ColumnBytes, BytesRead int64
	// Needed is where the bytes that are read lie, in order.
	Needed []table.Stretch
	// Notes say why no more can be skipped.
	Notes []string
}

// Verdict is on a unit, or on a part of one.
type Verdict struct {
	// File is set in the plan of many.
	File       string
	Unit       int
	Name, Path string
	Rows       layout.Rows
	Read       bool
	// By and Reason say what rules the rows out.
	By     Means
	Reason string
	// Bounds is the range of the first test's column in these rows, as far as it is known.
	Bounds table.Extent
}

// Means is a way to rule rows out. They are tried in this order, which is that of their cost.
type Means int

// The means.
const (
	ByStatistics Means = iota
	ByIndex
	ByBloom
	ByDictionary
	meansCount
	ByPartition = meansCount
)

func (m Means) String() string {
	return [...]string{"statistics", "page-index", "bloom", "dictionary", "partition"}[m]
}

// Add takes in the plan of another file.
func (plan *Plan) Add(more *Plan) {
	if plan.Rows < 0 || more.Rows < 0 {
		plan.Rows, plan.RowsRead = -1, -1
	} else {
		plan.Rows, plan.RowsRead = plan.Rows+more.Rows, plan.RowsRead+more.RowsRead
	}
	plan.Bytes, plan.ColumnBytes, plan.BytesRead = plan.Bytes+more.Bytes, plan.ColumnBytes+more.ColumnBytes, plan.BytesRead+more.BytesRead
	plan.Verdicts, plan.Notes = append(plan.Verdicts, more.Verdicts...), appendNew(plan.Notes, more.Notes...)
}

// appendNew appends those that the list lacks.
func appendNew(list []string, more ...string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

// inParallel does some numbered work, of which much is waiting for reads.
func inParallel(ctx context.Context, count int, work func(number int) error) error {
	return inParallelBy(ctx, 2*Workers(), count, work)
}

func inParallelBy(ctx context.Context, workers, count int, work func(number int) error) error {
	group, running := errgroup.WithContext(ctx)
	group.SetLimit(workers)
	for number := 0; number < count && running.Err() == nil; number++ {
		group.Go(func() error { return table.Guard(func() error { return work(number) }) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func judgeUnits(ctx context.Context, file table.File, store table.Skipper, p *predicate.Predicate) ([]*unitJudge, error) {
	summary, err := file.Summary()
	if err != nil {
		return nil, err
	}
	judges, workers := make([]*unitJudge, summary.Units), 2*Workers()
	if store.Divisible() {
		workers = Workers() // its reads do not wait, and each judge may hold a dictionary
	}
	return judges, inParallelBy(ctx, workers, len(judges), func(unit int) error {
		judges[unit] = &unitJudge{store: store, format: file.Format(), predicate: p, unit: unit, rows: store.UnitRows(unit)}
		return judges[unit].judge()
	})
}

func plannedSpans(ctx context.Context, file table.File, store table.Skipper, p *predicate.Predicate) ([]layout.Rows, error) {
	judges, err := judgeUnits(ctx, file, store, p)
	spans := []layout.Rows{}
	for i := 0; i < len(judges) && err == nil; i++ {
		spans = append(spans, judges[i].spans()...)
	}
	return spans, err
}

// MakePlan plans the reading of some fields. The predicate may be nil.
func MakePlan(ctx context.Context, file table.File, p *predicate.Predicate, fields []*table.Field) (*Plan, error) {
	summary, err := file.Summary()
	if err != nil {
		return nil, err
	}
	plan := &Plan{Rows: summary.Rows}
	store, skips := file.(table.Skipper)
	if !skips {
		size := file.Root().Span.Length()
		plan.RowsRead, plan.Bytes, plan.ColumnBytes, plan.BytesRead, plan.Needed = plan.Rows, size, size, size, []table.Stretch{{Length: size}}
		plan.Verdicts = []Verdict{{Name: "the file", Path: "/", Rows: layout.Rows{Count: max(plan.Rows, 0)}, Read: true, Reason: "no statistics"}}
		plan.Notes = []string{fmt.Sprintf("%s files store no statistics, so every row has to be read and tested", file.Format().Name)}
		return plan, nil
	}
	judges, err := judgeUnits(ctx, file, store, p)
	if err != nil {
		return nil, err
	}
	if p != nil {
		fields = slices.Concat(p.Fields, fields)
	}
	if err := plan.weigh(ctx, file, judges, fields); err != nil {
		return nil, err
	}
	plan.Verdicts = make([]Verdict, 0, len(judges))
	for _, j := range judges {
		plan.Verdicts = append(plan.Verdicts, j.verdicts...)
		plan.RowsRead, j.verdicts = plan.RowsRead+countRows(j.spans()), nil
	}
	if p != nil {
		plan.Notes = explainReading(file.Format(), p, judges, plan.RowsRead == plan.Rows)
	}
	return plan, nil
}

func (plan *Plan) weigh(ctx context.Context, file table.File, judges []*unitJudge, fields []*table.Field) error {
	schema, err := file.Schema()
	if err != nil {
		return err
	}
	type weight struct {
		all, columns int64
		needed       []table.Stretch
	}
	weights := make([]weight, len(judges))
	err = inParallel(ctx, len(judges), func(unit int) (err error) {
		j, w := judges[unit], &weights[unit]
		needs := func(fields []*table.Field, spans ...layout.Rows) []table.Stretch {
			if len(spans) == 0 {
				return nil
			}
			stretches, failure := j.store.Needs(fields, unit, spans)
			if source.Transient(failure) {
				err = failure
			}
			return mergeStretches(stretches)
		}
		w.all, w.columns, w.needed = sumStretches(needs(schema.Children, j.rows)), sumStretches(needs(fields, j.rows)), needs(fields, j.spans()...)
		return err
	})
	for _, w := range weights {
		plan.Bytes, plan.ColumnBytes, plan.Needed = plan.Bytes+w.all, plan.ColumnBytes+w.columns, append(plan.Needed, w.needed...)
	}
	plan.BytesRead, plan.Needed = sumStretches(plan.Needed), mergeStretches(plan.Needed)
	return err
}

func mergeStretches(stretches []table.Stretch) []table.Stretch {
	slices.SortFunc(stretches, func(a, b table.Stretch) int { return cmp.Compare(a.Offset, b.Offset) })
	var merged []table.Stretch
	for _, s := range stretches {
		if last := len(merged) - 1; last >= 0 && s.Offset <= merged[last].Offset+merged[last].Length {
			merged[last].Length = max(merged[last].Length, s.Offset+s.Length-merged[last].Offset)
		} else if s.Length > 0 {
			merged = append(merged, s)
		}
	}
	return merged
}

func sumStretches(stretches []table.Stretch) (total int64) {
	for _, s := range stretches {
		total += s.Length
	}
	return total
}

// explainReading says what stood in the way of each column's tests.
func explainReading(format *table.Format, p *predicate.Predicate, judges []*unitJudge, nothingSkipped bool) (notes []string) {
	note := func(format string, args ...any) { notes = appendNew(notes, fmt.Sprintf(format, args...)) }
	for _, t := range p.Tests {
		var all evidence
		for _, j := range judges {
			if e := j.evidence[t]; e != nil {
				all.obstacle, all.helped = cmp.Or(all.obstacle, e.obstacle), all.helped || e.helped
				all.indexed, all.filtered = all.indexed || e.indexed, all.filtered || e.filtered
			}
		}
		switch {
		case all.obstacle != "":
			note("`%s`: %s", t.Name, all.obstacle)
		case all.helped || !nothingSkipped || len(judges) == 0:
		case !t.TestsValues():
			note("`%s`: its null counts allow a match in every %s", t.Name, format.Unit)
		default:
			var helps []string
			if len(judges) == 1 && !all.indexed {
				helps = append(helps, "smaller "+format.Unit+"s")
			}
			if !all.indexed {
				helps = append(helps, "an index of each "+format.Page)
			}
			if t.Seeks() && !all.filtered {
				helps = append(helps, "a bloom filter")
			}
			note("`%s`: the range of every %s allows a match. If few rows do match, these would help: %s", t.Name, format.Unit,
				strings.Join(append([]string{"sorting by this column"}, helps...), "; "))
		}
	}
	if nothingSkipped && slices.ContainsFunc(judges, func(j *unitJudge) bool { return j.cutAnything }) {
		note("with OR, rows are skipped only where every side rules them out")
	}
	return notes
}
