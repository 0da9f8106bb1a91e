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
	module                             moduleType
}{
	pieceBloom: {
		"bloom filter", "bloom_filter", "bloom_filters", "bloom filter",
		"Can tell that a value is not among the %[2]s of `%[1]s`, without reading them.", &bloomHeaderIDL, moduleBloomHeader,
	},
	pieceColumnIndex: {
		"column index", "column_index", "column_indexes", "column index",
		"The least and greatest value of each page of `%s`, over %s.", &columnIndexIDL, moduleColumnIndex,
	},
	pieceOffsetIndex: {
		"offset index", "offset_index", "offset_indexes", "offset index",
		"Where each page of `%s` starts, and at which of its %s.", &offsetIndexIDL, moduleOffsetIndex,
	},
}

func (c *chunkView) describeIndex(kind pieceKind, leftover func(*layout.Node) (bool, error)) {
	n, index := c.node, &indexKinds[kind]
	n.Kind, n.Class, n.Summary, n.Term = kindIndex, layout.Index, index.noun, index.term
	n.Explain = layout.Says(index.says, c.leaf.column.Name, text.Count(c.rows().Count, "row"))
	notes := annotator{c.file, c.leaf}
	n.Fill = func(t *layout.Tile) (err error) {
		switch t.Leftover = leftover; {
		case kind == pieceBloom:
			return c.fillBloom(t, notes.fill(index.of))
		case c.seal != nil:
			_, err = c.file.claimModule(t, "encrypted", n.Span.Offset(), c.seal.module(index.module, 0), notes.fill(index.of))
			return err
		}
		return notes.fill(index.of)(t)
	}
}

func (c *chunkView) fillBloom(t *layout.Tile, fillHeader func(*layout.Tile) error) error {
	span := t.Span()
	if c.seal != nil {
		end, err := c.file.claimModule(t, "header", span.Offset(), c.seal.module(moduleBloomHeader, 0), fillHeader)
		if err == nil {
			_, err = c.file.claimModule(t, "encrypted_bitset", end, c.seal.module(moduleBloomBitset, 0), func(t *layout.Tile) error {
				t.Add(bitsetNode(t.Span()))
				return nil
			})
		}
		return err
	}
	head, err := span.Head(usualHeaderSize)
	if err != nil {
		return err
	}
	length, size, err := parseBloomHeader(head)
	if err != nil {
		return err
	}
	t.Add(&layout.Node{
		Name: "header", Kind: "struct", Class: layout.Metadata, Span: span.Space.Span(span.Offset(), int64(length)), Summary: bloomHeaderIDL.Name, Term: "thrift",
		Explain: layout.Says("Says that a bitset of %s follows, and how values are hashed into it.", text.Size(size)), Fill: fillHeader,
	})
	t.Add(bitsetNode(span.Space.Span(span.Offset()+int64(length), int64(size))))
	return nil
}

func bitsetNode(span layout.Span) *layout.Node {
	return &layout.Node{
		Name: "bitset", Kind: layout.KindBitset, Term: "bloom filter", Summary: text.Count(span.Length()/bloomBlockSize, "block"), Span: span,
		Explain: func(f *layout.Figure) error {
			data, err := span.Load()
			explainBitset(f, data.Data)
			return err
		},
	}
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
