package variant

import (
	"fmt"
	"strconv"
	"strings"

	"encoding/json/jsontext"

	"strata/decoders/jsonwalk"
	"strata/decoders/record"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

const metadataTerm, valueTerm = "variant metadata", "variant"

// Members may lie in any order, so all their claims are made at once.
const mostNodes = 1 << 16

var errTooMany = layout.Unsupported("only the first 65,536 members or keys have nodes")

func headerNode(data layout.Buffer, summary, says string, fields ...layout.BitField) *layout.Node {
	n := record.Field("header", data.Slice(0, 1), "", says, func(f *layout.Figure, b []byte) { f.Draw(layout.FieldStrip(b, fields...)) })
	n.Kind, n.Summary, n.Term = "header", summary, valueTerm
	return n
}

func drawNumber(f *layout.Figure, data []byte) {
	f.Draw(layout.LittleEndianStrip(data, strconv.Itoa(numbers{data, 0, len(data)}.at(0))))
}

func numberNode(name string, data layout.Buffer, says string) *layout.Node {
	value := strconv.Itoa(numbers{data.Data, 0, len(data.Data)}.at(0))
	n := record.Field(name, data, value, fmt.Sprintf(says, value), drawNumber)
	n.Term = valueTerm
	return n
}

// addNumbers claims a list of numbers. says explains one.
func addNumbers(t *layout.Tile, name string, data layout.Buffer, list numbers, count int, says func(i int) string) {
	t.Add(&layout.Node{
		Name: name, Label: layout.Spaced(name), Kind: "list", Class: layout.Framing, Term: valueTerm, Span: data.Span(list.start, list.end(count)),
		Summary: text.Count(count, "item"), Explain: layout.Says("%s of %s each.", text.Count(count, "number"), text.Count(list.width, "byte")),
		Fill: func(t *layout.Tile) error {
			layout.Array{First: data.Span(list.start, list.end(1)), Length: count, Build: func(n *layout.Node, i int) error {
				n.Kind, n.Term, n.Value, n.Label = layout.KindField, valueTerm, strconv.Itoa(list.at(i)), "["+n.Name+"]"
				n.Explain = record.Explain(says(i), data.Data[list.end(i):list.end(i+1)], drawNumber)
				return nil
			}}.Splice(t)
			return nil
		},
	})
}

func sayOffset(list numbers, count int, noun string) func(int) string {
	return func(i int) string {
		if i == count {
			return fmt.Sprintf("The last offset gives the size of all the %ss: %s.", noun, text.Count(list.at(i), "byte"))
		}
		return fmt.Sprintf("Counted from the end of the offsets, %s %d starts at byte %d.", noun, i, list.at(i))
	}
}

// DescribeMetadata gives a summary to n, whose content is data, and returns what claims that.
func DescribeMetadata(n *layout.Node, data []byte) func(*layout.Tile, layout.Buffer) error {
	m, err := readMetadata(data)
	if n.Term = metadataTerm; err != nil {
		return func(*layout.Tile, layout.Buffer) error { return err }
	}
	n.Summary = text.Count(m.count, "key")
	n.Also(layout.Says("It lists the %s that this variant's objects refer to by number.", n.Summary))
	return m.fill
}

func (m *Metadata) fill(t *layout.Tile, data layout.Buffer) error {
	order, width := [2]string{"unsorted", "sorted"}[m.data[0]>>4&1], text.Count(m.offsets.width, "byte")
	t.Pad("no key uses it")
	t.Add(headerNode(data, "version 1, "+order, "Says that the keys are "+order+", and that each number takes "+width+".",
		layout.Field(2, width), layout.Field(1, ""), layout.Field(1, order), layout.Marked(4, "version 1")))
	t.Add(numberNode("count", data.Slice(1, m.offsets.start), "The number of keys is %s."))
	if m.keys <= len(m.data) {
		addNumbers(t, "offsets", data, m.offsets, m.count+1, sayOffset(m.offsets, m.count, "key"))
	}
	for i := range m.count {
		if i == mostNodes {
			return errTooMany
		}
		key, err := m.key(i)
		if err != nil {
			return err
		}
		from := m.keys + m.offsets.at(i)
		t.Lazy("key_"+strconv.Itoa(i), data.Span(from, from+len(key)), func(n *layout.Node) error {
			n.Label, n.Kind, n.Term, n.Value = layout.Spaced(n.Name), layout.KindValue, metadataTerm, table.Quote(string(key))
			n.Explain = record.Explain(fmt.Sprintf("Wherever this variant says key %d, it means %s.", i, layout.BriefValue(n.Value)), key, record.Letters)
			return nil
		})
	}
	return nil
}

// DescribeValue is DescribeMetadata for a value. metadata is nil where it is not known, and keys then show as numbers.
func DescribeValue(n *layout.Node, data, metadata []byte) func(*layout.Tile, layout.Buffer) error {
	view, err := valueView{}, error(nil)
	if metadata != nil {
		view.metadata, err = readMetadata(metadata)
	}
	if n.Term = valueTerm; err == nil {
		err = view.scan(data)
	}
	if err != nil {
		return func(*layout.Tile, layout.Buffer) error { return err }
	}
	n.Summary = view.summary()
	n.Also(layout.Says("As a variant, that is %s.", n.Summary))
	return view.fill
}

type valueView struct {
	value
	metadata Metadata
	depth    int
}

func (v *valueView) summary() string {
	const mostSpelled = 64 << 10
	if len(v.data) <= mostSpelled || v.primitive != nil {
		if spelled, err := (&speller{metadata: v.metadata, limit: 4 * mostSpelled}).append(nil, &v.value, 0); err == nil {
			return text.Brief(string(spelled), 200)
		}
	}
	if v.isObject() {
		return "an object of " + text.Count(v.count, "key")
	}
	return "an array of " + text.Count(v.count, "item")
}

func (v *valueView) fill(t *layout.Tile, data layout.Buffer) error {
	if t.Pad("nothing in the variant points at it"); v.primitive != nil {
		v.fillPrimitive(t, data)
		return nil
	} else if v.depth == maxDepth {
		return fmt.Errorf("the variant is nested past the limit of %d levels", maxDepth)
	}
	size, offsets := text.Either(v.keys.start > 2, "large", "small"), fmt.Sprintf("%d-byte offsets", v.starts.width)
	noun, fields := "array", []layout.BitField{layout.Field(3, ""), layout.Field(1, size)}
	if v.isObject() {
		noun, fields = "object", []layout.BitField{layout.Field(1, ""), layout.Field(1, size), layout.Field(2, fmt.Sprintf("%d-byte keys", v.keys.width))}
		addNumbers(t, "keys", data, v.keys, v.count, func(i int) string {
			return fmt.Sprintf("Member %d has key %d of the metadata, which is %s.", i, v.keys.at(i), v.name(i))
		})
	}
	t.Add(headerNode(data, noun, "The lowest two bits announce an "+noun+". The others say how wide its count and its other numbers are.",
		append(fields, layout.Field(2, offsets), layout.Marked(2, noun))...))
	t.Add(numberNode("count", data.Slice(1, v.keys.start), "The number of members is %s."))
	addNumbers(t, "offsets", data, v.starts, v.count+1, sayOffset(v.starts, v.count, "member"))
	for i := range v.count {
		if i == mostNodes {
			return errTooMany
		}
		member := valueView{metadata: v.metadata, depth: v.depth + 1}
		start, err := v.member(i, &member.value)
		if err != nil {
			return err
		}
		bytes := data.Slice(start, start+len(member.data))
		t.Lazy(strconv.Itoa(i), bytes.Whole(), func(n *layout.Node) error {
			n.Label, n.Kind, n.Term, n.Summary = v.name(i), "member", valueTerm, member.summary()
			n.Explain = layout.Says("Member %s is %s.", n.Label, layout.BriefValue(n.Summary))
			n.Fill = func(t *layout.Tile) error { return member.fill(t, bytes) }
			return nil
		})
	}
	return nil
}

func (v *valueView) name(member int) string {
	if !v.isObject() {
		return fmt.Sprintf("[%d]", member)
	}
	if key, err := v.metadata.key(v.keys.at(member)); err == nil {
		return table.Quote(string(key))
	}
	return fmt.Sprint("key ", v.keys.at(member))
}

func (v *valueView) fillPrimitive(t *layout.Tile, data layout.Buffer) {
	p, payload := v.primitive, data.Slice(v.body, len(v.data))
	if p == &shortString {
		length := text.Count(len(payload.Data), "byte")
		t.Add(headerNode(data, p.name+" of "+length, "The lowest two bits announce a short string, and the others give its length.", layout.Field(6, length), layout.Marked(2, p.name)))
	} else {
		t.Add(headerNode(data, p.name, "The lowest two bits announce a primitive, and the others name it: "+p.name+".", layout.Marked(6, p.name), layout.Field(2, "primitive")))
	}
	switch p.prefix {
	case 1:
		t.Add(numberNode("scale", data.Slice(1, v.body), "The number of digits after the point is %s."))
	case 4:
		t.Add(numberNode("length", data.Slice(1, v.body), "The number of bytes that follow is %s."))
	}
	if p.size == 0 {
		return
	}
	n := &layout.Node{Name: "value", Kind: layout.KindValue, Term: valueTerm, Span: payload.Whole(), Value: string(new(speller).appendPrimitive(nil, &v.value))}
	n.Explain = record.Explain(fmt.Sprintf("The %s is %s.", p.name, layout.BriefValue(n.Value)), payload.Data, func(f *layout.Figure, b []byte) {
		switch {
		case p.field.Kind == table.Float:
			table.ExplainFloat(f, b)
		case p.field.Kind == table.String:
			record.Letters(f, b)
		case p.size > 0 && p.size <= 8:
			f.Draw(layout.LittleEndianStrip(b, strconv.FormatInt(signed(b), 10)))
			if meaning := p.field.ExplainInteger(signed(b)); meaning != "" && !p.field.OwnScale {
				f.Fact("stored", "%s", meaning)
			}
		}
	})
	t.Add(n)
}

// MetadataText lists the keys, for Field.Notation.
func MetadataText(data []byte) (string, bool) {
	m, err := readMetadata(data)
	keys := make([]string, m.count)
	for i := 0; i < m.count && err == nil; i++ {
		var key []byte
		key, err = m.key(i)
		keys[i] = string(key)
	}
	return "keys (" + strings.Join(keys, ", ") + ")", err == nil
}

// ValueText spells as much of a value as can be without its metadata, for Field.Notation.
func ValueText(data []byte) (string, bool) {
	var view valueView
	if view.scan(data) != nil {
		return "", false
	}
	return view.summary(), true
}

// Member returns the node below n, a value's, of the part that a dotted path names, as far as that can be followed.
func Member(n *layout.Node, within string) (*layout.Node, error) {
	for child, err := range n.Children() {
		if err != nil {
			return n, err
		}
		key, err := jsontext.AppendUnquote(nil, []byte(child.Label))
		if rest, leads := jsonwalk.PathBelow(within, string(key)); err == nil && leads {
			if rest == "" {
				return child, nil
			}
			return Member(child, rest)
		}
	}
	return n, nil
}
