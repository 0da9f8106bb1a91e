package orc

import (
	"fmt"
	"sync"

	"strata/internal/source"
	"strata/internal/text"
	"strata/layout"
)

// stripeView makes the nodes of a stripe, and gives random access to its streams.
type stripeView struct {
	*stripe

	mu       sync.Mutex
	contents map[extent]*chunked
	indexes  map[indexKey]*runIndex
}

func (f *file) newStripeView(ft *footer, number int) (*stripeView, error) {
	s, err := f.readStripe(ft, number)
	return &stripeView{stripe: s, contents: map[extent]*chunked{}, indexes: map[indexKey]*runIndex{}}, err
}

func (f *file) describeStripe(n *layout.Node, ft *footer, number int) {
	info := &ft.stripes[number]
	n.Label, n.Kind, n.Term = layout.Spaced(n.Name), kindStripe, "stripe"
	n.Summary, n.Rows = text.Count(info.rows.Count, "row"), info.rows.Known()
	n.Explain = layout.Says("Holds %s of %s: %s of indexes, %s of row data, and a footer of %s.", info.rows, text.Number(ft.rows),
		text.Size(info.index.length), text.Size(info.data.length), text.Size(info.footer.length))
	if ft.rebuilt {
		if n.Term, n.Summary = "rebuilt", "rebuilt: "+n.Summary; ft.columns == nil {
			n.Summary, n.Explain = "rebuilt", layout.Says("Nothing says how many rows it has, or what their types are; --schema-from lends a sibling's.")
		}
		n.Also(layout.Says("The file's tail is lost. This stripe was found by its own footer."))
	}
	n.Fill = func(t *layout.Tile) error {
		s, err := f.newStripeView(ft, number)
		if source.Transient(err) || info.footer.end() > f.source.Size() {
			return err
		}
		notes := annotator{file: f, footer: ft}
		if err == nil {
			notes.stripe = s
			s.claimArea(t, "index", info.index, "Row indexes and bloom filters: %s in %s.")
			s.claimArea(t, "data", info.data, "The rows themselves, column after column: %s in %s.")
		}
		footerNode := f.messageNode("footer", info.footer, f.script.compression, &stripeFooterIDL, notes)
		footerNode.Term, footerNode.Explain = "stripe footer", layout.Says("Lists the streams of stripe %d, and how each column is encoded in it.", number)
		t.Add(footerNode)
		return err
	}
}

// claimArea claims the index or the data part of the stripe, with the streams that start in it.
func (s *stripeView) claimArea(t *layout.Tile, name string, area extent, says string) {
	var streams []*stream
	for i := range s.streams {
		if st := &s.streams[i]; st.offset >= area.offset && (st.offset < area.end() || name == "data" && st.length == 0) {
			streams = append(streams, st)
		}
	}
	if len(streams) == 0 && area.length == 0 {
		return
	}
	space := t.Span().Space
	n := &layout.Node{Name: name, Kind: name, Span: space.Span(area.offset, area.length), Summary: text.Count(len(streams), "stream"), Term: "stream"}
	if n.Explain = layout.Says(says, n.Summary, n.Extent()); name == "index" {
		n.Label, n.Class, n.Term = "index data", layout.Index, "row index"
	} else {
		n.Label = "row data"
	}
	n.Fill = func(t *layout.Tile) error {
		for _, st := range streams {
			t.Lazy(s.streamName(st), space.Span(st.offset, st.length), func(n *layout.Node) error { return s.describeStream(n, st) })
		}
		return nil
	}
	t.Add(n)
}

func (s *stripeView) streamName(st *stream) string {
	if c := s.column(st.column); c != nil {
		return c.shown.Name + "." + st.kind.String()
	}
	return fmt.Sprintf("column_%d.%s", st.column, st.kind)
}

// streamNode finds a stream that has some bytes.
func (s *stripeView) streamNode(c *column, kind streamKind) (*layout.Node, error) {
	root := s.file.root
	n, err := root.Descend(root.Span.Space, 8*s.find(c, kind).offset, func(n *layout.Node) bool { return n.Kind == kindStream })
	if err == nil && n.Kind != kindStream {
		err = fmt.Errorf("%s: %s", n.Path(), n.Gist())
	}
	return n, err
}

func (s *stripeView) decoded(at extent) *chunked {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.contents[at] == nil {
		s.contents[at] = &chunked{file: s.file, compression: s.file.script.compression, stored: at}
	}
	return s.contents[at]
}

// content is a stream's decoded bytes, apart from any node.
func (s *stripeView) content(c *column, kind streamKind) (layout.Span, error) {
	at := s.find(c, kind)
	if s.file.script.codec == codecNone {
		return s.file.root.Span.Space.Span(at.offset, at.length), nil
	}
	space := &layout.Space{Bytes: s.decoded(at)}
	size, err := space.Size()
	return space.Span(0, size), err
}

func (s *stripeView) describeStream(n *layout.Node, st *stream) error {
	c := s.column(st.column)
	n.Kind = kindStream
	if c != nil {
		n.Column = &c.shown
	}
	notes := annotator{file: s.file, footer: s.tail, stripe: s, column: c}
	switch st.kind {
	case streamEncryptedIndex, streamEncryptedData:
		markEncrypted(n, "the encrypted columns' streams")
		return nil
	case streamRowIndex:
		n.Class, n.Term, n.Summary = layout.Index, "row index", "row index"
		n.Explain = layout.Says("For every %s, the column's statistics and its place in each stream.", text.Count(s.tail.stride, "row"))
		n.Fill = func(t *layout.Tile) error { return notes.fill(t, &rowIndexIDL) }
	case streamBloom, streamBloomUTF8:
		n.Class, n.Term, n.Summary = layout.Index, "bloom filter", "bloom filters"
		n.Explain = layout.Says("For every %s, a filter that can tell that a value is not among them.", text.Count(s.tail.stride, "row"))
		n.Fill = func(t *layout.Tile) error { return notes.fill(t, &bloomIndexIDL) }
	default:
		if err := s.describeValueStream(n, c, st); err != nil {
			return err
		}
	}
	if st.length == 0 {
		n.Fill, n.Summary = nil, "empty"
	} else if s.file.script.codec != codecNone && n.Fill != nil {
		s.decoded(st.extent).compress(n)
	}
	return nil
}
