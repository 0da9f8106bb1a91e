package views

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"strata/layout"
	"strata/theme"
)

// A strip is drawn as brackets that name the bytes, their bits spaced out by field, and the
// fields' texts:
//
//	bytes   ╭── 4c ──╮ ╭─── 42 ───╮
//	bits    010 011 00·0 100 001 0
//	number   2   3   0    4   1

// bitGroup is a field, or one line's worth of a long one.
type bitGroup struct {
	// bits are positions in drawing order: 8 × the byte's place, plus the bit's from the left.
	from, to int
	texts    []Line
	ink      theme.Ink
	marked   bool
}

func (g bitGroup) bitsWidth() int { return g.to - g.from + (g.to-1)/8 - g.from/8 }

func (g bitGroup) width() int {
	width := g.bitsWidth()
	for _, text := range g.texts {
		width = max(width, text.Width())
	}
	return width
}

// Strip draws bytes as labelled groups of bits. A width of 0 means no limit.
func Strip(t *theme.Theme, strip layout.Strip, width int) (lines []Line) {
	labels := append([]string{cmp.Or(strip.Label, "bytes"), "bits"}, strip.Rows...)
	indent := len("number") + Gutter
	for _, label := range labels {
		indent = max(indent, Width(label)+Gutter)
	}
	room := max(width-indent, 8)
	if width <= 0 {
		room = 100
	}
	bytes := slices.Clone(strip.Bytes)
	if strip.LSB {
		slices.Reverse(bytes)
	}
	groups := bitGroups(t, strip, room)
	if strip.Excerpt {
		groups = excerpt(groups, room, strip.LSB)
	}
	for len(groups) > 0 {
		count, gap := fitting(groups, room, 1), 1
		if fitting(groups, room, Gutter) == count {
			gap = Gutter
		}
		for i, row := range drawGroups(t, bytes, groups[:count], len(strip.Rows), gap) {
			if ink := t.Muted; row.Width() > 0 {
				if i == 0 && strip.Label != "" {
					ink = t.Strong
				}
				lines = append(lines, Ink(ink, labels[i]).Pad(indent).Join(row))
			}
		}
		groups = groups[count:]
	}
	const backwards = "← read from the right"
	if strip.LSB && (len(bytes) > 1 || len(strip.Fields) > 1) {
		if lines[0].Width()+Gutter+Width(backwards) <= indent+room {
			lines[0] = lines[0].Space(Gutter).Add(t.Muted, backwards)
		} else {
			lines = append(lines, Line{}.Space(indent).Add(t.Muted, backwards))
		}
	}
	return lines
}

func bitGroups(t *theme.Theme, strip layout.Strip, room int) (groups []bitGroup) {
	fields, at := slices.Clone(strip.Fields), 0
	if strip.LSB {
		slices.Reverse(fields)
		at = 8 * len(strip.Bytes)
		for _, field := range fields {
			at -= field.Bits
		}
	}
	for _, field := range fields {
		ink := t.Text
		if field.Marked {
			ink = t.Mark
		}
		group := bitGroup{from: at, to: at + field.Bits, ink: ink, marked: field.Marked}
		for _, text := range field.Lines {
			if field.Marked && strip.Excerpt && t.Mark == "" {
				text = "[" + text + "]"
			}
			group.texts = append(group.texts, Ink(ink, text).Cut(room))
		}
		// A field wider than the line is broken between bytes, and its texts go below the last part.
		for at = group.to; group.bitsWidth() > room; {
			head := bitGroup{from: group.from, to: (group.from/8 + (room+1)/9) * 8, ink: ink, marked: field.Marked}
			groups, group.from = append(groups, head), head.to
		}
		if group.to > group.from {
			groups = append(groups, group)
		}
	}
	return groups
}

// fitting counts the leading groups that fit on a line; at least one.
func fitting(groups []bitGroup, room, gap int) (count int) {
	for used := -gap; count < len(groups); count++ {
		if used += gap + groups[count].width(); used > room && count > 0 {
			break
		}
	}
	return count
}

// excerpt drops the groups furthest from the marked one, or from the first, until the rest fit a line.
func excerpt(groups []bitGroup, room int, lsb bool) []bitGroup {
	for fitting(groups, room, 1) < len(groups) {
		marked := slices.IndexFunc(groups, func(g bitGroup) bool { return g.marked })
		if marked < 0 && lsb {
			marked = len(groups) - 1
		}
		drop, rest := groups[len(groups)-1], groups[:len(groups)-1]
		if marked >= len(groups)/2 || drop.marked {
			drop, rest = groups[0], groups[1:]
		}
		if drop.marked {
			break
		}
		groups = rest
	}
	return groups
}

func drawGroups(t *theme.Theme, bytes []byte, groups []bitGroup, textRows, gap int) []Line {
	rows := make([]Line, 2+textRows)
	// columns has the screen column of each bit.
	var columns []int
	left := 0
	for _, g := range groups {
		rows[1] = rows[1].Pad(left + (g.width()-g.bitsWidth())/2)
		for bit := g.from; bit < g.to; bit++ {
			if bit > g.from && bit%8 == 0 {
				rows[1] = rows[1].Add(t.Faint, theme.ByteGap)
			}
			columns = append(columns, rows[1].Width())
			rows[1] = rows[1].Add(g.ink, fmt.Sprint(bytes[bit/8]>>(7-bit%8)&1))
		}
		for i, text := range g.texts {
			if text.Width() > 0 {
				rows[2+i] = rows[2+i].Pad(left + (g.width()-text.Width())/2).Join(text)
			}
		}
		left += g.width() + gap
	}
	first, end := groups[0].from, groups[len(groups)-1].to
	for bit := first; bit < end; bit = bit&^7 + 8 {
		last := min(bit|7, end-1)
		rows[0] = rows[0].Pad(columns[bit-first]).Join(bracket(t, bytes[bit/8], columns[last-first]-columns[bit-first]+1, bit%8 == 0, last%8 == 7))
	}
	return rows
}

// bracket spans a byte's bits. It stays open on a side where some of them are not shown.
func bracket(t *theme.Theme, b byte, width int, opens, closes bool) Line {
	border, rules := t.Border(false), []string{}
	for range width {
		rules = append(rules, border.Top)
	}
	if opens {
		rules[0] = border.TopLeft
	}
	if closes {
		rules[width-1] = border.TopRight
	}
	label := fmt.Sprintf(" %02x ", b)
	if width < 6 {
		label = strings.TrimSpace(label)
	}
	if width < 3 {
		return Ink(t.Faint, strings.Join(rules, ""))
	}
	at := (width - len(label)) / 2
	if !closes || opens && at == 0 {
		at = max(at, 1)
	}
	return Ink(t.Faint, strings.Join(rules[:at], "")).Add(t.Muted, label).Add(t.Faint, strings.Join(rules[at+len(label):], ""))
}
