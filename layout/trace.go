package layout

import (
	"fmt"
	"strconv"

	"strata/internal/source"
)

// Roles of the steps from bits to a value.
const (
	RoleRepetition = "repetition"
	RoleDefinition = "definition"
	RolePresence   = "presence"
	RoleLength     = "length"
	RoleIndex      = "index"
	RoleBase       = "base"
	RoleDelta      = "delta"
	RolePatch      = "patch"
	RoleValue      = "value"
)

// Step is one place that a reader looks on its way to a value.
type Step struct {
	Role string
	Node *Node
	Says string
}

// Series is the inside of a node that encodes numbered items.
type Series struct {
	Fill func(*Tile) error
	// Trace lists the steps to an item.
	Trace func(item int) ([]Step, error)
}

// Mount gives n the Fill and Trace of a series, which is opened when first needed. If Fill is
// then moved into a space that n opens, the series gets that space as its content.
func (n *Node) Mount(open func(content Span) (Series, error)) {
	var lazy source.Lazy[Series]
	get := func() (Series, error) {
		return lazy.Get(func() (Series, error) {
			content, err := n.ContentSpan()
			if err != nil {
				return Series{}, err
			}
			return open(content)
		})
	}
	n.Fill = func(t *Tile) error {
		s, err := get()
		if err != nil {
			return err
		}
		return s.Fill(t)
	}
	n.Trace = func(item int) ([]Step, error) {
		s, err := get()
		if err != nil {
			return nil, err
		}
		return s.Trace(item)
	}
}

// StepAt makes a step of the leaf below n that holds a bit of its content.
func (n *Node) StepAt(bit int64, role, format string, args ...any) ([]Step, error) {
	leaf, err := n.Owner(n.Inside(), bit)
	return []Step{{Role: role, Node: leaf, Says: fmt.Sprintf(format, args...)}}, err
}

// ItemStep makes a step of the child that is named by an item's number.
func (n *Node) ItemStep(item int, role string) ([]Step, error) {
	child, err := n.Resolve(strconv.Itoa(item))
	if err != nil {
		return nil, err
	}
	return []Step{{Role: role, Node: child, Says: BriefValue(child.Gist())}}, nil
}

// TraceChild follows an item through the series at a path below n.
func (n *Node) TraceChild(path string, item int) ([]Step, error) {
	child, err := n.Resolve(path)
	if err != nil {
		return nil, err
	}
	if child.Trace == nil {
		return nil, fmt.Errorf("%s: %s", child.Path(), child.Summary)
	}
	return child.Trace(item)
}
