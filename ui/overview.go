package ui

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
	"strata/theme"
	"strata/views"
)

// overviewTab answers "what is this file?" without a key press.
type overviewTab struct {
	*fileScreen
	list list
	// order has the columns' numbers as sorted by the heading sortBy, which is -1 for the file's own order.
	order    []int
	sortBy   int
	reversed bool

	widths views.Widths
	answer *answer
	// Where things were last drawn, for the mouse.
	mapRow, headingRow int
	drawnWidths        []int
}

// sortings is indexed like views.ColumnHeadings. Sizes and shares start with the largest.
var sortings = []func(a, b *table.ColumnSummary) int{
	func(a, b *table.ColumnSummary) int {
		return strings.Compare(strings.ToLower(a.Path), strings.ToLower(b.Path))
	},
	func(a, b *table.ColumnSummary) int { return strings.Compare(a.Field.TypeName(), b.Field.TypeName()) },
	func(a, b *table.ColumnSummary) int { return slices.Compare(a.Encodings, b.Encodings) },
	largerFirst, largerFirst, largerFirst,
	func(a, b *table.ColumnSummary) int {
		return cmp.Compare(float64(b.Nulls)/float64(max(b.Values, 1)), float64(a.Nulls)/float64(max(a.Values, 1)))
	},
}

func largerFirst(a, b *table.ColumnSummary) int { return cmp.Compare(b.Stored, a.Stored) }

func (o *overviewTab) title() string  { return "Overview" }
func (o *overviewTab) tasks() []*task { return nil }

func (o *overviewTab) refresh() tea.Cmd {
	o.order = o.order[:0]
	for number := range o.columns {
		o.order = append(o.order, number)
	}
	if o.sortBy >= 0 {
		slices.SortStableFunc(o.order, func(a, b int) int { return sortings[o.sortBy](&o.columns[a], &o.columns[b]) })
	}
	if o.reversed {
		slices.Reverse(o.order)
	}
	return nil
}

func (o *overviewTab) sort(by int) tea.Cmd {
	o.sortBy, o.reversed, o.list = by, by == o.sortBy && by >= 0 && !o.reversed, list{}
	return o.refresh()
}

func (o *overviewTab) offerSorts() {
	by := func(key, name string, heading int) action {
		return on(key, "", func() tea.Cmd { return o.sort(heading) }).hinted(name)
	}
	o.choose("sort by", by("s", "size", 3), by("c", "name", 0), by("t", "type", 1), by("e", "encoding", 2), by("n", "nulls", 6), by("f", "file", -1))
}

func (o *overviewTab) selected() int { return o.order[min(o.list.cursor, len(o.order)-1)] }

func (o *overviewTab) keys() []keyGroup {
	if o.answer != nil {
		return o.answerKeys()
	}
	has := len(o.order) > 0
	return []keyGroup{{"Overview", append(scrolling("column", o.tabHeight()/2, func(by int) tea.Cmd { return o.wheel(0, 0, by) }),
		on("enter", "look at the column", func() tea.Cmd { return o.column.open(o.selected()) }).hinted("column").when(has),
		on("s", "sort the columns; the same choice again reverses them", do(o.offerSorts)).hinted("sort").when(has),
		on("b", "where the bytes go, with advice", func() tea.Cmd { return o.measure(false) }).hinted("bytes"),
		on("D", "compare with another file", o.askOtherFile).hinted("diff"),
	)}}
}

func (o *overviewTab) search() search {
	return search{"a column by name", true, func(query string, step int) tea.Cmd {
		if number, found := o.findColumn(query, step); found {
			o.answer, o.list.cursor = nil, max(slices.Index(o.order, number), 0)
		}
		return nil
	}}
}

func (o *overviewTab) copies() []copyable {
	if o.answer != nil {
		return []copyable{o.answer.command}
	}
	copies := []copyable{o.command("meta")}
	if len(o.order) > 0 {
		copies = append(copies, copyCell("p", "column name", o.columns[o.selected()].Path))
	}
	return copies
}

func (o *overviewTab) wheel(_, _, lines int) tea.Cmd {
	if o.answer != nil {
		o.answer.top += lines
	} else {
		o.list.move(lines, len(o.order))
	}
	return nil
}

