package orc

import (
	"slices"
	"sync"

	"strata/decoders/encodings"
	"strata/internal/table"
	"strata/layout"
)

// runIndex gives random access to the items of a stream of runs, and to their running sum.
type runIndex struct {
	streamPlan
	content layout.Span
	// weigh says what an item adds to the sum. Without it, runs are scanned but not decoded.
	weigh func(int64) int64
	runs  layout.Sequence[runState]

	mu     sync.Mutex
	latest decodedRun
}

type runState struct {
	// run is the last one read. It ends at next, and done and sum count up to there.
	run       encodings.Run
	next, sum int64
	done      int
}

// decodedRun is a run with its bytes and items. In a stream of booleans, an item is a bit.
type decodedRun struct {
	encodings.Run
	data  layout.Buffer
	first int
	items []int64
	// sumBefore is the sum of all the items before the run's.
	sumBefore int64
}

// newRunIndex covers a stream that has count items in use.
func newRunIndex(content layout.Span, plan streamPlan, count int, weigh func(int64) int64) *runIndex {
	x := &runIndex{streamPlan: plan, content: content, weigh: weigh}
	x.runs.Span, x.runs.Prefix, x.runs.Leftover = content, "run_", layout.Padding(surplus)
	x.runs.Next = func(s *runState) (int64, error) {
		if s.done >= count || count == unknownCount && s.next == content.Length() {
			return -1, nil
		}
		before := *s
		data, err := content.Space.Read(content.Offset()+s.next, min(encodings.MaxRunSize, content.Length()-s.next))
		if err == nil {
			err = s.run.Scan(plan.scheme, data)
		}
		if s.next, s.done = s.next+int64(s.run.End), s.done+s.run.Count*plan.perNumber(); err == nil && weigh != nil {
			var run decodedRun
			run, err = x.decode(&before, s)
			s.sum += x.sum(run.items)
		}
		return content.Start + 8*s.next, err
	}
	return x
}

const (
	surplus      = "it lies beyond the column's last value"
	unknownCount = 1 << 62
)

func (p streamPlan) perNumber() int {
	if p.bits {
		return 8
	}
	return 1
}

func (x *runIndex) sum(items []int64) (sum int64) {
	for _, item := range items {
		sum += x.weigh(item)
	}
	return sum
}

func (x *runIndex) decode(before, after *runState) (run decodedRun, err error) {
	run = decodedRun{Run: after.run, first: before.done, sumBefore: before.sum, items: make([]int64, after.run.Count)}
	if run.data, err = x.content.Space.Span(x.content.Offset()+before.next, int64(run.End)).Load(); err != nil {
		return run, err
	}
	if err = run.Decode(run.items, run.data.Data, x.signed); x.bits {
		bytes := run.items
		run.items = make([]int64, 8*len(bytes))
		for i := range run.items {
			run.items[i] = bytes[i/8] >> (7 - i%8) & 1
		}
	}
	return run, err
}

// find returns the first run after which done is true.
func (x *runIndex) find(done func(*runState) bool) (decodedRun, error) {
	before, after, err := x.runs.Find(done)
	if err != nil {
		return decodedRun{}, err
	}
	return x.decode(&before, &after)
}

func (x *runIndex) runOf(item int) (run decodedRun, err error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if item < x.latest.first || item >= x.latest.first+len(x.latest.items) {
		if run, err = x.find(func(s *runState) bool { return s.done > item }); err != nil {
			return run, err
		}
		x.latest = run
	}
	return x.latest, nil
}

func (x *runIndex) at(item int) (int64, error) {
	run, err := x.runOf(item)
	if err != nil {
		return 0, err
	}
	return run.items[item-run.first], nil
}

// sumBefore adds up the items before one.
func (x *runIndex) sumBefore(item int) (int, error) {
	if item == 0 {
		return 0, nil
	}
	run, err := x.runOf(item - 1)
	if err != nil {
		return 0, err
	}
	return int(run.sumBefore + x.sum(run.items[:item-run.first])), nil
}

// itemAtSum is the first item that takes the sum past a number.
func (x *runIndex) itemAtSum(number int) (int, error) {
	run, err := x.find(func(s *runState) bool { return s.sum > int64(number) })
	sum := run.sumBefore
	return run.first + slices.IndexFunc(run.items, func(item int64) bool {
		sum += x.weigh(item)
		return sum > int64(number)
	}), err
}

type indexKey struct {
	streamKey
	branch int
}

