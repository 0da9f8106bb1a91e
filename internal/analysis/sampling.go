package analysis

import (
	"cmp"
	"slices"

	"strata/internal/table"
	"strata/layout"
)

// heap is the nodes of one name in one column, or those whose rows hold all columns.
type heap struct {
	*sizer
	// part is nil in the latter case.
	part      *Part
	stretches []table.Stretch
	total     int64

	// found is what the sample holds, by column; nil is for what belongs to none.
	found map[*layout.Column]*share
	order []*layout.Column
	// payloads are what a codec was, or would be, applied to.
	payloads []draw
}

// draw is a sampled node. where is a place in it, from 0 to 1, and weight the stored bytes that it stands for.
type draw struct {
	*layout.Node
	where, weight float64
}

func (h *heap) add(span layout.Span) {
	h.stretches, h.total = append(h.stretches, table.Stretch{Offset: span.Offset(), Length: span.Length()}), h.total+span.Length()
}

func (h *heap) sample() error {
	blocks, err := h.blocks()
	var sampled float64
	byClass := map[layout.Class][]*layout.Node{}
	for _, n := range blocks {
		byClass[n.Class], sampled = append(byClass[n.Class], n), sampled+float64(n.Span.Length())
	}
	h.found = map[*layout.Column]*share{}
	for class := layout.Mixed; class <= layout.Damaged && err == nil; class++ {
		for _, d := range h.drawFrom(byClass[class]) {
			d.weight *= float64(h.total) / sampled
			before := len(h.payloads)
			if err = cmp.Or(err, h.visit(d, d.weight)); len(h.payloads) == before {
				h.payloads = append(h.payloads, d)
			}
		}
	}
	return err
}

// blocks lists the pages, streams or blocks of a few of the heap's nodes.
func (h *heap) blocks() (blocks []*layout.Node, err error) {
	const enoughBytes, mostBlocks = 8 << 20, 4096
	count, root := len(h.stretches), h.file.Root()
	if !h.whole {
		count = min(count, max(int(enoughBytes*int64(count)/h.total), 2), 16, max(1024/len(h.heaps), 1))
	}
	for i := range count {
		at := h.stretches[(2*i+1)*len(h.stretches)/(2*count)].Offset
		n, err := root.Descend(root.Span.Space, 8*at, func(n *layout.Node) bool { return n.Class != layout.Mixed })
		if err != nil {
			return nil, err
		}
		if n.Kind != "column_chunk" && n.Kind != "split" {
			blocks = append(blocks, n)
			continue
		}
		for child, err := range n.Children() {
			if err != nil {
				return nil, err
			} else if blocks = append(blocks, child); child.Position == mostBlocks {
				break
			}
		}
	}
	return blocks, nil
}

// drawFrom picks the nodes under evenly spaced bytes, so that each draw stands for as many.
func (h *heap) drawFrom(nodes []*layout.Node) (draws []draw) {
	var total, passed float64
	for _, n := range nodes {
		total += float64(n.Span.Length())
	}
	count := min(max(256/len(h.heaps), 1), 16)
	if h.apart && !h.whatIf {
		count = min(count, 3)
	}
	for i := 0; len(nodes) > 0; {
		size, step := float64(nodes[0].Span.Length()), total/float64(count)
		at, last := (float64(i)+0.5)*step-passed, len(draws)-1
		const smallBlock = 1 << 20
		switch {
		case h.whole && size > 0:
			draws, nodes = append(draws, draw{nodes[0], 0, size}), nodes[1:]
		case at >= size:
			nodes, passed = nodes[1:], passed+size
		case last >= 0 && draws[last].Node == nodes[0] && size <= smallBlock:
			draws[last].weight, i = draws[last].weight+step, i+1
		default:
			draws, i = append(draws, draw{nodes[0], at / size, step}), i+1
		}
	}
	return draws
}

