package orc

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"strata/decoders/protobuf"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// annotator adds to protobuf nodes what takes ORC to know: typed statistics, links and names.
// Each field but file is set only where it applies.
type annotator struct {
	file   *file
	footer *footer
	script *postscript
	stripe *stripeView
	// column is the one that an index is about. Elsewhere, position tells.
	column *column
}

func (a annotator) fill(t *layout.Tile, of *message) error {
	if t.Span().Length() > maxMetadataSize {
		return errTooLarge
	}
	return protobuf.Tree{Annotate: a.annotate}.Fill(t, of)
}

func (a annotator) columnAt(v *protobuf.Value) *column {
	if a.column != nil || a.footer == nil {
		return a.column
	}
	return a.footer.column(max(v.IndexIn("statistics"), v.IndexIn("col_stats"), v.IndexIn("types"), v.IndexIn("columns")))
}

func (a annotator) annotate(n *layout.Node, v *protobuf.Value) {
	c, name := a.columnAt(v), v.Of.Name
	switch {
	case n.Kind == "struct":
		a.annotateMessage(n, v, c)
	case v.Owner == &stripeInformationIDL && name == "offset":
		n.Link = a.file.root.LinkTo(v.Int(), kindStripe)
	case v.Owner == &postscriptIDL && name == "footer_length":
		n.Link = a.file.root.LinkTo(a.script.footer.offset, kindFooter)
	case v.Owner == &postscriptIDL && name == "metadata_length" && v.Uint > 0:
		n.Link = a.file.root.LinkTo(a.script.metadata.offset, kindFooter)
	case v.Owner == &userMetadataIDL && name == "value":
		parseProperty(new(protobuf.Reader), v.In.Bytes).Describe(n)
	case v.Owner == &bloomIDL && n.Kind == layout.KindBitset:
		describeBloom(n, v.In.Bytes)
	case c == nil:
	case v.Owner == &rowIndexEntryIDL && v.Index >= 0:
		a.stripe.describePosition(n, c, v.In.In, v.Index)
	case v.Owner == &dateStatisticsIDL && c.kind == typeDate:
		days := []int64{v.Signed()}
		a.footer.convertInts(c, days)
		n.Value = table.SpellInt(c.field, days[0])
	case v.Owner == &timestampStatisticsIDL && c.field.Kind == table.Timestamp && strings.HasSuffix(name, "_utc"):
		moment := &table.Vector{Len: 1}
		a.footer.appendMillis(moment, v.Signed(), 0)
		n.Value = table.Spell(c.field, moment, 0, table.Style{})
	}
}

func (a annotator) annotateMessage(n *layout.Node, v *protobuf.Value, c *column) {
	var r protobuf.Reader
	if of := v.Of.Message; c != nil && v.Index >= 0 && (of == &statisticsIDL || of == &typeIDL || of == &encodingIDL) {
		n.Label, n.Column = n.Label+" "+c.shown.Name, &c.shown
	}
	switch v.Of.Message {
	case &stripeInformationIDL:
		info := parseStripeInfo(&r, v.Bytes)
		n.Label, n.Link = fmt.Sprint("stripe ", v.Index), a.file.root.LinkTo(info.index.offset, kindStripe)
		n.Summary = fmt.Sprintf("%s at %s", text.Count(info.rows.Count, "row"), text.Number(info.index.offset))
	case &stripeStatisticsIDL:
		n.Label = fmt.Sprint("stripe ", v.Index)
	case &userMetadataIDL:
		property := parseProperty(&r, v.Bytes)
		n.Label = property.Key
		property.Describe(n)
	case &encodingIDL:
		n.Summary = encodingKind(r.Find(v.Bytes, 1).Uint).String()
	case &streamIDL:
		if a.stripe != nil && v.In == nil && v.Index < len(a.stripe.streams) {
			st := &a.stripe.streams[v.Index]
			if n.Label, n.Summary = a.stripe.streamName(st), text.Size(st.length); st.length > 0 {
				n.Link = a.file.root.LinkTo(st.offset, kindStream)
			}
		}
	case &bloomIDL:
		n.Label, n.Rows = fmt.Sprint("row group ", v.Index), a.stripe.groupRows(v.Index).Known()
		describeBloom(n, v.Bytes)
	case &rowIndexEntryIDL:
		if c != nil {
			a.stripe.describeEntry(n, c, v)
		}
	case &typeIDL:
		if c != nil {
			n.Summary = c.typeName()
		}
	case &statisticsIDL:
		if c != nil {
			n.Summary, n.Term = a.footer.parseStatistics(c, v.Bytes).describe(c), "statistics"
		}
	}
}

