package avro

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"strata/decoders/blocks"
	"strata/decoders/codecs"
	"strata/decoders/encodings"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// blockHead is a block's two numbers. They end at countEnd and length, counted from its start.
type blockHead struct {
	count, size      int64
	countEnd, length int
}

func (c *container) readHead(fetch blocks.Fetcher, offset int64) (h blockHead, err error) {
	data, err := fetch(offset, min(2*binary.MaxVarintLen64, c.source.Size()-offset))
	if err != nil {
		return h, err
	}
	if bytes.HasPrefix(data, []byte(magic)) {
		return h, table.Concatenated.Errorf("a second header starts here: two Avro files have been joined")
	}
	d := decoder{data: data}
	h.count = d.long()
	h.countEnd = d.at
	h.size = d.long()
	if h.length = d.at; errors.Is(d.err, encodings.ErrShort) {
		return h, blocks.ErrCut
	} else if d.err == nil && (h.size < 0 || h.size > max(codecs.MaxBlock, c.source.Size())) {
		return h, fmt.Errorf("the block claims %d bytes, which the file cannot hold", h.size)
	}
	return h, d.err
}

// endsInZero reports the lone byte that one writer leaves at the end of a file.
func (c *container) endsInZero(fetch blocks.Fetcher, offset int64) bool {
	if offset != c.source.Size()-1 {
		return false
	}
	last, err := fetch(offset, 1)
	return err == nil && last[0] == 0
}

func (c *container) Scan(fetch blocks.Fetcher, offset int64) (blocks.Block, error) {
	if c.endsInZero(fetch, offset) {
		return blocks.Block{End: offset + 1, Quirk: "a stray zero ends the file, as goavro leaves it; other readers may take it for a cut"}, nil
	}
	h, err := c.readHead(fetch, offset)
	if err != nil {
		return blocks.Block{}, err
	}
	b := blocks.Block{Rows: int(h.count), End: offset + int64(h.length) + h.size + blocks.MarkerSize, Synced: true}
	if h.count == 0 && b.End < c.source.Size() {
		b.Quirk = "a block of no records has more after it, and Avro Java stops at such a block"
	}
	check := func() error {
		marker, err := fetch(b.End-blocks.MarkerSize, blocks.MarkerSize)
		if err == nil && !bytes.Equal(marker, c.marker) {
			return blocks.ErrMarker
		}
		return err
	}
	if err = check(); err != nil && c.codec == "snappy" && h.size > crcSize {
		// Old Python counts a CRC that it never writes (AVRO-2306).
		if b.End -= crcSize; check() == nil {
			b.Quirk = "the block counts a CRC that it does not have, as old Python wrote it (AVRO-2306)"
			return b, nil
		}
	}
	return b, err
}

// body returns where a block's records are stored.
func (c *container) body(fetch blocks.Fetcher, b blocks.Block) (start, end int64, err error) {
	h, err := c.readHead(fetch, b.Offset)
	if start, end = b.Offset+int64(h.length), b.End-blocks.MarkerSize; b.Cut {
		end = min(start+h.size, b.End)
	}
	return start, end, cmp.Or(err, c.checkCodec())
}

var errNotHeld = layout.Unsupported("the block would have to be held whole, and is past the limit of 1 GiB")

func held(fetch blocks.Fetcher, start, end int64) ([]byte, error) {
	if end-start > codecs.MaxBlock {
		return nil, errNotHeld
	}
	return fetch(start, end-start)
}

// records returns all of a block's decoded bytes, in *scratch if they had to be decompressed.
func (c *container) records(fetch blocks.Fetcher, start, end int64, scratch *[]byte) ([]byte, error) {
	data, err := held(fetch, start, end)
	if err = cmp.Or(c.checkCodec(), err); err != nil || c.codec == "null" || len(data) == 0 {
		return data, err
	}
	*scratch, err = codecTable[c.codec].whole(*scratch, data, codecs.Limit(data))
	return *scratch, c.failsAs(err)
}

// RowsBeforeCut implements blocks.Salvager. Only deflate yields anything from a part of its bytes.
func (c *container) RowsBeforeCut(fetch blocks.Fetcher, offset int64) (rows int, err error) {
	r, v := &reader{container: c}, new(table.Vector)
	h, err := c.readHead(fetch, offset)
	// Snappy's CRC is optional, so a block that lacks it would pass for whole.
	if c.codec == "snappy" && offset+int64(h.length)+h.size > c.source.Size() {
		return 0, nil
	} else if err == nil {
		err = r.Open(fetch, blocks.Block{Offset: offset, End: c.source.Size(), Cut: true})
	}
	if source.Transient(err) {
		return 0, err
	}
	for ; err == nil && int64(rows) < min(h.count, maxEmptyItems); rows++ {
		v.Prepare(c.read.root.field)
		if err = r.Read(v, 1); source.Transient(err) {
			return 0, err
		} else if err != nil {
			break
		}
	}
	return rows, nil
}

type reader struct {
	*container
	decoder
	buffer []byte
	done   int
	// pieces is set for a block that is not held whole.
	pieces *longBlock
}

// NewReader decodes every column: with no lengths in a record, passing over a value costs about as much.
func (c *container) NewReader([]bool) blocks.Reader { return &reader{container: c} }

func (r *reader) Open(fetch blocks.Fetcher, b blocks.Block) error {
	r.decoder, r.done, r.pieces = decoder{scratch: r.scratch}, 0, nil
	start, end, err := r.body(fetch, b)
	switch {
	case err != nil:
	case end-start <= mostHeld:
		r.data, err = r.records(fetch, start, end, &r.buffer)
	default:
		if r.codec != "null" && !b.Through {
			err = r.survey(start, end).err
		}
		r.pieces = r.openLong(start, end)
		r.more, r.data = r.pieces, make([]byte, 0, windowSize)
	}
	return err
}

// Rewind implements blocks.Rewinder.
func (r *reader) Rewind() bool {
	r.at, r.emptyItems, r.done = 0, 0, 0
	return r.pieces == nil
}

func (r *reader) Read(v *table.Vector, rows int) error {
	for r.batchStart = r.position(); rows > 0; rows, r.done = rows-1, r.done+1 {
		if r.fields(r.read.root, v); r.err != nil {
			// If the codec fails further on, that is the likelier cause.
			_, err := r.unread()
			return cmp.Or(err, fmt.Errorf("in record %d of the block, %w", r.done, r.err))
		}
	}
	return nil
}

func (r *reader) unread() (left int64, err error) {
	if r.pieces != nil {
		left, err = r.pieces.drain()
	}
	return left + int64(len(r.data)-r.at), err
}

func (r *reader) Finish() error {
	left, err := r.unread()
	return cmp.Or(err, leftOver(left))
}

func leftOver(bytes int64) error {
	if bytes > 0 {
		return table.CountMismatch.Errorf("the block has %s more than its records take", text.Count(bytes, "byte"))
	}
	return nil
}
