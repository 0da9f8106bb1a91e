package ui

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"strata/internal/analysis"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
	"strata/views"
)

// dataTab is a grid over all rows. Its columns are the schema's top-level fields, by number.
type dataTab struct {
	*fileScreen
	rows list
	// split is the stretch of the file that rows moves in, while its rows have no numbers yet.
	split  *table.Split
	filter *filter
	// mistyped is a predicate that did not work, kept to be corrected.
	mistyped string
	// across moves over shown. Its top is the first unpinned column in view.
	across list
	// shown has the pinned fields, and then the others that are not hidden.
	shown  []int
	pinned int
	// wanted is a leaf column to put the cursor on once the schema is known, or -1.
	wanted int

	cells  cellCache
	widths map[int]int
	record *recordView
}

func newDataTab(s *fileScreen) *dataTab {
	return &dataTab{fileScreen: s, wanted: -1, widths: map[int]int{}, cells: cellCache{blocks: map[blockKey]block{}}}
}

func (d *dataTab) title() string { return "Data" }

func (d *dataTab) tasks() []*task {
	if d.record != nil {
		return []*task{&d.cells.loading, &d.record.loading}
	}
	return []*task{&d.cells.loading}
}

func (d *dataTab) ready() bool { return d.rowCount() > 0 && len(d.shown) > 0 }

func (d *dataTab) field() *table.Field { return d.schema.Children[d.shown[d.across.cursor]] }

func (d *dataTab) shownFields() (fields []*table.Field) {
	for _, number := range d.shown {
		fields = append(fields, d.schema.Children[number])
	}
	return fields
}

func (d *dataTab) showAll() {
	d.shown = d.shown[:d.pinned]
	for number := range d.schema.Children {
		if !slices.Contains(d.shown[:d.pinned], number) {
			d.shown = append(d.shown, number)
		}
	}
}

// open shows a row, and the field that holds a leaf column unless that is -1.
func (d *dataTab) open(row int64, leaf int) tea.Cmd {
	open := func() tea.Cmd {
		d.closeRecord()
		d.setFilter(nil)
		d.enter(nil)
		d.rows, d.wanted = list{int(row), int(row) - d.gridRows()/2}, leaf
		return d.show(d)
	}
	if row >= int64(d.numberedRows()) {
		return d.onceCounted(open)
	}
	return open()
}

func (d *dataTab) refresh() tea.Cmd {
	if d.summary == nil {
		return nil
	}
	if len(d.shown) == 0 {
		d.showAll()
	}
	if path := d.schema.LeafPath(d.wanted); d.wanted >= 0 && path != nil {
		number := d.schema.ChildIndex(path[0].Field.ID)
		if !slices.Contains(d.shown, number) {
			d.showAll()
		}
		d.across.cursor, d.wanted = slices.Index(d.shown, number), -1
	}
	if !d.ready() {
		return nil
	}
	d.settle()
	d.across.move(0, len(d.shown))
	if d.record != nil {
		return d.record.refresh()
	}
	return d.loadCells()
}

func (d *dataTab) moving(down, right int) tea.Cmd {
	if cmd, handled := d.moveBeyond(down); handled {
		return cmd
	}
	if right == -toTheEnd {
		d.across.top = 0 // the cursor may land on a pinned column, which is always in view
	}
	d.rows.move(down, d.rowCount())
	d.across.move(right, len(d.shown))
	return d.refresh()
}

