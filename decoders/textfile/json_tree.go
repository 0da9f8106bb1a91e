package textfile

import (
	"bytes"
	"strconv"

	"strata/decoders/jsonwalk"
	"strata/decoders/record"
	"strata/internal/text"
	"strata/layout"
)

func (j jsonRows) describe(n *layout.Node, columns *columnSet) error {
	data, err := n.Span.Load()
	if err == nil && j.oneToALine {
		_, err = j.appendValue(nil, data.Data)
	}
	if err != nil {
		return err
	}
	start := j.valueStart(data.Data)
	if describeJSON(n, data, start, "the row", columns); data.Data[start] != '{' {
		columns.claim(n, bareKey)
	}
	return nil
}

// describeJSON describes data, whose value starts at a position. columns is set for a row.
func describeJSON(n *layout.Node, data layout.Buffer, start int, subject string, columns *columnSet) {
	const mostShown = 4 << 10
	value := data.From(start)
	isNested := value.Data[0] == '{' || value.Data[0] == '['
	n.Kind, n.Class, n.Term = "composite", layout.Data, "json"
	switch {
	case !isNested:
		n.Kind, n.Value = layout.KindValue, compact(value.Data)
	case len(value.Data) <= mostShown:
		n.Summary = text.Brief(compact(value.Data), 200)
	default:
		n.Summary = string(value.Data[0]) + "…" + string(value.Data[len(value.Data)-1])
	}
	n.Explain = saysValue(n, subject)
	n.Fill = func(t *layout.Tile) error {
		if lead := data.Slice(0, start); bytes.IndexByte(lead.Data, ':') >= 0 {
			t.Add(framing("key", lead, "The key, with the punctuation around it.", "json"))
		} else if start > 0 {
			t.Add(framing("before", lead, "What separates this value from the one before.", "json"))
		}
		if !isNested {
			t.Add(&layout.Node{
				Name: "value", Kind: layout.KindValue, Span: value.Whole(), Value: n.Value, Role: layout.RoleValue, Term: "json",
				Explain: func(f *layout.Figure) error {
					record.Letters(f, value.Data)
					return n.Explain(f)
				},
			})
			return nil
		}
		fillJSON(t, value, columns)
		return nil
	}
}

func fillJSON(t *layout.Tile, data layout.Buffer, columns *columnSet) {
	t.Add(framing("open", data.Slice(0, 1), "A brace opens an object, and a bracket an array.", "json"))
	count := 0
	end := jsonwalk.EachMember(data.Data, func(m jsonwalk.Member) {
		name, isKey := string(m.Key), data.Data[0] == '{'
		if !isKey {
			name = strconv.Itoa(count)
		}
		count++
		t.Lazy(name, data.Span(m.Start, m.To), func(n *layout.Node) error {
			if n.Label = name; columns != nil && isKey {
				columns.claim(n, name)
			}
			describeJSON(n, data.Slice(m.Start, m.To), m.Value-m.Start, "`"+name+"`", nil)
			return nil
		})
	})
	t.Add(framing("close", data.From(end), "Closes the object or array.", "json"))
}

func saysValue(n *layout.Node, subject string) func(*layout.Figure) error {
	return func(f *layout.Figure) error {
		rows, err := n.FindRows()
		f.Say("%s%s is %s.", rows.Opening(), subject, layout.BriefValue(n.Gist()))
		return err
	}
}
