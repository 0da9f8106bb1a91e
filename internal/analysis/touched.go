package analysis

import (
	"cmp"
	"context"

	"strata/internal/table"
	"strata/layout"
)

// Stretch is some bytes of a file.
type Stretch struct{ Offset, Length int64 }

// eachPart shows visit, in file order, the largest nodes that each play one part.
func eachPart(ctx context.Context, n *layout.Node, visit func(*layout.Node) error) error {
	if n.Class != layout.Mixed || n.Fill == nil {
		return visit(n)
	}
	for child, err := range n.Children() {
		if err == nil && child.Span.Space == n.Span.Space {
			err = eachPart(ctx, child, visit)
		}
		if err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	return nil
}

// Touched lists what a reader needs for all the rows of the column at a path: its own bytes, those of
// the lists and structs around it, any that it shares with other columns, and the metadata.
func Touched(ctx context.Context, root *layout.Node, schema *table.Field, path []table.Part) (touched []Stretch, total int64, err error) {
	first, leaves := schema.FirstLeaf(path), path[len(path)-1].Field.LeafCount()
	around, name := map[string]bool{}, ""
	for _, part := range path {
		name, schema = schema.PathTo(name, part.Field), part.Field
		around[name] = true
	}
	err = eachPart(ctx, root, func(n *layout.Node) error {
		c := n.Column
		if n.Class != layout.Index && n.Class != layout.Unused && (c == nil || around[c.Name] || c.Number >= first && c.Number < first+leaves) {
			touched, total = append(touched, Stretch{n.Span.Offset(), n.Span.Length()}), total+n.Span.Length()
		}
		return nil
	})
	return touched, total, err
}
