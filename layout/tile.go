package layout

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"sync"

	"strata/internal/source"
)

// List is a run of sibling nodes that are made on demand. Its errors are transient.
type List interface {
	// Count may take a scan.
	Count() (int, error)
	// At returns nil past the end.
	At(position int) (*Node, error)
	// Holding returns the position of the node that holds a bit, or -1.
	Holding(bit int64) (int, error)
	// Named returns the position of a name, or -1.
	Named(name string) (int, error)
}

// Tile turns a format's claims into a List that covers a span exactly: it sorts them, clips
// overlaps, makes names unique and fills what is left.
//
// A fill function that meets damage just returns the error. Its claims so far are kept, and the
// unclaimed rest becomes an error node.
type Tile struct {
	// Leftover may explain unclaimed bits, which are otherwise padding if zero and a gap if not.
	// It gets a gap node to amend, and reports whether it did.
	Leftover func(*Node) (bool, error)

	span    Span
	claims  []claim
	spliced []int // the claims that are lists
	names   map[string]int
	mu      sync.Mutex
}

type claim struct {
	start, end int64
	name       string
	node       *Node
	build      func(*Node) error
	list       List
}

func newTile(span Span, fill func(*Tile) error) (*Tile, error) {
	t := &Tile{span: span}
	err := fill(t)
	if source.Transient(err) {
		return nil, err
	}
	t.arrange(err)
	return t, nil
}

// Span is what the tile has to cover.
func (t *Tile) Span() Span { return t.span }

// Add claims a node's span.
func (t *Tile) Add(n *Node) {
	t.claims = append(t.claims, claim{start: n.Span.Start, end: n.Span.End, name: n.Name, node: n})
}

// Lazy claims a span for a node that is built each time it is asked for. build gets it with its
// name and span set.
func (t *Tile) Lazy(name string, span Span, build func(*Node) error) {
	t.claims = append(t.claims, claim{start: span.Start, end: span.End, name: name, build: build})
}

// Splice claims a span for all the nodes of a list, which must cover it exactly.
func (t *Tile) Splice(span Span, list List) {
	t.claims = append(t.claims, claim{start: span.Start, end: span.End, list: list})
}

// Pad declares that whatever stays unclaimed is padding, whatever it holds.
func (t *Tile) Pad(why string) { t.Leftover = Padding(why) }

func (t *Tile) arrange(damage error) {
	claims := t.claims
	slices.SortStableFunc(claims, func(a, b claim) int { return cmp.Compare(a.start, b.start) })
	t.claims = make([]claim, 0, len(claims)+1)
	t.names = make(map[string]int, len(claims))
	at := t.span.Start
	next := 0 // the first claim with any bits that starts after the current one
	for _, c := range claims {
		start, end := min(max(c.start, at), t.span.End), min(c.end, t.span.End)
		for next < len(claims) && (claims[next].start <= start || claims[next].start == claims[next].end) {
			next++
		}
		// A claim that is too long yields to its neighbours, rather than swallowing them.
		if next < len(claims) {
			end = min(end, claims[next].start)
		}
		if end = max(start, end); start > at {
			t.place(t.leftover(at, start, nil))
		}
		if (start != c.start || end != c.end) && c.end != c.start {
			c = t.clipped(c, start, end)
		}
		c.start, c.end, at = start, end, end
		t.place(c)
	}
	if at < t.span.End || damage != nil {
		t.place(t.leftover(at, t.span.End, damage))
	}
}

// clipped handles a claim that overlaps another or leaves its parent, which no sound file has.
// A lazy node is built within what is left, and finds out for itself whether it fits.
func (t *Tile) clipped(c claim, start, end int64) claim {
	if c.build != nil && start == c.start && end > start {
		return c
	}
	claimed := Span{Start: c.start, End: c.end}
	return claim{name: cmp.Or(c.name, KindError), build: func(*Node) error { return overlapError(claimed) }}
}

func (t *Tile) leftover(start, end int64, damage error) claim {
	name := "at_" + strconv.FormatInt(start>>3, 10)
	if damage != nil {
		name = KindError
	}
	return claim{start: start, end: end, name: name, build: func(n *Node) error {
		n.Span.MSB = t.span.MSB
		if damage != nil {
			return damage
		}
		return explainLeftover(n, t.Leftover)
	}}
}

func (t *Tile) place(c claim) {
	if c.list != nil {
		t.spliced = append(t.spliced, len(t.claims))
	} else {
		// A clash is settled by position, which stays cheap however many share a name.
		c.name = cmp.Or(c.name, "unnamed")
		for _, taken := t.names[c.name]; taken; _, taken = t.names[c.name] {
			c.name += "~" + strconv.Itoa(len(t.claims))
		}
		t.names[c.name] = len(t.claims)
		if c.node != nil {
			c.node.Name, c.node.Span.Start, c.node.Span.End = c.name, c.start, c.end
		}
	}
	t.claims = append(t.claims, c)
}

// position is the number of nodes that come before a claim.
func (t *Tile) position(claim int) (int, error) {
	position := claim
	for _, at := range t.spliced {
		if at >= claim {
			break
		}
		count, err := t.claims[at].list.Count()
		if err != nil {
			return -1, err
		}
		position += count - 1
	}
	return position, nil
}

// Count implements List.
func (t *Tile) Count() (int, error) { return t.position(len(t.claims)) }

// At implements List.
func (t *Tile) At(position int) (*Node, error) {
	for _, at := range t.spliced {
		if position < at {
			break
		}
		list := t.claims[at].list
		if n, err := list.At(position - at); n != nil || err != nil {
			return n, err
		}
		count, err := list.Count()
		if err != nil {
			return nil, err
		}
		position -= count - 1
	}
	if position >= len(t.claims) {
		return nil, nil
	}
	c := &t.claims[position]
	if c.node != nil {
		return c.node, nil
	}
	return Build(c.name, Span{Space: t.span.Space, Start: c.start, End: c.end}, c.build)
}

// Holding implements List.
func (t *Tile) Holding(bit int64) (int, error) {
	at := sort.Search(len(t.claims), func(i int) bool { return t.claims[i].end > bit })
	if at == len(t.claims) || bit < t.claims[at].start {
		return -1, nil
	}
	if t.claims[at].list == nil {
		return t.position(at)
	}
	return t.within(at, func(list List) (int, error) { return list.Holding(bit) })
}

// Named implements List.
func (t *Tile) Named(name string) (int, error) {
	if at, ok := t.names[name]; ok {
		return t.position(at)
	}
	for _, at := range t.spliced {
		if position, err := t.within(at, func(list List) (int, error) { return list.Named(name) }); position >= 0 || err != nil {
			return position, err
		}
	}
	return -1, nil
}

func (t *Tile) within(claim int, find func(List) (int, error)) (int, error) {
	inside, err := find(t.claims[claim].list)
	if inside < 0 || err != nil {
		return -1, err
	}
	first, err := t.position(claim)
	return first + inside, err
}

// adopt links a child to its parent. Nodes given to Add are shared, so they are linked only once.
func (t *Tile) adopt(parent, child *Node, position int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if child.Parent != nil {
		return
	}
	child.Parent, child.Position = parent, position
	child.Class = cmp.Or(child.Class, parent.Class)
	child.Column = cmp.Or(child.Column, parent.Column)
}
