package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"sort"

	"strata/decoders/encodings"
	"strata/internal/memory"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// maxBatchEntries bounds the levels of one leaf in one batch, and so the elements of one row.
const maxBatchEntries = 1 << 26

// leafReader decodes one leaf column in row order, reusing its buffers from chunk to chunk.
type leafReader struct {
	chunk
	unit    *rowGroup
	window  source.Window
	ahead   int64 // how far the next fetch reads past what it needs
	scratch []byte
	// sweeps says that the chunks after this one are read next, so that small ones can share a fetch.
	sweeps bool
	early  earlyPages

	dictionary       *table.Dictionary
	dictionaryOffset int64
	// fellBack says that the dictionary has been given up once already, at a page that did not use it.
	fellBack bool
	// lastString is the last value of a front-coded page, for writers that carry it to the next.
	lastString []byte

	// row counts the rows started in the chunk, and entries its levels (-1 after a jump).
	row, entries int64
	next         int64 // where the next page starts
	page         openPage
	// index is the offset index, once a skip has needed it.
	index *[]pageLocation

	// rep and def are the levels of the last read. Each is empty if the column has none.
	rep, def []uint8
	// record, if set, is told where each stretch of levels came from.
	record func(stretch)
}

type openPage struct {
	header pageHeader
	// soundRows counts the chunk's rows that end before this page.
	soundRows int64
	parts     pageParts
	reps      levelDecoder
	defs      levelDecoder
	values    valueDecoder

	entriesRead, valuesRead int
	// pending is repetition levels that were decoded to find a row's end, and are not used yet.
	pending, pendingBuffer []uint8
}

// stretch is consecutive entries of one page.
type stretch struct {
	pageOffset             int64
	firstEntry, firstValue int
	entries                int
}

func (p *openPage) left() int { return p.header.values - p.entriesRead }

// read decodes rows of a row group. The values go to dst, and the levels to r.rep and r.def.
func (r *leafReader) read(unit *rowGroup, row int64, rows int, dst *table.Vector) error {
	if dst.Reset(); unit != r.unit {
		if err := r.enter(unit); err != nil {
			return err
		}
	}
	err := r.skip(row-r.row, dst)
	if err == nil {
		err = r.readRows(rows, dst, r.record)
	}
	if err == nil && r.row == r.rows().Count && (r.page.left() > 0 || r.entries >= 0 && r.entries < r.values) {
		err = fmt.Errorf("the chunk holds more than the %d rows of its row group", r.row)
	}
	if err != nil {
		return &table.RowFault{Row: r.rows().First + r.page.soundRows, Err: r.file.fault(r.page.header.offset, err)}
	}
	// Writers that stop using a dictionary do not go back to it. If one does, it is read again and kept.
	if r.dictionary != nil && !r.fellBack && !r.page.header.encoding.usesDictionary() {
		r.dictionary.Release()
		r.dictionary, r.fellBack = nil, true
	}
	// Once a small chunk's last page is decompressed, its stored bytes are of no more use. Thousands of columns may be open at once.
	if h := &r.page.header; r.stored <= smallChunk && h.end() >= r.start()+r.stored && h.kind != pageV2 && r.compressed(h) {
		r.window.Free()
	}
	return nil
}

func (r *leafReader) enter(unit *rowGroup) error {
	r.open(r.file, r.footer, unit.number, r.leaf)
	r.window.Shared, r.early.wanted = unit.prefetched, unit.heavy.include(&r.chunk)
	r.early.forget()
	r.unit, r.row, r.entries, r.next = unit, 0, 0, r.start()
	r.dictionary.Release()
	r.dictionary, r.dictionaryOffset, r.fellBack, r.lastString, r.index = nil, r.start(), false, nil, nil
	r.page = openPage{pendingBuffer: r.page.pendingBuffer}
	return errors.Join(r.readable(), r.leaf.calendarErr)
}

func (r *leafReader) free() {
	r.dictionary.Release()
	r.window.Free()
	memory.Free(r.scratch)
	r.unit, r.dictionary, r.scratch = nil, nil, nil
}

// Small pages are fetched this many bytes at a time.
const readAhead = 32 << 10

const smallChunk = 4 * readAhead

func (r *leafReader) fetch(offset, length int64) ([]byte, error) {
	if r.sweeps && r.stored < readAhead/4 {
		return r.window.Bytes(offset, length, min(r.ahead, r.file.footerOffset-offset-length))
	}
	return r.window.Bytes(offset, length, min(r.ahead, r.limit()-offset-length))
}

