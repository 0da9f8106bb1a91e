package orc

import (
	"fmt"

	"strata/decoders/encodings"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// ReadRuns runs the stream decoder over runs that lie in no file, and gives a specimen its Root and Values.
func ReadRuns(s *table.Specimen, scheme encodings.RunScheme, signed bool, most int) error {
	c := &column{kind: typeLong, field: &table.Field{Kind: table.Uint}, shown: layout.Column{Name: "value"}}
	if signed {
		c.field.Kind = table.Int
	}
	if signed && scheme == encodings.ByteRLE {
		c.kind, signed = typeByte, false // bytes keep their sign as it is, with no zigzag
	}
	v := new(table.Vector)
	for at := 0; at < len(s.Bytes); {
		var run encodings.Run
		err := run.Scan(scheme, s.Bytes[at:])
		if err == nil {
			err = run.Decode(v.ExtendInts(run.Count), s.Bytes[at:], signed)
		}
		if err != nil {
			return fmt.Errorf("in the run at byte %d, %w", at, err)
		}
		if at, v.Len = at+run.End, len(v.Ints); v.Len > most {
			return fmt.Errorf("the runs hold more than the limit of %s", text.Count(most, "value"))
		}
	}
	new(footer).convertInts(c, v.Ints)
	s.Values, s.Root = table.SpellAll(c.field, v), layout.NewRoot(source.FromBytes(s.Encoding, s.Bytes))
	view := &streamView{
		stripeView: &stripeView{stripe: &stripe{tail: &footer{}, stripeInfo: &stripeInfo{}}}, column: c, node: s.Root,
		streamPlan: streamPlan{kind: streamData, scheme: scheme, signed: signed}, content: s.Root.Span, count: v.Len, noun: "value",
	}
	s.Root.Class, s.Root.Fill = layout.Data, view.runs().Fill
	return nil
}
