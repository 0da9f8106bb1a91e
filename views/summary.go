package views

import (
	"cmp"
	"fmt"
	"slices"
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
	units := text.Number(s.Units)
	if s.Units > 1 && s.Rows >= 0 {
		units += fmt.Sprintf(", of %s and %s on average", text.Count(s.Rows/int64(s.Units), "row"), text.Size((size-s.MetadataBytes)/int64(s.Units)))
	}
	if s.Units >= 0 {
		add(format.Unit+"s", units)
	}
	add("splittable", cmp.Or(s.Splittable, format.Splittable))
	if s.MetadataBytes >= 0 {
		add("metadata", fmt.Sprintf("%s (%s of the file)", text.Size(s.MetadataBytes), text.Percent(s.MetadataBytes, size)))
	}
	add("version", s.Version)
	facts = append(facts, s.Facts...)
	for _, note := range s.Notes {
		add("note", note)
	}
	return facts
}

// ColumnList draws a file's leaf columns as rows of a grid.
type ColumnList struct {
	Theme   *theme.Theme
	Format  *table.Format
	Columns []table.ColumnSummary
	Size    int64
	// Width is the room that there is, or 0 for no limit.
	Width int

	largest int64
}

// ColumnHeadings name the cells of a ColumnList's row.
var ColumnHeadings = []string{"column", "type", "encoding", "size", "share", "", "nulls"}

// ColumnLayout sets the cells of a ColumnList's row.
var ColumnLayout = []Column{
	{Least: 18}, {Least: 18}, {Least: 8, Drop: 1}, {Right: true}, {Right: true, Drop: 4}, {Drop: 2}, {Right: true, Drop: 3},
}

// Headings draws words as the heads of columns.
func Headings(t *theme.Theme, words ...string) (cells []Line) {
	for _, word := range words {
		cells = append(cells, Ink(t.Muted, word))
	}
	return cells
}

// Headings heads the cells that any row has.
func (l *ColumnList) Headings() []Line {
	cells := Headings(l.Theme, ColumnHeadings...)
	if len(l.Columns) > 0 && l.Columns[0].Stored < 0 && l.Columns[0].Encodings == nil {
		clear(cells[3:])
		if cells[2] = (Line{}); l.Columns[0].Field.Stored != "" {
			cells[2] = Ink(l.Theme.Muted, "stored as")
		}
	} else if !slices.ContainsFunc(l.Columns, func(c table.ColumnSummary) bool { return c.Encodings != nil }) {
		cells[2], cells[6] = Line{}, Line{}
	}
	return cells
}

// Row describes one column. Its bar is to the scale of the largest. A size of -1 is still unknown.
func (l *ColumnList) Row(number int) []Line {
	t, c := l.Theme, &l.Columns[number]
	cells := []Line{Ink(t.Column(number), c.Path), Ink(t.Text, c.Field.TypeName()), {}, {}, {}, {}, {}}
	if c.Stored < 0 {
		cells[2] = Ink(t.Muted, cmp.Or(strings.Join(c.Encodings, ", "), c.Field.Stored))
		return cells
	}
	if l.largest == 0 {
		l.largest = slices.MaxFunc(l.Columns, func(a, b table.ColumnSummary) int { return cmp.Compare(a.Stored, b.Stored) }).Stored + 1
	}
	barWidth := 10
	if l.Width > 0 {
		barWidth = min(max((l.Width-80)/2, 6), 32)
	}
	cells[2] = Ink(t.Muted, Encodings(l.Format, c.Encodings, l.Width > 0 && l.Width < 120))
	cells[3], cells[4] = Ink(t.Text, text.Size(c.Stored)), Ink(t.Text, text.Percent(c.Stored, l.Size))
	cells[5], cells[6] = Ink(t.Column(number), theme.Bar(float64(c.Stored)/float64(l.largest), barWidth)), Nulls(t, c.Nulls, c.Values)
	if c.Values < 0 {
		cells[6] = Line{}
	}
	return cells
}

// Encodings lists encodings, by their short names if space is short.
func Encodings(format *table.Format, names []string, short bool) string {
	if !short {
		return strings.Join(names, ", ")
	}
	var brief []string
	for _, name := range names {
		brief = append(brief, cmp.Or(format.ShortNames[name], name))
	}
	return strings.Join(slices.Compact(brief), "+")
}

// Nulls draws a share of nulls, which is unknown if negative.
func Nulls(t *theme.Theme, nulls, values int64) Line {
	switch {
	case nulls < 0:
		return Ink(t.Faint, theme.Doubt)
	case nulls == 0:
		return Ink(t.Faint, "0%")
	}
	return Ink(t.Text, text.Percent(nulls, values))
}
