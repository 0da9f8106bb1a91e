package layout

import (
	"slices"
	"sync/atomic"

	"strata/internal/source"
	"strata/internal/text"
)

// Kinds that mean the same in every format. Formats add their own, such as "page" and "run".
const (
	KindFile        = "file"
	KindField       = "field"
	KindValue       = "value"
	KindCompressed  = "compressed"
	KindPadding     = "padding"
	KindBitset      = "bitset"
	KindEncrypted   = "encrypted"
	KindUnsupported = "unsupported"
	KindGap         = "gap"
	KindError       = "error"
)

// Class is the part that bytes play, which decides their colour. Children inherit it.
type Class uint8

// The classes. A container that holds several is Mixed.
const (
	Mixed Class = iota
	Metadata
	Framing
	Data
	Dictionary
	Levels
	Index
	Unused
	Damaged
)

// Node names a span and says what it means.
type Node struct {
	// Name is the last part of the node's path.
	Name string
	// Label is the name for people, where that differs.
	Label string
	Kind  string
	Span  Span
	// Value is JSON, or empty.
	Value   string
	Summary string
	// Term is a key of the format's glossary.
	Term  string
	Class Class
	// Column is the column that the node stores or describes. Children inherit it.
	Column *Column
	// Role, if set, makes the node a step to the value that it lies in. Part says which value that is.
	Role string
	Part *Part

	// Link finds the node that this one's value points at.
	Link func() (*Node, error)
	// Fill claims the node's children in its own space. Nil for a leaf of that space.
	Fill func(*Tile) error
	// Opens is the space of the node's decoded bytes.
	Opens *Space
	// Explain describes the node. It may read the file.
	Explain func(*Figure) error
	// Rows finds the rows that the node holds a part of. It may read the file.
	Rows func() (Rows, error)
	// Trace lists the steps that yield one item of a node that encodes a series.
	Trace func(item int) ([]Step, error)

	Parent *Node
	// Position is the node's number among its siblings.
	Position int

	outer, inner source.Lazy[*Tile]
	// recent makes repeated descents cheap, while retaining just one chain of nodes.
	recent atomic.Pointer[Node]
}

// Part identifies a value within its parent value: by its field's ID, and its index in a list or -1.
type Part struct{ Field, Index int }

// Column identifies a leaf column.
type Column struct {
	Number int
	Name   string
}

// Rows is a range of a table's rows. The zero value means that they are not known.
type Rows struct{ First, Count int64 }

// String spells "row 5" or "rows 0–19,999".
func (r Rows) String() string {
	switch r.Count {
	case 0:
		return "no rows"
	case 1:
		return "row " + text.Number(r.First)
	}
	return "rows " + text.Number(r.First) + "–" + text.Number(r.First+r.Count-1)
}

// End is the row after the last.
func (r Rows) End() int64 { return r.First + r.Count }

// Overlaps reports whether two ranges share a row.
func (r Rows) Overlaps(other Rows) bool { return max(r.First, other.First) < min(r.End(), other.End()) }

// Opening starts a sentence about the rows, if they are known.
func (r Rows) Opening() string {
	if r.Count == 0 {
		return "Here, "
	}
	return "In " + r.String() + ", "
}

// Known makes a Node.Rows of rows that need no looking up.
func (r Rows) Known() func() (Rows, error) {
	return func() (Rows, error) { return r, nil }
}

// NewRoot makes the node for a whole file. Its Fill is the format's to set.
func NewRoot(src *source.Source) *Node {
	space := &Space{Bytes: fileBytes{src}, Declared: src.Size()}
	return &Node{Kind: KindFile, Label: "file", Span: space.Span(0, src.Size())}
}

type fileBytes struct{ source *source.Source }

func (f fileBytes) Size() (int64, error) { return f.source.Size(), nil }

func (f fileBytes) Read(offset, length int64) ([]byte, error) {
	return f.source.Bytes(offset, length)
}

// Open gives the node a space of decoded bytes, whose size the file declares (or -1).
func (n *Node) Open(bytes Bytes, declared int64, fill func(*Tile) error) {
	n.Opens = &Space{Bytes: bytes, Owner: n, Fill: fill, Declared: declared}
}

// Title is the node's name for people.
func (n *Node) Title() string {
	if n.Label != "" {
		return n.Label
	}
	return n.Name
}

// Expandable reports, without reading, whether the node may have children.
func (n *Node) Expandable() bool { return n.Fill != nil || n.Opens != nil }

// Lineage lists the nodes from the root down to n.
func (n *Node) Lineage() []*Node {
	if n.Parent == nil {
		return []*Node{n}
	}
	return append(n.Parent.Lineage(), n)
}

// Stored is the node that holds n in the file: n itself, or the body that it was decoded from.
func (n *Node) Stored() *Node {
	for n.Span.Space.Owner != nil {
		n = n.Span.Space.Owner
	}
	return n
}

// FindRows asks n, or else its nearest ancestor that knows, which rows it belongs to.
// Damage that hides them is no error here, as it has a node of its own.
func (n *Node) FindRows() (Rows, error) {
	for ; n != nil; n = n.Parent {
		if n.Rows == nil {
			continue
		}
		rows, err := n.Rows()
		if err != nil && !source.Transient(err) {
			return Rows{}, nil
		}
		return rows, err
	}
	return Rows{}, nil
}

// Extent spells the node's size, in bits where it is not whole bytes.
func (n *Node) Extent() string {
	if !n.Span.Aligned() || n.Kind == KindValue && n.Span.Bits() == 0 {
		return text.Count(n.Span.Bits(), "bit")
	}
	return text.Size(n.Span.Length())
}

// Gist is what to show beside the node's name: its summary, or else its value.
func (n *Node) Gist() string {
	if n.Summary != "" {
		return n.Summary
	}
	return text.Brief(n.Value, 200)
}

// LinkTo makes a Node.Link to whatever starts at an offset of the file. It is called on the root, and
// leads to the first node on the way down that is of one of the kinds.
func (n *Node) LinkTo(offset int64, kinds ...string) func() (*Node, error) {
	if offset < 0 || offset >= n.Span.Length() {
		return nil
	}
	return func() (*Node, error) {
		return n.Descend(n.Span.Space, 8*offset, func(at *Node) bool { return slices.Contains(kinds, at.Kind) })
	}
}
