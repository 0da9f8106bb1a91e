package orc

import (
	"fmt"
	"math"
	"slices"

	"strata/decoders/encodings"
	"strata/internal/source"
	"strata/internal/table"
)

// maxBatchValues bounds the values of one column in one batch, and so the elements of one row.
const maxBatchValues = 1 << 26

// columnReader decodes a column, and those of its descendants that were asked for.
type columnReader struct {
	*column
	stripe *stripe
	plans  []streamPlan
	// cursors is indexed by stream kind.
	cursors    [streamSecondary + 1]*cursor
	readers    []*columnReader
	dictionary *table.Dictionary
}

func newColumnReader(ft *footer, field *table.Field) *columnReader {
	r := &columnReader{column: ft.columns[field.ID]}
	for _, child := range field.Children {
		r.readers = append(r.readers, newColumnReader(ft, child))
	}
	return r
}

// each visits r and the readers below it.
func (r *columnReader) each(visit func(*columnReader) error) error {
	err := visit(r)
	for _, child := range r.readers {
		if err == nil {
			err = child.each(visit)
		}
	}
	return err
}

// open points the reader, but not those below it, at the start of a stripe.
func (r *columnReader) open(s *stripe, shared source.Range) (err error) {
	r.dictionary.Release()
	r.stripe, r.dictionary = s, nil
	r.plans, err = s.plans(r.column)
	for _, plan := range r.plans {
		if r.cursors[plan.kind] == nil {
			r.cursors[plan.kind] = new(cursor)
		}
		r.cursors[plan.kind].open(s, shared, s.find(r.column, plan.kind), plan)
	}
	return err
}

// readPresent starts a vector of n slots, and returns how many are not null.
func (r *columnReader) readPresent(v *table.Vector, n int) (filled int, err error) {
	v.Reset()
	if v.Len = n; len(r.plans) == 0 || r.plans[0].kind != streamPresent {
		return n, nil
	}
	v.Present, _ = encodings.Extend(v.Present, n)
	err = r.cursors[streamPresent].readBits(v.Present)
	if filled = v.Filled(0, n); filled == n {
		v.Present = v.Present[:0]
	}
	return filled, err
}

func (r *columnReader) read(v *table.Vector, slots int) error {
	n, err := r.readPresent(v, slots)
	if err != nil {
		return err
	}
	switch data := r.cursors[streamData]; {
	case r.field.Nested():
		return r.readNested(v, n)
	case n == 0:
		return nil
	case r.kind == typeBoolean:
		return data.readBits(v.ExtendInts(n))
	case r.field.Kind == table.Float:
		bytes, err := data.take(n * r.field.Bits / 8)
		if err == nil {
			encodings.Floats(v.ExtendFloats(n), bytes, r.field.Bits/8)
		}
		return err
	case r.field.Kind == table.Timestamp:
		return r.readTimestamps(v, n)
	case r.kind == typeDecimal && data.scheme == 0:
		return r.readDecimals(v, n)
	case r.holdsBytes() && data.scheme == 0:
		return readStrings(&v.Bytes, n, r.cursors[streamLength], data)
	case r.holdsBytes():
		return r.readIndices(v, n)
	default:
		err := data.numbers(v.ExtendInts(n))
		r.stripe.tail.convertInts(r.column, v.Ints)
		return err
	}
}

func (r *columnReader) readNested(v *table.Vector, n int) (err error) {
	counts := slices.Repeat([]int{n}, len(r.readers))
	switch r.kind {
	case typeList, typeMap:
		lengths, total := r.cursors[streamLength], int64(0)
		if err := lengths.numbers(v.ExtendInts(n)); err != nil {
			return err
		}
		for _, length := range v.Ints {
			if total += length; length < 0 || length > maxBatchValues || total > maxBatchValues {
				return lengths.fail(fmt.Errorf("a few rows claim more than the limit of %d items", maxBatchValues))
			}
		}
		encodings.Fill(counts, int(total))
	case typeUnion:
		tags := r.cursors[streamData]
		if err := tags.numbers(v.ExtendInts(n)); err != nil {
			return err
		}
		clear(counts)
		for _, tag := range v.Ints {
			if tag >= int64(len(counts)) {
				return tags.fail(fmt.Errorf("a value takes branch %d of a union of %d", tag, len(counts)))
			}
			counts[tag]++
		}
	default:
	}
	for i := 0; i < len(counts) && err == nil; i++ {
		err = r.readers[i].read(v.Child(i), counts[i])
	}
	return err
}

