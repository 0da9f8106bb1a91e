package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"strata/internal/analysis"
	"strata/internal/dataset"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
	"strata/views"
)

func (a *app) metaCommand() *cobra.Command {
	var full, count bool
	cmd := &cobra.Command{
		Use:   "meta FILE...",
		Short: "Sum a file up on one screen",
		Long:  "Sums a file up from its metadata alone: writer, rows, columns, their sizes and encodings.",
		Example: `  strata meta orders.parquet
  strata meta orders.parquet --full      every column, and the writer's metadata laid out
  strata meta orders.parquet --json | jq .rows`,
		Args: takesFiles,
		RunE: a.orTable(a.withFile(func(cmd *cobra.Command, file table.File, _ []string) error {
			if !count {
				return a.meta(file, full)
			}
			summary, err := analysis.Counted(cmd.Context(), file)
			if summary == nil {
				return err
			}
			return cmp.Or(a.printSummary(file, summary, full), err)
		}), func(ctx context.Context, t *dataset.Table) error { return a.metaTable(ctx, t, count) }),
	}
	cmd.Flags().BoolVar(&full, "full", false, "list every column, and lay out the key-value metadata")
	cmd.Flags().BoolVar(&count, "count", false, "scan for the number of rows, if the file does not store it")
	return cmd
}

func (a *app) meta(file table.File, full bool) error {
	summary, err := file.Summary()
	if err != nil {
		return err
	}
	return a.printSummary(file, summary, full)
}

func (a *app) printSummary(file table.File, summary *table.Summary, full bool) error {
	if a.json {
		return a.out.text(a.metaJSON(file.Format(), summary))
	}
	t, width := a.out.theme, a.out.width
	title := views.Ink(t.Strong, views.FileName(a.source.Name)).Space(2).Add(t.Text, strings.Join(views.Headline(file.Format(), summary, a.source.Size()), " · "))
	lines := append(title.Wrap(width), views.Line{})
	lines = append(lines, views.Facts(t, views.FileFacts(file.Format(), summary, a.source.Size()), width)...)

	if summary.Rows < 0 {
		lines = append(lines, views.Ink(t.Muted, "The file does not store its number of rows: --count scans for it.").Wrap(width)...)
	}

	const mostColumns = 24
	columns := summary.Columns
	if !full && len(columns) > mostColumns {
		columns = columns[:mostColumns-4]
	}
	if len(columns) > 0 {
		list := views.ColumnList{Theme: t, Format: file.Format(), Columns: summary.Columns, Size: a.source.Size(), Width: width}
		rows := [][]views.Line{list.Headings()}
		for i := range columns {
			rows = append(rows, list.Row(i))
		}
		lines = append(append(lines, views.Line{}), views.Grid(views.ColumnLayout, rows, width)...)
	}
	if hidden := len(summary.Columns) - len(columns); hidden > 0 {
		lines = append(lines, views.Ink(t.Muted, fmt.Sprintf("… and %s; --full lists them", text.Count(hidden, "more column"))))
	}
	return a.out.lines(append(lines, a.propertyLines(summary.Metadata, full)...)...)
}

func (a *app) propertyLines(properties []table.Property, full bool) (lines []views.Line) {
	t := a.out.theme
	if !full {
		var facts []layout.Fact
		for _, p := range properties {
			facts = append(facts, layout.Fact{Label: p.Key, Text: cmp.Or(p.Gist, text.Brief(p.Value, 60))})
		}
		if facts == nil {
			return nil
		}
		return append([]views.Line{{}}, views.Facts(t, facts, a.out.width)...)
	}
	for _, p := range properties {
		if p.Listing == nil {
			p.Listing = []string{p.Value}
		}
		lines = append(lines, views.Line{}, views.Ink(t.Name, p.Key))
		lines = append(lines, a.out.indented(2, views.Listing(t, p.Listing, a.out.room(2)))...)
	}
	return lines
}

func (a *app) metaJSON(format *table.Format, s *table.Summary) string {
	return object{}.text("format", format.ID).int("size", a.source.Size()).known("rows", s.Rows).
		text("version", s.Version).text("writer", s.Writer).text("unit", format.Unit).known("units", int64(s.Units)).
		raw("codecs", array(s.Codecs, table.Quote)).known("metadata_bytes", s.MetadataBytes).text("splittable", cmp.Or(s.Splittable, format.Splittable)).
		raw("columns", array(s.Columns, func(c table.ColumnSummary) string {
			return object{}.text("path", c.Path).text("type", c.Field.TypeName()).text("stored_as", c.Field.Stored).
				raw("encodings", array(c.Encodings, table.Quote)).raw("codecs", array(c.Codecs, table.Quote)).
				known("bytes", c.Stored).known("uncompressed_bytes", c.Encoded).known("values", c.Values).known("nulls", c.Nulls).String()
		})).
		raw("facts", array(s.Facts, func(f layout.Fact) string { return object{}.text("name", f.Label).text("text", f.Text).String() })).
		raw("metadata", array(s.Metadata, func(p table.Property) string {
			entry := object{}.text("key", p.Key).text("value", p.Value)
			if p.Listing != nil {
				entry = entry.text("decoded", strings.Join(p.Listing, "\n"))
			}
			return entry.String()
		})).
		raw("notes", array(s.Notes, table.Quote)).String()
}
