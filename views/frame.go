package views

import (
	"cmp"
	"context"
	"slices"

	"strata/internal/source"
	"strata/layout"
)

// Frame is everything that the Layout tab draws, loaded for one selection and size.
type Frame struct {
	Selection Selection
	Size      FrameSize
	Tree      []TreeRow
	Hex       HexWindow
	Figure    *layout.Figure
	Rows      layout.Rows
}

// FrameSize is how much the panes have room for.
type FrameSize struct{ TreeRows, HexRows, HexColumns int }

// TreeRow is one line of the tree.
type TreeRow struct {
	Node     *layout.Node
	Depth    int
	Open     bool
	Selected bool
}

// HexWindow is the bytes on screen, with their owners.
type HexWindow struct {
	// Span is the selection, in the space that is shown.
	Span layout.Span
	// Size is the whole space's, and Top is the offset of Data.
	Size, Top, Cursor int64
	Data              []byte
	Owners            []*layout.Node
	// AtCursor is a few bytes from the cursor on, for the inspector.
	AtCursor []byte
}

// LoadFrame reads what it takes to show a selection. The work is proportional to the size.
func LoadFrame(ctx context.Context, s Selection, size FrameSize) (f *Frame, err error) {
	if err := s.LeaveRoot(); err != nil {
		return nil, err
	}
	f = &Frame{Selection: s, Size: size}
	if err := f.loadTree(); err != nil {
		return nil, err
	}
	// Decoded bytes may end in a chunk that is damaged. That has a node of its own, and hex stays blank.
	if err := f.loadHex(); source.Transient(err) {
		return nil, err
	} else if err != nil {
		f.Hex.Data = nil
	}
	if err := cmp.Or(f.loadLens(), ctx.Err()); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *Frame) loadLens() (err error) {
	if f.Figure, err = f.Selection.Node.Figure(); err == nil {
		f.Rows, err = f.Selection.Node.FindRows()
	}
	return err
}

// loadTree walks outwards from the selected node until the pane is full.
func (f *Frame) loadTree() error {
	s, height := &f.Selection, max(f.Size.TreeRows, 1)
	if shown, ok := s.shown[s.Node.Path()]; s.row < 0 && ok {
		s.row = shown.row
	} else if s.row < 0 {
		s.row = height / 2
	}
	margin := min(2, (height-1)/2)
	walk := s.walk()
	extend := func(nodes []*layout.Node, forwards bool, length int) ([]*layout.Node, error) {
		for len(nodes) < length {
			n, err := walk.Step(nodes[len(nodes)-1], forwards)
			if n == nil {
				return nodes, err
			}
			nodes = append(nodes, n)
		}
		return nodes, nil
	}
	// Both lists start with the selected node. The second pass upwards fills in for a short end.
	above, err := extend([]*layout.Node{s.Node}, false, 1+min(max(s.row, margin), height-1-margin))
	if err != nil {
		return err
	}
	below, err := extend([]*layout.Node{s.Node}, true, height+1-len(above))
	if err != nil {
		return err
	}
	if above, err = extend(above, false, height+1-len(below)); err != nil {
		return err
	}
	slices.Reverse(above)
	s.row, s.shown = len(above)-1, map[string]shownNode{}
	for row, n := range append(above, below[1:]...) {
		s.shown[n.Path()] = shownNode{n, row}
		f.Tree = append(f.Tree, TreeRow{n, len(n.Lineage()) - 2, n.Expandable() && walk.Enter(n), row == s.row})
	}
	return nil
}

func (f *Frame) loadHex() (err error) {
	s, w := &f.Selection, &f.Hex
	near := s.hexNode()
	space, columns, rows := near.Span.Space, int64(max(f.Size.HexColumns, 1)), int64(max(f.Size.HexRows, 1))
	w.Span = near.Span
	if w.Size, err = space.Size(); err != nil {
		return err
	}
	w.Cursor = max(min(s.Byte(), w.Size-1), 0)

	// The view holds still while what matters is in it, and scrolls as little as it can for the cursor.
	top, cursor := s.hexTop/columns, w.Cursor/columns
	lastWanted := cursor
	if s.byteAt < 0 {
		lastWanted = min((w.Cursor+max(w.Span.Length(), 1)-1)/columns, cursor+rows/2)
	}
	if s.hexSpace != space.Path() || cursor < top-rows || cursor >= top+2*rows {
		top = cursor - rows/4
	}
	top = max(min(max(top, lastWanted-rows+1), cursor, (w.Size+columns-1)/columns-rows), 0)
	s.hexSpace, s.hexTop, w.Top = space.Path(), top*columns, top*columns

	if w.Data, err = space.Read(w.Top, min(rows*columns, w.Size-w.Top)); err != nil {
		return err
	}
	const inspected = 16
	if w.AtCursor, err = space.Read(w.Cursor, min(inspected, w.Size-w.Cursor)); err != nil {
		return err
	}
	for i := range w.Data {
		if bit := 8 * (w.Top + int64(i)); i == 0 || !near.Span.Holds(bit) {
			if near, err = near.Owner(space, bit); err != nil {
				return err
			}
		}
		w.Owners = append(w.Owners, near)
	}
	return nil
}