func (d *dataTab) keys() []keyGroup {
	if d.record != nil {
		return d.record.keys()
	}
	across := func(by int) func() tea.Cmd { return func() tea.Cmd { return d.moving(0, by) } }
	actions := append(scrolling("row", d.gridRows(), func(by int) tea.Cmd { return d.moving(by, 0) }),
		on("right l", "next column", across(1)),
		on("left h", "previous column", across(-1)),
		on("L shift+right", "a screen to the right", across(max(len(d.place())-d.pinned-1, 1))),
		on("H shift+left", "a screen to the left", across(-max(len(d.place())-d.pinned-1, 1))),
		on("$", "last column", across(toTheEnd)),
		on("0 ^", "first column", across(-toTheEnd)),
		on("enter", "see the bits that hold this cell", func() tea.Cmd { return d.locate(d.field().Name, []table.Part{{Field: d.field(), Index: -1}}) }).hinted("bits"),
		on("r space", "unfold the row as a record", d.openRecord).hinted("record"),
		on("p", "pin or unpin the column", d.togglePin).hinted("pin"),
		on("x", "hide the column", d.hide).hinted("hide"),
		on("X", "show all columns again", func() tea.Cmd { d.showAll(); return d.refresh() }).hinted("show all").when(d.ready() && len(d.shown) < len(d.schema.Children)),
		on("w", "write a range of rows to a file", func() tea.Cmd { return d.onceCounted(d.askSave) }),
	)
	actions[0].hintKeys = "←↑↓→"
	for i := range actions {
		actions[i] = actions[i].when(actions[i].Enabled() && d.ready())
	}
	return []keyGroup{{"Data", append(actions,
		on("f", "show only the rows that match a predicate", d.askFilter).hinted("filter").when(d.summary != nil),
		on("esc", "show all rows again", func() tea.Cmd { d.setFilter(nil); return d.refresh() }).alwaysHinted("all rows").when(d.filter != nil),
	)}}
}

func (d *dataTab) togglePin() tea.Cmd {
	at := d.across.cursor
	number := d.shown[at]
	if d.shown = slices.Delete(d.shown, at, at+1); at < d.pinned {
		d.pinned--
		at, _ = slices.BinarySearch(d.shown[d.pinned:], number)
		at += d.pinned
	} else {
		at, d.pinned = d.pinned, d.pinned+1
	}
	d.shown, d.across.cursor = slices.Insert(d.shown, at, number), at
	return d.refresh()
}

func (d *dataTab) hide() tea.Cmd {
	if at := d.across.cursor; len(d.shown) > 1 {
		if d.shown = slices.Delete(d.shown, at, at+1); at < d.pinned {
			d.pinned--
		}
	}
	return d.refresh()
}

// locate opens Layout at the bits behind a value of the cursor's row.
func (d *dataTab) locate(name string, path []table.Part) tea.Cmd {
	var fault *layout.Fault
	if _, err := d.cells.cell(d.schema.ChildIndex(path[0].Field.ID), d.rows.cursor); errors.As(err, &fault) {
		return d.layout.open(views.ToPath(fault.Path))
	}
	file, row := d.rowFile(), int64(d.rows.cursor)
	t := &trail{row: d.rowLabel(d.rows.cursor), name: name}
	return d.runJob("finding the bits", func(ctx context.Context) (*analysis.Located, error) { return analysis.Locate(ctx, file, row, path) },
		func(found *analysis.Located) tea.Cmd {
			t.Located = found
			return d.layout.openTrail(t)
		})
}

func (d *dataTab) search() search {
	if d.record != nil {
		return d.record.search()
	}
	return search{"a value, in the columns that are not hidden", false, func(query string, step int) tea.Cmd {
		return d.onceCounted(func() tea.Cmd { return d.find(query, step >= 0) })
	}}
}

func (d *dataTab) find(query string, forwards bool) tea.Cmd {
	if !d.ready() {
		return nil
	}
	file, fields, rows := d.rowFile(), d.shownFields(), int64(d.rowCount())
	from := analysis.CellAt{Row: int64(d.rows.cursor), Column: d.across.cursor}
	return d.runJob("searching", func(ctx context.Context) (analysis.CellAt, error) {
		at, err := analysis.FindCell(ctx, file, fields, rows, from, query, forwards)
		if errors.Is(err, analysis.ErrNotFound) {
			err = views.Refusal(fmt.Sprintf("no value has %q", query))
		}
		return at, err
	}, func(at analysis.CellAt) tea.Cmd {
		d.rows.cursor, d.across.cursor = int(at.Row), at.Column
		return d.refresh()
	})
}

