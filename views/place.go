package views

import (
	"fmt"
	"strings"

	"strata/internal/text"
	"strata/layout"
	"strata/theme"
)

// breadcrumbs is the way from the root down to a node. If it is wider than width, its middle is left out.
func breadcrumbs(t *theme.Theme, n *layout.Node, width int) Line {
	nodes := n.Lineage()[1:]
	draw := func(keep int) (line Line) {
		for i, node := range nodes {
			skipped := i >= (keep+1)/2 && i < len(nodes)-keep/2
			if skipped && i > (keep+1)/2 {
				continue
			}
			if i > 0 {
				line = line.Add(t.Faint, theme.Crumb)
			}
			if skipped {
				line = line.Add(t.Muted, theme.Ellipsis)
			} else {
				line = line.Add(t.Node(node), node.Title())
			}
		}
		return line
	}
	line := draw(len(nodes))
	for keep := len(nodes) - 1; width > 0 && line.Width() > width && keep >= 2; keep-- {
		line = draw(keep)
	}
	return line
}

// Place says where a node's bits are.
func Place(n *layout.Node) string {
	span := n.Span
	place := n.Extent() + " at byte " + text.Number(span.Offset())
	if !span.Aligned() {
		place += fmt.Sprint(", bit ", span.Start&7)
	}
	if owner := span.Space.Owner; owner != nil {
		place += " of " + SpaceName(span.Space)
	}
	return place
}

// SpaceName names a space for people.
func SpaceName(space *layout.Space) string {
	owner := space.Owner
	if owner == nil {
		return "the file"
	}
	switch {
	case owner.Term == "encoding":
		return owner.Title() + ", as UTF-8"
	case owner.Kind == layout.KindEncrypted:
		return owner.Parent.Title() + ", decrypted"
	case owner.Kind == layout.KindValue:
		return owner.Title() + ", rebuilt"
	}
	// A body is known by what it is the body of.
	if owner.Parent != nil && owner.Parent.Kind == layout.KindEncrypted {
		owner = owner.Parent.Parent
		return owner.Parent.Title() + ", decrypted and decompressed"
	}
	if owner.Kind == layout.KindCompressed && owner.Parent != nil && owner.Parent.Parent != nil {
		owner = owner.Parent
	}
	return owner.Title() + ", decompressed"
}

// Belonging says which column and rows a node is part of; "" if none.
func Belonging(n *layout.Node, rows layout.Rows) string {
	var parts []string
	if n.Column != nil {
		parts = append(parts, "`"+n.Column.Name+"`")
	}
	if rows.Count > 0 {
		parts = append(parts, rows.String())
	}
	return strings.Join(parts, ", ")
}
