package views

import (
	"strata/layout"
	"strata/theme"
)

// Figure draws an explanation within a width. A width of 0 means no limit.
func Figure(t *theme.Theme, f *layout.Figure, width int) (lines []Line) {
	for _, sentence := range f.Sentences {
		lines = append(lines, Prose(t, t.Text, sentence).Wrap(width)...)
	}
	for _, strip := range f.Strips {
		lines = Paragraphs(lines, Strip(t, strip, width))
	}
	return Paragraphs(lines, Facts(t, f.Facts, width), Listing(t, f.Listing, width))
}

// Paragraphs joins groups of lines, with a blank line between those that are not empty.
func Paragraphs(paragraphs ...[]Line) (lines []Line) {
	for _, paragraph := range paragraphs {
		if len(lines) > 0 && len(paragraph) > 0 {
			lines = append(lines, Line{})
		}
		lines = append(lines, paragraph...)
	}
	return lines
}

// Listing draws preformatted lines, continuing long ones below.
func Listing(t *theme.Theme, listing []string, width int) (lines []Line) {
	for _, text := range listing {
		line := Ink(t.Text, text)
		for width > 0 && line.Width() > width {
			var head Line
			head, line = line.split(width)
			lines = append(lines, head)
		}
		lines = append(lines, line)
	}
	return lines
}

// Facts draws labelled details, with their texts aligned.
func Facts(t *theme.Theme, facts []layout.Fact, width int) (lines []Line) {
	indent := 0
	for _, fact := range facts {
		indent = max(indent, Ink("", fact.Label).Width()+Gutter)
	}
	room := 0
	if width > 0 {
		indent = min(indent, max(width/2, Gutter))
		room = max(width-indent, 1)
	}
	for _, fact := range facts {
		label := Ink(t.Muted, fact.Label).Cut(indent - Gutter)
		for _, line := range Prose(t, t.Text, fact.Text).Wrap(room) {
			lines, label = append(lines, label.Pad(indent).Join(line)), Line{}
		}
	}
	return lines
}
