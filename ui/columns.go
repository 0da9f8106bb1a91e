package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"strata/internal/analysis"
	"strata/internal/table"
	"strata/views"
)

// columnsTab follows one leaf column across the whole file.
type columnsTab struct {
	*fileScreen
	number int
	// names scrolls the list of all columns.
	names   list
	loading task
	// detail is what is known of the column so far; nil until it is asked for.
	detail *columnDetail
}

type columnDetail struct {
	number int
	chunks []table.Extent
	// pages has those of the units that are unfolded.
	pages  map[int][]table.Extent
	failed error
	order  string

	// rows is the chunks with their unfolded pages, and all is their extents.
	rows   []extentRow
	all    []table.Extent
	axis   func(table.Value) float64
	list   list
	widths views.Widths

	// At most one of these is showing in place of the rows.
	dictionary *dictionaryView
	profile    *analysis.Profile
	profileTop int
}

const profiledUnasked = 4 << 20

// extentRow is a unit's chunk, or one of its pages.
type extentRow struct{ unit, page int }

type dictionaryView struct {
	unit int
	*table.Dictionary
	list list
}

func (c *columnsTab) title() string  { return "Columns" }
func (c *columnsTab) tasks() []*task { return []*task{&c.loading} }

func (c *columnsTab) open(number int) tea.Cmd {
	c.number = number
	return c.show(c)
}

func (c *columnsTab) ready() bool { return c.summary != nil && len(c.columns) > 0 }

func (c *columnsTab) field() *table.Field { return c.columns[c.number].Field }

func (c *columnsTab) refresh() tea.Cmd {
	if !c.ready() {
		return nil
	}
	if c.number = max(min(c.number, len(c.columns)-1), 0); c.detail != nil && c.detail.number == c.number {
		c.detail.widths = nil
		return nil
	}
	d := &columnDetail{number: c.number, pages: map[int][]table.Extent{}}
	file, units := c.File, c.summary.Units
	c.detail = d
	return c.loading.start("reading statistics", func(ctx context.Context) ([]table.Extent, error) {
		store, err := analysis.Store(file)
		if err != nil {
			return nil, err
		}
		analysis.Expect(ctx, int64(units))
		return analysis.Chunks(ctx, store, d.number, units)
	}, func(chunks []table.Extent, err error) tea.Cmd {
		d.chunks, d.failed, d.order = chunks, err, analysis.Order(c.field(), chunks)
		if c.arrange(); len(chunks) == 1 {
			return c.unfold()
		}
		// With no statistics to show, the values themselves are, where that costs next to nothing.
		if errors.Is(err, errors.ErrUnsupported) && c.Source.Size() <= profiledUnasked && !c.partlyCounted() && c.current == c {
			return c.openProfile()
		}
		return nil
	})
}

func (c *columnsTab) arrange() {
	d := c.detail
	d.rows, d.all = nil, nil
	for unit, chunk := range d.chunks {
		d.rows, d.all = append(d.rows, extentRow{unit, -1}), append(append(d.all, chunk), d.pages[unit]...)
		for page := range d.pages[unit] {
			d.rows = append(d.rows, extentRow{unit, page})
		}
	}
	d.axis = analysis.Axis(c.field(), d.all)
}

// withStore does some work on the cursor's chunk, and drops the result if the user has moved to another column.
func (c *columnsTab) withStore[T any](what string, work func(table.ColumnStore, int, int) (T, error), done func(d *columnDetail, unit int, result T)) tea.Cmd {
	d, store := c.detail, c.File.(table.ColumnStore)
	unit := d.rows[d.list.cursor].unit
	return c.runJob(what, func(context.Context) (T, error) { return work(store, d.number, unit) }, func(result T) tea.Cmd {
		if c.detail == d {
			done(d, unit, result)
		}
		return nil
	})
}

func (c *columnsTab) unfold() tea.Cmd {
	return c.withStore("reading "+c.File.Format().Page+"s", table.ColumnStore.Pages, func(d *columnDetail, unit int, pages []table.Extent) {
		d.pages[unit] = pages
		c.arrange()
	})
}

func (c *columnsTab) fold() {
	d := c.detail
	unit := d.rows[d.list.cursor].unit
	delete(d.pages, unit)
	c.arrange()
	d.list.cursor = slices.Index(d.rows, extentRow{unit, -1})
}

func (c *columnsTab) openDictionary() tea.Cmd {
	return c.withStore("reading the dictionary", table.ColumnStore.Dictionary, func(d *columnDetail, unit int, dictionary *table.Dictionary) {
		if dictionary == nil {
			c.say(d.chunks[unit].Name + " has no dictionary for this column")
			return
		}
		d.dictionary = &dictionaryView{unit: unit, Dictionary: dictionary}
	})
}

