package cli

import (
	"cmp"
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"strata/internal/analysis"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
	"strata/views"
)

func (a *app) locateCommand() *cobra.Command {
	var column string
	cmd := &cobra.Command{
		Use:   "locate FILE (--row N --column C | --offset N)",
		Short: "Find the bits behind a value, or the meaning of a byte",
		Example: `  strata locate orders.parquet --row 5 --column status
  strata locate orders.parquet --row 5 --column 'items[0].sku'
  strata locate orders.parquet --offset 1000`,
		Args: takesFile(0),
	}
	row, offset := countFlag(cmd, "row", "the row, counted from 0"), countFlag(cmd, "offset", "a byte of the file, counted from 0")
	cmd.Flags().StringVar(&column, "column", "", "the `column`, or a part of its value such as items[3].price")
	cmd.RunE = a.withFile(func(cmd *cobra.Command, file table.File, _ []string) error {
		switch hasColumn := cmd.Flags().Changed("column"); {
		case offset.n >= 0 && row.n < 0 && !hasColumn:
			return a.locateByte(file, offset.n)
		case offset.n < 0 && row.n >= 0 && hasColumn:
			return a.locateValue(cmd.Context(), file, row.n, column)
		}
		return usagef("give --row and --column, or else --offset")
	})
	return cmd
}

func (a *app) locateValue(ctx context.Context, file table.File, row int64, column string) error {
	path, err := analysis.WithColumns(ctx, file, func(schema *table.Field) ([]table.Part, error) { return schema.Resolve(column) })
	if err != nil {
		return err
	}
	found, err := analysis.Locate(ctx, file, row, path)
	if err != nil {
		return err
	}
	if a.json {
		o := object{}.int("row", row).text("column", column).raw("value", found.Value).raw("steps", array(found.Steps, func(s layout.Step) string {
			return object{}.text("role", s.Role).span(s.Node, s.Node.Path()).text("says", s.Says).String()
		}))
		if found.Truncated {
			o = o.raw("truncated", "true")
		}
		return a.out.text(o.String())
	}
	t := a.out.theme
	sayCaveats([]*table.Field{path[0].Field})
	lines := views.Ink(t.Text, "row "+text.Number(row)+" of ").Add(t.Name, column).Add(t.Text, " is ").Add(t.Strong, text.Brief(found.Value, 400)).Wrap(a.out.width)
	for _, step := range found.Steps {
		// Bits are drawn only for a single value; a whole list of them would bury the steps.
		more, err := a.stepLines(step, !path[len(path)-1].Field.Nested())
		if err != nil {
			return err
		}
		lines = append(lines, more...)
	}
	if found.Truncated {
		lines = append(lines, views.Line{}, views.Ink(t.Muted, "… and more steps: name a part of the value, such as "+column+"[0]"))
	}
	return a.out.lines(lines...)
}

func (a *app) stepLines(step layout.Step, withBits bool) ([]views.Line, error) {
	const indent = 12
	t, room := a.out.theme, a.out.room(indent)
	lines := views.Prose(t, t.Text, step.Says).Wrap(room)
	lines = append(lines, views.Ink(t.Muted, layout.PrintablePath(step.Node.Path())).Wrap(room)...)
	lines = append(lines, views.Ink(t.Muted, views.Place(step.Node)))
	if withBits {
		figure, err := step.Node.Figure()
		if err != nil {
			return nil, err
		}
		for _, strip := range figure.Strips {
			lines = append(lines, views.Strip(t, strip, room)...)
		}
	}
	first := views.Ink(t.Accent, step.Role).Pad(indent).Join(lines[0])
	return append([]views.Line{{}, first}, a.out.indented(indent, lines[1:])...), nil
}

func (a *app) locateByte(file table.File, offset int64) error {
	leaf, err := analysis.Owner(file, offset)
	if err != nil {
		return err
	}
	var damage damageSeen
	damage.note(leaf)
	rows, err := leaf.FindRows()
	if err != nil {
		return err
	}
	if a.json {
		o := object{}.int("offset", offset).raw("nodes", array(leaf.Lineage(), nodeJSON))
		if leaf.Column != nil {
			o = o.text("column", leaf.Column.Name)
		}
		if rows.Count > 0 {
			o = o.int("first_row", rows.First).int("rows", rows.Count)
		}
		return cmp.Or(a.out.text(o.String()), damage.err())
	}
	figure, err := leaf.Figure()
	if err != nil {
		return err
	}
	t := a.out.theme
	lines := views.Ink(t.Text, fmt.Sprintf("byte %s belongs to ", text.Number(offset))).Add(t.Strong, layout.PrintablePath(leaf.Path())).Wrap(a.out.width)
	var grid [][]views.Line
	for depth, n := range leaf.Lineage()[1:] {
		grid = append(grid, []views.Line{
			views.Ink(t.Muted, text.Number(n.Span.Offset())), views.Ink(t.Muted, n.Extent()), views.Line{}.Space(2*depth).Add(t.Node(n), n.Name), gist(t, n),
		})
	}
	lines = append(append(lines, views.Line{}), views.Grid([]views.Column{{Right: true}, {Right: true}, {}, {Least: 10}}, grid, a.out.width)...)
	if belonging := views.Belonging(leaf, rows); belonging != "" {
		figure.Fact("part of", "%s", belonging)
	}
	figure.Listing = nil
	return cmp.Or(a.out.lines(append(append(lines, views.Line{}), views.Figure(t, figure, a.out.width)...)...), damage.err())
}
