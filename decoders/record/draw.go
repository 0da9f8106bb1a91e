package record

import (
	"fmt"
	"slices"

	"strata/decoders/encodings"
	"strata/internal/table"
	"strata/layout"
)

// These draw the common shapes of bytes, for a Note's Draw.

// ZigzagVarint draws a signed varint.
func ZigzagVarint(f *layout.Figure, data []byte) {
	stored, _, _ := encodings.Uvarint(data, 0) // the decoder has read it
	f.Draw(layout.VarintStrip(data))
	f.Fact("zigzag", "%d stands for %d", stored, encodings.Unzigzag(stored))
}

// Letters draws the first few bytes as characters.
func Letters(f *layout.Figure, data []byte) {
	const most = 21
	if f.Draw(layout.LetterStrip(data[:min(len(data), most)])); len(data) > most {
		f.Fact("drawn", "the first %d of its bytes", most)
	}
}

// BigEndian draws a signed integer whose highest byte comes first.
func BigEndian(f *layout.Figure, data []byte) {
	if len(data) <= 16 {
		f.Draw(layout.FieldStrip(data, layout.Marked(8*len(data), fmt.Sprint(table.BigInt(data)))))
	}
}

// BigEndianFloat draws an IEEE 754 number whose highest byte comes first.
func BigEndianFloat(f *layout.Figure, data []byte) {
	swapped := slices.Clone(data)
	slices.Reverse(swapped)
	table.ExplainFloat(f, swapped)
	strip := &f.Strips[len(f.Strips)-1]
	strip.Bytes, strip.LSB = data, false
	slices.Reverse(strip.Fields)
}

// Field makes the node of a number or name in a header, where no recorder is at work.
func Field(name string, data layout.Buffer, value, says string, draw func(*layout.Figure, []byte)) *layout.Node {
	return &layout.Node{
		Name: name, Label: layout.Spaced(name), Kind: layout.KindField, Class: layout.Framing, Span: data.Whole(), Value: value,
		Explain: Explain(says, data.Data, draw),
	}
}

// Explain makes a Node.Explain of a sentence and, unless draw is nil, a drawing of some bytes.
func Explain(says string, data []byte, draw func(*layout.Figure, []byte)) func(*layout.Figure) error {
	return func(f *layout.Figure) error {
		if f.Say("%s", says); draw != nil {
			draw(f, data)
		}
		return nil
	}
}