// isPiece reports whether there is no need to look inside a node.
func (h *heap) isPiece(n *layout.Node) bool {
	if n.Opens != nil && n.Opens.Declared > longestSampled {
		return true
	} else if h.apart {
		return !n.Expandable() || n.Kind != "page" && (n.Name != "body" || n.Class != layout.Data)
	}
	return !n.Expandable() || n.Column != nil || n.Class != layout.Data && n.Class != layout.Mixed
}

// visit shares a draw's weight out among its pieces. encoded is that weight before compression.
func (h *heap) visit(d draw, encoded float64) (err error) {
	if d.Opens != nil {
		size := d.Opens.Declared
		if size < 0 {
			size, err = d.Opens.Size()
		}
		if err == nil && d.Span.Space.Owner == nil {
			h.payloads = append(h.payloads, d)
		}
		if err == nil {
			encoded *= float64(size) / float64(max(d.Span.Length(), 1))
		}
	}
	var children []*layout.Node
	var bits float64
	if err == nil && !h.isPiece(d.Node) {
		children, bits, err = h.children(d)
	}
	if bits == 0 {
		h.note(d, encoded)
	}
	for i := 0; i < len(children) && bits > 0 && err == nil; i++ {
		part := float64(children[i].Span.Bits()) / bits
		err = h.visit(draw{children[i], d.where, d.weight * part}, encoded*part)
	}
	return cmp.Or(onlyTransient(err), h.ctx.Err())
}

// children returns what a node holds, or some stretch of it if that is a long series.
func (h *heap) children(d draw) (children []*layout.Node, bits float64, err error) {
	const enoughAlike = 64
	child, err := d.Child(0)
	if d.Kind == "rows" && !h.whole && err == nil {
		child, err = d.Holding(d.Span.Space, d.Span.Start+8*int64(d.where*float64(d.Span.Length()-1)))
	}
	for alike := 0; child != nil && (h.whole || alike < enoughAlike); child, err = d.Child(child.Position + 1) {
		if child.Span.Space != d.Inside() {
			continue
		}
		if alike++; len(children) > 0 && (children[len(children)-1].Kind != child.Kind || children[len(children)-1].Column != child.Column) {
			alike = 0
		}
		children, bits = append(children, child), bits+float64(child.Span.Bits())
	}
	return children, bits, err
}

func (h *heap) note(d draw, encoded float64) {
	column, piece := d.Column, valuesPiece
	switch d.Class {
	case layout.Levels:
		piece = levelsPiece
	case layout.Dictionary:
		piece = dictionaryPiece
	case layout.Metadata, layout.Framing:
		piece = headersPiece
	default:
	}
	if h.part != nil {
		column = nil
	}
	if h.found[column] == nil {
		h.found[column], h.order = new(share), append(h.order, column)
	}
	h.found[column].stored[piece] += d.weight
	h.found[column].encoded += encoded
}

// shareOut gives the heap's bytes to the parts that the sample found.
func (h *heap) shareOut() {
	if h.order == nil {
		h.note(draw{&layout.Node{}, 0, 1}, float64(h.total))
	}
	weights := make([]float64, len(h.order))
	for i, column := range h.order {
		for _, stored := range h.found[column].stored {
			weights[i] += stored
		}
	}
	for i, bytes := range apportion(h.total, weights) {
		part, found := h.part, h.found[h.order[i]]
		if part == nil && h.order[i] != nil {
			part = h.column(h.order[i])
		} else if part == nil {
			part = h.other(MetadataPart, "framing")
		}
		for piece, stored := range found.stored {
			part.share.stored[piece] += stored
		}
		part.Bytes, part.share.encoded = part.Bytes+bytes, part.share.encoded+found.encoded
		// Bytes that were compressed together belong to no one piece.
		part.Estimated = part.Estimated || !h.whole || h.part == nil && slices.ContainsFunc(h.payloads, func(d draw) bool { return d.Opens != nil })
	}
}
