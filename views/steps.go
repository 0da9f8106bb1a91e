package views

import (
	"strata/layout"
	"strata/theme"
)

// StepRow draws one step of the way from bits to a value.
func StepRow(t *theme.Theme, step layout.Step, width int) Line {
	const roleWidth = 12
	line := Ink(t.Accent, step.Role).Pad(roleWidth).Join(Prose(t, t.Text, step.Says))
	size := Ink(t.Muted, step.Node.Extent())
	return Between(line.Shorten(width-size.Width()-Gutter), size, width)
}

// StepChain draws steps on one line, from as early a one as leaves the current in view. It also
// returns where each one starts.
func StepChain(t *theme.Theme, steps []layout.Step, current, width int) (line Line, starts []int) {
	for first := 0; ; first++ {
		line, starts = Line{}, make([]int, len(steps))
		fits := true
		for i := first; i < len(steps); i++ {
			if i > 0 {
				line = line.Add(t.Faint, theme.Crumb)
			}
			starts[i] = line.Width()
			if line = line.Join(Highlight(t, Ink(t.Accent, steps[i].Role), i == current, true)); i == current {
				fits = line.Width() <= width
			}
		}
		if fits || first >= current {
			return line.Shorten(width), starts
		}
	}
}
