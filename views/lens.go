package views

import (
	"slices"

	"strata/layout"
	"strata/theme"
)

// Lens draws all that there is to say about the selected node. Blank lines go if they would push
// any of it out of a height.
func Lens(t *theme.Theme, f *Frame, glossary layout.Glossary, width, height int) []Line {
	n, figure := f.Selection.Node, *f.Figure
	figure.Facts = slices.Clone(figure.Facts)
	if belonging := Belonging(n, f.Rows); belonging != "" && n.Kind != layout.KindValue {
		figure.Fact("part of", "%s", belonging)
	}
	figure.Fact("where", "%s", Place(n))
	lines := Figure(t, &figure, width)
	if len(lines) > height {
		lines = slices.DeleteFunc(lines, func(line Line) bool { return line.Width() == 0 })
	}
	if entry, found := glossary.Define(n.Term); found {
		lines = Paragraphs(lines, Ink(t.Muted, entry.What+" "+entry.Why).Wrap(width))
	}
	return lines
}

// Entries draws a glossary's entries in full.
func Entries(t *theme.Theme, entries []layout.Entry, width int) (lines []Line) {
	for _, entry := range entries {
		facts := []layout.Fact{{Label: "what", Text: entry.What}, {Label: "why", Text: entry.Why}, {Label: "spec", Text: entry.Spec}}
		lines = Paragraphs(lines, append([]Line{Ink(t.Strong+t.Accent, entry.Title)}, Facts(t, facts, width)...))
	}
	return lines
}
