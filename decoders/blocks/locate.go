package blocks

import (
	"errors"

	"strata/decoders/record"
	"strata/internal/table"
	"strata/layout"
)

// Locate implements table.File.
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
	t := record.Tracer{Limit: limit}
	for _, below := range f.Codec.RowPaths(b, int(skip)+b.Rows, f.Header.Schema.ChildIndex(path[0].Field.ID)) {
		n, err := block.Resolve(below)
		if errors.As(err, new(*layout.NoSuchNode)) {
			continue // a column that the file lacks is null without any bytes
		}
		if err == nil && n.Role == layout.RoleLength {
			t.Add(n, n.Role)
		} else if err == nil {
			err = t.Follow(n, path)
		}
		if err != nil {
			return nil, false, err
		}
	}
	steps, truncated = t.Steps()
	return steps, truncated, nil
}
