// Package ui is the explorer's root: keys, focus, geometry, history and background loading.
//
// Update and View never read the file. Reading is done by tasks, whose results arrive as messages.
package ui

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"strata/internal/learn"
	"strata/internal/source"
	"strata/internal/store"
	"strata/internal/table"
	"strata/internal/text"
	"strata/theme"
	"strata/views"
)

// Document is an open file.
type Document struct {
	Source *source.Source
	File   table.File
}

// Options say what the explorer starts on.
type Options struct {
	// Open opens a file, for the browser and for reloading.
	Open func(ctx context.Context, location string, given Given) (Document, error)
	List func(ctx context.Context, folder string, deep bool) ([]store.Entry, error)
	// Flags are the command-line flags that Open applies, for copied commands.
	Flags []string
	// Document is the file to show, at the node whose path is At, if any. Without one, Folder is browsed.
	Document   *Document
	At, Folder string

	// Encode tries every encoding on a line of values.
	Encode func(line string) ([]*table.Specimen, error)
	// Playground, if not empty, starts there. It names the encoding to select.
	Playground string
	// Scripts, if any, are tours to choose from. Tour is the one to start, or -1.
	Scripts []learn.Script
	Tour    int
}

// screen is an open file, or a stage.
type screen interface {
	// refresh loads what the screen lacks, after a change of size or a return to it.
	refresh() tea.Cmd
	keys() []keyGroup
	view() []views.Line
	click(x, y int) tea.Cmd
	wheel(x, y, lines int) tea.Cmd
	tasks() []*task
}

// Model is the explorer.
type Model struct {
	options       Options
	theme         *theme.Theme
	colourless    bool
	width, height int

	// stage shows whenever no file does: the browser, the playground, or a list. It is nil if the
	// explorer was started on a file.
	stage screen
	file  *fileScreen
	// guide is nil outside a tour.
	guide *guide
	// job is the long work that the user asked for last, which esc cancels.
	job task
	// writing is held while a file is written, so that leaving waits for an unfinished one to be removed.
	writing sync.Mutex

	page   *page
	prompt *prompt
	menu   *menu
	// notice replaces the bottom line until the next key.
	notice views.Line

	// after is tea.Tick, but for tests.
	after   func(time.Duration, func(time.Time) tea.Msg) tea.Cmd
	ticking bool
	ticks   int
}

// New makes an explorer.
func New(options Options) *Model {
	m := &Model{options: options, theme: theme.Dark(), after: tea.Tick}
	switch {
	case options.Document != nil:
		m.file = newFileScreen(m, *options.Document, options.At)
	case options.Scripts != nil:
		m.stage = m.newTourList(max(options.Tour, 0))
	case options.Playground != "":
		m.stage = newPlayground(m, options.Playground)
	default:
		m.stage = &browser{Model: m, folder: options.Folder}
	}
	return m
}

// Run shows the explorer until the user leaves it. Bubble Tea restores the terminal however it ends.
func Run(m *Model) error {
	const framesPerSecond = 120
	_, err := tea.NewProgram(m, tea.WithFPS(framesPerSecond)).Run()
	m.job.stop()
	m.writing.Lock()
	defer m.writing.Unlock()
	if errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}

func (m *Model) screen() screen {
	if m.file != nil {
		return m.file
	}
	return m.stage
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd {
	if m.options.Scripts != nil && m.options.Tour >= 0 {
		return tea.Batch(tea.RequestBackgroundColor, m.startTour(m.options.Tour))
	}
	return tea.RequestBackgroundColor
}

type tickMsg struct{}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := m.handle(msg)
	if !m.ticking && m.busy((*task).running) != nil {
		m.ticking = true
		cmd = tea.Batch(cmd, m.after(noticeable+10*time.Millisecond, func(time.Time) tea.Msg { return tickMsg{} }))
	}
	return m, cmd
}

func (m *Model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case applyMsg:
		return msg()
	case tea.KeyPressMsg:
		return m.press(msg)
	case tea.PasteMsg:
		if m.prompt != nil {
			return m.typed(msg)
		}
	case tea.MouseClickMsg:
		if m.notice, m.prompt, m.menu = (views.Line{}), nil, nil; msg.Button == tea.MouseLeft && m.page == nil && msg.Y < m.bodyHeight() {
			return m.screen().click(msg.X, msg.Y)
		}
	case tea.MouseWheelMsg:
		lines := map[tea.MouseButton]int{tea.MouseWheelDown: 3, tea.MouseWheelUp: -3}[msg.Button]
		if m.page != nil {
			m.page.top += lines
		} else if lines != 0 {
			return m.screen().wheel(msg.X, msg.Y, lines)
		}
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
		return m.screen().refresh()
	case tea.ColorProfileMsg:
		if m.colourless = msg.Profile <= colorprofile.ASCII; m.colourless {
			m.theme = theme.NoColor()
		}
	case tea.BackgroundColorMsg:
		if !m.colourless && !msg.IsDark() {
			m.theme = theme.Light()
		}
	case tickMsg:
		m.ticking, m.ticks = false, m.ticks+1
	}
	return nil
}

func (m *Model) press(msg tea.KeyPressMsg) tea.Cmd {
	m.notice = views.Line{}
	switch {
	case msg.String() == "ctrl+c":
		return tea.Quit
	case m.prompt != nil:
		return m.typed(msg)
	}
	groups := m.keys()
	m.menu = nil
	return dispatch(msg, groups)
}

