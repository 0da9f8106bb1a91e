package ui

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"strata/internal/table"
	"strata/layout"
	"strata/theme"
	"strata/views"
)

// playground encodes a line of values in every way as it is typed.
type playground struct {
	*Model
	values string
	// all is the encodings of the values, unless failed says why there are none.
	all    []*table.Specimen
	failed error
	// picked is the encoding that stays selected as the order changes; empty for the smallest.
	picked   string
	list     list
	stepsTop int
	encoding task
	// encoded is the values that all or failed are of, and example the last one offered.
	encoded string
	example int
	editing bool
	steps   cached[stepsKey, []views.Line]
}

type stepsKey struct {
	specimen *table.Specimen
	theme    *theme.Theme
	width    int
}

var examples = []string{
	"7*12 3 5 6 2 1 4 0 7", "1000..1040", "2030 2000 2020 1000000 2040..2055", "-3 2 -1 0 150",
	"Oslo Lima Oslo Oslo Hanoi Lima Oslo", "axis axle babble babyhood", "dddddfffgg", "1.5 1.25 1.75 1.125",
	`{"id": 1, "tags": ["new", "gift"]} {"id": 2, "tags": []} {"tags": ["old"]}`,
}

// newPlayground starts by editing the first example that suits an encoding.
func newPlayground(m *Model, picked string) *playground {
	p := &playground{Model: m, picked: picked, editing: true}
	for i, example := range slices.Backward(examples) {
		all, _ := m.options.Encode(example) // an example that failed would suit nothing
		if slices.ContainsFunc(all, func(s *table.Specimen) bool { return s.Encoding == picked && s.Err == nil }) {
			p.example = i
		}
	}
	p.values = examples[p.example]
	return p
}

func (p *playground) tasks() []*task { return []*task{&p.encoding} }

func (p *playground) refresh() tea.Cmd {
	if p.editing {
		p.editing = false
		return p.edit()
	}
	if p.values == p.encoded {
		return nil
	}
	values, encode := p.values, p.options.Encode
	p.encoded = values
	return p.encoding.start("encoding", func(context.Context) ([]*table.Specimen, error) { return encode(values) },
		func(all []*table.Specimen, err error) tea.Cmd {
			p.all, p.failed = all, err
			p.list.cursor = max(slices.IndexFunc(all, func(s *table.Specimen) bool { return s.Encoding == p.picked && s.Err == nil }), 0)
			return nil
		})
}

func (p *playground) edit() tea.Cmd {
	changed := func(values string) tea.Cmd {
		p.values = values
		return p.refresh()
	}
	keys := append(p.moves("up", "down", "pgup", "pgdown"), p.exampleKey(), on("enter esc", "", do(func() { p.prompt = nil })).hinted("done"),
		on("ctrl+c", "", nil).hinted("quit"))
	return p.ask(prompt{label: "values", hint: "numbers, words or JSON records; 7*3 repeats, and 1..9 counts", changed: changed, keys: keys}, p.values)
}

func (p *playground) pick(by int) tea.Cmd {
	if p.list.move(by, len(p.all)); len(p.all) > 0 {
		p.picked, p.stepsTop = p.all[p.list.cursor].Encoding, 0
	}
	return nil
}

func (p *playground) moves(up, down, pageUp, pageDown string) []action {
	page := max(p.bodyHeight()-5, 1)
	return []action{
		on(down, "next encoding", func() tea.Cmd { return p.pick(1) }).hintedAs("↑↓", "encoding"),
		on(up, "previous encoding", func() tea.Cmd { return p.pick(-1) }),
		on(pageDown, "later steps", do(func() { p.stepsTop += page })).hinted("steps"),
		on(pageUp, "earlier steps", do(func() { p.stepsTop -= page })),
	}
}

func (p *playground) exampleKey() action {
	return on("tab", "try another example", func() tea.Cmd {
		p.example++
		if p.values, p.picked, p.stepsTop = examples[p.example%len(examples)], "", 0; p.prompt != nil {
			return p.edit()
		}
		return p.refresh()
	}).hinted("example")
}

func (p *playground) keys() []keyGroup {
	actions := append(p.moves("up k", "down j", "pgup ctrl+b ctrl+u", "pgdown ctrl+f ctrl+d"), on("enter i", "edit the values", p.edit).alwaysHinted("edit"), p.exampleKey())
	if len(p.all) > 0 {
		s := p.all[p.list.cursor]
		actions = append(actions, on("e", "look the encoding up in the glossary", do(func() { p.showGlossary(s.Encoding, []layout.Entry{s.Idea}) })).hinted("explain"))
	}
	return []keyGroup{{"Playground", actions}}
}

// listWidth leaves the steps room for their bits. A narrow screen has only the steps.
func (p *playground) listWidth() int {
	switch {
	case p.width < 70:
		return 0
	case p.width < 110:
		return 30
	}
	return 52
}

func (p *playground) click(x, y int) tea.Cmd {
	if y == 0 {
		return p.edit()
	}
	if x < p.listWidth() {
		p.list.pick(y-2, len(p.all))
	}
	return p.pick(0)
}

func (p *playground) wheel(x, _, lines int) tea.Cmd {
	if x < p.listWidth() {
		return p.pick(lines)
	}
	p.stepsTop += lines
	return nil
}

func (p *playground) view() []views.Line {
	const mostShown, barWidth = 40, 10
	t, height := p.theme, max(p.bodyHeight()-1, 0)
	top := views.Ink(t.Muted, " values ").Add(t.Text, p.values)
	if p.prompt != nil && p.prompt.keys != nil {
		top = p.promptLine()
	}
	width, rows := views.Inside(p.width-p.listWidth(), height)
	detail := views.Pane{Title: "Steps"}
	var steps []views.Line
	if p.failed != nil {
		steps = views.Ink(t.Muted, p.failed.Error()).Wrap(width)
	} else if len(p.all) > 0 {
		s := p.all[p.list.cursor]
		detail.Title = s.Encoding
		lines := p.steps.get(stepsKey{s, t, width}, func() []views.Line { return views.Specimen(t, s, max(width, 1), mostShown, true) })
		steps, detail.Footer = views.Scrolled(t, lines, &p.stepsTop, rows)
	}
	panes := detail.Draw(t, steps, p.width-p.listWidth(), height)
	if inner, _ := views.Inside(p.listWidth(), height); inner > 0 {
		lines := views.Grid(views.SpecimenLayout, views.SpecimenRows(t, p.all, barWidth), inner)
		from, to := p.list.window(len(lines), rows)
		for i := range lines {
			lines[i] = views.Highlight(t, lines[i].Pad(inner), i == p.list.cursor, true)
		}
		panes = views.Beside(views.Pane{Title: "Smallest first", Focused: true}.Draw(t, lines[from:to], p.listWidth(), height), panes)
	}
	return append([]views.Line{top}, panes...)
}
