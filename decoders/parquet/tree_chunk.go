package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"sort"
	"strings"
	"sync"

	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// chunkView makes the nodes of a column chunk.
type chunkView struct {
	chunk
	node *layout.Node

	mu sync.Mutex
	// counted has the first row of each page of a repeated column, as far as they have been counted.
	counted []pageLocation
}

func (c *chunkView) describe(leftover func(*layout.Node) (bool, error)) error {
	if err := c.readable(); err != nil {
		return err
	}
	n := c.node
	n.Kind, n.Class, n.Term = kindChunk, layout.Data, "column chunk"
	if used := c.leaf.valueEncodings(c.encodings); len(used) > 0 {
		n.Summary = used[0]
	}
	n.Explain = func(f *layout.Figure) error {
		f.Say("Column `%s` of row group %d: %s in %s.", c.leaf.column.Name, c.group, text.Count(c.values, "value"), n.Extent())
		f.Fact("type", "%s, stored as %s", c.leaf.field.TypeName(), c.leaf.field.Stored)
		f.Fact("encodings", "%s", strings.Join(c.leaf.valueEncodings(c.encodings), ", "))
		if c.codec != codecNone {
			f.Fact("codec", "%s, %s", c.codec, shrinkage(c.encoded, c.stored))
		}
		f.Fact("statistics", "%s", c.leaf.describeStatistics(c.statistics))
		if box := readBox(c.shapes); box != nil {
			f.Fact("shapes", "%s", box)
		}
		return nil
	}
	if n.Span.Bits() > 0 {
		n.Fill = func(t *layout.Tile) error { return c.fillPages(t, leftover) }
	}
	return nil
}

func shrinkage(from, to int64) string {
	return fmt.Sprintf("%s → %s (%s)", text.Size(from), text.Size(to), text.Percent(to, from))
}

// pageState is what the walk over a chunk's pages remembers.
type pageState struct {
	next int64
	// entries counts the levels of the pages so far; -1 once a damaged page has lost the count.
	entries int64
	header  pageHeader
	damage  error
}

func (c *chunkView) fillPages(t *layout.Tile, leftover func(*layout.Node) (bool, error)) error {
	span := t.Span()
	end := span.Offset() + span.Length()
	first := pageState{next: span.Offset()}
	probe := first
	if _, err := c.nextPage(&probe, end); err != nil {
		return err
	}
	// A damaged first page is taken for the dictionary if the footer says that there is one.
	if probe.damage == nil && probe.header.kind == pageDictionary || probe.damage != nil && c.dataOffset == probe.next {
		first.next = probe.next
		page, err := layout.Build("dictionary", span.Space.Span(span.Offset(), first.next-span.Offset()), func(n *layout.Node) error {
			return c.describePage(n, &pageState{}, &probe)
		})
		if err != nil {
			return err
		}
		t.Add(page)
	}
	pages := &layout.Sequence[pageState]{
		Span: span.Space.Span(first.next, end-first.next), Prefix: "page_", Start: first, Leftover: leftover,
		Next: func(s *pageState) (int64, error) { return c.nextPage(s, end) },
		Build: func(n *layout.Node, number int, before, after *pageState) error {
			n.Label = fmt.Sprint("page ", number)
			return c.describePage(n, before, after)
		},
	}
	pages.Splice(t)
	return nil
}

func (c *chunkView) nextPage(s *pageState, end int64) (int64, error) {
	if s.next >= end {
		return -1, nil
	}
	s.header, s.damage = c.pageHeader(c.file.source.Bytes, s.next)
	s.header.statistics.detach() // or each page's node would keep a block of the file
	if s.damage == nil && s.header.end() > end {
		s.damage = errors.New("the page runs into whatever follows its chunk")
	}
	switch {
	case source.Transient(s.damage):
		return -1, s.damage
	case s.damage != nil && s.entries >= c.values:
		return -1, nil
	case s.damage != nil:
		var err error
		s.next, err = c.findPage(s.next+1, end)
		s.entries = -1
		return 8 * s.next, err
	case s.header.holdsData() && s.entries >= 0:
		s.entries += int64(s.header.values)
	}
	s.next = s.header.end()
	return 8 * s.next, nil
}

// findPage looks past damage for the next data page: a sound header that leads to another, or to
// the chunk's end. It returns that end if there is none.
func (c *chunkView) findPage(from, end int64) (int64, error) {
	const step = 1 << 20
	for ; from < end; from += step {
		block, err := c.file.source.Bytes(from, min(step+2, end-from))
		if err != nil {
			return 0, err
		}
		// Every writer starts with fields 1 and 2, the page's type and size, as 32-bit integers.
		for at := 0; at+2 < len(block); at++ {
			if block[at] != 0x15 || block[at+2] != 0x15 || !bytes.ContainsAny(block[at+1:at+2], "\x00\x06") {
				continue
			}
			h, err := c.pageHeader(c.file.source.Bytes, from+int64(at))
			if err == nil && h.end() < end {
				_, err = c.pageHeader(c.file.source.Bytes, h.end())
			}
			if err == nil || source.Transient(err) {
				return from + int64(at), err
			}
		}
	}
	return end, nil
}

var errRowsUnknown = errors.New("damage in an earlier page hides which rows these are")

// firstRow counts the rows of the chunk that start before a page.
func (c *chunkView) firstRow(offset, entriesBefore int64) (int64, error) {
	if c.leaf.rep == 0 && entriesBefore >= 0 {
		return entriesBefore, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.counted == nil {
		indexed, err := c.pageLocations()
		if err != nil {
			return 0, err
		}
		c.counted = append([]pageLocation{{offset: c.start()}}, indexed...)
	}
	var scratch []byte
	for last := c.counted[len(c.counted)-1]; last.offset < offset; {
		h, err := c.pageHeader(c.file.source.Bytes, last.offset)
		rows := 0
		if err == nil && h.holdsData() && h.values > 0 {
			rows, err = c.rowsStarted(c.file.source.Bytes, &h, &scratch)
		}
		if source.Transient(err) {
			return 0, err
		} else if err != nil {
			return 0, errRowsUnknown
		}
		last = pageLocation{offset: h.end(), firstRow: last.firstRow + int64(rows)}
		c.counted = append(c.counted, last)
	}
	at := sort.Search(len(c.counted), func(i int) bool { return c.counted[i].offset >= offset })
	if c.counted[at].offset != offset {
		return 0, errRowsUnknown
	}
	return c.counted[at].firstRow, nil
}

// stringBefore returns the last value of the pages before an offset.
func (c *chunkView) stringBefore(offset int64) ([]byte, error) {
	r := c.file.newLeafReader(c.footer, c.leaf)
	err := r.enter(&rowGroup{number: c.group})
	var scratch table.Vector
	for err == nil {
		if r.page.left() > 0 {
			scratch.Reset()
			r.def = r.def[:0]
			err = r.readEntries(min(r.page.left(), levelWindow), &scratch)
		} else if found, walkErr := r.nextHeader(); walkErr != nil || !found || r.page.header.offset >= offset {
			return r.lastString, walkErr
		} else {
			err = r.openBody()
		}
	}
	return nil, err
}
