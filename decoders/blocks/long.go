package blocks

import "strata/internal/table"

// longBlocks hands out blocks that are too long for one job, as some writers put a whole table in one.
// Their jobs take turns at one reader, and then go on side by side.
type longBlocks struct {
	*worker
	// rest is what is left of the present block.
	rest   piece
	opened bool
	// turn brings the next job the outcome of the one before.
	turn chan error
}

func (p piece) isLong() bool {
	const mostRows, mostBytes = 16 * jobRows, 32 * jobBytes
	return p.take > mostRows || p.take > 1 && p.End-p.Offset > mostBytes
}

// batchRows is how many of a block's rows to decode at once. Their columns fill side by side, and should stay in the cache.
func (b Block) batchRows(schema *table.Field) int {
	const mostValues, fewRows = 32 << 10, 256
	most := min(max(mostValues/(len(schema.Children)+1), fewRows), jobRows)
	return int(min(max(jobBytes*int64(b.Rows)/(b.End-b.Offset), 1), int64(most)))
}

func (b *batches) nextOfLong() table.Job {
	l := &b.long
	if l.worker == nil {
		l.worker, l.turn = b.newWorker(b.wanted), make(chan error, 1)
		l.turn <- nil
	}
	p, whole, first, opens, turn, next := l.rest, l.rest, b.row, !l.opened, l.turn, make(chan error, 1)
	p.take = min(p.take, p.batchRows(b.Header.Schema))
	l.rest.skip, l.rest.take, l.opened, l.turn, b.row = p.skip+p.take, l.rest.take-p.take, true, next, first+int64(p.take)
	return func(batch *table.Batch) error {
		err := <-turn
		defer func() { next <- err }()
		if err != nil {
			return err
		}
		err = table.Guard(func() (err error) {
			rows := &b.start(batch, first).rows
			if opens {
				err = b.openLong(whole)
			}
			if err == nil {
				err = l.read(rows, p)
			}
			if err != nil {
				return &table.RowFault{Row: first, Err: b.fault(p.Offset, err)}
			}
			batch.Len = p.take
			b.project(batch, rows)
			return nil
		})
		return err
	}
}

// Rewinder is a Reader that may be able to go back to its block's first row without decompressing it again.
type Rewinder interface{ Rewind() bool }

// openLong first reads a block through, unless a checksum vouches for it: one that fails near its end may have yielded wrong rows before.
func (b *batches) openLong(p piece) error {
	w, schema, fetch := b.long.worker, b.Header.Schema, b.long.fetcher(b.source, p.End)
	if b.Checksummed {
		return w.open(fetch, schema, p)
	}
	p.Through = p.skip+p.take == p.Rows && !p.Cut
	end := piece{Block: p.Block, skip: p.skip + p.take}
	if err := w.open(fetch, schema, end); err != nil {
		return err
	} else if err := w.read(&w.skipped, end); err != nil {
		return err
	}
	if rewinder, rewinds := w.reader.(Rewinder); rewinds && rewinder.Rewind() {
		return w.pass(schema, p)
	}
	return w.open(fetch, schema, p)
}
