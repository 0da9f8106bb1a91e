package cli

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"strata/internal/analysis"
	"strata/internal/dataset"
	"strata/internal/table"
	"strata/views"
)

func (a *app) statsCommand() *cobra.Command {
	var column string
	cmd := &cobra.Command{
		Use:   "stats FILE...",
		Short: "Print the stored statistics",
		Long: `Prints the statistics that the writer stored, as typed values: for each column, or for each
unit and page of one. No values are read. Bounds marked ? are ones that readers cannot rely on.`,
		Example: `  strata stats orders.parquet
  strata stats orders.orc --column placed_at`,
		Args: takesFiles,
		RunE: a.orTable(a.withFile(func(cmd *cobra.Command, file table.File, _ []string) error {
			if !cmd.Flags().Changed("column") {
				return a.stats(cmd.Context(), file, nil)
			}
			return a.stats(cmd.Context(), file, &column)
		}), func(ctx context.Context, t *dataset.Table) error { return a.statsTable(ctx, t, column) }),
	}
	cmd.Flags().StringVar(&column, "column", "", "show each unit and page of this `column`")
	return cmd
}

// stats prints the statistics of one column or, for nil, of all.
func (a *app) stats(ctx context.Context, file table.File, column *string) error {
	summary, err := file.Summary()
	if err != nil || len(summary.Columns) == 0 {
		return err
	}
	store, err := analysis.Store(file)
	if err != nil {
		return err
	}
	if column != nil {
		return a.columnStats(ctx, file, store, summary, *column)
	}
	return a.fileStats(ctx, store, summary)
}

func (o object) bounds(field *table.Field, r *analysis.Range) object {
	if r == nil {
		return o.raw("min", "null").raw("max", "null")
	}
	o = o.raw("min", table.Spell(field, r.Least.Vector, r.Least.At, table.Style{})).raw("max", table.Spell(field, r.Greatest.Vector, r.Greatest.At, table.Style{}))
	if r.Doubt != "" {
		o = o.text("doubt", r.Doubt)
	}
	return o
}

func (o object) box(box *table.Box) object {
	if box == nil {
		return o
	}
	corners := object{}
	for axis, name := range "xyzm" {
		for side, end := range [...]string{"min", "max"} {
			if x := box.Corners[side][axis]; !math.IsNaN(x) {
				corners = corners.raw(string(name)+end, table.SpellFloat(x))
			}
		}
	}
	return o.raw("bbox", corners.String()).raw("shape_types", array(box.Types, table.Quote))
}

func (a *app) fileStats(ctx context.Context, store table.ColumnStore, summary *table.Summary) error {
	t := a.out.theme
	rows := [][]views.Line{views.Headings(t, "column", "type", "nulls", "min", "max", "")}
	var objects []object
	for number, c := range summary.Columns {
		chunks, err := analysis.Chunks(ctx, store, number, summary.Units)
		if err != nil {
			return err
		}
		whole, order := analysis.Enclose(c.Field, chunks), analysis.Order(c.Field, chunks)
		box := analysis.EncloseShapes(chunks)
		if a.json {
			objects = append(objects, object{}.text("column", c.Path).text("type", c.Field.TypeName()).known("values", c.Values).known("nulls", c.Nulls).bounds(c.Field, whole).box(box))
			continue
		}
		row := []views.Line{views.Ink(t.Column(number), c.Path), views.Ink(t.Text, c.Field.TypeName()), views.Known(t, c.Nulls), {}, {}, views.Ink(t.Muted, order)}
		switch {
		case analysis.Locked(chunks):
			row[5] = views.Ink(t.Muted, "encrypted")
		case box != nil:
			row[3], row[4], row[5] = views.Ink(t.Text, box.Corner(0)), views.Ink(t.Text, box.Corner(1)), views.Ink(t.Muted, strings.Join(box.Types, ", "))
		case whole != nil:
			row[3], row[4] = views.Bound(t, c.Field, whole.Least, whole.Doubt), views.Bound(t, c.Field, whole.Greatest, whole.Doubt)
			row[5] = views.Ink(t.Muted, cmp.Or(whole.Doubt, order))
		}
		rows = append(rows, row)
	}
	if a.json {
		return a.out.text(object{}.raw("columns", array(objects, object.String)).String())
	}
	return a.out.lines(views.Grid([]views.Column{{Least: 16}, {Drop: 1}, {Right: true}, {Least: 20}, {Least: 20}, {Least: 24, Drop: 2}}, rows, a.out.width)...)
}

