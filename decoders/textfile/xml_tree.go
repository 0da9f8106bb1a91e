package textfile

import (
	"bytes"

	"strata/decoders/record"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

func (x xmlRows) describe(n *layout.Node, columns *columnSet) error {
	data, err := n.Span.Load()
	if err != nil {
		return err
	}
	e := new(xmlRow)
	if err = x.parseRow(e, data.Data, true); err == nil {
		describeElement(n, data, &e.element, 0, columns)
	}
	return err
}

// describeElement describes a row's element, with whatever lies before it from a position on. columns is set for the row itself.
func describeElement(n *layout.Node, row layout.Buffer, e *element, from int, columns *columnSet) {
	n.Kind, n.Class, n.Term, n.Explain = "composite", layout.Data, "xml", saysValue(n, "`"+string(e.name)+"`")
	if e.isPlain() && columns == nil {
		n.Kind, n.Value = layout.KindValue, table.Quote(string(e.text))
	} else {
		n.Summary = text.Brief(string(e.appendObject(nil)), 200)
	}
	n.Fill = func(t *layout.Tile) error {
		frame := func(name string, from, to int, says string) {
			if from < to {
				t.Add(framing(name, row.Slice(from, to), says, "xml"))
			}
		}
		value := func(key string, from, to int, value []byte) {
			data := row.Slice(from, to)
			part := &layout.Node{Name: key, Kind: layout.KindValue, Span: data.Whole(), Value: table.Quote(string(value)), Role: layout.RoleValue, Term: "xml"}
			part.Explain = saysValue(part, "`"+key+"`")
			if part.Also(record.Explain("Entities and CDATA are resolved.", data.Data, record.Letters)); columns != nil {
				columns.claim(part, key)
			}
			t.Add(part)
		}
		frame("before", from, e.start, "White space, comments and processing instructions belong to no row's value.")
		at := e.start + len("<") + len(e.name)
		frame("open", e.start, at, "Starts the element.")
		for _, a := range e.attributes {
			value("@"+string(a.name), a.start, a.end, a.text)
			at = a.end
		}
		frame("open_end", at, e.inside, "Ends the start tag. With a slash it ends the element too.")
		at = e.inside
		between := func(to int) {
			if e.isPlain() && columns == nil || e.hasText() && len(bytes.Trim(row.Data[at:to], whiteSpace)) > 0 {
				value(textKey, at, to, e.text)
				at = to
			}
		}
		for _, child := range e.children {
			name := string(child.name)
			between(child.start)
			start := at
			t.Lazy(name, row.Span(start, child.end), func(n *layout.Node) error {
				if describeElement(n, row, child, start, nil); columns != nil {
					columns.claim(n, name)
				}
				n.Label = name
				return nil
			})
			at = child.end
		}
		between(e.closing)
		frame("close", at, e.end, "Ends the element.")
		return nil
	}
}
