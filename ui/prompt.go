package ui

import (
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"strata/views"
)

// prompt asks for a line of text on the bottom line.
type prompt struct {
	label string
	// hint shows while nothing has been typed.
	hint   string
	secret bool
	// tab, if set, takes the place of completing.
	tab func() tea.Cmd
	// changed, if set, is told of each edit, and submit of the answer.
	changed, submit func(string) tea.Cmd
	// keys, if any, come before typing, and take the bottom line. The screen then draws the prompt itself.
	keys []action

	input textinput.Model
	// completions are whole answers that tab steps through.
	completions []string
	completed   int
	// shorten, if set, gives the part of a completion that is worth showing.
	shorten func(string) string
}

func (m *Model) ask(p prompt, initial string) tea.Cmd {
	p.input = textinput.New()
	p.input.SetVirtualCursor(false)
	p.input.KeyMap.Paste.SetEnabled(false) // the terminal pastes; this key would start other programs
	p.input.Focus()
	p.input.SetValue(initial)
	p.input.CursorEnd()
	m.prompt = &p
	return p.edited()
}

func (p *prompt) edited() tea.Cmd {
	if p.completions, p.completed = nil, 0; p.changed == nil {
		return nil
	}
	return p.changed(p.input.Value())
}

func (m *Model) typed(msg tea.Msg) tea.Cmd {
	p := m.prompt
	if press, ok := msg.(tea.KeyPressMsg); ok {
		if slices.ContainsFunc(p.keys, func(a action) bool { return key.Matches(press, a.Binding) }) {
			return dispatch(press, []keyGroup{{actions: p.keys}})
		}
		switch press.String() {
		case "esc":
			m.prompt = nil
			return nil
		case "enter":
			m.prompt = nil
			return p.submit(p.input.Value())
		case "tab":
			if p.tab != nil {
				return p.tab()
			}
			return p.complete()
		}
	}
	before := p.input.Value()
	if p.input, _ = p.input.Update(msg); p.input.Value() == before {
		return nil
	}
	return p.edited()
}

func (p *prompt) complete() tea.Cmd {
	if len(p.completions) == 0 {
		return nil
	}
	p.input.SetValue(p.completions[p.completed%len(p.completions)])
	p.input.CursorEnd()
	if p.completed++; len(p.completions) == 1 {
		return p.edited()
	}
	return nil
}

func (m *Model) promptLine() views.Line {
	t, p := m.theme, m.prompt
	runes := append([]rune(p.input.Value()), ' ')
	for i := 0; p.secret && i < len(runes)-1; i++ {
		runes[i] = '*'
	}
	at := p.input.Position()
	line, before := views.Ink(t.Accent, " "+p.label+" "), string(runes[:at])
	for room := m.width - line.Width() - 2; before != "" && views.Ink("", before).Width() > room; {
		before = string([]rune(before)[1:])
	}
	line = line.Add(t.Text, before).Add(t.Caret, string(runes[at])).Add(t.Text, string(runes[at+1:]))
	rest := views.Ink(t.Muted, " "+p.hint)
	if len(runes) > 1 {
		rest = views.Line{}
	}
	if len(runes) > 1 && len(p.completions) > 0 {
		rest = views.Ink(t.Accent, " tab")
		for i := range min(len(p.completions), 20) {
			name := strings.TrimSuffix(p.completions[(p.completed+i)%len(p.completions)], "/")
			if p.shorten != nil {
				name = p.shorten(name)
			}
			rest = rest.Add(t.Muted, "  "+name[strings.LastIndex(name, "/")+1:])
		}
	}
	return line.Join(rest.Shorten(m.width - line.Width()))
}

// menu asks for one key on the bottom line. Any other closes it.
type menu struct {
	label   string
	choices []action
}

func (m *Model) choose(label string, choices ...action) {
	m.menu = &menu{label, append(choices, on("esc", "", do(func() {})).hinted("cancel"))}
}
