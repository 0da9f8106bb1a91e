package ui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"strata/internal/analysis"
	"strata/internal/learn"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/theme"
	"strata/views"
)

// guide leads through a tour, from a panel below whatever screen the user is on.
type guide struct {
	*Model
	*learn.Tour
	// number is the tour's place among the scripts, and at the step's in the tour.
	number, at int
	// verdict is on the guess that led to this step.
	verdict string
}

func (m *Model) startTour(number int) tea.Cmd {
	script, options := m.options.Scripts[number], m.options
	tools := learn.Tools{Encode: options.Encode, Open: func(ctx context.Context, path string) (*source.Source, table.File, error) {
		document, err := options.Open(ctx, path, Given{})
		return document.Source, document.File, err
	}}
	return m.runJob("reading the tour's figures", func(ctx context.Context) (*learn.Tour, error) { return script.Load(ctx, tools) },
		func(tour *learn.Tour) tea.Cmd {
			m.guide = &guide{Model: m, Tour: tour, number: number}
			return m.guide.goTo(0)
		})
}

func (g *guide) step() *learn.Step { return &g.Steps[g.at] }

func (g *guide) goTo(at int) tea.Cmd {
	if at == len(g.Steps) {
		g.say(cmp.Or(g.verdict, "That was the last step."))
		return g.leave(1)
	}
	if at != g.at {
		g.verdict = ""
	}
	g.at = at
	switch step := g.step(); {
	case step.Compared != nil:
		return g.showStage(g.newComparison(step))
	case step.Encoding != "":
		return g.showStage(&playground{Model: g.Model, values: step.Values, picked: step.Encoding})
	default:
		return g.openFile(step.File, Given{}, func(s *fileScreen) tea.Cmd { return s.stage(step) })
	}
}

// leave goes to the list of tours, with the cursor some way past this one.
func (g *guide) leave(past int) tea.Cmd {
	g.guide = nil
	return g.showStage(g.newTourList(g.number + past))
}

func (g *guide) next() tea.Cmd {
	step := g.step()
	if g.verdict = ""; step.Answer == "" {
		return g.goTo(g.at + 1)
	}
	return g.ask(prompt{label: "your guess", hint: "or just enter, to be shown", submit: func(guess string) tea.Cmd {
		verdict := "It is " + step.Answer + "."
		if guess = text.Brief(strings.TrimSpace(guess), 16); step.Accepts(guess) {
			verdict = "Right: " + step.Answer + "."
		} else if guess != "" {
			verdict = fmt.Sprintf("You said %s. It is %s.", guess, step.Answer)
		}
		g.verdict = verdict
		cmd := g.goTo(g.at + 1)
		g.verdict = verdict
		return cmd
	}}, "")
}

// stage sets a newly opened file as a step wants it.
func (s *fileScreen) stage(step *learn.Step) tea.Cmd {
	switch step.Tab {
	case "overview":
		return nil
	case "sizes":
		return s.overview.measure(false)
	case "diff":
		return s.compareWith(step.Other, analysis.OfSchemas)
	case "plan":
		s.plan.typed = query{step.Where, step.Column}
		return s.show(s.plan)
	case "check":
		return s.show(s.check)
	case "columns":
		return s.column.open(max(step.Leaf, 0))
	case "data", "record":
		cmd := s.data.open(max(step.Row, 0), step.Leaf)
		if step.Tab == "record" {
			s.data.record = s.data.newRecord()
			s.data.record.sought = step.Column
		}
		return cmd
	}
	l := s.layout
	// A question is asked over one pane, as another would give the answer away.
	const roomForAll = 26
	arrange := func() {
		l.focus = pane(max(slices.Index([]string{"tree", "lens", "hex"}, step.Pane), 0))
		l.zoomed = step.Pane != "" && (step.Answer != "" || s.tabHeight() < roomForAll)
	}
	if s.current = l; step.Row >= 0 && step.Column != "" {
		return l.locateCell(step.Row, step.Column, arrange)
	}
	if arrange(); step.At != "" {
		l.pending = []views.Move{views.ToPath(step.At), views.Unfold}
	}
	return nil
}

func (g *guide) keys() keyGroup {
	onward := "next"
	if g.step().Answer != "" {
		onward = "guess"
	} else if g.at == len(g.Steps)-1 {
		onward = "finish"
	}
	_, cut := g.text()
	return keyGroup{"Tour", []action{
		on("space", "next step", g.next).alwaysHinted(onward),
		on("B", "previous step", func() tea.Cmd { return g.goTo(g.at - 1) }).hinted("back").when(g.at > 0),
		on("t", "return to this step after wandering", func() tea.Cmd { return g.goTo(g.at) }).alwaysHinted("return"),
		on("M", "read all of a long step", do(func() {
			g.page = &page{title: g.step().Title, lines: views.Prose(g.theme, g.theme.Text, g.step().Text).Wrap}
		})).alwaysHinted("more").when(cut),
		on("T", "the list of tours", func() tea.Cmd { return g.leave(0) }),
	}}
}

// text is the step's sentences, in the lines that the panel has for them. The panel holds still
// unless a step is unusually long.
func (g *guide) text() (lines []views.Line, cut bool) {
	const usualLength, widest = 4 * 78, 120
	width := min(max(g.width-2, 1), widest)
	lines = views.Prose(g.theme, g.theme.Text, g.step().Text).Wrap(width)
	height := min(max(len(lines), (usualLength+width-1)/width), max(g.height/3-1, 0))
	return views.Fill(lines, width, height), len(lines) > height
}

func (g *guide) view() []views.Line {
	t := g.theme
	lines, _ := g.text()
	if len(lines) == 0 {
		return nil
	}
	title := views.Ink(t.Badge, fmt.Sprintf(" %d/%d ", g.at+1, len(g.Steps))).Add(t.Strong, " "+g.step().Title+" ")
	note := views.Ink(t.Muted, " "+g.Title+" ")
	if g.verdict != "" {
		note = views.Ink(t.Mark, " "+g.verdict+" ")
		title = title.Cut(g.width - note.Width() - 3)
	} else if title.Width()+note.Width()+3 > g.width {
		note = views.Line{}
	}
	rule := strings.Repeat(theme.Rule, max(g.width-title.Width()-note.Width()-2, 0))
	panel := []views.Line{views.Ink(t.Accent, theme.Rule).Join(title).Add(t.Accent, rule).Join(note).Add(t.Accent, theme.Rule)}
	for _, line := range lines {
		panel = append(panel, views.Line{}.Space(1).Join(line))
	}
	return panel
}
