package orc

import (
	"cmp"
	"fmt"
	"sort"
	"sync"

	"strata/decoders/codecs"
	"strata/internal/source"
	"strata/internal/text"
	"strata/layout"
)

// chunked is the decoded bytes of a compressed stream or footer. Chunk headers do not give decoded
// sizes, so it works out where each chunk starts, as far as it is asked to.
type chunked struct {
	file *file
	compression
	stored extent

	mu     sync.Mutex
	chunks []placedChunk
	// damage is what stopped the walk short of the end.
	damage error
}

type placedChunk struct {
	chunk
	decoded extent
}

type chunkKey struct{ offset int64 }

func (b *chunked) decode(ch chunk) ([]byte, error) {
	if ch.original {
		return b.file.source.Bytes(ch.body.offset, ch.body.length)
	}
	return b.file.source.Cache.LoadBytes(chunkKey{ch.body.offset}, func() ([]byte, error) {
		window := source.Window{Source: b.file.source}
		return b.appendChunk(nil, func(offset, length int64) ([]byte, error) { return window.Bytes(offset, length, 0) }, ch)
	})
}

// measure reads a chunk's header and decoded size. Two codecs state it up front, which saves decompressing.
func (b *chunked) measure(offset int64) (ch chunk, size int64, err error) {
	head := make([]byte, min(chunkHeaderSize+codecs.SizePrefix, b.stored.end()-offset))
	if err := b.file.source.Fill(head, offset); err != nil {
		return ch, 0, err
	}
	ch, err = b.chunkAt(func(int64, int64) ([]byte, error) { return head, nil }, offset, b.stored.end())
	if err != nil || ch.original {
		return ch, ch.body.length, err
	}
	if peek := map[string]func([]byte) (int64, bool){"snappy": codecs.SnappySize, "zstd": codecs.ZstdSize}[b.codecName()]; peek != nil {
		if size, stated := peek(head[chunkHeaderSize:]); stated && size >= 0 && size <= b.blockSize {
			return ch, size, nil
		}
	}
	data, err := b.decode(ch)
	return ch, int64(len(data)), err
}

// walk measures chunks until one is enough, and returns all so far.
func (b *chunked) walk(enough func(placedChunk) bool) ([]placedChunk, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for {
		last := placedChunk{body: extent{offset: b.stored.offset}}
		if len(b.chunks) > 0 {
			if last = b.chunks[len(b.chunks)-1]; enough(last) {
				return b.chunks, nil
			}
		}
		if last.body.end() >= b.stored.end() || b.damage != nil {
			return b.chunks, b.damage
		}
		ch, size, err := b.measure(last.body.end())
		if source.Transient(err) {
			return nil, err
		}
		if b.damage = err; err == nil {
			b.chunks = append(b.chunks, placedChunk{ch, extent{last.decoded.end(), size}})
		}
	}
}

func (b *chunked) all() ([]placedChunk, error) {
	return b.walk(func(placedChunk) bool { return false })
}

// Size stops at a damaged chunk, so that what lies before it still opens.
func (b *chunked) Size() (int64, error) {
	chunks, err := b.all()
	if len(chunks) == 0 {
		return 0, err
	}
	return chunks[len(chunks)-1].decoded.end(), nil
}

func (b *chunked) Read(offset, length int64) (out []byte, err error) {
	chunks, err := b.walk(func(c placedChunk) bool { return c.decoded.end() >= offset+length })
	at := sort.Search(len(chunks), func(i int) bool { return chunks[i].decoded.end() > offset })
	for ; int64(len(out)) < length; at++ {
		if at == len(chunks) {
			return nil, cmp.Or(err, fmt.Errorf("%d bytes at offset %d lie past the end of the stream", length, offset))
		}
		data, err := b.decode(chunks[at].chunk)
		if err == nil && int64(len(data)) != chunks[at].decoded.length {
			err = fmt.Errorf("a chunk yields %d bytes, not the %d that it states", len(data), chunks[at].decoded.length)
		}
		if err != nil {
			return nil, err
		}
		data = data[max(offset-chunks[at].decoded.offset, 0):]
		if data = data[:min(int64(len(data)), length-int64(len(out)))]; int64(len(data)) == length {
			return data, nil
		}
		out = append(out, data...)
	}
	return out, nil
}

// place finds the chunk whose header is at an offset of the file.
func (b *chunked) place(offset int64) (placedChunk, error) {
	chunks, err := b.walk(func(c placedChunk) bool { return c.body.offset > offset })
	at := sort.Search(len(chunks), func(i int) bool { return chunks[i].body.offset > offset })
	if at == len(chunks) || chunks[at].body.offset != offset+chunkHeaderSize {
		return placedChunk{}, cmp.Or(err, fmt.Errorf("no chunk starts at byte %d", offset))
	}
	return chunks[at], nil
}

