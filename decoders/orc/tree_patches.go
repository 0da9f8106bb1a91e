package orc

import (
	"fmt"
	"slices"
	"strconv"

	"strata/decoders/encodings"
	"strata/internal/text"
	"strata/layout"
)

func (r *runView) patchBaseNode() *layout.Node {
	bytes, base := r.data.Data[r.Header:r.Base], int64(r.First)
	return &layout.Node{
		Name: "base", Kind: layout.KindField, Span: r.data.Span(r.Header, r.Base), Term: r.term(), Value: strconv.FormatInt(base, 10),
		Explain: func(f *layout.Figure) error {
			f.Say("The least number of the run is %d. It is added to every packed one.", base)
			f.Draw(layout.FieldStrip(bytes, layout.Field(1, [2]string{"+", "−"}[bytes[0]>>7]), layout.Marked(8*len(bytes)-1, fmt.Sprint(max(base, -base)))))
			return nil
		},
	}
}

func (r *runView) patchSpan(number int) layout.Span {
	return r.data.BitSpan(8*r.Patches+number*r.EntryWidth(), r.EntryWidth(), true)
}

func (r *runView) patchesNode() *layout.Node {
	n := &layout.Node{Name: "patches", Kind: "patches", Span: r.data.Span(r.Patches, r.End), Term: r.term(), Summary: text.Count(r.PatchCount, "entry")}
	n.Explain = layout.Says("%s of %s. Each says how far on from the last the next outlier is, and gives the high bits that did not fit.",
		n.Summary, text.Count(r.EntryWidth(), "bit"))
	n.Fill = func(t *layout.Tile) error {
		t.Pad("it completes the last byte")
		layout.Array{First: r.patchSpan(0), Length: r.PatchCount, Build: func(n *layout.Node, number int) error {
			r.describePatch(n, number)
			return nil
		}}.Splice(t)
		return nil
	}
	return n
}

func (r *runView) describePatch(n *layout.Node, number int) {
	p := r.patches[number]
	n.Label, n.Kind, n.Term, n.Value = "patch "+n.Name, "patch", r.term(), fmt.Sprint(p.Bits)
	if n.Summary = fmt.Sprintf("gap %d → #%d gets %d", p.Gap, r.first+p.Position, p.Bits); p.Bits == 0 {
		n.Summary = fmt.Sprintf("gap %d only", p.Gap)
	} else if p.Position < r.used {
		n.Rows = r.itemRows(r.first+p.Position, 1)
		n.Link = func() (*layout.Node, error) { return n.Parent.Parent.Resolve(strconv.Itoa(r.first + p.Position)) }
	}
	n.Explain = func(f *layout.Figure) error {
		if p.Bits == 0 {
			f.Say("This entry patches nothing. It moves on by %d, as one gap cannot reach the next outlier.", p.Gap)
		} else {
			f.Say("Moving on by %d reaches #%d, whose high bits are %d: %s.", p.Gap, r.first+p.Position, p.Bits, r.working(p.Position))
		}
		f.Draw(r.patchStrip(number))
		return nil
	}
}

// patchStrip draws an entry of the patch list, with the neighbours' bits that share its bytes.
func (r *runView) patchStrip(number int) layout.Strip {
	p, span := r.patches[number], r.patchSpan(number)
	strip := layout.FieldStrip(r.data.Data[span.Offset()-r.data.Base:][:span.Length()])
	if strip.Label = "patch"; span.Start&7 > 0 {
		strip.Fields = append(strip.Fields, layout.Field(int(span.Start&7), ""))
	}
	strip.Fields = append(strip.Fields,
		layout.Field(r.EntryWidth()-r.PatchWidth, fmt.Sprint(p.Gap, " places on")), layout.Marked(r.PatchWidth, fmt.Sprint("high bits ", p.Bits)))
	return strip
}

// patchFor returns the number of the patch that an item gets, or -1.
func (r *runView) patchFor(i int) int {
	return slices.IndexFunc(r.patches, func(p encodings.Patch) bool { return p.Position == i && p.Bits != 0 })
}

func (r *runView) explainPatched(f *layout.Figure) {
	outliers := slices.DeleteFunc(slices.Clone(r.patches), func(p encodings.Patch) bool { return p.Bits == 0 })
	f.Say("%s, each stored as its distance above the base, %d, which is the least of them. Most distances fit in %s, so that is all that each one gets.",
		text.Count(r.used, r.noun), int64(r.First), text.Count(r.Width, "bit"))
	f.Say("%s too large for that. Their low bits stay in line, and their high bits come after, in a list of patches.", text.Count(len(outliers), "outlier")+text.Either(len(outliers) == 1, " is", " are"))
	f.Draw(r.headerStrip(-1))
	if len(outliers) == 0 {
		f.Draw(r.itemsStrip(-1))
		return
	}
	first := outliers[0].Position
	f.Draw(r.itemsStrip(first))
	f.Draw(r.patchStrip(r.patchFor(first)))
	f.Fact("an outlier", "#%d is %s", r.first+first, r.working(first))
	if plain := first ^ 1; plain < r.Count && r.patchFor(plain) < 0 {
		f.Fact("beside it", "#%d is %s", r.first+plain, r.working(plain))
	}
}
