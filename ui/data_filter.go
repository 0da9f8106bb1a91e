package ui

import (
	"cmp"
	"context"
	"errors"
	"strings"

	tea "charm.land/bubbletea/v2"

	"strata/internal/analysis"
	"strata/internal/source"
	"strata/views"
)

// filter is the rows that match the predicate, which Data then shows alone.
type filter struct {
	*analysis.Filtered
	matches int64
	// damage is what ended the search early, if anything did.
	damage error
	// numbers has the matches' numbers in the file, for the blocks that have been loaded.
	numbers map[int][]int64
}

func (d *dataTab) askFilter() tea.Cmd {
	return d.askAbout(prompt{label: "where", hint: whereHint, submit: d.filterBy}, cmp.Or(d.mistyped, d.plan.typed.where))
}

// filterBy shows the rows that match a clause, or all for an empty one. Plan takes the same clause.
func (d *dataTab) filterBy(clause string) tea.Cmd {
	if d.mistyped = clause; strings.TrimSpace(clause) == "" {
		d.plan.typed.where = ""
		d.setFilter(nil)
		return d.show(d)
	}
	file := d.File
	return d.job.start("filtering", func(ctx context.Context) (*filter, error) {
		p, err := analysis.ParseWhere(ctx, file, clause)
		if err != nil {
			return nil, err
		}
		f := &filter{Filtered: analysis.Where(ctx, file, p), numbers: map[int][]int64{}}
		if f.matches, f.damage = f.Count(ctx); source.Transient(f.damage) {
			return nil, f.damage
		}
		return f, nil
	}, func(f *filter, err error) tea.Cmd {
		if pointer := views.Mistake(d.theme, err); pointer != nil {
			d.page = &page{title: "The predicate has a mistake", lines: func(width int) []views.Line {
				return views.Paragraphs(pointer, views.Ink(d.theme.Mark, errors.Unwrap(err).Error()+".").Wrap(width), []views.Line{views.Ink(d.theme.Muted, "esc and then f edit it.")})
			}}
			return nil
		} else if d.tell(err); err != nil {
			return nil
		}
		d.mistyped, d.plan.typed.where = "", clause
		d.setFilter(f)
		d.tell(f.damage)
		return d.show(d)
	})
}

// setFilter stays on the same row when a filter is taken away.
func (d *dataTab) setFilter(f *filter) {
	if f == d.filter {
		return
	}
	row := 0
	if number, known := d.rowNumber(d.rows.cursor); known && f == nil {
		row = int(number)
	}
	d.closeRecord()
	d.cells.loading.stop()
	d.filter, d.split, d.cells.blocks, d.rows = f, nil, map[blockKey]block{}, list{row, row - d.gridRows()/2}
}

// rowNumber is a grid row's number in the file, once that is known.
func (d *dataTab) rowNumber(row int) (number int64, known bool) {
	if d.filter == nil {
		return int64(row), d.split == nil
	}
	if numbers := d.filter.numbers[row/blockRows]; row >= 0 && row%blockRows < len(numbers) {
		return numbers[row%blockRows], true
	}
	return 0, false
}
