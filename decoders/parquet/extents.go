package parquet

import (
	"fmt"

	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

func (f *file) chunkView(column, group int) (*chunkView, error) {
	ft, err := f.footer()
	if err != nil {
		return nil, err
	}
	c := &chunkView{}
	c.open(f, ft, group, ft.leaves[column])
	return c, nil
}

func (c *chunk) extent(name string, rows layout.Rows, values int64, s statistics) table.Extent {
	e := table.Extent{Name: name, Rows: rows, Values: values, Nulls: c.footer.nulls(c.leaf, s.nulls), Bounds: c.leaf.decodeBounds(s.min, s.max)}
	if e.NoNaN = s.noNaN; c.leaf.def > 0 {
		e.NullsDoubt = c.footer.nullsDoubt(c.leaf)
	}
	if values >= 0 && e.Nulls > values || s.allNull && s.nulls <= 0 && c.leaf.def > 0 {
		e.Nulls = -1
	}
	if c.leaf.field.Kind == table.Null {
		e.Bounds = nil
	} else if e.Bounds != nil {
		e.Doubt = c.footer.doubt(c.leaf, s, e.Bounds)
	}
	return e
}

const dictionaryEncodings = 1<<encDictionary | 1<<encPlainDictionary

func (f *file) Chunk(column, group int) (table.Extent, error) {
	c, err := f.chunkView(column, group)
	if err != nil {
		return table.Extent{}, err
	}
	if c.seal != nil && !c.described {
		return table.Extent{Name: fmt.Sprint("row group ", group), Rows: c.rows(), Stored: -1, Values: -1, Nulls: -1, Encodings: []string{"locked"}, Locked: true}, nil
	}
	e := c.extent(fmt.Sprint("row group ", group), c.rows(), c.values, c.statistics)
	e.Box, e.Locked = readBox(c.shapes), c.seal != nil && c.seal.locked != nil
	e.Stored, e.Encodings, e.Node = c.stored, c.leaf.valueEncodings(c.encodings), f.root.LinkTo(c.start(), kindChunk)
	// A bare list of encodings has PLAIN for the dictionary's own page, so it proves nothing.
	e.FellBack = c.countsPages && c.encodings&dictionaryEncodings != 0 && c.encodings&^dictionaryEncodings != 0
	// PLAIN_DICTIONARY names that page too, so beside it any other encoding but those of levels is a fallback.
	e.AllInDictionary = c.countsPages && c.encodings&^dictionaryEncodings == 0 ||
		c.encodings&^(1<<encRLE|1<<encBitPacked) == 1<<encPlainDictionary && c.leaf.physical != typeBoolean
	return e, nil
}

func (f *file) Pages(column, group int) (pages []table.Extent, err error) {
	c, err := f.chunkView(column, group)
	if err == nil {
		err = c.readable()
	}
	if err != nil {
		return nil, err
	}
	indexed, err := c.indexedStatistics()
	if err != nil {
		return nil, err
	}
	hadDictionary := false
	for state := (pageState{next: c.start()}); c.values > 0; {
		before := state
		if end, err := c.nextPage(&state, c.limit()); end < 0 || err != nil {
			return pages, err
		}
		h := state.header
		if state.damage == nil && !h.holdsData() {
			hadDictionary = hadDictionary || h.kind == pageDictionary
			continue
		}
		e := table.Extent{Name: fmt.Sprint("page ", len(pages)), Values: -1, Nulls: -1, Encodings: []string{"damaged"}}
		if state.damage == nil {
			if len(pages) < len(indexed) {
				h.statistics = indexed[len(pages)]
			}
			rows, err := (&pageView{chunkView: c, header: h, entriesBefore: before.entries}).pageRows()
			if source.Transient(err) {
				return nil, err
			}
			e = c.extent(e.Name, rows, int64(h.values), h.statistics)
			e.Encodings, e.FellBack = []string{h.encoding.String()}, hadDictionary && !h.encoding.usesDictionary()
			hadDictionary = hadDictionary && !e.FellBack
		}
		e.Stored, e.Node = state.next-before.next, f.root.LinkTo(before.next, kindPage)
		pages = append(pages, e)
	}
	return pages, nil
}

// indexedStatistics returns the column index, or nothing if there is none that parses.
func (c *chunk) indexedStatistics() ([]statistics, error) {
	if c.columnIndex.offset <= 0 {
		return nil, nil
	}
	data, err := c.indexBytes(moduleColumnIndex, c.columnIndex)
	if source.Transient(err) {
		return nil, err
	}
	if index, err := parseColumnIndex(data); err == nil {
		return index.pages, nil
	}
	return nil, nil
}

func (f *file) Dictionary(column, group int) (*table.Dictionary, error) {
	c, err := f.chunkView(column, group)
	if err == nil {
		err = c.readable()
	}
	if err != nil || c.values == 0 {
		return nil, err
	}
	first, err := c.pageHeader(exactly(&source.Window{Source: f.source}), c.start())
	if err != nil || first.kind != pageDictionary {
		return nil, f.fault(c.start(), err)
	}
	// The first few are kept for the read that follows a plan. A long file would fill the cache with them.
	const mostKept, overhead = 4 << 20, 1 << 10
	if f.keptDictionaries.Add(2*int64(first.decoded)+overhead) > mostKept {
		dictionary, err := c.readLargeDictionary(c.start())
		return dictionary, f.fault(c.start(), inDictionary(err))
	}
	dictionary, err := c.dictionary()
	if err != nil {
		return nil, f.fault(c.start(), err)
	}
	return dictionary.Hold(), nil
}
