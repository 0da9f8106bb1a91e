package ui

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	tea "charm.land/bubbletea/v2"

	"strata/internal/analysis"
	"strata/internal/text"
	"strata/theme"
	"strata/views"
)

// recordView is the Data tab's row, unfolded.
type recordView struct {
	*dataTab
	// row is the one that lines are of; -1 before the first.
	row   int
	lines []analysis.RecordLine
	// shapes has what the file stores to place each nested line, by the line's name, as they arrive.
	shapes  map[string]string
	folded  map[string]bool
	visible []*analysis.RecordLine
	list    list
	// sought names the line to start on, if that is not the column itself.
	sought  string
	loading task
	failed  error
}

func (d *dataTab) newRecord() *recordView {
	return &recordView{dataTab: d, row: -1, folded: map[string]bool{}}
}

func (d *dataTab) openRecord() tea.Cmd {
	d.record = d.newRecord()
	return d.refresh()
}

func (d *dataTab) closeRecord() {
	if d.record != nil {
		d.record.loading.stop()
		d.record = nil
	}
}

// line is the one under the cursor; nil if there is none, or no record.
func (r *recordView) line() *analysis.RecordLine {
	if r == nil || len(r.visible) == 0 || r.row != r.rows.cursor {
		return nil
	}
	return r.visible[min(r.list.cursor, len(r.visible)-1)]
}

// listRows leaves the frame, the headings, and room for the whole of the cursor's value.
func (r *recordView) listRows() int { return max(r.tabHeight()-3-r.valueRows(), 1) }

func (r *recordView) valueRows() int { return min(r.tabHeight()/6, 4) }

func (r *recordView) refresh() tea.Cmd {
	file, row, fields := r.rowFile(), r.rows.cursor, r.shownFields()
	if row != r.row {
		name := cmp.Or(r.sought, r.field().Name)
		if len(r.visible) > 0 {
			name = r.visible[min(r.list.cursor, len(r.visible)-1)].Name
		}
		return r.loading.start("decoding", func(ctx context.Context) ([]analysis.RecordLine, error) {
			return analysis.Record(ctx, file, fields, int64(row))
		},
			func(lines []analysis.RecordLine, err error) tea.Cmd {
				r.row, r.lines, r.failed, r.shapes = row, lines, err, map[string]string{}
				r.refold()
				if at := slices.IndexFunc(r.visible, func(line *analysis.RecordLine) bool { return line.Name == name }); at >= 0 {
					r.list.cursor = at
				}
				return r.refresh()
			})
	}
	from, to := r.list.window(len(r.visible), r.listRows())
	missing := slices.DeleteFunc(slices.Clone(r.visible[from:to]), func(line *analysis.RecordLine) bool {
		_, known := r.shapes[line.Name]
		return known || !line.Path[0].Field.Nested()
	})
	if len(missing) == 0 {
		return nil
	}
	return r.loading.start("reading levels", func(ctx context.Context) (map[string]string, error) {
		shapes := map[string]string{}
		for _, line := range missing {
			shape, err := analysis.Shape(file, int64(row), *line)
			if shapes[line.Name] = shape; err != nil || ctx.Err() != nil {
				return shapes, err
			}
		}
		return shapes, nil
	}, func(shapes map[string]string, err error) tea.Cmd {
		maps.Copy(r.shapes, shapes)
		r.tell(err)
		return nil
	})
}

func (r *recordView) refold() {
	r.visible = nil
	hiddenBelow := -1
	for i := range r.lines {
		if line := &r.lines[i]; hiddenBelow < 0 || line.Depth <= hiddenBelow {
			if r.visible, hiddenBelow = append(r.visible, line), -1; r.folded[line.Name] {
				hiddenBelow = line.Depth
			}
		}
	}
}

func (r *recordView) fold(folded bool) tea.Cmd {
	if line := r.line(); line != nil && line.Parts > 0 {
		r.folded[line.Name] = folded
		r.refold()
	}
	return r.refresh()
}

func (r *recordView) move(by int) tea.Cmd {
	r.list.move(by, len(r.visible))
	return r.refresh()
}

func (r *recordView) keys() []keyGroup {
	line := r.line()
	return []keyGroup{{"Record", append(scrolling("field", r.listRows(), r.move),
		on("enter", "see the bits that hold this value", func() tea.Cmd { return r.locate(line.Name, line.Path) }).hinted("bits").when(line != nil),
		on("]", "next row", func() tea.Cmd { return r.moving(1, 0) }).hintedAs("[ ]", "row"),
		on("[", "previous row", func() tea.Cmd { return r.moving(-1, 0) }),
		on("right l", "unfold", func() tea.Cmd { return r.fold(false) }).hintedAs("← →", "fold"),
		on("left h", "fold", func() tea.Cmd { return r.fold(true) }),
		on("esc r space", "back to the grid", func() tea.Cmd { r.closeRecord(); return r.dataTab.refresh() }).hinted("grid"),
	)}}
}

func (r *recordView) search() search {
	return search{"a field or value of this row", false, func(query string, step int) tea.Cmd {
		matches, count := analysis.Matcher(query), len(r.visible)
		for distance := 1; distance <= count; distance++ {
			at := (r.list.cursor + count + distance*cmp.Or(step, 1)) % count
			if line := r.visible[at]; matches([]byte(line.Label + " " + line.Text)) {
				return r.move(at - r.list.cursor)
			}
		}
		r.say(fmt.Sprintf("nothing in this row has %q", query))
		return nil
	}}
}

func (r *recordView) click(y int) tea.Cmd {
	if y-2 < r.listRows() && r.list.pick(y-2, len(r.visible)) && r.line() != nil {
		return r.fold(!r.folded[r.line().Name])
	}
	return r.refresh()
}

func (r *recordView) view() []views.Line {
	t := r.theme
	width, _ := views.Inside(r.width, 0)
	rows := [][]views.Line{views.Headings(t, "  field", "value", "type", "")}
	from, to := r.list.window(len(r.visible), r.listRows())
	for _, line := range r.visible[from:to] {
		if rows = append(rows, views.RecordRow(t, line, r.folded[line.Name], r.shapes[line.Name])); r.shapes[line.Name] != "" {
			rows[0][3] = views.Ink(t.Muted, "placed by")
		}
	}
	lines := views.Grid(views.RecordLayout, rows, max(width, 1))
	for i := range lines[1:] {
		lines[i+1] = views.Highlight(t, lines[i+1].Pad(width), from+i == r.list.cursor, true)
	}
	lines = views.Fill(lines, width, 1+r.listRows())
	if line := r.line(); r.failed != nil {
		failure := views.Ink(t.Error, theme.Broken+" "+r.failed.Error()).Wrap(width)
		lines = append(lines[:max(min(len(lines)+r.valueRows()-len(failure), len(lines)), 0)], failure...)
	} else if line != nil && line.Parts == 0 {
		whole := views.Cell(t, analysis.Cell{Text: text.Brief(line.Text, width*r.valueRows()+2), Null: line.Null})
		lines = append(lines, views.Ink(t.Name, line.Name).Space(views.Gutter).Join(whole).Wrap(width)...)
	}
	return views.Pane{Title: "Row " + r.rowLabel(r.rows.cursor), Focused: true}.Draw(t, lines, r.width, r.tabHeight())
}
