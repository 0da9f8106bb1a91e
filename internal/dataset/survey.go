package dataset

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"strata/internal/analysis"
	"strata/internal/table"
)

// Variant is a schema, and the files that have it.
type Variant struct {
	Schema  *table.Field
	Members []*Member
}

// Conflict is the error for two files whose types for a column cannot be merged.
type Conflict struct {
	Column       string
	Types, Files [2]string
}

func (c *Conflict) Error() string {
	return fmt.Sprintf("column %q is %s in %s, but %s in %s, and these types cannot be merged", c.Column, c.Types[0], c.Files[0], c.Types[1], c.Files[1])
}

func appendSignature(out []byte, f *table.Field) []byte {
	out = append(append(append(out, f.Name...), 0), f.TypeName()...)
	for _, child := range f.Children {
		out = appendSignature(append(out, 1), child)
	}
	if f.Nullable {
		out = append(out, '?')
	}
	return append(out, 2)
}

// Survey reads some members' metadata, and merges their schemas. With light, text is not scanned for
// columns that turn up late. On a *Conflict, all but Schema is still known.
func (t *Table) Survey(ctx context.Context, members []*Member, light bool) error {
	var mu sync.Mutex
	variants := map[string]*Variant{}
	err := t.Visit(ctx, members, func(ctx context.Context, o Opened) error {
		schema, err := o.look(ctx, light)
		if err != nil || o.Size == 0 {
			return err
		}
		signature := appendSignature(make([]byte, 0, 512), schema)
		mu.Lock()
		defer mu.Unlock()
		if variants[string(signature)] == nil {
			variants[string(signature)] = &Variant{Schema: schema}
		}
		o.variant = variants[string(signature)]
		return nil
	})
	if err != nil {
		return err
	}
	setAsideStrays(members)
	t.Variants, t.Schema = nil, &table.Field{Kind: table.Struct}
	for _, m := range members {
		if v := m.variant; v != nil && m.Err == nil {
			if v.Members = append(v.Members, m); len(v.Members) == 1 {
				t.Variants = append(t.Variants, v)
			}
		}
	}
	return t.mergeSchemas()
}

// Visit works on the members in no order, for work that reads little.
func (t *Table) Visit(ctx context.Context, members []*Member, work func(context.Context, Opened) error) error {
	analysis.Expect(ctx, int64(len(members)))
	quiet := analysis.WithProgress(ctx, new(analysis.Progress))
	var taken atomic.Int64
	var running sync.WaitGroup
	for range t.width() {
		running.Go(func() {
			for at := taken.Add(1) - 1; at < int64(len(members)) && ctx.Err() == nil; at = taken.Add(1) - 1 {
				t.with(ctx, members[at], func(o Opened) error { return work(quiet, o) })
				analysis.Advance(ctx, 1)
			}
		})
	}
	running.Wait()
	return ctx.Err()
}

func (o Opened) look(ctx context.Context, light bool) (*table.Field, error) {
	o.Size, o.Format = o.Source.Size(), o.File.Format()
	schema, err := o.File.Schema()
	if growing, grows := o.File.(table.Growing); grows && !light && err == nil {
		early := len(schema.Children)
		schema, err = growing.SchemaThrough(ctx, -1)
		o.grows = err == nil && len(schema.Children) > early
	}
	if err != nil {
		return nil, err
	}
	summarise := o.File.Summary
	if glancer, glances := o.File.(table.Glancer); glances {
		summarise = glancer.Glance
	}
	summary, err := summarise()
	if err == nil {
		o.Rows, o.Writer, o.Codecs = summary.Rows, summary.Writer, summary.Codecs
	}
	return schema, err
}

// setAsideStrays keeps a README among Parquet files from being read as rows.
func setAsideStrays(members []*Member) {
	counts := map[string]int{}
	for _, m := range members {
		if m.variant != nil && m.Format.Evolution.Rules != "" {
			counts[m.Format.Name]++
		}
	}
	for _, m := range members {
		if m.variant != nil && m.Format.Evolution.Rules == "" && len(counts) > 0 {
			m.Err = fmt.Errorf("is %s, among %s files; a glob leaves it out", m.Format.Name, slices.Min(slices.Collect(maps.Keys(counts))))
		}
	}
}

