package layout

import (
	"iter"

	"strata/internal/source"
)

// A node's children are those in its own space, then those in the space that it opens.
// Errors from these methods are transient: damage arrives as a node.

func (n *Node) outerTile() (*Tile, error) {
	if n.Fill == nil {
		return &noChildren, nil
	}
	return n.outer.Get(func() (*Tile, error) { return newTile(n.Span, n.Fill) })
}

func (n *Node) innerTile() (*Tile, error) {
	if n.Opens == nil {
		return &noChildren, nil
	}
	return n.inner.Get(func() (*Tile, error) {
		size, err := n.Opens.Size()
		switch {
		case err == nil:
			return newTile(n.Opens.Span(0, size), n.Opens.Fill)
		case source.Transient(err):
			return nil, err
		}
		// With no decoded bytes to point at, the stored ones are marked instead.
		span := n.Span
		if n.Fill != nil {
			span.Start = span.End
		}
		return newTile(span, func(*Tile) error { return err })
	})
}

var noChildren Tile

// innerChildren returns the opened space's tile, and the position of its first child.
func (n *Node) innerChildren() (tile *Tile, first int, err error) {
	if tile, err = n.outerTile(); err != nil {
		return nil, 0, err
	}
	if first, err = tile.Count(); err != nil {
		return nil, 0, err
	}
	tile, err = n.innerTile()
	return tile, first, err
}

// Count is the number of children. Finding it may take a scan.
func (n *Node) Count() (int, error) {
	inner, first, err := n.innerChildren()
	if err != nil {
		return 0, err
	}
	count, err := inner.Count()
	return first + count, err
}

// Child returns the child at a position, or nil where there is none.
func (n *Node) Child(position int) (*Node, error) {
	if recent := n.recent.Load(); recent != nil && recent.Position == position {
		return recent, nil
	}
	tile, err := n.outerTile()
	if err != nil || position < 0 {
		return nil, err
	}
	child, err := tile.At(position)
	if child == nil && err == nil && n.Opens != nil {
		var first int
		if tile, first, err = n.innerChildren(); err == nil {
			child, err = tile.At(position - first)
		}
	}
	if child == nil || err != nil {
		return nil, err
	}
	tile.adopt(n, child, position)
	n.recent.Store(child)
	return child, nil
}

// Children yields the children in order. An error ends the sequence.
func (n *Node) Children() iter.Seq2[*Node, error] {
	return func(yield func(*Node, error) bool) {
		for position := 0; ; position++ {
			child, err := n.Child(position)
			if child == nil && err == nil || !yield(child, err) || err != nil {
				return
			}
		}
	}
}

// Named returns the child with a name, or nil.
func (n *Node) Named(name string) (*Node, error) {
	tile, err := n.outerTile()
	if err != nil {
		return nil, err
	}
	position, err := tile.Named(name)
	if err != nil {
		return nil, err
	}
	if position >= 0 {
		return n.Child(position)
	}
	return n.innerChild(func(inner *Tile) (int, error) { return inner.Named(name) })
}

func (n *Node) innerChild(find func(*Tile) (int, error)) (*Node, error) {
	tile, first, err := n.innerChildren()
	if err != nil {
		return nil, err
	}
	position, err := find(tile)
	if err != nil || position < 0 {
		return nil, err
	}
	return n.Child(first + position)
}

// Holding returns the child that holds a bit of a space, or nil if n is a leaf there.
func (n *Node) Holding(space *Space, bit int64) (*Node, error) {
	if space == n.Opens {
		return n.innerChild(func(inner *Tile) (int, error) {
			if inner.span.Space != space {
				return -1, nil
			}
			return inner.Holding(bit)
		})
	}
	tile, err := n.outerTile()
	if err != nil {
		return nil, err
	}
	position, err := tile.Holding(bit)
	if err != nil {
		return nil, err
	}
	return n.Child(position)
}

// Owner finds the leaf that holds a bit of a space, starting from any node in or below that
// space. It is cheapest from a node near the answer.
func (n *Node) Owner(space *Space, bit int64) (*Node, error) {
	return n.Descend(space, bit, func(*Node) bool { return false })
}

// Descend is Owner, but stops at the first node on the way down that is deep enough.
func (n *Node) Descend(space *Space, bit int64, enough func(*Node) bool) (*Node, error) {
	for n.Parent != nil && n.Opens != space && (n.Span.Space != space || !n.Span.Holds(bit)) {
		n = n.Parent
	}
	for !enough(n) {
		child, err := n.Holding(space, bit)
		if child == nil {
			return n, err
		}
		n = child
	}
	return n, nil
}

// Inside is the space that the node's content lies in: the one it opens, or else its own.
func (n *Node) Inside() *Space {
	if n.Opens != nil {
		return n.Opens
	}
	return n.Span.Space
}

// ContentSpan is all of the space that the node opens, or else its own span.
func (n *Node) ContentSpan() (Span, error) {
	if n.Opens == nil {
		return n.Span, nil
	}
	size, err := n.Opens.Size()
	return n.Opens.Span(0, size), err
}

// Compressed returns the node that holds n's content in compressed form: n itself or, as for a page,
// one of its first few children. It is nil if there is none.
func (n *Node) Compressed() (*Node, error) {
	const mostTried = 4
	if n.Opens != nil {
		return n, nil
	}
	for child, err := range n.Children() {
		if err != nil || child.Position == mostTried {
			return nil, err
		}
		if child.Kind == KindCompressed && child.Opens != nil {
			return child, nil
		}
	}
	return nil, nil
}
