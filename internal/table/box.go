package table

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Box is what a file says about some shapes.
type Box struct {
	// Corners has the least and the greatest x, y, z and m, or NaN. A box that crosses the antimeridian has the greater x first.
	Corners [2][4]float64
	// Types is empty if they are not known.
	Types []string
}

// NewBox makes a box that says nothing.
func NewBox() *Box {
	nan := math.NaN()
	return &Box{Corners: [2][4]float64{{nan, nan, nan, nan}, {nan, nan, nan, nan}}}
}

// Wraps reports whether the box crosses the antimeridian.
func (b *Box) Wraps() bool { return b.Corners[0][0] > b.Corners[1][0] }

// Join returns a box around both. If either wraps, it goes all the way round.
func (b *Box) Join(other *Box) *Box {
	joined := &Box{Corners: b.Corners}
	for axis := range joined.Corners[0] {
		least, greatest := &joined.Corners[0][axis], &joined.Corners[1][axis]
		if math.IsNaN(*least) { // an axis is left out where no shape has it
			*least, *greatest = other.Corners[0][axis], other.Corners[1][axis]
		} else if !math.IsNaN(other.Corners[0][axis]) {
			*least, *greatest = min(*least, other.Corners[0][axis]), max(*greatest, other.Corners[1][axis])
		}
	}
	if b.Wraps() || other.Wraps() {
		joined.Corners[0][0], joined.Corners[1][0] = min(joined.Corners[0][0], -180), max(joined.Corners[1][0], 180)
	}
	if len(b.Types) > 0 && len(other.Types) > 0 {
		joined.Types = slices.Compact(slices.Sorted(slices.Values(slices.Concat(b.Types, other.Types))))
	}
	return joined
}

// Corner spells the least (0) or the greatest (1) coordinates briefly, as in "x 1.5 y 2".
func (b *Box) Corner(side int) string {
	var words []string
	for axis, x := range b.Corners[side] {
		if !math.IsNaN(x) {
			words = append(words, "xyzm"[axis:axis+1], strconv.FormatFloat(x, 'g', 7, 64))
		}
	}
	return strings.Join(words, " ")
}

func (b *Box) String() string {
	parts := []string{strings.Join(b.Types, ", ")}
	if b.Corner(0) != "" {
		parts = append([]string{b.Corner(0) + " … " + b.Corner(1)}, parts...)
	}
	return strings.TrimSuffix(strings.Join(parts, "; "), "; ")
}
