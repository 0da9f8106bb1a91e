package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"strata/decoders/encodings"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// Borrow opens a file whose footer cannot be read, with the schema of a sound sibling.
//
// Pages name no column. A row group is some pages for each column in turn, which all decode as that
// column's type and hold equally many rows. Where the pages can be shared out in several such ways,
// the rebuilding stops rather than guess.
func Borrow(src *source.Source, sibling table.File) (table.File, error) {
	lender, err := sibling.(*file).footer()
	if err != nil {
		return nil, fmt.Errorf("the sibling cannot be read: %w", err)
	}
	if lender.encryption != nil || slices.ContainsFunc(lender.leaves, func(l *leaf) bool { return l.physical > typeFixed }) {
		return nil, layout.Unsupported("pages that are encrypted, or of a type newer than strata, cannot be read without their own footer")
	}
	f := &file{source: src, root: layout.NewRoot(src)}
	f.describeRoot()
	pages, err := f.walkPages()
	if err != nil {
		return nil, err
	}
	if len(pages) == 0 || len(lender.leaves) == 0 {
		return nil, errors.New("no whole page follows the magic number, so there are no rows to rebuild")
	}
	f.footerOffset = pages[len(pages)-1].end()
	r := &rebuilder{file: f, lender: lender, pages: pages, fits: map[fitKey]fit{}, choices: map[int][]grouping{}}
	if len(lender.rows) > 1 {
		r.usualRows = lender.rows[0]
	}
	ft, stop := r.rebuild()
	switch {
	case r.err != nil:
		return nil, r.err
	case len(ft.rows) == 0:
		return nil, fmt.Errorf("the sibling cannot lend its schema: %s", stop)
	}
	f.footerOffset, ft.offset = r.end, r.end
	f.damage = &layout.Fault{Offset: r.end, Err: table.Truncated.Errorf("the footer is lost, and %s with %s were rebuilt from the pages; %s",
		text.Count(len(ft.rows), "row group"), text.Count(ft.totalRows, "row"), stop)}
	_, _ = f.lazySchema.Get(func() (*schema, error) { return ft.schema, nil })
	_, _ = f.lazySkimmed.Get(func() (*footer, error) { return ft, nil })
	_, _ = f.lazyFooter.Get(func() (*footer, error) { return ft, nil })
	return f, nil
}

type rebuilder struct {
	file   *file
	lender *footer
	pages  []foundPage
	// usualRows is the size of row group that the writer is set to, if that is known.
	usualRows int64
	// end is the offset after the last page that was given to a column.
	end int64

	fits    map[fitKey]fit
	choices map[int][]grouping
	steps   int
	scratch []byte
	err     error
}

// mostSteps bounds the search, which tables of one type and many equal pages could make long.
const mostSteps = 20_000_000

// grouping is one way to make a row group of the pages from some place on.
type grouping struct {
	rows int64
	// ends has the page after each column's last. There are too few if the file ends first.
	ends []int
	// cut says that the last column in ends is short of rows.
	cut bool
	// regular says that in each chunk all pages but the last hold equally many values, and that one no more.
	regular bool
}

func (g grouping) complete(columns int) bool { return len(g.ends) == columns && !g.cut }

func (r *rebuilder) rebuild() (ft *footer, stop string) {
	ft = &footer{schema: r.lender.schema, createdBy: r.lender.createdBy, writer: r.lender.writer, properties: r.lender.properties, version: r.lender.version}
	ft.totals = make([]columnTotals, len(ft.leaves))
	for at := 0; at < len(r.pages); {
		choices := r.groupings(at)
		if len(choices) == 0 {
			return ft, fmt.Sprintf("the pages from byte %s do not fit its columns", text.Number(r.pages[at].offset))
		}
		g, settled := r.settle(choices)
		if !settled {
			return ft, fmt.Sprintf("the pages from byte %s fit its columns in more than one way", text.Number(r.pages[at].offset))
		}
		if r.addGroup(ft, at, g); g.complete(len(ft.leaves)) && len(ft.rows) == 1 && r.usualRows == 0 {
			r.usualRows = g.rows
		}
		at = g.ends[len(g.ends)-1]
	}
	return ft, "any rows that came after them are lost"
}

