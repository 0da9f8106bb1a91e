package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
	"strata/theme"
	"strata/views"
)

// usualChildren is how many children of a node the text form lists, unless asked otherwise.
const usualChildren = 40

func (a *app) treeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tree FILE [PATH]",
		Short: "Print the layout: what lies where",
		Long: `Prints the tree of nodes under PATH. A node's path is the names that lead to it, joined by "/".
Offsets marked + count within the decompressed bytes of the node above.`,
		Example: `  strata tree orders.parquet
  strata tree orders.parquet /row_group_0/status/page_0 --depth 4
  strata tree orders.parquet /footer --depth all --json`,
		Args: takesFile(1),
	}
	depth := &count{n: 2, allowAll: true}
	cmd.Flags().Var(depth, "depth", `how many levels to print, or "all"`)
	limit := countFlag(cmd, "limit", fmt.Sprintf(`how many children of each node to print, or "all" (default %d; all with --json or --depth all)`, usualChildren))
	limit.allowAll = true
	cmd.RunE = a.withFile(func(cmd *cobra.Command, file table.File, args []string) error {
		top, err := resolve(file, args)
		if err != nil {
			return err
		}
		if !cmd.Flags().Changed("limit") && !a.json && depth.n >= 0 {
			limit.n = usualChildren
		}
		p := treePrinter{app: a, limit: limit.n, offsetWidth: max(len(text.Number(a.source.Size())), len("+1,000,000"))}
		if !a.json {
			_ = p.line(views.Ink(a.out.theme.Muted, "offset"), views.Ink(a.out.theme.Muted, "size"), views.Ink(a.out.theme.Muted, "node"), views.Line{})
		}
		return cmp.Or(p.print(top, top.Path(), depth.n, "", ""), p.damage.err())
	})
	return cmd
}

// resolve finds the node named by a command's optional PATH argument.
func resolve(file table.File, args []string) (*layout.Node, error) {
	if len(args) == 0 {
		return file.Root(), nil
	}
	return file.Root().Resolve(args[0])
}

// damageSeen collects the error nodes that a command has shown, as they decide its exit status.
type damageSeen struct {
	first *layout.Node
	count int
}

func (d *damageSeen) note(n *layout.Node) {
	if n.Kind == layout.KindError {
		d.first, d.count = cmp.Or(d.first, n), d.count+1
	}
}

func (d *damageSeen) err() error {
	if d.first == nil {
		return nil
	}
	message := d.first.Summary
	if d.count > 1 {
		message += fmt.Sprintf(" (and %s)", text.Count(d.count-1, "more error"))
	}
	return &layout.Fault{Path: d.first.Path(), Offset: d.first.Stored().Span.Offset(), Err: errors.New(message)}
}

type treePrinter struct {
	*app
	limit       int64
	offsetWidth int
	damage      damageSeen
	scratch     object
}

// print prints a node and depth levels below it; all of them if depth is negative.
func (p *treePrinter) print(n *layout.Node, path string, depth int64, branch, trunk string) error {
	p.damage.note(n)
	if depth < 0 && n.Opens != nil && n.Opens.Declared < 0 {
		size, err := n.Opens.Size()
		if source.Transient(err) {
			return err
		} else if err == nil {
			n.Opens.Declared = size
		}
	}
	if err := p.printNode(n, path, branch); err != nil || depth == 0 {
		return err
	}
	child, err := n.Child(0)
	for position := 0; child != nil && err == nil; position++ {
		if int64(position) == p.limit {
			return p.printRest(n, position, trunk)
		}
		var next *layout.Node
		if next, err = n.Child(position + 1); err == nil {
			own, below := branches(next == nil)
			err = p.print(child, layout.ChildPath(path, child.Name), depth-1, trunk+own, trunk+below)
		}
		child = next
	}
	return err
}

func (p *treePrinter) printNode(n *layout.Node, path, branch string) error {
	if p.json {
		p.scratch = p.scratch[:0].node(n, path)
		return p.out.text(p.scratch.String())
	}
	t, offset, name := p.out.theme, text.Number(n.Span.Offset()), n.Name
	if n.Span.Space.Owner != nil {
		offset = "+" + offset
	}
	if branch == "" {
		name = layout.PrintablePath(path)
	}
	return p.line(views.Ink(t.Muted, offset), views.Ink(t.Muted, n.Extent()), views.Ink(t.Faint, branch).Add(t.Node(n), name), gist(t, n))
}

func (p *treePrinter) line(offset, size, name, gist views.Line) error {
	const sizeWidth, nameWidth = 10, 28
	return p.out.lines(offset.Right(p.offsetWidth).Join(size.Right(sizeWidth)).Space(2).Join(name.Pad(nameWidth)).Space(2).Join(gist))
}

func (p *treePrinter) printRest(n *layout.Node, shown int, trunk string) error {
	if p.json {
		return nil
	}
	count, err := n.Count()
	if err != nil {
		return err
	}
	rest := views.Ink(p.out.theme.Faint, trunk+theme.LastBranch).Add(p.out.theme.Muted, "… "+text.Number(count-shown)+" more")
	return p.line(views.Line{}, views.Line{}, rest, views.Ink(p.out.theme.Muted, "--limit all lists them"))
}

// gist goes beside a node's name. It starts with whatever the node's label tells beyond that name.
func gist(t *theme.Theme, n *layout.Node) views.Line {
	if n.Kind == layout.KindError {
		return views.Ink(t.Error, theme.Broken+" "+n.Summary)
	}
	label := strings.TrimSpace(strings.TrimPrefix(strings.TrimPrefix(n.Label, "["+n.Name+"]"), "#"+n.Name))
	if label == "" || strings.Contains(n.Name, strings.ReplaceAll(label, " ", "_")) || n.Parent == nil {
		return views.Ink(t.Text, n.Gist())
	}
	return views.Ink(t.Name, label).Add(t.Text, ": "+n.Gist())
}
