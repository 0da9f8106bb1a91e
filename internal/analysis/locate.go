package analysis

import (
	"context"
	"fmt"
	"slices"

	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// Located is a value and the way from its bits to it.
type Located struct {
	// Value is JSON. Readable is the same, but with shapes in their own notation.
	Value, Readable string
	Steps           []layout.Step
	Truncated       bool
}

// OutOfRange is the error for asking about something that the file does not have.
type OutOfRange string

func (e OutOfRange) Error() string { return string(e) }

const mostSteps = 200

// Locate finds the bits behind one value, or behind a part of it such as items[3].price.
func Locate(ctx context.Context, file table.File, row int64, path []table.Part) (*Located, error) {
	found := &Located{}
	var missing error
	newWorker := func() Worker[string] {
		return func(batch *table.Batch, send func(string) bool) {
			var value string
			found.Readable, _, _ = spellPart(batch.Children[0], path, table.Readable)
			value, path, missing = spellPart(batch.Children[0], path, table.Base64)
			send(value)
		}
	}
	request := table.Request{Fields: []*table.Field{path[0].Field}, First: row, Count: 1}
	err := Scan(ctx, file, request, 1, newWorker, func(value string) error {
		found.Value = value
		return missing
	})
	if err != nil {
		return nil, err
	}
	if found.Value == "" {
		summary, err := Counted(ctx, file)
		if err != nil {
			return nil, err
		}
		return nil, OutOfRange(fmt.Sprintf("no row %d: the file has %s, counted from 0", row, text.Count(summary.Rows, "row")))
	}
	found.Steps, found.Truncated, err = file.Locate(row, path, mostSteps)
	return found, err
}

// spellPart follows a path into the only row of a vector. If it meets a null on the way, that is the
// answer, and the path is returned only as far as that.
func spellPart(v *table.Vector, path []table.Part, binary table.BinaryStyle) (string, []table.Part, error) {
	slot := 0
	for depth, part := range path[1:] {
		parent := path[depth].Field
		if v.IsNull(slot) {
			return "null", path[:depth+1], nil
		}
		filled, child := v.Filled(0, slot), slices.Index(parent.Children, part.Field)
		switch isList := parent.Kind == table.List || parent.Kind == table.Map; {
		case isList && (part.Index < 0 || int64(part.Index) >= v.Ints[filled]):
			return "", nil, OutOfRange(fmt.Sprintf("%q has %s in this row; pick one by an index from [0]", parent.Name, text.Count(v.Ints[filled], "item")))
		case parent.Kind == table.Union && v.Ints[filled] != int64(child):
			return "", nil, OutOfRange(fmt.Sprintf("%q takes branch %d in this row", parent.Name, v.Ints[filled]))
		}
		slot = childSlot(parent, v, slot, child) + max(part.Index, 0)
		v = v.Children[child]
	}
	return table.Spell(path[len(path)-1].Field, v, slot, table.Style{Binary: binary}), path, nil
}

// Owner finds the leaf that holds a byte of the file.
func Owner(file table.File, offset int64) (*layout.Node, error) {
	root := file.Root()
	if size := root.Span.Length(); offset < 0 || offset >= size {
		return nil, OutOfRange(fmt.Sprintf("no offset %d: the file has %s, counted from 0", offset, text.Count(size, "byte")))
	}
	return root.Owner(root.Span.Space, 8*offset)
}
