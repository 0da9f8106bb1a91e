package textfile

import (
	"context"
	"errors"
	"io"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"

	fastutf8 "github.com/segmentio/asm/utf8"

	"strata/internal/table"
)

type batches struct {
	*scanner
	request table.Request
	// end is returned once the rows before it have been handed out.
	end error
}

// A request for at most this many rows is a glance, and is likely to be followed by one for its neighbours.
const glanceRows = 1024

func (f *file) Read(request table.Request) (table.Batches, error) {
	if _, err := f.Schema(); err != nil {
		return nil, err
	}
	start, _, err := f.chunkWith(context.Background(), func(m mark) bool { return m.row > request.First })
	return &batches{scanner: f.scanFrom(start, request.Count >= 0 && request.Count <= glanceRows), request: request}, err
}

var chunks = sync.Pool{New: func() any { return new(chunk) }}

func (b *batches) Next() (table.Job, error) {
	first, count := b.request.First, b.request.Count
	for count != 0 && (count < 0 || b.at.row < first+count) {
		if errors.Is(b.end, io.EOF) {
			break
		} else if b.end != nil {
			return nil, b.end
		}
		c := chunks.Get().(*chunk)
		b.end = b.next(c)
		from, to := int(max(first-c.row, 0)), len(c.ends)
		if count >= 0 {
			to = int(min(int64(to), first+count-c.row))
		}
		if from < to {
			return func(batch *table.Batch) error {
				defer chunks.Put(c)
				return b.decode(c, from, to, batch)
			}, nil
		}
	}
	return nil, nil
}

// rowDecoder adds a row's fields to vectors.
type rowDecoder = func(row []byte, vectors []*table.Vector) error

// stages decodes a row's first fields, and its later ones apart.
type stages struct {
	first, later rowDecoder
	firstFields  int
}

// newStages puts off whole rows, which take a decoder of their own, and strings that a filter may not need.
// Keyed fields are not worth a second pass.
func (b *batches) newStages() *stages {
	fields := b.request.Fields
	first := len(fields)
	if first > 1 && fields[first-1] == wholeRow {
		first--
	} else if b.request.Narrows && b.request.Leading > 0 && !slices.ContainsFunc(fields[b.request.Leading:], func(f *table.Field) bool { return f.Kind != table.String }) {
		first = b.request.Leading
	}
	s := &stages{first: b.syntax.newDecoder(fields[:first], &b.columns), firstFields: first}
	if first < len(fields) {
		s.later = b.syntax.newDecoder(fields[first:], &b.columns)
	}
	return s
}

func (b *batches) decode(c *chunk, from, to int, batch *table.Batch) error {
	s, reused := batch.Scratch.(*stages)
	if !reused {
		s = b.newStages()
		batch.Scratch = s
	}
	batch.Prepare(&table.Field{Children: b.request.Fields})
	batch.First, batch.Len = c.row+int64(from), to-from
	decode := s.first
	if !b.anyBytes && !fastutf8.Valid(c.data[c.start(from):c.ends[to-1]]) {
		decode = func(row []byte, vectors []*table.Vector) error {
			if err := checkText(row); err != nil {
				return err
			}
			return s.first(row, vectors)
		}
	}
	if err := b.decodeRows(c, from, to, nil, decode, batch.Children[:s.firstFields]); err != nil || s.later == nil {
		return err
	}
	var mask []byte
	if b.request.Narrows && b.request.Leading == s.firstFields {
		var skipped int
		skipped, mask = batch.Narrow()
		from, to = from+skipped, from+skipped+len(mask)
	}
	return b.decodeRows(c, from, to, mask, s.later, batch.Children[s.firstFields:len(b.request.Fields)])
}

// decodeRows gives nulls for the rows that a mask, unless it is nil, leaves out.
func (b *batches) decodeRows(c *chunk, from, to int, mask []byte, decode rowDecoder, vectors []*table.Vector) error {
	for number := from; number < to; number++ {
		if mask != nil && mask[number-from] == 0 {
			for _, v := range vectors {
				v.AddNull()
			}
		} else if err := decode(c.data[c.start(number):c.ends[number]], vectors); err != nil {
			at := c.row + int64(number)
			return &table.RowFault{Row: at, Err: b.fault(c.mark, c.data, c.start(number), err, rowPrefix+strconv.FormatInt(at, 10))}
		}
	}
	return nil
}

func checkText(data []byte) error {
	for at := 0; at < len(data); {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size == 1 {
			return &slip{at, table.BadUTF8.Errorf("the byte %02x is not UTF-8: name the character set, as in --encoding windows-1252, or keep such bytes with --encoding utf-8", data[at])}
		}
		at += size
	}
	return nil
}
