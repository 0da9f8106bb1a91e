package blocks

import (
	"cmp"
	"context"

	"strata/internal/source"
	"strata/internal/table"
)

// seek returns a walker at or before the block that holds a row, and the rows still to skip from there.
func (f *File) seek(row int64) (w *walker, skip int64, err error) {
	if f.from > 0 {
		w = f.newWalker(f.from)
		w.last = f.last
		return w, row, nil
	}
	number := f.first
	// A row near a split's start is reached sooner by walking than by counting the whole split.
	const near = 1024
	for ; row >= near && number+1 < f.end; number++ {
		t, err := f.tally(context.Background(), number)
		if source.Transient(err) {
			return nil, 0, err
		}
		if err != nil || t.rows > row {
			break
		}
		if row -= t.rows; f.first == 0 {
			first, _ := f.firstRow(number) // known, as every split before it has been counted
			f.noteCounted(number+1, first+t.rows)
		}
	}
	start, err := f.splitStart(number)
	return f.newWalker(start), row, err
}

// A job takes whole blocks until it has this many rows or stored bytes.
const jobRows, jobBytes = 4096, 256 << 10

type batches struct {
	*File
	request table.Request
	// columns has the position in the schema of each requested field.
	columns []int
	wanted  []bool

	walker          *walker
	limit           int64
	row, skip, left int64
	// failure is returned once the blocks before it have been handed out.
	failure error
	long    longBlocks
}

// piece is rows of a block.
type piece struct {
	Block
	skip, take int
}

// Read implements table.File.
func (f *File) Read(request table.Request) (_ table.Batches, err error) {
	if err := cmp.Or(f.Err, f.Unreadable); err != nil {
		return nil, err
	}
	b := &batches{File: f, request: request, row: request.First, left: request.Count}
	b.columns, b.wanted = f.want(request.Fields)
	if b.limit, err = f.splitStart(f.end); err == nil {
		b.walker, b.skip, err = f.seek(request.First)
	}
	return b, err
}

// want returns the position in the schema of each of some fields, and which positions those are.
func (f *shared) want(fields []*table.Field) (columns []int, wanted []bool) {
	positions, wanted := map[int]int{}, make([]bool, len(f.Schema.Children))
	for i, field := range f.Schema.Children {
		positions[field.ID] = i
	}
	for _, field := range fields {
		columns, wanted[positions[field.ID]] = append(columns, positions[field.ID]), true
	}
	return columns, wanted
}

func (b *batches) Next() (table.Job, error) {
	if b.long.rest.take > 0 {
		return b.nextOfLong(), nil
	}
	var pieces []piece
	first := b.row
	for bytes := int64(0); b.failure == nil && b.left != 0 && b.walker.next < b.limit && b.row-first < jobRows && bytes < jobBytes; {
		var p piece
		if p.Block, b.failure = b.walker.step(); b.failure != nil {
			break
		}
		p.skip = int(min(b.skip, int64(p.Rows)))
		if p.take, b.skip = p.Rows-p.skip, b.skip-int64(p.skip); b.left > 0 {
			p.take = int(min(int64(p.take), b.left))
			b.left -= int64(p.take)
		}
		if p.isLong() {
			b.long.rest, b.long.opened = p, false
			if pieces == nil {
				return b.nextOfLong(), nil
			}
			break
		} else if p.take > 0 {
			pieces, bytes, b.row = append(pieces, p), bytes+p.End-p.Offset, b.row+int64(p.take)
		}
	}
	if pieces == nil {
		return nil, b.failure
	}
	return func(batch *table.Batch) error { return b.decode(pieces, first, batch) }, nil
}

// worker is what a goroutine keeps between its jobs.
type worker struct {
	reader        Reader
	window        source.Window
	rows, skipped table.Vector
}

func (f *shared) newWorker(wanted []bool) *worker {
	return &worker{reader: f.Codec.NewReader(wanted), window: source.Window{Source: f.source}}
}

// fetcher reads ahead, but not past an offset.
func (w *worker) fetcher(src *source.Source, end int64) Fetcher {
	return bounded(src.Size(), func(offset, length int64) ([]byte, error) {
		return w.window.Bytes(offset, length, min(end-offset-length, jobBytes))
	})
}

func (b *batches) decode(pieces []piece, first int64, batch *table.Batch) error {
	w := b.start(batch, first)
	fetch := w.fetcher(b.source, pieces[len(pieces)-1].End)
	for _, p := range pieces {
		err := w.open(fetch, b.Header.Schema, p)
		if err == nil {
			err = w.read(&w.rows, p)
		}
		if err != nil {
			return &table.RowFault{Row: first + int64(batch.Len), Err: b.fault(p.Offset, err)}
		}
		batch.Len += p.take
	}
	b.project(batch, &w.rows)
	return nil
}

// start empties a batch, and returns the worker that goes with it.
func (b *batches) start(batch *table.Batch, first int64) *worker {
	w, ok := batch.Scratch.(*worker)
	if !ok {
		w = b.newWorker(b.wanted)
		batch.Scratch = w
	}
	w.rows.Prepare(b.Header.Schema)
	batch.First, batch.Len = first, 0
	return w
}

func (b *batches) project(batch *table.Batch, rows *table.Vector) {
	batch.Children = batch.Children[:0]
	for i, column := range b.columns {
		batch.Children = append(batch.Children, rows.Children[column].Project(b.Header.Schema.Children[column], b.request.Fields[i]))
	}
}

// open brings the reader to a piece's first row.
func (w *worker) open(fetch Fetcher, schema *table.Field, p piece) error {
	if err := w.reader.Open(fetch, p.Block); err != nil {
		return err
	}
	return w.pass(schema, p)
}

func (w *worker) pass(schema *table.Field, p piece) (err error) {
	for rows, step := p.skip, p.batchRows(schema); rows > 0 && err == nil; rows -= step {
		w.skipped.Prepare(schema)
		err = w.reader.Read(&w.skipped, min(rows, step))
	}
	return err
}

func (w *worker) read(into *table.Vector, p piece) error {
	err := w.reader.Read(into, p.take)
	if err == nil && p.skip+p.take == p.Rows && !p.Cut {
		err = w.reader.Finish()
	}
	return err
}
