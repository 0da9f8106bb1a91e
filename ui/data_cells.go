package ui

import (
	"context"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"strata/internal/analysis"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/views"
)

// Cells are decoded a block of rows at a time, and only for the columns in and near view.
const blockRows, longestCell, mostBlocks = 256, 400, 600

type blockKey struct{ field, number int }

// block is a field's cells. If it is short of rows, err says why.
type block struct {
	cells   []analysis.Cell
	numbers []int64
	err     error
}

type cellCache struct {
	blocks  map[blockKey]block
	loading task
	// underway is the block that is being loaded, for some fields.
	underway int
}

// cell returns a cell if it is loaded, or else any error that stands in its place.
func (c *cellCache) cell(field, row int) (*analysis.Cell, error) {
	b := c.blocks[blockKey{field, row / blockRows}]
	if row%blockRows < len(b.cells) {
		return &b.cells[row%blockRows], nil
	}
	return nil, b.err
}

// loadCells loads the first block that the screen lacks, and after those its neighbours.
func (d *dataTab) loadCells() tea.Cmd {
	const spareColumns = 4
	from, to := d.rows.window(d.rowCount(), max(d.gridRows(), 1))
	numbers := []int{from / blockRows, (to - 1) / blockRows, min(to+blockRows/2, d.rowCount()-1) / blockRows, max(from-blockRows/2, 0) / blockRows}
	if d.cells.loading.running() && slices.Contains(numbers[:2], d.cells.underway) {
		return nil
	}
	placed := d.place()
	near := slices.Concat(d.shown[:d.pinned], d.shown[max(d.across.top-spareColumns, d.pinned):max(min(placed[len(placed)-1].at+1+spareColumns, len(d.shown)), d.across.top)])
	for _, number := range numbers {
		missing := slices.DeleteFunc(slices.Clone(near), func(field int) bool {
			_, loaded := d.cells.blocks[blockKey{field, number}]
			return loaded
		})
		if len(missing) > 0 {
			return d.loadBlock(number, missing)
		}
	}
	return nil
}

func (d *dataTab) loadBlock(number int, fieldNumbers []int) tea.Cmd {
	file, request := d.rowFile(), table.Request{First: int64(number) * blockRows, Count: blockRows}
	for _, field := range fieldNumbers {
		request.Fields = append(request.Fields, d.schema.Children[field])
	}
	d.cells.underway = number
	return d.cells.loading.start("decoding", func(ctx context.Context) ([]block, error) { return readBlocks(ctx, file, request) }, func(blocks []block, err error) tea.Cmd {
		if d.tell(err); err != nil {
			return nil
		}
		if len(d.cells.blocks) > mostBlocks {
			maps.DeleteFunc(d.cells.blocks, func(key blockKey, _ block) bool {
				return key.number < number-1 || key.number > number+1 || len(d.cells.blocks) > 4*mostBlocks
			})
		}
		for i, field := range fieldNumbers {
			if d.filter != nil && len(blocks[i].numbers) > len(d.filter.numbers[number]) {
				d.filter.numbers[number] = blocks[i].numbers
			}
			d.cells.blocks[blockKey{field, number}] = blocks[i]
			for _, cell := range blocks[i].cells {
				d.widths[field] = max(d.widths[field], views.Cell(d.theme, cell).Width())
			}
		}
		return d.refresh()
	})
}

// readBlocks reads fields together. If that fails it reads them one by one, so that damage costs only its own column.
func readBlocks(ctx context.Context, file table.File, request table.Request) ([]block, error) {
	blocks := make([]block, len(request.Fields))
	err := analysis.Pages(ctx, file, request, table.Readable, 8*longestCell, func(page analysis.Page) error {
		blocks[0].numbers = append(blocks[0].numbers, page.Numbers...)
		for _, row := range page.Rows {
			for i, cell := range row {
				cell.Text = strings.Clone(text.Brief(cell.Text, longestCell))
				blocks[i].cells = append(blocks[i].cells, cell)
			}
		}
		return nil
	})
	if err == nil || source.Transient(err) {
		return blocks, err
	}
	if len(blocks) == 1 {
		blocks[0].err = err
		return blocks, nil
	}
	for i, field := range request.Fields {
		one, err := readBlocks(ctx, file, table.Request{Fields: []*table.Field{field}, First: request.First, Count: request.Count})
		if err != nil {
			return nil, err
		}
		blocks[i] = one[0]
	}
	return blocks, nil
}
