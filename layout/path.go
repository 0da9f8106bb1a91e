package layout

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"strata/internal/text"
)

var nameEscaper = strings.NewReplacer("%", "%25", "/", "%2F")

// Path is the node's unique address. The root is "/".
func (n *Node) Path() string {
	if n.Parent == nil {
		return "/"
	}
	return ChildPath(n.Parent.Path(), n.Name)
}

// ChildPath is the path of a named child.
func ChildPath(parent, name string) string {
	return strings.TrimSuffix(parent, "/") + "/" + nameEscaper.Replace(name)
}

// PrintablePath also escapes what a terminal should not get. Resolve accepts the result.
func PrintablePath(path string) string {
	if text.Safe(path) == path {
		return path
	}
	parts := strings.Split(path, "/")
	for i, part := range parts {
		if name, err := url.PathUnescape(part); err == nil && text.Safe(name) != name {
			parts[i] = url.PathEscape(name)
		}
	}
	return strings.Join(parts, "/")
}

// NoSuchNode is the error for a path that leads nowhere.
type NoSuchNode struct {
	Parent *Node
	Name   string
}

func (e *NoSuchNode) Error() string {
	const shown = 8
	var names []string
	for child, err := range e.Parent.Children() {
		if err != nil || len(names) == shown {
			names = append(names, "…")
			break
		}
		names = append(names, nameEscaper.Replace(child.Name))
	}
	has := "it has no children"
	if names != nil {
		has = "it has " + strings.Join(names, ", ")
	}
	return fmt.Sprintf("no node %q under %s; %s", e.Name, PrintablePath(e.Parent.Path()), has)
}

// Resolve follows a path down from n.
func (n *Node) Resolve(path string) (*Node, error) {
	for part := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		name, err := url.PathUnescape(part)
		if err != nil {
			name = part // typed as the name is shown, such as "100%"
		}
		child, err := n.Named(name)
		if err != nil {
			return nil, err
		}
		if child == nil {
			return nil, &NoSuchNode{Parent: n, Name: name}
		}
		n = child
	}
	return n, nil
}

// Complete lists up to most paths that go on from what is typed. A path that leads nowhere has none.
func (n *Node) Complete(ctx context.Context, typed string, most int) (paths []string) {
	const mostTried = 20_000
	parent, err := n.Resolve(typed[:max(strings.LastIndex(typed, "/"), 0)])
	if err != nil {
		return nil
	}
	for child, err := range parent.Children() {
		if err != nil || ctx.Err() != nil || child.Position == mostTried || len(paths) == most {
			break
		}
		if path := PrintablePath(child.Path()); strings.HasPrefix(path, typed) {
			if child.Expandable() {
				path += "/"
			}
			paths = append(paths, path)
		}
	}
	return paths
}
