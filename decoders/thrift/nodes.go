package thrift

import (
	"cmp"
	"strconv"
	"strings"

	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// StructType names the fields of a struct, as its IDL does.
type StructType struct {
	Name string
	// Fields is indexed by field id.
	Fields []FieldType
}

// FieldType describes a field, or the elements of a list field.
type FieldType struct {
	Name string
	// Doc completes "The field is …".
	Doc    string
	Struct *StructType
	Enum   []string
	// Text marks a binary field as a string.
	Text bool
}

// Value is a field or list element on its way to being a node, for a Tree's Annotate to refine.
type Value struct {
	// In is the enclosing field; nil at the top.
	In *Value
	// Owner is the struct that has this field, and Field its description there.
	Owner *StructType
	Field FieldType
	// Index is the position in a list, or -1.
	Index int
	Type  Type
	Int   int64
	// Bytes is a binary value, or all the encoded bytes of a struct or list.
	Bytes []byte

	id       int
	previous int // the id of the field before
	body     int // where the value starts, after any field header
	count    int
	element  Type
}

// IndexIn returns the position in the enclosing list of a name, or -1.
func (v *Value) IndexIn(list string) int {
	for ; v != nil; v = v.In {
		if v.Index >= 0 && v.Field.Name == list {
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

// Fill claims the fields of the struct that starts data. Whatever follows it is left unclaimed.
func (tree Tree) Fill(t *layout.Tile, data layout.Buffer, of *StructType) error {
	return tree.fillStruct(t, data, of, nil)
}

func (tree Tree) fillStruct(t *layout.Tile, data layout.Buffer, of *StructType, in *Value) error {
	r := Reader{Data: data.Data}
	for f := (Field{}); ; {
		start, previous := r.At, f.ID
		if !r.Next(&f) {
			if r.Err == nil {
				t.Add(stopNode(data.Span(start, r.At), of))
			}
			return r.Err
		}
		v := &Value{In: in, Owner: of, Index: -1, Type: f.Type, id: f.ID, previous: previous, body: r.At - start}
		if of != nil && f.ID > 0 && f.ID < len(of.Fields) {
			v.Field = of.Fields[f.ID]
		}
		// A broken container still opens, to show how far it is sound.
		if r.Skip(f.Type); r.Err != nil && !isContainer(f.Type) {
			return r.Err
		}
		n := &layout.Node{Name: cmp.Or(v.Field.Name, "field_"+strconv.Itoa(f.ID)), Span: data.Span(start, r.At)}
		tree.describe(n, data.Slice(start, r.At), v)
		if t.Add(n); r.Err != nil {
			return nil
		}
	}
}

func isContainer(t Type) bool { return t == Struct || t == List || t == Set }

func (tree Tree) describe(n *layout.Node, data layout.Buffer, v *Value) {
	r := Reader{Data: data.Data, At: v.body}
	n.Kind, n.Term = layout.KindField, "thrift"
	n.Explain = func(f *layout.Figure) error { return explain(f, n, data.Data, v) }
	switch v.Type {
	case Struct:
		v.Bytes, n.Kind, n.Summary = data.Data[v.body:], "struct", structSummary(v)
		n.Fill = func(t *layout.Tile) error {
			addHeader(t, data.Slice(0, v.body), v)
			return tree.fillStruct(t, data.From(v.body), v.Field.Struct, v)
		}
	case List, Set:
		v.count, v.element = r.List(v.Type)
		v.Bytes, n.Kind, n.Summary = data.Data[v.body:], "list", listSummary(r, v)
		n.Fill = func(t *layout.Tile) error {
			if r.Err == nil {
				addHeader(t, data.Slice(0, r.At), v)
				tree.elements(data.From(r.At), v).Splice(t)
			}
			return r.Err
		}
	default:
		n.Value, n.Summary = v.readScalar(&r)
	}
	if tree.Annotate != nil {
		tree.Annotate(n, v)
	}
}

// readScalar returns a value as JSON and, where people would write it otherwise, as they would.
func (v *Value) readScalar(r *Reader) (value, summary string) {
	switch v.Type {
	case True, False:
		return strconv.FormatBool(v.Type == True && v.Index < 0 || v.Index >= 0 && r.BoolElement()), ""
	case I8, I16, I32, I64:
		v.Int = r.Int(v.Type)
		if v.Field.Enum != nil {
			name := text.EnumName(v.Field.Enum, v.Int)
			return table.Quote(name), name
		}
		return strconv.FormatInt(v.Int, 10), ""
	case Double:
		return table.SpellFloat(r.Float()), ""
	case Binary:
		v.Bytes = r.Bytes(v.Type)
	default:
		v.Bytes = r.Data[r.At:]
	}
	if v.Field.Text {
		return table.Quote(string(v.Bytes)), ""
	}
	return table.SpellBytes(v.Bytes)
}

type listState struct{ at, index int }

func (tree Tree) elements(data layout.Buffer, list *Value) *layout.Sequence[listState] {
	return &layout.Sequence[listState]{
		Span: data.Whole(),
		Next: func(s *listState) (int64, error) {
			if s.index == list.count {
				return -1, nil
			}
			r := Reader{Data: data.Data, At: s.at}
			if r.Skip(elementType(list.element)); r.Err != nil {
				if !isContainer(list.element) || s.at == len(data.Data) {
					return -1, r.Err
				}
				s.index = list.count - 1
			}
			s.at, s.index = r.At, s.index+1
			return data.Bit(s.at), nil
		},
		Build: func(n *layout.Node, index int, before, after *listState) error {
			n.Label = "[" + n.Name + "]"
			tree.describe(n, data.Slice(before.at, after.at), &Value{In: list, Owner: list.Owner, Field: list.Field, Index: index, Type: list.element})
			return nil
		},
	}
}

// structSummary names a union's one member, and otherwise the struct's type.
func structSummary(v *Value) string {
	of := v.Field.Struct
	if of == nil {
		return "struct"
	}
	r, f := Reader{Data: v.Bytes}, Field{}
	if r.Next(&f) && f.Type == Struct && f.ID > 0 && f.ID < len(of.Fields) {
		if name := of.Fields[f.ID].Name; name != "" && name == strings.ToUpper(name) {
			return name
		}
	}
	return of.Name
}

// listSummary shows a short list of scalars whole.
func listSummary(r Reader, list *Value) string {
	const mostShown = 8
	if isContainer(list.element) || list.element == Binary && !list.Field.Text || list.count == 0 || list.count > mostShown {
		return text.Count(list.count, "item")
	}
	items := make([]string, list.count)
	for i := range items {
		value, summary := (&Value{Field: list.Field, Index: i, Type: list.element}).readScalar(&r)
		items[i] = text.Brief(cmp.Or(summary, value), 40)
	}
	return strings.Join(items, ", ")
}

func addHeader(t *layout.Tile, data layout.Buffer, v *Value) {
	if len(data.Data) == 0 {
		return
	}
	t.Add(&layout.Node{
		Name: "header", Kind: "header", Class: layout.Framing, Span: data.Whole(), Term: "thrift", Summary: headerSummary(v),
		Explain: func(f *layout.Figure) error {
			f.Say("Announces what follows: %s.", headerSummary(v))
			f.Draw(headerStrip(data.Data, v))
			return nil
		},
	})
}

func stopNode(span layout.Span, of *StructType) *layout.Node {
	name := "struct"
	if of != nil {
		name = of.Name
	}
	return &layout.Node{
		Name: "stop", Kind: "stop", Class: layout.Framing, Span: span, Term: "thrift", Summary: "end of " + name,
		Explain: layout.Says("A zero where the next field's header would be ends this %s.", name),
	}
}
