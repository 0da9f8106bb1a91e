package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"strata/internal/analysis"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// Tools are what a tour needs of the decoders.
type Tools struct {
	Open func(ctx context.Context, path string) (*source.Source, table.File, error)
	// Encode tries every encoding on a line of values.
	Encode func(line string) ([]*table.Specimen, error)
}

type loader struct {
	Tools
	ctx     context.Context
	folder  string
	files   map[string]table.File
	sources map[table.File]*source.Source
	// step is the one that is being made. Its file stays until another is named.
	step Step
}

// Load checks that every place which a script names is there, and reads its figures.
func (s Script) Load(ctx context.Context, tools Tools) (tour *Tour, err error) {
	drafts, err := s.drafts()
	if err != nil {
		return nil, err
	}
	l := &loader{Tools: tools, ctx: ctx, folder: s.Folder, files: map[string]table.File{}, sources: map[table.File]*source.Source{}}
	defer func() {
		for _, src := range l.sources {
			err = errors.Join(err, src.Close())
		}
	}()
	tour = &Tour{Topic: s.Topic, Title: s.Title}
	for _, d := range drafts {
		if err := l.make(d); err != nil {
			return nil, s.fault(d.lineOf(err), fmt.Errorf("in step %q: %w", d.title, err))
		}
		tour.Steps = append(tour.Steps, l.step)
	}
	return tour, nil
}

func (l *loader) path(name string) string {
	switch {
	case strings.HasPrefix(name, SamplePrefix) || filepath.IsAbs(name):
		return name
	case l.folder == SamplePrefix:
		return SamplePrefix + name
	}
	return filepath.Join(l.folder, name)
}

