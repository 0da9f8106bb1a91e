package wkb

import (
	"encoding/binary"
	"fmt"
	"strconv"

	"strata/decoders/record"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

const term = "WKB"

// Describe gives a summary to n, whose content is data, and returns what claims that.
func Describe(n *layout.Node, data []byte) func(*layout.Tile, layout.Buffer) error {
	const mostSpelled = 1 << 20
	h, _ := readHeader(data)
	if n.Term, n.Summary = term, TypeName(h.code); len(data) <= mostSpelled {
		if spelled, sound := Text(data); sound {
			n.Summary = text.Brief(spelled, 200)
		}
	}
	n.Also(layout.Says("As a shape, that is %s.", layout.BriefValue(n.Summary)))
	return fillShape
}

func (h header) integerNode(name string, data layout.Buffer, says string) *layout.Node {
	value := strconv.Itoa(int(h.order.Uint32(data.Data)))
	n := record.Field(name, data, value, fmt.Sprintf(says, value), func(f *layout.Figure, b []byte) {
		strip := layout.LittleEndianStrip(b, value)
		strip.LSB = h.order == binary.LittleEndian
		f.Draw(strip)
	})
	n.Term = term
	return n
}

func fillShape(t *layout.Tile, data layout.Buffer) error {
	h, err := readHeader(data.Data)
	if err != nil {
		return err
	}
	first := [2]string{"highest", "lowest"}[data.Data[0]] + " byte first"
	order := record.Field("byte_order", data.Slice(0, 1), strconv.Itoa(int(data.Data[0])), "This shape's numbers have their "+first+".", nil)
	kind := h.integerNode("type", data.Slice(1, headerSize), "Type %s is a "+TypeName(h.code)+".")
	order.Summary, order.Term, kind.Summary = first, term, TypeName(h.code)
	t.Add(order)
	t.Add(kind)
	switch body := data.From(headerSize); {
	case h.kind() == typePoint:
		return h.fillPoint(t, body)
	case h.kind() == typeLine:
		return h.fillPoints(t, body)
	case len(body.Data) < countSize:
		return errShort
	default:
		h.fillParts(t, body)
		return nil
	}
}

func (h header) fillPoint(t *layout.Tile, data layout.Buffer) error {
	if len(data.Data) < h.pointSize() {
		return errShort
	}
	for i, axis := range axes[h.code/1000] {
		number, draw := data.Slice(8*i, 8*i+8), record.BigEndianFloat
		if h.order == binary.LittleEndian {
			draw = table.ExplainFloat
		}
		name, value := "xyzm"[axis:axis+1], table.SpellFloat(h.number(number.Data))
		meaning := [...]string{"easting or longitude", "northing or latitude", "height", "measure"}[axis]
		t.Add(&layout.Node{
			Name: name, Kind: layout.KindValue, Term: term, Span: number.Whole(), Value: value,
			Explain: record.Explain(fmt.Sprintf("`%s`, the %s, is %s.", name, meaning, value), number.Data, draw),
		})
	}
	return nil
}

func (h header) fillPoints(t *layout.Tile, data layout.Buffer) error {
	length, err := h.scanPoints(data.Data, nil)
	if err != nil {
		return err
	}
	t.Add(h.integerNode("count", data.Slice(0, countSize), "The number of points is %s."))
	layout.Array{First: data.Span(countSize, countSize+h.pointSize()), Length: (length - countSize) / h.pointSize(), Build: func(n *layout.Node, i int) error {
		point := data.From(countSize + i*h.pointSize())
		n.Label, n.Kind, n.Term = "point "+n.Name, "shape", term
		for at := 0; at < h.pointSize(); at += 8 {
			n.Summary += " " + strconv.FormatFloat(h.number(point.Data[at:]), 'f', -1, 64)
		}
		n.Summary = n.Summary[1:]
		n.Explain = layout.Says("Point %d is at %s.", i, n.Summary)
		n.Fill = func(t *layout.Tile) error { return h.fillPoint(t, point) }
		return nil
	}}.Splice(t)
	return nil
}

func (h header) fillParts(t *layout.Tile, data layout.Buffer) {
	type state struct{ at, done int }
	noun, count := text.Either(h.kind() == typePolygon, "ring", "shape"), int(h.order.Uint32(data.Data))
	t.Add(h.integerNode("count", data.Slice(0, countSize), "The number of "+noun+"s is %s."))
	parts := &layout.Sequence[state]{
		Span: data.From(countSize).Whole(), Prefix: noun + "_", Start: state{at: countSize},
		Next: func(s *state) (int64, error) {
			if s.done == count {
				return -1, nil
			}
			length, err := h.scanPart(data.Data[s.at:], 0, nil)
			s.at, s.done = s.at+length, s.done+1
			return data.Bit(s.at), err
		},
		Build: func(n *layout.Node, number int, before, after *state) error {
			part, fill := data.Slice(before.at, after.at), h.fillPoints
			n.Label, n.Kind, n.Term = layout.Spaced(n.Name), "shape", term
			if n.Explain = layout.Says("Part %d of a %s.", number, TypeName(h.code)); h.kind() != typePolygon {
				fill = Describe(n, part.Data)
			} else {
				n.Summary = text.Count(h.order.Uint32(part.Data), "point")
				n.Explain = layout.Says("%s, as %s of which the last repeats the first.", text.Either(number == 0, "The outline", "A hole"), n.Summary)
			}
			n.Fill = func(t *layout.Tile) error { return fill(t, part) }
			return nil
		},
	}
	parts.Splice(t)
}
