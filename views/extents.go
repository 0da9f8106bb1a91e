package views

import (
	"slices"
	"strings"

	"strata/internal/analysis"
	"strata/internal/table"
	"strata/internal/text"
	"strata/theme"
)

// ExtentList draws the chunks and pages of one column as rows of a grid, with their ranges as bars on one axis.
type ExtentList struct {
	Theme  *theme.Theme
	Format *table.Format
	Field  *table.Field
	Column int
	Axis   func(table.Value) float64
	// Width is the room that there is, or 0 for no limit.
	Width int
	// BarsOnly leaves out the bounds, and gives their room to the bars.
	BarsOnly bool
}

// ExtentHeadings name the cells of an ExtentList's row.
var ExtentHeadings = []string{"", "rows", "size", "encoding", "nulls", "min", "range", "max"}

// ExtentLayout sets the cells of an ExtentList's row.
var ExtentLayout = []Column{
	{}, {Right: true, Drop: 4}, {Right: true, Drop: 1}, {Drop: 2}, {Right: true, Drop: 3}, {Right: true, Least: 8}, {}, {Least: 8},
}

// Bound spells a bound for a cell.
func Bound(t *theme.Theme, field *table.Field, v table.Value, doubt string) Line {
	cell := Cell(t, analysis.Cell{Text: text.Brief(table.Spell(field, v.Vector, v.At, table.ForPeople), 48)})
	if doubt != "" {
		return cell.Add(t.Error, theme.Doubt)
	}
	return cell
}

// Row describes one extent, after a label.
func (l *ExtentList) Row(label Line, e *table.Extent) []Line {
	t := l.Theme
	cells := make([]Line, len(ExtentHeadings))
	cells[0], cells[3] = label, Ink(t.Muted, Encodings(l.Format, e.Encodings, l.Width > 0 && l.Width < 150))
	if e.Rows.Count > 0 || e.Values == 0 {
		cells[1] = Ink(t.Text, text.Number(e.Rows.Count))
	}
	if e.Stored >= 0 {
		cells[2] = Ink(t.Text, text.Size(e.Stored))
	}
	if e.FellBack {
		cells[3] = Ink(t.Mark, cells[3].Plain()+" "+theme.FellBack)
	}
	if cells[4] = Known(t, e.Nulls); e.Values == 0 {
		cells[4] = Known(t, 0)
	}
	width := 24
	if l.Width > 0 {
		width = min(max((l.Width-44)/3, 8), 48)
	}
	if l.BarsOnly {
		width = max(l.Width-54, 8)
	}
	if cells[6] = rangeBar(t, Ink(t.Column(l.Column), theme.Range), l.Axis, e, width); e.Bounds != nil && !l.BarsOnly {
		cells[5], cells[7] = Bound(t, l.Field, analysis.Least(e), e.Doubt), Bound(t, l.Field, analysis.Greatest(e), e.Doubt)
	}
	if e.Box != nil && !l.BarsOnly {
		cells[5], cells[6], cells[7] = Ink(t.Text, e.Box.Corner(0)), Ink(t.Muted, strings.Join(e.Box.Types, ", ")).Shorten(width), Ink(t.Text, e.Box.Corner(1))
	}
	return cells
}

// rangeBar draws an extent's range along an axis, by repeating a cell.
func rangeBar(t *theme.Theme, cell Line, axis func(table.Value) float64, e *table.Extent, width int) Line {
	if e.Bounds == nil {
		return Ink(t.Faint, strings.Repeat(theme.Dotted, width))
	}
	place := func(v table.Value) int { return min(max(int(axis(v)*float64(width)), 0), width-1) }
	from, to := place(analysis.Least(e)), place(analysis.Greatest(e))
	if to = max(to, from); to > from && axis(analysis.Greatest(e)) < 1 {
		to-- // the cell that it shares with its successor goes to that one
	}
	return Ink(t.Faint, strings.Repeat(theme.Dotted, from)).Add(cell.segments[0].ink, strings.Repeat(cell.Plain(), to-from+1)).
		Add(t.Faint, strings.Repeat(theme.Dotted, width-to-1))
}

