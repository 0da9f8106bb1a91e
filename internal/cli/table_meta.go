package cli

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"strata/internal/analysis"
	"strata/internal/dataset"
	"strata/internal/table"
	"strata/internal/text"
	"strata/views"
)

// survey returns a conflict of schemas apart from any other error, since much can be said in spite of one.
func survey(ctx context.Context, t *dataset.Table, light bool) (conflict, err error) {
	ctx, stop := showProgress(ctx, "reading the files' metadata")
	defer stop()
	if err = t.Survey(ctx, t.Members, light); errors.As(err, new(*dataset.Conflict)) {
		return err, nil
	}
	return nil, err
}

// sayManaged warns that figures are those of the files, rather than of the table.
func sayManaged(t *dataset.Table) {
	if t.Manager != "" {
		say("%s is %s: these are the figures of all its files, with rows that were deleted or replaced", t.Name, t.Manager)
	}
}

func (a *app) metaTable(ctx context.Context, t *dataset.Table, count bool) error {
	conflict, err := survey(ctx, t, true)
	if err == nil && count {
		counting, stop := showProgress(ctx, "counting")
		err = t.Visit(counting, slices.DeleteFunc(slices.Clone(t.Members), func(m *dataset.Member) bool { return m.Rows >= 0 }), func(ctx context.Context, o dataset.Opened) error {
			summary, err := analysis.Counted(ctx, o.File)
			if err == nil {
				o.Rows = summary.Rows
			}
			return err
		})
		stop()
	}
	if err != nil {
		return err
	}
	sayManaged(t)
	s := t.Sum()
	if !a.json {
		return cmp.Or(a.out.lines(views.TableSummary(a.out.theme, t, &s, a.out.width)...), conflict)
	}
	counted := func(f analysis.Frequency) string { return object{}.text("name", f.Text).int("files", f.Count).String() }
	var bins []string
	for i, files := range s.Sizes {
		bins = append(bins, object{}.known("below", append(dataset.SizeLimits[:], -1)[i]).int("files", files).String())
	}
	o := object{}.raw("format", "null")
	if at := slices.IndexFunc(t.Members, func(m *dataset.Member) bool { return m.Err == nil && m.Format.Name == s.Formats[0].Text }); at >= 0 {
		o = object{}.text("format", t.Members[at].Format.ID)
	}
	o = o.int("size", s.Bytes).known("rows", s.Rows).int("files", int64(s.Files)).int("partitions", int64(s.Partitions)).
		raw("partition_columns", array(t.Keys, fieldJSON)).int("schemas", int64(len(t.Variants))).raw("formats", array(s.Formats, counted)).
		raw("writers", array(s.Writers, counted)).raw("codecs", array(s.Codecs, counted)).raw("file_sizes", "["+strings.Join(bins, ",")+"]").
		given("small_files", s.SmallFiles).given("managed", t.Manager).raw("bad_files", badFilesJSON(t))
	return cmp.Or(a.out.text(o.String()), conflict)
}

func badFilesJSON(t *dataset.Table) string {
	return array(t.Failed(), func(m *dataset.Member) string {
		return object{}.text("file", m.Name).text("error", m.Err.Error()).String()
	})
}

func (a *app) schemaTable(ctx context.Context, t *dataset.Table, notation string) error {
	conflict, err := survey(ctx, t, false)
	if err != nil || t.Variants == nil {
		return err
	}
	switch {
	case notation == "native":
		return usagef("only one file has a native schema; name one")
	case notation == "hive" && conflict == nil:
		stored := &table.Field{Kind: table.Struct, Children: t.Schema.Children[:len(t.Schema.Children)-len(t.Keys)]}
		return a.printCreateTable(t.Name, stored, t.Keys, t.Variants[0].Members[0].Format)
	case notation == "hive":
		return conflict
	case a.json:
		o := object{}
		if conflict == nil {
			o = o.raw("columns", array(t.Schema.Children, fieldJSON))
		}
		return cmp.Or(a.out.text(o.raw("schemas", array(t.Variants, func(v *dataset.Variant) string {
			return object{}.raw("columns", array(v.Schema.Children, fieldJSON)).raw("changes", array(analysis.CompareSchemas(t.Variants[0].Schema, v.Schema), changeJSON)).
				raw("files", array(v.Members, func(m *dataset.Member) string { return table.Quote(m.Name) })).String()
		})).String()), conflict)
	}
	lines := a.schemaLines(t.Variants[0].Schema)
	if conflict == nil {
		lines = a.schemaLines(t.Schema)
	}
	return cmp.Or(a.out.lines(views.Paragraphs(lines, views.Variants(a.out.theme, t.Variants, a.out.width))...), conflict)
}

// statsTable prints a line for each column or, if one is named, for each file.
func (a *app) statsTable(ctx context.Context, t *dataset.Table, column string) error {
	if conflict, err := survey(ctx, t, true); conflict != nil || err != nil {
		return cmp.Or(conflict, err)
	}
	sayManaged(t)
	var lines []dataset.Statistics
	for path, field := range t.Schema.Leaves() {
		lines = append(lines, dataset.Statistics{Name: path, Type: field.TypeName()})
	}
	key, picked := "column", slices.IndexFunc(lines, func(s dataset.Statistics) bool {
		return s.Name == column || strings.ReplaceAll(s.Name, "[]", "") == column
	})
	if column != "" && picked < 0 {
		return &table.UnknownColumn{Name: column, Schema: t.Schema}
	} else if column != "" {
		key, lines = "file", nil
	}
	ctx, stop := showProgress(ctx, "reading the statistics")
	err := dataset.Each(ctx, t, t.Members, func(ctx context.Context, o dataset.Opened, send func([]dataset.Statistics) bool) error {
		all, err := t.Statistics(ctx, o)
		if column != "" && all != nil {
			all[picked].Name, all = o.Name, all[picked:picked+1]
		}
		send(all)
		return err
	}, func(all []dataset.Statistics) error {
		for i := 0; i < len(all) && column == ""; i++ {
			lines[i].Add(all[i])
		}
		if column != "" {
			lines = append(lines, all...)
		}
		return nil
	})
	if stop(); err != nil {
		return err
	}
	if a.json {
		return a.out.text(object{}.raw(key+"s", array(lines, func(s dataset.Statistics) string {
			least, greatest := "null", "null"
			if s.Least.Field != nil {
				least, greatest = s.Least.Field.Spell(s.Least.Value, table.Style{}), s.Greatest.Field.Spell(s.Greatest.Value, table.Style{})
			}
			return object{}.text(key, s.Name).given("type", s.Type).int("rows", s.Rows).known("nulls", s.Nulls).raw("min", least).raw("max", greatest).given("doubt", s.Doubt).String()
		})).String())
	}
	th := a.out.theme
	rows := [][]views.Line{views.Headings(th, key, "rows", "nulls", "min", "max", "")}
	for _, s := range lines {
		row := []views.Line{views.Ink(th.Name, s.Name), views.Ink(th.Text, text.Number(s.Rows)), views.Known(th, s.Nulls), {}, {}, views.Ink(th.Muted, s.Doubt)}
		if s.Least.Field != nil {
			row[3], row[4] = views.Bound(th, s.Least.Field, s.Least.Value, s.Doubt), views.Bound(th, s.Greatest.Field, s.Greatest.Value, s.Doubt)
		}
		rows = append(rows, row)
	}
	return a.out.lines(views.Grid([]views.Column{{Least: 16}, {Right: true, Drop: 1}, {Right: true}, {Least: 20}, {Least: 20}, {Least: 24, Drop: 2}}, rows, a.out.width)...)
}
