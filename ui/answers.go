package ui

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"strata/internal/analysis"
	"strata/internal/learn"
	"strata/internal/source"
	"strata/internal/table"
	"strata/views"
)

// answer is sizes or a comparison, which takes the place of Overview's table of columns.
type answer struct {
	page
	note string
	// command is the equivalent one, and offersWhatIf says that there is more to be measured.
	command      copyable
	offersWhatIf bool
}

func (o *overviewTab) measure(whatIf bool) tea.Cmd {
	const mostParts = 200
	file := o.File
	return o.job.start("measuring", func(ctx context.Context) (*analysis.Sizes, error) { return analysis.Measure(ctx, file, whatIf) },
		func(sizes *analysis.Sizes, err error) tea.Cmd {
			if o.tell(err); sizes == nil {
				return nil
			}
			o.answer = &answer{command: o.command("sizes"), offersWhatIf: !whatIf}
			o.answer.title, o.answer.lines = "Where the bytes go", func(width int) []views.Line { return views.Sizes(o.theme, sizes, mostParts, width) }
			if whatIf {
				o.answer.command, o.answer.top = o.command("sizes", "--what-if"), min(len(sizes.Parts), mostParts)+2
			}
			if len(sizes.Advice) > 0 {
				o.answer.note = "advice at the end"
			}
			return nil
		})
}

func (o *overviewTab) answerKeys() []keyGroup {
	return []keyGroup{{o.answer.title, append(scrolling("line", o.tabHeight()/2, func(by int) tea.Cmd { return o.wheel(0, 0, by) }),
		on("w", "try other codecs and encodings on a sample", func() tea.Cmd { return o.measure(true) }).hinted("what if").when(o.answer.offersWhatIf),
		on("esc b", "back to the columns", do(func() { o.answer = nil })).hinted("back"),
	)}}
}

func (o *overviewTab) answerView() []views.Line {
	t := o.theme
	width, height := views.Inside(o.width, o.tabHeight()-1)
	lines, more := views.Scrolled(t, o.answer.lines(max(width, 1)), &o.answer.top, height)
	pane := views.Pane{Title: o.answer.title, Note: views.Ink(t.Mark, o.answer.note), Footer: more, Focused: true}
	return append([]views.Line{views.Line{}.Space(1).Join(o.fileMap.Draw(t, o.width-2))}, pane.Draw(t, lines, o.width, o.tabHeight()-1)...)
}

func (s *fileScreen) askOtherFile() tea.Cmd {
	folder := strings.TrimSuffix(s.Source.Name, filepath.Base(s.Source.Name))
	if strings.HasPrefix(s.Source.Name, learn.SamplePrefix) {
		folder = learn.SamplePrefix
	}
	complete := func(typed string) tea.Cmd {
		s.prompt.completions, _ = filepath.Glob(typed + "*") // a malformed pattern just has no completions
		return nil
	}
	return s.ask(prompt{label: "compare with", hint: "another file", changed: complete, submit: func(path string) tea.Cmd {
		compare := func(key, name string, depth analysis.Depth) action {
			return on(key, "", func() tea.Cmd { return s.compareWith(path, depth) }).hinted(name)
		}
		s.choose("compare", compare("enter", "schema and layout", analysis.OfLayout), compare("r", "the rows too", analysis.OfData))
		return nil
	}}, folder)
}

func (s *fileScreen) compareWith(path string, depth analysis.Depth) tea.Cmd {
	own, open, given := s.Document, s.options.Open, s.given
	names, formats := [2]string{own.Source.Name, source.Shown(path)}, [2]*table.Format{own.File.Format()}
	return s.runJob("comparing", func(ctx context.Context) (*analysis.Difference, error) {
		other, err := open(ctx, path, given)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", names[1], err)
		}
		defer other.Source.Close()
		formats[1] = other.File.Format()
		d, err := analysis.Diff(ctx, [2]table.File{own.File, other.File}, depth)
		if side, blamed := errors.AsType[*analysis.SideError](err); blamed {
			err = fmt.Errorf("%s: %w", names[side.Side], err)
		}
		return d, err
	}, func(d *analysis.Difference) tea.Cmd {
		flags := map[analysis.Depth][]string{analysis.OfSchemas: {"--schema-only"}, analysis.OfData: {"--data"}}[depth]
		s.overview.answer = &answer{command: s.command("diff", append([]string{names[1]}, flags...)...), title: "What changed", lines: func(width int) []views.Line {
			return views.Difference(s.theme, d, names, formats, width)
		}}
		return s.show(s.overview)
	})
}
