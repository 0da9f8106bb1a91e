package orc

import (
	"cmp"
	"fmt"
	"strconv"

	"strata/decoders/encodings"
	"strata/internal/text"
	"strata/layout"
)

// unzigzag spells a stored number with what it stands for, if the stream is signed.
func (r *runView) unzigzag(stored uint64, number int64) string {
	if !r.signed {
		return strconv.FormatUint(stored, 10)
	}
	return fmt.Sprintf("%d, which is zigzag for %d", stored, number)
}

// working shows how the run yields an item; "" where the bits are simply the number.
func (r *runView) working(i int) string {
	number := r.items[i]
	switch r.Kind {
	case encodings.Direct, encodings.Literals:
		if r.signed {
			return "the bits hold " + r.unzigzag(r.stored(i), number)
		}
	case encodings.PatchedBase:
		sum := fmt.Sprintf("base %d + packed %d", int64(r.First), r.stored(i))
		if patch := r.patchFor(i); patch >= 0 {
			sum += fmt.Sprintf(" + patch %d × 2%s", r.patches[patch].Bits, layout.Superscript(r.Width))
		}
		return fmt.Sprintf("%s = %d", sum, number)
	case encodings.Stepped, encodings.DeltaRun:
		switch {
		case r.Width == 0 || i < 2:
			return fmt.Sprintf("base %d + %d × step %d = %d", r.items[0], i, r.Delta, number)
		case r.Delta < 0:
			return fmt.Sprintf("previous %d − delta %d = %d", r.items[i-1], r.stored(i), number)
		}
		return fmt.Sprintf("previous %d + delta %d = %d", r.items[i-1], r.stored(i), number)
	default:
	}
	return ""
}

// itemsStrip draws the packed items around one, or the first few if that is -1.
func (r *runView) itemsStrip(i int) layout.Strip {
	if r.Kind == encodings.Literals {
		span := r.itemSpan(max(i, 0))
		return layout.VarintStrip(r.data.Data[span.Offset()-r.data.Base:][:span.Length()])
	}
	width, before := r.packing()
	strip := r.packedStrip(r.data.Data[r.Body:r.Patches], width, before, max(i-before, -1))
	if i < 0 || r.Kind == encodings.PatchedBase {
		strip.Label = "values"
	}
	return strip
}

func (r *runView) packedStrip(data []byte, width, before, marked int) layout.Strip {
	rows := []string{"packed", "means"}
	if r.Kind == encodings.PatchedBase {
		rows = []string{"packed", "patch", "means"}
	}
	return layout.PackedStrip(data, width, len(r.items)-before, marked, true, rows, func(at int) []string {
		lines := []string{strconv.FormatUint(encodings.Packed(data, width, at, true), 10)}
		if patch := r.patchFor(at); patch >= 0 {
			lines = append(lines, fmt.Sprint("+", r.patches[patch].Bits<<r.Width))
		} else if r.Kind == encodings.PatchedBase {
			lines = append(lines, "")
		}
		m, err := r.mean(r.items[before+at], -1)
		if err != nil || before+at >= r.used {
			m.short = ""
		}
		return append(lines, m.short)
	})
}

func (r *runView) explainRun(f *layout.Figure) error {
	f.Title = runNames[r.Kind] + " run"
	items, size := text.Count(r.used, r.noun), text.Count(r.End, "byte")
	switch r.Kind {
	case encodings.PatchedBase:
		r.explainPatched(f)
		return nil
	case encodings.ByteRepeat, encodings.ShortRepeat:
		if !r.bits || r.First == 0 || r.First == 0xff {
			m, err := r.mean(r.items[0], -1)
			if err != nil {
				return err
			}
			f.Say("%s in a row are the same, which takes just %s: %s.", items, size, m.sentence)
		} else {
			f.Say("The eight bits %08b come %d times over, for %s in %s.", r.First, r.Count, items, size)
		}
	case encodings.Stepped, encodings.DeltaRun:
		if r.Width == 0 {
			f.Say("%s in just %s: from %d, in equal steps of %d, to %d.", items, size, r.items[0], r.Delta, r.items[r.used-1])
		} else {
			f.Say("%s that only go one way: from %d, by a first step of %d, and then by steps packed in %s each, to %d.",
				items, r.items[0], r.Delta, text.Count(r.Width, "bit"), r.items[r.used-1])
		}
	case encodings.Literals:
		f.Say("%s with no pattern to use, as one varint each, in %s.", items, size)
	default:
		width, _ := r.packing()
		f.Say("%s with no pattern to use, in %s each.", items, text.Count(width, "bit"))
	}
	f.Draw(r.headerStrip(-1))
	if r.Kind == encodings.Stepped || r.Kind == encodings.DeltaRun {
		f.Draw(r.baseStrip())
	}
	if r.Kind == encodings.DeltaRun {
		step := layout.VarintStrip(r.data.Data[r.Base:r.Step])
		step.Label = "step"
		f.Draw(step)
		f.Fact("zigzag", "the step's %d stands for %d", encodings.Zigzag(r.Delta), r.Delta)
	}
	if r.Patches > r.Body {
		f.Draw(r.itemsStrip(-1))
	}
	return nil
}

// trace lists the steps to one of the run's items. For a stream that only leads to the value, such
// as lengths, just the last step is kept.
func (r *runView) trace(i int) ([]layout.Step, error) {
	m, err := r.mean(r.items[i], r.first+i)
	if err != nil {
		return nil, err
	}
	result := m.sentence
	if sum := r.working(i); sum != "" {
		result = sum + ": " + result
	}
	var steps []layout.Step
	add := func(bit int64, role, says string) {
		step, stepErr := r.node.StepAt(bit, role, "%s", says)
		steps, err = append(steps, step...), cmp.Or(err, stepErr)
	}
	switch r.Kind {
	case encodings.ByteRepeat, encodings.ShortRepeat:
		add(r.data.Bit(r.Header), layout.RoleValue, result)
	case encodings.Stepped, encodings.DeltaRun:
		base, step := r.data.Bit(r.Header), r.data.Bit(r.Base)
		if r.Kind == encodings.Stepped {
			base, step = r.data.Bit(r.Step), r.data.Bit(r.Header)
		}
		if r.Width > 0 && i >= 2 {
			step = r.itemSpan(i).Start
		}
		if i == 0 || r.constant() {
			add(base, layout.RoleValue, m.sentence)
			break
		}
		add(base, layout.RoleBase, fmt.Sprint("the run starts at ", r.items[0]))
		add(step, layout.RoleDelta, result)
	case encodings.PatchedBase:
		add(r.data.Bit(r.Header), layout.RoleBase, fmt.Sprint("the least number of the run is ", int64(r.First)))
		if patch := r.patchFor(i); patch >= 0 {
			add(r.itemSpan(i).Start, layout.RoleValue, fmt.Sprint("the low bits are ", r.stored(i)))
			add(r.patchSpan(patch).Start, layout.RolePatch, result)
			break
		}
		fallthrough
	default:
		add(r.itemSpan(i).Start, layout.RoleValue, result)
	}
	if role, leadsOn := map[string]string{
		"flag": layout.RolePresence, "length": layout.RoleLength, "index": layout.RoleIndex, "tag": layout.RoleIndex,
	}[r.noun]; leadsOn {
		steps = steps[len(steps)-1:]
		steps[0].Role = role
	}
	return steps, err
}
