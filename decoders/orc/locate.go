package orc

import (
	"cmp"
	"errors"
	"sort"

	"strata/internal/table"
	"strata/layout"
)

// locator follows one value through the streams of its stripe.
type locator struct {
	*stripeView
	steps []layout.Step
	limit int
}

var errEnoughSteps = errors.New("enough steps")

func (f *file) Locate(row int64, path []table.Part, limit int) (steps []layout.Step, truncated bool, err error) {
	ft, err := f.footer()
	if err != nil {
		return nil, false, err
	}
	number := sort.Search(len(ft.stripes), func(i int) bool { return ft.stripes[i].rows.First+ft.stripes[i].rows.Count > row })
	view, err := f.newStripeView(ft, number)
	if err != nil {
		return nil, false, err
	}
	if ft.columns[0].kind != typeStruct {
		path = path[1:] // the one column is the root itself
	}
	l := &locator{stripeView: view, limit: limit}
	if err = l.slot(ft.columns[0], int(row-view.rows.First), path); errors.Is(err, errEnoughSteps) {
		return l.steps, true, nil
	}
	return l.steps, false, f.fault(view.data.offset, err)
}

// trace adds the steps to an item of a stream. Empty strings may leave a stream with no bytes to point at.
func (l *locator) trace(c *column, kind streamKind, item int) error {
	if len(l.steps) >= l.limit {
		return errEnoughSteps
	}
	if l.find(c, kind).length == 0 {
		return nil
	}
	n, err := l.streamNode(c, kind)
	if err != nil {
		return err
	}
	steps, err := n.TraceChild("", item)
	l.steps = append(l.steps, steps...)
	return l.file.fault(n.Span.Offset(), err)
}

func (l *locator) slot(c *column, slot int, path []table.Part) error {
	if l.hasNulls(c) {
		if err := l.trace(c, streamPresent, slot); err != nil {
			return err
		}
		if present, err := l.number(c, streamPresent, slot); present == 0 {
			return err
		}
	}
	value, err := l.valuesBefore(c, slot)
	if err != nil {
		return err
	}
	plans, err := l.plans(c)
	if err != nil {
		return err
	}
	if c.holdsBytes() {
		return l.text(c, value)
	}
	for _, plan := range plans {
		if plan.kind != streamPresent && err == nil {
			err = l.trace(c, plan.kind, value)
		}
	}
	if err != nil || !c.field.Nested() {
		return err
	}
	return l.children(c, value, path)
}

func (l *locator) text(c *column, value int) error {
	bytes := streamData
	if l.encodings[c.id].kind.usesDictionary() {
		index, err := l.number(c, streamData, value)
		if err = cmp.Or(err, l.trace(c, streamData, value)); err != nil {
			return err
		}
		bytes, value = streamDictionary, int(index)
	}
	if err := l.trace(c, streamLength, value); err != nil {
		return err
	}
	return l.trace(c, bytes, value)
}

// children follows the path if there is any left, and otherwise goes through all of the value's parts.
func (l *locator) children(c *column, value int, path []table.Part) (err error) {
	count, children := int64(1), c.children
	switch c.kind {
	case typeList, typeMap:
		count, err = l.number(c, streamLength, value)
	case typeUnion:
		var tag int64
		tag, err = l.number(c, streamData, value)
		children = children[tag:][:1] // reading the row has checked the tag
	default:
	}
	from := 0
	if len(path) > 0 {
		children, from, path = []*column{l.tail.columns[path[0].Field.ID]}, max(path[0].Index, 0), path[1:]
		count = int64(from + 1)
	}
	for item := from; int64(item) < count && err == nil; item++ {
		for _, child := range children {
			first, err := l.throughParent(child, (*runIndex).sumBefore, value)
			if err == nil {
				err = l.slot(child, first+item, path)
			}
			if err != nil {
				return err
			}
		}
	}
	return err
}
