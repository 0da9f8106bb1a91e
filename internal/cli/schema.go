package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"strata/decoders/hive"
	"strata/internal/analysis"
	"strata/internal/dataset"
	"strata/internal/table"
	"strata/theme"
	"strata/views"
)

func (a *app) schemaCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schema FILE...",
		Short: "Print the schema",
		Example: `  strata schema orders.parquet
  strata schema orders.parquet --as native    in the format's own notation
  strata schema orders.parquet --as hive      a CREATE TABLE statement`,
		Args: takesFiles,
	}
	as := choiceFlag(cmd, "as", "the notation", "tree", "native", "hive")
	cmd.RunE = a.orTable(a.withFile(func(cmd *cobra.Command, file table.File, _ []string) error {
		return a.schema(cmd.Context(), file, as.String())
	}), func(ctx context.Context, t *dataset.Table) error { return a.schemaTable(ctx, t, as.String()) })
	return cmd
}

func (a *app) schema(ctx context.Context, file table.File, notation string) error {
	schema, err := analysis.FullSchema(ctx, file)
	if err != nil {
		return err
	}
	switch {
	case notation == "native":
		spelled, err := file.NativeSchema()
		if err != nil {
			return err
		}
		return a.printNotation(notation, spelled)
	case notation == "hive":
		return a.printCreateTable(a.source.Name, schema, nil, file.Format())
	case a.json:
		return a.out.text(object{}.raw("columns", array(schema.Children, fieldJSON)).String())
	}
	return a.out.lines(a.schemaLines(schema)...)
}

func (a *app) printCreateTable(location string, schema *table.Field, partitions []*table.Field, format *table.Format) error {
	if format.StoredAs == "" {
		return usagef("Hive cannot read %s; cat writes JSON Lines, which it can", format.Name)
	}
	name, _, _ := strings.Cut(views.FileName(location), ".")
	return a.printNotation("hive", hive.CreateTable(name, schema, partitions, format))
}

func (a *app) printNotation(notation, spelled string) error {
	if a.json {
		return a.out.text(object{}.text(notation, spelled).String())
	}
	return a.out.text(strings.TrimSuffix(spelled, "\n"))
}

func (a *app) schemaLines(schema *table.Field) []views.Line {
	t := a.out.theme
	rows := [][]views.Line{views.Headings(t, "column", "type", "nulls", "stored as")}
	for _, field := range schema.Children {
		rows = appendField(t, rows, field, "", "")
	}
	return views.Grid([]views.Column{{Least: 20}, {}, {Drop: 1}, {Drop: 2}}, rows, a.out.width)
}

func appendField(t *theme.Theme, rows [][]views.Line, field *table.Field, branch, trunk string) [][]views.Line {
	nulls := "required"
	if field.Nullable {
		nulls = "optional"
	}
	rows = append(rows, []views.Line{
		views.Ink(t.Faint, branch).Add(t.Name, field.Name), views.Ink(t.Text, field.TypeName()), views.Ink(t.Muted, nulls), views.Ink(t.Muted, field.Stored),
	})
	for i, child := range field.Children {
		branch, below := branches(i == len(field.Children)-1)
		rows = appendField(t, rows, child, trunk+branch, trunk+below)
	}
	return rows
}

// branches returns what precedes a node of a printed tree, and what precedes its descendants.
func branches(last bool) (own, below string) {
	if last {
		return theme.LastBranch, "   "
	}
	return theme.Branch, theme.Trunk
}

func fieldJSON(field *table.Field) string {
	o := object{}.text("name", field.Name).text("type", field.TypeName()).raw("nullable", strconv.FormatBool(field.Nullable))
	if field.Stored != "" {
		o = o.text("stored_as", field.Stored)
	}
	if field.Nested() {
		o = o.raw("children", array(field.Children, fieldJSON))
	}
	return o.String()
}
