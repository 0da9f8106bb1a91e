package learn

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"strata/internal/analysis"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// figure reads what stands in a text for {name argument...}.
type figure struct {
	takes string
	read  func(l *loader, args []string) (string, error)
}

// ofNodes makes a figure whose arguments are all places.
func ofNodes(takes string, read func(n []*layout.Node) (string, error)) figure {
	return figure{takes, func(l *loader, args []string) (_ string, err error) {
		nodes := make([]*layout.Node, len(args))
		for i, place := range args {
			if nodes[i], err = l.node(place); err != nil {
				return "", err
			}
		}
		return read(nodes)
	}}
}

func ofNode(read func(n *layout.Node) string) figure {
	return ofNodes("PLACE", func(n []*layout.Node) (string, error) { return read(n[0]), nil })
}

func ofSummary(read func(s *table.Summary) string) figure {
	return figure{"", func(l *loader, _ []string) (string, error) {
		file, err := l.file("")
		if err != nil {
			return "", err
		}
		summary, err := analysis.Counted(l.ctx, file)
		if err != nil {
			return "", err
		}
		return read(summary), nil
	}}
}

func ofReport(read func(r *analysis.Report) int64) figure {
	return figure{"", func(l *loader, _ []string) (string, error) {
		file, err := l.file("")
		if err != nil {
			return "", err
		}
		report, err := analysis.Check(l.ctx, l.sources[file], file, nil)
		if err != nil {
			return "", err
		}
		return text.Number(read(report)), nil
	}}
}

func ofPlan(read func(p *analysis.Plan) string) figure {
	return figure{"", func(l *loader, _ []string) (string, error) {
		plan, err := l.plan()
		if err != nil {
			return "", err
		}
		return read(plan), nil
	}}
}

func figures() map[string]figure {
	return map[string]figure{
		"size":    ofNode(func(n *layout.Node) string { return spokenSize(n.Span.Length()) }),
		"bytes":   ofNode(func(n *layout.Node) string { return text.Number(n.Span.Length()) }),
		"bits":    ofNode(func(n *layout.Node) string { return text.Number(n.Span.Bits()) }),
		"offset":  ofNode(func(n *layout.Node) string { return text.Number(n.Span.Offset()) }),
		"value":   ofNode(func(n *layout.Node) string { return spoken(n.Value) }),
		"summary": ofNode((*layout.Node).Gist),
		"percent": ofNodes("PLACE PLACE", func(n []*layout.Node) (string, error) {
			return text.Percent(n[0].Span.Length(), n[1].Span.Length()), nil
		}),
		"times": ofNodes("PLACE PLACE", func(n []*layout.Node) (string, error) {
			return fmt.Sprintf("%.1f", float64(n[0].Span.Length())/float64(max(n[1].Span.Length(), 1))), nil
		}),
		"count": {"PLACE KIND", (*loader).count},
		"held": ofNodes("PLACE", func(n []*layout.Node) (string, error) {
			rows, err := n[0].FindRows()
			return text.Number(rows.Count), err
		}),
		"first": ofNodes("PLACE", func(n []*layout.Node) (string, error) {
			rows, err := n[0].FindRows()
			return text.Number(rows.First), err
		}),
		"rows":    ofSummary(func(s *table.Summary) string { return text.Number(s.Rows) }),
		"units":   ofSummary(func(s *table.Summary) string { return text.Number(s.Units) }),
		"reads":   {"NAME NAME", (*loader).reads},
		"scanned": ofPlan(func(p *analysis.Plan) string { return text.Number(p.RowsRead) }),
		"fetched": ofPlan(func(p *analysis.Plan) string { return text.Percent(p.BytesRead, p.Bytes) }),
		"whole":   ofReport(func(r *analysis.Report) int64 { return r.Rows }),
		"lost":    ofReport(func(r *analysis.Report) int64 { return r.Lost }),
		"cell": {"ROW COLUMN", func(l *loader, args []string) (string, error) {
			found, err := l.locate(args[0], args[1])
			if err != nil {
				return "", err
			}
			return spoken(found.Value), nil
		}},
		"step":  {"ROW COLUMN ROLE", (*loader).stepValue},
		"cells": {"COLUMN ROW COUNT", (*loader).cells},
		"read": {"FILE COLUMN", func(l *loader, args []string) (string, error) {
			c, err := l.compared(args[0], args[1])
			return spokenSize(c.Read), err
		}},
		"encodes": {"ENCODING VALUES", func(l *loader, args []string) (string, error) { return l.encodedSize(args[0], args[1]) }},
		"encoded": {"ENCODING", func(l *loader, args []string) (string, error) { return l.encodedSize(args[0], l.step.Values) }},
		"change": ofNodes("PLACE PLACE", func(n []*layout.Node) (string, error) {
			return []string{"smaller", "the same", "larger"}[1+cmp.Compare(n[1].Span.Length(), n[0].Span.Length())], nil
		}),
	}
}

