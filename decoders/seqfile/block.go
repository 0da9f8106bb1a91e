package seqfile

import (
	"cmp"
	"errors"
	"fmt"

	"strata/decoders/blocks"
	"strata/decoders/hadoop"
	"strata/internal/table"
	"strata/layout"
)

// Without a sync for this long, a block is ended anyway, to keep it small.
const longestStretch = 1 << 20

const recordHeaderSize = 8

var bufferNames = [4]string{"key_lengths", "keys", "value_lengths", "values"}

// fieldsAt reads up to some bytes of framing from an offset.
func (f *file) fieldsAt(fetch blocks.Fetcher, offset, most int64) (hadoop.Fields, error) {
	if offset > f.source.Size() {
		return hadoop.Fields{}, blocks.ErrCut
	}
	data, err := fetch(offset, min(most, f.source.Size()-offset))
	return hadoop.Fields{Data: data}, err
}

func (f *file) Scan(fetch blocks.Fetcher, offset int64) (b blocks.Block, err error) {
	fields, err := f.fieldsAt(fetch, offset, hadoop.SyncSize+hadoop.MaxVInt)
	synced := fields.Sync(f.Marker)
	if b.Synced, b.End = synced, offset+int64(fields.At); err != nil || fields.Err != nil || b.End == f.source.Size() {
		return b, cmp.Or(err, fields.Ended(blocks.ErrCut))
	}
	if !f.BlockCompressed {
		return f.scanRecords(fetch, b)
	}
	if !synced {
		return b, errors.New("the block does not start with a sync marker")
	}
	b.Rows = int(fields.VInt())
	b.End = offset + int64(fields.At)
	for i := 0; i < len(bufferNames) && err == nil && fields.Err == nil; i++ {
		fields, err = f.fieldsAt(fetch, b.End, hadoop.MaxVInt)
		size := fields.VInt()
		if b.End += int64(fields.At) + size; size < 0 || size > f.source.Size() {
			return b, fmt.Errorf("the block's %s claim %d bytes", layout.Spaced(bufferNames[i]), size)
		}
	}
	return b, cmp.Or(err, fields.Ended(blocks.ErrCut))
}

// scanRecords leaves a damaged record for the next block, so that those before it still count.
func (f *file) scanRecords(fetch blocks.Fetcher, b blocks.Block) (blocks.Block, error) {
	for start := b.End; b.End < f.source.Size() && b.End-start < longestStretch; b.Rows++ {
		fields, err := f.fieldsAt(fetch, b.End, recordHeaderSize)
		if err != nil || f.Marker != nil && hadoop.IsSync(fields.Data) {
			return b, err
		}
		length, _ := recordLengths(&fields)
		if err = fields.Ended(blocks.ErrCut); err == nil && b.End+recordHeaderSize+length > f.source.Size() {
			err = blocks.ErrCut
		}
		if err != nil && b.Rows > 0 {
			return b, nil
		} else if err != nil {
			return b, err
		}
		b.End += recordHeaderSize + length
	}
	return b, nil
}

func recordLengths(fields *hadoop.Fields) (length, keyLength int64) {
	length = fields.Number("length", 4, "The key and the value take %s bytes together.")
	keyLength = fields.Number("key_length", 4, "The key takes the first %s of them.")
	if keyLength < 0 || keyLength > length {
		fields.Fail(fmt.Errorf("a record claims %d bytes with a key of %d", length, keyLength))
	}
	return length, keyLength
}

// splitBlock reads a compressed block's framing, and returns where each buffer lies in its bytes.
func (f *file) splitBlock(fields *hadoop.Fields) (buffers [4][2]int) {
	if fields.Sync(f.Marker); fields.At == len(fields.Data) {
		return buffers
	}
	fields.Number("count", 0, "The block holds %s records.")
	for i, name := range bufferNames {
		size := fields.Number(name+"_size", 0, "The next buffer takes %s bytes.")
		fields.Take(size)
		buffers[i] = [2]int{fields.At - int(size), fields.At}
	}
	return buffers
}

type reader struct {
	*file
	wantsKey, wantsValue bool
	// records is the block's bytes. With block compression, buffers has them decoded.
	records hadoop.Fields
	buffers [4]hadoop.Cursor
	scratch [4][]byte
	done    int
}

func (f *file) NewReader(wanted []bool) blocks.Reader {
	if f.serde != nil {
		return &reader{file: f, wantsValue: true}
	}
	return &reader{file: f, wantsKey: wanted[0], wantsValue: wanted[1]}
}

// Watch implements blocks.Watcher.
func (r *reader) Watch(note func(table.Code, *table.Field, []byte)) {
	if r.serde != nil {
		watched := *r.file
		watched.serde, r.file = r.serde.Watched(note), &watched
	}
}

func (r *reader) Open(fetch blocks.Fetcher, b blocks.Block) (err error) {
	if r.records, err = r.fieldsAt(fetch, b.Offset, b.End-b.Offset); err != nil {
		return err
	}
	if r.done = 0; !r.BlockCompressed {
		r.records.Sync(r.Marker)
		return r.records.Err
	}
	for i, at := range r.splitBlock(&r.records) {
		if r.buffers[i] = (hadoop.Cursor{}); err == nil && r.records.Err == nil && [2]bool{r.wantsKey, r.wantsValue}[i/2] {
			r.buffers[i].Data, err = r.Codec.Decode(r.records.Data[at[0]:at[1]], &r.scratch[i])
		}
	}
	return cmp.Or(r.records.Err, err)
}

func (r *reader) next() (key, value []byte, err error) {
	if r.BlockCompressed {
		if r.wantsKey {
			key = r.buffers[1].Take(r.buffers[0].VInt())
		}
		if r.wantsValue {
			value = r.buffers[3].Take(r.buffers[2].VInt())
		}
		return key, value, cmp.Or(r.buffers[0].Err, r.buffers[1].Err, r.buffers[2].Err, r.buffers[3].Err)
	}
	length, keyLength := recordLengths(&r.records)
	if key, value = r.records.Take(keyLength), r.records.Take(length-keyLength); r.wantsValue && r.records.Err == nil {
		value, err = r.Codec.Decode(value, &r.scratch[0])
	}
	return key, value, cmp.Or(r.records.Err, err)
}

func (r *reader) Read(v *table.Vector, rows int) error {
	for ; rows > 0; rows, r.done = rows-1, r.done+1 {
		key, value, err := r.next()
		if err == nil && r.wantsKey {
			err = r.key.read(key, v.Children[0], nil)
		}
		if err == nil && r.wantsValue {
			err = r.readValue(value, v, nil)
		}
		if err != nil {
			return fmt.Errorf("in record %d of the block, %w", r.done, err)
		}
	}
	return nil
}

func (r *reader) Finish() error {
	for i, buffer := range r.buffers {
		if buffer.At < len(buffer.Data) {
			return fmt.Errorf("the block's %s go on past its last record", layout.Spaced(bufferNames[i]))
		}
	}
	return nil
}