// nextHeader moves to the next data page, without reading its body.
func (r *leafReader) nextHeader() (found bool, err error) {
	for {
		// After a large page, reading ahead would fetch a body that may be skipped.
		if r.ahead = 0; r.page.header.stored < readAhead/4 {
			r.ahead = readAhead
		}
		r.page = openPage{header: pageHeader{offset: min(r.next, r.limit()-1)}, soundRows: r.row, pendingBuffer: r.page.pendingBuffer}
		if r.leaf.rep > 0 {
			r.page.soundRows = max(r.row-1, 0)
		}
		if r.next >= r.limit() || r.entries >= r.values {
			return false, nil
		}
		h, err := r.pageHeader(r.fetch, r.next)
		if err != nil {
			return false, err
		}
		if h.kind < 0 || h.kind > pageV2 { // it may hold rows
			return false, layout.Unsupported("a page is of type %d, which is newer than strata", int(h.kind))
		}
		if r.page.header, r.next = h, h.end(); h.kind == pageDictionary {
			r.dictionaryOffset = h.offset
		}
		if h.holdsData() && h.values > 0 {
			if r.entries >= 0 {
				r.entries += int64(h.values)
			}
			if r.unit != nil && r.unit.crossChecked {
				return true, r.crossCheck()
			}
			return true, nil
		}
	}
}

// openBody prepares the current page for decoding.
func (r *leafReader) openBody() error {
	p := &r.page
	r.ahead = max(r.ahead, usualHeaderSize)
	if p.header.encoding.usesDictionary() && r.dictionary == nil {
		dictionary, err := r.loadDictionary()
		// A page of nulls needs no dictionary, and some writers then leave it out.
		if r.dictionary = dictionary; err != nil {
			failure := r.file.fault(r.dictionaryOffset, err)
			p.values = func(*table.Vector, int) error { return failure }
		}
	}
	stored, payload, err := r.body()
	if err != nil {
		return err
	}
	p.parts, err = r.leaf.split(&p.header, stored, payload)
	p.reps, p.defs = p.parts.rep.decoder(), p.parts.def.decoder()
	return err
}

func (r *leafReader) errEnded() error {
	if r.cut {
		return errCutChunk
	}
	return table.CountMismatch.Errorf("the chunk ends after %d of its row group's %d rows", r.row, r.rows().Count)
}

func (r *leafReader) readRows(rows int, dst *table.Vector, record func(stretch)) error {
	dst.Reset()
	r.rep, r.def = r.rep[:0], r.def[:0]
	// A repeated column's row ends only where the next one starts, which may be in another page.
	for end := r.row + int64(rows); r.row < end || r.leaf.rep > 0; {
		if r.page.left() == 0 {
			found, err := r.nextHeader()
			if err == nil && found {
				err = r.openBody()
			} else if err == nil && r.row < end {
				err = r.errEnded()
			}
			if err != nil || !found {
				return err
			}
		}
		entries, err := r.takeEntries(int(end - r.row))
		if err != nil || entries == 0 {
			return err
		}
		if record != nil {
			record(stretch{r.page.header.offset, r.page.entriesRead, r.page.valuesRead, entries})
		}
		if err := r.readEntries(entries, dst); err != nil {
			return err
		}
	}
	return nil
}

// takeEntries says how many of the page's next entries lie before the start of the row after rows more.
func (r *leafReader) takeEntries(rows int) (int, error) {
	p := &r.page
	if r.leaf.rep == 0 {
		entries := min(rows, p.left())
		r.row += int64(entries)
		return entries, nil
	}
	if len(p.pending) == 0 {
		p.pendingBuffer, p.pending = encodings.Extend(p.pendingBuffer[:0], min(p.left(), levelWindow))
		if err := p.reps.read(p.pending); err != nil {
			return 0, err
		}
	}
	entries, started := len(p.pending), countLevel(p.pending, 0)
	if started > rows {
		entries, started = -1, rows
		for range rows + 1 {
			entries += 1 + bytes.IndexByte(p.pending[entries+1:], 0)
		}
	}
	if r.rep, p.pending = append(r.rep, p.pending[:entries]...), p.pending[entries:]; len(r.rep) > maxBatchEntries {
		return 0, fmt.Errorf("a few rows hold more than the limit of %d values", maxBatchEntries)
	}
	r.row += int64(started)
	return entries, nil
}

// readEntries decodes the definition levels of the next entries, and the values that they call for.
func (r *leafReader) readEntries(entries int, dst *table.Vector) error {
	p, present := &r.page, entries
	if r.leaf.def > 0 {
		var defs []uint8
		r.def, defs = encodings.Extend(r.def, entries)
		if err := p.defs.read(defs); err != nil {
			return err
		}
		present = countLevel(defs, r.leaf.def)
	}
	if err := r.advance(entries, present); err != nil || present == 0 {
		return err
	}
	return r.readValues(present, dst)
}

