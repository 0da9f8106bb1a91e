package cli

import (
	"context"
	"slices"
	"strings"

	"strata/internal/analysis"
	"strata/internal/table"
	"strata/internal/text"
	"strata/theme"
	"strata/views"
)

// grid prints rows for people. It sizes the columns by the rows so far, and repeats the headings if they have to grow.
type grid struct {
	out      *output
	columns  []views.Column
	headings []views.Line
	natural  views.Widths
	widths   []int
}

func (a *app) newGrid(fields []*table.Field) *grid {
	t := a.out.theme
	g := &grid{out: a.out, columns: []views.Column{{Right: true}}, headings: []views.Line{views.Ink(t.Faint, "row")}}
	for i, field := range fields {
		column := views.Column{Right: field.Shown().Numeric(), Drop: i}
		if views.MayCut(field) {
			column.Least = 16
		}
		g.columns, g.headings = append(g.columns, column), append(g.headings, views.Ink(t.Strong, field.Name))
	}
	return g
}

func (g *grid) fit(rows [][]views.Line) {
	if fitted := g.natural.Fit(g.columns, append(rows, g.headings), g.out.width); !slices.Equal(fitted, g.widths) {
		g.widths = fitted
		_ = g.out.lines(views.GridRow(g.columns, fitted, g.headings), views.Ink(g.out.theme.Faint, strings.Repeat(theme.Rule, views.GridWidth(fitted))))
	}
}

func (g *grid) print(ctx context.Context, file table.File, request table.Request, binary table.BinaryStyle) error {
	t := g.out.theme
	return analysis.Pages(ctx, file, request, binary, 8*g.out.width, func(page analysis.Page) (err error) {
		rows := make([][]views.Line, len(page.Rows))
		for i, cells := range page.Rows {
			rows[i] = append(rows[i], views.Ink(t.Faint, text.Number(page.Numbers[i])))
			for _, cell := range cells {
				rows[i] = append(rows[i], views.Cell(t, cell))
			}
		}
		g.fit(rows)
		for _, row := range rows {
			err = g.out.lines(views.GridRow(g.columns, g.widths, row))
		}
		return err
	})
}

func (g *grid) finish() error {
	g.fit(nil)
	if hidden := slices.Index(g.widths, 0); hidden > 0 && g.natural[hidden] > 0 {
		return g.out.lines(views.Ink(g.out.theme.Muted, text.Count(len(g.widths)-hidden, "more column")+" did not fit: use --columns, or --format jsonl"))
	}
	return nil
}

func (a *app) printTable(ctx context.Context, file table.File, request table.Request, binary table.BinaryStyle) error {
	g := a.newGrid(request.Fields)
	if err := g.print(ctx, file, request, binary); err != nil {
		return err
	}
	return g.finish()
}
