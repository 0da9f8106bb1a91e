package orc

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// Sizes and encodings are only in the stripes' own footers. Past this many, a sample stands for all.
const mostStripesSummed = 1024

func (f *file) Glance() (*table.Summary, error) {
	ft, err := f.footer()
	if err != nil {
		return nil, err
	}
	return &table.Summary{
		Version: f.script.versionName(), Writer: f.writerName(ft), Rows: ft.rows, Units: len(ft.stripes), Metadata: ft.properties,
		Codecs: []string{f.script.codecName()}, MetadataBytes: f.source.Size() - f.script.encryptedStats.offset,
	}, nil
}

func (f *file) Summary() (*table.Summary, error) {
	s, err := f.Glance()
	if err != nil {
		return nil, err
	}
	ft, _ := f.footer()
	s.Columns = slices.Grow(s.Columns, len(ft.leaves))
	for _, c := range ft.leaves {
		column := table.ColumnSummary{Path: c.shown.Name, Field: c.field, Codecs: s.Codecs, Encoded: -1}
		column.Values, column.Nulls = countNulls(c, ft.rows, ft.fileStatistics(c))
		s.Columns = append(s.Columns, column)
	}
	if f.script.codec != codecNone {
		s.Facts = append(s.Facts, layout.Fact{Label: "chunks", Text: "up to " + text.Size(f.script.blockSize) + " before compression"})
	}
	if err := f.sumStripes(ft, s); err != nil {
		return nil, err
	}
	if ft.calendar == calendarHybrid {
		s.Facts = append(s.Facts, layout.Fact{Label: "calendar", Text: "hybrid Julian; old dates are shown as the writer meant them"})
	}
	if ft.transactional {
		events, err := f.countEvents(ft)
		if source.Transient(err) {
			return nil, err
		} else if err != nil {
			events = "they cannot be counted: " + err.Error()
		}
		s.Facts = append(s.Facts, layout.Fact{Label: "ACID events", Text: events})
	}
	s.Notes = append(s.Notes, f.notes(ft)...)
	return s, nil
}

func (s *postscript) versionName() string {
	if len(s.version) == 0 {
		return "0.11"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(s.version), "[]"), " ", ".")
}

func (f *file) writerName(ft *footer) string {
	name := strings.TrimSpace(text.EnumName(writerNames, ft.writer) + " " + ft.software)
	if version := f.script.writerVersion; ft.writer == writerJava && version >= 0 && version < int64(len(javaVersions)) {
		return fmt.Sprintf("%s (writer version %d, %s)", name, version, javaVersions[version])
	}
	return fmt.Sprintf("%s (writer version %d)", name, f.script.writerVersion)
}

// countNulls works out a column's slots and nulls over some rows, or -1 for nulls that the statistics do not tell.
// A value below a null struct counts as null, as it does to a query.
func countNulls(c *column, rows int64, stats *statistics) (slots, nulls int64) {
	if !stats.gathered(rows) {
		return rows, -1
	}
	for above := c.parent; above != nil; above = above.parent {
		if above.kind == typeStruct {
			continue
		}
		// Java's counts of children are wrong, so within a list only the absence of nulls is known.
		if stats.hasNull != nil && !*stats.hasNull {
			return stats.values, 0
		}
		return stats.values, -1
	}
	return rows, max(rows-stats.values, -1)
}

func (f *file) sumStripes(ft *footer, summary *table.Summary) error {
	step := len(ft.stripes)/mostStripesSummed + 1
	if f.source.Remote() && f.source.Size() > source.RemoteBlock {
		step = max(len(ft.stripes), 1) // the last stripe's footer has come with the tail
	}
	zones, blooms, hasIndex := map[string]bool{}, map[int]bool{}, false
	var sampled, all int64
	for number := range ft.stripes {
		if all += ft.stripes[number].whole().length; (len(ft.stripes)-1-number)%step != 0 {
			continue
		}
		s, err := f.readStripe(ft, number)
		if source.Transient(err) {
			return err
		} else if err != nil {
			summary.Notes = append(summary.Notes[:0], "sizes leave out damaged stripes, such as "+err.Error())
			continue
		}
		sampled, zones[s.zone] = sampled+s.whole().length, true
		for _, st := range s.streams {
			if c := s.column(st.column); c != nil && c.shown.Number < len(ft.leaves) {
				summary.Columns[c.shown.Number].Stored += st.length
			}
			if hasIndex = hasIndex || st.kind == streamRowIndex; st.kind == streamBloom || st.kind == streamBloomUTF8 {
				blooms[st.column] = true
			}
		}
		for i, c := range ft.leaves {
			if name, column := s.encodings[c.id].kind.String(), &summary.Columns[i]; !slices.Contains(column.Encodings, name) {
				column.Encodings = append(column.Encodings, name)
			}
		}
	}
	if step > 1 && sampled > 0 {
		for i := range summary.Columns {
			summary.Columns[i].Stored = int64(float64(summary.Columns[i].Stored) * float64(all) / float64(sampled))
		}
		summary.Notes = append(summary.Notes, fmt.Sprintf("column sizes are estimated from one stripe in %d", step))
	}
	indexes := []string{"statistics"}
	if hasIndex {
		indexes = append(indexes, "a row index every "+text.Count(ft.stride, "row"))
	}
	if len(blooms) > 0 {
		indexes = append(indexes, "bloom filters ("+text.Count(len(blooms), "column")+")")
	}
	summary.Facts = append(summary.Facts, layout.Fact{Label: "indexes", Text: strings.Join(indexes, ", ")})
	if delete(zones, ""); len(zones) > 0 {
		summary.Facts = append(summary.Facts, layout.Fact{Label: "time zone", Text: strings.Join(slices.Sorted(maps.Keys(zones)), ", ")})
	}
	return nil
}

// column returns the column of an id, or nil if the schema has none.
func (s *stripe) column(id int) *column { return s.tail.column(id) }

func (ft *footer) column(id int) *column {
	if id < 0 || id >= len(ft.columns) || ft.columns[id].field == nil {
		return nil
	}
	return ft.columns[id]
}

func (f *file) notes(ft *footer) (notes []string) {
	if version := f.script.versionName(); version != "0.11" && version != "0.12" && !f.script.isVersion2() {
		notes = append(notes, "version "+version+" is unknown, and is read as if it were 0.12")
	}
	if ft.declaredRows >= 0 && ft.declaredRows != ft.rows {
		notes = append(notes, fmt.Sprintf("the footer says %s, but its stripes hold %s", text.Count(ft.declaredRows, "row"), text.Number(ft.rows)))
	}
	if ft.transactional {
		notes = append(notes, "a file of a transactional table holds events, not the table's rows")
	}
	for _, c := range ft.columns {
		if c.field != nil && c.field.Caveat != "" && !ft.masked(c.parent) {
			notes = append(notes, c.shown.Name+" "+c.field.Caveat)
		}
	}
	return notes
}
