package ui

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/sahilm/fuzzy"

	"strata/internal/analysis"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/theme"
	"strata/views"
)

// tab is one way of looking at a file. Its coordinates start below the row of tabs.
type tab interface {
	screen
	title() string
	search() search
	// copies lists what can be copied from here.
	copies() []copyable
}

// search is what / looks through.
type search struct {
	what string
	// live searches go on while the query is typed.
	live bool
	// find goes to the next match (1), the previous one (-1), or the first for a new query (0).
	find func(query string, step int) tea.Cmd
}

// fileScreen shows one open file, in tabs.
type fileScreen struct {
	*Model
	Document
	given Given
	// typedSchema is kept so that a slip can be corrected rather than typed again.
	typedSchema string

	// What is known arrives in this order. Until the summary does, columns have only names and types.
	schema  *table.Field
	columns []table.ColumnSummary
	summary *table.Summary
	// unreadable is why there is no schema or summary.
	unreadable error
	fileMap    *views.FileMap

	counter                      rowCounter
	summing, mapping, completing task
	mappedWidth                  int
	started, changed             bool

	tabs     []tab
	current  tab
	overview *overviewTab
	layout   *layoutTab
	data     *dataTab
	column   *columnsTab
	plan     *planTab
	check    *checkTab

	query string
	// matchNumber is the place among a query's matching columns.
	matchNumber int
}

const headerRows = 2

func newFileScreen(m *Model, document Document, at string) *fileScreen {
	s := &fileScreen{Model: m, Document: document}
	s.overview, s.layout, s.data, s.column = &overviewTab{fileScreen: s, sortBy: -1}, &layoutTab{fileScreen: s}, newDataTab(s), &columnsTab{fileScreen: s}
	s.plan, s.check = &planTab{fileScreen: s}, &checkTab{fileScreen: s}
	s.tabs, s.current = []tab{s.overview, s.layout, s.data, s.column, s.plan, s.check}, s.overview
	if document.File.Format().ID == table.UnknownID {
		s.current, s.layout.focus = s.layout, hexPane
	}
	if at != "" {
		s.current, s.layout.pending = s.layout, []views.Move{views.ToPath(at)}
	}
	return s
}

func (s *fileScreen) tabHeight() int { return max(s.bodyHeight()-headerRows, 0) }

func (s *fileScreen) tasks() []*task {
	return slices.Concat([]*task{&s.summing}, s.layout.tasks(), s.data.tasks(), s.column.tasks(), s.plan.tasks(), s.check.tasks(), []*task{&s.mapping, &s.completing, &s.counter.task})
}

func (s *fileScreen) refresh() tea.Cmd {
	var cmds []tea.Cmd
	if !s.started {
		s.started, cmds = true, append(cmds, s.loadSchema(), s.watch())
	}
	// The map waits for the summary: both need all the metadata, and the summary is wanted first.
	if width := s.width - 2; width != s.mappedWidth && (s.summary != nil || s.unreadable != nil) {
		s.mappedWidth, cmds = width, append(cmds, s.loadMap(width))
	}
	return tea.Batch(append(cmds, s.current.refresh())...)
}

func (s *fileScreen) loadSchema() tea.Cmd {
	file := s.File
	return s.summing.start("reading the schema", func(context.Context) (*table.Field, error) { return file.Schema() }, func(schema *table.Field, err error) tea.Cmd {
		if s.schema, s.unreadable = schema, err; err != nil {
			return s.refresh()
		}
		for path, field := range schema.Leaves() {
			s.columns = append(s.columns, table.ColumnSummary{Path: path, Field: field, Stored: -1})
		}
		return s.summing.start("reading the metadata", func(context.Context) (*table.Summary, error) { return file.Summary() }, func(summary *table.Summary, err error) tea.Cmd {
			if s.summary, s.unreadable = summary, err; err == nil {
				s.columns = summary.Columns
				s.adoptColumns()
			}
			return tea.Batch(s.refresh(), s.startCounting())
		})
	})
}

func (s *fileScreen) loadMap(width int) tea.Cmd {
	root, blockSize := s.File.Root(), s.Source.BlockSize
	return s.mapping.start("mapping the file", func(ctx context.Context) (*views.FileMap, error) { return views.LoadMap(ctx, root, blockSize, width) },
		func(fileMap *views.FileMap, err error) tea.Cmd {
			s.fileMap = fileMap
			s.tell(err)
			return nil
		})
}

