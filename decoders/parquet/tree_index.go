package parquet

import (
	"math"
	"math/bits"

	"strata/decoders/thrift"
	"strata/internal/text"
	"strata/layout"
)

var indexKinds = [...]struct {
	noun, singular, plural, term, says string
	of                                 *thrift.StructType
}{
	pieceBloom: {
		"bloom filter", "bloom_filter", "bloom_filters", "bloom filter",
		"Can tell that a value is not among the %[2]s of `%[1]s`, without reading them.", &bloomHeaderIDL,
	},
	pieceColumnIndex: {
		"column index", "column_index", "column_indexes", "column index",
		"The least and greatest value of each page of `%s`, over %s.", &columnIndexIDL,
	},
	pieceOffsetIndex: {
		"offset index", "offset_index", "offset_indexes", "offset index",
		"Where each page of `%s` starts, and at which of its %s.", &offsetIndexIDL,
	},
}

func (c *chunkView) describeIndex(kind pieceKind, leftover func(*layout.Node) (bool, error)) {
	n, index := c.node, &indexKinds[kind]
	n.Kind, n.Class, n.Summary, n.Term = kindIndex, layout.Index, index.noun, index.term
	n.Explain = layout.Says(index.says, c.leaf.column.Name, text.Count(c.rows().Count, "row"))
	tree := annotator{c.file, c.leaf}.tree()
	n.Fill = func(t *layout.Tile) error {
		if t.Leftover = leftover; kind == pieceBloom {
			return fillBloom(t, tree)
		}
		data, err := t.Span().Load()
		if err != nil {
			return err
		}
		return tree.Fill(t, data, index.of)
	}
}

func fillBloom(t *layout.Tile, tree thrift.Tree) error {
	span := t.Span()
	head, err := span.Head(usualHeaderSize)
	if err != nil {
		return err
	}
	length, size, err := parseBloomHeader(head)
	if err != nil {
		return err
	}
	header := layout.Buffer{Space: span.Space, Base: span.Offset(), Data: head[:length]}
	t.Add(&layout.Node{
		Name: "header", Kind: "struct", Class: layout.Metadata, Span: header.Whole(), Summary: bloomHeaderIDL.Name, Term: "thrift",
		Explain: layout.Says("Says that a bitset of %s follows, and how values are hashed into it.", text.Size(size)),
		Fill:    func(t *layout.Tile) error { return tree.Fill(t, header, &bloomHeaderIDL) },
	})
	bitset := &layout.Node{
		Name: "bitset", Kind: layout.KindBitset, Term: "bloom filter", Summary: text.Count(size/bloomBlockSize, "block"),
		Span: span.Space.Span(span.Offset()+int64(length), int64(size)),
	}
	bitset.Explain = func(f *layout.Figure) error {
		data, err := bitset.Span.Load()
		explainBitset(f, data.Data)
		return err
	}
	t.Add(bitset)
	return nil
}

func explainBitset(f *layout.Figure, bitset []byte) {
	blocks := len(bitset) / bloomBlockSize
	set, falseHits := 0, 0.0
	for block := range blocks {
		chance := 1.0
		for word := range 8 {
			ones := 0
			for _, b := range bitset[block*bloomBlockSize+4*word:][:4] {
				ones += bits.OnesCount8(b)
			}
			set, chance = set+ones, chance*float64(ones)/32
		}
		falseHits += chance / float64(blocks)
	}
	f.Say("%s of 256 bits. A value's hash picks one block and sets eight bits in it; if any of them is clear, the value is absent.",
		text.Count(blocks, "block"))
	f.Fact("bits set", "%s of %s (%s)", text.Number(set), text.Number(8*len(bitset)), text.Percent(set, 8*len(bitset)))
	f.Fact("false positives", "%s of absent values would pass", text.Percent(int64(math.Ceil(falseHits*1e9)), 1e9))
}
