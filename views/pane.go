package views

import (
	"strings"

	"strata/theme"
)

// Pane is a framed part of the screen.
type Pane struct {
	Title string
	// Note goes at the right of the top border, and Footer at the right of the bottom one.
	Note, Footer Line
	Focused      bool
}

// Inside is the room that a pane of a size has for its content.
func Inside(width, height int) (innerWidth, innerHeight int) {
	return max(width-4, 0), max(height-2, 0)
}

// Draw frames content at exactly a size.
func (p Pane) Draw(t *theme.Theme, content []Line, width, height int) []Line {
	innerWidth, innerHeight := Inside(width, height)
	if innerWidth == 0 || innerHeight == 0 {
		return Fill(content, width, height)
	}
	border, ink, titleInk := t.Border(p.Focused), t.Faint, t.Text
	if p.Focused {
		ink, titleInk = t.Accent, t.Strong+t.Accent
	}
	edge := func(left string, title, note Line, right string) Line {
		spaced := func(l Line) Line {
			if l.Width() == 0 {
				return l
			}
			return Line{}.Space(1).Join(l).Space(1)
		}
		if title, note = spaced(title.Cut(width-4)), spaced(note); title.Width()+note.Width() > width-3 {
			note = Line{}
		}
		rule := strings.Repeat(border.Top, max(width-2-title.Width()-note.Width(), 0))
		return Ink(ink, left).Join(title).Add(ink, rule).Join(note).Add(ink, right)
	}
	lines := []Line{edge(border.TopLeft, Ink(titleInk, p.Title), p.Note, border.TopRight)}
	for _, line := range Fill(content, innerWidth, innerHeight) {
		lines = append(lines, Ink(ink, border.Left).Space(1).Join(line).Space(1).Add(ink, border.Right))
	}
	return append(lines, edge(border.BottomLeft, Line{}, p.Footer, border.BottomRight))
}

// Fill cuts and pads lines to exactly a size.
func Fill(content []Line, width, height int) []Line {
	lines := make([]Line, max(height, 0))
	for i := range lines {
		if i < len(content) {
			lines[i] = content[i]
		}
		lines[i] = lines[i].Fit(width)
	}
	return lines
}

// Beside sets two blocks of lines, of one height and each of even width, side by side.
func Beside(left, right []Line) []Line {
	lines := make([]Line, len(left))
	for i := range lines {
		lines[i] = left[i].Join(right[i])
	}
	return lines
}

// Scrolled returns the lines from top that fit a height, and a mark for those that do not.
// It keeps top within bounds.
func Scrolled(t *theme.Theme, lines []Line, top *int, height int) (visible []Line, more Line) {
	*top = max(min(*top, len(lines)-height), 0)
	if *top > 0 {
		more = more.Add(t.Muted, theme.Above)
	}
	if *top+height < len(lines) {
		more = more.Add(t.Muted, theme.Below)
	}
	if more.Width() > 0 {
		more = more.Add(t.Muted, " more")
	}
	return lines[*top:], more
}
