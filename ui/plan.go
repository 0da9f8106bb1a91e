package ui

import (
	"context"
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"strata/internal/analysis"
	"strata/internal/predicate"
	"strata/internal/text"
	"strata/theme"
	"strata/views"
)

// planTab shows what a query could skip, and follows the query as it is typed.
type planTab struct {
	*fileScreen
	planning task
	// typed is the query as it stands, and shown the last one that made sense.
	typed   query
	shown   *planned
	mistake error
	list    list
	widths  views.Widths
}

type query struct{ where, columns string }

type planned struct {
	query
	*analysis.Plan
	verdicts *views.VerdictList
}

func (p *planTab) title() string  { return "Plan" }
func (p *planTab) tasks() []*task { return []*task{&p.planning} }

func (p *planTab) refresh() tea.Cmd {
	if p.summary == nil || p.shown != nil && p.shown.query == p.typed && p.shown.Rows == p.summary.Rows {
		p.planning.stop()
		p.mistake = nil
		return nil
	}
	file, schema, typed := p.File, p.schema, p.typed
	return p.planning.start("planning", func(ctx context.Context) (_ *planned, err error) {
		var where *predicate.Predicate
		if strings.TrimSpace(typed.where) != "" {
			if where, err = predicate.Parse(typed.where, schema); err != nil {
				return nil, err
			}
		}
		fields, err := schema.Select(strings.FieldsFunc(typed.columns, func(r rune) bool { return r == '\n' }))
		if err != nil {
			return nil, err
		}
		plan, err := analysis.MakePlan(ctx, file, where, fields)
		if err != nil {
			return nil, err
		}
		return &planned{typed, plan, views.NewVerdictList(plan, where)}, nil
	}, func(fresh *planned, err error) tea.Cmd {
		if p.mistake = err; err == nil {
			p.shown, p.widths = fresh, nil
			p.list = list{cursor: max(slices.IndexFunc(fresh.Verdicts, func(v analysis.Verdict) bool { return v.Read }), 0)}
		}
		return nil
	})
}

// askAbout asks for a clause or a list, and completes the names of columns in it.
func (s *fileScreen) askAbout(p prompt, initial string) tea.Cmd {
	changed := p.changed
	p.changed = func(typed string) tea.Cmd {
		head := strings.TrimRightFunc(typed, func(r rune) bool { return !strings.ContainsRune(" (,", r) })
		for _, c := range s.columns {
			if word := typed[len(head):]; len(c.Path) > len(word) && strings.EqualFold(c.Path[:len(word)], word) && !strings.Contains(c.Path, "[]") && s.prompt != nil {
				s.prompt.completions = append(s.prompt.completions, head+c.Path)
			}
		}
		if changed == nil {
			return nil
		}
		return changed(typed)
	}
	p.shorten = func(completion string) string { return completion[strings.LastIndexAny(completion, " (,")+1:] }
	return s.ask(p, initial)
}

const whereHint = "as in SQL: price > 100 AND city IN ('Oslo', 'Lima')"

func (p *planTab) edit(label, hint string, part *string) func() tea.Cmd {
	set := func(typed string) tea.Cmd {
		*part = typed
		return p.refresh()
	}
	return func() tea.Cmd {
		return p.askAbout(prompt{label: label, hint: hint, changed: set, submit: set}, *part)
	}
}

func (p *planTab) picked() *analysis.Verdict {
	if p.shown == nil || len(p.shown.Verdicts) == 0 {
		return nil
	}
	return &p.shown.Verdicts[min(p.list.cursor, len(p.shown.Verdicts)-1)]
}

func (p *planTab) keys() []keyGroup {
	v := p.picked()
	return []keyGroup{{"Plan", append(scrolling("verdict", p.tabHeight()/2, func(by int) tea.Cmd { return p.wheel(0, 0, by) }),
		on("f", "type a predicate", p.edit("where", whereHint, &p.typed.where)).alwaysHinted("where"),
		on("c", "choose the query's columns", p.edit("columns", "separated by commas; none means all", &p.typed.columns)).hinted("columns"),
		on("v", "see the matching rows in Data", func() tea.Cmd { return p.data.filterBy(p.shown.where) }).hinted("rows").when(v != nil),
		on("enter", "see these bytes in Layout", func() tea.Cmd { return p.layout.open(views.ToPath(v.Path)) }).hinted("layout").when(v != nil),
	)}}
}

