package orc

import (
	"fmt"
	"math"
	"slices"

	"strata/decoders/protobuf"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// describedStripe is a stripe with each column's statistics in it, still encoded.
type describedStripe struct {
	*stripe
	statistics [][]byte
}

type stripeKey struct{ number int }

// describe returns a leaf column and a stripe. The stripe is cached, as each column asks for it in turn.
func (f *file) describe(leaf, number int) (*column, describedStripe, error) {
	ft, err := f.footer()
	if err != nil {
		return nil, describedStripe{}, err
	}
	s, err := f.source.Cache.Load(stripeKey{number}, func() (s describedStripe, size int64, err error) {
		if s.stripe, err = f.readStripe(ft, number); err != nil {
			return s, 0, err
		}
		s.statistics, err = f.statisticsOf(s.stripe)
		return s, 100 * int64(len(s.streams)+len(s.statistics)), err
	})
	return ft.leaves[leaf], s, err
}

func (s *stripe) extent(c *column, name string, rows layout.Rows, encoded []byte) table.Extent {
	stats := s.tail.parseStatistics(c, encoded)
	e := table.Extent{Name: name, Rows: rows, Stored: -1, NullsDoubt: s.countDoubt(c), NoNaN: stats.hasSum && !stats.sumIsNaN}
	if e.Values, e.Nulls = countNulls(c, rows.Count, stats); stats.bounds.Len == 2 {
		e.Bounds, e.Doubt = &stats.bounds, s.doubt(c, stats)
	}
	return e
}

// doubt says why a reader must not skip data on the strength of some bounds, if it must not.
func (s *stripe) doubt(c *column, stats *statistics) string {
	version, isJava, isTime := s.file.script.writerVersion, s.tail.writer == writerJava, c.field.Kind == table.Timestamp
	const startOf1900 = -2_208_988_800
	isZoned := c.kind == typeTimestamp && !slices.Contains([]string{"", "GMT", "UTC"}, s.zone)
	switch {
	case s.tail.masked(c):
		return "the column is encrypted, and they may be of its masked copy or of its real values"
	case stats.sumIsNaN || slices.ContainsFunc(stats.bounds.Floats, math.IsNaN):
		return "a NaN may have upset them"
	case isJava && version == 0:
		return "this writer merged maxima and compared strings wrongly (HIVE-8732)"
	case isJava && version < 6 && isTime:
		return "this writer's timestamp bounds depend on its zone (ORC-135)"
	case isJava && version == 6 && c.kind == typeDecimal && c.precision <= 18:
		return "this writer's bounds of short decimals are wrong (ORC-517)"
	case isTime && s.tail.writer == writerCuDF:
		return "cuDF's timestamp bounds are wrong"
	case c.field.Kind == table.Int && c.field.Bits < 64 && slices.ContainsFunc(stats.bounds.Ints, func(n int64) bool { return n>>(c.field.Bits-1) != n>>63 }):
		return "they lie outside the column's type"
	case isTime && stats.bounds.Ints[1] == -1 && stats.bounds.Nanos[1] > 999_999:
		return "the last second of 1969 may read one second late (ORC-763)"
	case isZoned && stats.bounds.Ints[0] < startOf1900:
		return "before 1900, writers disagree about a zone's offset"
	case isZoned && s.tail.writer == writerCpp && slices.Compare(text.Version(s.tail.software), []int{1, 8}) < 0:
		return "this writer's timestamp bounds may ignore its zone (ORC-1151)"
	}
	return ""
}

// countDoubt says why readers do not rely on a column's counts of values, if they do not.
func (s *stripe) countDoubt(c *column) string {
	for above := c.parent; above != nil; above = above.parent {
		if above.kind == typeUnion && s.tail.writer == writerCpp {
			return "it counts surplus values in the branches of a union"
		}
	}
	if s.tail.masked(c) {
		return "the column is encrypted, and they may be of its masked copy or of its real values"
	}
	return ""
}

func (f *file) Chunk(leaf, number int) (table.Extent, error) {
	c, s, err := f.describe(leaf, number)
	if err != nil {
		return table.Extent{}, err
	}
	var encoded []byte
	if c.id < len(s.statistics) {
		encoded = s.statistics[c.id]
	}
	e := s.extent(c, fmt.Sprint("stripe ", number), s.rows, encoded)
	e.AllInDictionary = s.encodings[c.id].kind.usesDictionary()
	e.Stored, e.Encodings = 0, []string{s.encodings[c.id].kind.String()}
	// A list's or struct's own streams count towards its first leaf.
	for owner := c; owner != nil && owner.shown.Number == leaf; owner = owner.parent {
		for kind := range streamEncryptedIndex {
			e.Stored += s.find(owner, kind).length
		}
	}
	e.Node = f.root.LinkTo(s.index.offset, kindStripe)
	for _, kind := range []streamKind{streamPresent, streamData} {
		if at := s.find(c, kind); at.length > 0 {
			e.Node = f.root.LinkTo(at.offset, kindStream)
		}
	}
	if number > 0 && c.holdsBytes() && !s.encodings[c.id].kind.usesDictionary() {
		_, before, err := f.describe(leaf, number-1)
		e.FellBack = err == nil && before.encodings[c.id].kind.usesDictionary()
	}
	return e, nil
}

func (f *file) Pages(leaf, number int) (groups []table.Extent, err error) {
	c, s, err := f.describe(leaf, number)
	if err != nil {
		return nil, err
	}
	entries, err := s.rowIndex(c)
	for i, entry := range entries {
		e := s.extent(c, fmt.Sprint("row group ", i), s.groupRows(i), new(protobuf.Reader).Find(entry, 2).Bytes)
		e.Node = func() (*layout.Node, error) {
			index, err := f.root.LinkTo(s.find(c, streamRowIndex).offset, kindStream)()
			if err != nil {
				return nil, err
			}
			return index.Resolve(fmt.Sprint("entry/", i))
		}
		groups = append(groups, e)
	}
	return groups, err
}

func (f *file) Dictionary(leaf, number int) (*table.Dictionary, error) {
	c, s, err := f.describe(leaf, number)
	if err != nil || !s.encodings[c.id].kind.usesDictionary() {
		return nil, err
	}
	r := &columnReader{column: c}
	if err := r.open(s.stripe, source.Range{}); err != nil {
		return nil, err
	}
	err = r.loadDictionary()
	return r.dictionary, err
}
