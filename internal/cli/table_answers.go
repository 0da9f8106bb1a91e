package cli

import (
	"context"
	"slices"

	"strata/internal/analysis"
	"strata/internal/dataset"
	"strata/internal/predicate"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
	"strata/views"
)

// weigh learns the files' sizes, by which work on them is spread, and forgets what was wrong with them.
func weigh(ctx context.Context, t *dataset.Table) error {
	_, err := survey(ctx, t, true)
	for _, m := range t.Failed() {
		m.Err = nil
	}
	return err
}

func (a *app) sizesTable(ctx context.Context, t *dataset.Table, whatIf, full bool) error {
	if err := weigh(ctx, t); err != nil {
		return err
	}
	ctx, stop := showProgress(ctx, "measuring")
	sizes, err := t.Measure(ctx, whatIf)
	if stop(); err != nil {
		return err
	}
	return a.printSizes(t.Name+", "+text.Count(len(t.Members), "file"), sizes, full)
}

func (a *app) checkTable(ctx context.Context, t *dataset.Table) error {
	type checked struct {
		name string
		*analysis.Report
	}
	if err := weigh(ctx, t); err != nil {
		return err
	}
	var flawed []checked
	all, sound := &analysis.Report{Verified: map[string]int64{}}, 0
	ctx, stop := showProgress(ctx, "checking")
	err := dataset.Each(ctx, t, t.Members, func(ctx context.Context, o dataset.Opened, send func(checked) bool) error {
		report, err := analysis.Check(ctx, o.Source, o.File, nil)
		if err == nil {
			send(checked{o.Name, report})
		}
		return err
	}, func(c checked) error {
		if all.Add(c.Report); c.Findings != nil {
			flawed = append(flawed, c)
		}
		if c.Count(table.Error) == 0 {
			sound++
		}
		return nil
	})
	if stop(); err != nil {
		return err
	}
	if a.json {
		var findings []string
		for _, c := range flawed {
			for _, f := range c.Findings {
				findings = append(findings, foldedJSON(f).text("file", c.name).String())
			}
		}
		err = a.out.text(reportJSON(all, findings).int("files", int64(len(t.Members))).int("sound_files", int64(sound)).raw("bad_files", badFilesJSON(t)).String())
	} else {
		var lines []views.Line
		for _, c := range flawed {
			lines = views.Paragraphs(lines, a.findingLines(c.name, c.Report))
		}
		th := a.out.theme
		title := views.Ink(th.Strong, t.Name).Add(th.Text, "  "+text.Number(sound)+" of "+text.Count(len(t.Members), "file")+" sound, with "+text.Count(all.Rows, "whole row"))
		err = a.out.lines(views.Paragraphs(lines, title.Wrap(a.out.width), views.Proofs(th, all, a.out.width))...)
	}
	if err == nil && sound+len(t.Failed()) < len(t.Members) {
		return errReported
	}
	return err
}

// planTable opens the files that partitions rule out too, but only for the totals.
func (a *app) planTable(ctx context.Context, t *dataset.Table, where string, columns []string, full bool) error {
	kept, err := t.Prune(where)
	if err == nil {
		surveying, stop := showProgress(ctx, "reading the files' metadata")
		_, _, err = t.Prepare(surveying, "", columns)
		stop()
	}
	if err == nil && where != "" {
		_, err = predicate.Parse(where, t.Schema)
	}
	if err != nil {
		return err
	}
	sayManaged(t)
	all, wanted := new(analysis.Plan), map[*dataset.Member]bool{}
	for _, m := range kept {
		wanted[m] = true
	}
	ctx, stop := showProgress(ctx, "planning")
	err = dataset.Each(ctx, t, t.Members, func(ctx context.Context, o dataset.Opened, send func(*analysis.Plan) bool) error {
		q, err := t.Ask(ctx, o, o.File, where, columns)
		if err != nil {
			return err
		}
		if !wanted[o.Member] && q.Where != nil {
			q.Fields, q.Where = slices.Concat(q.Where.Fields, q.Fields), nil
		}
		plan, err := analysis.MakePlan(ctx, q.File, q.Where, q.Fields)
		if err != nil {
			return err
		}
		if !wanted[o.Member] {
			plan.RowsRead, plan.BytesRead, plan.Notes = 0, 0, nil
			plan.Verdicts = []analysis.Verdict{{Path: "/", Rows: layout.Rows{Count: max(plan.Rows, 0)}, By: analysis.ByPartition, Reason: o.Partition() + " does not match"}}
		}
		for i := range plan.Verdicts {
			plan.Verdicts[i].File, plan.Verdicts[i].Bounds = o.Name, table.Extent{}
		}
		send(plan)
		return nil
	}, func(plan *analysis.Plan) error {
		all.Add(plan)
		return nil
	})
	stop()
	for i, note := range all.Notes {
		all.Notes[i] = "In some files, " + note
	}
	// What is wrong with a file that no query would open does not matter to it.
	for _, m := range t.Failed() {
		if !wanted[m] {
			m.Err = nil
		}
	}
	if err != nil {
		return err
	}
	return a.printPlan(t.Name, all, nil, full)
}
