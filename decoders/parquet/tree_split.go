package parquet

import (
	"fmt"
	"strconv"

	"strata/decoders/encodings"
	"strata/internal/text"
	"strata/layout"
)

// split is the series of BYTE_STREAM_SPLIT: a stream for each byte of a value.
func (v *valuesView) split() (layout.Series, error) {
	width := v.leaf.width()
	describeByte := func(n *layout.Node, stream, item int) error {
		if err := v.describeValue(n, item); err != nil {
			return err
		}
		whole := make([]byte, width)
		encodings.Unsplit(whole, v.data.Data, width, item)
		n.Summary = fmt.Sprintf("%02x of %s", whole[stream], layout.BriefValue(n.Value))
		n.Value = strconv.Itoa(int(whole[stream]))
		n.Also(func(f *layout.Figure) error {
			f.Say("This is its byte %d. Taking position %s of all %d streams gives % x.", stream, text.Number(item), width, whole[:min(width, 16)])
			v.leaf.explainBytes(f, whole)
			return nil
		})
		return nil
	}
	fill := func(t *layout.Tile) error {
		for stream := range width {
			data := v.data.Slice(stream*v.count, (stream+1)*v.count)
			t.Lazy("stream_"+strconv.Itoa(stream), data.Whole(), func(n *layout.Node) error {
				n.Label, n.Kind, n.Term, n.Summary = layout.Spaced(n.Name), "stream", v.term, fmt.Sprintf("byte %d of each", stream)
				n.Explain = layout.Says("Byte %d of each of the %s, side by side.", stream, text.Count(v.count, "value"))
				n.Fill = func(t *layout.Tile) error {
					layout.Array{First: data.Span(0, 1), Length: v.count, Build: func(n *layout.Node, item int) error {
						return describeByte(n, stream, item)
					}}.Splice(t)
					return nil
				}
				return nil
			})
		}
		return nil
	}
	trace := func(item int) (steps []layout.Step, err error) {
		for stream := 0; stream < width && err == nil; stream++ {
			var step []layout.Step
			at := stream*v.count + item
			step, err = v.node.StepAt(v.data.Bit(at), layout.RoleValue, "byte %d of the value is %02x", stream, v.data.Data[at])
			steps = append(steps, step...)
		}
		return steps, err
	}
	return layout.Series{Fill: fill, Trace: trace}, v.leaf.checkSplit(v.data.Data, v.count)
}
