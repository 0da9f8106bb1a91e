package parquet

import (
	"fmt"

	"strata/internal/source"
	"strata/internal/text"
	"strata/layout"
)

// pageView makes the nodes of a page.
type pageView struct {
	*chunkView
	header        pageHeader
	entriesBefore int64

	lazyParts  source.Lazy[*pageParts]
	lazyLevels source.Lazy[*levelMap]
	lazyRow    source.Lazy[int64]
}

func (c *chunkView) describePage(n *layout.Node, before, after *pageState) error {
	if after.damage != nil {
		return after.damage
	}
	p := &pageView{chunkView: c, header: after.header, entriesBefore: before.entries}
	h := &p.header
	n.Kind, n.Fill, n.Explain = kindPage, p.fill, p.explain
	switch {
	case h.holdsData():
		n.Summary, n.Term = text.Count(h.values, "value")+", "+h.encoding.String(), "page"
		n.Rows = p.pageRows
	case h.kind == pageDictionary:
		n.Summary, n.Term, n.Class = text.Count(h.values, "entry"), "dictionary", layout.Dictionary
	default:
		n.Summary, n.Term = h.kind.String(), "page"
	}
	return nil
}

func (p *pageView) explain(f *layout.Figure) error {
	h := &p.header
	switch {
	case h.holdsData():
		f.Say("A data page of `%s`: %s in %s, encoded as %s.", p.leaf.column.Name, text.Count(h.values, "value"),
			text.Size(h.end()-h.offset), h.encoding)
		f.Fact("version", "%d", 1+int(h.kind/pageV2))
	case h.kind == pageDictionary:
		f.Say("The %s of `%s` in this row group. Its data pages store their numbers in place of the values.",
			text.Count(h.values, "different value"), p.leaf.column.Name)
	default:
		f.Say("A page of type %s, which readers skip.", h.kind)
	}
	if p.compressed(h) {
		f.Fact("codec", "%s, %s", p.codec, shrinkage(int64(h.decoded), int64(h.stored)))
	}
	if !h.hasCRC {
		f.Fact("checksum", "none")
		return nil
	}
	_, err := p.stored()
	if err == nil {
		f.Fact("checksum", "CRC-32 %08x, verified", h.crc)
	}
	return err
}

func (p *pageView) stored() ([]byte, error) { return storedBody(p.file.source.Bytes, &p.header) }

type payloadKey struct{ offset int64 }

// decoded returns the page's payload, through the cache.
func (p *pageView) decoded() ([]byte, error) {
	return p.file.source.Cache.LoadBytes(payloadKey{p.header.offset}, func() ([]byte, error) {
		stored, err := p.stored()
		if err != nil {
			return nil, err
		}
		return p.payload(&p.header, stored, new([]byte))
	})
}

func (p *pageView) parts() (*pageParts, error) {
	return p.lazyParts.Get(func() (*pageParts, error) {
		payload, err := p.decoded()
		if err != nil {
			return nil, err
		}
		if !p.header.holdsData() {
			return &pageParts{values: payload}, nil
		}
		levels, err := p.file.source.Bytes(p.header.bodyOffset(), int64(p.header.levelsLength()))
		if p.header.sealed != nil && len(levels) > 0 {
			levels, err = p.stored()
		}
		if err != nil {
			return nil, err
		}
		parts, err := p.leaf.split(&p.header, levels, payload)
		return &parts, err
	})
}

func (p *pageView) fill(t *layout.Tile) error {
	h, space := &p.header, t.Span().Space
	t.Add(p.headerNode(space.Span(h.offset, int64(h.length))))
	if h.sealed == nil {
		p.addBody(t, h.bodyOffset(), h.levelsLength())
		return nil
	}
	prefix, err := space.Read(h.bodyOffset(), min(prefixSize, int64(h.stored)))
	if err != nil {
		return err
	}
	inClear := h.clearLevels(prefix)
	if inClear > 0 {
		p.addLevels(t, space, h.bodyOffset(), h.repLength, h.defLength)
	}
	_, err = p.file.claimModule(t, "encrypted_body", h.bodyOffset()+int64(inClear), h.sealed.body, func(t *layout.Tile) error {
		p.addBody(t, 0, h.levelsLength()-inClear)
		return nil
	})
	return err
}

// addBody claims the payload, after so many bytes of version 2 levels.
func (p *pageView) addBody(t *layout.Tile, offset int64, levels int) {
	h, space := &p.header, t.Span().Space
	payload := &layout.Node{Name: "body", Kind: "body", Span: space.Span(offset+int64(levels), int64(max(h.plainLength()-h.levelsLength(), 0)))}
	switch h.kind {
	case pageV1:
		payload.Fill, payload.Summary, payload.Term = p.fillV1, "levels and values", "page"
		if p.leaf.def == 0 {
			payload.Summary = "values"
		}
		payload.Explain = layout.Says("The page's %s, uncompressed, in %s.", payload.Summary, payload.Extent())
	case pageV2:
		if levels == h.levelsLength() {
			p.addLevels(t, space, offset, h.repLength, h.defLength)
		}
		payload.Name = "values"
		p.describeValues(payload)
	case pageDictionary:
		p.describeEntries(payload)
	default:
		layout.MarkPadding(payload, "readers skip this kind of page")
	}
	if p.compressed(h) && payload.Fill != nil {
		p.compress(payload)
	}
	t.Add(payload)
}

// compress moves a node's content into a decoded space.
func (p *pageView) compress(n *layout.Node) {
	size, explainContent := int64(p.header.decoded-p.header.levelsLength()), n.Explain
	n.Open(layout.Block(p.decoded), size, n.Fill)
	n.Fill, n.Kind, n.Term = nil, layout.KindCompressed, "compression"
	n.Summary = fmt.Sprintf("%s → %s", p.codec, text.Size(size))
	n.Explain = func(f *layout.Figure) error {
		f.Say("%s of %s that decompress to %s. No single byte of them belongs to one value.", n.Extent(), p.codec, text.Size(size))
		if _, err := p.decoded(); err != nil || p.header.kind == pageV1 {
			return err
		}
		return explainContent(f)
	}
}

func (p *pageView) headerNode(span layout.Span) *layout.Node {
	h := &p.header
	n := &layout.Node{
		Name: "header", Kind: "struct", Class: layout.Metadata, Span: span, Summary: h.kind.String(), Term: "thrift",
		Explain: layout.Says("Says that a %s of %s follows, with %s. It is never compressed, so a reader can step from page to page.",
			h.kind, text.Count(h.stored, "byte"), text.Count(h.values, "value")),
		Fill: annotator{p.file, p.leaf}.fill(&pageHeaderIDL),
	}
	if h.sealed != nil {
		p.file.describeModule(n, h.sealed.header, n.Fill)
	}
	return n
}

func (p *pageView) fillV1(t *layout.Tile) error {
	parts, err := p.parts()
	if err != nil {
		return err
	}
	span, levels := t.Span(), int64(len(parts.rep.data)+len(parts.def.data))
	p.addLevels(t, span.Space, span.Offset(), len(parts.rep.data), len(parts.def.data))
	values := &layout.Node{Name: "values", Span: span.Space.Span(span.Offset()+levels, int64(len(parts.values)))}
	p.describeValues(values)
	t.Add(values)
	return nil
}

// mount gives n a series that works on its bytes in memory, decompressed if they are compressed.
func mount(n *layout.Node, open func(layout.Buffer) (layout.Series, error)) {
	n.Mount(func(content layout.Span) (layout.Series, error) {
		data, err := content.Load()
		if err != nil {
			return layout.Series{}, err
		}
		return open(data)
	})
}
