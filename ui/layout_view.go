package ui

import (
	"fmt"

	"strata/internal/text"
	"strata/theme"
	"strata/views"
)

// mapRows is the height of the file map and its pointer, which go when the screen is very low.
func (l *layoutTab) mapRows() int {
	if l.tabHeight() < 12 {
		return 0
	}
	return 2
}

// geometry places the panes. A narrow screen gives the lens its whole width, which the bits need.
func (l *layoutTab) geometry() (boxes [paneCount]box) {
	top, width := l.mapRows()+l.trailRows(), l.width
	height := max(l.tabHeight()-top, 0)
	switch {
	case l.zoomed || width < 68 || height < 12:
		boxes[l.focus] = box{0, top, width, height}
	case width < 110:
		upper, left := (height+1)*11/20, width-45
		if width < 92 {
			left = width - 35
		}
		boxes = [...]box{{0, top, left, upper}, {0, top + upper, width, height - upper}, {left, top, width - left, upper}}
	default:
		upper, left := min(height*2/3, 27), min(max(width-80, width*2/5), 72)
		boxes = [...]box{{0, top, left, height}, {left, top, width - left, upper}, {left, top + upper, width - left, height - upper}}
	}
	return boxes
}

func (l *layoutTab) hexStyle() views.HexStyle {
	width, _ := views.Inside(l.geometry()[hexPane].width, 0)
	return views.FitHex(width, l.Source.Size(), l.binary)
}

func (l *layoutTab) frameSize() views.FrameSize {
	boxes := l.geometry()
	_, treeRows := views.Inside(0, boxes[treePane].height)
	_, hexRows := views.Inside(0, boxes[hexPane].height)
	return views.FrameSize{TreeRows: treeRows, HexRows: hexRows, HexColumns: l.hexStyle().Columns}
}

func (l *layoutTab) view() []views.Line {
	lines := make([]views.Line, l.tabHeight())
	if l.mapRows() > 0 {
		lines[0] = views.Line{}.Space(1).Join(l.fileMap.Draw(l.theme, l.width-2))
		if l.frame != nil {
			lines[1] = views.Line{}.Space(1).Join(views.MapPointer(l.theme, l.node(), l.width-2))
		}
	}
	copy(lines[l.mapRows():], l.drawTrail())
	// The panes are in order from left to right wherever they share a line.
	for p, b := range l.geometry() {
		if b.height == 0 {
			continue
		}
		for i, line := range l.drawPane(pane(p), b) {
			lines[b.y+i] = lines[b.y+i].Join(line)
		}
	}
	return lines
}

func (l *layoutTab) drawPane(p pane, b box) []views.Line {
	t, f := l.theme, l.frame
	frame := views.Pane{Title: [...]string{"Structure", "Lens", "Hex"}[p], Focused: p == l.focus}
	width, height := views.Inside(b.width, b.height)
	var content []views.Line
	switch {
	case f == nil:
	case p == treePane:
		content = views.Tree(t, f.Tree, width, frame.Focused)
	case p == lensPane:
		if frame.Title += theme.Dot + f.Figure.Title; l.inspecting {
			frame.Title = "Inspector" + theme.Dot + "byte " + text.Number(f.Hex.Cursor)
		}
		content, frame.Footer = views.Scrolled(t, l.lensLines(width, height), &l.lensTop, height)
	case f.Size.HexColumns == l.hexStyle().Columns:
		content = views.Hex(t, &f.Hex, l.hexStyle(), frame.Focused)
		frame.Title += theme.Dot + views.SpaceName(f.Hex.Span.Space)
		if views.Width(frame.Title) > width && f.Hex.Span.Space.Owner != nil {
			frame.Title = "Hex" + theme.Dot + "decompressed"
		}
		frame.Footer = views.Ink(t.Muted, fmt.Sprint("byte ", text.Number(f.Hex.Cursor)))
	}
	return frame.Draw(t, content, b.width, b.height)
}

func (l *layoutTab) lensLines(width, height int) []views.Line {
	return l.lens.get(lensKey{l.frame, l.theme, width, height, l.inspecting}, func() []views.Line {
		if l.inspecting {
			return views.Figure(l.theme, views.Inspect(l.frame.Hex.AtCursor), width)
		}
		return views.Lens(l.theme, l.frame, l.File.Format().Glossary, width, height)
	})
}