// busy returns the first task that passes a test.
func (m *Model) busy(test func(*task) bool) *task {
	for _, t := range append([]*task{&m.job}, m.screen().tasks()...) {
		if test(t) {
			return t
		}
	}
	return nil
}

// runJob starts long work that the user asked for. done is called only if it succeeds.
func (m *Model) runJob[T any](what string, work func(context.Context) (T, error), done func(T) tea.Cmd) tea.Cmd {
	return m.job.start(what, work, func(result T, err error) tea.Cmd {
		if m.tell(err); err != nil {
			return nil
		}
		return done(result)
	})
}

// tell shows an error, if there is one, on the bottom line.
func (m *Model) tell(err error) {
	switch {
	case errors.As(err, new(views.Refusal)):
		m.say(err.Error())
	case m.file != nil && errors.As(err, new(*source.ReadError)):
		m.notice = views.Ink(m.theme.Accent, " R").Add(m.theme.Text, " tries again").Add(m.theme.Error, "  "+err.Error())
	case err != nil:
		m.notice = views.Ink(m.theme.Error, " "+theme.Broken+" "+err.Error())
	}
}

func (m *Model) say(message string) { m.notice = views.Ink(m.theme.Text, " "+message) }

func (m *Model) keys() []keyGroup {
	switch {
	case m.menu != nil:
		return []keyGroup{{actions: m.menu.choices}}
	case m.page != nil:
		return m.pageKeys()
	}
	return m.screenKeys()
}

func (m *Model) screenKeys() []keyGroup {
	leave := on("q", "quit; so does ctrl+c, anywhere", func() tea.Cmd { return tea.Quit }).alwaysHinted("quit")
	if m.stage != nil && m.file != nil && (m.guide == nil || m.guide.step().Compared != nil) {
		leave = on("q esc", "back to the list of files", m.leaveFile).alwaysHinted("files")
	}
	cancel := keyGroup{actions: []action{on("esc", "", do(m.job.stop)).alwaysHinted("cancel").when(m.job.running())}}
	groups := []keyGroup{cancel}
	if m.guide != nil {
		groups = append(groups, m.guide.keys())
	}
	return append(append(groups, m.screen().keys()...), keyGroup{"Everywhere", []action{
		on("esc", "cancel long work", nil).when(false),
		on("ctrl+z", "suspend", func() tea.Cmd { return tea.Suspend }),
		on("?", "this help", do(m.showHelp)).alwaysHinted("help"),
		leave,
	}})
}

// openFile shows a file in place of whatever is showing. prepare, if set, gets it first.
func (m *Model) openFile(path string, given Given, prepare func(*fileScreen) tea.Cmd) tea.Cmd {
	open := m.options.Open
	return m.runJob("opening", func(ctx context.Context) (Document, error) { return open(ctx, path, given) }, func(document Document) tea.Cmd {
		m.closeFile()
		m.file = newFileScreen(m, document, "")
		if m.file.given = given; prepare != nil {
			return tea.Batch(prepare(m.file), m.file.refresh())
		}
		return m.file.refresh()
	})
}

func (m *Model) closeFile() {
	if m.file == nil {
		return
	}
	for _, t := range append(m.file.tasks(), &m.job) {
		t.stop()
	}
	m.tell(m.file.Source.Close())
	m.file = nil
}

func (m *Model) leaveFile() tea.Cmd {
	m.closeFile()
	return m.stage.refresh()
}

func (m *Model) showStage(stage screen) tea.Cmd {
	m.job.stop()
	m.stage = stage
	return m.leaveFile()
}

func (m *Model) bodyHeight() int { return max(m.height-1-len(m.guideLines()), min(m.height, 1)) }

func (m *Model) guideLines() []views.Line {
	if m.guide == nil {
		return nil
	}
	return m.guide.view()
}

// View implements tea.Model.
func (m *Model) View() tea.View {
	lines := m.screen().view
	if m.page != nil {
		lines = m.pageScreen
	}
	rendered := make([]string, m.height)
	for i, line := range append(append(views.Fill(lines(), m.width, m.bodyHeight()), m.guideLines()...), m.bottomLine())[:m.height] {
		rendered[i] = line.Cut(m.width).String()
	}
	view := tea.NewView(strings.Join(rendered, "\n"))
	view.AltScreen, view.MouseMode = true, tea.MouseModeCellMotion
	return view
}

func (m *Model) bottomLine() (line views.Line) {
	t := m.theme
	switch slow := m.busy((*task).slow); {
	case m.prompt != nil && m.prompt.keys != nil:
		return m.hintLine([]keyGroup{{actions: m.prompt.keys}}, m.width)
	case m.prompt != nil:
		return m.promptLine()
	case m.menu != nil:
		line = views.Ink(t.Strong, " "+m.menu.label+" ").Cut(m.width / 2)
	case m.notice.Width() > 0:
		return m.notice.Shorten(m.width)
	case slow != nil:
		frames := spinner.MiniDot.Frames
		line = views.Ink(t.Accent, " "+frames[m.ticks%len(frames)]+" ").Add(t.Text, slow.what+theme.Ellipsis+" ")
		if done, total := slow.progress.Done.Load(), slow.progress.Total.Load(); total > 0 {
			const width = 10
			bar := views.Ink(t.Accent, theme.Bar(float64(done)/float64(total), width))
			line = line.Join(bar).Add(t.Faint, strings.Repeat(theme.Dotted, width-bar.Width())).Add(t.Text, " "+text.Percent(min(done, total), total)+" ")
		}
	}
	return line.Join(m.hintLine(m.keys(), m.width-line.Width()))
}
