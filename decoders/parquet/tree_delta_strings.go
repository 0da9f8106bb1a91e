package parquet

import (
	"fmt"
	"strconv"

	"strata/decoders/encodings"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// lengthsNode is the delta-packed lengths that start data. says completes "String 3 …" for one.
func (v *valuesView) lengthsNode(name string, data layout.Buffer, says string) (*deltaView, error) {
	delta, err := encodings.NewDelta(data.Data)
	if err != nil {
		return nil, err
	}
	end, err := delta.End()
	if err != nil {
		return nil, err
	}
	n := &layout.Node{Name: name, Label: layout.Spaced(name), Kind: "lengths", Class: layout.Levels, Span: data.Span(0, end), Term: v.term}
	n.Summary = "delta-packed"
	n.Explain = layout.Says("The %s of the page's %s, delta-packed into %s.", n.Label, text.Count(v.count, "string"), n.Extent())
	var d *deltaView
	d, err = v.newDeltaView(n, data.Slice(0, end), 4, func(n *layout.Node, item int) error {
		length, err := d.numbers.int(item)
		n.Label, n.Kind, n.Term, n.Value = "#"+strconv.Itoa(item), layout.KindValue, deltaTerm, strconv.FormatInt(length, 10)
		n.Rows = func() (layout.Rows, error) { return v.itemRows(item, 1) }
		n.Explain = layout.Says("String %s of the page "+says+".", text.Number(item), text.Count(length, "byte"))
		return err
	})
	n.Fill, n.Trace = d.fill, d.trace
	return d, err
}

// lengthStep is the one step that gives a length, without those that lead up to it.
func lengthStep(parent *layout.Node, lengths *deltaView, item int, says string) ([]layout.Step, error) {
	length, err := lengths.numbers.int(item)
	if err != nil {
		return nil, err
	}
	steps, err := parent.TraceChild(lengths.node.Name, item)
	if err != nil {
		return nil, err
	}
	return []layout.Step{{Role: layout.RoleLength, Node: steps[len(steps)-1].Node, Says: "it " + fmt.Sprintf(says, text.Count(length, "byte"))}}, nil
}

// deltaLengths is the series of DELTA_LENGTH_BYTE_ARRAY within n: lengths, then the strings' bytes.
func (v *valuesView) deltaLengths(n *layout.Node, data layout.Buffer, noun string, describe func(*layout.Node, int) error) (layout.Series, error) {
	const says = "has %s of its own"
	lengths, err := v.lengthsNode(noun+"_lengths", data, says)
	if err != nil {
		return layout.Series{}, err
	}
	body := data.From(len(lengths.data.Data))
	strings := &layout.Sequence[stringState]{
		Span: body.Whole(), Leftover: layout.Padding(afterValues),
		Next: func(s *stringState) (int64, error) {
			if s.item == v.count {
				return -1, nil
			}
			length, err := lengths.numbers.int(s.item)
			if err == nil && uint64(length) > uint64(len(body.Data)-s.at) {
				err = encodings.ErrShort
			}
			s.at, s.item = s.at+int(length), s.item+1
			return body.Bit(s.at), err
		},
		Build: func(n *layout.Node, item int, _, _ *stringState) error { return describe(n, item) },
	}
	bytes := &layout.Node{
		Name: noun + "_bytes", Label: noun + " bytes", Kind: "values", Span: body.Whole(), Term: v.term, Summary: text.Count(v.count, "string"),
		Explain: layout.Says("The bytes of %s, end to end. Only the lengths before them say where each one stops.", text.Count(v.count, "string")),
		Fill: func(t *layout.Tile) error {
			strings.Splice(t)
			return nil
		},
	}
	return layout.Series{
		Fill: func(t *layout.Tile) error {
			t.Add(lengths.node)
			t.Add(bytes)
			return nil
		},
		Trace: func(item int) ([]layout.Step, error) {
			length, err := lengthStep(n, lengths, item, says)
			if err != nil {
				return nil, err
			}
			adopted, err := n.Resolve(bytes.Name)
			if err != nil {
				return nil, err
			}
			value, err := adopted.ItemStep(item, layout.RoleValue)
			return append(length, value...), err
		},
	}, nil
}

// deltaStrings is the series of DELTA_BYTE_ARRAY: prefix lengths, then the suffixes.
func (v *valuesView) deltaStrings() (layout.Series, error) {
	const says = "shares %s with the string before"
	prefixes, err := v.lengthsNode("prefix_lengths", v.data, says)
	if err != nil {
		return layout.Series{}, err
	}
	suffixes, err := v.deltaLengths(v.node, v.data.From(len(prefixes.data.Data)), "suffix", func(n *layout.Node, item int) error {
		err := v.describeValue(n, item)
		n.Also(func(f *layout.Figure) error { return v.explainSuffix(f, n, prefixes, item) })
		return err
	})
	return layout.Series{
		Fill: func(t *layout.Tile) error {
			t.Add(prefixes.node)
			return suffixes.Fill(t)
		},
		Trace: func(item int) ([]layout.Step, error) {
			shared, err := lengthStep(v.node, prefixes, item, says)
			if err != nil {
				return nil, err
			}
			rest, err := suffixes.Trace(item)
			return append(shared, rest...), err
		},
	}, err
}

func (v *valuesView) explainSuffix(f *layout.Figure, n *layout.Node, prefixes *deltaView, item int) error {
	shared, err := prefixes.numbers.int(item)
	if err != nil {
		return err
	}
	if item > 0 {
		previous, err := v.spell(item - 1)
		if err != nil {
			return err
		}
		f.Fact("before", "%s", layout.BriefValue(previous))
	}
	suffix, err := n.Span.Head(1 << 10)
	_, own := table.SpellBytes(suffix)
	f.Fact("kept", "its first %s", text.Count(shared, "byte"))
	f.Fact("added", "%s", own)
	return err
}
