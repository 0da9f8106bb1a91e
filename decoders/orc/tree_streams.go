package orc

import (
	"cmp"
	"fmt"
	"strconv"

	"strata/decoders/encodings"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// streamView makes the nodes of a stream that holds part of a column's values.
type streamView struct {
	*stripeView
	streamPlan
	*column
	node *layout.Node
	// content is the decoded bytes, and count how many items are in use.
	content layout.Span
	count   int
	// noun is what one item is.
	noun string
}

func (s *stripeView) describeValueStream(n *layout.Node, c *column, st *stream) error {
	if s.tail.columns == nil {
		n.Class, n.Term, n.Summary = layout.Data, st.kind.String(), "of an unknown type"
		n.Explain = layout.Says("Without the file's footer, nothing says what type column %d has.", st.column)
		return nil
	}
	if c == nil {
		return fmt.Errorf("a stream of column %d, which the schema does not have", st.column)
	}
	plan, used, err := s.plan(c, st.kind)
	if err != nil {
		return err
	}
	if !used {
		layout.MarkPadding(n, fmt.Sprintf("a %s column has no use for this stream", c.typeName()))
		n.Label = ""
		return nil
	}
	v := streamView{stripeView: s, streamPlan: plan, column: c, node: n}
	var holds string
	v.noun, holds, n.Class = v.purpose()
	n.Term, n.Summary = st.kind.String(), v.encodingName()
	n.Explain = func(f *layout.Figure) error {
		f.Say("For `%s` in stripe %d: %s.", c.shown.Name, s.stripe.number, holds)
		f.Fact("type", "%s, encoded as %s", c.typeName(), s.encodings[c.id].kind)
		f.Fact("stream", "%s", v.encodingName())
		if c.field.Caveat != "" {
			f.Say("The column %s.", c.field.Caveat)
		}
		return nil
	}
	if plan.unindexed {
		n.Rows = layout.Rows{}.Known()
	}
	n.Mount(func(content layout.Span) (series layout.Series, err error) {
		v.content = content
		// Damage in another stream must not close this one.
		if v.count, err = v.countItems(); source.Transient(err) {
			return series, err
		} else if err != nil {
			v.count = unknownCount
		}
		switch {
		case plan.scheme != 0:
			return v.runs(), nil
		case c.field.Kind == table.Float:
			return v.floats(), nil
		case c.kind == typeDecimal:
			return v.decimals(), nil
		}
		return v.strings(), err
	})
	return nil
}

// purpose says what one item of the stream is, what they all are, and their class.
func (v *streamView) purpose() (noun, holds string, class layout.Class) {
	switch kind, field := v.streamPlan.kind, v.field; {
	case kind == streamPresent:
		return "flag", "one bit for each value, 1 if it is there and 0 if it is null", layout.Levels
	case kind == streamDictionary:
		return "entry", "the bytes of each different string, end to end", layout.Dictionary
	case kind == streamLength && v.unindexed:
		return "length", "the length of each string in the dictionary", layout.Dictionary
	case kind == streamLength && field.Nested():
		return "length", "how many items each " + field.TypeName() + " has", layout.Levels
	case kind == streamLength:
		return "length", "the length of each value in bytes", layout.Levels
	case kind == streamSecondary && field.Kind == table.Decimal:
		return "scale", "how many of each value's digits come after the point", layout.Data
	case kind == streamSecondary:
		return "fraction", "each value's nanoseconds, without their trailing zeros", layout.Data
	case field.Kind == table.Timestamp:
		return "second count", "each value's seconds since the start of 2015", layout.Data
	case field.Kind == table.Union:
		return "tag", "which branch each value takes", layout.Data
	case v.holdsBytes() && v.scheme != 0:
		return "index", "for each value, its number in the dictionary", layout.Data
	case v.holdsBytes():
		return "value", "the bytes of each value, end to end", layout.Data
	}
	return "value", "the values that are not null", layout.Data
}

func (v *streamView) encodingName() string {
	switch {
	case v.bits:
		return "boolean RLE"
	case v.scheme != 0:
		return [...]string{encodings.ByteRLE: "byte RLE", encodings.RLEv1: "RLE v1", encodings.RLEv2: "RLE v2"}[v.scheme]
	case v.field.Kind == table.Float:
		return "IEEE 754"
	case v.field.Kind == table.Decimal:
		return "varints"
	}
	return "bytes"
}

func (v *streamView) countItems() (int, error) {
	switch {
	case v.unindexed:
		return int(min(uint64(v.encodings[v.id].dictionarySize), maxBatchValues)), nil
	case v.streamPlan.kind == streamPresent:
		return v.slotCount(v.column)
	}
	return v.valueCount(v.column)
}

// itemRows returns a Node.Rows for some of the stream's items.
func (v *streamView) itemRows(first, count int) func() (layout.Rows, error) {
	return func() (layout.Rows, error) {
		if v.unindexed || count <= 0 {
			return layout.Rows{}, nil
		}
		rowOf := v.rowOfValue
		if v.streamPlan.kind == streamPresent {
			rowOf = v.rowOfSlot
		}
		from, err := rowOf(v.column, first)
		if err != nil {
			return layout.Rows{}, err
		}
		to, err := rowOf(v.column, first+count-1)
		return layout.Rows{First: v.rows.First + int64(from), Count: int64(to - from + 1)}, err
	}
}

// meaning is what an item stands for: as JSON, in a word, and as the end of a sentence.
type meaning struct{ value, short, sentence string }

func (v *streamView) valueMeaning(value string) meaning {
	return meaning{value, layout.BriefValue(value), fmt.Sprintf("`%s` is %s", v.shown.Name, layout.BriefValue(value))}
}

// mean explains a number of the stream. item is -1 where it stands for several items, which the
// column's other streams then complete differently.
func (v *streamView) mean(number int64, item int) (m meaning, err error) {
	name, bare := "`"+v.shown.Name+"`", strconv.FormatInt(number, 10)
	switch v.noun {
	case "flag":
		if number == 0 {
			return meaning{bare, "null", name + " is null"}, nil
		}
		return meaning{bare, "there", name + " is there"}, nil
	case "length":
		size := text.Count(number, text.Either(v.field.Nested(), "item", "byte"))
		if v.unindexed {
			name = "the dictionary entry"
		}
		return meaning{bare, bare, name + " has " + size}, nil
	case "scale":
		return meaning{bare, bare, fmt.Sprintf("%s has %s after the point", name, text.Count(number, "stored digit"))}, nil
	case "tag":
		if number >= int64(len(v.children)) {
			return m, fmt.Errorf("a value takes branch %d of a union of %d", number, len(v.children))
		}
		branch := v.children[number].typeName()
		return meaning{bare, branch, fmt.Sprintf("%s takes branch %d, a %s", name, number, branch)}, nil
	case "index":
		entry, err := v.dictionaryEntry(number)
		return meaning{bare, layout.BriefValue(entry), fmt.Sprintf("index %d → dictionary → %s", number, layout.BriefValue(entry))}, err
	case "fraction", "second count":
		return v.meanTimestamp(number, item)
	}
	values := []int64{number}
	v.tail.convertInts(v.column, values)
	m = v.valueMeaning(table.SpellInt(v.field, values[0]))
	if v.explain != nil {
		m.sentence += ": " + v.explain(number)
	} else if stored := v.field.ExplainInteger(number); stored != "" {
		m.sentence += ", stored as " + stored
	}
	return m, nil
}

func (v *streamView) dictionaryEntry(index int64) (string, error) {
	if err := checkIndex(index, v.encodings[v.id].dictionarySize); err != nil {
		return "", err
	}
	bytes, err := v.stripeView.content(v.column, streamDictionary)
	if err != nil {
		return "", err
	}
	span, err := v.stringSpan(v.column, bytes, int(index))
	if err != nil {
		return "", err
	}
	return spellString(v.column, span)
}

func (v *streamView) meanTimestamp(number int64, item int) (m meaning, err error) {
	k, err := v.clock(v.column)
	if err != nil {
		return m, err
	}
	bare := strconv.FormatInt(number, 10)
	m = meaning{bare, bare + " s", fmt.Sprintf("%d seconds have passed since 2015-01-01 00:00 in %s", number, k.zone)}
	if v.noun == "fraction" {
		m.short = fmt.Sprint(encodings.NanosOf(number), " ns")
		if m.sentence = "the second has no fraction"; number != 0 {
			m.sentence = fmt.Sprintf("%d packs the digits %d and, in its low three bits, %s to put back: %s",
				number, number>>3, text.Count(number&7+min(number&7, 1), "zero"), m.short)
		}
	}
	if item < 0 {
		return m, nil
	}
	seconds, err1 := v.number(v.column, streamData, item)
	fraction, err2 := v.number(v.column, streamSecondary, item)
	if err := cmp.Or(err1, err2); source.Transient(err) {
		return m, err
	} else if err == nil {
		moment := &table.Vector{Len: 1, Ints: []int64{seconds}}
		k.convert(moment, []int64{fraction})
		m.sentence += ". With the seconds of DATA and the nanoseconds of SECONDARY together, " + v.valueMeaning(table.Spell(v.field, moment, 0, table.Style{})).sentence
	}
	return m, nil
}

// describeItem makes n the node of an item, or of one that repeats count times.
func (v *streamView) describeItem(n *layout.Node, m meaning, first, count int) {
	if n.Kind, n.Value, n.Term, n.Rows = layout.KindValue, m.value, v.node.Term, v.itemRows(first, count); m.short != layout.BriefValue(m.value) {
		n.Summary = m.value + " → " + m.short
	}
	if _, err := strconv.Atoi(n.Name); err == nil {
		n.Label = "#" + n.Name
	}
	n.Explain = func(f *layout.Figure) error {
		rows, err := n.FindRows()
		if f.Title = v.noun; v.streamPlan.kind == streamDictionary {
			f.Say("Wherever this stripe's DATA says %d, %s.", first, m.sentence)
		} else {
			f.Say("%s%s.", rows.Opening(), m.sentence)
		}
		return err
	}
}

func (v *streamView) traceByName(item int) ([]layout.Step, error) {
	return v.node.ItemStep(item, layout.RoleValue)
}

func (v *streamView) floats() layout.Series {
	width := int64(v.field.Bits / 8)
	whole := min(v.count, int(v.content.Length()/width))
	return layout.Series{Trace: v.traceByName, Fill: func(t *layout.Tile) error {
		t.Pad(surplus)
		layout.Array{First: v.content.Space.Span(v.content.Offset(), width), Length: whole, Build: func(n *layout.Node, item int) error {
			data, err := n.Span.Head(width)
			if err != nil {
				return err
			}
			value := &table.Vector{Len: 1}
			encodings.Floats(value.ExtendFloats(1), data, int(width))
			v.describeItem(n, v.valueMeaning(table.Spell(v.field, value, 0, table.Style{})), item, 1)
			n.Also(func(f *layout.Figure) error {
				table.ExplainFloat(f, data)
				return nil
			})
			return nil
		}}.Splice(t)
		if whole < v.count && v.count != unknownCount {
			return encodings.ErrShort
		}
		return nil
	}}
}

type itemState struct {
	next int64
	done int
}

// endToEnd is a series of items that lie end to end. size measures the one at an offset of the content.
func (v *streamView) endToEnd(size func(offset int64, item int) (int64, error), build func(n *layout.Node, item int) error) layout.Series {
	sequence := &layout.Sequence[itemState]{
		Span: v.content, Leftover: layout.Padding(surplus),
		Next: func(s *itemState) (int64, error) {
			if s.done == v.count || v.count == unknownCount && s.next == v.content.Length() {
				return -1, nil
			}
			length, err := size(s.next, s.done)
			if err == nil && (length < 0 || length > v.content.Length()-s.next) {
				err = encodings.ErrShort
			}
			s.next, s.done = s.next+length, s.done+1
			return v.content.Start + 8*s.next, err
		},
		Build: func(n *layout.Node, item int, _, _ *itemState) error { return build(n, item) },
	}
	return layout.Series{Trace: v.traceByName, Fill: func(t *layout.Tile) error {
		sequence.Splice(t)
		return nil
	}}
}

func (v *streamView) strings() layout.Series {
	lengths, err := v.index(v.column, streamLength, 0)
	size := func(_ int64, item int) (int64, error) {
		if err != nil {
			return 0, err
		}
		return lengths.at(item)
	}
	return v.endToEnd(size, func(n *layout.Node, item int) error {
		value, err := spellString(v.column, n.Span)
		v.describeItem(n, v.valueMeaning(value), item, 1)
		n.Also(func(f *layout.Figure) error {
			head, err := n.Span.Head(8)
			if f.Fact("length", "%s, as item %s of LENGTH says", text.Count(n.Span.Length(), "byte"), text.Number(item)); v.field.Kind == table.String {
				f.Draw(layout.LetterStrip(head))
			}
			return err
		})
		return err
	})
}

func (v *streamView) decimals() layout.Series {
	size := func(offset int64, _ int) (int64, error) {
		data, err := v.content.Space.Read(v.content.Offset()+offset, min(encodings.MaxBigVarint, v.content.Length()-offset))
		if err != nil {
			return 0, err
		}
		length, err := encodings.VarintEnd(data)
		return int64(length), err
	}
	return v.endToEnd(size, func(n *layout.Node, item int) error {
		varint, err1 := n.Span.Head(encodings.MaxBigVarint)
		scale, err2 := v.number(v.column, streamSecondary, item)
		if err := cmp.Or(err1, err2); err != nil {
			return err
		}
		value := &table.Vector{Len: 1}
		if err := v.appendDecimal(value, varint, scale); err != nil {
			return err
		}
		v.describeItem(n, v.valueMeaning(table.Spell(v.field, value, 0, table.Style{})), item, 1)
		n.Also(func(f *layout.Figure) error {
			f.Say("This zigzag varint holds the digits %s, and SECONDARY puts the point %s from the right.", encodings.BigVarint(varint), text.Count(scale, "place"))
			f.Draw(layout.VarintStrip(varint))
			return nil
		})
		return nil
	})
}