// settle picks the one choice that is left once those that no writer would make are put aside.
func (r *rebuilder) settle(choices []grouping) (grouping, bool) {
	columns := len(r.lender.leaves)
	if columns == 1 { // all give the same rows
		return choices[len(choices)-1], true
	}
	for _, unlikely := range []func(grouping) bool{
		func(g grouping) bool { return g.rows != r.usualRows },
		func(g grouping) bool { return !g.regular },
	} {
		if likely := slices.DeleteFunc(slices.Clone(choices), unlikely); len(likely) > 0 {
			choices = likely
		}
	}
	return choices[0], len(choices) == 1 && r.steps < mostSteps
}

// groupings lists the row groups that can start at a page, and leave pages that make row groups too.
func (r *rebuilder) groupings(start int) []grouping {
	if choices, known := r.choices[start]; known {
		return choices
	}
	var choices []grouping
	var rows int64
	for at := start; r.continues(start, at, r.lender.leaves[0]); at++ {
		rows += r.fit(at, r.lender.leaves[0]).rows
		if !r.pages[at].holdsData() || r.goesOn(start, at+1, r.lender.leaves[0]) {
			continue
		}
		if g, fits := r.group(start, at+1, rows); fits && (g.ends[len(g.ends)-1] == len(r.pages) || len(r.groupings(g.ends[len(g.ends)-1])) > 0) {
			choices = append(choices, g)
		}
	}
	// The file may end after no more than a dictionary.
	if start == len(r.pages)-1 && !r.pages[start].holdsData() && start > 0 {
		choices = []grouping{{ends: []int{len(r.pages)}, cut: true}}
	}
	r.choices[start] = choices
	return choices
}

// continues reports whether a page can be part of a column's chunk that starts at another.
func (r *rebuilder) continues(start, at int, l *leaf) bool {
	if r.steps++; at == len(r.pages) || r.steps > mostSteps || r.err != nil {
		return false
	}
	p := &r.pages[at]
	switch {
	case at > start && (!p.follows || p.kind == pageDictionary):
		return false
	case p.holdsData() && p.encoding.usesDictionary() && r.pages[start].kind != pageDictionary:
		return false
	}
	fit := r.fit(at, l)
	return fit.fits && (at > start || !fit.midRow)
}

// goesOn reports whether a page must belong to the chunk before it.
func (r *rebuilder) goesOn(start, at int, l *leaf) bool {
	return r.continues(start, at, l) && r.fit(at, l).midRow
}

// group gives each column after the first the pages that hold as many rows.
func (r *rebuilder) group(start, firstEnd int, rows int64) (g grouping, fits bool) {
	g = grouping{rows: rows, ends: []int{firstEnd}, regular: r.regular(start, firstEnd)}
	for _, l := range r.lender.leaves[1:] {
		start = g.ends[len(g.ends)-1]
		at, held := start, int64(0)
		for ; held < rows && r.continues(start, at, l) || held == rows && r.goesOn(start, at, l); at++ {
			held += r.fit(at, l).rows
		}
		if held > rows || held < rows && at < len(r.pages) {
			return g, false
		}
		if at == start {
			break
		}
		if g.ends, g.cut, g.regular = append(g.ends, at), held < rows, g.regular && r.regular(start, at); g.cut {
			break
		}
	}
	return g, true
}

func (r *rebuilder) regular(start, end int) bool {
	if r.pages[start].kind == pageDictionary {
		start++
	}
	for at := start + 1; at < end; at++ {
		if values, first := r.pages[at].values, r.pages[start].values; values > first || values < first && at < end-1 {
			return false
		}
	}
	return true
}

func (r *rebuilder) addGroup(ft *footer, start int, g grouping) {
	if g.rows == 0 {
		return
	}
	for column, l := range ft.leaves {
		meta := chunkMeta{described: true, statistics: statistics{nulls: -1}, cut: column >= len(g.ends) || g.cut && column == len(g.ends)-1, dataOffset: r.end}
		if column < len(g.ends) {
			pages := r.pages[start:g.ends[column]]
			meta.dataOffset, r.end, meta.codec = pages[0].offset, pages[len(pages)-1].end(), r.codecOf(l)
			for i, p := range pages {
				if meta.encoded += int64(p.length + p.decoded); p.holdsData() {
					meta.values, meta.encodings = meta.values+int64(p.values), meta.encodings|1<<(p.encoding&63)
				}
				if fit := r.fit(start+i, l); fit.codec != codecNone {
					meta.codec = fit.codec
				} else if !fit.damaged && p.kind != pageV2 {
					meta.codec = codecNone
				}
			}
			meta.stored, start = r.end-meta.dataOffset, g.ends[column]
		}
		ft.rebuilt = append(ft.rebuilt, meta)
		ft.count(&meta, column, r.end)
	}
	ft.addGroup(g.rows)
	ft.declaredRows = ft.totalRows
}

