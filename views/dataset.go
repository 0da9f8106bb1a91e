package views

import (
	"fmt"
	"slices"
	"strings"

	"strata/internal/analysis"
	"strata/internal/dataset"
	"strata/internal/text"
	"strata/layout"
	"strata/theme"
)

// TableSummary sums up many files.
func TableSummary(t *theme.Theme, d *dataset.Table, s *dataset.Totals, width int) []Line {
	parts := []string{text.Count(s.Files, "file"), text.Size(s.Bytes)}
	if s.Rows >= 0 {
		parts = append(parts, text.Count(s.Rows, "row"))
	}
	var facts []layout.Fact
	list := func(label string, counts []analysis.Frequency) {
		const most = 5
		for i, f := range counts[:min(len(counts), most)] {
			if facts = append(facts, layout.Fact{Label: label, Text: f.Text}); f.Count != int64(s.Files) {
				facts[len(facts)-1].Text += " (" + text.Count(f.Count, "file") + ")"
			}
			if label = ""; i == most-1 && len(counts) > most {
				facts[len(facts)-1].Text += ", and " + text.Number(len(counts)-most) + " more"
			}
		}
	}
	list("format", s.Formats)
	list("writer", s.Writers)
	list("codec", s.Codecs)
	var keys []string
	for _, key := range d.Keys {
		keys = append(keys, key.Name+" ("+key.TypeName()+")")
	}
	if keys != nil {
		facts = append(facts, layout.Fact{Label: "partitions", Text: text.Number(s.Partitions) + ", by " + strings.Join(keys, ", ")})
	}
	if facts = append(facts, layout.Fact{Label: "schemas", Text: text.Number(len(d.Variants))}); len(d.Variants) > 1 {
		facts[len(facts)-1].Text += "; strata schema shows how they differ"
	}
	if s.Rows < 0 {
		facts = append(facts, layout.Fact{Label: "rows", Text: "not stored: --count scans for them"})
	}
	var warning []Line
	if s.SmallFiles != "" {
		warning = Ink(t.Mark, theme.Warned+" Small files: ").Add(t.Text, s.SmallFiles+".").Wrap(width)
	}
	return Paragraphs(Ink(t.Strong, d.Name).Add(t.Text, "  "+strings.Join(parts, theme.Dot)).Wrap(width), Facts(t, facts, width), sizeHistogram(t, s, width), warning)
}

func sizeHistogram(t *theme.Theme, s *dataset.Totals, width int) []Line {
	rows, most := [][]Line{Headings(t, "size", "files", "")}, max(slices.Max(s.Sizes[:]), 1)
	for i, files := range s.Sizes {
		if slices.Max(s.Sizes[:i+1]) == 0 || slices.Max(s.Sizes[i:]) == 0 {
			continue
		}
		label := "from " + text.Size(dataset.SizeLimits[max(i-1, 0)])
		if i < len(dataset.SizeLimits) {
			label = "under " + text.Size(dataset.SizeLimits[i])
		}
		rows = append(rows, []Line{Ink(t.Text, label), Ink(t.Text, text.Number(files)), Ink(t.Accent, theme.Bar(float64(files)/float64(most), 40))})
	}
	return Grid([]Column{{}, {Right: true}, {Least: 8}}, rows, width)
}

// Variants says which files have each schema, and how each differs from the first.
func Variants(t *theme.Theme, variants []*dataset.Variant, width int) (lines []Line) {
	const mostNamed = 3
	if len(variants) == 1 {
		return []Line{Ink(t.Muted, "Every file has this schema.")}
	}
	for i, v := range variants {
		var names []string
		for _, m := range v.Members[:min(len(v.Members), mostNamed)] {
			names = append(names, m.Name)
		}
		if len(v.Members) > mostNamed {
			names = append(names, "and "+text.Number(len(v.Members)-mostNamed)+" more")
		}
		block := Ink(t.Strong, fmt.Sprint("Schema ", i+1)).Add(t.Text, ", in "+text.Count(len(v.Members), "file")+": ").Add(t.Muted, strings.Join(names, ", ")).Wrap(width)
		if i > 0 {
			block = append(block, changeLines(t, analysis.CompareSchemas(variants[0].Schema, v.Schema), width)...)
		}
		lines = Paragraphs(lines, block)
	}
	return lines
}