// compress moves a node's content into a decoded space, and gives it its chunks in the file instead.
func (b *chunked) compress(n *layout.Node) {
	fillContent := n.Fill
	n.Open(b, -1, func(t *layout.Tile) error {
		err := fillContent(t)
		_, damage := b.all()
		return cmp.Or(damage, err)
	})
	n.Fill = func(t *layout.Tile) error {
		t.Add(&layout.Node{
			Name: "chunks", Kind: "chunks", Span: n.Span, Term: "chunk", Summary: b.codecName(),
			Explain: layout.Says("How these %s lie in the file: in chunks of up to %s before %s, each after a three-byte header.",
				n.Extent(), text.Size(b.blockSize), b.codecName()),
			Fill: func(t *layout.Tile) error {
				b.chunkNodes(n).Splice(t)
				return nil
			},
		})
		return nil
	}
}

func (b *chunked) chunkNodes(owner *layout.Node) *layout.Sequence[chunk] {
	return &layout.Sequence[chunk]{
		Span: owner.Span, Prefix: "chunk_", Start: chunk{body: extent{offset: b.stored.offset}},
		Next: func(ch *chunk) (end int64, err error) {
			if ch.body.end() >= b.stored.end() {
				return -1, nil
			}
			*ch, err = b.chunkAt(b.file.source.Bytes, ch.body.end(), b.stored.end())
			return 8 * ch.body.end(), err
		},
		Build: func(n *layout.Node, _ int, _, ch *chunk) error {
			b.describeChunk(n, owner, *ch)
			return nil
		},
	}
}

func (b *chunked) describeChunk(n, owner *layout.Node, ch chunk) {
	start, space := n.Span.Offset(), n.Span.Space
	n.Label, n.Kind, n.Term, n.Summary = layout.Spaced(n.Name), "chunk", "chunk", b.codecName()
	if ch.original {
		n.Summary = "as is"
	}
	// leafAt finds the decoded node at the chunk's first or last bit.
	leafAt := func(last bool) (*layout.Node, error) {
		placed, err := b.place(start)
		if err != nil {
			return nil, err
		}
		if last {
			return owner.Owner(owner.Opens, 8*placed.decoded.end()-1)
		}
		return owner.Owner(owner.Opens, 8*placed.decoded.offset)
	}
	n.Rows = func() (layout.Rows, error) { return rowsBetween(leafAt) }
	n.Explain = func(f *layout.Figure) error {
		data, err := b.decode(ch)
		if ch.original {
			f.Say("%s stored as they are, because %s did not shrink them.", text.Size(ch.body.length), b.codecName())
		} else if err == nil {
			f.Say("%s of %s that decompress to %s. No single byte of them belongs to one value.", text.Size(ch.body.length), b.codecName(), text.Size(len(data)))
		}
		return err
	}
	n.Fill = func(t *layout.Tile) error {
		t.Add(chunkHeaderNode(space.Span(start, chunkHeaderSize), ch))
		t.Lazy("body", space.Span(ch.body.offset, ch.body.length), func(body *layout.Node) error {
			data, err := b.decode(ch)
			body.Kind, body.Term, body.Explain = layout.KindCompressed, "chunk", n.Explain
			body.Summary, body.Link = n.Summary+" → "+text.Size(len(data)), func() (*layout.Node, error) { return leafAt(false) }
			return err
		})
		return nil
	}
}

// rowsBetween spans the rows of a first and a last node.
func rowsBetween(leafAt func(last bool) (*layout.Node, error)) (layout.Rows, error) {
	var ends [2]layout.Rows
	for i := range ends {
		leaf, err := leafAt(i == 1)
		if err == nil {
			ends[i], err = leaf.FindRows()
		}
		if err != nil || ends[i].Count == 0 {
			return layout.Rows{}, err
		}
	}
	return layout.Rows{First: ends[0].First, Count: ends[1].First + ends[1].Count - ends[0].First}, nil
}

func chunkHeaderNode(span layout.Span, ch chunk) *layout.Node {
	state := "compressed"
	if ch.original {
		state = "as is"
	}
	n := &layout.Node{Name: "header", Kind: "header", Class: layout.Framing, Span: span, Term: "chunk"}
	n.Summary = text.Count(ch.body.length, "byte") + ", " + state
	n.Explain = func(f *layout.Figure) error {
		data, err := span.Head(chunkHeaderSize)
		f.Title = "chunk header"
		f.Say("The lowest bit says that the chunk is %s, and the other 23 that it takes %s.", state, text.Count(ch.body.length, "byte"))
		f.Draw(layout.Strip{Bytes: data, LSB: true, Rows: []string{"means"}, Fields: []layout.BitField{
			layout.Field(1, state), layout.Marked(23, text.Count(ch.body.length, "byte")),
		}})
		return err
	}
	return n
}
