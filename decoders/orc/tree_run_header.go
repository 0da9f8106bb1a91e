package orc

import (
	"fmt"
	"strconv"
	"strings"

	"strata/decoders/encodings"
	"strata/internal/text"
	"strata/layout"
)

// headerField is a group of bits in a run's header.
type headerField struct {
	name         string
	bits         int
	means, coded string
}

func (r *runView) headerFields() []headerField {
	values := text.Count(r.Count, text.Either(r.bits, "byte", "value"))
	switch r.Kind {
	case encodings.ByteRepeat, encodings.Stepped:
		return []headerField{{"count", 8, "run of " + values, "A byte below 128 starts a run, and is its length less 3"}}
	case encodings.ByteLiterals, encodings.Literals:
		return []headerField{{"count", 8, values + " follow", "A negative byte starts a list, and is its length negated"}}
	default:
	}
	const widthCode = "Codes 0 to 23 mean 1 to 24 bits, and the rest mean 26, 28, 30, 32, 40, 48, 56 and 64"
	kind := headerField{"kind", 2, runNames[r.Kind], "00 is short repeat, 01 direct, 10 patched base and 11 delta"}
	if r.Kind == encodings.ShortRepeat {
		return []headerField{kind, {"width", 3, text.Count(r.Base-r.Header, "byte"), "It is stored less 1"}, {"count", 3, values, "It is stored less 3"}}
	}
	width := headerField{"width", 5, text.Count(r.Width, "bit"), widthCode}
	if r.Width == 0 {
		width.means, width.coded = "fixed step", "In a delta run, code 0 means that every step is the same"
	}
	fields := []headerField{kind, width, {"count", 9, values, "It is stored less 1"}}
	if r.Kind != encodings.PatchedBase {
		return fields
	}
	return append(fields,
		headerField{"base_width", 3, text.Count(r.Base-r.Header, "byte"), "It is stored less 1"},
		headerField{"patch_width", 5, text.Count(r.PatchWidth, "bit"), widthCode},
		headerField{"gap_width", 3, text.Count(r.GapWidth, "bit"), "It is stored less 1"},
		headerField{"patches", 5, strconv.Itoa(r.PatchCount), "It is stored as it is"})
}

// headerStrip draws the header with one field marked, or none if that is -1.
func (r *runView) headerStrip(marked int) layout.Strip {
	strip := layout.Strip{Label: "header", Bytes: r.data.Data[:r.Header], Rows: []string{"field", "means"}}
	for i, field := range r.headerFields() {
		name := strings.TrimSuffix(field.name, "_width")
		strip.Fields = append(strip.Fields, layout.BitField{Bits: field.bits, Lines: []string{name, field.means}, Marked: i == marked})
	}
	return strip
}

func (r *runView) headerNode() *layout.Node {
	fields := r.headerFields()
	n := &layout.Node{Name: "header", Kind: "header", Class: layout.Framing, Span: r.data.Span(0, r.Header), Term: r.term()}
	var means []string
	for _, field := range fields[:min(len(fields), 3)] {
		means = append(means, field.means)
	}
	n.Summary = strings.Join(means, ", ")
	n.Explain = func(f *layout.Figure) error {
		if f.Title = "run header"; len(fields) == 1 {
			f.Say("%s: %s.", fields[0].coded, n.Summary)
		} else {
			f.Say("Says what kind of run follows, and how it is packed: %s.", n.Summary)
		}
		f.Draw(r.headerStrip(-1))
		return nil
	}
	if len(fields) == 1 {
		return n
	}
	n.Fill = func(t *layout.Tile) error {
		at := 0
		for i, field := range fields {
			stored := encodings.Packed(r.data.Data, at+field.bits, 0, true) & (1<<field.bits - 1)
			t.Add(&layout.Node{
				Name: field.name, Label: layout.Spaced(field.name), Kind: layout.KindField, Span: r.data.BitSpan(at, field.bits, true), Term: n.Term,
				Value: fmt.Sprint(stored), Summary: fmt.Sprintf("%d → %s", stored, field.means),
				Explain: func(f *layout.Figure) error {
					f.Say("The run's %s is %s. %s.", layout.Spaced(field.name), field.means, field.coded)
					f.Draw(r.headerStrip(i))
					return nil
				},
			})
			at += field.bits
		}
		return nil
	}
	return n
}