func (s *stripeView) describeEntry(n *layout.Node, c *column, entry *protobuf.Value) {
	rows := s.groupRows(entry.Index)
	n.Label, n.Term, n.Rows = fmt.Sprint("row group ", entry.Index), "row index", rows.Known()
	n.Summary = s.tail.parseStatistics(c, new(protobuf.Reader).Find(entry.Bytes, 2).Bytes).describe(c)
	n.Explain = layout.Says("Where %s start in each stream of `%s`, and what they hold: %s.", rows, c.shown.Name, n.Summary)
	plans, _ := s.plans(c) // with no plans there is just no link
	if positions, ok := s.positions(c, plans, entryPositions(entry.Bytes)); ok && len(plans) > 0 {
		main := max(slices.IndexFunc(plans, func(p streamPlan) bool { return p.kind != streamPresent }), 0)
		n.Link = s.linkTo(c, plans[main], positions[main])
	}
}

// describePosition says what one number of an entry's positions is, and links it to its run.
func (s *stripeView) describePosition(n *layout.Node, c *column, entry *protobuf.Value, index int) {
	plans, _ := s.plans(c) // with no plans the number stays bare
	positions, ok := s.positions(c, plans, entryPositions(entry.Bytes))
	for i := 0; ok && i < len(plans); i++ {
		var names []string
		for name := range s.slots(plans[i], new(position)) {
			names = append(names, name)
		}
		if index >= len(names) {
			index -= len(names)
			continue
		}
		n.Label, n.Term, n.Link = plans[i].kind.String()+" "+names[index], "row index", s.linkTo(c, plans[i], positions[i])
		n.Explain = layout.Says(map[string]string{
			"chunk":  "To reach %s in %s, go to the chunk at byte %s of the stream.",
			"offset": "To reach %s in %s, pass over %s bytes of decoded data.",
			"skip":   "To reach %s in %s, drop the first %s values that the runs yield from there.",
			"bit":    "To reach %s in %s, drop the first %s bits of the next byte.",
		}[names[index]], layout.Rows{First: s.groupRows(entry.Index).First, Count: 1}, plans[i].kind, n.Value)
		return
	}
}

// linkTo leads to the run, or the value, at which a position lies.
func (s *stripeView) linkTo(c *column, plan streamPlan, p position) func() (*layout.Node, error) {
	at := s.find(c, plan.kind)
	if at.length == 0 {
		return nil
	}
	return func() (*layout.Node, error) {
		n, err := s.streamNode(c, plan.kind)
		if err != nil || p.chunk == at.length {
			return n, err
		}
		offset := at.offset + p.chunk
		if n.Opens != nil {
			placed, err := s.decoded(at).place(offset)
			if err != nil {
				return nil, err
			}
			offset = placed.decoded.offset + p.inside
		}
		return n.Descend(n.Inside(), 8*offset, func(n *layout.Node) bool { return n.Kind == "run" })
	}
}

func describeBloom(n *layout.Node, filter []byte) {
	hashes, bitset := parseBloom(filter)
	size, set := 8*len(bitset), 0
	for _, b := range bitset {
		set += bits.OnesCount8(b)
	}
	if n.Term = "bloom filter"; size == 0 {
		n.Summary, n.Explain = "an old layout", layout.Says("A bloom filter from before the layout was settled, which readers ignore.")
		return
	}
	falseHits := text.Percent(int64(math.Ceil(1e9*math.Pow(float64(set)/float64(size), float64(hashes)))), 1e9)
	n.Summary = fmt.Sprintf("%s full, %s false hits", text.Percent(set, size), falseHits)
	n.Explain = func(f *layout.Figure) error {
		f.Say("Each value of the row group sets %d of these %s. If any of a value's bits is clear, it is absent.", hashes, text.Count(size, "bit"))
		f.Fact("size", "%s", text.Size(size/8))
		f.Fact("bits set", "%s of %s (%s)", text.Number(set), text.Number(size), text.Percent(set, size))
		f.Fact("false positives", "%s of absent values would pass", falseHits)
		return nil
	}
}
