package views

import (
	"path/filepath"
	"strings"

	"strata/internal/learn"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
	"strata/theme"
)

// FileName is a path without its folder, or a sample's without its prefix.
func FileName(path string) string { return filepath.Base(strings.TrimPrefix(path, learn.SamplePrefix)) }

// Compared sets files side by side under a line of headings: their sizes to one scale or, given a
// column, each file at full width with the bytes that reading the column touches lit up.
func Compared(t *theme.Theme, files []learn.Compared, column string, width int) []Line {
	columns, rows := []Column{{}, {Drop: 1}, {Right: true}, {Right: true}, {}}, [][]Line{Headings(t, "file", "format", "size", "", "")}
	largest := int64(1)
	for _, f := range files {
		row := []Line{Ink(t.Text, FileName(f.Path)), Ink(t.Name, f.Format), Ink(t.Text, text.Size(f.Size)), {}, {}}
		if largest = max(largest, f.Size); column != "" {
			row[3], rows[0][3] = Ink(t.Mark, text.Size(f.Read)), Ink(t.Muted, "read")
		}
		rows = append(rows, row)
	}
	room := max(width-GridWidth(measureColumns(len(columns), rows))-Gutter, 10)
	for i, f := range files {
		if rows[i+1][4] = Ink(t.Accent, theme.Bar(float64(f.Size)/float64(largest), room)); column != "" {
			rows[i+1][4], rows[0][4] = litBar(t, f.Touched, f.Size, room), Ink(t.Muted, "what "+column+" needs").Cut(room)
		}
	}
	return Grid(columns, rows, width)
}

// litBar draws a file across a width, with some stretches of it lit up.
func litBar(t *theme.Theme, lit []table.Stretch, size int64, width int) (line Line) {
	for x := range int64(width) {
		from, to, covered := scale(x, size, int64(width)), scale(x+1, size, int64(width)), int64(0)
		for _, s := range lit {
			covered += max(min(to, s.Offset+s.Length)-max(from, s.Offset), 0)
		}
		switch {
		case 2*covered >= to-from && covered > 0:
			line = line.Add(t.Mark, theme.Block(layout.Data))
		case covered > 0:
			line = line.Add(t.Mark, theme.Block(layout.Metadata))
		default:
			line = line.Add(t.Faint, theme.Dotted)
		}
	}
	return line
}
