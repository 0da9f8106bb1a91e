package views

import (
	"cmp"
	"context"
	"math/bits"
	"slices"
	"sort"
	"strings"

	"strata/internal/table"
	"strata/layout"
	"strata/theme"
)

// FileMap is the whole file to scale, a sample of it for each cell.
type FileMap struct {
	Size  int64
	Cells []MapCell
}

// MapCell is what lies under one cell.
type MapCell struct {
	Class  layout.Class
	Column *layout.Column
	// Shade alternates between neighbours that belong to no one column, such as blocks of rows.
	Shade int
	// Edge says that one of a cluster's blocks starts here.
	Edge bool
}

// LoadMap samples a file. It descends only as far as the first node that is of one class.
func LoadMap(ctx context.Context, root *layout.Node, blockSize int64, width int) (*FileMap, error) {
	m := &FileMap{Size: root.Span.Length(), Cells: make([]MapCell, max(width, 0))}
	lastStart, shade := int64(-1), 1
	for x := 0; x < width && m.Size > 0 && ctx.Err() == nil; x++ {
		n, err := root.Descend(root.Span.Space, 8*m.Offset(x), func(n *layout.Node) bool { return n.Class != layout.Mixed })
		if err != nil {
			return nil, err
		}
		if m.Cells[x] = (MapCell{Class: n.Class, Column: n.Column}); n.Class == layout.Data && n.Column == nil {
			if n.Span.Start != lastStart {
				lastStart, shade = n.Span.Start, 1-shade
			}
			m.Cells[x].Shade = shade
		}
	}
	// Edges that lie closer would hide the map.
	for at := blockSize; at < m.Size && blockSize > 2*m.Size/int64(max(width, 1)) && width > 0; at += blockSize {
		m.Cells[scale(at, int64(width), m.Size)].Edge = true
	}
	return m, ctx.Err()
}

// Offset is the byte that a cell shows: its middle one, but the file's last for the last cell,
// as the metadata there is often smaller than a cell.
func (m *FileMap) Offset(x int) int64 {
	if x >= len(m.Cells)-1 {
		return m.Size - 1
	}
	return scale(2*int64(x)+1, m.Size, 2*int64(len(m.Cells)))
}

// scale is n × by ÷ over, for n ≤ over, without overflow.
func scale(n, by, over int64) int64 {
	high, low := bits.Mul64(uint64(n), uint64(by))
	quotient, _ := bits.Div64(high, low, uint64(max(over, 1)))
	return int64(quotient)
}

// Draw draws the map. A nil map is one that is still loading.
func (m *FileMap) Draw(t *theme.Theme, width int) (line Line) {
	if m == nil || len(m.Cells) != width {
		return Ink(t.Faint, strings.Repeat(theme.Block(layout.Unused), max(width, 0)))
	}
	for _, cell := range m.Cells {
		line = line.with(cell.draw(t).segments[0])
	}
	return line
}

// DrawNeeded dims the cells that hold no byte of some stretches, which are in order.
func (m *FileMap) DrawNeeded(t *theme.Theme, needed []table.Stretch, width int) (line Line) {
	if m == nil || len(m.Cells) != width {
		return m.Draw(t, width)
	}
	for x, cell := range m.Cells {
		from, to := scale(int64(x), m.Size, int64(width)), scale(int64(x+1), m.Size, int64(width))
		at := sort.Search(len(needed), func(i int) bool { return needed[i].Offset+needed[i].Length > from })
		if at < len(needed) && needed[at].Offset < max(to, from+1) {
			line = line.Join(cell.draw(t))
		} else {
			line = line.Add(t.Faint, theme.Skipped)
		}
	}
	return line
}

// Legend names the colours of the map, for as many of the largest columns as fit in some lines.
func (m *FileMap) Legend(t *theme.Theme, width, height int) []Line {
	if m == nil {
		return nil
	}
	cells := map[MapCell]int{}
	var order []MapCell
	for _, cell := range m.Cells {
		if cell.Edge {
			cell = MapCell{Edge: true}
		} else if cell.Shade = 0; cell.Class == layout.Data || cell.Class == layout.Dictionary || cell.Class == layout.Levels {
			cell.Class = layout.Data
		} else if cell.Column = nil; cell.Class == layout.Framing {
			cell.Class = layout.Metadata
		}
		if cells[cell]++; cells[cell] == 1 {
			order = append(order, cell)
		}
	}
	weight := func(cell MapCell) int {
		if cell.Column == nil {
			return len(m.Cells)
		}
		return cells[cell]
	}
	slices.SortStableFunc(order, func(a, b MapCell) int { return weight(b) - weight(a) })
	lines := []Line{{}}
	for _, cell := range order {
		name := map[layout.Class]string{layout.Metadata: "metadata", layout.Index: "indexes", layout.Unused: "unused", layout.Damaged: "damaged"}[cell.Class]
		if cell.Column != nil {
			name = cell.Column.Name
		} else if cell.Edge {
			name = "a block starts"
		}
		entry := cell.draw(t).Add(t.Muted, " "+cmp.Or(name, "data")).Space(Gutter)
		if lines[len(lines)-1].Width()+entry.Width() > width {
			if len(lines) >= height {
				break
			}
			lines = append(lines, Line{})
		}
		lines[len(lines)-1] = lines[len(lines)-1].Join(entry)
	}
	return lines
}

func (c MapCell) draw(t *theme.Theme) Line {
	if c.Edge {
		return Ink(t.Strong, theme.Divider)
	}
	if c.Class == layout.Levels {
		c.Class = layout.Data
	}
	ink := t.Owner(c.Class, c.Column, c.Shade)
	if ink == "" && c.Column != nil {
		ink = t.Owner(c.Class, c.Column, c.Column.Number) // without colour, neighbours alternate
	}
	return Ink(ink, theme.Block(c.Class))
}

// MapPointer marks a node's stretch of a map, and names it in whichever side has more room.
func MapPointer(t *theme.Theme, n *layout.Node, width int) Line {
	stored := n.Stored()
	size := stored.Span.Space.Declared
	cell := func(offset int64) int { return int(scale(max(min(offset, size-1), 0), int64(max(width, 0)), size)) }
	first, last := cell(stored.Span.Offset()), cell(stored.Span.Offset()+max(stored.Span.Length(), 1)-1)
	if last == first+1 {
		last = first
	}
	mark := Ink(t.Mark, theme.Pointer)
	if last > first {
		border := t.Border(false)
		mark = Ink(t.Mark, border.BottomLeft+strings.Repeat(border.Bottom, last-first-1)+border.BottomRight)
	}
	left, right, inside := first-1, width-last-2, last-first-3
	room := max(left, right, inside)
	crumbs := breadcrumbs(t, n, room).Cut(room)
	switch {
	case crumbs.Width() <= right:
		return Line{}.Space(first).Join(mark).Space(1).Join(crumbs)
	case crumbs.Width() <= left:
		return crumbs.Right(left).Space(1).Join(mark)
	case crumbs.Width() > inside:
		return Line{}.Space(first).Join(mark)
	}
	head, tail := mark.split(1)
	_, tail = tail.split(crumbs.Width() + 2)
	return Line{}.Space(first).Join(head).Space(1).Join(crumbs).Space(1).Join(tail)
}
