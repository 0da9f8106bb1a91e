package parquet

import (
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"strata/decoders/codecs"
	"strata/decoders/thrift"
	"strata/internal/memory"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// chunk is one column of one row group. Its methods are the page-level steps that the bulk reader
// and the tree share.
type chunk struct {
	file   *file
	footer *footer
	leaf   *leaf
	group  int
	chunkMeta
}

func (c *chunk) open(f *file, ft *footer, group int, l *leaf) {
	c.file, c.footer, c.group, c.leaf = f, ft, group, l
	ft.chunkMeta(&c.chunkMeta, group, l.column.Number)
}

// readable says why the chunk's pages cannot be walked, if they cannot.
func (c *chunk) readable() error {
	var problem error
	switch {
	case c.seal != nil && wantsKey(c.seal.locked):
		return c.fault(c.seal.locked)
	case c.seal != nil && c.seal.locked != nil:
		problem = fmt.Errorf("cannot be decrypted: %w", c.seal.locked)
	case c.leaf.physical > typeFixed:
		return c.fault(layout.Unsupported("column %q is of physical type %d, which is newer than strata", c.leaf.column.Name, int(c.leaf.physical)))
	case c.external(c.file.footerOffset):
		return layout.Unsupported("this file only describes others: column %q is stored in %q", c.leaf.column.Name, c.filePath)
	case !c.described:
		problem = errors.New("lacks required metadata")
	case c.stored < 0 || c.values < 0 || c.stored > c.file.footerOffset-c.start() || c.start() == 0 && c.values > 0:
		problem = fmt.Errorf("claims %d values in %d bytes at offset %d, but the data ends at %d", c.values, c.stored, c.start(), c.file.footerOffset)
	default:
		return nil
	}
	return c.fault(fmt.Errorf("column %q of row group %d %w", c.leaf.column.Name, c.group, problem))
}

// metadataOffset is where in the file the chunk's metadata starts.
func (c *chunk) metadataOffset() int64 {
	if c.footer.rebuilt != nil {
		return c.footer.offset
	}
	return c.footer.offset + int64(c.footer.chunkStarts[c.group*len(c.footer.leaves)+c.leaf.column.Number])
}

func (c *chunk) fault(err error) error {
	return c.footer.fault(int(c.metadataOffset()-c.footer.offset), err)
}

// limit is the offset that no page may pass.
func (c *chunk) limit() int64 {
	return min(c.start()+c.stored+c.footer.writer.chunkSlack, c.file.footerOffset)
}

func (c *chunk) rows() layout.Rows {
	return layout.Rows{First: c.footer.firstRows[c.group], Count: c.footer.rows[c.group]}
}

type fetcher func(offset, length int64) ([]byte, error)

// Page headers are tiny unless they carry the statistics of long strings.
const usualHeaderSize, maxHeaderSize = 256, 64 << 20

func (c *chunk) pageHeader(fetch fetcher, offset int64) (pageHeader, error) {
	read := plainHeader
	if c.seal != nil {
		read = c.sealedHeader
	}
	h, err := read(fetch, offset, min(c.limit()-offset, maxHeaderSize))
	if err == nil && h.end() > c.limit() {
		err = table.BadHeader.Errorf("the page claims %d bytes, but its chunk has only %d left", h.stored, c.limit()-h.bodyOffset())
	}
	return h, err
}

func plainHeader(fetch fetcher, offset, room int64) (pageHeader, error) {
	for size := min(usualHeaderSize, room); ; size = min(16*size, room) {
		data, err := fetch(offset, size)
		if err != nil {
			return pageHeader{}, err
		}
		if h, err := parsePageHeader(data, offset); err == nil {
			return h, nil
		} else if !errors.Is(err, thrift.ErrShort) || size == room {
			return h, table.BadHeader.Errorf("the page header is damaged: %w", err)
		}
	}
}

// storedBody fetches a page's body, verifies its checksum and decrypts it.
func storedBody(fetch fetcher, h *pageHeader) ([]byte, error) {
	stored, err := fetch(h.bodyOffset(), int64(h.stored))
	if err == nil && h.hasCRC {
		if actual := crc32.ChecksumIEEE(stored); actual != h.crc {
			return nil, table.CRCMismatch.Mismatch("CRC mismatch: the page's header says %s, but its bytes give %s", fmt.Sprintf("%08x", h.crc), fmt.Sprintf("%08x", actual))
		}
	}
	if err == nil && h.sealed != nil {
		return h.decrypt(stored)
	}
	return stored, err
}

func (c codecID) String() string {
	return strings.ToLower(text.EnumName(codecNames, c))
}

// The names LZ4 and LZO say nothing of the framing, and writers differ.
var codecTable = [...]codecs.Codec{
	codecSnappy: codecs.Snappy,
	codecGzip:   codecs.Gzip,
	codecLZO:    codecs.FirstOf(codecs.HadoopBlocks(codecs.LZO), codecs.LZO),
	codecBrotli: codecs.Brotli,
	codecLZ4:    codecs.FirstOf(codecs.HadoopBlocks(codecs.LZ4), codecs.LZ4Frame, codecs.LZ4),
	codecZstd:   codecs.Zstd,
	codecLZ4Raw: codecs.LZ4,
}

// compressed reports whether the page's payload, which is its body after any version 2 levels,
// went through the codec. A payload of no bytes never did.
func (c *chunk) compressed(h *pageHeader) bool {
	return c.codec != codecNone && h.plainLength() > h.levelsLength() && (!h.uncompressed || c.footer.writer.compressesRegardless())
}

// payload returns the decoded payload: part of stored, or else *scratch after decompressing into it.
func (c *chunk) payload(h *pageHeader, stored []byte, scratch *[]byte) ([]byte, error) {
	stored = stored[h.levelsLength():]
	if !c.compressed(h) {
		return stored, nil
	}
	if c.codec < 0 || int(c.codec) >= len(codecTable) {
		return nil, layout.Unsupported("codec %d is newer than strata", int(c.codec))
	}
	decoded, err := codecTable[c.codec].Exactly(*scratch, stored, h.decoded-h.levelsLength())
	if err != nil {
		return nil, table.BadCompression.Errorf("the page does not decompress as %s: %w", c.codec, err)
	}
	memory.Replace(scratch, decoded)
	return decoded, nil
}

// pageLocations returns the offset index, or nothing if there is none that can be believed.
// Pages can always be found without it.
func (c *chunk) pageLocations() ([]pageLocation, error) {
	if c.offsetIndex.offset <= 0 {
		return nil, nil
	}
	data, err := c.indexBytes(moduleOffsetIndex, c.offsetIndex)
	if source.Transient(err) {
		return nil, err
	}
	pages, err := parseOffsetIndex(data)
	sound := err == nil && len(pages) > 0 && pages[0].firstRow == 0 && pages[0].offset >= c.start()
	for i := 1; sound && i < len(pages); i++ {
		this, before := pages[i], pages[i-1]
		sound = this.offset > before.offset && this.offset < c.limit() && this.firstRow >= before.firstRow && this.firstRow <= c.rows().Count
	}
	if !sound {
		return nil, nil
	}
	for i := 0; c.seal != nil && i < len(pages); i++ {
		c.seal.number(pages[i].offset, i)
	}
	return pages, nil
}
