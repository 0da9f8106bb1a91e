package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"strata/internal/analysis"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/ui"
	"strata/views"
)

func (a *app) diffCommand() *cobra.Command {
	var schemaOnly, data bool
	cmd := &cobra.Command{
		Use:   "diff A B",
		Short: "Show how two files differ",
		Long: `Compares schemas, says whether each file's reader could read the other, and sets their layouts side by
side. It exits 1 if the files differ: in any byte, or with --schema-only or --data in just that.`,
		Example: `  strata diff monday.parquet tuesday.parquet
  strata diff old.avro new.avro --schema-only
  strata diff orders.csv orders.parquet --data`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 1 {
				return fmt.Errorf("which other file? Usage: %s", cmd.UseLine())
			}
			return takesFile(1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			depth := map[[2]bool]analysis.Depth{{}: analysis.OfLayout, {true, false}: analysis.OfSchemas, {false, true}: analysis.OfData}[[2]bool{schemaOnly, data}]
			return a.diff(cmd.Context(), [2]string(args), depth)
		},
	}
	cmd.Flags().BoolVar(&schemaOnly, "schema-only", false, "compare nothing but the schemas")
	cmd.Flags().BoolVar(&data, "data", false, "also compare the rows, in order; the formats may differ")
	cmd.MarkFlagsMutuallyExclusive("schema-only", "data")
	return cmd
}

func (a *app) diff(ctx context.Context, paths [2]string, depth analysis.Depth) error {
	var files [2]table.File
	var names [2]string
	for side, path := range paths {
		document, err := a.openDocument(ctx, path, ui.Given{})
		if err != nil {
			return blame(source.Shown(path), err)
		}
		defer document.Source.Close()
		a.source, files[side], names[side] = document.Source, document.File, document.Source.Name
		if damage := analysis.Damage(document.File); damage != nil {
			return blame(names[side], damage)
		} else if schema, err := document.File.Schema(); err == nil && depth == analysis.OfData {
			sayCaveats(schema.Children)
		}
	}
	ctx, stop := showProgress(ctx, "comparing")
	var d *analysis.Difference
	err := table.Guard(func() (err error) {
		d, err = analysis.Diff(ctx, files, depth)
		return err
	})
	if stop(); err != nil {
		side, _ := errors.AsType[*analysis.SideError](err)
		return blame(names[cmp.Or(side, &analysis.SideError{}).Side], err)
	}
	if a.json {
		err = a.out.text(diffJSON(d).String())
	} else {
		err = a.out.lines(views.Difference(a.out.theme, d, names, [2]*table.Format{files[0].Format(), files[1].Format()}, a.out.width)...)
	}
	if err == nil && d.Differs() {
		return fileError{errReported}
	}
	return err
}

func changeJSON(c analysis.Change) string {
	return object{}.text("change", c.Kind).text("column", c.Path).given("from", c.From).given("to", c.To).given("by", c.How).String()
}

func diffJSON(d *analysis.Difference) object {
	o := object{}.raw("differ", strconv.FormatBool(d.Differs())).raw("schema", array(d.Changes, changeJSON))
	for side, key := range []string{"a_reads_b", "b_reads_a"} {
		if d.Rules != "" {
			o = o.raw(key, object{}.raw("ok", strconv.FormatBool(d.Obstacles[side] == nil)).raw("obstacles", array(d.Obstacles[side], table.Quote)).String())
		}
	}
	if o = o.given("rules", d.Rules); d.Facts == nil {
		return o
	}
	o = o.raw("identical", strconv.FormatBool(d.Identical)).raw("layout", array(d.Facts, func(c analysis.Contrast) string {
		return object{}.text("name", c.Name).text("a", c.Values[0]).text("b", c.Values[1]).String()
	})).raw("columns", array(d.Columns, func(c analysis.ColumnContrast) string {
		return object{}.text("name", c.Name).known("a_bytes", c.Bytes[0]).known("b_bytes", c.Bytes[1]).
			raw("a_encodings", array(c.Encodings[0], table.Quote)).raw("b_encodings", array(c.Encodings[1], table.Quote)).String()
	}))
	if d.Rows == nil {
		return o
	}
	cell := func(c analysis.Cell) string { return text.Either(c.Null, "null", table.Quote(c.Text)) }
	return o.raw("data", object{}.int("a_rows", d.Rows.Rows[0]).int("b_rows", d.Rows.Rows[1]).int("differing", d.Rows.Differing).
		raw("unmatched_columns", array(d.Rows.Unmatched, table.Quote)).raw("first", array(d.Rows.First, func(c analysis.CellDifference) string {
		return object{}.int("row", c.Row).text("column", c.Column).raw("a", cell(c.Values[0])).raw("b", cell(c.Values[1])).String()
	})).String())
}