// file opens a file by its name in the script; the step's own if that is empty.
func (l *loader) file(name string) (table.File, error) {
	path := l.step.File
	if name != "" {
		path = l.path(name)
	} else if path == "" {
		return nil, errors.New("no file has been named: add a line such as \"- file: sample:orders.parquet\"")
	}
	if l.files[path] == nil {
		src, file, err := l.Open(l.ctx, path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		l.files[path], l.sources[file] = file, src
	}
	return l.files[path], nil
}

// node finds FILE, /PATH or FILE#/PATH.
func (l *loader) node(place string) (*layout.Node, error) {
	name, path, _ := strings.Cut(place, "#")
	if strings.HasPrefix(place, "/") {
		name, path = "", place
	}
	file, err := l.file(name)
	if err != nil {
		return nil, err
	}
	return file.Root().Resolve(path)
}

var tabs, panes = []string{"layout", "overview", "data", "record", "columns", "sizes", "plan", "diff", "check"}, []string{"tree", "lens", "hex"}

func (l *loader) make(d *draft) (err error) {
	l.step = Step{Title: d.title, File: l.step.File, Row: -1, Leaf: -1}
	s := &l.step
	if name := d.says["file"]; name != "" {
		s.File = l.path(name)
	}
	s.Where, s.Column = d.says["where"], d.says["column"]
	// The values come first, as the text may tell of their sizes.
	for _, part := range []struct {
		into    *string
		written string
	}{{&s.Values, d.says["encode"]}, {&s.Answer, d.says["answer"]}, {&s.Text, strings.Join(d.text, " ")}} {
		if *part.into, err = l.fill(part.written); err != nil {
			return err
		}
		if part.into == &s.Values {
			s.Encoding, s.Values, _ = strings.Cut(s.Values, " ")
		}
	}
	s.At, s.Tab, s.Pane = d.says["at"], strings.ToLower(d.says["tab"]), strings.ToLower(d.says["pane"])
	if s.Where != "" {
		if _, err := l.plan(); err != nil {
			return err
		}
		s.Tab = cmp.Or(s.Tab, "plan")
	}
	if other := d.says["diff"]; other != "" || s.Tab == "diff" {
		if _, err := l.file(other); err != nil {
			return err
		}
		s.Tab, s.Other = "diff", l.path(other)
	}
	scenes := slices.DeleteFunc([]string{"at", "compare", "encode"}, func(key string) bool { return d.says[key] == "" })
	switch {
	case len(scenes) > 1 || len(scenes) > 0 && (d.says["row"] != "" || s.Tab != "" && s.Tab != "layout"):
		return fmt.Errorf("%q does not go with the other settings: a step shows one thing", scenes[len(scenes)-1]+":")
	case len(scenes) == 0 && s.Tab == "" && (d.says["row"] == "") != (s.Column == ""):
		return errors.New("the bits of a value take both a row and a column; or else name a tab")
	case s.Tab != "" && !slices.Contains(tabs, s.Tab):
		return oneOf("tab", s.Tab, tabs)
	case s.Pane != "" && !slices.Contains(panes, s.Pane):
		return oneOf("pane", s.Pane, panes)
	case s.Encoding != "":
		_, err = l.specimen(s.Encoding, s.Values)
		return err
	case d.says["compare"] != "":
		return l.compare(strings.Fields(d.says["compare"]))
	case s.Tab == "layout":
		s.Tab = ""
	}
	return l.findPlace(d.says["row"])
}

func (l *loader) findPlace(row string) error {
	s := &l.step
	file, err := l.file("")
	if err != nil {
		return err
	}
	if _, err := file.Root().Resolve(s.At); err != nil {
		return err
	}
	if row != "" {
		if s.Row, err = text.ParseNumber(row); err != nil {
			return err
		}
	}
	if s.Column == "" {
		return nil
	}
	schema, path, err := l.column(file, s.Column)
	if err != nil {
		return err
	}
	if s.Leaf = schema.FirstLeaf(path); s.Row >= 0 {
		_, err = analysis.Locate(l.ctx, file, s.Row, path)
	}
	return err
}

func (l *loader) column(file table.File, name string) (schema *table.Field, path []table.Part, err error) {
	path, err = analysis.WithColumns(l.ctx, file, func(known *table.Field) ([]table.Part, error) {
		schema = known
		return known.Resolve(name)
	})
	return schema, path, err
}

// plan plans the step's predicate, for its column or else for all.
func (l *loader) plan() (*analysis.Plan, error) {
	file, err := l.file("")
	if err != nil {
		return nil, err
	}
	p, err := analysis.ParseWhere(l.ctx, file, l.step.Where)
	if err != nil {
		return nil, err
	}
	fields, err := analysis.WithColumns(l.ctx, file, func(schema *table.Field) ([]*table.Field, error) { return schema.Select(strings.Fields(l.step.Column)) })
	if err != nil {
		return nil, err
	}
	return analysis.MakePlan(l.ctx, file, p, fields)
}

func (l *loader) compare(names []string) error {
	for _, name := range names {
		c, err := l.compared(name, l.step.Column)
		if err != nil {
			return err
		}
		l.step.Compared = append(l.step.Compared, c)
	}
	return nil
}

func (l *loader) compared(name, column string) (c Compared, err error) {
	file, err := l.file(name)
	if err != nil {
		return c, err
	}
	if c = (Compared{Path: l.path(name), Format: file.Format().Name, Size: file.Root().Span.Length()}); column == "" {
		return c, nil
	}
	schema, path, err := l.column(file, column)
	if err != nil {
		return c, fmt.Errorf("%s: %w", c.Path, err)
	}
	c.Touched, c.Read, err = analysis.Touched(l.ctx, file.Root(), schema, path)
	return c, err
}

func (l *loader) specimen(name, values string) (*table.Specimen, error) {
	all, err := l.Encode(values)
	var names []string
	for _, s := range all {
		if names = append(names, s.Encoding); s.Encoding == name {
			return s, s.Err
		}
	}
	return nil, cmp.Or(err, oneOf("encoding", name, names))
}
