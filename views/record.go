package views

import (
	"strata/internal/analysis"
	"strata/internal/text"
	"strata/theme"
)

// RecordLayout sets the cells of a RecordRow.
var RecordLayout = []Column{{Least: 16}, {Least: 27}, {Drop: 1}, {}}

// RecordRow draws one line of an unfolded row. shape is what the file stores to place it.
func RecordRow(t *theme.Theme, line *analysis.RecordLine, folded bool, shape string) []Line {
	field, marker := line.Path[len(line.Path)-1].Field, " "
	if line.Parts > 0 {
		if marker = theme.Open; folded {
			marker = theme.Closed
		}
	}
	value := Cell(t, analysis.Cell{Text: text.Brief(line.Text, 200), Null: line.Null})
	if field.Nested() && !line.Null {
		value = Ink(t.Muted, line.Text)
	}
	return []Line{Line{}.Space(2*line.Depth).Add(t.Muted, marker+" ").Add(t.Name, line.Label), value, Ink(t.Muted, field.TypeName()), Ink(t.Text, shape)}
}
