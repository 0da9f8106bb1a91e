package analysis

import (
	"context"

	"strata/internal/table"
	"strata/layout"
)

// Touched lists what a reader needs for all the rows of the column at a path: its own bytes, those of
// the lists and structs around it, any that it shares with other columns, and the metadata.
func Touched(ctx context.Context, root *layout.Node, schema *table.Field, path []table.Part) (touched []table.Stretch, total int64, err error) {
	first, leaves := schema.FirstLeaf(path), path[len(path)-1].Field.LeafCount()
	around, name := map[string]bool{}, ""
	for _, part := range path {
		name, schema = schema.PathTo(name, part.Field), part.Field
		around[name] = true
	}
	err = root.EachPart(func(n *layout.Node) error {
		c := n.Column
		if n.Class != layout.Index && n.Class != layout.Unused && (c == nil || around[c.Name] || c.Number >= first && c.Number < first+leaves) {
			touched, total = append(touched, table.Stretch{Offset: n.Span.Offset(), Length: n.Span.Length()}), total+n.Span.Length()
		}
		return ctx.Err()
	})
	return touched, total, err
}
