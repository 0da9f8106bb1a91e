package parquet

import (
	"bytes"
	"cmp"
	"math"
	"slices"
	"strings"

	"strata/internal/table"
	"strata/internal/text"
)

// decodeBounds decodes statistics, each of which is one PLAIN value without a length prefix.
// It returns nil if any is missing, or is no value of the column's type.
func (l *leaf) decodeBounds(bounds ...[]byte) *table.Vector {
	v := &table.Vector{Len: len(bounds)}
	for _, data := range bounds {
		switch {
		case data == nil || l.physical > typeFixed:
			return nil
		case l.physical == typeByteArray, l.physical == typeFixed && l.field.Kind == table.Binary:
			v.Bytes.Add(data)
		case len(data) != max(l.width(), 1) || l.plainDecoder(data)(v, 1) != nil:
			return nil
		}
	}
	l.convert(v, 0)
	return v
}

func (l *leaf) describeStatistics(s statistics) string {
	var parts []string
	if bounds := l.decodeBounds(s.min, s.max); bounds != nil {
		parts = append(parts, table.SpellRange(l.field, bounds))
	}
	if s.nulls >= 0 {
		parts = append(parts, text.Count(s.nulls, "null"))
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}

// nulls says how many of the column's own values a stored null count stands for, or -1.
// Inside a list it also counts the empty and null lists, and writers miscount it.
func (ft *footer) nulls(l *leaf, stored int64) int64 {
	switch {
	case l.def == 0 || l.rep > 0 && !l.field.Nullable:
		return 0
	case l.rep > 0 || stored != 0 && ft.nullsDoubt(l) != "":
		return -1
	}
	return max(stored, -1)
}

const nestedNulls = "writers disagree about the nulls of nested columns"

// nullsDoubt says why readers do not skip on a column's null counts, if they do not.
func (ft *footer) nullsDoubt(l *leaf) string {
	switch {
	case l.rep > 0 || l.def > 1:
		return nestedNulls
	case ft.createdBy == "Polars":
		return "it gives each page the null count of its whole chunk"
	case ft.totals[l.column.Number].overcountsNulls():
		return "it claims more nulls than values"
	}
	return ""
}

// nullPageDoubt says why readers do not believe that a page holds only nulls, if they do not.
func (ft *footer) nullPageDoubt(l *leaf, s statistics) string {
	if s.nulls <= 0 {
		return "the same index counts no nulls there"
	}
	return ft.nullsDoubt(l)
}

func (t *columnTotals) overcountsNulls() bool { return t.nulls > t.values }

const orderByType, orderTotal, orderInt96 = 1, 2, 3

// doubt says why a reader must not skip data on the strength of some bounds, if it must not.
func (ft *footer) doubt(l *leaf, s statistics, bounds *table.Vector) string {
	order, w := 0, ft.writer
	if l.column.Number < len(ft.orders) {
		order = ft.orders[l.column.Number]
	}
	isBytes := l.physical == typeByteArray || l.physical == typeFixed
	signedIsWrong := (isBytes || l.field.Kind == table.Uint) && !slices.Equal(s.min, s.max)
	switch {
	case slices.ContainsFunc(bounds.Floats, math.IsNaN):
		return "a bound is NaN"
	case l.field.Kind == table.Float && strings.HasPrefix(ft.createdBy, "Polars") && !s.noNaN:
		return "Polars leaves out of them the whole of any page that has a NaN"
	case isBytes && len(s.min)+len(s.max) == 0:
		return "both are empty, as some writers leave them"
	case l.field.Kind == table.Interval || l.holdsShapes() || l.physical == typeInt96 && order != orderInt96:
		return "the type has no defined order"
	case isBytes && (w.name == "" || w.before("parquet-mr", 1, 8)):
		return "this writer may have corrupted the bounds of byte arrays (PARQUET-251)"
	case signedIsWrong && (s.deprecated || w.before("parquet-cpp", 1, 3) || w.before("parquet-mr", 1, 10)):
		return "the writer compared them as signed (PARQUET-686)"
	case !s.deprecated && (order < orderByType || order > orderInt96):
		return "the footer does not say how they were compared"
	}
	return ""
}

// detach copies the bounds out of the bytes that they were parsed from.
func (s *statistics) detach() { s.min, s.max = bytes.Clone(s.min), bytes.Clone(s.max) }
