package ui

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"strata/internal/analysis"
	"strata/internal/table"
	"strata/views"
)

// browser lists a folder, and looks into its files as they come into view.
type browser struct {
	*Model
	folder string
	// listed is the folder that entries are of.
	listed  string
	entries []*entry
	failed  error
	list    list
	// returnTo is the name to put the cursor on once the folder is listed.
	returnTo   string
	showHidden bool
	query      string
	match      int

	listing, probing task
	widths           views.Widths
}

type entry struct {
	name     string
	isFolder bool
	// probe is nil until the file has been looked into.
	probe *probe
}

// probe is what a look into a file found. Only the cursor's has a preview.
type probe struct {
	size      int64
	format    *table.Format
	rows      int64
	err       error
	previewed bool
	summary   *table.Summary
	fields    []*table.Field
	sample    [][]analysis.Cell
}

type entryNames []*entry

func (e entryNames) Len() int            { return len(e) }
func (e entryNames) String(i int) string { return e[i].name }

func (b *browser) tasks() []*task { return []*task{&b.listing, &b.probing} }

func (b *browser) listRows() int { return max(b.bodyHeight()-4, 1) }

func (b *browser) refresh() tea.Cmd {
	if b.listed != b.folder {
		return b.relist()
	}
	if b.probing.running() || len(b.entries) == 0 {
		return nil
	}
	from, to := b.list.window(len(b.entries), b.listRows())
	if selected := b.entries[b.list.cursor]; !selected.isFolder && (selected.probe == nil || !selected.probe.previewed) {
		return b.probe(selected, true)
	}
	for _, e := range b.entries[from:to] {
		if !e.isFolder && e.probe == nil {
			return b.probe(e, false)
		}
	}
	return nil
}

func (b *browser) relist() tea.Cmd {
	folder, showHidden := b.folder, b.showHidden
	b.probing.stop()
	return start(&b.listing, "listing", func(context.Context) ([]*entry, error) { return listFolder(folder, showHidden) }, func(entries []*entry, err error) tea.Cmd {
		b.listed, b.entries, b.failed, b.widths = folder, entries, err, nil
		b.list = list{cursor: max(slices.IndexFunc(entries, func(e *entry) bool { return e.name == b.returnTo }), 0)}
		return b.refresh()
	})
}

// listFolder leaves out pipes and devices, which could block whoever opens them.
func listFolder(folder string, showHidden bool) ([]*entry, error) {
	found, err := os.ReadDir(folder)
	var folders, files []*entry
	for _, item := range found {
		kind := item.Type()
		if kind&os.ModeSymlink != 0 {
			if target, err := os.Stat(filepath.Join(folder, item.Name())); err == nil {
				kind = target.Mode().Type()
			}
		}
		switch {
		case strings.HasPrefix(item.Name(), ".") && !showHidden:
		case kind.IsDir():
			folders = append(folders, &entry{name: item.Name(), isFolder: true})
		case kind.IsRegular():
			files = append(files, &entry{name: item.Name()})
		}
	}
	return append(folders, files...), err
}

func (b *browser) probe(e *entry, preview bool) tea.Cmd {
	path, open := filepath.Join(b.listed, e.name), b.options.Open
	return start(&b.probing, "looking into "+e.name, func(ctx context.Context) (*probe, error) { return probeFile(ctx, open, path, preview), nil }, func(p *probe, err error) tea.Cmd {
		for _, other := range b.entries {
			if preview && other.probe != nil && other.probe.previewed {
				other.probe = &probe{size: other.probe.size, format: other.probe.format, rows: other.probe.rows, err: other.probe.err}
			}
		}
		e.probe = cmp.Or(p, &probe{err: err, previewed: true})
		return b.refresh()
	})
}

func probeFile(ctx context.Context, open func(string, GivenSchema) (Document, error), path string, preview bool) *probe {
	const sampleRows, sampleColumns = 12, 12
	p := &probe{rows: -1, previewed: preview}
	if info, err := os.Stat(path); err == nil {
		p.size = info.Size()
	}
	document, err := open(path, GivenSchema{})
	if p.err = err; err != nil {
		return p
	}
	defer document.Source.Close()
	if format := document.File.Format(); format.ID != table.UnknownID {
		p.format = format
	}
	summary, err := document.File.Summary()
	if p.err = err; err != nil {
		return p
	}
	if p.rows = summary.Rows; !preview {
		return p
	}
	schema, err := document.File.Schema()
	if p.summary, p.err = summary, err; err == nil {
		p.fields = schema.Children[:min(len(schema.Children), sampleColumns)]
		p.err = analysis.Pages(ctx, document.File, table.Request{Fields: p.fields, Count: sampleRows}, table.Base64, func(page analysis.Page) error {
			p.sample = append(p.sample, page.Rows...)
			return nil
		})
	}
	return p
}

func (b *browser) enter(folder, returnTo string) tea.Cmd {
	b.folder, b.returnTo = folder, returnTo
	return b.relist()
}

func (b *browser) openSelected() tea.Cmd {
	e := b.entries[b.list.cursor]
	path := filepath.Join(b.listed, e.name)
	if e.isFolder {
		return b.enter(path, "")
	}
	b.probing.stop()
	return b.openFile(path, GivenSchema{}, nil)
}

func (b *browser) selectedName() string {
	if len(b.entries) == 0 {
		return ""
	}
	return b.entries[b.list.cursor].name
}

func (b *browser) find(query string, step int) tea.Cmd {
	matches := rank(query, entryNames(b.entries))
	if b.query = query; len(matches) == 0 {
		if query != "" {
			b.say(fmt.Sprintf("no name is like %q", query))
		}
		return nil
	}
	if b.match = (b.match + step + len(matches)) % len(matches); step == 0 {
		b.match = 0
	}
	return b.wheel(0, 0, matches[b.match]-b.list.cursor)
}

func (b *browser) keys() []keyGroup {
	first := func(query string) tea.Cmd { return b.find(query, 0) }
	return []keyGroup{{"Files", append(scrolling("file", b.listRows(), func(by int) tea.Cmd { return b.wheel(0, 0, by) }),
		on("enter right l", "open the file or folder", b.openSelected).hinted("open").when(len(b.entries) > 0),
		on("left h backspace", "up to the folder above", func() tea.Cmd {
			here, err := filepath.Abs(b.folder)
			b.tell(err)
			return b.enter(filepath.Dir(here), filepath.Base(here))
		}).hinted("up"),
		on("/", "find a file by name", func() tea.Cmd { return b.ask(prompt{label: "/", hint: "a name", changed: first, submit: first}, "") }).hinted("find"),
		on("n", "next match", func() tea.Cmd { return b.find(b.query, 1) }).when(b.query != ""),
		on("N", "previous match", func() tea.Cmd { return b.find(b.query, -1) }).when(b.query != ""),
		on(".", "show or hide names that start with a dot", func() tea.Cmd { b.showHidden = !b.showHidden; return b.enter(b.folder, b.selectedName()) }).hinted("hidden"),
		on("R", "list the folder again", func() tea.Cmd { return b.enter(b.folder, b.selectedName()) }),
	)}}
}

func (b *browser) wheel(_, _, lines int) tea.Cmd {
	b.list.move(lines, len(b.entries))
	return b.refresh()
}

func (b *browser) click(x, y int) tea.Cmd {
	if x < b.listWidth() && b.list.pick(y-3, len(b.entries)) {
		return b.openSelected()
	}
	return b.refresh()
}
