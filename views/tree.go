package views

import (
	"strings"

	"strata/layout"
	"strata/theme"
)

// Tree draws the tree pane's rows.
func Tree(t *theme.Theme, rows []TreeRow, width int, focused bool) (lines []Line) {
	// Deep in the tree, the indent that all rows share says nothing and takes room.
	shallowest, deepest := 1<<30, 0
	for _, row := range rows {
		shallowest, deepest = min(shallowest, row.Depth), max(deepest, row.Depth)
	}
	step := 2
	if 2*(deepest-shallowest) > width/4 {
		step = 1
	}
	nameWidth := min(max(width*2/5, 16), 34)
	for _, row := range rows {
		n, marker := row.Node, " "
		switch {
		case n.Kind == layout.KindError:
			marker = theme.Broken
		case row.Open:
			marker = theme.Open
		case n.Expandable():
			marker = theme.Closed
		}
		line := Line{}.Space(step*(row.Depth-shallowest)).Add(t.Muted, marker+" ").Add(t.Node(n), n.Title())
		if n.Link != nil {
			line = line.Add(t.Accent, " "+theme.Link)
		}
		size := Ink(t.Muted, n.Extent())
		room := width - size.Width() - Gutter
		line = line.Space(Gutter).Pad(nameWidth)
		gist := Ink(gistInk(t, n), n.Gist())
		if over := line.Width() + gist.Width() - room; over > 0 {
			line = line.TrimRight().Space(Gutter).Pad(line.Width() - over)
		}
		// A short value says more than its size does.
		if n.Value != "" && line.Width()+gist.Width() > room && line.Width()+gist.Width() <= width {
			room, size = width, Line{}
		}
		// A value may be cut anywhere, but half a word of a summary says nothing.
		if strings.HasPrefix(n.Summary, "{") || strings.HasPrefix(n.Summary, "[") {
			line = line.Join(gist.Cut(room - line.Width()))
		} else if short := gist.Shorten(room - line.Width()); n.Value != "" || n.Kind == layout.KindError || !cutMidWord(gist, short) {
			line = line.Join(short)
		}
		lines = append(lines, Highlight(t, Between(line.TrimRight().Cut(room), size, width), row.Selected, focused))
	}
	return lines
}

func cutMidWord(whole, short Line) bool {
	rest, _ := strings.CutPrefix(whole.Plain(), strings.TrimSuffix(short.Plain(), theme.Ellipsis))
	return rest != "" && !strings.ContainsAny(rest[:1], " ,;:")
}

func gistInk(t *theme.Theme, n *layout.Node) theme.Ink {
	switch {
	case n.Kind == layout.KindError:
		return t.Error
	case n.Value != "":
		return t.Text
	}
	return t.Muted
}

// Highlight marks a line if it is selected, strongly in the pane that has the focus.
func Highlight(t *theme.Theme, line Line, selected, focused bool) Line {
	if !selected {
		return line
	}
	var lit Line
	for _, s := range line.segments {
		if s.ink == t.Faint {
			s.ink = t.Muted // faint text would vanish against the highlight
		}
		lit = lit.with(s)
	}
	if focused {
		return lit.Over(t.Cursor)
	}
	return lit.Over(t.Selected)
}
