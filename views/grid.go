package views

import "slices"

// Column says how to set one column of a Grid.
type Column struct {
	Right bool
	// Least is how narrow the column may be squeezed; 0 means not at all.
	Least int
	// Drop orders the columns that go when squeezing is not enough, highest first; 0 never goes.
	Drop int
}

// Gutter is the space between columns.
const Gutter = 2

// Grid aligns rows of cells within a width. A width of 0 means no limit.
func Grid(columns []Column, rows [][]Line, width int) []Line {
	widths := fitColumns(columns, measureColumns(len(columns), rows), width)
	lines := make([]Line, len(rows))
	for i, row := range rows {
		if lines[i] = GridRow(columns, widths, row); width > 0 {
			lines[i] = lines[i].Cut(width)
		}
	}
	return lines
}

// measureColumns returns the width of each column's widest cell.
func measureColumns(count int, rows [][]Line) []int {
	widths := make([]int, count)
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], cell.Width())
		}
	}
	return widths
}

// fitColumns narrows and drops columns until they fit. A dropped one has width 0.
func fitColumns(columns []Column, natural []int, width int) []int {
	widths := slices.Clone(natural)
	least := func(i int) int {
		if columns[i].Least == 0 {
			return widths[i]
		}
		return min(columns[i].Least, widths[i])
	}
	total := func(of func(int) int) (sum int) {
		for i := range widths {
			if widths[i] > 0 {
				sum += of(i) + Gutter
			}
		}
		return sum - Gutter
	}
	if width <= 0 {
		return widths
	}
	order := make([]int, len(columns))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return columns[b].Drop - columns[a].Drop })
	for over := total(least) - width; over > 0 && len(order) > 0 && columns[order[0]].Drop > 0; order = order[1:] {
		if i := order[0]; widths[i] > 0 {
			over, widths[i] = over-least(i)-Gutter, 0
		}
	}
	// The widest columns give first: find the cap at which all fit.
	capped := func(limit int) func(int) int { return func(i int) int { return max(min(widths[i], limit), least(i)) } }
	limit := width
	for limit > 1 && total(capped(limit)) > width {
		limit--
	}
	for i := range widths {
		widths[i] = capped(limit)(i)
	}
	return widths
}

// GridRow sets one row of cells in columns of given widths.
func GridRow(columns []Column, widths []int, row []Line) (line Line) {
	at := 0
	for i, cell := range row {
		if widths[i] == 0 {
			continue
		}
		if cell = cell.Shorten(widths[i]); cell.Width() > 0 {
			if columns[i].Right {
				cell = cell.Right(widths[i])
			}
			line = line.Space(at - line.Width())
			for _, s := range cell.segments {
				line = line.with(s)
			}
		}
		at += widths[i] + Gutter
	}
	return line
}

// GridWidth is the width of a row whose columns have these widths.
func GridWidth(widths []int) (total int) {
	for _, width := range widths {
		if width > 0 {
			total += width + Gutter
		}
	}
	return max(total-Gutter, 0)
}

// Widths remembers how wide columns have been, so that they hold still while rows scroll by.
type Widths []int

// Fit widens the columns for more rows, and returns the widths to draw with.
func (w *Widths) Fit(columns []Column, rows [][]Line, width int) []int {
	measured := measureColumns(len(columns), rows)
	for i, before := range *w {
		measured[i] = max(measured[i], before)
	}
	*w = measured
	return fitColumns(columns, measured, width)
}
