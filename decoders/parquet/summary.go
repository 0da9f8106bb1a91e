package parquet

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"

	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

func (f *file) Glance() (*table.Summary, error) {
	ft, err := f.skimmed()
	if err != nil {
		return nil, err
	}
	s := &table.Summary{
		Version: strconv.FormatInt(ft.version, 10), Writer: ft.createdBy,
		Rows: ft.totalRows, Units: len(ft.rows), MetadataBytes: f.footerLength,
	}
	var codecs uint64
	for i := range ft.totals {
		codecs |= ft.totals[i].codecs
	}
	s.Codecs = namesOf[codecID](codecs)
	return s, nil
}

func (f *file) Summary() (*table.Summary, error) {
	s, err := f.Glance()
	if err != nil {
		return nil, err
	}
	const mostLocksNoted = 4
	ft, _ := f.skimmed()
	s.Columns = slices.Grow(s.Columns, len(ft.leaves))
	for _, l := range ft.leaves {
		field := l.field
		totals := &ft.totals[l.column.Number]
		column := table.ColumnSummary{
			Path: l.column.Name, Field: field, Encodings: l.valueEncodings(totals.encodings), Codecs: namesOf[codecID](totals.codecs),
			Stored: totals.stored, Encoded: totals.encoded, Values: totals.values, Nulls: ft.nulls(l, totals.nulls),
		}
		if isHidden.in(totals) {
			column.Encodings, column.Stored, column.Encoded, column.Values, column.Nulls = []string{"locked"}, -1, -1, -1, -1
		}
		s.Columns = append(s.Columns, column)
		if locked, ok := errors.AsType[*table.Locked](totals.locked); ok && !slices.Contains(s.MissingKeys, locked.Key) {
			if s.MissingKeys = append(s.MissingKeys, locked.Key); len(s.MissingKeys) <= mostLocksNoted {
				s.Notes = append(s.Notes, locked.Message)
			}
		}
	}
	if more := len(s.MissingKeys) - mostLocksNoted; more > 0 {
		s.Notes = append(s.Notes, "also missing: "+text.Count(more, "other key"))
	}
	s.Facts, s.Notes = append(ft.facts(), f.encryptionFacts(ft)...), append(s.Notes, ft.notes()...)
	if count := ft.countColumns((*columnTotals).overcountsNulls); count > 0 {
		s.Notes = append(s.Notes, "the statistics of "+text.Count(count, "column")+" claim more nulls than values, and are shown as unknown")
	}
	for _, pair := range ft.properties {
		s.Metadata = append(s.Metadata, layOut(pair))
	}
	return s, nil
}

// namesOf names the members of a set that has a bit for each.
func namesOf[T interface {
	~int32
	String() string
}](set uint64) (names []string) {
	for ; set != 0; set &= set - 1 {
		names = append(names, T(bits.TrailingZeros64(set)).String())
	}
	return names
}

// valueEncodings names the encodings of a set that hold values rather than levels, the most telling first.
func (l *leaf) valueEncodings(set uint64) []string {
	set &^= 1 << encBitPacked
	if l.physical != typeBoolean || set&(1<<encPlain) != 0 {
		set &^= 1 << encRLE
	}
	names := namesOf[encoding](set)
	slices.Reverse(names)
	return names
}

func (ft *footer) countColumns(test func(*columnTotals) bool) (count int) {
	for i := range ft.totals {
		if test(&ft.totals[i]) {
			count++
		}
	}
	return count
}

func (ft *footer) facts() []layout.Fact {
	var aids []string
	for _, aid := range []struct {
		name string
		has  func(*columnTotals) bool
	}{
		{"statistics", hasBounds.in},
		{"column indexes", hasColumnIndex.in},
		{"offset indexes", hasOffsetIndex.in},
		{"bloom filters", hasBloom.in},
	} {
		switch count := ft.countColumns(aid.has); count {
		case 0:
		case len(ft.totals):
			aids = append(aids, aid.name)
		default:
			aids = append(aids, fmt.Sprintf("%s (%s)", aid.name, text.Count(count, "column")))
		}
	}
	if aids == nil {
		aids = []string{"none"}
	}
	facts := []layout.Fact{{Label: "indexes", Text: strings.Join(aids, ", ")}}
	if slices.ContainsFunc(ft.leaves, func(l *leaf) bool { return l.rebase != nil }) {
		facts = append(facts, layout.Fact{Label: "calendar", Text: "hybrid Julian, says Spark; old dates are shown as it meant them"})
	}
	return facts
}

func (f *file) encryptionFacts(ft *footer) []layout.Fact {
	if ft.encryption == nil {
		return nil
	}
	footer := "the footer is in the clear, and its signature was not verified"
	if f.encryptedFooter {
		footer = "the footer too"
	} else if ft.footerModule.key != nil {
		footer = "the footer is in the clear, and its signature holds"
	}
	columns := ft.countColumns(isEncrypted.in)
	return []layout.Fact{{Label: "encryption", Text: fmt.Sprintf("%s for %d of %s; %s", ft.encryption.name, columns, text.Count(len(ft.leaves), "column"), footer)}}
}

func (ft *footer) notes() (notes []string) {
	if count := ft.countColumns(isExternal.in); count > 0 {
		notes = append(notes, "stored in other files: "+text.Count(count, "column"))
	}
	if ft.declaredRows != ft.totalRows {
		notes = append(notes, fmt.Sprintf("the footer says %s, but its row groups hold %s", text.Count(ft.declaredRows, "row"), text.Number(ft.totalRows)))
	}
	return notes
}
