// Package views draws the panes of the explorer. The commands print with the same pieces.
//
// Nothing here that draws ever reads the file: it draws from snapshots, which are loaded apart.
package views

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"strata/internal/text"
	"strata/theme"
)

// Line is styled text for one row of a terminal. Add is the only way to put text in one, and it
// defuses control characters, so nothing from a file can reach the terminal raw.
type Line struct {
	segments []segment
	width    int
}

type segment struct {
	text  string
	ink   theme.Ink
	width int
}

// Ink starts a line.
func Ink(ink theme.Ink, s string) Line { return Line{}.Add(ink, s) }

// Width measures safe text in cells.
func Width(s string) int {
	for i := range len(s) {
		if s[i] >= 0x80 {
			return ansi.StringWidth(s)
		}
	}
	return len(s)
}

// Add returns the line with more text. Like append, it may share memory with l.
func (l Line) Add(ink theme.Ink, s string) Line {
	s = text.Safe(s)
	return l.with(segment{s, ink, Width(s)})
}

func (l Line) with(s segment) Line {
	if s.text == "" {
		return l
	}
	return Line{append(l.segments, s), l.width + s.width}
}

// Join returns the line with others after it.
func (l Line) Join(others ...Line) Line {
	l.segments = l.segments[:len(l.segments):len(l.segments)]
	for _, other := range others {
		l = Line{append(l.segments, other.segments...), l.width + other.width}
	}
	return l
}

// Width is the number of cells that the line takes.
func (l Line) Width() int { return l.width }

// Space adds n blanks.
func (l Line) Space(n int) Line {
	return l.with(segment{strings.Repeat(" ", max(n, 0)), "", max(n, 0)})
}

// Pad adds blanks up to a width.
func (l Line) Pad(width int) Line { return l.Join(Line{}.Space(width - l.width)) }

// Right adds blanks in front, up to a width.
func (l Line) Right(width int) Line { return Line{}.Space(width - l.width).Join(l) }

// Cut shortens the line to a width, marking the cut.
func (l Line) Cut(width int) (cut Line) {
	if l.width <= width {
		return l
	}
	for _, s := range l.segments {
		if room := width - cut.width; s.width >= room {
			if room > 0 {
				cut = cut.Add(s.ink, ansi.Truncate(s.text, room-1, "")+theme.Ellipsis)
			}
			break
		}
		cut = cut.with(s)
	}
	return cut
}

// Fit makes the line exactly a width.
func (l Line) Fit(width int) Line { return l.Cut(width).Pad(width) }

// Over adds an ink to all of the line, such as a background.
func (l Line) Over(ink theme.Ink) (out Line) {
	for _, s := range l.segments {
		s.ink += ink
		out = out.with(s)
	}
	return out
}

// Between sets two lines against the edges of a width. The right one goes first when space is short.
func Between(left, right Line, width int) Line {
	if left.width+1+right.width > width {
		return left.Fit(width)
	}
	return left.Pad(width - right.width).Join(right)
}

// String renders the line with its escape sequences.
func (l Line) String() string {
	var out strings.Builder
	for i := 0; i < len(l.segments); {
		run, ink := "", l.segments[i].ink
		for ; i < len(l.segments) && l.segments[i].ink == ink; i++ {
			run += l.segments[i].text
		}
		out.WriteString(ink.Paint(run))
	}
	return out.String()
}

// Wrap breaks a line at spaces, and within words that are too long. A width of 0 means no limit.
func (l Line) Wrap(width int) []Line {
	if width <= 0 || l.width <= width {
		return []Line{l}
	}
	var lines []Line
	var line, word Line
	endWord := func() {
		if line.width > 0 && line.width+1+word.width > width {
			lines, line = append(lines, line), Line{}
		} else if line.width > 0 {
			line = line.Space(1)
		}
		for line = line.Join(word); line.width > width; {
			var head Line
			head, line = line.split(width)
			lines = append(lines, head)
		}
		word = Line{}
	}
	for _, s := range l.segments {
		for i, part := range strings.Split(s.text, " ") {
			if i > 0 {
				endWord()
			}
			word = word.Add(s.ink, part)
		}
	}
	endWord()
	return append(lines, line)
}

// split breaks a line after a width. A character too wide for any line is dropped.
func (l Line) split(width int) (head, tail Line) {
	for i, s := range l.segments {
		if head.width+s.width <= width {
			head = head.with(s)
			continue
		}
		fits := ansi.Truncate(s.text, width-head.width, "")
		rest := s.text[len(fits):]
		if fits == "" && head.width == 0 {
			cluster, _ := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
			rest = rest[len(cluster):]
		}
		tail = Ink(s.ink, rest)
		for _, later := range l.segments[i+1:] {
			tail = tail.with(later)
		}
		return head.Add(s.ink, fits), tail
	}
	return head, tail
}

// Prose styles a sentence, in which `backticks` mark names. Plain text keeps them.
func Prose(t *theme.Theme, ink theme.Ink, sentence string) (line Line) {
	if t.Name == "" {
		return Ink(ink, sentence)
	}
	for i, part := range strings.Split(sentence, "`") {
		line = line.Add([2]theme.Ink{ink, t.Name}[i&1], part)
	}
	return line
}

// TrimRight drops the blanks that Space and Pad put at the end.
func (l Line) TrimRight() Line {
	for last := len(l.segments) - 1; last >= 0 && l.segments[last].ink == "" && strings.TrimSpace(l.segments[last].text) == ""; last-- {
		l = Line{l.segments[:last:last], l.width - l.segments[last].width}
	}
	return l
}

// Shorten is Cut, but ends at a whole word if any fits.
func (l Line) Shorten(width int) Line {
	if l.width <= width {
		return l
	}
	fits := ansi.Truncate(l.Plain(), width, "")
	if words := strings.TrimRight(fits[:strings.LastIndex(fits, " ")+1], " ,;:"); strings.TrimSpace(words) != "" {
		head, _ := l.split(Width(words))
		return head.Add(head.segments[len(head.segments)-1].ink, theme.Ellipsis)
	}
	return l.Cut(width)
}

// Plain is the line's text without its styles.
func (l Line) Plain() string {
	var out strings.Builder
	for _, s := range l.segments {
		out.WriteString(s.text)
	}
	return out.String()
}

// Under puts an ink beneath all of the line, so that the line's own inks win.
func (l Line) Under(ink theme.Ink) (out Line) {
	for _, s := range l.segments {
		s.ink = ink + s.ink
		out = out.with(s)
	}
	return out
}
