package views

import (
	"fmt"
	"slices"
	"strings"

	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
	"strata/theme"
)

// savingOf compares a specimen's size with that of its values unencoded.
func savingOf(s *table.Specimen) string {
	switch size := len(s.Bytes); {
	case size < s.Plain:
		return text.Percent(s.Plain-size, s.Plain) + " less"
	case size > s.Plain:
		return text.Percent(size-s.Plain, s.Plain) + " more"
	}
	return "the same"
}

// Specimen draws encoded bytes and up to some steps that explain them. Brief leaves the values one line, and the bytes two.
func Specimen(t *theme.Theme, s *table.Specimen, width, most int, brief bool) []Line {
	idea := Ink(t.Muted, s.Idea.What+" "+s.Idea.Why).Wrap(width)
	if s.Err != nil {
		return Paragraphs(Ink(t.Text, s.Err.Error()+".").Wrap(width), idea)
	}
	room := 16 * max(width-len("encoded")-Gutter, 8)
	if brief {
		room /= 16
	}
	some := func(all string, lines int) string {
		return Ink("", text.Brief(all, 2*lines*room)).Shorten(lines*room - 3*(lines-1)).Plain()
	}
	unencoded := "plain " + s.Type
	if s.Type == "record" || s.Encoding == "rle" {
		unencoded = "the text"
	}
	facts := []layout.Fact{
		{Label: "values", Text: some(strings.Join(s.Values[:min(len(s.Values), room)], " "), 1)},
		{Label: "bytes", Text: some(fmt.Sprintf("% x", s.Bytes[:min(len(s.Bytes), room)]), 2)},
		{Label: "size", Text: fmt.Sprintf("%s against %s as %s: %s", text.Count(len(s.Bytes), "byte"), text.Number(s.Plain), unencoded, savingOf(s))},
	}
	if s.Encoding == "rle" {
		facts = slices.Insert(facts, 1, layout.Fact{Label: "encoded", Text: some(string(s.Bytes), 1)})
	}
	lines := Facts(t, facts, width)
	for i, step := range s.Steps[:min(len(s.Steps), most)] {
		title := Ink(t.Accent, fmt.Sprint(i+1, " ")).Add(t.Strong, step.Figure.Title).Add(t.Muted, "  "+Place(step.Node))
		lines = Paragraphs(lines, append(title.Wrap(width), Figure(t, step.Figure, width)...))
	}
	if len(s.Steps) > most || s.Truncated {
		lines = Paragraphs(lines, []Line{Ink(t.Muted, theme.Ellipsis+" and more steps like these")})
	}
	return Paragraphs(lines, idea)
}

// SpecimenLayout sets the cells of SpecimenRows.
var SpecimenLayout = []Column{{}, {Right: true}, {Drop: 1}, {Right: true, Drop: 2}}

// SpecimenRows sets encodings side by side, with bars to the scale of the largest.
func SpecimenRows(t *theme.Theme, all []*table.Specimen, barWidth int) (rows [][]Line) {
	largest := 1
	for _, s := range all {
		largest = max(largest, len(s.Bytes))
	}
	for _, s := range all {
		row, ink := []Line{Ink(t.Faint, s.Encoding), {}, {}, {}}, t.Column(2)
		if len(s.Bytes) >= s.Plain {
			ink = t.Column(1)
		}
		if s.Err == nil {
			row = []Line{
				Ink(t.Text, s.Encoding), Ink(t.Text, text.Size(len(s.Bytes))),
				Ink(ink, theme.Bar(float64(len(s.Bytes))/float64(largest), barWidth)), Ink(t.Muted, savingOf(s)),
			}
		}
		rows = append(rows, row)
	}
	return rows
}
