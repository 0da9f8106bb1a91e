package orc

import (
	"fmt"
	"strconv"

	"strata/decoders/encodings"
	"strata/internal/text"
	"strata/layout"
)

var runNames = [...]string{
	encodings.ByteRepeat: "repeat", encodings.ByteLiterals: "literals", encodings.Stepped: "stepped", encodings.Literals: "literals",
	encodings.ShortRepeat: "short repeat", encodings.Direct: "direct", encodings.PatchedBase: "patched base", encodings.DeltaRun: "delta",
}

// runView makes the nodes of one run.
type runView struct {
	*streamView
	decodedRun
	// used is how many of its items the column has a use for.
	used    int
	patches []encodings.Patch
}

func (v *streamView) newRunView(run decodedRun) *runView {
	r := &runView{streamView: v, decodedRun: run, used: min(len(run.items), v.count-run.first)}
	r.patches, _ = run.PatchList(nil, run.data.Data) // decoding the run has checked it
	return r
}

func (v *streamView) runs() layout.Series {
	x := newRunIndex(v.content, v.streamPlan, v.count, nil)
	x.runs.Build = func(n *layout.Node, _ int, before, after *runState) error {
		run, err := x.decode(before, after)
		if err == nil {
			v.newRunView(run).describe(n)
		}
		return err
	}
	return layout.Series{
		Fill: func(t *layout.Tile) error {
			x.runs.Splice(t)
			return nil
		},
		Trace: func(item int) ([]layout.Step, error) {
			run, err := x.runOf(item)
			if err != nil {
				return nil, err
			}
			return v.newRunView(run).trace(item - run.first)
		},
	}
}

func (r *runView) term() string {
	if r.scheme == encodings.RLEv2 {
		return runNames[r.Kind]
	}
	return r.encodingName()
}

func (r *runView) describe(n *layout.Node) {
	n.Label, n.Kind, n.Term, n.Rows = layout.Spaced(n.Name), "run", r.term(), r.itemRows(r.first, r.used)
	n.Summary = fmt.Sprintf("%s × %s", runNames[r.Kind], text.Number(r.used))
	n.Fill, n.Explain = r.fill, r.explainRun
}

func (r *runView) fill(t *layout.Tile) error {
	t.Add(r.headerNode())
	t.Pad("it completes the last byte, or lies beyond the column's last value")
	switch r.Kind {
	case encodings.ByteRepeat, encodings.ShortRepeat:
		t.Lazy("value", r.data.Span(r.Header, r.Base), r.describeRepeated)
	case encodings.Stepped:
		t.Lazy("step", r.data.Span(r.Header, r.Step), r.describeStep)
		t.Lazy("base", r.data.Span(r.Step, r.Base), r.describeBase)
	case encodings.DeltaRun:
		t.Lazy("base", r.data.Span(r.Header, r.Base), r.describeBase)
		t.Lazy("step", r.data.Span(r.Base, r.Step), r.describeStep)
		r.claimPacked(t)
	case encodings.PatchedBase:
		t.Add(r.patchBaseNode())
		r.claimPacked(t)
		t.Add(r.patchesNode())
	case encodings.Literals:
		for i := range r.used {
			t.Lazy(strconv.Itoa(r.first+i), r.itemSpan(i), func(n *layout.Node) error { return r.describeOne(n, i) })
		}
	default:
		r.claimPacked(t)
	}
	return nil
}

// packing says how wide the packed items are, and how many of the run's items come before them.
func (r *runView) packing() (width, before int) {
	if r.Kind == encodings.DeltaRun {
		before = 2
	}
	return r.Width / r.perNumber(), before
}

// itemSpan is the bits of an item that has some of its own.
func (r *runView) itemSpan(i int) layout.Span {
	if r.Kind != encodings.Literals {
		width, before := r.packing()
		return r.data.BitSpan(8*r.Body+(i-before)*width, width, true)
	}
	start, end := r.Body, r.Body
	for range i + 1 {
		start = end
		_, end, _ = encodings.Uvarint(r.data.Data, start) // the scan has read each one
	}
	return r.data.Span(start, end)
}

