package ui

import (
	"errors"
	"fmt"

	"strata/internal/text"
	"strata/layout"
	"strata/theme"
	"strata/views"
)

// placedColumn is a column on screen. at is its place in shown.
type placedColumn struct{ at, x, width int }

// gridRows leaves a line for the headings, and two about the cursor's cell.
func (d *dataTab) gridRows() int { return max(d.tabHeight()-3, min(d.tabHeight(), 1)) }

func (d *dataTab) numberWidth() int {
	return max(len(d.rowLabel(d.rowCount()-1)), len(text.Number(d.numberedRows()-1)), len("row"))
}

func (d *dataTab) columnWidth(at int) int {
	number := d.shown[at]
	field := d.schema.Children[number]
	widest := max(d.width/3, 16)
	width := d.widths[number]
	if views.MayCut(field) {
		width = min(width, widest)
	}
	return max(width, min(views.Ink("", field.Name).Width(), widest), 4)
}

// place lays the columns out, scrolling sideways as little as it takes to show the cursor's.
func (d *dataTab) place() (placed []placedColumn) {
	if len(d.shown) == 0 {
		return nil
	}
	d.across.move(0, len(d.shown))
	first := d.numberWidth() + 2 + views.Gutter
	x := first
	for at := range d.pinned {
		placed, x = append(placed, placedColumn{at, x, d.columnWidth(at)}), x+d.columnWidth(at)+views.Gutter
	}
	x += min(d.pinned, 1) // for the divider
	if d.across.top = min(max(d.across.top, d.pinned), len(d.shown)); d.across.cursor >= d.pinned {
		leftmost, end := d.across.cursor, x+d.columnWidth(d.across.cursor)
		for leftmost > d.across.top && end+views.Gutter+d.columnWidth(leftmost-1) < d.width {
			leftmost, end = leftmost-1, end+views.Gutter+d.columnWidth(leftmost-1)
		}
		d.across.top = leftmost
	}
	for at := d.across.top; at < len(d.shown); at++ {
		const leastWorthShowing = 10
		width, room := d.columnWidth(at), d.width-1-x
		if width > room && at != d.across.cursor && (room < leastWorthShowing || !views.MayCut(d.schema.Children[d.shown[at]])) {
			break
		}
		placed, x = append(placed, placedColumn{at, x, max(min(width, room), 1)}), x+width+views.Gutter
	}
	return placed
}

func (d *dataTab) view() []views.Line {
	t := d.theme
	if waiting := d.waiting(d.width - 4); waiting != nil {
		return views.Pane{Title: d.title()}.Draw(t, waiting, d.width, d.tabHeight())
	}
	if d.record != nil {
		return d.record.view()
	}
	placed := d.place()
	lines := []views.Line{d.gridLine(views.Ink(t.Muted, "row"), placed, func(c placedColumn) views.Line {
		ink := t.Strong
		if c.at == d.across.cursor {
			ink += t.Accent
		}
		return views.Ink(ink, d.schema.Children[d.shown[c.at]].Name)
	}, -1).Over(t.Heading)}
	from, to := d.rows.window(d.rowCount(), d.gridRows())
	for row := from; row < to; row++ {
		number, cursor := views.Ink(t.Faint, d.rowLabel(row)), -1
		if row == d.rows.cursor {
			number, cursor = views.Ink(t.Strong, d.rowLabel(row)), d.across.cursor
		}
		lines = append(lines, d.gridLine(number, placed, func(c placedColumn) views.Line {
			cell, err := d.cells.cell(d.shown[c.at], row)
			switch {
			case errors.Is(err, errors.ErrUnsupported):
				return views.Ink(t.Mark, theme.Warned)
			case err != nil:
				return views.Ink(t.Error, theme.Broken)
			case cell == nil:
				return views.Ink(t.Faint, theme.Ellipsis)
			}
			return views.Cell(t, *cell)
		}, cursor))
	}
	switch {
	case d.ready():
	case d.filter != nil:
		return append(lines, views.Ink(t.Muted, " no row matches "+d.filter.Predicate.Text))
	case d.counting():
		return lines
	case d.counter.damage != nil:
		return append(lines, views.Ink(t.Error, " "+theme.Broken+" "+d.counter.damage.Error()).Wrap(d.width)...)
	default:
		return append(lines, views.Ink(t.Muted, " no rows"))
	}
	return append(views.Fill(lines, d.width, 1+d.gridRows()), d.cellLines(placed)...)
}

// gridLine draws a row. cursor is the place of the column to highlight, or -1 if the row is not the cursor's.
func (d *dataTab) gridLine(number views.Line, placed []placedColumn, cell func(placedColumn) views.Line, cursor int) views.Line {
	t := d.theme
	behind := theme.Ink("")
	if cursor >= 0 && !d.colourless {
		behind = t.Selected
	}
	line := number.Right(d.numberWidth() + 1).Space(1)
	for i, c := range placed {
		gap := views.Line{}.Space(c.x - 1 - line.Width())
		if i == d.pinned {
			gap = views.Line{}.Space(c.x-2-line.Width()).Add(t.Faint, theme.Divider)
		}
		content := cell(c).Shorten(c.width)
		if d.schema.Children[d.shown[c.at]].Numeric() {
			content = content.Right(c.width)
		}
		content = views.Line{}.Space(1).Join(content.Pad(c.width))
		if c.at == cursor {
			content = views.Highlight(t, content, true, true)
		}
		line = line.Join(gap, content)
	}
	return line.Pad(d.width).Under(behind)
}

// cellLines say what the cursor is on, and what lies out of view.
func (d *dataTab) cellLines(placed []placedColumn) []views.Line {
	t, field := d.theme, d.field()
	where := views.Ink(t.Muted, " "+d.rowPlace()+theme.Dot).Add(t.Name, field.Name).Add(t.Muted, " "+field.TypeName())
	var beyond views.Line
	if left := d.across.top - d.pinned; left > 0 {
		beyond = beyond.Add(t.Muted, fmt.Sprintf("← %s ", text.Number(left)))
	}
	if right := len(d.shown) - max(placed[len(placed)-1].at+1, d.across.top); right > 0 {
		beyond = beyond.Add(t.Muted, fmt.Sprintf(" %s more → ", text.Number(right)))
	}
	if hidden := len(d.schema.Children) - len(d.shown); hidden > 0 {
		beyond = beyond.Add(t.Muted, fmt.Sprintf(" %s hidden ", text.Number(hidden)))
	}
	value := views.Line{}.Space(1)
	if cell, err := d.cells.cell(d.shown[d.across.cursor], d.rows.cursor); err != nil {
		if fault := new(layout.Fault); errors.As(err, &fault) {
			err = fault.Err // enter goes to its place
		}
		if errors.Is(err, errors.ErrUnsupported) {
			value = value.Add(t.Mark, theme.Warned+" "+err.Error())
		} else {
			value = value.Add(t.Error, theme.Broken+" "+err.Error())
		}
	} else if cell != nil {
		value = value.Join(views.Cell(t, *cell))
	}
	if field.Caveat != "" {
		value = value.Add(t.Mark, "  the column "+field.Caveat)
	}
	return []views.Line{views.Between(where.Shorten(d.width), beyond, d.width).Over(t.Heading), value.Shorten(d.width)}
}
