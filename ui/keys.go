package ui

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"strata/views"
)

// action is a key and what it does. The bottom line, the help screen and the handling of keys all
// come from the same lists of these.
type action struct {
	key.Binding
	// hint is a word or two for the bottom line; an action without one is only in the help.
	hint string
	// hintKeys stands for the first key there, where one hint serves several actions.
	hintKeys string
	// vital hints stay when the line is too short for all.
	vital bool
	run   func() tea.Cmd
}

// keyGroup is actions under a heading of the help screen.
type keyGroup struct {
	title   string
	actions []action
}

var keyGlyphs = strings.NewReplacer("pgup", "pgup", "pgdown", "pgdn", "up", "↑", "down", "↓", "left", "←", "right", "→", "backspace", "bksp")

// on binds keys, separated by spaces.
func on(keys, does string, run func() tea.Cmd) action {
	names := strings.Fields(keys)
	shown := keyGlyphs.Replace(strings.Join(names[:min(len(names), 2)], " "))
	return action{Binding: key.NewBinding(key.WithKeys(names...), key.WithHelp(shown, does)), run: run}
}

func (a action) hinted(hint string) action {
	a.hint = hint
	return a
}

func (a action) hintedAs(keys, hint string) action {
	a.hintKeys = keys
	return a.hinted(hint)
}

func (a action) alwaysHinted(hint string) action {
	a.vital = true
	return a.hinted(hint)
}

// when keeps the action off the bottom line, and deaf to its keys, unless it applies now.
func (a action) when(applies bool) action {
	a.SetEnabled(applies)
	return a
}

// do adapts a change that starts no work.
func do(change func()) func() tea.Cmd {
	return func() tea.Cmd {
		change()
		return nil
	}
}

// scrolling binds the keys that move through lines. The ends are a very long way.
func scrolling(what string, page int, by func(lines int) tea.Cmd) []action {
	step := func(lines int) func() tea.Cmd { return func() tea.Cmd { return by(lines) } }
	return []action{
		on("down j", "next "+what, step(1)).hintedAs("↑↓", "move"),
		on("up k", "previous "+what, step(-1)),
		on("pgdown ctrl+f ctrl+d", "a page down", step(max(page, 1))),
		on("pgup ctrl+b ctrl+u", "a page up", step(-max(page, 1))),
		on("g home", "to the start", step(-toTheEnd)),
		on("G end", "to the end", step(toTheEnd)),
	}
}

const toTheEnd = 1 << 52

func dispatch(msg tea.KeyPressMsg, groups []keyGroup) tea.Cmd {
	for _, group := range groups {
		for _, a := range group.actions {
			if key.Matches(msg, a.Binding) {
				return a.run()
			}
		}
	}
	return nil
}

// hintLine shows the vital hints, and as many of the others as fit.
func (m *Model) hintLine(groups []keyGroup, width int) (line views.Line) {
	var hinted []action
	taken := map[string]bool{}
	for _, group := range groups {
		for _, a := range group.actions {
			// Of two actions on one key, only the first is ever reached.
			if a.Enabled() && !taken[a.Keys()[0]] && a.hint != "" {
				hinted = append(hinted, a)
			}
			taken[a.Keys()[0]] = taken[a.Keys()[0]] || a.Enabled()
		}
	}
	draw := func(a action) views.Line {
		return views.Line{}.Space(1).Add(m.theme.Accent, cmp.Or(a.hintKeys, keyGlyphs.Replace(a.Keys()[0]))).Add(m.theme.Muted, " "+a.hint).Space(1)
	}
	width++ // the last hint needs no space after it
	shown := make([]views.Line, len(hinted))
	take := func(i int, a action, vital bool) {
		if hint := draw(a); a.vital == vital && hint.Width() <= width {
			shown[i], width = hint, width-hint.Width()
		}
	}
	for i, a := range slices.Backward(hinted) {
		take(i, a, true)
	}
	for i, a := range hinted {
		take(i, a, false)
	}
	return line.Join(shown...).TrimRight()
}
