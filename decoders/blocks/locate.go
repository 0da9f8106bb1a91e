package blocks

import (
	"errors"

	"strata/internal/table"
	"strata/layout"
)

// Locate implements table.File. The steps are the nodes with a role, within the nodes that are the value.
func (f *File) Locate(row int64, path []table.Part, limit int) (steps []layout.Step, truncated bool, err error) {
	w, skip, err := f.seek(row)
	var b Block
	for ; err == nil && skip >= 0; skip -= int64(b.Rows) {
		b, err = w.step()
	}
	if err != nil {
		return nil, false, err
	}
	block, err := f.root.Descend(f.root.Span.Space, 8*b.Offset, func(n *layout.Node) bool { return n.Kind == kindBlock })
	if err != nil {
		return nil, false, err
	}
	t := &tracer{limit: limit}
	for _, below := range f.Codec.RowPaths(b, int(skip)+b.Rows, f.Header.Schema.ChildIndex(path[0].Field.ID)) {
		n, err := block.Resolve(below)
		if errors.As(err, new(*layout.NoSuchNode)) {
			continue // a column that the file lacks is null without any bytes
		}
		if err == nil && n.Role == layout.RoleLength {
			t.add(n, n.Role)
		} else if err == nil {
			err = t.follow(n, path)
		}
		if err != nil {
			return nil, false, err
		}
	}
	return t.steps[:min(len(t.steps), limit)], len(t.steps) > limit, nil
}

type tracer struct {
	steps []layout.Step
	limit int
}

func (t *tracer) add(n *layout.Node, role string) {
	t.steps = append(t.steps, layout.Step{Role: role, Node: n, Says: layout.BriefValue(n.Gist())})
}

// follow looks at and below n for the nodes of a path's first part. With no path left, it takes all that it finds.
func (t *tracer) follow(n *layout.Node, path []table.Part) error {
	if len(path) > 0 && n.Part != nil {
		if *n.Part != (layout.Part{Field: path[0].Field.ID, Index: path[0].Index}) {
			return nil
		}
		path = path[1:]
	}
	// On the way down, a union's branch matters, but not the framing of other items.
	if n.Role != "" && (len(path) == 0 || n.Part != nil || n.Role == layout.RoleIndex) {
		t.add(n, n.Role)
	}
	before := len(t.steps)
	for child, err := range n.Children() {
		if err == nil {
			err = t.follow(child, path)
		}
		if err != nil || len(t.steps) > t.limit {
			return err
		}
	}
	if len(path) == 0 && len(t.steps) == before && n.Part != nil && n.Role == "" {
		t.add(n, layout.RoleValue)
	}
	return nil
}
