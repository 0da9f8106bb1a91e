package views

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"strata/internal/analysis"
	"strata/internal/predicate"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
	"strata/theme"
)

// PlanTotals says how much a plan reads.
func PlanTotals(t *theme.Theme, p *analysis.Plan) Line {
	line := Ink(t.Text, "reads ").Add(t.Strong, text.Size(p.BytesRead)).Add(t.Text, " of "+text.Size(p.Bytes)).Add(t.Muted, " ("+text.Percent(p.BytesRead, p.Bytes)+")")
	if p.Rows < 0 {
		return line
	}
	return line.Add(t.Text, " and ").Add(t.Strong, text.Number(p.RowsRead)).Add(t.Text, " of "+text.Count(p.Rows, "row")).Add(t.Muted, " ("+text.Percent(p.RowsRead, p.Rows)+")")
}

// PlanNotes says what the choice of columns saves, and why no more can be skipped.
func PlanNotes(t *theme.Theme, p *analysis.Plan, width int) (lines []Line) {
	if p.ColumnBytes < p.Bytes {
		lines = Ink(t.Muted, fmt.Sprintf("Leaving out columns saves %s, and leaving out rows %s more.",
			text.Size(p.Bytes-p.ColumnBytes), text.Size(p.ColumnBytes-p.BytesRead))).Wrap(width)
	}
	if p.RowsRead == p.Rows && p.Notes != nil {
		lines = append(lines, Ink(t.Mark, "No rows can be skipped."))
	}
	for _, note := range p.Notes {
		lines = append(lines, Prose(t, t.Muted, note+".").Wrap(width)...)
	}
	return lines
}

// VerdictList draws a plan's verdicts as rows of a grid, with the first tested column's ranges as bars.
type VerdictList struct {
	plan *analysis.Plan
	test *predicate.Test
	axis func(table.Value) float64
}

// VerdictLayout sets the cells of a VerdictList's row.
var VerdictLayout = []Column{{Least: 24}, {Right: true, Drop: 2}, {Drop: 1}, {}, {Least: 16}}

// NewVerdictList takes a plan and its predicate, which may be nil.
func NewVerdictList(plan *analysis.Plan, p *predicate.Predicate) *VerdictList {
	l := &VerdictList{plan: plan}
	var extents []table.Extent
	for i := range plan.Verdicts {
		if e := plan.Verdicts[i].Bounds; e.Bounds != nil {
			extents = append(extents, e)
		}
	}
	if extents != nil {
		l.test = p.Tests[0]
		l.axis = analysis.Axis(l.test.Field, extents)
	}
	return l
}

func barWidth(width int) int { return min(max(cmp.Or(width, 120)/3-18, 8), 40) }

// Headings heads the cells.
func (l *VerdictList) Headings(t *theme.Theme, width int) []Line {
	cells := Headings(t, "", "rows", "", "verdict", "why")
	if l.test != nil {
		cells[2] = Ink(t.Column(l.test.Leaf), l.test.Name).Cut(barWidth(width))
	}
	return cells
}

// Row draws one verdict. What is skipped is dim.
func (l *VerdictList) Row(t *theme.Theme, number, width int) []Line {
	v := &l.plan.Verdicts[number]
	ink, verdict := t.Muted, Ink(t.Good, "skip").Add(t.Muted, ": "+v.By.String())
	if v.Read {
		ink, verdict = t.Text, Ink(t.Mark, "read")
	}
	cells := []Line{Ink(ink, strings.TrimSpace(v.File+" "+v.Name)), {}, {}, verdict, Ink(ink, v.Reason)}
	if number > 0 && l.plan.Verdicts[number-1].Unit == v.Unit && l.plan.Verdicts[number-1].File == v.File {
		cells[0] = Line{}
	}
	if v.Rows.Count > 0 {
		cells[1] = Ink(ink, rowRanges([]layout.Rows{v.Rows}, false))
	}
	if l.test != nil && v.Read {
		cells[2] = rangeBar(t, Ink(t.Column(l.test.Leaf), theme.Range), l.axis, &v.Bounds, barWidth(width))
	} else if l.test != nil {
		cells[2] = rangeBar(t, Ink(t.Faint, theme.Skipped), l.axis, &v.Bounds, barWidth(width))
	}
	return cells
}

// Mistake shows a clause with a pointer below the place of an error, if that has one.
func Mistake(t *theme.Theme, err error) []Line {
	mistake, placed := errors.AsType[*predicate.Error](err)
	if !placed {
		return nil
	}
	return []Line{Ink(t.Text, mistake.Text), Line{}.Space(Ink("", mistake.Text[:mistake.At]).Width()).Add(t.Error, "^")}
}