// reads says whether one file's reader can read another.
func (l *loader) reads(names []string) (string, error) {
	reader, readerErr := l.file(names[0])
	written, err := l.file(names[1])
	if err = cmp.Or(readerErr, err); err != nil {
		return "", err
	}
	d, err := analysis.Diff(l.ctx, [2]table.File{reader, written}, analysis.OfSchemas)
	if err != nil {
		return "", err
	}
	return text.Either(d.Obstacles[0] == nil, "yes", "no"), nil
}

func (l *loader) encodedSize(encoding, values string) (string, error) {
	s, err := l.specimen(encoding, values)
	if err != nil {
		return "", err
	}
	return text.Number(len(s.Bytes)), nil
}

// count is how many of a node's children are of a kind.
func (l *loader) count(args []string) (string, error) {
	n, err := l.node(args[0])
	if err != nil {
		return "", err
	}
	count := 0
	for child, err := range n.Children() {
		if err != nil {
			return "", err
		} else if child.Kind == args[1] {
			count++
		}
	}
	if count == 0 {
		return "", fmt.Errorf("%s has no child of kind %q; strata tree --json shows the kinds", n.Path(), args[1])
	}
	return text.Number(count), nil
}

func spokenSize(bytes int64) string {
	if bytes < 1024 {
		return text.Count(bytes, "byte")
	}
	return text.Size(bytes)
}

// spoken spells a JSON value for a sentence.
func spoken(value string) string {
	if bare, err := strconv.Unquote(value); err == nil {
		return bare
	}
	if n, err := strconv.ParseInt(value, 10, 64); err == nil {
		return text.Number(n)
	}
	return value
}

// fill replaces the figures in a text. Braces that start with no word, such as JSON's, stay.
func (l *loader) fill(written string) (filled string, err error) {
	return regexp.MustCompile(`\{[a-z]+( [^{}]*\}?|\})`).ReplaceAllStringFunc(written, func(braced string) string {
		if !strings.HasSuffix(braced, "}") {
			err = cmp.Or(err, fmt.Errorf("the figure %q is never closed", strings.Fields(braced)[0]))
			return ""
		}
		words := strings.Fields(braced[1 : len(braced)-1])
		f, known := figures()[words[0]]
		if !known {
			err = cmp.Or(err, oneOf("figure", words[0], slices.Sorted(maps.Keys(figures()))))
			return ""
		}
		if len(words)-1 != len(strings.Fields(f.takes)) {
			err = cmp.Or(err, fmt.Errorf("%s should be {%s}", braced, strings.TrimSpace(words[0]+" "+f.takes)))
			return ""
		}
		value, failure := f.read(l, words[1:])
		if failure != nil {
			err = cmp.Or(err, fmt.Errorf("%s: %w", braced, failure))
		}
		return value
	}), err
}

func (l *loader) locate(row, column string) (*analysis.Located, error) {
	file, fileErr := l.file("")
	number, err := text.ParseNumber(row)
	if err = cmp.Or(fileErr, err); err != nil {
		return nil, err
	}
	_, path, err := l.column(file, column)
	if err != nil {
		return nil, err
	}
	return analysis.Locate(l.ctx, file, number, path)
}

// stepValue is the number that the first step of a role reads on the way to a value.
func (l *loader) stepValue(args []string) (string, error) {
	found, err := l.locate(args[0], args[1])
	if err != nil {
		return "", err
	}
	var roles []string
	for _, step := range found.Steps {
		if roles = append(roles, step.Role); step.Role == args[2] {
			return spoken(step.Node.Value), nil
		}
	}
	return "", oneOf("step", args[2], roles)
}

// cells spells consecutive values of a column for the playground, with repeats folded.
func (l *loader) cells(args []string) (string, error) {
	file, fileErr := l.file("")
	first, firstErr := text.ParseNumber(args[1])
	count, err := text.ParseNumber(args[2])
	if err = cmp.Or(fileErr, firstErr, err); err != nil {
		return "", err
	}
	_, path, err := l.column(file, args[0])
	if err != nil {
		return "", err
	}
	var values, words []string
	request := table.Request{Fields: []*table.Field{table.Narrow(path)}, First: first, Count: count}
	err = analysis.Pages(l.ctx, file, request, table.Base64, 0, func(page analysis.Page) error {
		for _, row := range page.Rows {
			if cell := row[0]; strings.ContainsAny(cell.Text, " ,\"*\t\r\n") {
				values = append(values, strconv.Quote(cell.Text))
			} else if !cell.Null {
				values = append(values, cell.Text)
			}
		}
		return nil
	})
	for len(values) > 0 {
		word, times := values[0], 1
		for times < len(values) && values[times] == word {
			times++
		}
		if values = values[times:]; times > 1 {
			word += "*" + strconv.Itoa(times)
		}
		words = append(words, word)
	}
	return strings.Join(words, " "), err
}