func (d *dataTab) copies() []copyable {
	if !d.ready() {
		return []copyable{d.command("cat")}
	}
	file, fields, field, row := d.rowFile(), d.schema.Children, d.field(), int64(d.rows.cursor)
	whole := copyable{"r", "row as JSON", func(ctx context.Context) (string, error) {
		var out strings.Builder
		err := analysis.Export{Workers: 1}.Write(ctx, &out, file, table.Request{Fields: fields, First: row, Count: 1})
		return strings.TrimSpace(out.String()), err
	}}
	name, value := field.Name, copyable{"v", "value", func(ctx context.Context) (value string, err error) {
		err = analysis.Pages(ctx, file, table.Request{Fields: []*table.Field{field}, First: row, Count: 1}, table.Readable, 0, func(page analysis.Page) error {
			value = asCell(page.Rows[0][0].Text)
			return nil
		})
		return value, err
	}}
	if line := d.record.line(); line != nil {
		if name = line.Name; line.Parts == 0 {
			value = copyCell("v", "value", line.Text)
		}
	}
	copies := []copyable{value, whole, copyCell("p", "column name", name)}
	if d.filter != nil {
		return append(copies, d.command("cat", "--where="+d.filter.Predicate.Text))
	} else if d.split != nil {
		return copies
	}
	return append(copies, d.command("locate", fmt.Sprint("--row=", row), "--column="+name))
}

func (d *dataTab) askSave() tea.Cmd {
	return d.ask(prompt{label: "write rows", hint: "as 10-20, or all", submit: func(answer string) tea.Cmd {
		request, err := parseRows(answer, int64(d.rowCount()))
		if d.tell(err); err != nil {
			return nil
		}
		file := d.rowFile()
		request.Fields = d.shownFields()
		return d.askFile("write "+text.Count(request.Count, "row")+" (.jsonl or .csv) to", "rows.jsonl", func(ctx context.Context, w io.Writer, path string) error {
			export := analysis.Export{Workers: analysis.Workers()}
			if strings.EqualFold(filepath.Ext(path), ".csv") {
				export.Format = analysis.Excel
			}
			analysis.Expect(ctx, request.Count)
			return export.Write(ctx, w, file, request)
		})
	}}, fmt.Sprintf("%d-%d", d.rows.cursor, min(d.rows.cursor+99, d.rowCount()-1)))
}

// parseRows reads "all", one row, or a first and a last row.
func parseRows(answer string, rows int64) (table.Request, error) {
	if strings.TrimSpace(answer) == "all" {
		return table.Request{Count: rows}, nil
	}
	from, to, isRange := strings.Cut(answer, "-")
	if !isRange {
		to = from
	}
	first, err1 := text.ParseNumber(from)
	last, err2 := text.ParseNumber(to)
	if errors.Join(err1, err2) != nil || first > last || first >= rows {
		return table.Request{}, fmt.Errorf("%q is no range of the rows 0 to %d", answer, rows-1)
	}
	return table.Request{First: first, Count: min(last+1, rows) - first}, nil
}

func (d *dataTab) wheel(_, _, lines int) tea.Cmd {
	if d.record != nil {
		return d.record.move(lines)
	}
	d.rows.top += lines
	return d.moving(lines, 0)
}

func (d *dataTab) click(x, y int) tea.Cmd {
	if d.record != nil {
		return d.record.click(y)
	}
	if !d.ready() || y > d.gridRows() {
		return nil
	}
	again := d.rows.pick(y-1, d.rowCount())
	for _, column := range d.place() {
		if x >= column.x-1 && x <= column.x+column.width {
			again, d.across.cursor = again && d.across.cursor == column.at, column.at
		}
	}
	if again {
		return d.locate(d.field().Name, []table.Part{{Field: d.field(), Index: -1}})
	}
	return d.refresh()
}
