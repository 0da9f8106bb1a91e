package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"strata/internal/table"
	"strata/layout"
)

// proof is the metadata that a chunk's values are held to.
type proof struct {
	filter        table.Bloom
	box           *table.Box
	shapesRefuted bool
	// indexed is the column index, and listed the offset index as it stands.
	indexed columnIndex
	listed  []pageLocation
	// decoded adds up what the data pages decompress to, with their headers.
	decoded int64
}

func (k *chunkCheck) startProof() {
	if k.proof = (proof{}); !k.prove {
		return
	}
	if k.leaf.holdsShapes() {
		k.box = cmp.Or(readBox(k.shapes), table.NewBox())
	}
	read := func(at extent, what moduleType, parse func([]byte) error) {
		if at.offset <= 0 {
			return
		}
		data, err := k.indexBytes(what, at)
		if err == nil {
			err = parse(data)
		}
		if k.Failed(err) {
			k.add(table.BadMetadata.At(at.offset, fmt.Errorf("the %s cannot be read: %w", what, err)))
		}
	}
	read(k.columnIndex, moduleColumnIndex, func(data []byte) (err error) {
		if k.indexed, err = parseColumnIndex(data); err != nil {
			k.indexed = columnIndex{}
		}
		return err
	})
	read(k.offsetIndex, moduleOffsetIndex, func(data []byte) (err error) {
		if k.listed, err = parseOffsetIndex(data); err != nil {
			k.listed = nil
		}
		return err
	})
	var err error
	if k.filter, err = k.bloomFilter(); k.Failed(err) {
		k.add(table.BadMetadata.At(k.bloom.offset, err))
	} else if k.filter == nil && k.bloom.offset > 0 {
		k.Skip("bloom filters of values that are converted on reading")
	}
}

func (k *chunkCheck) probe(v *table.Vector, count int) {
	if k.box != nil {
		k.proveShapes(v, count)
	}
	if k.filter == nil {
		return
	}
	if err := k.filter.Refute(k.leaf.field, v, count); err != nil {
		k.filter = nil
		k.refuted(table.FalseBloom.At(k.bloom.offset, err), k.rows(), k.footer.writer.bloomDoubt())
	}
}

// refuted reports false metadata about some rows, which is only a quirk if there is an excuse.
func (k *chunkCheck) refuted(f table.Finding, rows layout.Rows, excuse string) {
	f.Rows = rows
	if f = f.Excused(k.footer.createdBy, excuse); excuse == nestedNulls {
		f.Severity = table.Note // nearly every writer does it
	}
	k.add(f)
}

// proveStatistics holds statistics, which lie at an offset, to a tally.
func (k *chunkCheck) proveStatistics(s statistics, t *table.Tally, rows layout.Rows, offset int64, where string) {
	before := len(k.Findings)
	refute := func(err error, excuse string) {
		f := table.FalseBounds.At(offset, err)
		f.Message = "in " + where + ", " + f.Message
		k.refuted(f, rows, excuse)
	}
	if s.allNull && t.Values > 0 {
		refute(table.FalseNulls.Errorf("a page of %d values is said to hold only nulls", t.Values), k.footer.nullPageDoubt(k.leaf, s))
	}
	bounds := k.leaf.decodeBounds(s.min, s.max)
	if err := t.Refute(bounds, s.exact); err != nil {
		refute(err, k.footer.doubt(k.leaf, s, bounds))
	}
	if s.nulls >= 0 && s.nulls != t.Nulls {
		refute(table.FalseNulls.Mismatch("%d nulls are claimed, but there are %d", s.nulls, t.Nulls), k.footer.nullsDoubt(k.leaf))
	}
	if len(k.Findings) == before && bounds != nil {
		k.Verify("range", 1)
	}
	if len(k.Findings) == before && s.nulls >= 0 {
		k.Verify("null count", 1)
	}
}

func (k *chunkCheck) provePage(rows layout.Rows) {
	h, t := &k.page.header, &k.ofPage
	k.all.Merge(t)
	k.decoded += int64(h.length + h.decoded)
	if k.Verify("value", t.Values); h.hasCRC {
		k.Verify("checksum", 1)
	} else if h.sealed == nil {
		k.Skip("pages have no checksums, so a changed value may go unnoticed")
	} else if h.sealed.body.untagged {
		k.Skip("AES-CTR gives page bodies no tags, so a changed value may go unnoticed")
	}
	if h.sealed != nil && !h.sealed.body.untagged {
		k.Verify("page tag", 1)
	}
	if t.BadText != nil {
		k.refuted(table.BadUTF8.At(h.offset, table.NotText(t.BadText)), rows, "")
	}
	k.proveStatistics(h.statistics, t, rows, h.offset, "the page's header")
	if h.kind == pageV2 && int64(h.nulls) != t.Nulls {
		err := table.CountMismatch.Mismatch("the page's header counts %d nulls, but its levels %d", h.nulls, t.Nulls)
		k.refuted(table.CountMismatch.At(h.offset, err), rows, k.footer.nullsDoubt(k.leaf))
	}
	if at, listed := slices.BinarySearchFunc(k.listed, h.offset, pageLocation.compare); listed && at < len(k.indexed.pages) {
		k.proveStatistics(k.indexed.pages[at], t, rows, k.columnIndex.offset, fmt.Sprint("the column index for page ", at))
	}
}