func (r *rebuilder) codecOf(l *leaf) codecID {
	return codecID(bits.TrailingZeros64(r.lender.totals[l.column.Number].codecs | 1<<codecLZ4Raw))
}

type fitKey struct {
	page     int
	physical physicalType
	length   int
	rep, def uint8
}

// fit is how a page decodes as a column's.
type fit struct {
	fits, midRow, damaged bool
	rows                  int64
	codec                 codecID
}

func (r *rebuilder) fit(page int, l *leaf) fit {
	key := fitKey{page, l.physical, l.length, l.rep, l.def}
	if _, known := r.fits[key]; !known {
		r.fits[key] = r.try(&r.pages[page].pageHeader, l)
	}
	return r.fits[key]
}

func (r *rebuilder) try(h *pageHeader, l *leaf) fit {
	stored, err := storedBody(r.file.source.Bytes, h)
	switch {
	case source.Transient(err):
		r.err = err
		return fit{}
	case err != nil && h.holdsData(): // its checksum fails, so reading will lose it
		return fit{fits: l.rep == 0, damaged: true, rows: int64(h.values)}
	case err != nil || !h.holdsData() && h.kind != pageDictionary:
		return fit{fits: true, damaged: true}
	}
	c := &chunk{file: r.file, footer: r.lender, leaf: l}
	for _, c.codec = range []codecID{r.codecOf(l), codecSnappy, codecZstd, codecGzip, codecLZ4Raw, codecLZ4, codecBrotli, codecNone} {
		if payload, err := c.payload(h, stored, &r.scratch); err == nil && len(payload) == h.decoded-h.levelsLength() {
			result := c.tryPayload(h, stored, payload)
			if c.compressed(h) {
				result.codec = c.codec
			}
			return result
		}
	}
	return fit{}
}

// tryPayload is stricter than reading is: the levels and the values must take up the whole page.
func (c *chunk) tryPayload(h *pageHeader, stored, payload []byte) (result fit) {
	l, parts, count := c.leaf, pageParts{values: payload}, h.values
	if h.holdsData() {
		var err error
		if parts, err = l.split(h, stored, payload); err != nil || h.kind == pageV2 && (l.rep == 0 && h.repLength > 0 || l.def == 0 && h.defLength > 0) {
			return result
		}
		reps, first, defs, level := parts.rep.decoder(), parts.rep.decoder(), parts.def.decoder(), make([]uint8, min(h.values, 1))
		rows, repErr := reps.count(h.values, 0)
		count, err = defs.count(h.values, l.def)
		if errors.Join(err, repErr, first.read(level)) != nil {
			return result
		}
		result.rows, result.midRow = int64(rows), countLevel(level, 0) < len(level)
	}
	enc := h.encoding
	if !h.holdsData() {
		enc = encPlain
	}
	result.fits = l.suits(enc) == nil && (count == 0 && enc != encPlain || c.fills(enc, h, &parts, count))
	return result
}

func (c *chunk) fills(enc encoding, h *pageHeader, parts *pageParts, count int) bool {
	data, used := parts.values, count*c.leaf.width()
	switch {
	case enc == encDelta || enc == encDeltaLengths || enc == encDeltaStrings:
		header, err := encodings.ScanDeltaHeader(data)
		return err == nil && header.Count == count
	case enc != encPlain:
		decode, err := c.valueDecoder(h, parts, nil)
		for v := new(table.Vector); count > 0 && err == nil; count -= levelWindow {
			v.Reset()
			err = decode(v, min(count, levelWindow))
		}
		return err == nil
	case c.leaf.physical == typeBoolean:
		used = (count + 7) / 8
	case c.leaf.physical == typeByteArray:
		for ; count > 0; count-- {
			var ok bool
			if used, ok = encodings.ScanPrefixed(data, used); !ok {
				return false
			}
		}
	}
	return used == len(data) || used < len(data) && strings.HasPrefix(c.footer.createdBy, "fastparquet") && len(bytes.Trim(data[used:], "\x00")) == 0
}