func (t *Table) mergeSchemas() error {
	for i, v := range t.Variants {
		own := &table.Field{Kind: table.Struct, Children: slices.DeleteFunc(whole(v.Schema).Children, func(f *table.Field) bool { return namesake(t.Keys, f) != nil })}
		if i == 0 {
			t.Schema = own
		}
		merged, conflict := merge(t.Schema, own, "")
		for _, earlier := range t.Variants[:i] {
			if conflict == nil {
				break
			} else if _, c := merge(earlier.Schema, own, ""); c != nil {
				c.Files = [2]string{earlier.Members[0].Name, v.Members[0].Name}
				return c
			}
		}
		if conflict != nil {
			conflict.Files = [2]string{"the files before", v.Members[0].Name}
			return conflict
		}
		t.Schema = merged
	}
	t.Schema.Children = append(t.Schema.Children, t.Keys...)
	return nil
}

// SuspectHeaders reports whether text files share no column's name, as happens when their first rows are taken for headers.
func (t *Table) SuspectHeaders() bool {
	if len(t.Variants) < 2 || !t.Variants[0].Members[0].Format.TakesSchema {
		return false
	}
	return !slices.ContainsFunc(t.Variants[0].Schema.Children, func(f *table.Field) bool { return namesake(t.Variants[1].Schema.Children, f) != nil })
}

// namesake prefers the very name, but takes one that differs in case, as Hive and Spark do.
func namesake(fields []*table.Field, of *table.Field) (found *table.Field) {
	for _, f := range fields {
		if f.Name == of.Name {
			return f
		} else if found == nil && strings.EqualFold(f.Name, of.Name) {
			found = f
		}
	}
	return found
}

// counterparts finds, for each child of one field, that of another of its kind.
func counterparts(of, in *table.Field) []*table.Field {
	if of.Kind != table.Struct || slices.EqualFunc(of.Children, in.Children, func(a, b *table.Field) bool { return a.Name == b.Name }) {
		return in.Children
	}
	found := make([]*table.Field, len(of.Children))
	for i, child := range of.Children {
		if other := namesake(in.Children, child); other != nil && namesake(of.Children, other) == child {
			found[i] = other
		}
	}
	return found
}

// merge returns a copy of a field that can hold the values of another too.
func merge(a, b *table.Field, path string) (*table.Field, *Conflict) {
	merged := *a
	isInteger := func(f *table.Field) bool { return f.Kind == table.Int || f.Kind == table.Uint && f.Bits < 64 }
	switch merged.Nullable = a.Nullable || b.Nullable; {
	case b.Kind == table.Null:
		return &merged, nil
	case a.Kind == table.Null:
		merged = *b
		merged.Name, merged.Nullable = a.Name, true
		return &merged, nil
	case a.Kind != b.Kind && isInteger(a) && isInteger(b):
		merged.Kind, merged.Bits = table.Int, 64
	case a.Kind != b.Kind || a.Kind != table.Struct && len(a.Children) != len(b.Children):
		return nil, &Conflict{Column: path, Types: [2]string{a.TypeName(), b.TypeName()}}
	case a.TypeName() != b.TypeName():
		merged.Bits, merged.Unit, merged.Scale, merged.Alias, merged.Length = max(a.Bits, b.Bits), max(a.Unit, b.Unit), max(a.Scale, b.Scale), "", 0
		merged.Precision = max(a.Precision-a.Scale, b.Precision-b.Scale) + merged.Scale
	}
	optional := func(f *table.Field) *table.Field {
		copied := *f
		copied.Nullable = true
		return &copied
	}
	matched := counterparts(a, b)
	merged.Children = make([]*table.Field, len(a.Children))
	for i, child := range a.Children {
		var conflict *Conflict
		if matched[i] == nil {
			merged.Children[i] = optional(child)
		} else if merged.Children[i], conflict = merge(child, matched[i], a.PathTo(path, child)); conflict != nil {
			return nil, conflict
		}
	}
	for _, child := range b.Children {
		if !slices.Contains(matched, child) {
			merged.Children = append(merged.Children, optional(child))
		}
	}
	merged.Caveat = cmp.Or(a.Caveat, b.Caveat)
	return &merged, nil
}

// whole forgets how one file stores a field in several columns, as each may do that differently.
func whole(f *table.Field) *table.Field {
	copied := *f
	copied.Apart, copied.Children = nil, nil
	for _, child := range f.Children {
		copied.Children = append(copied.Children, whole(child))
	}
	return &copied
}
