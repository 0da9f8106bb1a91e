package ui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"strata/internal/analysis"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
	"strata/views"
)

// trail is the steps from bits to one value, shown above the Layout tab's panes.
type trail struct {
	// row and name say whose value it is.
	row, name string
	*analysis.Located
	list list
}

func (t *trail) title() string {
	return "row " + t.row + " of " + t.name + " is " + text.Brief(t.Readable, 60)
}

// openTrail shows the Layout tab at the bits that hold a value.
func (l *layoutTab) openTrail(found *trail) tea.Cmd {
	if len(found.Steps) == 0 {
		l.say("this value takes no bits of the file")
		return nil
	}
	l.focus, l.zoomed = treePane, false
	// Start at the bits that are this row's own: its index rather than the dictionary's entry.
	own := slices.IndexFunc(found.Steps, func(s layout.Step) bool {
		return s.Role == layout.RoleIndex || s.Role == layout.RoleValue || s.Role == layout.RoleDelta
	})
	if found.list.cursor = own; own < 0 {
		found.list.cursor = len(found.Steps) - 1
	}
	cmd := l.open(views.To(found.Steps[found.list.cursor].Node))
	l.trail = found
	return cmd
}

// locateCell opens the trail to a part of a row, and then lets the caller arrange the panes.
func (l *layoutTab) locateCell(row int64, column string, then func()) tea.Cmd {
	file := l.File
	return l.runJob("finding the bits", func(ctx context.Context) (*analysis.Located, error) {
		path, err := analysis.WithColumns(ctx, file, func(schema *table.Field) ([]table.Part, error) { return schema.Resolve(column) })
		if err != nil {
			return nil, err
		}
		return analysis.Locate(ctx, file, row, path)
	}, func(found *analysis.Located) tea.Cmd {
		defer then()
		l.data.setFilter(nil)
		l.data.rows.cursor = int(row)
		return l.openTrail(&trail{row: text.Number(row), name: column, Located: found})
	})
}

func (l *layoutTab) stepTrail(by int) tea.Cmd {
	l.trail.list.move(by, len(l.trail.Steps))
	return l.move(views.To(l.trail.Steps[l.trail.list.cursor].Node))
}

func (l *layoutTab) trailKeys() keyGroup {
	return keyGroup{"Steps to a value", []action{
		on(">", "next step", func() tea.Cmd { return l.stepTrail(1) }).hintedAs("< >", "step").when(l.trail != nil),
		on("<", "previous step", func() tea.Cmd { return l.stepTrail(-1) }).when(l.trail != nil),
		on("esc", "put the steps away", func() tea.Cmd { l.trail = nil; return l.move() }).when(l.trail != nil && !l.loading.slow()),
	}}
}

// trailRows is the trail's height: a framed list where there is room, and otherwise one line.
func (l *layoutTab) trailRows() int {
	switch height := l.tabHeight(); {
	case l.trail == nil || height < 4:
		return 0
	case height < 28:
		return 1
	default:
		return 2 + min(len(l.trail.Steps), height/6)
	}
}

func (l *layoutTab) trailChain() (line views.Line, starts []int) {
	title := views.Ink(l.theme.Strong, " "+l.trail.title())
	if title.Width() > l.width/2 {
		title = views.Ink(l.theme.Strong, " "+text.Brief(l.trail.Readable, 60)).Add(l.theme.Muted, " in row "+l.trail.row)
	}
	title = title.Shorten(l.width / 2).Space(views.Gutter)
	chain, starts := views.StepChain(l.theme, l.trail.Steps, l.trail.list.cursor, l.width-title.Width())
	for i := range starts {
		starts[i] += title.Width()
	}
	return title.Join(chain), starts
}

func (l *layoutTab) drawTrail() []views.Line {
	rows := l.trailRows()
	if rows == 0 {
		return nil
	}
	if rows == 1 {
		line, _ := l.trailChain()
		return []views.Line{line}
	}
	width, height := views.Inside(l.width, rows)
	var lines []views.Line
	from, to := l.trail.list.window(len(l.trail.Steps), height)
	for i := from; i < to; i++ {
		lines = append(lines, views.Highlight(l.theme, views.StepRow(l.theme, l.trail.Steps[i], width), i == l.trail.list.cursor, false))
	}
	count := "step " + text.Number(l.trail.list.cursor+1) + " of " + text.Number(len(l.trail.Steps))
	if l.trail.Truncated {
		count += " and more"
	}
	return views.Pane{Title: "Why " + l.trail.title(), Footer: views.Ink(l.theme.Muted, count)}.Draw(l.theme, lines, l.width, rows)
}

func (l *layoutTab) clickTrail(x, y int) tea.Cmd {
	if l.trailRows() > 1 {
		l.trail.list.pick(y-1, len(l.trail.Steps))
		return l.stepTrail(0)
	}
	_, starts := l.trailChain()
	for i, start := range starts {
		if x >= start {
			l.trail.list.cursor = i
		}
	}
	return l.stepTrail(0)
}

// onTrail reports whether the selection is a step to the value that Data's cursor is still on.
func (l *layoutTab) onTrail() bool {
	return l.trail != nil && l.trail.row == l.data.rowLabel(l.data.rows.cursor) && l.node().Path() == l.trail.Steps[l.trail.list.cursor].Node.Path()
}