// watch notices when the file on disk changes.
func (s *fileScreen) watch() tea.Cmd {
	src := s.Source
	return s.after(2*time.Second, func(time.Time) tea.Msg {
		changed := src.Changed()
		return applyMsg(func() tea.Cmd {
			if s.changed = changed; changed || s.file != s {
				return nil
			}
			return s.watch()
		})
	})
}

// reopen opens the file again, and goes back to the same places in it.
func (s *fileScreen) reopen(given Given) tea.Cmd {
	if s.Source.Location == "" {
		s.say("this was copied from a stream, and cannot be read again")
		return nil
	}
	return s.openFile(s.Source.Location, given, func(fresh *fileScreen) tea.Cmd {
		fresh.current = fresh.tabs[slices.Index(s.tabs, s.current)]
		fresh.layout.pending = []views.Move{views.ToPath(s.layout.node().Path())}
		fresh.data.rows, fresh.overview.list, fresh.column.number = s.data.rows, s.overview.list, s.column.number
		if fresh.plan.typed = s.plan.typed; given == s.given {
			fresh.say("reloaded")
		}
		return nil
	})
}

// switchTo shows a tab that the user has picked. Columns takes up the column that Data was on.
func (s *fileScreen) switchTo(t tab) tea.Cmd {
	if s.current == s.data && t == s.column && s.data.ready() {
		if path := s.schema.LeafPath(s.column.number); path == nil || path[0].Field.ID != s.data.field().ID {
			s.column.number = s.schema.FirstLeaf([]table.Part{{Field: s.data.field()}})
		}
	}
	return s.show(t)
}

func (s *fileScreen) show(t tab) tea.Cmd {
	s.current = t
	return t.refresh()
}

func (s *fileScreen) keys() []keyGroup {
	var actions []action
	for i, t := range s.tabs {
		actions = append(actions, on(strconv.Itoa(i+1), t.title(), func() tea.Cmd { return s.switchTo(t) }))
	}
	search := s.current.search()
	again := func(step int) func() tea.Cmd { return func() tea.Cmd { return search.find(s.query, step) } }
	// It comes first, or else a key that is pasted after it could run as commands.
	unlock := keyGroup{actions: []action{on("K", "", s.askKey).alwaysHinted("key").when(s.missingKeys() != nil)}}
	return append(append([]keyGroup{unlock}, s.current.keys()...), keyGroup{"Any tab", append(actions,
		on("/", "find "+search.what, func() tea.Cmd { return s.askQuery(search) }).alwaysHinted("find"),
		on("n", "next match", again(1)).hinted("next").when(s.query != ""),
		on("N", "previous match", again(-1)).when(s.query != ""),
		on(":", "go to a path, byte, row or column", s.askPlace).alwaysHinted("go to"),
		on("y", "copy something, or the command for it", do(s.offerCopies)).hinted("copy"),
		on("R", "reload the file", func() tea.Cmd { return s.reopen(s.given) }),
		on("K", "give a key for what is encrypted", nil).when(false),
		on("S", "give a schema to a file that has none", s.askSchema).hinted("schema").when(s.File.Format().TakesSchema),
	)})
}

func (s *fileScreen) askQuery(search search) tea.Cmd {
	find := func(query string) tea.Cmd {
		if s.query = query; query == "" {
			return nil
		}
		return search.find(query, 0)
	}
	p := prompt{label: "/", hint: search.what, submit: find}
	if search.live {
		p.changed = find
	}
	return s.ask(p, "")
}

// findLine moves a list's cursor to the next or previous line that holds a query.
func (s *fileScreen) findLine(l *list, length int, query string, step int, line func(int) string) {
	matches := analysis.Matcher(query)
	for distance := 1; distance <= length; distance++ {
		if at := (l.cursor + length + distance*cmp.Or(step, 1)) % length; matches([]byte(line(at))) {
			l.cursor = at
			return
		}
	}
	s.say(fmt.Sprintf("nothing here has %q", query))
}

type columnNames []table.ColumnSummary

func (c columnNames) Len() int            { return len(c) }
func (c columnNames) String(i int) string { return c[i].Path }

// findColumn steps through the leaf columns whose names match a query loosely, best first.
func (s *fileScreen) findColumn(query string, step int) (number int, found bool) {
	matches := rank(query, columnNames(s.columns))
	if len(matches) == 0 {
		s.say(fmt.Sprintf("no column is like %q", query))
		return 0, false
	}
	if s.matchNumber = (s.matchNumber + step + len(matches)) % len(matches); step == 0 {
		s.matchNumber = 0
	}
	return matches[s.matchNumber], true
}

