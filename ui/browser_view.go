package ui

import (
	"cmp"
	"strings"

	"strata/internal/analysis"
	"strata/internal/source"
	"strata/internal/text"
	"strata/theme"
	"strata/views"
)

var entryLayout = []views.Column{{Least: 16}, {}, {Right: true}, {Right: true, Drop: 1}}

// listWidth leaves room for the preview beside the list, unless the screen is very narrow.
func (b *browser) listWidth() int {
	if b.width < 76 {
		return b.width
	}
	return min(max(b.width*9/20, 47), 72)
}

func (b *browser) view() []views.Line {
	t, height := b.theme, b.bodyHeight()-1
	width, _ := views.Inside(b.listWidth(), 0)
	rows := [][]views.Line{views.Headings(t, "name", "format", "size", "rows")}
	from, to := b.list.window(len(b.entries), b.listRows())
	for _, e := range b.entries[from:to] {
		rows = append(rows, b.entryRow(e))
	}
	widths := b.widths.Fit(entryLayout, rows, max(width, 1))
	widths[0] += max(width-views.GridWidth(widths), 0)
	var lines []views.Line
	for i, row := range rows {
		lines = append(lines, views.Highlight(t, views.GridRow(entryLayout, widths, row).Fit(width), i > 0 && from+i-1 == b.list.cursor, true))
	}
	if b.failed != nil {
		lines = append(lines, views.Ink(t.Error, theme.Broken+" "+b.failed.Error()+". R lists it again.").Wrap(width)...)
	} else if len(b.entries) == 0 && b.listed == b.folder {
		lines = append(lines, views.Ink(t.Muted, "Nothing here. strata learn has guided tours.").Wrap(width)...)
	}
	panes := views.Pane{Title: "Files", Focused: true, Footer: views.Ink(t.Muted, text.Count(len(b.entries), "item"))}.Draw(t, lines, b.listWidth(), height)
	if rest := b.width - b.listWidth(); rest > 0 {
		panes = views.Beside(panes, views.Pane{Title: cmp.Or(b.selectedName(), "Preview")}.Draw(t, b.preview(views.Inside(rest, height)), rest, height))
	}
	title := views.Ink(t.Strong, " strata").Add(t.Text, "  "+source.Shown(b.folder))
	if b.offersSamples() {
		offer := views.Ink(t.Text, "No data files here: ").Add(t.Accent+t.Strong, "s").Add(t.Text, " opens the samples ")
		title = views.Between(title.Cut(max(b.width-offer.Width()-1, len(" strata "))), offer, b.width)
	}
	return append([]views.Line{title}, panes...)
}

func (b *browser) entryRow(e *entry) []views.Line {
	t := b.theme
	row := []views.Line{views.Ink(t.Text, e.name), {}, {}, {}}
	switch p := e.probe; {
	case e.isFolder:
		row[0] = views.Ink(t.Accent, e.name+"/")
	case p == nil:
	case p.format == nil:
		row[0], row[2] = views.Ink(t.Muted, e.name), views.Ink(t.Muted, text.Size(p.size))
	default:
		if row[1], row[2] = views.Ink(t.Name, p.format.Name), views.Ink(t.Text, text.Size(p.size)); p.rows >= 0 {
			row[3] = views.Ink(t.Text, text.Number(p.rows))
		} else if p.err != nil {
			row[3] = views.Ink(t.Error, theme.Broken)
		}
	}
	return row
}

func (b *browser) preview(width, height int) []views.Line {
	t := b.theme
	if len(b.entries) == 0 || b.entries[b.list.cursor].probe == nil || width < 1 {
		return nil
	}
	p := b.entries[b.list.cursor].probe
	var problem []views.Line
	if p.err != nil {
		problem = views.Ink(t.Muted, p.err.Error()).Wrap(width)
	}
	if p.summary == nil {
		return problem
	}
	var schema [][]views.Line
	for number, c := range p.summary.Columns[:min(len(p.summary.Columns), max(height/2-2, 1))] {
		schema = append(schema, []views.Line{views.Ink(t.Column(number), c.Path), views.Ink(t.Muted, c.Field.TypeName())})
	}
	columns, sample := make([]views.Column, len(p.fields)), make([][]views.Line, 1+len(p.sample))
	for i, field := range p.fields {
		if columns[i] = (views.Column{Right: field.Numeric(), Drop: i}); views.MayCut(field) {
			columns[i].Least = 12
		}
		sample[0] = append(sample[0], views.Ink(t.Strong, field.Name))
		for row, cells := range p.sample {
			sample[row+1] = append(sample[row+1], views.Cell(t, analysis.Cell{Text: text.Brief(cells[i].Text, 40), Null: cells[i].Null}))
		}
	}
	return views.Paragraphs(views.Ink(t.Text, strings.Join(views.Headline(p.format, p.summary, p.size), theme.Dot)).Wrap(width),
		views.Grid([]views.Column{{Least: 8}, {Least: 9}}, schema, width), problem, views.Grid(columns, sample, width))
}