func (c *columnsTab) openProfile() tea.Cmd {
	d, file, rows := c.detail, c.File, c.summary.Rows
	return c.runJob("profiling "+c.columns[d.number].Path, func(ctx context.Context) (*analysis.Profile, error) {
		return analysis.ProfileColumn(ctx, file, d.number, rows)
	}, func(profile *analysis.Profile) tea.Cmd {
		d.profile, d.dictionary = profile, nil
		return nil
	})
}

func (c *columnsTab) openInLayout() tea.Cmd {
	find := c.detail.all[c.detail.list.cursor].Node
	if find == nil {
		return nil
	}
	return c.layout.open(func(ctx context.Context, s *views.Selection) error {
		n, err := find()
		if err != nil {
			return err
		}
		return views.To(n)(ctx, s)
	})
}

func (c *columnsTab) scroll(by int) tea.Cmd {
	switch d := c.detail; {
	case d == nil:
	case d.profile != nil:
		d.profileTop = max(min(d.profileTop+by, toTheEnd), 0)
	case d.dictionary != nil:
		d.dictionary.list.move(by, d.dictionary.Values.Len)
	default:
		d.list.move(by, len(d.rows))
	}
	return nil
}

func (c *columnsTab) keys() []keyGroup {
	d := cmp.Or(c.detail, &columnDetail{})
	covered := d.profile != nil || d.dictionary != nil
	onRow, pages := len(d.rows) > 0 && !covered, c.File.Format().Page+"s"
	return []keyGroup{{"Columns", append(scrolling("line", c.tabHeight()-6, c.scroll),
		on("tab ]", "next column", func() tea.Cmd { return c.open(c.number + 1) }).hinted("column"),
		on("shift+tab [", "previous column", func() tea.Cmd { return c.open(c.number - 1) }),
		on("right l", "unfold the "+pages, c.unfold).hinted(pages).when(onRow),
		on("left h", "fold them", do(c.fold)).when(onRow),
		on("p", "profile the real values: histogram, most frequent, distinct", func() tea.Cmd { return c.onceCounted(c.openProfile) }).hinted("profile").when(c.detail != nil && d.profile == nil),
		on("d", "browse the dictionary", c.openDictionary).hinted("dictionary").when(onRow),
		on("enter", "see it in Layout", c.openInLayout).hinted("layout").when(onRow),
		on("v", "see its rows in Data", func() tea.Cmd { return c.data.open(d.all[d.list.cursor].Rows.First, c.number) }).when(onRow),
		on("esc p d", "close the profile or dictionary", do(func() { d.profile, d.dictionary = nil, nil })).hinted("close").when(covered),
	)}}
}

func (c *columnsTab) entry(index int) analysis.Cell {
	return analysis.Cell{Text: table.Spell(c.field(), &c.detail.dictionary.Values, index, table.ForPeople)}
}

func (c *columnsTab) search() search {
	if c.detail == nil || c.detail.dictionary == nil {
		return search{"a column by name", true, func(query string, step int) tea.Cmd {
			if number, found := c.findColumn(query, step); found {
				return c.open(number)
			}
			return nil
		}}
	}
	return search{"an entry", false, func(query string, step int) tea.Cmd {
		view, field, matches := c.detail.dictionary, c.field(), analysis.Matcher(query)
		from, count := view.list.cursor, view.Values.Len
		return c.runJob("searching", func(ctx context.Context) (int, error) {
			for distance := 1; distance <= count && ctx.Err() == nil; distance++ {
				if at := (from + count + distance*cmp.Or(step, 1)) % count; matches([]byte(table.Spell(field, &view.Values, at, table.ForPeople))) {
					return at, nil
				}
			}
			return 0, views.Refusal(fmt.Sprintf("no entry has %q", query))
		}, func(at int) tea.Cmd {
			view.list.cursor = at
			return nil
		})
	}}
}

func (c *columnsTab) copies() []copyable {
	if c.detail == nil {
		return []copyable{c.command("stats")}
	}
	name := c.columns[c.number].Path
	copies := []copyable{copyCell("p", "column name", name), c.command("stats", "--column="+name)}
	if view := c.detail.dictionary; view != nil && view.Values.Len > 0 {
		copies = append(copies, copyCell("v", "value", c.entry(view.list.cursor).Text))
	}
	return copies
}

func (c *columnsTab) wheel(x, _, lines int) tea.Cmd {
	if x < c.namesWidth() {
		return c.open(c.number + lines)
	}
	return c.scroll(lines)
}

func (c *columnsTab) click(x, y int) tea.Cmd {
	switch d := c.detail; {
	case d == nil || d.profile != nil && x >= c.namesWidth():
	case x < c.namesWidth():
		c.names.pick(y-1, len(c.columns))
		return c.open(c.names.cursor)
	case d.dictionary != nil:
		d.dictionary.list.pick(y-1-detailRows, d.dictionary.Values.Len)
	case d.list.pick(y-1-detailRows, len(d.rows)):
		if d.pages[d.rows[d.list.cursor].unit] == nil {
			return c.unfold()
		}
		return c.openInLayout()
	}
	return nil
}