func (o *overviewTab) click(x, y int) tea.Cmd {
	switch {
	case o.answer != nil && y > 0:
	case y == o.mapRow || o.answer != nil:
		return o.clickMap(x)
	case y == o.headingRow:
		for heading, width := range o.drawnWidths {
			if width > 0 {
				if x -= width + views.Gutter; x < 1 {
					return o.sort(heading)
				}
			}
		}
	case o.list.pick(y-o.headingRow-1, len(o.order)):
		return o.column.open(o.selected())
	}
	return nil
}

// facts are laid out in two columns where there is room, and cut to a share of the height.
func (o *overviewTab) facts(width, most int) []views.Line {
	t := o.theme
	if o.summary == nil {
		return views.Fill(o.waiting(width), width, min(most, 5))
	}
	format := o.File.Format()
	facts := views.FileFacts(format, o.summary, o.Source.Size())
	// Notes come before details, which may be cut off.
	slices.SortStableFunc(facts, func(a, b layout.Fact) int {
		return cmp.Compare(strings.Count(b.Label, "note"), strings.Count(a.Label, "note"))
	})
	if headline := strings.Join(views.Headline(format, o.summary, o.Source.Size()), theme.Dot); !strings.Contains(o.header().Plain(), headline) {
		facts = append([]layout.Fact{{Label: "format", Text: headline}}, facts...)
	}
	for _, p := range o.summary.Metadata {
		facts = append(facts, layout.Fact{Label: text.Brief(p.Key, 24), Text: cmp.Or(p.Gist, text.Brief(p.Value, 48))})
	}
	if width < 130 {
		facts = slices.DeleteFunc(facts, func(f layout.Fact) bool { return len(facts) > most && len(f.Label) > 11 })
		lines := views.Facts(t, facts, width)
		return lines[:min(len(lines), most)]
	}
	half := min((len(facts)+1)/2, most)
	left, right := views.Facts(t, facts[:half], width/2), views.Facts(t, facts[half:], width/2-views.Gutter)
	height := min(max(len(left), len(right)), most)
	return views.Beside(views.Fill(left, width/2+views.Gutter, height), views.Fill(right, width/2-views.Gutter, height))
}

func (o *overviewTab) view() []views.Line {
	if o.answer != nil {
		return o.answerView()
	}
	t, width, height := o.theme, o.width-2, o.tabHeight()
	if len(o.order) != len(o.columns) {
		o.refresh()
	}
	var lines []views.Line
	if o.mapRow = -1; height >= 12 {
		gap := make([]views.Line, min(height/26, 1))
		lines = slices.Concat(gap, o.facts(width, max(height/4, min(height-8-len(o.order), 12))), []views.Line{{}})
		o.mapRow = len(lines)
		legend := views.Fill(o.fileMap.Legend(t, width, 1+len(gap)), width, 1+len(gap))
		lines = slices.Concat(lines, []views.Line{o.fileMap.Draw(t, width)}, legend, gap)
	}
	o.headingRow = len(lines)
	if len(o.order) > 0 {
		lines = append(lines, o.table(width, height-len(lines))...)
	}
	for i, line := range lines {
		lines[i] = views.Line{}.Space(1).Join(line)
	}
	return lines
}

func (o *overviewTab) table(width, height int) []views.Line {
	t := o.theme
	columns := views.ColumnList{Theme: t, Format: o.File.Format(), Columns: o.columns, Size: o.Source.Size(), Width: width}
	rows := [][]views.Line{columns.Headings()}
	if heading := min(o.sortBy, len(sortings)-1); heading >= 0 {
		rows[0][heading] = views.Ink(t.Strong, views.ColumnHeadings[heading]+text.Either(o.reversed, theme.Above, theme.Below))
	}
	if len(o.order) >= height {
		rows[0][0] = rows[0][0].Add(t.Faint, " "+text.Number(o.list.cursor+1)+"/"+text.Number(len(o.order)))
	}
	from, to := o.list.window(len(o.order), height-1)
	for _, number := range o.order[from:to] {
		rows = append(rows, columns.Row(number))
	}
	if o.drawnWidths == nil || views.GridWidth(o.widths) > width {
		o.widths = nil
	}
	o.drawnWidths = o.widths.Fit(views.ColumnLayout, rows, width)
	lines := make([]views.Line, len(rows))
	for i, row := range rows {
		lines[i] = views.Highlight(t, views.GridRow(views.ColumnLayout, o.drawnWidths, row).Fit(width), i > 0 && from+i-1 == o.list.cursor, true)
	}
	lines[0] = lines[0].Over(t.Heading)
	return lines
}
