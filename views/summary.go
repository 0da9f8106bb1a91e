package views

import (
	"fmt"
	"strings"

	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
	"strata/theme"
)

// Headline says what a file is, most important part first. The summary may still be nil.
func Headline(format *table.Format, s *table.Summary, size int64) []string {
	parts := []string{format.Name, text.Size(size)}
	if s == nil {
		return parts
	}
	if s.Rows >= 0 {
		parts = append(parts, text.Count(s.Rows, "row"))
	}
	parts = append(parts, text.Count(len(s.Columns), "column"))
	if len(s.Codecs) > 0 {
		parts = append(parts, strings.Join(s.Codecs, ", "))
	}
	return parts
}

// FileFacts lists what the headline leaves out.
func FileFacts(format *table.Format, s *table.Summary, size int64) (facts []layout.Fact) {
	add := func(label, value string) {
		if value != "" {
			facts = append(facts, layout.Fact{Label: label, Text: value})
		}
	}
	add("writer", s.Writer)
	add("version", s.Version)
	units := text.Number(s.Units)
	if s.Units > 1 && s.Rows >= 0 {
		units += fmt.Sprintf(", of %s and %s on average", text.Count(s.Rows/int64(s.Units), "row"), text.Size((size-s.MetadataBytes)/int64(s.Units)))
	}
	if s.Units >= 0 {
		add(format.Unit+"s", units)
	}
	add("metadata", fmt.Sprintf("%s (%s of the file)", text.Size(s.MetadataBytes), text.Percent(s.MetadataBytes, size)))
	facts = append(facts, s.Facts...)
	for _, note := range s.Notes {
		add("note", note)
	}
	return facts
}

// ColumnLayout sets the cells of ColumnHeadings and ColumnCells.
var ColumnLayout = []Column{
	{Least: 16}, {Least: 18}, {Least: 21, Drop: 1}, {Right: true}, {Right: true, Drop: 2}, {Drop: 4}, {Right: true, Drop: 3},
}

// ColumnHeadings heads a list of columns.
func ColumnHeadings(t *theme.Theme) (cells []Line) {
	for _, heading := range []string{"column", "type", "encodings", "size", "share", "", "nulls"} {
		cells = append(cells, Ink(t.Muted, heading))
	}
	return cells
}

// ColumnCells describes one leaf column of a file of a size.
func ColumnCells(t *theme.Theme, s *table.Summary, number int, size int64) []Line {
	const barWidth = 10
	c, nulls := &s.Columns[number], Ink(t.Faint, "?")
	if c.Nulls == 0 {
		nulls = Ink(t.Faint, "0%")
	} else if c.Nulls > 0 {
		nulls = Ink(t.Text, text.Percent(c.Nulls, c.Values))
	}
	return []Line{
		Ink(t.Column(number), c.Path), Ink(t.Text, c.Field.TypeName()), Ink(t.Muted, strings.Join(c.Encodings, ", ")),
		Ink(t.Text, text.Size(c.Stored)), Ink(t.Text, text.Percent(c.Stored, size)),
		Ink(t.Column(number), theme.Bar(float64(c.Stored)/float64(size), barWidth)), nulls,
	}
}