func (k *chunkCheck) proveChunk() {
	at := k.metadataOffset()
	k.proveStatistics(k.statistics, &k.all, k.rows(), at, "the footer")
	if k.filter != nil {
		k.Verify("bloom filter", 1)
	}
	if k.box != nil && k.box.Corner(0) != "" && !k.shapesRefuted {
		k.Verify("bounding box", 1)
	}
	if k.listed != nil {
		k.proveIndexes()
	}
	if len(k.pages) > 0 && k.pages[0].offset > k.start() && !k.proveDictionary() {
		return
	}
	// Pages of no values are passed over unseen, so only a chunk without gaps adds up.
	var stored int64
	for _, p := range k.pages {
		stored += p.size
	}
	if len(k.pages) > 0 && k.pages[0].offset+stored == k.start()+k.stored && k.decoded != k.encoded {
		err := table.SizeMismatch.Mismatch("the footer says that the chunk decompresses to %d bytes, but it does to %d", k.encoded, k.decoded)
		k.add(table.SizeMismatch.At(at, err).As(table.Warning))
	}
	if k.next < k.start()+k.stored && len(k.pages) > 0 {
		if n, err := k.file.root.Owner(k.file.root.Span.Space, 8*k.next); !k.Failed(err) && n.Kind == layout.KindGap {
			k.add(table.Gap.At(k.next, fmt.Errorf("%s follow the chunk's last page", n.Extent())).As(table.Warning))
		}
	}
}

// proveDictionary verifies the page before the data, which no value may have needed.
func (k *chunkCheck) proveDictionary() bool {
	h, err := k.pageHeader(k.fetch, k.start())
	if err == nil && h.kind == pageDictionary && k.dictionary == nil {
		k.dictionary, err = k.loadDictionary()
	}
	if k.decoded += int64(h.length + h.decoded); k.Failed(err) {
		k.add(table.BadValues.At(k.start(), err))
	} else if h.hasCRC {
		k.Verify("checksum", 1)
	}
	return err == nil && h.end() == k.pages[0].offset
}

func (k *chunkCheck) proveIndexes() {
	for _, page := range k.pages {
		at, listed := slices.BinarySearchFunc(k.listed, page.offset, pageLocation.compare)
		var err error
		switch {
		case !listed:
			err = fmt.Errorf("the offset index lacks the page at byte %d", page.offset)
		case k.listed[at].firstRow != page.firstRow:
			err = table.FalsePosition.Mismatch("the offset index starts a page at row %d of its row group, but it starts at %d", k.listed[at].firstRow, page.firstRow)
		case k.listed[at].size != page.size:
			err = table.FalsePosition.Mismatch("the offset index gives a page %d bytes, but it has %d", k.listed[at].size, page.size)
		}
		if err != nil {
			k.refuted(table.FalsePosition.At(k.offsetIndex.offset, err), k.rows(), "")
			return
		}
	}
	k.Verify("page position", int64(len(k.pages)))
	if k.indexed.pages != nil && len(k.indexed.pages) != len(k.listed) {
		err := table.CountMismatch.Mismatch("the offset index has %d pages, but the column index %d", len(k.listed), len(k.indexed.pages))
		k.refuted(table.CountMismatch.At(k.columnIndex.offset, err), k.rows(), "")
	}
	var before *table.Vector
	for _, s := range k.indexed.pages {
		bounds := k.leaf.decodeBounds(s.min, s.max)
		for side := 0; side < 2 && bounds != nil && before != nil; side++ {
			if k.leaf.field.Compare(table.Value{Vector: before, At: side}, table.Value{Vector: bounds, At: side})*k.indexed.direction > 0 {
				err := errors.New("the column index says that its bounds are sorted, but they are not")
				k.refuted(table.FalseOrder.At(k.columnIndex.offset, err), k.rows(), k.footer.doubt(k.leaf, s, bounds))
				return
			}
		}
		before = cmp.Or(bounds, before)
	}
}