// rank returns the names that have a query's letters in order. Those that hold it whole come first,
// shortest first.
func rank(query string, names fuzzy.Source) (numbers []int) {
	for _, match := range fuzzy.FindFrom(query, names) {
		numbers = append(numbers, match.Index)
	}
	holds := analysis.Matcher(query)
	distance := func(number int) int {
		if name := names.String(number); holds([]byte(name)) {
			return len(name)
		}
		return math.MaxInt32
	}
	slices.SortStableFunc(numbers, func(a, b int) int { return distance(a) - distance(b) })
	return numbers
}

func (s *fileScreen) click(x, y int) tea.Cmd {
	if y >= headerRows {
		return s.current.click(x, y-headerRows)
	}
	for i, label := range s.tabLabels() {
		if x -= label.Width(); x < 1 && y == 1 {
			return s.switchTo(s.tabs[i])
		}
	}
	return nil
}

func (s *fileScreen) wheel(x, y, lines int) tea.Cmd { return s.current.wheel(x, y-headerRows, lines) }

// clickMap goes to the byte under a column of the screen.
func (s *fileScreen) clickMap(x int) tea.Cmd {
	if s.fileMap == nil || s.fileMap.Size == 0 {
		return nil
	}
	return s.layout.open(views.ToFileByte(s.fileMap.Offset(max(x-1, 0))))
}

func (s *fileScreen) tabLabels() (labels []views.Line) {
	for i, t := range s.tabs {
		label := views.Ink(s.theme.Accent, fmt.Sprint(" ", i+1)).Add(s.theme.Muted, " "+t.title()+" ")
		if t == s.current {
			label = views.Ink(s.theme.Badge, label.Plain())
		}
		labels = append(labels, label.Space(1))
	}
	return labels
}

func (s *fileScreen) view() []views.Line {
	var changed views.Line
	if s.changed {
		changed = views.Ink(s.theme.Mark, "the file has changed: R reloads ")
	} else if analysis.Damage(s.File) != nil {
		changed = views.Ink(s.theme.Error, theme.Broken+" rebuilt ")
	}
	tabs := views.Between(views.Line{}.Space(1).Join(s.tabLabels()...), changed, s.width)
	return append([]views.Line{s.header(), tabs}, s.current.view()...)
}

// header names the file, and says as much about it as fits beside how much has been read.
func (s *fileScreen) header() views.Line {
	t, size := s.theme, s.Source.Size()
	bytes := s.Source.Coverage()
	read := views.Ink(t.Muted, fmt.Sprintf("read %s (%s) ", text.Size(bytes), text.Percent(bytes, size)))
	room := s.width - read.Width() - 2
	line := views.Ink(t.Strong, " "+views.FileName(s.Source.Name)).Cut(max(room, s.width/2))
	for i, part := range views.Headline(s.File.Format(), s.summary, size) {
		separator := theme.Dot
		if i == 0 {
			separator = "  "
		}
		longer := line.Join(views.Ink(t.Faint, separator).Add(t.Text, part))
		if longer.Width() > room {
			break
		}
		line = longer
	}
	return views.Between(line, read, s.width)
}

// waiting is what a tab shows in place of rows that it cannot have, or nil if it can.
func (s *fileScreen) waiting(width int) []views.Line {
	switch {
	case source.Transient(s.unreadable):
		return views.Paragraphs(views.Ink(s.theme.Error, s.unreadable.Error()).Wrap(width), views.Ink(s.theme.Text, "That says nothing about the file itself. R tries again.").Wrap(width))
	case errors.As(s.unreadable, new(*table.Locked)):
		return views.Paragraphs(views.Ink(s.theme.Mark, table.BadMetadata.At(0, s.unreadable).Message).Wrap(width),
			views.Ink(s.theme.Text, "K asks for it. Layout shows what lies in the clear.").Wrap(width))
	case s.unreadable != nil:
		return views.Paragraphs(views.Ink(s.theme.Error, theme.Broken+" "+s.unreadable.Error()).Wrap(width),
			views.Ink(s.theme.Muted, "Layout still shows what is there, and Check what to do.").Wrap(width))
	case s.summary == nil:
		return []views.Line{}
	case len(s.columns) == 0:
		return []views.Line{views.Ink(s.theme.Muted, "no columns")}
	}
	return nil
}
