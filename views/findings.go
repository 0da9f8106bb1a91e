package views

import (
	"slices"
	"strings"

	"strata/internal/analysis"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
	"strata/theme"
)

// Severity marks a finding as an error, a warning or a note.
func Severity(t *theme.Theme, s table.Severity, words string) Line {
	return Ink([...]theme.Ink{t.Error, t.Mark, t.Muted}[s], [...]string{theme.Broken, theme.Warned, theme.Noted}[s]+words)
}

// Verdict sums a report up in a line.
func Verdict(t *theme.Theme, r *analysis.Report) Line {
	var counts []string
	for severity := table.Error; severity <= table.Note; severity++ {
		if count := r.Count(severity); count > 0 {
			counts = append(counts, text.Count(count, severity.String()))
		}
	}
	line, rows := Ink(t.Good, theme.Sound+" sound"), text.Count(r.Rows, "row")
	switch failed := r.Count(table.Error) > 0; {
	case slices.ContainsFunc(r.Findings, func(f analysis.Folded) bool { return f.Severity == table.Error && !f.Code.Unread() }):
		line = Severity(t, table.Error, " "+strings.Join(counts, ", "))
	case failed && r.Proofs() == nil:
		return Severity(t, table.Warning, " could not be read")
	case failed:
		return Severity(t, table.Warning, " not all could be read").Add(t.Faint, theme.Dot).Add(t.Text, "no damage in the rest")
	case counts != nil:
		line = line.Add(t.Text, ", with "+strings.Join(counts, " and "))
	}
	switch {
	case r.Lost > 0 && r.Uncounted:
		rows += " whole; " + text.Number(r.Lost) + " and an unknown number more lost"
	case r.Lost > 0:
		rows += " whole, " + text.Number(r.Lost) + " lost"
	case r.Uncounted:
		rows += " whole, an unknown number lost"
	}
	return line.Add(t.Faint, theme.Dot).Add(t.Text, rows)
}

// rowRanges spells ranges of rows, of which there may be more.
func rowRanges(ranges []layout.Rows, more bool) string {
	const most = 6
	var parts []string
	for _, rows := range ranges[:min(len(ranges), most)] {
		parts = append(parts, strings.Fields(rows.String())[1])
	}
	if more || len(ranges) > most {
		return strings.Join(parts, ", ") + " and more"
	}
	return strings.Join(parts, ", ")
}

// FindingTitle names a finding and its repeats.
func FindingTitle(t *theme.Theme, f *analysis.Folded) Line {
	line := Severity(t, f.Severity, " "+string(f.Code))
	if f.Column != "" {
		line = line.Add(t.Muted, " in ").Add(t.Name, f.Column)
	}
	if f.Times > 1 {
		line = line.Add(t.Muted, ", "+text.Count(f.Times, "time"))
	}
	return line
}

// Finding draws all that is known of a finding, below its title.
func Finding(t *theme.Theme, f *analysis.Folded, width int) []Line {
	where := func(f *table.Finding) string { return layout.PrintablePath(f.Path) + ", byte " + text.Number(f.Offset) }
	facts := []layout.Fact{{Label: "where", Text: where(&f.Finding)}}
	add := func(label, value string) {
		if value != "" {
			facts = append(facts, layout.Fact{Label: label, Text: value})
		}
	}
	rows := rowRanges(f.Affected, f.MoreRows)
	if f.Uncounted {
		rows = strings.TrimPrefix(rows+" and an unknown number", " and ")
	}
	add(text.Either(f.Lost || f.Uncounted, "rows lost", "rows"), rows)
	add("expected", f.Expected)
	add("found", f.Found)
	for i, label := 0, "also"; i < len(f.Others); i, label = i+1, "" {
		if other := &f.Others[i]; other.Rows.Count == 1 {
			add(label, other.Message)
		} else {
			add(label, where(other))
		}
	}
	add("what to do", table.Advice()[f.Code])
	return append(Ink(t.Text, f.Message+".").Wrap(width), Facts(t, facts, width)...)
}

// Proofs says what a check verified, and what it could not.
func Proofs(t *theme.Theme, r *analysis.Report, width int) []Line {
	var facts []layout.Fact
	if proofs := r.Proofs(); proofs != nil {
		facts = append(facts, layout.Fact{Label: "verified", Text: strings.Join(proofs, ", ")})
	}
	for i, label := 0, "not verified"; i < len(r.Unverified); i, label = i+1, "" {
		facts = append(facts, layout.Fact{Label: label, Text: r.Unverified[i]})
	}
	return Facts(t, facts, width)
}

// FindingMarks marks where findings lie, for the line below a file map. Those of the picked one stand out.
func FindingMarks(t *theme.Theme, findings []analysis.Folded, picked int, size int64, width int) (line Line) {
	marks := make([]Line, max(width, 0))
	mark := func(f *analysis.Folded, glyph Line) {
		for i := 0; i < len(f.Offsets) && width > 0; i++ {
			marks[scale(max(min(f.Offsets[i], size-1), 0), int64(width), size)] = glyph
		}
	}
	for i := len(findings) - 1; i >= 0; i-- {
		mark(&findings[i], Severity(t, findings[i].Severity, ""))
	}
	if picked < len(findings) {
		mark(&findings[picked], Severity(t, findings[picked].Severity, "").Over(t.Cursor))
	}
	for _, m := range marks {
		line = line.Join(m.Pad(1))
	}
	return line
}
