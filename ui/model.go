// Package ui is the explorer's root: keys, focus, geometry, history and background loading.
//
// Update and View never read the file. Reading is done by tasks, whose results arrive as messages.
package ui

import (
	"errors"
	"strings"
	"time"

	"charm.land/bubbles/v2/spinner"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"strata/internal/source"
	"strata/internal/table"
	"strata/theme"
	"strata/views"
)

// Document is an open file.
type Document struct {
	Source *source.Source
	File   table.File
}

// Model is the explorer.
type Model struct {
	theme         *theme.Theme
	colourless    bool
	width, height int

	file *fileScreen

	helping bool
	helpTop int
	// notice replaces the bottom line until the next key.
	notice views.Line

	ticking bool
	ticks   int
}

// New makes an explorer for a document.
func New(document Document) *Model {
	m := &Model{theme: theme.Dark()}
	m.file = newFileScreen(m, document)
	return m
}

// Run shows the explorer until the user leaves it. Bubble Tea restores the terminal however it ends.
func Run(m *Model) error {
	const framesPerSecond = 120
	_, err := tea.NewProgram(m, tea.WithFPS(framesPerSecond)).Run()
	if errors.Is(err, tea.ErrInterrupted) {
		return nil
	}
	return err
}

// Init implements tea.Model.
func (m *Model) Init() tea.Cmd { return tea.Batch(tea.RequestBackgroundColor, m.file.init()) }

type tickMsg struct{}

// Update implements tea.Model.
func (m *Model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	cmd := m.handle(msg)
	if !m.ticking && m.busy(false) != nil {
		m.ticking = true
		cmd = tea.Batch(cmd, tea.Tick(100*time.Millisecond, func(time.Time) tea.Msg { return tickMsg{} }))
	}
	return m, cmd
}

func (m *Model) handle(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case applyMsg:
		return msg()
	case tea.KeyPressMsg:
		m.notice = views.Line{}
		return dispatch(msg, m.keys())
	case tea.WindowSizeMsg:
		m.width, m.height = msg.Width, msg.Height
		return m.file.resize(m.width, m.bodyHeight())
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

// busy returns a task that is running, or only one that is slow.
func (m *Model) busy(slow bool) *task {
	for _, t := range m.file.tasks() {
		if t.running() && (!slow || t.slow()) {
			return t
		}
	}
	return nil
}

// tell shows a message on the bottom line.
func (m *Model) tell(err error) {
	if ink := m.theme.Error; err != nil {
		if errors.As(err, new(views.Refusal)) {
			ink = m.theme.Text
		}
		m.notice = views.Ink(ink, " "+err.Error())
	}
}

func (m *Model) keys() []keyGroup {
	quit := on("q ctrl+c", "quit", func() tea.Cmd { return tea.Quit }).hinted("quit")
	if m.helping {
		scroll := scrolling("line", m.bodyHeight()-2, func(by int) tea.Cmd {
			m.helpTop += by
			return nil
		})
		return []keyGroup{{actions: append(scroll, on("esc ? enter", "close", do(func() { m.helping = false })).hinted("close"), quit)}}
	}
	return m.screenKeys(quit)
}

func (m *Model) screenKeys(quit action) []keyGroup {
	return append(m.file.keys(), keyGroup{"Everywhere", []action{
		on("ctrl+z", "suspend", func() tea.Cmd { return tea.Suspend }),
		on("?", "this help", do(func() { m.helping, m.helpTop = true, 0 })).hinted("help"),
		quit,
	}})
}

func (m *Model) bodyHeight() int { return max(m.height-1, min(m.height, 1)) }

// View implements tea.Model.
func (m *Model) View() tea.View {
	var lines []views.Line
	if m.helping {
		lines = m.helpScreen()
	} else {
		lines = m.file.view()
	}
	lines = append(views.Fill(lines, m.width, m.bodyHeight()), m.bottomLine())
	rendered := make([]string, m.height)
	for i := range rendered {
		rendered[i] = lines[i].Cut(m.width).String()
	}
	view := tea.NewView(strings.Join(rendered, "\n"))
	view.AltScreen = true
	return view
}

func (m *Model) helpScreen() []views.Line {
	width, height := views.Inside(m.width, m.bodyHeight())
	lines, more := views.Scrolled(m.theme, m.helpLines(m.screenKeys(on("q ctrl+c", "quit", nil)), width), &m.helpTop, height)
	return views.Pane{Title: "Keys", Footer: more, Focused: true}.Draw(m.theme, lines, m.width, m.bodyHeight())
}

func (m *Model) bottomLine() views.Line {
	if m.notice.Width() > 0 {
		return m.notice
	}
	hints := m.hintLine(m.keys(), m.width)
	if t := m.busy(true); t != nil {
		frames := spinner.MiniDot.Frames
		status := views.Ink(m.theme.Accent, " "+frames[m.ticks%len(frames)]+" ").Add(m.theme.Text, t.what+theme.Ellipsis+" ")
		return status.Join(m.hintLine(m.keys(), m.width-status.Width()))
	}
	return hints
}
