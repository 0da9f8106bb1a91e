package views

import (
	"context"
	"maps"
	"strings"

	"strata/layout"
)

// Selection is the one place that the tree, lens, hex and file map share.
// It is a value: a move works on a copy in the background, and an abandoned move changes nothing.
type Selection struct {
	Node *layout.Node
	// Stored makes hex show the file's bytes even where the node lies in decoded ones.
	Stored bool

	// byteAt is the hex cursor, or -1 to put it at the start of the node.
	byteAt int64
	// row is the tree's line that the node is on, or -1 after a jump.
	row int
	// open has the paths that were unfolded. It is copied before any change.
	// The node's ancestors show unfolded too, but only for as long as they are that.
	open map[string]bool
	// shown has the nodes of the last frame, whose children are already worked out.
	shown map[string]shownNode

	hexSpace string
	hexTop   int64
}

type shownNode struct {
	node *layout.Node
	row  int
}

// Move changes a selection. It may read the file.
type Move func(context.Context, *Selection) error

// Refusal is the error of a move that has nowhere to go. It is a message for the user.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// NewSelection starts before the first node of a file.
func NewSelection(root *layout.Node) Selection { return Selection{Node: root, byteAt: -1} }

func (s *Selection) root() *layout.Node { return s.Node.Lineage()[0] }

// LeaveRoot moves from the root, which the tree does not show, to its first child if it has one.
func (s *Selection) LeaveRoot() error {
	if s.Node.Parent != nil {
		return nil
	}
	first, err := s.Node.Child(0)
	if first != nil {
		s.Node, s.row = first, 0
	}
	return err
}

func (s *Selection) walk() layout.Walk {
	within := s.Node.Path()
	return layout.Walk{
		Enter: func(n *layout.Node) bool {
			path := n.Path()
			return s.open[path] || strings.HasPrefix(within, path+"/")
		},
		Reuse: func(n *layout.Node) *layout.Node {
			if n.Expandable() {
				if shown, ok := s.shown[n.Path()]; ok {
					return shown.node
				}
			}
			return n
		},
	}
}

func (s *Selection) setOpen(n *layout.Node, open bool) {
	if path := n.Path(); s.open[path] != open {
		s.open = maps.Collect(maps.All(s.open))
		if s.open[path] = true; !open {
			delete(s.open, path)
		}
	}
}

// keepAncestorsOpen stops the tree from folding up behind a cursor that moves within it.
func (s *Selection) keepAncestorsOpen() {
	for n := s.Node.Parent; n != nil; n = n.Parent {
		s.setOpen(n, true)
	}
}

// jump selects a node.
func (s *Selection) jump(n *layout.Node) { s.Node, s.byteAt, s.row = n, -1, -1 }

// To is the move to a node.
func To(n *layout.Node) Move {
	return func(_ context.Context, s *Selection) error {
		s.jump(n)
		s.Stored = false
		return nil
	}
}

// Pick is the move to a node that the tree shows.
func Pick(n *layout.Node) Move {
	return func(_ context.Context, s *Selection) error {
		s.keepAncestorsOpen()
		s.jump(n)
		return nil
	}
}

// Lines moves down the tree, or up.
func Lines(by int) Move {
	return func(_ context.Context, s *Selection) error {
		s.keepAncestorsOpen()
		walk := s.walk()
		for range max(by, -by) {
			n, err := walk.Step(s.Node, by > 0)
			if n == nil {
				return err
			}
			if s.Node, s.byteAt = n, -1; s.row >= 0 {
				s.row = max(s.row+by/max(by, -by), 0)
			}
		}
		return nil
	}
}

// First moves to the top of the tree.
func First(_ context.Context, s *Selection) error {
	s.keepAncestorsOpen()
	s.jump(s.root())
	return nil
}

// Last moves to the bottom of the tree.
func Last(_ context.Context, s *Selection) error {
	s.keepAncestorsOpen()
	n, err := s.walk().Last(s.root())
	if err == nil {
		s.jump(n)
	}
	return err
}