// stored is the number that an item's own bits hold.
func (r *runView) stored(i int) uint64 {
	if r.Kind == encodings.Literals {
		number, _, _ := encodings.Uvarint(r.data.Data, int(r.itemSpan(i).Offset()-r.data.Base))
		return number
	}
	width, before := r.packing()
	return encodings.Packed(r.data.Data[r.Body:], width, i-before, true)
}

func (r *runView) claimPacked(t *layout.Tile) {
	if width, before := r.packing(); width > 0 && r.used > before {
		layout.Array{First: r.itemSpan(before), Number: r.first + before, Length: r.used - before, Build: func(n *layout.Node, item int) error {
			return r.describeOne(n, item-r.first)
		}}.Splice(t)
	}
}

func (r *runView) describeOne(n *layout.Node, i int) error {
	m, err := r.mean(r.items[i], r.first+i)
	r.describeItem(n, m, r.first+i, 1)
	n.Also(func(f *layout.Figure) error {
		if sum := r.working(i); sum != "" {
			f.Say("Worked out: %s.", sum)
		}
		f.Draw(r.itemsStrip(i))
		return nil
	})
	return err
}

func (r *runView) describeRepeated(n *layout.Node) error {
	bytes := r.data.Data[r.Header:r.Base]
	if r.bits && r.First != 0 && r.First != 0xff {
		r.describeItem(n, meaning{fmt.Sprint(r.First), fmt.Sprintf("%08b", r.First), "these eight bits repeat, one for each " + r.noun}, r.first, r.used)
		n.Also(func(f *layout.Figure) error {
			f.Draw(r.packedStrip(bytes, 1, 0, -1))
			return nil
		})
		return nil
	}
	m, err := r.mean(r.items[0], -1)
	r.describeItem(n, m, r.first, r.used)
	n.Also(func(f *layout.Figure) error {
		f.Draw(layout.FieldStrip(bytes, layout.Marked(8*len(bytes), r.unzigzag(r.First, r.items[0]))))
		return nil
	})
	return err
}

func (r *runView) baseStrip() layout.Strip {
	start := r.Header
	if r.Kind == encodings.Stepped {
		start = r.Step
	}
	strip := layout.VarintStrip(r.data.Data[start:r.Base])
	strip.Label = "base"
	return strip
}

// constant reports whether a run with a base never moves from it.
func (r *runView) constant() bool { return r.Width == 0 && r.Delta == 0 }

func (r *runView) describeBase(n *layout.Node) error {
	item, count := r.first, 1
	if r.constant() {
		item, count = -1, r.used
	}
	m, err := r.mean(r.items[0], item)
	r.describeItem(n, m, r.first, count)
	n.Also(func(f *layout.Figure) error {
		f.Say("The run's first number is stored whole, as a varint: %s.", r.unzigzag(r.First, r.items[0]))
		f.Draw(r.baseStrip())
		return nil
	})
	return err
}

func (r *runView) describeStep(n *layout.Node) error {
	n.Kind, n.Term, n.Value = layout.KindField, r.term(), strconv.FormatInt(r.Delta, 10)
	n.Explain = func(f *layout.Figure) error {
		switch {
		case r.Width == 0:
			f.Say("Each number of the run differs from the one before by %+d.", r.Delta)
		case r.Delta < 0:
			f.Say("The second number is %d on the first. As this step is negative, the packed steps after it are subtracted.", r.Delta)
		default:
			f.Say("The second number is %+d on the first. As this step is not negative, the packed steps after it are added.", r.Delta)
		}
		if bytes := r.data.Data[n.Span.Offset()-r.data.Base:][:n.Span.Length()]; r.Kind == encodings.Stepped {
			f.Draw(layout.FieldStrip(bytes, layout.Marked(8, n.Value)))
		} else {
			f.Draw(layout.VarintStrip(bytes))
			f.Fact("zigzag", "%d stands for %d", encodings.Zigzag(r.Delta), r.Delta)
		}
		return nil
	}
	return nil
}
