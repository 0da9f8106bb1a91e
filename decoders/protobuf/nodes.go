package protobuf

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"strata/decoders/encodings"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// MessageType names the fields of a message, as its .proto file does.
type MessageType struct {
	Name string
	// Fields is searched by number.
	Fields []FieldType
}

// FieldType describes a field.
type FieldType struct {
	Number int
	Name   string
	// Doc completes "The field is …".
	Doc      string
	Message  *MessageType
	Enum     []string
	Form     Form
	Repeated bool
}

// Form says how to read a field that is neither a message nor an enum.
type Form uint8

// The forms. The wire type tells the first two apart.
const (
	UintOrBytes Form = iota
	Int
	Sint
	Bool
	Double
	Text
	// Packed is varints that may share one tag.
	Packed
	// Bitset is bits, however many occurrences they are spread over.
	Bitset
)

// Value is a field or packed element on its way to being a node, for a Tree's Annotate to refine.
type Value struct {
	Field
	// In is the enclosing field; nil at the top.
	In *Value
	// Owner is the message that has this field, and Of its description there.
	Owner *MessageType
	Of    FieldType
	// Index is the position among a repeated field's values, or -1.
	Index int
}

// IndexIn returns the position within the enclosing repeated field of a name, or -1.
func (v *Value) IndexIn(name string) int {
	for ; v != nil; v = v.In {
		if v.Index >= 0 && v.Of.Name == name {
			return v.Index
		}
	}
	return -1
}

// Tree makes a node of every field, known or not.
type Tree struct {
	// Annotate may add what only the format knows: typed values, links and labels.
	Annotate func(*layout.Node, *Value)
}

// Fill claims the fields of the message that is all of a tile.
func (tree Tree) Fill(t *layout.Tile, of *MessageType) error {
	data, err := t.Span().Load()
	if err != nil {
		return err
	}
	return tree.fillMessage(t, data, of, nil)
}

func (m *MessageType) field(number int) FieldType {
	for _, f := range m.Fields {
		if f.Number == number {
			return f
		}
	}
	return FieldType{}
}

func (tree Tree) fillMessage(t *layout.Tile, data layout.Buffer, of *MessageType, in *Value) error {
	var r Reader
	var run []Field // consecutive occurrences of one field
	counts := map[int]int{}
	flush := func() {
		if len(run) > 0 {
			tree.claim(t, data, run, Value{In: in, Owner: of, Of: of.field(run[0].Number), Index: counts[run[0].Number]})
			counts[run[0].Number] += len(run)
		}
		run = nil
	}
	for f := range r.Fields(data.Data) {
		if len(run) > 0 && run[0].Number != f.Number {
			flush()
		}
		run = append(run, f)
	}
	flush()
	return r.Err
}

// claim makes one node of a field, or of a list of its consecutive occurrences. shared is what
// they have in common, with the first one's index.
func (tree Tree) claim(t *layout.Tile, data layout.Buffer, run []Field, shared Value) {
	name := cmp.Or(shared.Of.Name, "field_"+strconv.Itoa(run[0].Number))
	t.Lazy(name, data.Span(run[0].Start, run[len(run)-1].End), func(n *layout.Node) error {
		v := shared
		if v.Field, v.Index = run[0], -1; v.Of.Form == Bitset {
			n.Kind, n.Term, n.Summary = layout.KindBitset, "protobuf", "bits"
			tree.Annotate(n, &v)
			return nil
		}
		if len(run) == 1 && !v.Of.Repeated {
			tree.describe(n, data, &v)
			return nil
		}
		n.Kind, n.Term, n.Summary = "list", "protobuf", text.Count(len(run), "item")
		n.Explain = layout.Says("%s: %s, each stored with its own tag.", says(&v), n.Summary)
		n.Fill = func(t *layout.Tile) error {
			for i, f := range run {
				t.Lazy(strconv.Itoa(shared.Index+i), data.Span(f.Start, f.End), func(n *layout.Node) error {
					item := shared
					item.Field, item.Index, n.Label = f, shared.Index+i, "["+n.Name+"]"
					tree.describe(n, data, &item)
					return nil
				})
			}
			return nil
		}
		return nil
	})
}

