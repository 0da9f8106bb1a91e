package ui

import (
	tea "charm.land/bubbletea/v2"

	"strata/layout"
	"strata/theme"
	"strata/views"
)

// page is prose that covers the screen until it is closed: the help, or the glossary.
type page struct {
	title string
	lines func(width int) []views.Line
	top   int
}

func (m *Model) pageKeys() []keyGroup {
	scroll := scrolling("line", m.bodyHeight()-2, func(by int) tea.Cmd {
		m.page.top += by
		return nil
	})
	return []keyGroup{{actions: append(scroll, on("esc ? e q enter", "close", do(func() { m.page = nil })).hinted("close"))}}
}

func (m *Model) pageScreen() []views.Line {
	width, height := views.Inside(m.width, m.bodyHeight())
	lines, more := views.Scrolled(m.theme, m.page.lines(width), &m.page.top, height)
	return views.Pane{Title: m.page.title, Footer: more, Focused: true}.Draw(m.theme, lines, m.width, m.bodyHeight())
}

func (m *Model) showHelp() {
	m.page = &page{title: "Keys", lines: func(width int) []views.Line { return m.helpLines(m.screenKeys(), width) }}
}

func (m *Model) showGlossary(subject string, entries []layout.Entry) {
	m.page = &page{title: "Glossary" + theme.Dot + subject, lines: func(width int) []views.Line {
		const readable = 100
		return views.Entries(m.theme, entries, min(width, readable))
	}}
}

// helpLines lists every key, in as many columns as fit.
func (m *Model) helpLines(groups []keyGroup, width int) (lines []views.Line) {
	const columnWidth, keyWidth = 38, 12
	count := min(max(width/columnWidth, 1), 3)
	columns := make([][]views.Line, count)
	for _, group := range groups {
		block := []views.Line{views.Ink(m.theme.Strong, group.title)}
		for _, a := range group.actions {
			if a.Help().Desc == "" {
				continue
			}
			name := views.Ink(m.theme.Accent, a.Help().Key)
			for _, line := range views.Ink(m.theme.Text, a.Help().Desc).Wrap(max(width/count-keyWidth-1, 1)) {
				block, name = append(block, name.Pad(keyWidth).Join(line)), views.Line{}
			}
		}
		shortest := 0
		for i := range columns {
			if len(columns[i]) < len(columns[shortest]) {
				shortest = i
			}
		}
		if len(block) > 1 {
			columns[shortest] = views.Paragraphs(columns[shortest], block)
		}
	}
	for _, column := range columns {
		lines = append(lines, make([]views.Line, max(len(column)-len(lines), 0))...)
	}
	for _, column := range columns {
		lines = views.Beside(lines, views.Fill(column, width/count, len(lines)))
	}
	return lines
}
