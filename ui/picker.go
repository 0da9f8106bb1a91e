package ui

import (
	tea "charm.land/bubbletea/v2"

	"strata/internal/learn"
	"strata/internal/text"
	"strata/views"
)

// picker is a screen of a few lines to choose from, under a line of headings.
type picker struct {
	*Model
	title, noun, verb string
	length            int
	lines             func(width int) []views.Line
	choose            func(at int) tea.Cmd
	list              list
}

func (m *Model) newTourList(cursor int) *picker {
	scripts := m.options.Scripts
	return &picker{
		Model: m, title: "Guided tours", noun: "tour", verb: "start", length: len(scripts), list: list{cursor: cursor},
		choose: m.startTour,
		lines: func(width int) []views.Line {
			t := m.theme
			rows := [][]views.Line{views.Headings(t, "", "tour", "topic")}
			for i, s := range scripts {
				rows = append(rows, []views.Line{views.Ink(t.Muted, text.Number(i+1)), views.Ink(t.Text, s.Title), views.Ink(t.Name, s.Topic)})
			}
			return views.Grid([]views.Column{{Right: true}, {Least: 20}, {Drop: 1}}, rows, width)
		},
	}
}

func (m *Model) newComparison(step *learn.Step) *picker {
	return &picker{
		Model: m, title: "Side by side", noun: "file", verb: "open", length: len(step.Compared),
		choose: func(at int) tea.Cmd { return m.openFile(step.Compared[at].Path, Given{}, nil) },
		lines:  func(width int) []views.Line { return views.Compared(m.theme, step.Compared, step.Column, width) },
	}
}

func (p *picker) refresh() tea.Cmd { return nil }
func (p *picker) tasks() []*task   { return nil }

func (p *picker) keys() []keyGroup {
	return []keyGroup{{p.title, append(scrolling(p.noun, p.length, func(by int) tea.Cmd { return p.wheel(0, 0, by) }),
		on("enter", p.verb+" the "+p.noun, func() tea.Cmd { return p.choose(p.list.cursor) }).hinted(p.verb))}}
}

func (p *picker) wheel(_, _, lines int) tea.Cmd {
	p.list.move(lines, p.length)
	return nil
}

func (p *picker) click(_, y int) tea.Cmd {
	if p.list.pick(y-2, p.length) {
		return p.choose(p.list.cursor)
	}
	return nil
}

func (p *picker) view() []views.Line {
	width, height := views.Inside(p.width, p.bodyHeight())
	all := p.lines(max(width, 1))
	lines := all[:1:1]
	from, to := p.list.window(p.length, height-1)
	for i := from; i < to; i++ {
		lines = append(lines, views.Highlight(p.theme, all[i+1].Pad(width), i == p.list.cursor, true))
	}
	return views.Pane{Title: p.title, Focused: true}.Draw(p.theme, lines, p.width, p.bodyHeight())
}
