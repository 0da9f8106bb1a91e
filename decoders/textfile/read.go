package textfile

import (
	"cmp"
	"context"
	"errors"
	"io"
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

func (b *batches) decode(c *chunk, from, to int, batch *table.Batch) error {
	decode, ok := batch.Scratch.(func([]byte, []*table.Vector) error)
	if !ok {
		decode = b.newDecoder(b.request.Fields)
		batch.Scratch = decode
	}
	batch.Prepare(&table.Field{Children: b.request.Fields})
	batch.First, batch.Len = c.row+int64(from), to-from
	allText := b.anyBytes || fastutf8.Valid(c.data[c.start(from):c.ends[to-1]])
	for number := from; number < to; number++ {
		row := c.data[c.start(number):c.ends[number]]
		var err error
		if !allText {
			err = checkText(row)
		}
		if err == nil {
			err = decode(row, batch.Children)
		}
		if err != nil {
			at := c.row + int64(number)
			return &table.RowFault{Row: at, Err: b.fault(c.mark, c.data, c.start(number), err, rowPrefix+strconv.FormatInt(at, 10))}
		}
	}
	return nil
}

// newDecoder allows the field for whole rows to come after others.
func (f *file) newDecoder(fields []*table.Field) func([]byte, []*table.Vector) error {
	last := len(fields) - 1
	if last < 1 || fields[last] != wholeRow {
		return f.syntax.newDecoder(fields, &f.columns)
	}
	some, whole := f.newDecoder(fields[:last]), f.newDecoder(fields[last:])
	return func(row []byte, vectors []*table.Vector) error {
		return cmp.Or(some(row, vectors[:last]), whole(row, vectors[last:]))
	}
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
