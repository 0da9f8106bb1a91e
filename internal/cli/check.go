package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"strata/internal/analysis"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
	"strata/views"
)

func (a *app) checkCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "check FILE...",
		Short: "Find damage and false metadata",
		Long: `Decodes every value, verifies checksums, markers, sizes and counts, and holds statistics, indexes and
bloom filters to the values. It exits 1 if it finds an error; warnings and notes leave it at 0.`,
		Example: `  strata check orders.parquet
  strata check orders.parquet --json | jq '.findings[].code'
  strata check cut.parquet --schema-from whole.parquet`,
		Args: takesFiles,
		RunE: a.orTable(a.withDamagedFile(func(cmd *cobra.Command, file table.File, _ []string) error {
			ctx, stop := showProgress(cmd.Context(), "checking")
			report, err := analysis.Check(ctx, a.source, file, nil)
			if stop(); err != nil {
				return err
			}
			if err := a.printReport(report); err != nil || report.Count(table.Error) == 0 {
				return err
			}
			return errReported
		}), a.checkTable),
	}
}

// errReported makes the exit status 1, for a command whose output has already said why.
var errReported = errors.New("see the output")

func (a *app) printReport(r *analysis.Report) error {
	if !a.json {
		return a.out.lines(views.Paragraphs(a.findingLines(views.FileName(a.source.Name), r), views.Proofs(a.out.theme, r, a.out.width))...)
	}
	var findings []string
	for _, f := range r.Findings {
		findings = append(findings, foldedJSON(f).String())
	}
	return a.out.text(reportJSON(r, findings).String())
}

func (a *app) findingLines(name string, r *analysis.Report) []views.Line {
	const indent = 2
	t := a.out.theme
	lines := []views.Line{views.Ink(t.Strong, name).Space(2).Join(views.Verdict(t, r))}
	for i := range r.Findings {
		f := &r.Findings[i]
		lines = views.Paragraphs(lines, append([]views.Line{views.FindingTitle(t, f)}, a.out.indented(indent, views.Finding(t, f, a.out.room(indent)))...))
	}
	return lines
}

func reportJSON(r *analysis.Report, findings []string) object {
	return object{}.raw("findings", "["+strings.Join(findings, ",")+"]").int("rows", r.Rows).int("rows_lost", r.Lost).raw("more_lost", strconv.FormatBool(r.Uncounted)).
		raw("verified", array(r.Proofs(), table.Quote)).raw("unverified", array(r.Unverified, table.Quote))
}

func foldedJSON(f analysis.Folded) object {
	return findingJSON(f.Finding).int("times", f.Times).raw("affected", array(f.Affected, rowsJSON)).
		raw("others", array(f.Others, func(other table.Finding) string { return findingJSON(other).String() })).text("advice", table.Advice()[f.Code])
}

func rowsJSON(rows layout.Rows) string {
	return object{}.int("first_row", rows.First).int("rows", rows.Count).String()
}

func findingJSON(f table.Finding) object {
	o := object{}.text("severity", f.Severity.String()).text("code", string(f.Code)).text("path", f.Path).int("offset", f.Offset).text("message", f.Message)
	o = o.given("column", f.Column).given("expected", f.Expected).given("found", f.Found)
	if f.Rows.Count > 0 {
		o = o.int("first_row", f.Rows.First).int("rows", f.Rows.Count)
	}
	return o.raw("lost", strconv.FormatBool(f.Lost || f.Uncounted))
}

// sayLoss accounts on standard error for rows that are left out.
func sayLoss(prefix string, f table.Finding) {
	lost := f.Rows.String()
	if f.Uncounted && f.Rows.Count > 0 {
		lost += " and an unknown number more"
	} else if f.Uncounted {
		lost = "an unknown number of rows"
	}
	say("%slost %s: %s (byte %d): %s", prefix, lost, layout.PrintablePath(f.Path), f.Offset, f.Message)
}

// salvageOutcome is the error that ends a salvage, or nil if it met no damage.
func salvageOutcome(r *analysis.Report) error {
	switch {
	case r.Uncounted && r.Lost > 0:
		return errors.New("left out " + text.Count(r.Lost, "damaged row") + ", and an unknown number more")
	case r.Uncounted:
		return errors.New("left out an unknown number of damaged rows")
	case r.Lost > 0:
		return errors.New("left out " + text.Count(r.Lost, "damaged row"))
	}
	return nil
}
