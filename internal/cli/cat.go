package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"strata/internal/analysis"
	"strata/internal/predicate"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
	"strata/theme"
	"strata/views"
)

func (a *app) catCommand() *cobra.Command {
	var columns []string
	var skipCorrupt bool
	var where string
	cmd := &cobra.Command{
		Use:   "cat FILE",
		Short: "Print rows",
		Long: `Prints rows: as a table on a terminal, and as JSON Lines elsewhere.
Checksums are verified. At damage, it stops after the last sound row and names the place.
--skip-corrupt prints every row that is whole, says on standard error which were lost, and exits 1.`,
		Example: `  strata cat orders.parquet --limit 20
  strata cat orders.parquet --columns order_id,customer.name --tail 5
  strata cat orders.parquet --where "price > 250 AND city = 'Oslo'"
  strata cat orders.parquet --format csv > orders.csv`,
		Args: takesFile(0),
	}
	cmd.Flags().StringArrayVar(&columns, "columns", nil, "print only these `columns`, separated by commas; a.b reaches into a struct")
	cmd.Flags().StringVar(&where, "where", "", whereUsage+"; --skip, --limit and --tail then count matches")
	cmd.Flags().BoolVar(&skipCorrupt, "skip-corrupt", false, "leave out damaged rows and go on")
	skip := countFlag(cmd, "skip", "start at this row, counted from 0")
	limit := countFlag(cmd, "limit", "print at most this many rows")
	tail := countFlag(cmd, "tail", "print the last rows")
	format := choiceFlag(cmd, "format", "excel is CSV for spreadsheets (default: table on a terminal, else jsonl)", "jsonl", "csv", "excel", "table")
	cmd.Flags().Lookup("format").DefValue = ""
	binary := choiceFlag(cmd, "binary", "how to spell bytes that are not text", "base64", "hex", "text")
	cmd.Flags().Func("reader-schema", "show an Avro file's rows as a reader with the schema in this `file` would see them", func(path string) (err error) {
		a.options.ReaderSchema, err = os.ReadFile(path)
		return err
	})
	cmd.RunE = a.withFile(func(cmd *cobra.Command, file table.File, _ []string) error {
		if a.json && format.String() != "jsonl" {
			return usagef("--json and --format %s ask for different things", format)
		}
		asTable := format.String() == "table" || a.out.terminal && !a.json && !cmd.Flags().Changed("format")
		p, err := parseWhere(cmd.Context(), file, where)
		if err != nil {
			return err
		}
		request, err := rowRequest(cmd.Context(), file, p, columns, skip.n, limit.n, tail.n, asTable || format.String() != "jsonl")
		if err != nil {
			return err
		}
		sayCaveats(request.Fields)
		write := func(file table.File) error {
			if p != nil {
				file = analysis.Where(cmd.Context(), file, p)
			}
			if asTable {
				return a.printTable(cmd.Context(), file, request, table.BinaryStyle(binary.index))
			}
			export := analysis.Export{
				Format: analysis.ExportFormat(format.index), Binary: table.BinaryStyle(binary.index), Workers: analysis.Workers(), Printable: a.out.terminal,
			}
			return export.Write(cmd.Context(), a.out, file, request)
		}
		if !skipCorrupt {
			return nameTheWayOn(file, write(file))
		}
		salvage := analysis.NewSalvage(cmd.Context(), file)
		defer salvage.Close()
		salvage.Lost = sayLoss
		if err := write(salvage); err != nil {
			return err
		}
		if rebuilt := analysis.Damage(file); rebuilt != nil && salvageOutcome(&salvage.Report) != nil {
			say("%v", rebuilt)
		}
		return salvageOutcome(&salvage.Report)
	})
	return cmd
}

// nameTheWayOn adds the flag that goes past damage to an error that is such.
func nameTheWayOn(file table.File, err error) error {
	if _, lost := file.Schema(); lost == nil && errors.As(err, new(*layout.Fault)) && !errors.Is(err, errors.ErrUnsupported) {
		return fmt.Errorf("%w; --skip-corrupt prints the rows that are whole", err)
	}
	return err
}

