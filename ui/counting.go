package ui

import (
	"context"
	"fmt"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"

	"strata/internal/analysis"
	"strata/internal/table"
	"strata/internal/text"
	"strata/theme"
)

// rowCounter counts the rows of a file that does not store their number, while it is being looked at.
type rowCounter struct {
	task
	soFar atomic.Int64
	// damage is what stopped the count, if anything did.
	damage error
}

// counting reports whether the number of rows is still to be found.
func (s *fileScreen) counting() bool { return s.summary != nil && s.summary.Rows < 0 }

// partlyCounted reports whether there may be rows past those that have numbers.
func (s *fileScreen) partlyCounted() bool { return s.counting() || s.counter.damage != nil }

// startCounting counts the first split by itself, so that Data has rows to show at once.
func (s *fileScreen) startCounting() tea.Cmd {
	file, isUncounted := s.File.(table.Uncounted)
	if !isUncounted || !s.counting() {
		return nil
	}
	return s.counter.start("counting rows", func(ctx context.Context) (*table.Split, error) { return file.Split(ctx, 0) }, func(first *table.Split, _ error) tea.Cmd {
		if first != nil {
			s.counter.soFar.Store(first.Rows)
		}
		return tea.Batch(s.refresh(), s.count(&s.counter.task, s.refresh)) // it meets any error again
	})
}

func (s *fileScreen) count(t *task, then func() tea.Cmd) tea.Cmd {
	file, size, soFar := s.File.(table.Uncounted), s.Source.Size(), &s.counter.soFar
	return t.start("counting rows", func(ctx context.Context) (*table.Summary, error) {
		analysis.Expect(ctx, size)
		var done int64
		return file.Count(ctx, func(rows, bytes int64) {
			soFar.Store(max(rows, soFar.Load()))
			analysis.Advance(ctx, bytes-done)
			done = bytes
		})
	}, func(summary *table.Summary, err error) tea.Cmd {
		if s.current != s.check || summary == nil { // Check says more of the damage
			s.tell(err)
		}
		if summary == nil {
			return nil
		}
		s.counter.stop()
		s.summary, s.columns, s.counter.damage = summary, summary.Columns, err
		s.adoptColumns()
		s.data.settle()
		return then()
	})
}

// adoptColumns takes in the columns that counting has come across.
func (s *fileScreen) adoptColumns() {
	if len(s.columns) == s.schema.LeafCount() {
		return
	}
	// Only rows that bring their own keys add columns, and those are not nested.
	schema := &table.Field{Kind: table.Struct}
	for number, column := range s.columns {
		if schema.Children = append(schema.Children, column.Field); number >= len(s.schema.Children) && len(s.data.shown) > 0 {
			s.data.shown = append(s.data.shown, number)
		}
	}
	s.schema = schema
}

// onceCounted does something that needs the number of rows, waiting for it if it must.
func (s *fileScreen) onceCounted(then func() tea.Cmd) tea.Cmd {
	if !s.counting() {
		return then()
	}
	return s.count(&s.job, then)
}

// numberedRows is how many rows, from the first on, have a known number.
func (s *fileScreen) numberedRows() int {
	switch {
	case s.summary == nil:
		return 0
	case s.counting():
		return int(s.counter.soFar.Load())
	}
	return int(s.summary.Rows)
}

// rowFile is what the grid's rows are numbered within.
func (d *dataTab) rowFile() table.File {
	if d.filter != nil {
		return d.filter.Filtered
	} else if d.split != nil {
		return d.split.File
	}
	return d.File
}

func (d *dataTab) rowCount() int {
	if d.filter != nil {
		return int(d.filter.matches)
	} else if d.split != nil {
		return int(d.split.Rows)
	}
	return d.numberedRows()
}

// rowLabel marks a number that counts from the start of a split.
func (d *dataTab) rowLabel(row int) string {
	if d.split != nil {
		return "+" + text.Number(row)
	}
	if number, known := d.rowNumber(row); known {
		return text.Number(number)
	}
	return theme.Ellipsis
}

// rowPlace says where the cursor is among the rows.
func (d *dataTab) rowPlace() string {
	place := "row " + d.rowLabel(d.rows.cursor)
	switch {
	case d.filter != nil:
		return fmt.Sprintf("%s, match %s of %s where %s", place, text.Number(d.rows.cursor+1), text.Number(d.filter.matches), text.Brief(d.filter.Predicate.Text, d.width/3))
	case d.split != nil:
		return place + " from byte " + text.Number(d.split.Start)
	case d.counting():
		return place + " of " + text.Number(d.rowCount()) + " so far"
	case d.partlyCounted():
		return place + " of " + text.Number(d.rowCount()) + " before damage"
	}
	return place + " of " + text.Number(d.rowCount())
}

// enter makes the grid show a split, or the whole file if that is nil.
func (d *dataTab) enter(split *table.Split) {
	if split == d.split {
		return
	}
	d.cells.loading.stop()
	d.split, d.cells.blocks = split, map[blockKey]block{}
	if d.record != nil {
		d.record.row = -1
	}
}

// settle gives a split's rows their real numbers, once counting has passed them.
func (d *dataTab) settle() {
	if d.split == nil {
		return
	}
	if first := int(d.split.FirstRow()); first >= 0 && first+int(d.split.Rows) <= d.numberedRows() {
		d.rows.cursor, d.rows.top = d.rows.cursor+first, d.rows.top+first
		d.enter(nil)
	}
}

// openByte shows the rows about an offset, found from the nearest marker rather than by counting.
func (d *dataTab) openByte(offset int64) tea.Cmd {
	file := d.File.(table.Uncounted)
	return d.runJob("finding the rows", func(ctx context.Context) (*table.Split, error) { return file.Split(ctx, offset) }, func(split *table.Split) tea.Cmd {
		row := int(split.Rows - 1)
		if length := split.End - split.Start; offset < split.End-1 {
			row = min(row, int(float64(max(offset-split.Start, 0))/float64(length)*float64(split.Rows)))
		}
		d.setFilter(nil)
		d.enter(split)
		d.rows = list{max(row, 0), row - d.gridRows()/2}
		d.settle()
		return d.show(d)
	})
}

// moveBeyond handles a move that leaves the rows in hand, in a file that has more.
func (d *dataTab) moveBeyond(down int) (cmd tea.Cmd, handled bool) {
	switch row := d.rows.cursor + down; {
	case !d.partlyCounted() || d.filter != nil:
	case down == toTheEnd:
		return d.openByte(d.Source.Size()), true
	case d.split == nil:
	case down == -toTheEnd:
		d.enter(nil)
	case row < 0 && d.rows.cursor == 0:
		return d.openByte(d.split.Start - 1), true
	case row >= d.rowCount() && d.rows.cursor == d.rowCount()-1 && d.split.End < d.Source.Size():
		return d.openByte(d.split.End), true
	}
	return nil, false
}
