package layout

// Walk steps through the tree in reading order, into the nodes that Enter accepts.
// The root is entered but never returned. Both ends of the walk return nil.
type Walk struct {
	Enter func(*Node) bool
	// Reuse, if set, may swap a new node for an earlier copy whose children are already worked out.
	Reuse func(*Node) *Node
}

func (w Walk) child(parent *Node, position int) (*Node, error) {
	child, err := parent.Child(position)
	if child != nil && w.Reuse != nil {
		child = w.Reuse(child)
	}
	return child, err
}

func (w Walk) enters(n *Node) bool { return n.Parent == nil || n.Expandable() && w.Enter(n) }

// Next returns the node after n.
func (w Walk) Next(n *Node) (*Node, error) {
	if w.enters(n) {
		if child, err := w.child(n, 0); child != nil || err != nil {
			return child, err
		}
	}
	for ; n.Parent != nil; n = n.Parent {
		if sibling, err := w.child(n.Parent, n.Position+1); sibling != nil || err != nil {
			return sibling, err
		}
	}
	return nil, nil
}

// Previous returns the node before n.
func (w Walk) Previous(n *Node) (*Node, error) {
	switch {
	case n.Parent == nil || n.Position == 0 && n.Parent.Parent == nil:
		return nil, nil
	case n.Position == 0:
		return n.Parent, nil
	}
	sibling, err := w.child(n.Parent, n.Position-1)
	if sibling == nil {
		return nil, err
	}
	return w.Last(sibling)
}

// Last returns the last node at or below n.
func (w Walk) Last(n *Node) (*Node, error) {
	for w.enters(n) {
		count, err := n.Count()
		if err != nil {
			return nil, err
		}
		child, err := w.child(n, count-1)
		if child == nil {
			return n, err
		}
		n = child
	}
	return n, nil
}

// Step is Next or, going backwards, Previous.
func (w Walk) Step(n *Node, forwards bool) (*Node, error) {
	if forwards {
		return w.Next(n)
	}
	return w.Previous(n)
}

// EachPart shows visit, in file order, the largest nodes at or below n that each play one part.
func (n *Node) EachPart(visit func(*Node) error) error {
	if n.Class != Mixed || n.Fill == nil {
		return visit(n)
	}
	for child, err := range n.Children() {
		if err == nil && child.Span.Space == n.Span.Space {
			err = child.EachPart(visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