func (r *columnReader) readTimestamps(v *table.Vector, n int) error {
	k, err := r.stripe.clock(r.column)
	if err != nil {
		return err
	}
	if err := r.cursors[streamData].numbers(v.ExtendInts(n)); err != nil {
		return err
	}
	secondary, err := r.cursors[streamSecondary].some(n)
	k.convert(v, secondary)
	return err
}

func (r *columnReader) readDecimals(v *table.Vector, n int) error {
	scales, err := r.cursors[streamSecondary].some(n)
	if err != nil {
		return err
	}
	// Values that are small, and stored at the column's own scale, need no converting.
	data, asStored := r.cursors[streamData], !r.field.OwnScale && table.IntsBetween(scales, r.scale, 1) == len(scales)
	for done := 0; done < n; done++ {
		if asStored && len(v.Bytes.Refs) == 0 {
			count, used := encodings.Zigzags(v.ExtendInts(n-done), data.unread)
			if done, v.Ints, data.unread = done+count, v.Ints[:done+count], data.unread[used:]; done == n {
				break
			}
		}
		varint, err := data.varint()
		if err != nil {
			return err
		}
		if err := r.appendDecimal(v, varint, scales[done]); err != nil {
			return r.cursors[streamSecondary].fail(err)
		}
	}
	return nil
}

// readStrings appends n strings. n is only a claim, so it goes a step at a time.
func readStrings(dst *encodings.Strings, n int, lengths, bytes *cursor) error {
	const step = 8192
	for ; n > 0; n -= step {
		sizes, err := lengths.some(min(n, step))
		if err != nil {
			return err
		}
		end := int64(len(dst.Data))
		var refs []encodings.Ref
		dst.Refs, refs = encodings.Extend(dst.Refs, len(sizes))
		for i, size := range sizes[:len(refs)] {
			if uint64(size) > uint64(math.MaxUint32-end) {
				return lengths.fail(fmt.Errorf("a value claims %d bytes", size))
			}
			refs[i], end = encodings.Ref{Start: uint32(end), Length: uint32(size)}, end+size
		}
		if dst.Data, err = bytes.appendBytes(dst.Data, int(end)-len(dst.Data)); err != nil {
			return err
		}
	}
	return nil
}

func (r *columnReader) loadDictionary() error {
	size, lengths := r.stripe.encodings[r.id].dictionarySize, r.cursors[streamLength]
	if size < 0 || size > maxBatchValues {
		return lengths.fail(fmt.Errorf("the dictionary claims %d entries, past the limit of %d", size, maxBatchValues))
	}
	r.dictionary = &table.Dictionary{Values: table.Vector{Len: int(size)}}
	return readStrings(&r.dictionary.Values.Bytes, int(size), lengths, r.cursors[streamDictionary])
}

func checkIndex(index, size int64) error {
	if index < 0 || index >= size {
		return table.BadIndex.Errorf("a value refers to entry %d of a dictionary of %d", index, size)
	}
	return nil
}

func (r *columnReader) readIndices(v *table.Vector, n int) error {
	if r.dictionary == nil {
		if err := r.loadDictionary(); err != nil {
			return err
		}
	}
	data := r.cursors[streamData]
	indices, err := data.some(n)
	if err != nil {
		return err
	}
	v.Use(r.dictionary)
	v.Indices, _ = encodings.Extend(v.Indices, n)
	size := int64(r.dictionary.Values.Len)
	if sound := encodings.Narrow(v.Indices, indices, size-1); sound < n {
		return data.fail(checkIndex(indices[sound], size))
	}
	return nil
}