// leafNumber finds a leaf column by its path as meta shows it, or as --columns takes it.
func leafNumber(file table.File, summary *table.Summary, name string) (int, error) {
	if number := slices.IndexFunc(summary.Columns, func(c table.ColumnSummary) bool { return c.Path == name }); number >= 0 {
		return number, nil
	}
	schema, err := file.Schema()
	if err != nil {
		return 0, err
	}
	path, err := schema.Resolve(name)
	if err != nil {
		return 0, err
	}
	field := path[len(path)-1].Field
	for field.LeafCount() == 1 && len(field.Children) == 1 {
		field = field.Children[0]
	}
	if number := slices.IndexFunc(summary.Columns, func(c table.ColumnSummary) bool { return c.Field == field }); number >= 0 {
		return number, nil
	}
	return 0, usagef("%q is a %s of several columns; name one of them, as meta lists it", name, field.TypeName())
}

func (a *app) columnStats(ctx context.Context, file table.File, store table.ColumnStore, summary *table.Summary, name string) error {
	number, err := leafNumber(file, summary, name)
	if err != nil {
		return err
	}
	c, t := summary.Columns[number], a.out.theme
	chunks, err := analysis.Chunks(ctx, store, number, summary.Units)
	if err != nil {
		return err
	}
	pages, all := make([][]table.Extent, len(chunks)), slices.Clone(chunks)
	for unit := range chunks {
		if pages[unit], err = store.Pages(number, unit); err != nil {
			return err
		}
		all = append(all, pages[unit]...)
	}
	if a.json {
		units := make([]object, len(chunks))
		for unit, chunk := range chunks {
			units[unit] = extentJSON(c.Field, chunk).raw("pages", array(pages[unit], func(e table.Extent) string { return extentJSON(c.Field, e).String() }))
		}
		return a.out.text(object{}.text("column", c.Path).text("type", c.Field.TypeName()).raw("units", array(units, object.String)).String())
	}
	list := views.ExtentList{Theme: t, Format: file.Format(), Field: c.Field, Column: number, Axis: analysis.Axis(c.Field, all), Width: a.out.width}
	rows := [][]views.Line{views.Headings(t, views.ExtentHeadings...)}
	for unit := range chunks {
		rows = append(rows, list.Row(views.Ink(t.Strong, chunks[unit].Name), &chunks[unit]))
		for i := range pages[unit] {
			rows = append(rows, list.Row(views.Ink(t.Text, "  "+pages[unit][i].Name), &pages[unit][i]))
		}
	}
	title := views.Ink(t.Column(number), c.Path).Add(t.Text, "  "+c.Field.TypeName()).Add(t.Muted, "  "+analysis.Order(c.Field, chunks))
	return a.out.lines(views.Paragraphs([]views.Line{title}, views.Grid(views.ExtentLayout, rows, a.out.width), views.ExtentNotes(t, all))...)
}

func extentJSON(field *table.Field, e table.Extent) object {
	o := object{}.text("name", e.Name).int("first_row", e.Rows.First).int("rows", e.Rows.Count).known("bytes", e.Stored).
		raw("encodings", array(e.Encodings, table.Quote)).raw("fell_back", strconv.FormatBool(e.FellBack)).known("values", e.Values).known("nulls", e.Nulls)
	return o.bounds(field, analysis.Enclose(field, []table.Extent{e})).box(e.Box)
}
