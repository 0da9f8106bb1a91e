package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"strata/internal/analysis"
	"strata/internal/dataset"
	"strata/internal/predicate"
	"strata/internal/table"
	"strata/internal/text"
	"strata/views"
)

const whereUsage = "a SQL `condition`: = != < <= > >= BETWEEN IN LIKE IS NULL, with AND, OR and NOT"

func (a *app) planCommand() *cobra.Command {
	var where string
	var columns []string
	var full bool
	cmd := &cobra.Command{
		Use:   "plan FILE...",
		Short: "Show what a query could skip, and why",
		Long: `Shows which rows and bytes a reader could skip for a condition and a choice of columns, by statistics,
page indexes, bloom filters and dictionaries. cat --where runs this very plan.`,
		Example: `  strata plan orders.parquet --where "order_id = 100500"
  strata plan orders.orc --where "placed_at >= '2024-03-02' AND city IN ('Oslo', 'Lima')" --columns price`,
		Args: takesFiles,
		RunE: a.orTable(a.withFile(func(cmd *cobra.Command, file table.File, _ []string) error {
			return a.plan(cmd.Context(), file, where, columns, full)
		}), func(ctx context.Context, t *dataset.Table) error { return a.planTable(ctx, t, where, columns, full) }),
	}
	cmd.Flags().StringVar(&where, "where", "", whereUsage)
	cmd.Flags().StringArrayVar(&columns, "columns", nil, "the `columns` that the query wants, separated by commas")
	cmd.Flags().BoolVar(&full, "full", false, "list every verdict, however many")
	return cmd
}

// parseWhere returns nil for no clause.
func parseWhere(ctx context.Context, file table.File, clause string) (*predicate.Predicate, error) {
	if strings.TrimSpace(clause) == "" {
		return nil, nil
	}
	return analysis.ParseWhere(ctx, file, clause)
}

func (a *app) plan(ctx context.Context, file table.File, where string, columns []string, full bool) error {
	p, err := parseWhere(ctx, file, where)
	if err != nil {
		return err
	}
	fields, err := selectColumns(ctx, file, columns)
	if err != nil {
		return err
	}
	if _, err := analysis.Counted(ctx, file); err != nil {
		return err
	}
	plan, err := analysis.MakePlan(ctx, file, p, fields)
	if err != nil {
		return err
	}
	return a.printPlan(views.FileName(a.source.Name), plan, p, full)
}

func (a *app) printPlan(name string, plan *analysis.Plan, p *predicate.Predicate, full bool) error {
	if a.json {
		return a.out.text(planJSON(plan).String())
	}
	const mostVerdicts = 40
	t, width, list, shown := a.out.theme, a.out.width, views.NewVerdictList(plan, p), len(plan.Verdicts)
	notes := views.PlanNotes(t, plan, width)
	if !full && shown > mostVerdicts {
		shown = mostVerdicts - 4
		notes = append([]views.Line{views.Ink(t.Muted, "… and "+text.Count(len(plan.Verdicts)-shown, "more verdict")+"; --full lists them")}, notes...)
	}
	rows := [][]views.Line{list.Headings(t, width)}
	for number := range shown {
		rows = append(rows, list.Row(t, number, width))
	}
	title := views.Ink(t.Strong, name).Space(2).Join(views.PlanTotals(t, plan))
	return a.out.lines(views.Paragraphs(title.Wrap(width), views.Grid(views.VerdictLayout, rows, width), notes)...)
}

func planJSON(p *analysis.Plan) object {
	return object{}.known("rows_total", p.Rows).known("rows_read", p.RowsRead).int("bytes_total", p.Bytes).int("bytes_of_columns", p.ColumnBytes).
		int("bytes_read", p.BytesRead).raw("units", array(p.Verdicts, func(v analysis.Verdict) string {
		o := object{}.given("file", v.File).text("path", v.Path).int("first_row", v.Rows.First).int("rows", v.Rows.Count).raw("read", strconv.FormatBool(v.Read))
		if !v.Read {
			o = o.text("by", v.By.String())
		}
		return o.text("reason", v.Reason).String()
	})).raw("notes", array(p.Notes, table.Quote))
}