func (tree Tree) describe(n *layout.Node, data layout.Buffer, v *Value) {
	n.Kind, n.Term = layout.KindField, "protobuf"
	n.Explain = func(f *layout.Figure) error {
		f.Say("%s: %s.", says(v), text.Brief(n.Gist(), 80))
		f.Draw(strip(data.Data, v))
		if v.Type == protowire.VarintType && v.Of.Form == Sint {
			f.Fact("zigzag", "%d stands for %d", v.Uint, v.Signed())
		}
		return nil
	}
	body := data.Slice(v.Body, v.End)
	switch isBytes := v.Type == protowire.BytesType; {
	case isBytes && v.Of.Message != nil:
		n.Kind, n.Summary = "struct", v.Of.Message.Name
		n.Fill = func(t *layout.Tile) error {
			t.Add(headerNode(data, v))
			return tree.fillMessage(t, body, v.Of.Message, v)
		}
	case isBytes && v.Of.Form == Packed:
		n.Kind, n.Summary = "list", text.Brief(strings.Trim(fmt.Sprint(new(Reader).Ints(nil, v.Field)), "[]"), 80)
		n.Fill = func(t *layout.Tile) error {
			t.Add(headerNode(data, v))
			return tree.fillPacked(t, body, v)
		}
	default:
		n.Value, n.Summary = spell(v)
	}
	tree.Annotate(n, v)
}

func (tree Tree) fillPacked(t *layout.Tile, body layout.Buffer, list *Value) error {
	for index, at := 0, 0; at < len(body.Data); index++ {
		number, end, err := encodings.Uvarint(body.Data, at)
		if err != nil {
			return err
		}
		item := &Value{Uint: number, Start: at, Body: at, End: end, In: list, Owner: list.Owner, Of: list.Of, Index: index}
		t.Lazy(strconv.Itoa(index), body.Span(at, end), func(n *layout.Node) error {
			n.Label = "[" + n.Name + "]"
			tree.describe(n, body, item)
			return nil
		})
		at = end
	}
	return nil
}

func spell(v *Value) (value, summary string) {
	switch isNumber := v.Type == protowire.VarintType || v.Type == protowire.Fixed64Type; {
	case !isNumber && v.Of.Form == Text:
		return table.Quote(string(v.Bytes)), ""
	case !isNumber:
		return table.SpellBytes(v.Bytes)
	case v.Of.Enum != nil:
		name := text.EnumName(v.Of.Enum, v.Uint)
		return table.Quote(name), name
	case v.Of.Form == Int:
		return strconv.FormatInt(v.Int(), 10), ""
	case v.Of.Form == Sint:
		return strconv.FormatInt(v.Signed(), 10), ""
	case v.Of.Form == Bool:
		return strconv.FormatBool(v.Uint != 0), ""
	case v.Of.Form == Double:
		return table.SpellFloat(math.Float64frombits(v.Uint)), ""
	}
	return strconv.FormatUint(v.Uint, 10), ""
}

// says opens the sentence about a field.
func says(v *Value) string {
	switch {
	case v.Of.Name == "":
		return "A field that strata has no name for, perhaps from a newer writer"
	case v.Index >= 0 && v.Of.Doc != "":
		return fmt.Sprintf("Item %d of `%s`, which is %s", v.Index, v.Of.Name, v.Of.Doc)
	case v.Index >= 0:
		return fmt.Sprintf("Item %d of `%s`", v.Index, v.Of.Name)
	case v.Of.Doc == "":
		return fmt.Sprintf("`%s` of %s", v.Of.Name, v.Owner.Name)
	}
	return fmt.Sprintf("`%s` is %s", v.Of.Name, v.Of.Doc)
}

func headerNode(data layout.Buffer, v *Value) *layout.Node {
	n := &layout.Node{Name: "header", Kind: "header", Class: layout.Framing, Term: "protobuf", Span: data.Span(v.Start, v.Body)}
	n.Summary = fmt.Sprintf("field %d, %s", v.Number, text.Count(len(v.Bytes), "byte"))
	n.Explain = func(f *layout.Figure) error {
		f.Say("A tag and a length announce what follows: %s.", n.Summary)
		f.Draw(strip(data.Data, v))
		return nil
	}
	return n
}

// strip draws a field's tag, and the varint after it: its value or its length.
func strip(data []byte, v *Value) layout.Strip {
	if v.Start == v.Body {
		return layout.VarintStrip(data[v.Start:v.End])
	}
	_, tagEnd, _ := encodings.Uvarint(data, v.Start)
	strip := layout.ShiftedVarintStrip(data[v.Start:tagEnd], 3)
	strip.Fields[2].Lines[0] = [8]string{"varint", "64-bit", "sized", "group", "end", "32-bit"}[v.Type&7]
	if strip.Fields[1].Marked = false; tagEnd == v.Start+1 {
		strip.Fields[1].Lines[0] = fmt.Sprint("field ", v.Number)
	}
	if v.Type == protowire.VarintType {
		strip.Append(layout.VarintStrip(data[tagEnd:v.End]))
	} else {
		strip.Append(layout.VarintStrip(data[tagEnd:v.Body]))
	}
	return strip
}