// passRows passes over some rows of a flat column's open page.
func (r *leafReader) passRows(rows int) (err error) {
	present := rows
	if r.row += int64(rows); r.leaf.def > 0 {
		present, err = r.page.defs.count(rows, r.leaf.def)
	}
	if err == nil {
		err = r.advance(rows, present)
	}
	if err != nil || present == 0 {
		return err
	}
	return r.page.values(nil, present)
}

// advance counts entries as read, and opens the page's values at the first that has one.
func (r *leafReader) advance(entries, present int) (err error) {
	p := &r.page
	p.entriesRead, p.valuesRead = p.entriesRead+entries, p.valuesRead+present
	if present > 0 && p.values == nil {
		p.values, err = r.valueDecoder(&p.header, &p.parts, func() ([]byte, error) { return bytes.Clone(r.lastString), nil })
	}
	return err
}

// readValues keeps dst as indices for as long as all its values come from the dictionary.
func (r *leafReader) readValues(count int, dst *table.Vector) error {
	indexed, before := r.page.header.encoding.usesDictionary(), len(dst.Indices)
	if !indexed {
		if err := dst.Flatten(); err != nil {
			return err
		}
		before = len(dst.Ints)
	}
	if err := r.page.values(dst, count); err != nil {
		return err
	}
	if !indexed {
		if r.page.header.encoding == encDeltaStrings {
			r.lastString = append(r.lastString[:0], dst.Bytes.At(len(dst.Bytes.Refs)-1)...)
		}
		r.leaf.convert(dst, before)
		return nil
	}
	dst.Use(r.dictionary)
	if err := checkIndices(dst.Indices[before:], r.dictionary); err != nil || len(dst.Ints)+len(dst.Floats)+len(dst.Bytes.Refs) == 0 {
		return err
	}
	return dst.Flatten()
}

// skip passes over rows, opening as few pages as it can.
func (r *leafReader) skip(rows int64, scratch *table.Vector) error {
	if rows == 0 {
		return nil
	}
	target := r.row + rows
	if err := r.skipPages(target); err != nil {
		return err
	}
	if r.leaf.rep == 0 && r.leaf.canPass(r.page.header.encoding) && target-r.row <= int64(r.page.left()) {
		return r.passRows(int(target - r.row))
	}
	// Run at least once, to pass the rest of a row that started in a page before.
	for once := true; once || r.row < target; once = false {
		if err := r.readRows(int(min(target-r.row, skipRows)), scratch, nil); err != nil {
			return err
		}
	}
	return nil
}

const skipRows = 1024

// needsEveryPage says that each page needs the last value of the one before.
func (r *leafReader) needsEveryPage() bool {
	return r.page.header.encoding == encDeltaStrings && r.footer.writer.carriesPrefixes()
}

// leavePage passes over the rest of the open page, unless a row starts there.
func (r *leafReader) leavePage(target int64) (left bool, err error) {
	p := &r.page
	rows := p.left()
	if r.leaf.rep > 0 && rows > 0 {
		ahead := p.reps
		rows, err = ahead.count(rows-len(p.pending), 0)
		rows += countLevel(p.pending, 0)
	}
	if left = err == nil && r.row+int64(rows) <= target && !r.needsEveryPage(); left {
		r.row += int64(rows)
	}
	return left, err
}

func (r *leafReader) indexedPages() ([]pageLocation, error) {
	if r.index == nil {
		pages, err := r.pageLocations()
		if err != nil {
			return nil, err
		}
		r.index = &pages
	}
	return *r.index, nil
}

// crossCheck holds the page just reached to the offset index, if there is one.
func (r *leafReader) crossCheck() error {
	pages, err := r.indexedPages()
	at := sort.Search(len(pages), func(i int) bool { return pages[i].offset >= r.page.header.offset })
	if len(pages) > 0 && (at == len(pages) || pages[at].firstRow != r.row) {
		return table.CountMismatch.Errorf("the offset index has no page here that starts at row %d", r.row)
	}
	return err
}

// skipPages opens the page in which a row starts, or else one before it.
func (r *leafReader) skipPages(target int64) error {
	if left, err := r.leavePage(target); !left {
		return err
	}
	r.early.forget()
	pages, err := r.indexedPages()
	if err != nil {
		return err
	}
	if at := sort.Search(len(pages), func(i int) bool { return pages[i].firstRow > target }) - 1; at > 0 && pages[at].offset > r.next {
		r.next, r.row, r.entries = pages[at].offset, pages[at].firstRow, -1
	}
	for {
		found, err := r.nextHeader()
		if err != nil {
			return err
		}
		if !found {
			return r.errEnded()
		}
		if r.needsEveryPage() {
			return r.openBody()
		}
		rows := r.page.header.values
		if r.leaf.rep > 0 {
			if rows, err = r.rowsStarted(r.fetch, &r.page.header, &r.scratch); err != nil {
				return err
			}
		}
		if r.row+int64(rows) > target {
			return r.openBody()
		}
		r.row += int64(rows)
	}
}
