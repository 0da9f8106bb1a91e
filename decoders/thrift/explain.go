package thrift

import (
	"fmt"
	"strings"

	"strata/decoders/encodings"
	"strata/internal/text"
	"strata/layout"
)

func explain(f *layout.Figure, n *layout.Node, data []byte, v *Value) error {
	gist := text.Brief(n.Gist(), 80)
	switch doc := v.Field.Doc; {
	case v.Field.Name == "":
		f.Say("A field that strata has no name for, perhaps from a newer writer: %s.", gist)
	case v.Index >= 0:
		f.Title = fmt.Sprintf("%s[%d]", v.Field.Name, v.Index)
		f.Say("Item %d of `%s`: %s.", v.Index, v.Field.Name, gist)
		if doc != "" {
			f.Say("The list gives %s.", doc)
		}
	case doc == "":
		f.Say("`%s` of %s: %s.", v.Field.Name, v.Owner.Name, gist)
	default:
		f.Say("`%s` is %s: %s.", v.Field.Name, doc, gist)
	}
	strip := headerStrip(data, v)
	body := data[len(strip.Bytes):]
	switch v.Type {
	case I16, I32, I64:
		strip.Append(layout.VarintStrip(body))
		f.Fact("zigzag", "%d stands for %d", encodings.Zigzag(v.Int), v.Int)
	case Binary:
		strip.Append(layout.VarintStrip(body[:len(body)-len(v.Bytes)]))
		f.Fact("length", "%s follow", text.Count(len(v.Bytes), "byte"))
	case I8:
		strip.Append(layout.FieldStrip(body, layout.Marked(8, n.Gist())))
	default:
	}
	f.Draw(strip)
	return nil
}

func headerSummary(v *Value) string {
	var parts []string
	if v.Index < 0 {
		parts = append(parts, fmt.Sprint("field ", v.id))
	}
	if v.Type == Struct {
		return strings.Join(append(parts, "a struct"), ", ")
	}
	return strings.Join(append(parts, fmt.Sprintf("a list of %s × %s", text.Number(v.count), v.element)), ", ")
}

// headerStrip draws a field's header, and a list's after it.
func headerStrip(data []byte, v *Value) layout.Strip {
	strip := layout.FieldStrip(nil)
	if v.body > 0 {
		id := fmt.Sprintf("id %d+%d", v.previous, v.id-v.previous)
		if v.body > 1 {
			id = "id follows"
		}
		strip.Append(layout.FieldStrip(data[:1], layout.Field(4, id), layout.Field(4, v.Type.String())))
		strip.Append(layout.VarintStrip(data[1:v.body]))
	}
	r := Reader{Data: data, At: v.body}
	if r.List(v.Type); r.Err == nil {
		count := text.Count(v.count, "item")
		if r.At > v.body+1 {
			count = "size follows"
		}
		strip.Append(layout.FieldStrip(data[v.body:v.body+1], layout.Marked(4, count), layout.Field(4, v.element.String())))
		strip.Append(layout.VarintStrip(data[v.body+1 : r.At]))
	}
	return strip
}
