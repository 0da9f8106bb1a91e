package avro

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strconv"

	"strata/decoders/blocks"
	"strata/decoders/codecs"
	"strata/decoders/encodings"
	"strata/decoders/record"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

const crcSize = 4

var codecTable = map[string]codecs.Codec{
	"null": nil, "deflate": inflate, "snappy": snappyWithCRC, "zstandard": codecs.Zstd, "bzip2": codecs.Bzip2, "xz": codecs.XZ,
}

func (c *container) codecName() string {
	if c.codec == "null" {
		return "uncompressed"
	}
	return c.codec
}

func (c *container) checkCodec() error {
	if _, known := codecTable[c.codec]; !known {
		return layout.Unsupported("codec %q is not in Avro's specification, and is not supported", c.codec)
	}
	return nil
}

// inflate accepts a stream that some writers leave unterminated. The records still have to fill it exactly.
func inflate(dst, src []byte, limit int) ([]byte, error) {
	out, err := codecs.Deflate(dst, src, limit)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return out, err
}

func snappyWithCRC(dst, src []byte, limit int) ([]byte, error) {
	body := src[:max(len(src)-crcSize, 0)]
	out, err := codecs.Snappy(dst, body, limit)
	if err != nil {
		return codecs.Snappy(dst, src, limit) // old writers leave the CRC out
	}
	if actual, stored := crc32.ChecksumIEEE(out), binary.BigEndian.Uint32(src[len(body):]); actual != stored {
		return nil, table.CRCMismatch.Mismatch("CRC mismatch: the block says %s, but its records give %s", fmt.Sprintf("%08x", stored), fmt.Sprintf("%08x", actual))
	}
	return out, nil
}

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
	} else if d.err == nil && (h.size < 0 || h.size > codecs.MaxBlock) {
		return h, fmt.Errorf("the block claims %d bytes, outside the limit of 1 GiB", h.size)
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

// records returns a block's decoded bytes, in *scratch if they had to be decompressed.
func (c *container) records(fetch blocks.Fetcher, b blocks.Block, scratch *[]byte) ([]byte, error) {
	h, err := c.readHead(fetch, b.Offset)
	if err = cmp.Or(err, c.checkCodec()); err != nil {
		return nil, err
	}
	start := b.Offset + int64(h.length)
	end := b.End - blocks.MarkerSize
	if b.Cut {
		end = min(start+h.size, b.End)
	}
	data, err := fetch(start, end-start)
	if err != nil || c.codec == "null" || len(data) == 0 {
		return data, err
	}
	if *scratch, err = codecTable[c.codec](*scratch, data, codecs.Limit(data)); err != nil {
		err = table.BadCompression.Wrap(fmt.Errorf("the block fails as %s: %w", c.codec, err))
	}
	return *scratch, err
}

// RowsBeforeCut implements blocks.Salvager. Only deflate yields anything from a part of its bytes.
func (c *container) RowsBeforeCut(fetch blocks.Fetcher, offset int64) (rows int, err error) {
	r, v := &reader{container: c}, new(table.Vector)
	h, err := c.readHead(fetch, offset)
	if err == nil {
		err = r.Open(fetch, blocks.Block{Offset: offset, End: c.source.Size(), Cut: true})
	}
	if source.Transient(err) {
		return 0, err
	}
	// Snappy's CRC is optional, so a block that lacks it would pass for whole.
	if c.codec == "snappy" && offset+int64(h.length)+h.size > c.source.Size() {
		return 0, nil
	}
	for ; err == nil && int64(rows) < min(h.count, maxEmptyItems); rows++ {
		if v.Prepare(c.read.root.field); r.Read(v, 1) != nil {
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
}

// NewReader decodes every column: with no lengths in a record, passing over a value costs about as much.
func (c *container) NewReader([]bool) blocks.Reader { return &reader{container: c} }

func (r *reader) Open(fetch blocks.Fetcher, b blocks.Block) (err error) {
	r.Rewind()
	r.data, err = r.records(fetch, b, &r.buffer)
	return err
}

// Rewind implements blocks.Rewinder.
func (r *reader) Rewind() { r.at, r.err, r.emptyItems, r.done = 0, nil, 0, 0 }

func (r *reader) Read(v *table.Vector, rows int) error {
	for range rows {
		if r.fields(r.read.root, v); r.err != nil {
			return fmt.Errorf("in record %d of the block, %w", r.done, r.err)
		}
		r.done++
	}
	return nil
}

func (r *reader) Finish() error { return leftOver(len(r.data) - r.at) }

func leftOver(bytes int) error {
	if bytes > 0 {
		return table.CountMismatch.Errorf("the block has %s more than its records take", text.Count(bytes, "byte"))
	}
	return nil
}

func (c *container) RowPaths(_ blocks.Block, row, _ int) []string {
	return []string{"records/" + strconv.Itoa(row)}
}

func (c *container) Describe(n *layout.Node, b blocks.Block, rows blocks.RowsOf) error {
	fetch, space := blocks.Cached(c.source), n.Span.Space
	if c.endsInZero(fetch, b.Offset) {
		layout.MarkPadding(n, "a stray zero that the writer left")
		return nil
	}
	n.Fill = func(t *layout.Tile) error {
		h, err := c.readHead(fetch, b.Offset)
		head, loadErr := space.Span(b.Offset, int64(h.length)).Load()
		if err = cmp.Or(err, loadErr); err != nil {
			return err
		}
		t.Add(record.Field("count", head.Slice(0, h.countEnd), fmt.Sprint(h.count), "The block holds "+text.Count(h.count, "record")+".", record.ZigzagVarint))
		t.Add(record.Field("size", head.From(h.countEnd), fmt.Sprint(h.size), "They take the next "+text.Count(h.size, "byte")+", so a reader can step over them.", record.ZigzagVarint))
		start, end := b.Offset+int64(h.length), b.End-blocks.MarkerSize
		t.Add(c.recordsNode(space.Span(start, end-start), b, rows))
		t.Add(blocks.MarkerNode(space.Span(end, blocks.MarkerSize), c.marker, false))
		return nil
	}
	return nil
}

func (c *container) recordsNode(span layout.Span, b blocks.Block, rows blocks.RowsOf) *layout.Node {
	n := &layout.Node{Name: "records", Kind: "records", Span: span, Term: "record", Summary: text.Count(b.Rows, "record")}
	n.Explain = layout.Says("%s, end to end. Only decoding one finds where the next starts.", n.Summary)
	n.Fill = func(t *layout.Tile) error {
		data, err := t.Span().Load()
		if err == nil {
			c.recordNodes(data, b.Rows, rows).Splice(t)
		}
		return err
	}
	if c.codec == "null" || span.Bits() == 0 {
		return n
	}
	blocks.Compress(n, c.source, c.codec, func() ([]byte, error) { return c.records(blocks.Cached(c.source), b, new([]byte)) })
	if c.codec == "snappy" {
		n.Fill = func(t *layout.Tile) error { return fillSnappy(t, n) }
	}
	return n
}

func fillSnappy(t *layout.Tile, owner *layout.Node) error {
	data, err := t.Span().Load()
	if err != nil {
		return err
	}
	end := max(len(data.Data)-crcSize, 0)
	if _, err := codecs.Snappy(nil, data.Data[:end], codecs.MaxBlock); err != nil {
		end = len(data.Data)
	} else {
		t.Add(record.Field("crc", data.From(end), table.Quote(fmt.Sprintf("%x", data.Data[end:])), "The CRC-32 of the records once decompressed, highest byte first.", nil))
	}
	t.Add(&layout.Node{Name: "body", Kind: layout.KindCompressed, Span: data.Span(0, end), Summary: "snappy", Term: owner.Term, Explain: owner.Explain})
	return nil
}

type recordState struct {
	at, done int
	damaged  bool
}

func (c *container) recordNodes(data layout.Buffer, count int, rows blocks.RowsOf) *layout.Sequence[recordState] {
	root := c.written.root
	var scratch table.Vector
	return &layout.Sequence[recordState]{
		Span: data.Whole(),
		Next: func(s *recordState) (int64, error) {
			if s.done == count || s.damaged {
				return -1, leftOver(len(data.Data) - s.at)
			}
			// A damaged record takes the rest of the block, and shows how far it is sound.
			d := decoder{data: data.Data, at: s.at}
			scratch.Prepare(root.field)
			d.value(root, &scratch)
			s.at, s.done, s.damaged = d.at, s.done+1, d.err != nil
			return data.Bit(s.at), nil
		},
		Build: func(n *layout.Node, number int, _, _ *recordState) error {
			n.Label, n.Term, n.Rows = "record "+n.Name, "record", rows(number, 1)
			return record.Describe(n, root.field, c.written.columns, func(data []byte, v *table.Vector, r *record.Recorder) error {
				d := decoder{data: data, recorder: r}
				d.value(root, v)
				return d.err
			})
		},
	}
}
