package views

import (
	"fmt"
	"slices"
	"strings"

	"strata/internal/analysis"
	"strata/internal/table"
	"strata/internal/text"
	"strata/theme"
)

// Difference draws how two files differ. They are called A and B, after a line that names them.
func Difference(t *theme.Theme, d *analysis.Difference, names [2]string, formats [2]*table.Format, width int) []Line {
	title := []Line{Ink(t.Accent, "A  ").Add(t.Strong, names[0]), Ink(t.Accent, "B  ").Add(t.Strong, names[1])}
	if d.Identical {
		return Paragraphs(title, []Line{Ink(t.Good, theme.Sound+" The files are the same, byte for byte.")})
	}
	schema := []Line{Ink(t.Good, theme.Sound+" The schemas are the same.")}
	if d.Changes != nil {
		schema = changeLines(t, d.Changes, width)
	}
	return Paragraphs(title, rowDifferenceLines(t, d.Rows, width), schema, readerLines(t, d, width), contrastLines(t, d, width), columnContrastLines(t, d, formats, width))
}

func changeLines(t *theme.Theme, changes []analysis.Change, width int) []Line {
	var rows [][]Line
	for _, c := range changes {
		ink, what := t.Mark, c.From+" → "+c.To
		switch {
		case c.Kind == "added":
			ink, what = t.Good, c.To
		case c.Kind == "dropped":
			ink, what = t.Error, c.From
		case c.How != "":
			what += ", by " + c.How
		}
		rows = append(rows, []Line{Ink(ink, c.Kind), Ink(t.Name, c.Path), Ink(t.Text, what)})
	}
	return Grid([]Column{{}, {Least: 16}, {Least: 20}}, rows, width)
}

func readerLines(t *theme.Theme, d *analysis.Difference, width int) (lines []Line) {
	if d.Rules == "" || d.Changes == nil && d.Obstacles[0] == nil && d.Obstacles[1] == nil {
		return nil
	}
	for _, side := range []int{1, 0} {
		reader, file := "AB"[side:side+1], "BA"[side:side+1]
		if d.Obstacles[side] == nil {
			lines = append(lines, Ink(t.Good, theme.Sound).Add(t.Text, " "+reader+"'s reader can read "+file+"."))
			continue
		}
		said := fmt.Sprintf(" %s's reader cannot read %s: %s.", reader, file, strings.Join(d.Obstacles[side], "; "))
		lines = append(lines, Ink(t.Error, theme.Broken).Add(t.Text, said).Wrap(width)...)
	}
	return append(lines, Ink(t.Muted, "The rules are "+d.Rules+".").Wrap(width)...)
}

func contrastLines(t *theme.Theme, d *analysis.Difference, width int) []Line {
	if d.Facts == nil {
		return nil
	}
	rows := [][]Line{Headings(t, "", "A", "B")}
	for _, c := range d.Facts {
		row := []Line{Ink(t.Muted, c.Name), Ink(t.Text, c.Values[0]), Ink(t.Mark, c.Values[1])}
		if c.Values[0] == c.Values[1] {
			row[2] = Ink(t.Faint, "the same")
		}
		rows = append(rows, row)
	}
	return Grid([]Column{{}, {Least: 20}, {Least: 20}}, rows, width)
}

func columnContrastLines(t *theme.Theme, d *analysis.Difference, formats [2]*table.Format, width int) []Line {
	rows := [][]Line{Headings(t, "column", "A", "B", "change", "encoding")}
	for _, c := range d.Columns {
		row := []Line{Ink(t.Name, c.Name), {}, {}, {}, {}}
		var encodings []string
		for side, bytes := range c.Bytes {
			if bytes >= 0 {
				row[1+side] = Ink(t.Text, text.Size(bytes))
			}
			if c.Encodings[side] != nil {
				encodings = append(encodings, Encodings(formats[side], c.Encodings[side], true))
			}
		}
		if c.Bytes[0] > 0 && c.Bytes[1] >= 0 && c.Bytes[0] != c.Bytes[1] {
			row[3] = change(t, c.Bytes[0], c.Bytes[1])
		}
		encodings = slices.Compact(encodings)
		if row[4] = Ink(t.Muted, strings.Join(encodings, " → ")); c.Bytes[0] != c.Bytes[1] || len(encodings) > 1 {
			rows = append(rows, row)
		}
	}
	if len(rows) == 1 {
		return nil
	}
	if !slices.ContainsFunc(rows[1:], func(row []Line) bool { return row[4].Width() > 0 }) {
		rows[0][4] = Line{}
	}
	return Grid([]Column{{Least: 16}, {Right: true}, {Right: true}, {Right: true}, {Least: 12, Drop: 1}}, rows, width)
}

func rowDifferenceLines(t *theme.Theme, d *analysis.RowDifference, width int) (lines []Line) {
	if d == nil {
		return nil
	}
	shared := min(d.Rows[0], d.Rows[1])
	verdict := Ink(t.Good, theme.Sound+" No difference in "+text.Count(shared, "row")+".")
	if d.Differing > 0 {
		verdict = Ink(t.Error, theme.Broken+" Rows that differ: "+text.Number(d.Differing)+" of "+text.Number(shared)+".")
	} else if d.Unmatched != nil || d.Rows[0] != d.Rows[1] {
		verdict = Ink(t.Mark, theme.Warned+" What both have is the same, in "+text.Count(shared, "row")+".")
	}
	for side, rows := range d.Rows {
		if rows > shared {
			verdict = verdict.Add(t.Mark, " "+"AB"[side:side+1]+" has "+text.Count(rows-shared, "more row")+".")
		}
	}
	if d.Unmatched != nil {
		verdict = verdict.Add(t.Mark, " Only one file has "+text.Brief(strings.Join(d.Unmatched, ", "), 200)+".")
	}
	rows := [][]Line{Headings(t, "row", "column", "A", "B")}
	for _, c := range d.First {
		rows = append(rows, []Line{Ink(t.Muted, text.Number(c.Row)), Ink(t.Name, c.Column), Cell(t, c.Values[0]).Cut(200), Cell(t, c.Values[1]).Cut(200)})
	}
	if lines = verdict.Wrap(width); d.First == nil {
		return lines
	}
	return append(lines, Grid([]Column{{Right: true}, {Least: 12}, {Least: 24}, {Least: 24}}, rows, width)...)
}
