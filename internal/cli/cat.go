package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"strata/internal/analysis"
	"strata/internal/predicate"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// cat is the command with its flags.
type cat struct {
	*app
	columns           []string
	where             string
	skipCorrupt       bool
	skip, limit, tail *count
	format, binary    *choice
	// quiet keeps losses from being told twice.
	formatGiven, quiet bool
}

func (a *app) catCommand() *cobra.Command {
	c := &cat{app: a}
	cmd := &cobra.Command{
		Use:   "cat FILE...",
		Short: "Print rows",
		Long: `Prints rows: as a table on a terminal, and as JSON Lines elsewhere.
Checksums are verified. At damage, it stops after the last sound row and names the place.
--skip-corrupt prints every row that is whole, says on standard error which were lost, and exits 1.`,
		Example: `  strata cat orders.parquet --limit 20
  strata cat orders.parquet --columns order_id,customer.name --tail 5
  strata cat orders.parquet --where "price > 250 AND city = 'Oslo'"
  strata cat s3://shop/orders --where "day = '2024-03-01'" --format csv > day.csv`,
		Args: takesFiles,
		PreRunE: func(cmd *cobra.Command, _ []string) error {
			switch c.formatGiven = cmd.Flags().Changed("format"); {
			case a.json && c.format.String() != "jsonl":
				return fmt.Errorf("--json and --format %s ask for different things", c.format)
			case c.tail.n >= 0 && c.skip.n >= 0:
				return errors.New("--skip and --tail both say where to start; give one")
			}
			return nil
		},
		RunE: a.orTable(a.withFile(c.catFile), c.catTable),
	}
	cmd.Flags().StringArrayVar(&c.columns, "columns", nil, "print only these `columns`, separated by commas; a.b reaches into a struct")
	cmd.Flags().StringVar(&c.where, "where", "", whereUsage+"; --skip, --limit and --tail then count matches")
	cmd.Flags().BoolVar(&c.skipCorrupt, "skip-corrupt", false, "leave out damaged rows and go on")
	c.skip = countFlag(cmd, "skip", "start at this row, counted from 0")
	c.limit = countFlag(cmd, "limit", "print at most this many rows")
	c.tail = countFlag(cmd, "tail", "print the last rows")
	c.format = choiceFlag(cmd, "format", "excel is CSV for spreadsheets (default: table on a terminal, else jsonl)", "jsonl", "csv", "excel", "table")
	cmd.Flags().Lookup("format").DefValue = ""
	c.binary = choiceFlag(cmd, "binary", "how to spell bytes that are not text; wkt is for shapes, and leaves others in base64", "base64", "hex", "text", "wkt")
	cmd.Flags().Func("reader-schema", "show an Avro file's rows as a reader with the schema in this `file` would see them", func(path string) (err error) {
		a.options.ReaderSchema, err = os.ReadFile(path)
		return err
	})
	return cmd
}

func (c *cat) asTable() bool {
	return c.format.String() == "table" || c.out.terminal && !c.json && !c.formatGiven
}

func (c *cat) export() analysis.Export {
	widenPipe(os.Stdout)
	return analysis.Export{Format: analysis.ExportFormat(c.format.index), Binary: table.BinaryStyle(c.binary.index), Workers: analysis.Workers(), Printable: c.out.terminal}
}

func (c *cat) catFile(cmd *cobra.Command, file table.File, _ []string) error {
	ctx := cmd.Context()
	p, err := parseWhere(ctx, file, c.where)
	if err != nil {
		return err
	}
	request, err := c.request(ctx, file, p)
	if err != nil {
		return err
	}
	sayQueryCaveats(request.Fields, p)
	return c.pastDamage(ctx, file, "", func(file table.File) error {
		if p != nil {
			file = analysis.Where(ctx, file, p)
		}
		if c.asTable() {
			return c.printTable(ctx, file, request, c.export().Binary)
		}
		return c.export().Write(ctx, c.out, file, request)
	})
}

// pastDamage hands over the file, or with --skip-corrupt its rows that are whole. prefix starts its messages.
func (c *cat) pastDamage(ctx context.Context, file table.File, prefix string, use func(table.File) error) error {
	if !c.skipCorrupt {
		return nameTheWayOn(file, use(file))
	}
	salvage := analysis.NewSalvage(ctx, file)
	defer salvage.Close()
	if !c.quiet {
		salvage.Lost = func(f table.Finding) { sayLoss(prefix, f) }
	}
	if err := use(salvage); err != nil {
		return err
	}
	if rebuilt := analysis.Damage(file); rebuilt != nil && salvageOutcome(&salvage.Report) != nil && !c.quiet {
		say("%s%v", prefix, rebuilt)
	}
	return salvageOutcome(&salvage.Report)
}

// nameTheWayOn adds the flag that goes past damage to an error that is such.
func nameTheWayOn(file table.File, err error) error {
	if _, lost := file.Schema(); lost == nil && errors.As(err, new(*layout.Fault)) && !errors.Is(err, errors.ErrUnsupported) && !source.Transient(err) {
		return fmt.Errorf("%w; --skip-corrupt prints the rows that are whole", err)
	}
	return err
}

// sayQueryCaveats covers the columns that are only tested too. The predicate may be nil.
func sayQueryCaveats(printed []*table.Field, p *predicate.Predicate) {
	if sayCaveats(printed); p != nil {
		sayCaveats(slices.DeleteFunc(slices.Clone(p.Fields), func(tested *table.Field) bool {
			return (&table.Field{Children: printed}).ChildIndex(tested.ID) >= 0
		}))
	}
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

func (c *cat) request(ctx context.Context, file table.File, p *predicate.Predicate) (request table.Request, err error) {
	request = table.Request{First: max(c.skip.n, 0), Count: c.limit.n}
	// After damage the tail is the last sound rows, and reading them meets it again.
	if c.tail.n >= 0 && p != nil {
		matches, err := analysis.Where(ctx, file, p).Count(ctx)
		if request.First = max(matches-c.tail.n, 0); source.Transient(err) {
			return request, err
		}
	} else if c.tail.n >= 0 {
		summary, err := analysis.Counted(ctx, file)
		if summary == nil {
			return request, err
		}
		request.First = max(summary.Rows-c.tail.n, 0)
	}
	// Headings come before the rows, so any key that appears late must be found first.
	if growing, grows := file.(table.Growing); grows && (c.asTable() || c.format.String() != "jsonl") && c.columns == nil {
		through := request.First + request.Count
		if request.Count < 0 || p != nil {
			through = -1
		}
		if _, err := growing.SchemaThrough(ctx, through); err != nil {
			return request, err
		}
	}
	request.Fields, err = selectColumns(ctx, file, c.columns)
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
