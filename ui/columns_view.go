package ui

import (
	"errors"
	"slices"
	"strings"

	"strata/internal/text"
	"strata/theme"
	"strata/views"
)

// detailRows is how many lines of the detail pane come before its list: two about the column, and the headings.
const detailRows = 3

// namesWidth is that of the list of all columns, which a narrow screen does without.
func (c *columnsTab) namesWidth() int {
	if c.width < 120 {
		return 0
	}
	return 26
}

func (c *columnsTab) view() []views.Line {
	t, height := c.theme, c.tabHeight()
	if waiting := c.waiting(c.width - 4); waiting != nil || c.detail == nil {
		return views.Pane{Title: c.title()}.Draw(t, waiting, c.width, height)
	}
	detail := c.drawDetail(c.width-c.namesWidth(), height)
	if c.namesWidth() == 0 {
		return detail
	}
	width, rows := views.Inside(c.namesWidth(), height)
	var names []views.Line
	c.names.cursor = c.number
	from, to := c.names.window(len(c.columns), rows)
	for number := from; number < to; number++ {
		names = append(names, views.Highlight(t, views.Ink(t.Column(number), pathEnd(c.columns[number].Path, width)).Fit(width), number == c.number, false))
	}
	return views.Beside(views.Pane{Title: c.title()}.Draw(t, names, c.namesWidth(), height), detail)
}

func (c *columnsTab) drawDetail(outerWidth, outerHeight int) []views.Line {
	t, d, column := c.theme, c.detail, &c.columns[c.number]
	width, height := views.Inside(outerWidth, outerHeight)
	pane := views.Pane{Title: column.Path, Focused: true, Note: views.Ink(t.Muted, "column "+text.Number(c.number+1)+" of "+text.Number(len(c.columns)))}
	parts := []string{column.Field.TypeName()}
	if column.Stored >= 0 {
		parts = append(parts, text.Size(column.Stored)+", "+text.Percent(column.Stored, c.Source.Size())+" of the file")
	}
	parts = append(parts, d.order, column.Field.Caveat)
	about := views.Ink(t.Text, strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), theme.Dot))
	lines, height := views.Fill(about.Wrap(width), width, detailRows-1), height-(detailRows-1)
	switch {
	case d.profile != nil:
		var body []views.Line
		body, pane.Footer = views.Scrolled(t, views.Profile(t, d.profile, c.number, width), &d.profileTop, height)
		lines = append(lines, body...)
	case d.dictionary != nil:
		lines = append(lines, c.drawDictionary(width, height)...)
	default:
		lines = append(lines, c.drawExtents(width, height)...)
	}
	return pane.Draw(t, lines, outerWidth, outerHeight)
}

func (c *columnsTab) drawExtents(width, height int) (lines []views.Line) {
	t, d := c.theme, c.detail
	notes := views.ExtentNotes(t, d.all)
	if errors.Is(d.failed, errors.ErrUnsupported) {
		notes = append(notes, views.Ink(t.Muted, d.failed.Error()+"; p profiles the values themselves").Wrap(width)...)
	} else if d.failed != nil {
		notes = append(notes, views.Ink(t.Error, theme.Broken+" "+d.failed.Error()).Wrap(width)...)
	}
	if len(d.rows) == 0 {
		return notes
	}
	extents := views.ExtentList{Theme: t, Format: c.File.Format(), Field: c.field(), Column: c.number, Axis: d.axis, Width: max(width, 1)}
	rows := [][]views.Line{views.Headings(t, views.ExtentHeadings...)}
	// Where the bounds would have to be cut, only the cursor's are shown, whole.
	const otherCells = 56
	if extents.BarsOnly = extents.Bounds(&d.all[0]).Width()+otherCells > width+len("min   max "); extents.BarsOnly {
		rows[0][5], rows[0][7] = views.Line{}, views.Line{}
		notes = append(extents.Bounds(&d.all[min(d.list.cursor, len(d.all)-1)]).Wrap(width), notes...)
	}
	from, to := d.list.window(len(d.rows), height-1-len(notes))
	for i := from; i < to; i++ {
		label := views.Ink(t.Muted, theme.Closed+" ").Add(t.Text, d.all[i].Name)
		if row := d.rows[i]; row.page >= 0 {
			label = views.Ink(t.Muted, "    "+d.all[i].Name)
		} else if d.pages[row.unit] != nil {
			label = views.Ink(t.Muted, theme.Open+" ").Add(t.Text, d.all[i].Name)
		}
		rows = append(rows, extents.Row(label, &d.all[i]))
	}
	widths := d.widths.Fit(views.ExtentLayout, rows, max(width, 1))
	for i, row := range rows {
		lines = append(lines, views.Highlight(t, views.GridRow(views.ExtentLayout, widths, row).Fit(width), i > 0 && from+i-1 == d.list.cursor, true))
	}
	lines[0] = lines[0].Over(t.Heading)
	return append(views.Fill(lines, width, max(height-len(notes), 1)), notes...)
}

func (c *columnsTab) drawDictionary(width, height int) []views.Line {
	t, view := c.theme, c.detail.dictionary
	digits := max(len(text.Number(view.Values.Len)), len("index"))
	title := "the dictionary of " + c.detail.chunks[view.unit].Name + ": " + text.Count(view.Values.Len, "entry")
	lines := []views.Line{views.Ink(t.Muted, "index").Right(digits).Space(views.Gutter).Add(t.Muted, title).Fit(width).Over(t.Heading)}
	from, to := view.list.window(view.Values.Len, height-1)
	for index := from; index < to; index++ {
		entry := c.entry(index)
		entry.Text = text.Brief(entry.Text, longestCell)
		line := views.Ink(t.Faint, text.Number(index)).Right(digits).Space(views.Gutter).Join(views.Cell(t, entry))
		lines = append(lines, views.Highlight(t, line.Fit(width), index == view.list.cursor, true))
	}
	return lines
}

// pathEnd drops the first names of a dotted path that is too long, since the last ones tell it from its neighbours.
func pathEnd(path string, width int) string {
	for rest, more := path, true; more && views.Ink("", path).Width() > width; {
		if _, rest, more = strings.Cut(rest, "."); more {
			path = theme.Ellipsis + rest
		}
	}
	return path
}