// index opens one of a column's streams of runs. Its sum counts present values, or adds up lengths;
// in a union's tags it counts one branch.
func (s *stripeView) index(c *column, kind streamKind, branch int) (*runIndex, error) {
	key := indexKey{streamKey{c.id, kind}, branch}
	s.mu.Lock()
	x := s.indexes[key]
	s.mu.Unlock()
	if x != nil {
		return x, nil
	}
	plan, _, err := s.plan(c, kind)
	if err != nil {
		return nil, err
	}
	content, err := s.content(c, kind)
	if err != nil {
		return nil, err
	}
	var weigh func(int64) int64
	if kind == streamPresent || kind == streamLength {
		weigh = func(item int64) int64 { return int64(min(uint64(item), 1<<32)) }
	} else if c.kind == typeUnion {
		weigh = func(tag int64) int64 {
			if tag == int64(branch) {
				return 1
			}
			return 0
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.indexes[key] = newRunIndex(content, plan, unknownCount, weigh)
	return s.indexes[key], nil
}

func (s *stripe) plan(c *column, kind streamKind) (plan streamPlan, used bool, err error) {
	plans, err := s.plans(c)
	if at := slices.IndexFunc(plans, func(p streamPlan) bool { return p.kind == kind }); at >= 0 {
		return plans[at], true, nil
	}
	return plan, false, err
}

// ask puts one question to one of a column's streams.
func (s *stripeView) ask[T any](c *column, kind streamKind, branch int, question func(*runIndex, int) (T, error), n int) (answer T, err error) {
	x, err := s.index(c, kind, branch)
	if err != nil {
		return answer, err
	}
	return question(x, n)
}

func (s *stripeView) number(c *column, kind streamKind, item int) (int64, error) {
	return s.ask(c, kind, 0, (*runIndex).at, item)
}

// A column has a slot for each value of its parent, or each item of the parent's lists. Its own
// values are the slots that are not null. The functions below go between the three.

func (s *stripeView) valuesBefore(c *column, slot int) (int, error) {
	if !s.hasNulls(c) {
		return slot, nil
	}
	return s.ask(c, streamPresent, 0, (*runIndex).sumBefore, slot)
}

// throughParent puts a question to the stream that shares out c's slots among its parent's values.
func (s *stripeView) throughParent(c *column, question func(*runIndex, int) (int, error), n int) (int, error) {
	switch c.parent.kind {
	case typeStruct:
		return n, nil
	case typeUnion:
		return s.ask(c.parent, streamData, slices.Index(c.parent.children, c), question, n)
	default:
		return s.ask(c.parent, streamLength, 0, question, n)
	}
}

func (s *stripeView) slotCount(c *column) (int, error) {
	if c.parent == nil {
		return int(s.rows.Count), nil
	}
	values, err := s.valueCount(c.parent)
	if err != nil {
		return 0, err
	}
	return s.throughParent(c, (*runIndex).sumBefore, values)
}

func (s *stripeView) valueCount(c *column) (int, error) {
	slots, err := s.slotCount(c)
	if err != nil {
		return 0, err
	}
	return s.valuesBefore(c, slots)
}

func (s *stripeView) rowOfSlot(c *column, slot int) (int, error) {
	if c.parent == nil {
		return slot, nil
	}
	value, err := s.throughParent(c, (*runIndex).itemAtSum, slot)
	if err != nil {
		return 0, err
	}
	return s.rowOfValue(c.parent, value)
}

func (s *stripeView) rowOfValue(c *column, value int) (slot int, err error) {
	if slot = value; s.hasNulls(c) {
		if slot, err = s.ask(c, streamPresent, 0, (*runIndex).itemAtSum, value); err != nil {
			return 0, err
		}
	}
	return s.rowOfSlot(c, slot)
}

// stringSpan finds one of the strings that a column's LENGTH stream measures, within their bytes.
func (s *stripeView) stringSpan(c *column, bytes layout.Span, item int) (layout.Span, error) {
	start, err := s.ask(c, streamLength, 0, (*runIndex).sumBefore, item)
	if err != nil {
		return layout.Span{}, err
	}
	length, err := s.number(c, streamLength, item)
	if err == nil && (length < 0 || length > bytes.Length()-int64(start)) {
		err = encodings.ErrShort
	}
	return bytes.Space.Span(bytes.Offset()+int64(start), length), err
}

func spellString(c *column, span layout.Span) (string, error) {
	data, err := span.Load()
	v := &table.Vector{Len: 1}
	v.Bytes.Add(data.Data)
	return table.Spell(c.field, v, 0, table.Style{}), err
}
