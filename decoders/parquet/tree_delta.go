package parquet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"strata/decoders/encodings"
	"strata/internal/text"
	"strata/layout"
)

// deltaView is one delta-binary-packed series: a page's integers, or the lengths of its strings.
type deltaView struct {
	node   *layout.Node
	data   layout.Buffer
	header encodings.DeltaHeader
	// numbers are the series' own integers, before any logical type.
	numbers *replay
	// describe makes a node that of an item.
	describe func(n *layout.Node, item int) error
	rows     func(first, count int) (layout.Rows, error)
	blocks   *layout.Sequence[deltaState]
}

type deltaState struct {
	block encodings.DeltaBlock
	// done counts the items up to the end of the block, the header's first value included.
	done int
}

const deltaTerm = "DELTA_BINARY_PACKED"

func (v *valuesView) newDeltaView(n *layout.Node, data layout.Buffer, width int, describe func(*layout.Node, int) error) (*deltaView, error) {
	header, err := encodings.ScanDeltaHeader(data.Data)
	if err != nil {
		return nil, err
	}
	if header.Count < v.count {
		return nil, fmt.Errorf("the delta header counts %d values, but the page has %d", header.Count, v.count)
	}
	d := &deltaView{node: n, data: data, header: header, describe: describe, rows: v.itemRows}
	d.numbers = &replay{count: v.count, open: func() (valueDecoder, error) { return deltaDecoder(data.Data, width) }}
	d.blocks = &layout.Sequence[deltaState]{
		Span: data.From(header.Ends[3]).Whole(), Prefix: "block_", Leftover: layout.Padding(afterValues),
		Start: deltaState{block: encodings.DeltaBlock{End: header.Ends[3]}, done: 1},
		Next: func(s *deltaState) (end int64, err error) {
			if s.done >= v.count {
				return -1, nil
			}
			s.block, err = header.ScanBlock(data.Data, s.block.End, v.count-s.done)
			s.done += s.block.Count
			return data.Bit(s.block.End), err
		},
		Build: func(n *layout.Node, _ int, before, after *deltaState) error {
			d.describeBlock(n, after.block, before.done)
			return nil
		},
	}
	return d, nil
}

func (v *valuesView) deltas() (layout.Series, error) {
	var d *deltaView
	d, err := v.newDeltaView(v.node, v.data, v.leaf.width(), func(n *layout.Node, item int) error {
		err := v.describeValue(n, item)
		n.Also(func(f *layout.Figure) error {
			number, err := d.numbers.int(item)
			v.leaf.explainWord(f, number)
			return err
		})
		return err
	})
	return layout.Series{Fill: d.fill, Trace: d.trace}, err
}

func (d *deltaView) fill(t *layout.Tile) error {
	h := &d.header
	t.Add(&layout.Node{
		Name: "header", Kind: "header", Class: layout.Framing, Span: d.data.Span(0, h.Ends[3]), Term: deltaTerm,
		Summary: fmt.Sprintf("%s from %d", text.Count(h.Count, "value"), h.First),
		Explain: layout.Says("%s, starting at %d. The rest are differences, in blocks of %d that are each cut into %s.",
			text.Count(h.Count, "value"), h.First, h.BlockSize, text.Count(h.Miniblocks, "miniblock")),
		Fill: d.fillHeader,
	})
	d.blocks.Splice(t)
	return nil
}

func (d *deltaView) fillHeader(t *layout.Tile) error {
	h := &d.header
	t.Add(varintNode("block_size", d.data.Slice(0, h.Ends[0]), int64(h.BlockSize), "A block holds %d differences."))
	t.Add(varintNode("miniblocks", d.data.Slice(h.Ends[0], h.Ends[1]), int64(h.Miniblocks), "A block is cut into %d miniblocks, each with a bit width of its own."))
	t.Add(varintNode("count", d.data.Slice(h.Ends[1], h.Ends[2]), int64(h.Count), "There are %d values in all."))
	first := d.data.Slice(h.Ends[2], h.Ends[3])
	t.Lazy("first_value", first.Whole(), func(n *layout.Node) error {
		err := d.describe(n, 0)
		n.Label, n.Class = layout.Spaced(n.Name), d.node.Class
		n.Also(func(f *layout.Figure) error {
			f.Say("The first is stored whole, as a zigzag varint: %d stands for %d.", encodings.Zigzag(h.First), h.First)
			f.Draw(layout.VarintStrip(first.Data))
			return nil
		})
		return err
	})
	return nil
}

func varintNode(name string, data layout.Buffer, value int64, says string) *layout.Node {
	return &layout.Node{
		Name: name, Label: layout.Spaced(name), Kind: layout.KindField, Class: layout.Framing, Span: data.Whole(), Term: deltaTerm,
		Value: strconv.FormatInt(value, 10),
		Explain: func(f *layout.Figure) error {
			f.Say(says, value)
			f.Draw(layout.VarintStrip(data.Data))
			return nil
		},
	}
}

// miniblock is the packed deltas of count items from first.
type miniblock struct {
	data                layout.Buffer
	width, first, count int
	least               int64
}

// miniblocks yields those of a block that are in use.
func (d *deltaView) miniblocks(block encodings.DeltaBlock, first int) (used []miniblock) {
	size, at := d.header.MiniblockSize(), block.Body
	for done := 0; done < block.Count; done += size {
		width := int(d.data.Data[block.Widths+len(used)])
		end := min(at+size/8*width, block.End)
		used = append(used, miniblock{d.data.Slice(at, end), width, first + done, min(size, block.Count-done), block.MinDelta})
		at = end
	}
	return used
}

func (m miniblock) packed(item int) uint64 {
	return encodings.Packed(m.data.Data, m.width, item-m.first, false)
}

