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
	"strata/internal/store"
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
	returnTo string
	// beforeSamples is the folder that leaving the samples goes back to.
	beforeSamples string
	showHidden    bool
	query         string
	match         int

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
	size   int64
	format *table.Format
	// tabular says that it is data, rather than prose or code that reads as one column of text.
	tabular   bool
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
	// Until one holds data, files out of view are looked into too, to tell whether to offer the samples.
	const mostUnseen = 100
	wanted := b.entries[from:to]
	if !b.hasData() && source.Scheme(b.folder) == "" {
		wanted = slices.Concat(wanted, b.entries[:min(len(b.entries), to+mostUnseen)])
	}
	for _, e := range wanted {
		if !e.isFolder && e.probe == nil {
			return b.probe(e, false)
		}
	}
	return nil
}

func (b *browser) hasData() bool {
	return slices.ContainsFunc(b.entries, func(e *entry) bool { return e.probe != nil && e.probe.tabular })
}

// offersSamples reports whether the folder has turned out to hold no data files.
func (b *browser) offersSamples() bool {
	return b.listed == b.folder && source.Scheme(b.folder) == "" && !b.probing.running() && !b.hasData()
}

func (b *browser) pathOf(e *entry) string {
	if b.listed == learn.SamplePrefix {
		return b.listed + e.name
	}
	return source.Join(b.listed, e.name)
}

func (b *browser) leave() tea.Cmd {
	if b.folder == learn.SamplePrefix {
		return b.enter(cmp.Or(b.beforeSamples, "."), "")
	}
	return b.enter(source.Parent(b.folder))
}

func (b *browser) relist() tea.Cmd {
	folder, showHidden, lister := b.folder, b.showHidden, b.options.List
	b.probing.stop()
	return b.listing.start("listing", func(ctx context.Context) ([]*entry, error) { return listFolder(ctx, lister, folder, showHidden) }, func(entries []*entry, err error) tea.Cmd {
		b.listed, b.entries, b.failed, b.widths = folder, entries, err, nil
		b.list = list{cursor: max(slices.IndexFunc(entries, func(e *entry) bool { return e.name == b.returnTo }), 0)}
		return b.refresh()
	})
}

func listFolder(ctx context.Context, list func(context.Context, string, bool) ([]store.Entry, error), folder string, showHidden bool) ([]*entry, error) {
	var folders, files []*entry
	if folder == learn.SamplePrefix {
		for _, name := range learn.Samples() {
			files = append(files, &entry{name: name})
		}
		return files, nil
	}
	found, err := list(ctx, folder, false)
	for _, item := range found {
		switch {
		case strings.HasPrefix(item.Name, ".") && !showHidden:
		case item.Folder:
			folders = append(folders, &entry{name: item.Name, isFolder: true})
		default:
			files = append(files, &entry{name: item.Name})
		}
	}
	return append(folders, files...), err
}

func (b *browser) probe(e *entry, preview bool) tea.Cmd {
	path, open := b.pathOf(e), b.options.Open
	return b.probing.start("looking into "+e.name, func(ctx context.Context) (*probe, error) { return probeFile(ctx, open, path, preview), nil }, func(p *probe, err error) tea.Cmd {
		for _, other := range b.entries {
			if preview && other.probe != nil && other.probe.previewed {
				other.probe = &probe{tabular: other.probe.tabular, size: other.probe.size, format: other.probe.format, rows: other.probe.rows, err: other.probe.err}
			}
		}
		e.probe = cmp.Or(p, &probe{err: err, previewed: true})
		return b.refresh()
	})
}

func probeFile(ctx context.Context, open func(context.Context, string, Given) (Document, error), path string, preview bool) *probe {
	const sampleRows, sampleColumns = 12, 12
	p := &probe{rows: -1, previewed: preview}
	document, err := open(ctx, path, Given{})
	if p.err = err; err != nil {
		return p
	}
	defer document.Source.Close()
	p.size = document.Source.Size()
	if format := document.File.Format(); format.ID != table.UnknownID {
		p.format = format
	}
	summary, err := document.File.Summary()
	if p.err = err; err != nil {
		return p
	}
	if p.rows, p.tabular = summary.Rows, len(summary.Columns) > 1 || summary.MetadataBytes > 0; !preview {
		return p
	}
	schema, err := document.File.Schema()
	if p.summary, p.err = summary, err; err == nil {
		p.fields = schema.Children[:min(len(schema.Children), sampleColumns)]
		p.err = analysis.Pages(ctx, document.File, table.Request{Fields: p.fields, Count: sampleRows}, table.Readable, 8*longestCell, func(page analysis.Page) error {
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
	path := b.pathOf(e)
	if e.isFolder {
		return b.enter(path, "")
	}
	b.probing.stop()
	return b.openFile(path, Given{}, nil)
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
		on("left h backspace", "up to the folder above", b.leave).hinted("up"),
		on("/", "find a file by name", func() tea.Cmd { return b.ask(prompt{label: "/", hint: "a name", changed: first, submit: first}, "") }).hinted("find"),
		on("n", "next match", func() tea.Cmd { return b.find(b.query, 1) }).when(b.query != ""),
		on("N", "previous match", func() tea.Cmd { return b.find(b.query, -1) }).when(b.query != ""),
		on("s", "browse the built-in samples", func() tea.Cmd {
			b.beforeSamples = b.folder
			return b.enter(learn.SamplePrefix, learn.FirstSample)
		}).hinted("samples").when(b.folder != learn.SamplePrefix),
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
