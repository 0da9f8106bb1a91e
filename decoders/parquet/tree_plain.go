package parquet

import (
	"fmt"
	"strconv"

	"strata/decoders/encodings"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

const afterValues = "the writer left it after the last value"

func (v *valuesView) plain() layout.Series {
	switch v.leaf.physical {
	case typeBoolean:
		return v.booleans().packed(v.node, v.data, false)
	case typeByteArray:
		return v.plainStrings()
	default:
		return v.plainFixed()
	}
}

func (v *valuesView) plainFixed() layout.Series {
	width := v.leaf.width()
	return layout.Series{
		Fill: func(t *layout.Tile) error {
			whole := min(v.count, len(v.data.Data)/max(width, 1))
			if width == 0 {
				whole = v.count
			}
			t.Pad(afterValues)
			layout.Array{First: v.data.Span(0, width), Length: whole, Build: func(n *layout.Node, item int) error {
				err := v.describeValue(n, item)
				n.Also(func(f *layout.Figure) error {
					v.leaf.explainBytes(f, v.data.Data[item*width:][:width])
					return nil
				})
				return err
			}}.Splice(t)
			if whole < v.count {
				return encodings.ErrShort
			}
			return nil
		},
		Trace: func(item int) ([]layout.Step, error) { return v.node.ItemStep(item, layout.RoleValue) },
	}
}

type stringState struct{ at, item int }

func (v *valuesView) plainStrings() layout.Series {
	strings := &layout.Sequence[stringState]{
		Span: v.data.Whole(), Leftover: layout.Padding(afterValues),
		Next: func(s *stringState) (int64, error) {
			if s.item == v.count {
				return -1, nil
			}
			end, ok := encodings.ScanPrefixed(v.data.Data, s.at)
			if !ok {
				return -1, encodings.ErrShort
			}
			s.at, s.item = end, s.item+1
			return v.data.Bit(end), nil
		},
		Build: func(n *layout.Node, item int, before, after *stringState) error {
			return v.describeString(n, item, v.data.Slice(before.at, after.at))
		},
	}
	return layout.Series{
		Fill: func(t *layout.Tile) error {
			strings.Splice(t)
			return nil
		},
		Trace: func(item int) ([]layout.Step, error) {
			length, err := v.node.Resolve(strconv.Itoa(item) + "/length")
			if err != nil {
				return nil, err
			}
			bytes, err := length.Parent.Resolve("bytes")
			return []layout.Step{
				{Role: layout.RoleLength, Node: length, Says: length.Value + " bytes follow"},
				{Role: layout.RoleValue, Node: bytes, Says: layout.BriefValue(length.Parent.Gist())},
			}, err
		},
	}
}

func (v *valuesView) describeString(n *layout.Node, item int, data layout.Buffer) error {
	body := data.From(prefixSize)
	bytes := &layout.Node{Name: "bytes", Span: body.Whole()}
	if err := v.describeValue(bytes, item); err != nil {
		return err
	}
	n.Label, n.Kind, n.Term, n.Value, n.Summary, n.Rows, n.Explain = bytes.Label, bytes.Kind, bytes.Term, bytes.Value, bytes.Summary, bytes.Rows, bytes.Explain
	n.Also(func(f *layout.Figure) error {
		f.Fact("stored as", "a four-byte length of %s, then the bytes", text.Number(len(body.Data)))
		v.leaf.explainBytes(f, body.Data)
		return nil
	})
	bytes.Label, bytes.Explain = "", n.Explain
	n.Fill = func(t *layout.Tile) error {
		t.Add(lengthNode(data.Slice(0, prefixSize), "the value takes"))
		t.Add(bytes)
		return nil
	}
	return nil
}

// explainBytes draws a value's physical bytes, and says how they come to mean what they do.
func (l *leaf) explainBytes(f *layout.Figure, data []byte) {
	const mostDrawn = 16
	switch field := l.field; {
	case field.Kind == table.Float:
		table.ExplainFloat(f, data)
	case l.physical == typeInt96:
		nanos, day := int96Parts(data)
		f.Draw(layout.Strip{Bytes: data, LSB: true, Rows: []string{"means"}, Fields: []layout.BitField{
			layout.Marked(64, fmt.Sprintf("%d ns into the day", nanos)), layout.Marked(32, fmt.Sprint("Julian day ", day)),
		}})
	case l.isWord():
		var word [1]int64
		encodings.LittleEndian(word[:], data, len(data))
		f.Draw(layout.LittleEndianStrip(data, fmt.Sprint(word[0])))
		l.explainWord(f, word[0])
	case field.Kind == table.Decimal && len(data) <= mostDrawn:
		unscaled := table.BigInt(data).String()
		f.Draw(layout.FieldStrip(data, layout.Marked(8*len(data), unscaled)))
		f.Fact("stored", "%s, highest byte first, with the point %s from the right", unscaled, text.Count(field.Scale, "place"))
	case field.Kind == table.String:
		f.Draw(layout.LetterStrip(data[:min(len(data), mostDrawn/2)]))
	}
}

// explainWord says what an integer counts, where that is not itself.
func (l *leaf) explainWord(f *layout.Figure, word int64) {
	if meaning := l.field.ExplainInteger(word); meaning != "" {
		if l.rebase != nil {
			meaning += ", counted in Spark's hybrid Julian calendar"
		}
		f.Fact("stored", "%s", meaning)
	}
}
