package parquet

import (
	"fmt"
	"strconv"
	"sync"

	"strata/decoders/encodings"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// replay gives random access to values that can only be decoded in order, a window at a time.
type replay struct {
	count   int
	open    func() (valueDecoder, error)
	convert func(*table.Vector, int)

	mu     sync.Mutex
	decode valueDecoder
	first  int
	window table.Vector
}

// with calls use on the window that holds an item.
func (r *replay) with(item int, use func(v *table.Vector, slot int)) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if item >= r.count {
		return encodings.ErrShort
	}
	// After a failure, values are taken singly, so that those before the damage still show.
	for _, size := range []int{1024, 1} {
		if err = r.seek(item, size); err == nil {
			use(&r.window, item-r.first)
			return nil
		}
		r.decode = nil
	}
	return err
}

func (r *replay) seek(item, size int) (err error) {
	if r.decode == nil || item < r.first {
		r.first, r.window.Len = 0, 0
		if r.decode, err = r.open(); err != nil {
			return err
		}
	}
	for item >= r.first+r.window.Len {
		r.first += r.window.Len
		r.window.Reset()
		r.window.Len = min(size, r.count-r.first)
		if err := r.decode(&r.window, r.window.Len); err != nil {
			return err
		}
		if r.convert != nil {
			r.convert(&r.window, 0)
		}
	}
	return nil
}

func (r *replay) int(item int) (n int64, err error) {
	err = r.with(item, func(v *table.Vector, slot int) { n = v.Ints[slot] })
	return n, err
}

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
	mount(n, func(data layout.Buffer) (series, error) {
		_, err := p.decoded()
		return p.newValuesView(n, data, count, func() (valueDecoder, error) { return p.leaf.plainDecoder(data.Data), nil }).plain(), err
	})
}

func (p *pageView) describeValues(n *layout.Node) {
	enc := p.header.encoding
	n.Kind, n.Summary, n.Term = "values", enc.String(), enc.term()
	n.Explain = p.explainValues
	mount(n, func(data layout.Buffer) (series, error) {
		m, err := p.levels()
		if err != nil {
			return series{}, err
		}
		if err := p.leaf.suits(enc); err != nil {
			return series{}, err
		}
		v := p.newValuesView(n, data, m.values(), p.openValues)
		if v.count == 0 {
			return series{fill: func(t *layout.Tile) error {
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

// describeValue makes n the node of a value. Callers extend its Explain with also.
func (v *valuesView) describeValue(n *layout.Node, item int) (err error) {
	n.Label, n.Kind, n.Term = "#"+strconv.Itoa(item), layout.KindValue, v.term
	n.Value, err = v.spell(item)
	value := briefValue(n.Value)
	n.Rows = func() (layout.Rows, error) { return v.itemRows(item, 1) }
	n.Explain = func(f *layout.Figure) error {
		if !v.header.holdsData() {
			f.Title = "dictionary entry"
			f.Say("Wherever a page of this chunk says %d, `%s` is %s.", item, v.leaf.shownName(), value)
			return nil
		}
		rows, err := n.FindRows()
		f.Title = "value"
		f.Say("%s`%s` is %s.", inRows(rows), v.leaf.shownName(), value)
		return err
	}
	return err
}

func briefValue(value string) string { return text.Brief(value, 120) }

// also adds to a node's explanation.
func also(n *layout.Node, more func(*layout.Figure) error) {
	first := n.Explain
	n.Explain = func(f *layout.Figure) error {
		if err := first(f); err != nil {
			return err
		}
		return more(f)
	}
}

func (v *valuesView) booleans() *smallInts {
	return &smallInts{noun: "bit", role: layout.RoleValue, width: 1, count: v.count, rows: v.itemRows, mean: func(bit uint32) (smallMeaning, error) {
		value := strconv.FormatBool(bit == 1)
		return smallMeaning{value, value, fmt.Sprintf("`%s` is %s", v.leaf.shownName(), value)}, nil
	}}
}

func (v *valuesView) booleanRuns() (series, error) {
	section, err := booleanRuns(v.data.Data)
	if err != nil {
		return series{}, err
	}
	runs := v.booleans().prefixedRuns(v.node, v.data.Slice(0, len(section.data)))
	return series{trace: runs.trace, fill: func(t *layout.Tile) error {
		t.Pad("the writer left it after the runs")
		return runs.fill(t)
	}}, nil
}

func (v *valuesView) indices() (series, error) {
	width, err := indexWidth(v.data.Data)
	if err != nil {
		return series{}, err
	}
	dictionary, err := v.dictionary()
	if err != nil {
		return series{}, err
	}
	ints := &smallInts{noun: "index", role: layout.RoleIndex, width: width, count: v.count, rows: v.itemRows}
	ints.mean = func(index uint32) (smallMeaning, error) {
		if err := checkIndices([]uint32{index}, dictionary); err != nil {
			return smallMeaning{}, err
		}
		value := table.Spell(v.leaf.field, &dictionary.Values, int(index), table.Style{})
		return smallMeaning{strconv.Itoa(int(index)), briefValue(value), "the dictionary has " + briefValue(value) + " there"}, nil
	}
	ints.follow = func(index uint32) ([]layout.Step, error) {
		return traceChild(v.chunkView.node, "dictionary/body", int(index))
	}
	widthNode := &layout.Node{
		Name: "bit_width", Label: "bit width", Kind: layout.KindField, Class: layout.Framing, Term: "dictionary",
		Span: v.data.Span(0, 1), Value: strconv.Itoa(width),
		Explain: layout.Says("Each index takes %s, for a dictionary of %s.", text.Count(width, "bit"), text.Count(dictionary.Values.Len, "entry")),
	}
	runs := ints.runs(v.node, v.data.From(1))
	if width == 0 && len(v.data.Data) == 1 {
		runs = series{
			fill:  func(*layout.Tile) error { return nil },
			trace: func(int) ([]layout.Step, error) { return ints.steps(v.node, v.data.Bit(0), 0) },
		}
	}
	return series{trace: runs.trace, fill: func(t *layout.Tile) error {
		t.Add(widthNode)
		return runs.fill(t)
	}}, nil
}