func sayCaveats(fields []*table.Field) {
	for _, field := range fields {
		if field.Caveat != "" {
			say("column %q %s", field.Name, field.Caveat)
		} else {
			sayCaveats(field.Children)
		}
	}
}

func rowRequest(ctx context.Context, file table.File, p *predicate.Predicate, columns []string, skip, limit, tail int64, hasHeadings bool) (table.Request, error) {
	request := table.Request{First: max(skip, 0), Count: limit}
	if tail >= 0 && skip >= 0 {
		return request, usageError{errors.New("--skip and --tail both say where to start; give one")}
	} else if tail >= 0 && p != nil {
		matches, err := analysis.Where(ctx, file, p).Count(ctx)
		if request.First = max(matches-tail, 0); source.Transient(err) {
			return request, err
		}
	} else if tail >= 0 {
		summary, err := analysis.Counted(ctx, file)
		if summary == nil {
			return request, err
		}
		// After damage these are the last sound rows, and reading them meets it again.
		request.First = max(summary.Rows-tail, 0)
	}
	// Headings come before the rows, so any key that appears late must be found first.
	if growing, grows := file.(table.Growing); grows && hasHeadings && columns == nil {
		through := request.First + limit
		if limit < 0 || p != nil {
			through = -1
		}
		if _, err := growing.SchemaThrough(ctx, through); err != nil {
			return request, err
		}
	}
	var err error
	request.Fields, err = selectColumns(ctx, file, columns)
	return request, err
}

func selectColumns(ctx context.Context, file table.File, columns []string) ([]*table.Field, error) {
	return analysis.WithColumns(ctx, file, func(schema *table.Field) ([]*table.Field, error) {
		fields, err := schema.Select(columns)
		if err != nil {
			return nil, usageError{err}
		}
		return fields, nil
	})
}

// printTable sizes the columns by the rows so far, and repeats the headings if they have to grow.
func (a *app) printTable(ctx context.Context, file table.File, request table.Request, binary table.BinaryStyle) error {
	t := a.out.theme
	columns, headings := []views.Column{{Right: true}}, []views.Line{views.Ink(t.Faint, "row")}
	for i, field := range request.Fields {
		column := views.Column{Right: field.Shown().Numeric(), Drop: i}
		if views.MayCut(field) {
			column.Least = 16
		}
		columns, headings = append(columns, column), append(headings, views.Ink(t.Strong, field.Name))
	}
	var natural views.Widths
	var widths []int
	fit := func(rows [][]views.Line) {
		if fitted := natural.Fit(columns, append(rows, headings), a.out.width); !slices.Equal(fitted, widths) {
			widths = fitted
			line := views.GridRow(columns, widths, headings)
			_ = a.out.lines(line, views.Ink(t.Faint, strings.Repeat(theme.Rule, views.GridWidth(widths))))
		}
	}
	err := analysis.Pages(ctx, file, request, binary, func(page analysis.Page) (err error) {
		rows := make([][]views.Line, len(page.Rows))
		for i, cells := range page.Rows {
			rows[i] = append(rows[i], views.Ink(t.Faint, text.Number(page.Numbers[i])))
			for _, cell := range cells {
				rows[i] = append(rows[i], views.Cell(t, cell))
			}
		}
		fit(rows)
		for _, row := range rows {
			err = a.out.lines(views.GridRow(columns, widths, row))
		}
		return err
	})
	if err != nil {
		return err
	}
	fit(nil)
	if hidden := slices.Index(widths, 0); hidden > 0 && natural[hidden] > 0 {
		note := fmt.Sprintf("%s did not fit: use --columns, or --format jsonl", text.Count(len(widths)-hidden, "more column"))
		return a.out.lines(views.Ink(t.Muted, note))
	}
	return nil
}