// Inwards unfolds the node, or enters it if it is unfolded.
func Inwards(ctx context.Context, s *Selection) error {
	if !s.Node.Expandable() {
		return nil
	}
	if s.open[s.Node.Path()] {
		return Lines(1)(ctx, s)
	}
	return Toggle(ctx, s)
}

// Outwards folds the node, or goes to its parent if it is folded.
func Outwards(ctx context.Context, s *Selection) error {
	if s.open[s.Node.Path()] {
		return Toggle(ctx, s)
	}
	if parent := s.Node.Parent; parent != nil && parent.Parent != nil {
		return Pick(parent)(ctx, s)
	}
	return nil
}

// Toggle folds or unfolds the node.
func Toggle(_ context.Context, s *Selection) error {
	s.keepAncestorsOpen()
	if s.Node.Expandable() {
		s.setOpen(s.Node, !s.open[s.Node.Path()])
	}
	return nil
}

// Unfold opens the node unless it is a value, and makes room below it.
func Unfold(_ context.Context, s *Selection) error {
	if s.Node.Expandable() && s.Node.Kind != layout.KindValue {
		s.setOpen(s.Node, true)
		s.row = 0
	}
	return nil
}

// Follow goes to what the node points at.
func Follow(ctx context.Context, s *Selection) error {
	target, err := s.Node.Link()
	if err != nil {
		return err
	}
	return To(target)(ctx, s)
}

// hexNode is the node whose bytes hex shows.
func (s *Selection) hexNode() *layout.Node {
	if s.Stored {
		return s.Node.Stored()
	}
	return s.Node
}

// Byte is the hex cursor's offset, in the space that hex shows.
func (s *Selection) Byte() int64 {
	if s.byteAt < 0 {
		return s.hexNode().Span.Offset()
	}
	return s.byteAt
}

// Bytes moves the hex cursor, and selects what owns the byte there.
func Bytes(by int64) Move {
	return func(_ context.Context, s *Selection) error { return s.selectByte(s.hexNode(), s.Byte()+by) }
}

// ToByte moves to an offset of the space that hex shows, or as near as it has.
func ToByte(offset int64) Move {
	return func(_ context.Context, s *Selection) error { return s.selectByte(s.hexNode(), offset) }
}

// ToFileByte moves to an offset of the file.
func ToFileByte(offset int64) Move {
	return func(_ context.Context, s *Selection) error { return s.selectByte(s.Node.Stored(), offset) }
}

func (s *Selection) selectByte(near *layout.Node, offset int64) error {
	space := near.Span.Space
	size, err := space.Size()
	if err != nil || size == 0 {
		return err
	}
	offset = min(max(offset, 0), size-1)
	owner, err := near.Owner(space, 8*offset)
	if err == nil {
		s.jump(owner)
		s.byteAt, s.Stored = offset, false
	}
	return err
}

// Decode switches hex between stored and decoded bytes, entering a compressed node if need be.
func Decode(ctx context.Context, s *Selection) error {
	if s.Node.Span.Space.Owner != nil {
		s.Stored, s.byteAt = !s.Stored, -1
		return nil
	}
	if s.Node.Kind == layout.KindCompressed && s.Node.Link != nil {
		return Follow(ctx, s) // one chunk of several leads to its own part of the decoded bytes
	}
	body, err := s.Node.Compressed()
	for n := s.Node.Parent; body == nil && err == nil && n != nil && n.Class != layout.Mixed; n = n.Parent {
		body, err = n.Compressed()
	}
	if err != nil {
		return err
	}
	if body == nil {
		return Refusal("nothing is compressed here: these bytes are as stored")
	}
	first, err := body.Holding(body.Opens, 0)
	if first == nil && err == nil {
		first, err = body.Child(0) // the error that says why there are no decoded bytes
	}
	if first != nil {
		s.jump(first)
		s.Stored = false
	}
	return err
}