func (p *planTab) search() search {
	return search{"a verdict by its reason", false, func(query string, step int) tea.Cmd {
		if p.picked() != nil {
			p.findLine(&p.list, len(p.shown.Verdicts), query, step, func(at int) string {
				v := &p.shown.Verdicts[at]
				return v.Name + " " + text.Either(v.Read, "read", "skip "+v.By.String()) + " " + v.Reason
			})
		}
		return nil
	}}
}

func (p *planTab) copies() []copyable {
	var flags []string
	if p.typed.where != "" {
		flags = append(flags, "--where="+p.typed.where)
	}
	if p.typed.columns != "" {
		flags = append(flags, "--columns="+p.typed.columns)
	}
	return []copyable{p.command("plan", flags...)}
}

func (p *planTab) wheel(_, _, lines int) tea.Cmd {
	if p.shown != nil {
		p.list.move(lines, len(p.shown.Verdicts))
	}
	return nil
}

// planHeader is the lines of the query, any mistake in it, the map, the totals and the headings.
const planHeader = 5

func (p *planTab) click(x, y int) tea.Cmd {
	switch {
	case y < 2:
		return p.edit("where", whereHint, &p.typed.where)()
	case y == 2:
		return p.clickMap(x)
	case p.shown != nil && p.list.pick(y-planHeader, len(p.shown.Verdicts)):
		return p.layout.open(views.ToPath(p.picked().Path))
	}
	return nil
}

func (p *planTab) queryLines(width int) []views.Line {
	t := p.theme
	label := views.Ink(t.Accent, "where ")
	lines := []views.Line{label.Join(views.Ink(t.Strong, p.typed.where)), {}}
	if p.typed.where == "" {
		lines[0] = label.Join(views.Ink(t.Muted, "f types a predicate, "+whereHint))
	}
	if p.typed.columns != "" {
		lines[1] = views.Ink(t.Accent, "columns ").Add(t.Strong, p.typed.columns)
	}
	if mistake, placed := errors.AsType[*predicate.Error](p.mistake); placed {
		pointer, said := views.Line{}.Space(label.Width()).Join(views.Mistake(t, mistake)[1]), views.Ink(t.Mark, " "+mistake.Err.Error())
		if lines[1] = pointer.Join(said); lines[1].Width() > width {
			lines[1] = said.Shorten(width)
		}
	} else if p.mistake != nil {
		lines[1] = views.Ink(t.Error, theme.Broken+" "+p.mistake.Error())
	}
	return lines
}

func (p *planTab) view() []views.Line {
	t, width := p.theme, max(p.width-2, 1)
	if waiting := p.waiting(p.width - 4); waiting != nil {
		return views.Pane{Title: p.title()}.Draw(t, waiting, p.width, p.tabHeight())
	}
	lines := p.queryLines(width)
	if plan := p.shown; plan != nil {
		notes := views.PlanNotes(t, plan.Plan, width)
		notes = notes[:min(len(notes), p.tabHeight()/3)]
		rows, height := [][]views.Line{plan.verdicts.Headings(t, width)}, p.tabHeight()-planHeader-len(notes)
		from, to := p.list.window(len(plan.Verdicts), height)
		for number := from; number < to; number++ {
			rows = append(rows, plan.verdicts.Row(t, number, width))
		}
		var place views.Line
		if to-from < len(plan.Verdicts) {
			place = views.Ink(t.Faint, text.Number(p.list.cursor+1)+"/"+text.Number(len(plan.Verdicts)))
		}
		lines = append(lines, p.fileMap.DrawNeeded(t, plan.Needed, width), views.Between(views.PlanTotals(t, plan.Plan), place, width))
		widths := p.widths.Fit(views.VerdictLayout, rows, width)
		for i, row := range rows {
			lines = append(lines, views.Highlight(t, views.GridRow(views.VerdictLayout, widths, row).Fit(width), i > 0 && from+i-1 == p.list.cursor, true))
		}
		lines[planHeader-1] = lines[planHeader-1].Over(t.Heading)
		lines = append(views.Fill(lines, width, min(len(lines)+1, p.tabHeight()-len(notes))), notes...)
	}
	for i, line := range lines {
		lines[i] = views.Line{}.Space(1).Join(line)
	}
	return lines
}
