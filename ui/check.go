package ui

import (
	"cmp"
	"context"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"

	"strata/internal/analysis"
	"strata/internal/text"
	"strata/layout"
	"strata/theme"
	"strata/views"
)

// checkTab checks the file when it is first shown, and lists findings as they come.
type checkTab struct {
	*fileScreen
	checking task
	// latest is replaced from the background while checking goes on.
	latest            atomic.Pointer[analysis.Report]
	started, finished bool
	failed            error
	list              list
	detailTop         int
}

func (c *checkTab) title() string  { return "Check" }
func (c *checkTab) tasks() []*task { return []*task{&c.checking} }

func (c *checkTab) refresh() tea.Cmd {
	if c.started {
		return nil
	}
	c.started, c.finished, c.failed = true, false, nil
	src, file := c.Source, c.File
	return c.checking.start("checking", func(ctx context.Context) (*analysis.Report, error) {
		return analysis.Check(ctx, src, file, c.latest.Store)
	}, func(report *analysis.Report, err error) tea.Cmd {
		if c.finished, c.failed = err == nil, err; report != nil {
			c.latest.Store(report)
		}
		return nil
	})
}

func (c *checkTab) findings() []analysis.Folded {
	if report := c.latest.Load(); report != nil {
		return report.Findings
	}
	return nil
}

// picked is the finding under the cursor, or nil.
func (c *checkTab) picked() *analysis.Folded {
	findings := c.findings()
	if c.list.cursor < len(findings) {
		return &findings[c.list.cursor]
	}
	return nil
}

func (c *checkTab) openBytes() tea.Cmd {
	f := c.picked()
	return c.layout.open(func(ctx context.Context, s *views.Selection) error {
		// A finding in the footer lies deeper than its path says.
		if views.ToPath(f.Path)(ctx, s) == nil && (s.Node.Span.Offset() == f.Offset || s.Node.Span.Space.Owner != nil) {
			return nil
		}
		return views.ToFileByte(f.Offset)(ctx, s)
	})
}

func (c *checkTab) keys() []keyGroup {
	f := c.picked()
	return []keyGroup{{"Check", append(scrolling("finding", c.listRows(), c.move),
		on("enter", "see the finding's bytes in Layout", c.openBytes).hinted("bytes").when(f != nil),
		on("v", "see its rows in Data", func() tea.Cmd { return c.data.open(f.Affected[0].First, -1) }).hinted("rows").when(f != nil && len(f.Affected) > 0),
		on("J", "scroll the details down", do(func() { c.detailTop++ })).hintedAs("J K", "scroll"),
		on("K", "scroll them up", do(func() { c.detailTop-- })),
		on("esc", "stop checking", do(c.checking.stop)).alwaysHinted("stop").when(c.checking.running()),
		on("r", "check again", func() tea.Cmd { c.started = false; return c.refresh() }).hinted("again").when(!c.checking.running()),
	)}}
}

func (c *checkTab) move(by int) tea.Cmd {
	c.list.move(by, len(c.findings()))
	c.detailTop = 0
	return nil
}

func (c *checkTab) search() search {
	return search{"a finding", false, func(query string, step int) tea.Cmd {
		findings := c.findings()
		c.findLine(&c.list, len(findings), query, step, func(at int) string {
			return string(findings[at].Code) + " " + findings[at].Column + " " + findings[at].Message
		})
		return c.move(0)
	}}
}

func (c *checkTab) copies() []copyable {
	copies := []copyable{c.command("check")}
	if f := c.picked(); f != nil {
		copies = append(copies, copyText("p", "path", layout.PrintablePath(f.Path)), copyCell("v", "message", f.Message))
	}
	return copies
}

// checkHeader is the lines of the map, its marks and the verdict.
const checkHeader = 3

func (c *checkTab) listRows() int {
	return min(len(c.findings()), max((c.tabHeight()-checkHeader)/4, 1))
}

func (c *checkTab) wheel(_, y, lines int) tea.Cmd {
	if y < checkHeader+c.listRows() {
		return c.move(lines)
	}
	c.detailTop += lines
	return nil
}

func (c *checkTab) click(x, y int) tea.Cmd {
	if y < checkHeader-1 {
		return c.clickMap(x)
	}
	if y-checkHeader < c.listRows() && c.list.pick(y-checkHeader, len(c.findings())) {
		return c.openBytes()
	}
	return nil
}

func (c *checkTab) status(report *analysis.Report) views.Line {
	t := c.theme
	switch {
	case c.finished:
		return views.Verdict(t, report)
	case c.failed != nil:
		return views.Ink(t.Error, theme.Broken+" "+c.failed.Error())
	case c.checking.running():
		done, total := c.checking.progress.Done.Load(), c.checking.progress.Total.Load()
		return views.Ink(t.Text, "checking: "+text.Percent(min(done, total), total)+", and "+text.Count(len(report.Findings), "finding")+" so far")
	}
	return views.Ink(t.Mark, "stopped before the end, so there may be more to find")
}

func (c *checkTab) view() []views.Line {
	t, width, report := c.theme, max(c.width-2, 1), cmp.Or(c.latest.Load(), &analysis.Report{})
	lines := []views.Line{
		c.fileMap.Draw(t, width), views.FindingMarks(t, report.Findings, c.list.cursor, c.Source.Size(), width), c.status(report),
	}
	from, to := c.list.window(len(report.Findings), c.listRows())
	for i := from; i < to; i++ {
		f := &report.Findings[i]
		line := views.FindingTitle(t, f).Space(views.Gutter).Add(t.Muted, f.Message)
		lines = append(lines, views.Highlight(t, line.Shorten(width).Pad(width), i == c.list.cursor, true))
	}
	for i, line := range lines {
		lines[i] = views.Line{}.Space(1).Join(line)
	}
	inner, height := views.Inside(c.width, c.tabHeight()-len(lines))
	pane, detail := views.Pane{Title: "What was checked"}, views.Proofs(t, report, inner)
	if c.list.cursor < len(report.Findings) {
		pane.Title = "Finding " + text.Number(c.list.cursor+1) + " of " + text.Number(len(report.Findings))
		detail = views.Paragraphs(views.Finding(t, &report.Findings[c.list.cursor], inner), detail)
	}
	detail, pane.Footer = views.Scrolled(t, detail, &c.detailTop, height)
	return append(lines, pane.Draw(t, detail, c.width, c.tabHeight()-len(lines))...)
}