// Bounds draws an extent's least and greatest value on a line of their own.
func (l *ExtentList) Bounds(e *table.Extent) Line {
	t := l.Theme
	if e.Box != nil {
		return Ink(t.Muted, "box ").Add(t.Text, e.Box.String())
	} else if e.Bounds == nil {
		return Ink(t.Muted, "no bounds")
	}
	return Ink(t.Muted, "min ").Join(Bound(t, l.Field, analysis.Least(e), e.Doubt)).Add(t.Muted, "  max ").Join(Bound(t, l.Field, analysis.Greatest(e), e.Doubt))
}

// ExtentNotes explains the marks that an ExtentList puts on some extents.
func ExtentNotes(t *theme.Theme, extents []table.Extent) (notes []Line) {
	var fellBack, doubted bool
	for i := range extents {
		if e := &extents[i]; e.FellBack && !fellBack {
			fellBack, notes = true, append(notes, Ink(t.Mark, theme.FellBack).Add(t.Muted, " the writer gave up on a dictionary here"))
		} else if e.Doubt != "" && !doubted {
			doubted, notes = true, append(notes, Ink(t.Error, theme.Doubt).Add(t.Muted, " not to be relied on: "+e.Doubt))
		}
	}
	return notes
}

// Profile draws a column's histogram and most frequent values, side by side if there is room.
func Profile(t *theme.Theme, p *analysis.Profile, column, width int) []Line {
	distinct := text.Number(p.Distinct)
	if p.Estimated {
		distinct = "about " + distinct
	}
	summary := Ink(t.Text, text.Count(p.Values, "value")+", "+distinct+" different, and "+text.Count(p.Nulls, "null"))
	if p.Unbinned > 0 {
		summary = summary.Add(t.Text, "; "+text.Number(p.Unbinned)+" NaN or infinite")
	}
	half := width
	if width >= 72 {
		half = width/2 - 1
	}
	chart := func(title string, labels []Line, counts []int64, right bool) []Line {
		if len(counts) == 0 {
			return nil
		}
		columns, rows := []Column{{Right: right, Least: 6}, {Right: true}, {}}, make([][]Line, len(counts))
		longest := max(half/2, 20)
		if right {
			longest = half // a number that is cut would be another number
		}
		for i, count := range counts {
			rows[i] = []Line{labels[i].Cut(longest), Ink(t.Muted, text.Number(count)), {}}
		}
		room := max(half-GridWidth(measureColumns(3, rows))-Gutter, 4)
		for i, count := range counts {
			rows[i][2] = Ink(t.Column(column), theme.Bar(float64(count)/float64(max(slices.Max(counts), 1)), room))
		}
		return append([]Line{Ink(t.Strong, title)}, Grid(columns, rows, half)...)
	}
	var from, values []Line
	var binned, frequent []int64
	for _, bin := range p.Bins {
		from, binned = append(from, Ink(t.Text, bin.From)), append(binned, bin.Count)
	}
	for _, f := range p.Frequent {
		if f.Count == 1 {
			break
		}
		values, frequent = append(values, Cell(t, analysis.Cell{Text: text.Brief(f.Text, 80)})), append(frequent, f.Count)
	}
	title := "Histogram, from"
	if p.OfLengths {
		title = "Length in bytes, from"
	}
	histogram, top := chart(title, from, binned, true), chart("Most frequent", values, frequent, false)
	if len(frequent) == 0 && p.Values > 0 {
		top = []Line{Ink(t.Strong, "Most frequent"), Ink(t.Muted, "no value stands out")}
	}
	if half == width {
		return Paragraphs(summary.Wrap(width), histogram, top)
	}
	height := max(len(histogram), len(top))
	return Paragraphs(summary.Wrap(width), Beside(Fill(histogram, half+2, height), Fill(top, half, height)))
}
