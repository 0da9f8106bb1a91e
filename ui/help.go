package ui

import (
	tea "charm.land/bubbletea/v2"

	"strata/views"
)

func (m *Model) helpKeys() []keyGroup {
	scroll := scrolling("line", m.bodyHeight()-2, func(by int) tea.Cmd {
		m.helpTop += by
		return nil
	})
	return []keyGroup{{actions: append(scroll, on("esc ? q enter", "close", do(func() { m.helping = false })).hinted("close"))}}
}

func (m *Model) helpScreen() []views.Line {
	width, height := views.Inside(m.width, m.bodyHeight())
	lines, more := views.Scrolled(m.theme, m.helpLines(m.screenKeys(), width), &m.helpTop, height)
	return views.Pane{Title: "Keys", Footer: more, Focused: true}.Draw(m.theme, lines, m.width, m.bodyHeight())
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
