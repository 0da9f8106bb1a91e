package layout

import (
	"sort"
	"strconv"
	"strings"
	"sync"

	"strata/internal/source"
)

// Array is a List of equally wide items, named by number.
type Array struct {
	// First is the span of the first item; the rest follow it.
	First Span
	// Number is the first item's number.
	Number int
	Length int
	// Build gets each node with its name and span set.
	Build func(n *Node, number int) error
}

// Splice claims the array's items in a tile.
func (a Array) Splice(t *Tile) {
	whole := a.First
	whole.End = whole.Start + int64(a.Length)*a.First.Bits()
	t.Splice(whole, a)
	// Padding that shares the last byte must count its bits from the same end.
	t.span.MSB = a.First.MSB
}

// Count implements List.
func (a Array) Count() (int, error) { return a.Length, nil }

// At implements List.
func (a Array) At(position int) (*Node, error) {
	if position >= a.Length {
		return nil, nil
	}
	span, number := a.First, a.Number+position
	span.Start += int64(position) * a.First.Bits()
	span.End = span.Start + a.First.Bits()
	return Build(strconv.Itoa(number), span, func(n *Node) error { return a.Build(n, number) })
}

// Holding implements List.
func (a Array) Holding(bit int64) (int, error) {
	return int((bit - a.First.Start) / a.First.Bits()), nil
}

// Named implements List.
func (a Array) Named(name string) (int, error) {
	if number, ok := Numbered(name, ""); ok && number >= a.Number && number-a.Number < a.Length {
		return number - a.Number, nil
	}
	return -1, nil
}

// Numbered reads a name that is a prefix and a number.
func Numbered(name, prefix string) (int, bool) {
	digits, ok := strings.CutPrefix(name, prefix)
	number, err := strconv.Atoi(digits)
	return number, ok && err == nil && number >= 0 && strconv.Itoa(number) == digits
}

// Sequence is a List whose items can only be found one after another, such as runs or pages.
// It keeps sparse checkpoints, so memory stays small and going backwards stays cheap.
// S is whatever the format must remember between items; it is copied freely.
type Sequence[S any] struct {
	// Span is what the sequence covers. Whatever follows the last item becomes one more node.
	Span Span
	// Prefix and an item's number make its name.
	Prefix string
	// Start is the state before the first item.
	Start S
	// Next reads one item and updates the state. It returns the bit at which the item ends,
	// or -1 when there are no more.
	Next func(state *S) (end int64, err error)
	// Build describes an item, given the states before and after it.
	Build func(n *Node, number int, before, after *S) error
	// Leftover is as for a Tile.
	Leftover func(*Node) (bool, error)

	mu          sync.Mutex
	checkpoints []place[S]
	latest      place[S]
	// rest is the place after the last item, once a scan has reached it, and damage is why.
	rest   *place[S]
	damage error
}

// place is the point just before an item.
type place[S any] struct {
	number int
	start  int64
	state  S
}

// A checkpoint is kept after this many items or bits, whichever comes first.
const checkpointItems, checkpointBits = 128, 8 * 256 << 10

// Splice claims the sequence's span in a tile.
func (s *Sequence[S]) Splice(t *Tile) { t.Splice(s.Span, s) }

// seek finds the item that precedes the first place to be beyond. found is false if the items end
// first, and before is then the place after them all.
func (s *Sequence[S]) seek(beyond func(*place[S]) bool) (before, after place[S], found bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.checkpoints == nil {
		s.latest = place[S]{start: s.Span.Start, state: s.Start}
		s.checkpoints = []place[S]{s.latest}
	}
	at := sort.Search(len(s.checkpoints), func(i int) bool { return beyond(&s.checkpoints[i]) })
	after = s.checkpoints[max(at-1, 0)]
	if s.latest.number > after.number && !beyond(&s.latest) {
		after = s.latest
	}
	for s.rest == nil || after.number < s.rest.number {
		before = after
		end, err := s.Next(&after.state)
		if source.Transient(err) {
			return before, after, false, err
		}
		if err == nil && end > s.Span.End {
			err = overlapError(Span{Start: before.start, End: end})
		}
		if err != nil || end < 0 {
			s.rest, s.damage = new(before), err
			break
		}
		after.number, after.start = before.number+1, end
		if last := &s.checkpoints[len(s.checkpoints)-1]; after.number >= last.number+checkpointItems ||
			after.number > last.number && after.start >= last.start+checkpointBits {
			s.checkpoints = append(s.checkpoints, after)
		}
		if beyond(&after) {
			s.latest = before
			return before, after, true, nil
		}
	}
	return *s.rest, *s.rest, false, nil
}

// restName names the node after the last item, or is empty where the items cover everything.
func (s *Sequence[S]) restName() string {
	switch {
	case s.damage != nil:
		return KindError
	case s.rest.start < s.Span.End:
		return "at_" + strconv.FormatInt(s.rest.start>>3, 10)
	}
	return ""
}

// Count implements List.
func (s *Sequence[S]) Count() (int, error) {
	rest, _, _, err := s.seek(func(*place[S]) bool { return false })
	if err == nil && s.restName() != "" {
		return rest.number + 1, nil
	}
	return rest.number, err
}

// At implements List.
func (s *Sequence[S]) At(position int) (*Node, error) {
	before, after, found, err := s.seek(func(p *place[S]) bool { return p.number > position })
	span := Span{Space: s.Span.Space, Start: before.start, End: after.start}
	switch {
	case err != nil:
		return nil, err
	case found:
		return Build(s.Prefix+strconv.Itoa(position), span, func(n *Node) error {
			return s.Build(n, position, &before.state, &after.state)
		})
	case position > before.number || s.restName() == "":
		return nil, nil
	}
	span.End = s.Span.End
	return Build(s.restName(), span, func(n *Node) error {
		if s.damage != nil {
			return s.damage
		}
		return explainLeftover(n, s.Leftover)
	})
}

// Holding implements List.
func (s *Sequence[S]) Holding(bit int64) (int, error) {
	before, _, _, err := s.seek(func(p *place[S]) bool { return p.start > bit })
	return before.number, err
}

// Named implements List.
func (s *Sequence[S]) Named(name string) (int, error) {
	number, isItem := Numbered(name, s.Prefix)
	if !isItem && name != KindError && !strings.HasPrefix(name, "at_") {
		return -1, nil
	}
	before, _, found, err := s.seek(func(p *place[S]) bool { return isItem && p.number > number })
	if err != nil || !found && name != s.restName() {
		return -1, err
	}
	return before.number, nil
}

// Find returns the states around the first item that leaves a state for which done is true.
func (s *Sequence[S]) Find(done func(*S) bool) (before, after S, err error) {
	from, to, found, err := s.seek(func(p *place[S]) bool { return p.number > 0 && done(&p.state) })
	if err == nil && !found {
		if err = s.damage; err == nil {
			err = errEnded
		}
	}
	return from.state, to.state, err
}
