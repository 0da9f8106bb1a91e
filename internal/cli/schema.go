package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"strata/decoders/hive"
	"strata/internal/analysis"
	"strata/internal/table"
	"strata/theme"
	"strata/views"
)

func (a *app) schemaCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "schema FILE",
		Short: "Print the schema",
		Example: `  strata schema orders.parquet
  strata schema orders.parquet --as native    in the format's own notation
  strata schema orders.parquet --as hive      a CREATE TABLE statement`,
		Args: takesFile(0),
	}
	as := choiceFlag(cmd, "as", "the notation", "tree", "native", "hive")
	cmd.RunE = a.withFile(func(cmd *cobra.Command, file table.File, _ []string) error {
		return a.schema(cmd.Context(), file, as.String())
	})
	return cmd
}

func (a *app) schema(ctx context.Context, file table.File, notation string) error {
	schema, err := analysis.FullSchema(ctx, file)
	if err != nil {
		return err
	}
	var spelled string
	switch notation {
	case "native":
		if spelled, err = file.NativeSchema(); err != nil {
			return err
		}
	case "hive":
		if file.Format().StoredAs == "" {
			return usagef("Hive cannot read %s; cat writes JSON Lines, which it can", file.Format().Name)
		}
		name, _, _ := strings.Cut(views.FileName(a.source.Name), ".")
		spelled = hive.CreateTable(name, schema, file.Format())
	default:
		if a.json {
			return a.out.text(object{}.raw("columns", array(schema.Children, fieldJSON)).String())
		}
		t := a.out.theme
		rows := [][]views.Line{views.Headings(t, "column", "type", "nulls", "stored as")}
		for _, field := range schema.Children {
			rows = appendField(t, rows, field, "", "")
		}
		return a.out.lines(views.Grid([]views.Column{{Least: 20}, {}, {Drop: 1}, {Drop: 2}}, rows, a.out.width)...)
	}
	if a.json {
		return a.out.text(object{}.text(notation, spelled).String())
	}
	return a.out.text(strings.TrimSuffix(spelled, "\n"))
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
