package ui

import (
	"context"
	"fmt"
	"path/filepath"

	tea "charm.land/bubbletea/v2"

	"strata/internal/table"
	"strata/internal/text"
	"strata/theme"
	"strata/views"
)

// fileScreen shows one open file.
type fileScreen struct {
	*Model
	Document
	width, height int

	summary *table.Summary
	fileMap *views.FileMap
	summing task
	mapping task

	layout *layoutTab
}

func newFileScreen(m *Model, document Document) *fileScreen {
	s := &fileScreen{Model: m, Document: document}
	s.layout = newLayoutTab(s)
	return s
}

func (s *fileScreen) init() tea.Cmd {
	file := s.File
	return start(&s.summing, "reading the metadata", func(context.Context) (*table.Summary, error) { return file.Summary() },
		func(summary *table.Summary, err error) tea.Cmd {
			s.summary = summary
			s.tell(err)
			return nil
		})
}

func (s *fileScreen) tasks() []*task { return []*task{&s.summing, &s.layout.loading, &s.mapping} }

func (s *fileScreen) keys() []keyGroup { return s.layout.keys() }

func (s *fileScreen) resize(width, height int) tea.Cmd {
	s.width, s.height = width, height
	root := s.File.Root()
	loadMap := start(&s.mapping, "mapping the file", func(ctx context.Context) (*views.FileMap, error) { return views.LoadMap(ctx, root, width-2) },
		func(fileMap *views.FileMap, err error) tea.Cmd {
			s.fileMap = fileMap
			s.tell(err)
			return nil
		})
	return tea.Batch(s.layout.resize(width, height-1), loadMap)
}

func (s *fileScreen) view() []views.Line { return append([]views.Line{s.header()}, s.layout.view()...) }

// header names the file, and says as much about it as fits beside how much has been read.
func (s *fileScreen) header() views.Line {
	t, size := s.theme, s.Source.Size()
	bytes, _ := s.Source.Usage()
	read := views.Ink(t.Muted, fmt.Sprintf("read %s (%s) ", text.Size(bytes), text.Percent(min(bytes, size), size)))
	room := s.width - read.Width() - 2
	line := views.Ink(t.Strong, " "+filepath.Base(s.Source.Name)).Cut(max(room, s.width/2))
	for i, part := range views.Headline(s.File.Format(), s.summary, size) {
		separator := theme.Dot
		if i == 0 {
			separator = "  "
		}
		longer := line.Join(views.Ink(t.Faint, separator).Add(t.Text, part))
		if longer.Width() > room {
			break
		}
		line = longer
	}
	return views.Between(line, read, s.width)
}
