package rcfile

import (
	"cmp"
	"errors"
	"fmt"

	"strata/decoders/blocks"
	"strata/decoders/hadoop"
	"strata/internal/table"
)

const frameSize = hadoop.SyncSize + 3*4

// group is a row group with its key read.
type group struct {
	rows               int
	keyOffset, keySize int64
	columns            []columnKey
	end                int64
}

type columnKey struct {
	offset, stored, plain int64
	// lengths is the cells' lengths, run-length coded. It ends the column's part of the key, from keyStart to keyEnd.
	lengths          []byte
	keyStart, keyEnd int
}

// readFrame reads what precedes the key, and returns the key's stored size.
func (f *file) readFrame(fields *hadoop.Fields) (keySize int64) {
	fields.Sync(f.Marker)
	fields.Number("record_length", 4, "%s bytes: the key before compression plus the columns after it. With a codec this is no distance in the file.")
	fields.Number("key_length", 4, "The key takes %s bytes before compression.")
	return fields.Number("stored_key_length", 4, "The key takes the next %s bytes of the file.")
}

func readColumnKey(fields *hadoop.Fields) (c columnKey, listSize int64) {
	c.stored = fields.Number("stored_size", 0, "The column takes %s bytes of the file.")
	c.plain = fields.Number("plain_size", 0, "It takes %s bytes before compression.")
	return c, fields.Number("lengths_size", 0, "The list of its cells' lengths takes the next %s bytes.")
}

// readGroup reads a row group's key. Its lengths refer to *scratch.
func (f *file) readGroup(fetch blocks.Fetcher, offset int64, scratch *[]byte) (g group, err error) {
	frame, err := fetch(offset, min(frameSize, f.source.Size()-offset))
	fields := hadoop.Fields{Data: frame}
	if g.end = offset + hadoop.SyncSize; len(frame) == hadoop.SyncSize && fields.Sync(f.Marker) {
		return g, fields.Err // a sync may end the file
	}
	g.keySize = f.readFrame(&fields)
	g.keyOffset = offset + int64(fields.At)
	if err = cmp.Or(err, fields.Ended(blocks.ErrCut)); err != nil {
		return g, err
	}
	key, err := fetch(g.keyOffset, g.keySize)
	if err == nil && f.Codec == nil {
		*scratch = append((*scratch)[:0], key...)
	} else if err == nil {
		_, err = f.Codec.Decode(key, scratch)
	}
	if err != nil {
		return g, err
	}
	fields = hadoop.Fields{Data: *scratch}
	g.rows, g.end = int(fields.VInt()), g.keyOffset+g.keySize
	for len(g.columns) < f.stored && fields.Err == nil {
		start := fields.At
		c, listSize := readColumnKey(&fields)
		c.lengths = fields.Take(listSize)
		c.offset, c.keyStart, c.keyEnd = g.end, start, fields.At
		if c.stored < 0 || c.stored > f.source.Size() {
			return g, fmt.Errorf("column %d claims %d bytes", len(g.columns), c.stored)
		}
		g.columns, g.end = append(g.columns, c), g.end+c.stored
	}
	return g, fields.Ended(errors.New("the row group's key ends before its last column"))
}

func (f *file) Scan(fetch blocks.Fetcher, offset int64) (blocks.Block, error) {
	g, err := f.readGroup(fetch, offset, new([]byte))
	b := blocks.Block{End: g.end, Rows: g.rows, Synced: g.keyOffset-offset == frameSize}
	for _, c := range g.columns {
		b.Columns = append(b.Columns, [2]int64{c.stored, c.plain})
	}
	return b, err
}

// lengthRuns is a cursor over run-length coded cell lengths.
type lengthRuns struct {
	hadoop.Cursor
	length, repeats int64
}

func (l *lengthRuns) next() int64 {
	for l.repeats == 0 && l.Err == nil {
		if n := l.VInt(); n >= 0 {
			l.length, l.repeats = n, 1
		} else {
			l.repeats = ^n
		}
	}
	l.repeats--
	return l.length
}

func (f *file) columnBytes(fetch blocks.Fetcher, c *columnKey, scratch *[]byte) ([]byte, error) {
	stored, err := fetch(c.offset, c.stored)
	if err != nil {
		return nil, err
	}
	data, err := f.Codec.Decode(stored, scratch)
	if err == nil && int64(len(data)) != c.plain {
		err = fmt.Errorf("it has %d bytes, not the %d that the key says", len(data), c.plain)
	}
	if f.Codec == nil {
		*scratch = append((*scratch)[:0], data...) // the fetcher's bytes last only until its next call
		data = *scratch
	}
	return data, err
}

type reader struct {
	*file
	wanted  []bool
	key     []byte
	columns []columnReader
}

type columnReader struct {
	cells   hadoop.Cursor
	lengths lengthRuns
	buffer  []byte
}

func (f *file) NewReader(wanted []bool) blocks.Reader {
	return &reader{file: f, wanted: wanted, columns: make([]columnReader, min(len(wanted), f.stored))}
}

func (r *reader) fail(column int, err error) error {
	return fmt.Errorf("in column %q, %w", r.serde.Schema.Children[column].Name, err)
}

// Watch implements blocks.Watcher.
func (r *reader) Watch(note func(table.Code, *table.Field, []byte)) {
	watched := *r.file
	watched.serde, r.file = r.serde.Watched(note), &watched
}

func (r *reader) Open(fetch blocks.Fetcher, b blocks.Block) error {
	g, err := r.readGroup(fetch, b.Offset, &r.key)
	for i := 0; i < len(r.columns) && err == nil; i++ {
		if c := &r.columns[i]; r.wanted[i] {
			c.cells, c.lengths = hadoop.Cursor{}, lengthRuns{Data: g.columns[i].lengths}
			if c.cells.Data, err = r.columnBytes(fetch, &g.columns[i], &c.buffer); err != nil {
				return r.fail(i, err)
			}
		}
	}
	return err
}

func (r *reader) Read(v *table.Vector, rows int) error {
	for i, field := range r.serde.Schema.Children {
		for row := 0; r.wanted[i] && i >= len(r.columns) && row < rows; row++ {
			v.Children[i].AddNull() // a column that was added after the file was written
		}
		if !r.wanted[i] || i >= len(r.columns) {
			continue
		}
		c := &r.columns[i]
		err := r.serde.Cells(field, rows, func() []byte { return c.cells.Take(c.lengths.next()) }, v.Children[i])
		if err = cmp.Or(c.lengths.Err, c.cells.Err, err); err != nil {
			return r.fail(i, err)
		}
	}
	return nil
}

func (r *reader) Finish() error {
	for i := range r.columns {
		if c := &r.columns[i]; c.cells.At < len(c.cells.Data) {
			return r.fail(i, errors.New("bytes are left after the last cell"))
		}
	}
	return nil
}
