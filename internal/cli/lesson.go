package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"strata/decoders/specimen"
	"strata/internal/analysis"
	"strata/internal/learn"
	"strata/internal/table"
	"strata/layout"
	"strata/theme"
	"strata/ui"
	"strata/views"
)

// proseWidth is where sentences are broken when there is no terminal to fit.
const proseWidth = 88

// printLesson prints each step of a tour, and below it what the commands print of its scene.
func (a *app) printLesson(ctx context.Context, tour *learn.Tour) error {
	if a.json {
		return a.out.text(object{}.text("topic", tour.Topic).text("title", tour.Title).raw("steps", array(tour.Steps, stepJSON)).String())
	}
	t := a.out.theme
	_ = a.out.lines(views.Ink(t.Strong, tour.Title), views.Ink(t.Faint, strings.Repeat(theme.Rule, views.Width(tour.Title))))
	_ = a.out.lines(views.Ink(t.Muted, "The keys and colours that it speaks of are those of strata learn on a terminal."))
	for i := range tour.Steps {
		step := &tour.Steps[i]
		scene, err := a.sceneLines(ctx, step)
		if err != nil {
			return err
		}
		lines := views.Paragraphs([]views.Line{views.Ink(t.Strong, fmt.Sprintf("%d. %s", i+1, step.Title))},
			views.Prose(t, t.Text, step.Text).Wrap(proseWidth), a.out.indented(4, scene))
		if step.Answer != "" {
			lines = append(lines, views.Line{}, views.Ink(t.Text, "Make your guess before you read on."))
		}
		if i > 0 && tour.Steps[i-1].Answer != "" {
			lines = append(lines, views.Line{}, views.Ink(t.Text, "So the answer is "+tour.Steps[i-1].Answer+"."))
		}
		if i == len(tour.Steps)-1 && step.Answer != "" {
			lines = append(lines, views.Line{}, views.Ink(t.Text, "The answer is "+step.Answer+"."))
		}
		if err := a.out.lines(append([]views.Line{{}}, lines...)...); err != nil {
			return err
		}
	}
	return nil
}

func stepJSON(s learn.Step) string {
	o := object{}.text("title", s.Title).text("text", s.Text)
	if s.Compared != nil || s.Encoding != "" {
		s.File = ""
	}
	return o.given("answer", s.Answer).given("file", s.File).given("path", s.At).given("column", s.Column).given("where", s.Where).
		given("other", s.Other).given("encoding", s.Encoding).given("values", s.Values).String()
}

// sceneLines has the commands print a scene, and keeps the start of that.
func (a *app) sceneLines(ctx context.Context, step *learn.Step) (lines []views.Line, err error) {
	const mostLines = 24
	var printed strings.Builder
	inner := &app{out: &output{Writer: bufio.NewWriter(&printed), width: proseWidth, theme: a.out.theme}, options: a.options}
	if err := cmp.Or(inner.printScene(ctx, step), inner.out.Flush()); err != nil {
		return nil, err
	}
	for line := range strings.Lines(printed.String()) {
		if len(lines) == mostLines {
			return append(lines, views.Ink("", theme.Ellipsis)), nil
		}
		lines = append(lines, views.Ink("", strings.TrimSuffix(line, "\n")).Shorten(3*proseWidth/2))
	}
	return lines, nil
}

func (a *app) printScene(ctx context.Context, step *learn.Step) error {
	const shownRows, shownBytes = 6, 96
	t := a.out.theme
	if step.Compared != nil {
		return a.out.lines(views.Compared(t, step.Compared, step.Column, proseWidth)...)
	}
	if step.Encoding != "" {
		all, err := encodeLine(specimen.Options{})(step.Values)
		if err != nil {
			return err
		}
		picked := all[slices.IndexFunc(all, func(s *table.Specimen) bool { return s.Encoding == step.Encoding })]
		return a.out.lines(views.Paragraphs(a.specimenTable(all), views.Specimen(t, picked, proseWidth, shownRows, true))...)
	}
	document, err := a.openDocument(ctx, step.File, ui.Given{})
	if err != nil {
		return err
	}
	defer document.Source.Close()
	file := document.File
	switch a.source = document.Source; {
	case step.Tab == "overview":
		return a.meta(file, false)
	case step.Tab == "sizes":
		return a.sizes(ctx, file, false, false)
	case step.Tab == "plan":
		return a.plan(ctx, file, step.Where, strings.Fields(step.Column), false)
	case step.Tab == "diff":
		if err := a.diff(ctx, [2]string{step.File, step.Other}, analysis.OfSchemas); !errors.Is(err, errReported) {
			return err
		}
		return nil
	case step.Tab == "check":
		report, err := analysis.Check(ctx, a.source, file, nil)
		if err != nil {
			return err
		}
		return a.printReport(report)
	case step.Tab == "columns" && step.Column == "":
		return a.stats(ctx, file, nil)
	case step.Tab == "columns":
		return a.stats(ctx, file, &step.Column)
	case step.Tab == "record":
		return a.printRecord(ctx, file, max(step.Row, 0))
	case step.Tab == "data":
		fields, err := selectColumns(ctx, file, nil)
		if step.Column != "" && err == nil {
			fields, err = selectColumns(ctx, file, []string{fields[0].Name, step.Column})
		}
		if err != nil {
			return err
		}
		return a.printTable(ctx, file, table.Request{Fields: fields, First: max(step.Row, 0), Count: shownRows}, table.Base64)
	case step.Row >= 0 && step.Column != "":
		return a.locateValue(ctx, file, step.Row, step.Column)
	}
	n, err := file.Root().Resolve(step.At)
	if err != nil {
		return err
	}
	if step.Answer == "" && step.Pane != "hex" && step.Pane != "tree" {
		err = a.printFigure(n)
	}
	if step.Pane == "hex" {
		return cmp.Or(err, a.printBytes(n, shownBytes))
	}
	a.out.width = 0 // a line that is cut could lose the very number that the step is about
	p := treePrinter{app: a, limit: 2 * shownRows, offsetWidth: len("+100,000")}
	depth := int64(1)
	if step.Pane == "lens" {
		depth = 0
	}
	return cmp.Or(err, p.print(n, n.Path(), depth, "", ""))
}

// printBytes prints the start of a node as bytes and letters.
func (a *app) printBytes(n *layout.Node, most int64) error {
	const perLine = 16
	data, err := n.Span.Head(most)
	for at := 0; at < len(data); at += perLine {
		row := data[at:min(at+perLine, len(data))]
		_ = a.out.lines(views.Ink("", fmt.Sprintf("%06x  %-*s  %s", n.Span.Offset()+int64(at), 3*perLine-1, fmt.Sprintf("% x", row), views.Letters(row))))
	}
	return err
}

func (a *app) printRecord(ctx context.Context, file table.File, row int64) error {
	schema, err := file.Schema()
	if err != nil {
		return err
	}
	lines, err := analysis.Record(ctx, file, schema.Children, row)
	var rows [][]views.Line
	for i := 0; i < len(lines) && err == nil; i++ {
		var shape string
		if lines[i].Path[0].Field.Nested() {
			shape, err = analysis.Shape(file, row, lines[i])
		}
		rows = append(rows, views.RecordRow(a.out.theme, &lines[i], false, shape))
	}
	return cmp.Or(err, a.out.lines(views.Grid(views.RecordLayout, rows, a.out.width)...))
}
