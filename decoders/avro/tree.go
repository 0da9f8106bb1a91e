package avro

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"strata/decoders/blocks"
	"strata/decoders/codecs"
	"strata/decoders/record"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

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
		if t.Span().Length() > codecs.MaxBlock {
			return errNotHeld
		}
		c.recordNodes(t.Span(), b.Rows, rows).Splice(t)
		return nil
	}
	start, end := span.Offset(), span.Offset()+span.Length()
	switch {
	case c.codec == "null" || start == end:
		return n
	case end-start > mostHeld:
		blocks.OpenCompressed(n, c.codec, c.longContent(start, end))
	default:
		blocks.Compress(n, c.source, c.codec, func() ([]byte, error) { return c.records(blocks.Cached(c.source), start, end, new([]byte)) })
	}
	if c.codec == "snappy" {
		n.Fill = func(t *layout.Tile) error { return c.fillSnappy(t, n) }
	}
	return n
}

func (c *container) hasCRC(stored layout.Span) (bool, error) {
	if stored.Length() > mostHeld {
		s := c.survey(stored.Offset(), stored.Offset()+stored.Length())
		if source.Transient(s.err) {
			return false, s.err
		}
		return s.hasCRC, nil
	}
	data, err := stored.Load()
	_, hasCRC, _ := decodeSnappy(nil, data.Data, codecs.Limit(data.Data))
	return hasCRC, err
}

func (c *container) fillSnappy(t *layout.Tile, owner *layout.Node) error {
	body := t.Span()
	if hasCRC, err := c.hasCRC(body); err != nil {
		return err
	} else if hasCRC {
		body.End -= 8 * crcSize
		crc, err := body.Space.Span(body.End/8, crcSize).Load()
		if err != nil {
			return err
		}
		t.Add(record.Field("crc", crc, table.Quote(fmt.Sprintf("%x", crc.Data)), "The CRC-32 of the records once decompressed, highest byte first.", nil))
	}
	t.Add(&layout.Node{Name: "body", Kind: layout.KindCompressed, Span: body, Summary: "snappy", Term: owner.Term, Explain: owner.Explain})
	return nil
}

// spanReader reads what is left of a span, and keeps a failure.
type spanReader struct {
	layout.Span
	err error
}

func (r *spanReader) Read(dst []byte) (int, error) {
	if r.Bits() == 0 {
		return 0, io.EOF
	}
	var data []byte
	data, r.err = r.Head(int64(len(dst)))
	r.Start += 8 * int64(len(data))
	return copy(dst, data), r.err
}

// recordState has the position of the next record, from the first.
type recordState struct {
	at      int64
	done    int
	damaged bool
}

func (c *container) recordNodes(span layout.Span, count int, rows blocks.RowsOf) *layout.Sequence[recordState] {
	root := c.written.root
	var scratch table.Vector
	var d decoder
	var rest spanReader
	return &layout.Sequence[recordState]{
		Span: span,
		Next: func(s *recordState) (int64, error) {
			if s.done == count || s.damaged {
				return -1, leftOver(span.Length() - s.at)
			}
			if d.more == nil || d.err != nil || d.position() != s.at {
				rest = spanReader{Span: span.Space.Span(span.Offset()+s.at, span.Length()-s.at)}
				d = decoder{data: d.data[:0], more: &rest, passed: s.at}
			}
			scratch.Prepare(root.field)
			d.batchStart, d.emptyItems = s.at, 0
			if d.value(root, &scratch); d.err != nil && rest.err != nil {
				return -1, rest.err
			}
			// A damaged record takes the rest of the block, and shows how far it is sound.
			if s.at, s.done, s.damaged = d.position(), s.done+1, d.err != nil; s.damaged {
				s.at = span.Length()
			}
			return span.Start + 8*s.at, nil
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
