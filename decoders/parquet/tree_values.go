package parquet

import (
	"bytes"
	"fmt"
	"strconv"

	"strata/decoders/variant"
	"strata/decoders/wkb"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// valuesView is the stored values of a data page, or the entries of a dictionary.
type valuesView struct {
	*pageView
	node   *layout.Node
	data   layout.Buffer
	count  int
	values *replay
	// term is the glossary key of the encoding.
	term string
}

func (p *pageView) newValuesView(n *layout.Node, data layout.Buffer, count int, open func() (valueDecoder, error)) *valuesView {
	return &valuesView{
		pageView: p, node: n, data: data, count: count, term: p.header.encoding.term(),
		values: &replay{count: count, open: open, convert: p.leaf.convert},
	}
}

func (e encoding) term() string {
	if e.usesDictionary() {
		return "dictionary"
	}
	if e == encRLE {
		return "hybrid"
	}
	return e.String()
}

func (p *pageView) describeEntries(n *layout.Node) {
	count := p.header.values
	n.Kind, n.Summary, n.Term = "values", text.Count(count, "entry"), "dictionary"
	n.Explain = layout.Says("%s, one after another and numbered from 0.", n.Summary)
	mount(n, func(data layout.Buffer) (layout.Series, error) {
		_, err := p.decoded()
		return p.newValuesView(n, data, count, func() (valueDecoder, error) { return p.leaf.plainDecoder(data.Data), nil }).plain(), err
	})
}

func (p *pageView) describeValues(n *layout.Node) {
	enc := p.header.encoding
	n.Kind, n.Summary, n.Term = "values", enc.String(), enc.term()
	n.Explain = p.explainValues
	mount(n, func(data layout.Buffer) (layout.Series, error) {
		m, err := p.levels()
		if err != nil {
			return layout.Series{}, err
		}
		if err := p.leaf.suits(enc); err != nil {
			return layout.Series{}, err
		}
		v := p.newValuesView(n, data, m.values(), p.openValues)
		if v.count == 0 {
			return layout.Series{Fill: func(t *layout.Tile) error {
				t.Pad("the page has only nulls")
				return nil
			}}, nil
		}
		switch enc {
		case encDictionary, encPlainDictionary:
			return v.indices()
		case encRLE:
			return v.booleanRuns()
		case encDelta:
			return v.deltas()
		case encDeltaLengths:
			return v.deltaLengths(n, data, "string", v.describeValue)
		case encDeltaStrings:
			return v.deltaStrings()
		case encSplit:
			return v.split()
		default:
			return v.plain(), nil
		}
	})
}

func (p *pageView) openValues() (valueDecoder, error) {
	parts, err := p.parts()
	if err != nil {
		return nil, err
	}
	return p.valueDecoder(&p.header, parts, func() ([]byte, error) { return p.stringBefore(p.header.offset) })
}

func (p *pageView) explainValues(f *layout.Figure) error {
	m, err := p.levels()
	if err != nil {
		return err
	}
	parts, err := p.parts()
	if err != nil {
		return err
	}
	f.Say("%s encoded as %s in %s.", text.Count(m.values(), "value"), p.header.encoding, text.Size(len(parts.values)))
	if m.values() > 0 {
		f.Fact("each", "%.2f bits", 8*float64(len(parts.values))/float64(m.values()))
	}
	if nulls := m.entries - m.values(); nulls > 0 {
		f.Fact("missing", "%s, which only the levels record", text.Count(nulls, "more value"))
	}
	return nil
}

// spell returns a value as JSON.
func (v *valuesView) spell(item int) (value string, err error) {
	err = v.values.with(item, func(window *table.Vector, slot int) { value = table.Spell(v.leaf.field, window, slot, table.Style{}) })
	return value, err
}

func (v *valuesView) itemRows(first, count int) (layout.Rows, error) {
	if !v.header.holdsData() {
		return layout.Rows{}, nil
	}
	return v.valueRows(first, count)
}

// describeValue makes n the node of a value. Callers add to its explanation.
func (v *valuesView) describeValue(n *layout.Node, item int) (err error) {
	n.Label, n.Kind, n.Term = "#"+strconv.Itoa(item), layout.KindValue, v.term
	n.Value, err = v.spell(item)
	value := layout.BriefValue(n.Value)
	if v.leaf.holdsShapes() || v.leaf.variantMetadata != nil {
		value = "stored here"
	}
	n.Rows = func() (layout.Rows, error) { return v.itemRows(item, 1) }
	n.Explain = func(f *layout.Figure) error {
		if !v.header.holdsData() {
			f.Title = "dictionary entry"
			f.Say("Wherever a page of this chunk says %d, `%s` is %s.", item, v.leaf.shownName(), value)
			return nil
		}
		rows, err := n.FindRows()
		f.Title = "value"
		f.Say("%s`%s` is %s.", rows.Opening(), v.leaf.shownName(), value)
		return err
	}
	if err == nil && (v.leaf.holdsShapes() || v.leaf.variantMetadata != nil) {
		return v.unfold(n, item)
	}
	return err
}

// unfold gives nodes to what lies inside a shape, or a part of a variant.
func (v *valuesView) unfold(n *layout.Node, item int) error {
	var data []byte
	var fill func(*layout.Tile, layout.Buffer) error
	if err := v.values.with(item, func(window *table.Vector, slot int) { data = bytes.Clone(window.Bytes.At(slot)) }); err != nil {
		return err
	}
	switch v.leaf.variantMetadata {
	case nil:
		fill = wkb.Describe(n, data)
	case v.leaf:
		fill = variant.DescribeMetadata(n, data)
	default:
		metadata, err := v.metadataOf(item)
		if source.Transient(err) {
			return err
		}
		fill = variant.DescribeValue(n, data, metadata)
	}
	n.Fill = func(t *layout.Tile) error {
		return fill(t, layout.Buffer{Space: t.Span().Space, Base: t.Span().Offset(), Data: data})
	}
	if n.Span.Length() != int64(len(data)) { // it starts with a part of the value before
		n.Open(layout.Block(func() ([]byte, error) { return data, nil }), int64(len(data)), n.Fill)
		n.Fill = nil
	}
	return nil
}

func (v *valuesView) booleans() *smallInts {
	return &smallInts{noun: "bit", role: layout.RoleValue, width: 1, count: v.count, rows: v.itemRows, mean: func(bit uint32) (smallMeaning, error) {
		value := strconv.FormatBool(bit == 1)
		return smallMeaning{value, value, fmt.Sprintf("`%s` is %s", v.leaf.shownName(), value)}, nil
	}}
}

func (v *valuesView) booleanRuns() (layout.Series, error) {
	section, err := booleanRuns(v.data.Data)
	if err != nil {
		return layout.Series{}, err
	}
	runs := v.booleans().prefixedRuns(v.node, v.data.Slice(0, len(section.data)))
	return layout.Series{Trace: runs.Trace, Fill: func(t *layout.Tile) error {
		t.Pad("the writer left it after the runs")
		return runs.Fill(t)
	}}, nil
}

func (v *valuesView) indices() (layout.Series, error) {
	width, err := indexWidth(v.data.Data)
	if err != nil {
		return layout.Series{}, err
	}
	dictionary, err := v.dictionary()
	if err != nil {
		return layout.Series{}, err
	}
	ints := &smallInts{noun: "index", role: layout.RoleIndex, width: width, count: v.count, rows: v.itemRows}
	ints.mean = func(index uint32) (smallMeaning, error) {
		if err := checkIndices([]uint32{index}, dictionary); err != nil {
			return smallMeaning{}, err
		}
		value := table.Spell(v.leaf.field, &dictionary.Values, int(index), table.Style{Bare: v.leaf.field.Notation != nil, Binary: table.Readable})
		return smallMeaning{strconv.Itoa(int(index)), layout.BriefValue(value), "the dictionary has " + layout.BriefValue(value) + " there"}, nil
	}
	ints.follow = func(index uint32) ([]layout.Step, error) {
		page, err := v.chunkView.node.Resolve("dictionary")
		if err != nil {
			return nil, err
		}
		return traceInPage(page, "body", int(index))
	}
	widthNode := &layout.Node{
		Name: "bit_width", Label: "bit width", Kind: layout.KindField, Class: layout.Framing, Term: "dictionary",
		Span: v.data.Span(0, 1), Value: strconv.Itoa(width),
		Explain: layout.Says("Each index takes %s, for a dictionary of %s.", text.Count(width, "bit"), text.Count(dictionary.Values.Len, "entry")),
	}
	runs := ints.runs(v.node, v.data.From(1))
	if width == 0 && len(v.data.Data) == 1 {
		runs = layout.Series{
			Fill:  func(*layout.Tile) error { return nil },
			Trace: func(int) ([]layout.Step, error) { return ints.steps(v.node, v.data.Bit(0), 0) },
		}
	}
	return layout.Series{Trace: runs.Trace, Fill: func(t *layout.Tile) error {
		t.Add(widthNode)
		return runs.Fill(t)
	}}, nil
}