func (d *deltaView) describeBlock(n *layout.Node, block encodings.DeltaBlock, first int) {
	n.Label, n.Kind, n.Term = layout.Spaced(n.Name), "block", deltaTerm
	n.Summary = fmt.Sprintf("%s ≥ %d", text.Count(block.Count, "delta"), block.MinDelta)
	n.Rows = func() (layout.Rows, error) { return d.rows(first, block.Count) }
	n.Explain = layout.Says("%s between neighbours, in %s. The least is %d; that is taken from them all, so that small numbers remain to pack.",
		text.Count(block.Count, "difference"), n.Extent(), block.MinDelta)
	n.Fill = func(t *layout.Tile) error {
		used := d.miniblocks(block, first)
		t.Add(varintNode("min_delta", d.data.Slice(block.Start, block.Widths), block.MinDelta,
			"The block's least difference is %d. It is a zigzag varint, so the bits show about twice that."))
		t.Add(widthsNode(d.data.Slice(block.Widths, block.Body), len(used)))
		for i, m := range used {
			t.Lazy("miniblock_"+strconv.Itoa(i), m.data.Whole(), func(n *layout.Node) error {
				d.describeMiniblock(n, m)
				return nil
			})
		}
		return nil
	}
}

func widthsNode(widths layout.Buffer, used int) *layout.Node {
	n := &layout.Node{Name: "bit_widths", Label: "bit widths", Kind: "header", Class: layout.Framing, Span: widths.Whole(), Term: deltaTerm}
	n.Summary = text.Brief(strings.Trim(fmt.Sprintf("%d", widths.Data[:min(used, 64)]), "[]"), 60)
	n.Explain = layout.Says("One byte for each miniblock says how many bits its numbers take: %s.", n.Summary)
	n.Fill = func(t *layout.Tile) error {
		t.Pad("widths of miniblocks that were not needed")
		layout.Array{First: widths.Span(0, 1), Length: used, Build: func(n *layout.Node, i int) error {
			n.Label, n.Kind, n.Term, n.Value = "#"+n.Name, layout.KindField, deltaTerm, strconv.Itoa(int(widths.Data[i]))
			n.Explain = layout.Says("The numbers of miniblock %d take %s each.", i, text.Count(widths.Data[i], "bit"))
			return nil
		}}.Splice(t)
		return nil
	}
	return n
}

func (d *deltaView) strip(m miniblock, marked int) layout.Strip {
	return layout.PackedStrip(m.data.Data, m.width, m.count, marked, false, []string{"packed", "delta"}, func(i int) []string {
		packed := m.packed(m.first + i)
		return []string{strconv.FormatUint(packed, 10), fmt.Sprintf("%+d", m.least+int64(packed))}
	})
}

func (d *deltaView) describeMiniblock(n *layout.Node, m miniblock) {
	n.Label, n.Kind, n.Term = layout.Spaced(n.Name), "miniblock", deltaTerm
	n.Summary = fmt.Sprintf("%d × %s", m.count, text.Count(m.width, "bit"))
	n.Rows = func() (layout.Rows, error) { return d.rows(m.first, m.count) }
	n.Explain = func(f *layout.Figure) error {
		if m.width == 0 {
			f.Say("All %s are exactly %d, so they take no bits at all.", text.Count(m.count, "difference"), m.least)
		} else {
			f.Say("%s of %s each. Adding the block's %d to one gives the step from the value before.",
				text.Count(m.count, "number"), text.Count(m.width, "bit"), m.least)
		}
		f.Draw(d.strip(m, -1))
		return nil
	}
	n.Fill = func(t *layout.Tile) error {
		t.Pad("it completes the last miniblock")
		layout.Array{First: m.data.BitSpan(0, m.width, false), Number: m.first, Length: m.count, Build: func(n *layout.Node, item int) error {
			err := d.describe(n, item)
			n.Also(func(f *layout.Figure) error {
				sum, err := d.sum(m, item)
				f.Say("%s.", sum)
				f.Draw(d.strip(m, item-m.first))
				return err
			})
			return err
		}}.Splice(t)
		return nil
	}
}

// sum works an item out from the one before.
func (d *deltaView) sum(m miniblock, item int) (string, error) {
	previous, err := d.numbers.int(item - 1)
	if err != nil {
		return "", err
	}
	number, err := d.numbers.int(item)
	return fmt.Sprintf("Previous %d + least delta %d + packed %d = %d", previous, m.least, m.packed(item), number), err
}

func (d *deltaView) trace(item int) ([]layout.Step, error) {
	firstValue := d.data.Bit(d.header.Ends[2])
	if item == 0 {
		return d.node.StepAt(firstValue, layout.RoleValue, "the first value is stored whole: %d", d.header.First)
	}
	before, after, err := d.blocks.Find(func(s *deltaState) bool { return s.done > item })
	if err != nil {
		return nil, err
	}
	number := (item - before.done) / d.header.MiniblockSize()
	m := d.miniblocks(after.block, before.done)[number]
	sum, err := d.sum(m, item)
	if err != nil {
		return nil, err
	}
	own := m.data.Bit(0) + int64((item-m.first)*m.width)
	if m.width == 0 {
		own = d.data.Bit(after.block.Widths + number) // the width of zero is all that there is
	}
	first, err1 := d.node.StepAt(firstValue, layout.RoleBase, "the page starts at %d, and %s lead here", d.header.First, text.Count(item, "delta"))
	least, err2 := d.node.StepAt(d.data.Bit(after.block.Start), layout.RoleBase, "every delta of this block is at least %d", m.least)
	packed, err3 := d.node.StepAt(own, layout.RoleDelta, "%s", strings.ToLower(sum))
	return slices.Concat(first, least, packed), cmp.Or(err1, err2, err3)
}
