package parquet

import (
	"bytes"
	"fmt"
	"math"
	"runtime"
	"slices"

	"strata/decoders/thrift"
)

// leastSkimPart is the least of a footer that is worth a goroutine. It is a variable for the tests.
var leastSkimPart = 1 << 20

// skimPart is consecutive row groups, skimmed ahead from a guess at where one starts.
type skimPart struct {
	*footer
	from, to, count int
}

// skimRowGroups shares a long list among cores. Nothing says where its elements start, so each helper searches for bytes
// like those that start the first. Its work counts only if the skim before it ends exactly where it began.
func (ft *footer) skimRowGroups(r *thrift.Reader, t thrift.Type, dataEnd int64) {
	const mostParts, likenessSize = 8, 4
	count, element := r.List(t)
	start, left := r.At, len(r.Data)-r.At
	parts := make([]chan skimPart, max(min(runtime.GOMAXPROCS(0), mostParts, count/2, left/leastSkimPart), 1))
	edge := func(part int) int { return start + left*part/len(parts) }
	for i := 1; i < len(parts); i++ {
		parts[i] = make(chan skimPart, 1)
		go func() {
			parts[i] <- ft.skimAhead(ft.data[start:][:min(likenessSize, left)], edge(i), edge(i+1), dataEnd)
		}()
	}
	for next := 1; count > 0 && r.Err == nil; {
		if next == len(parts) || r.At < edge(next) {
			ft.skimRowGroup(r, element, dataEnd)
			count--
			continue
		}
		if part := <-parts[next]; part.from == r.At && part.count <= count && part.totalRows <= math.MaxInt64-ft.totalRows {
			ft.join(part.footer)
			r.At, count = part.to, count-part.count
		}
		next++
	}
}

// skimAhead skims the row groups that seem to start between two positions.
func (ft *footer) skimAhead(likeness []byte, from, to int, dataEnd int64) skimPart {
	const mostGuesses = 8
	for range mostGuesses {
		found := bytes.Index(ft.data[from:], likeness)
		if from += found; found < 0 {
			break
		}
		part, r := skimPart{footer: newFooter(ft.schema, ft.data), from: from}, thrift.Reader{Data: ft.data, At: from}
		for ; r.At < to && bytes.HasPrefix(r.Data[r.At:], likeness); part.count++ {
			part.skimRowGroup(&r, thrift.Struct, dataEnd)
		}
		if part.to = r.At; r.Err == nil {
			return part
		}
		from++
	}
	return skimPart{}
}

func (ft *footer) join(part *footer) {
	for group, keys := range part.sortKeys {
		ft.sortKeys[len(ft.rows)+group] = keys
	}
	for _, rows := range part.rows {
		ft.addGroup(rows)
	}
	for i := range ft.totals {
		ft.totals[i].merge(&part.totals[i])
	}
	ft.chunkStarts, ft.claimedEnd = append(ft.chunkStarts, part.chunkStarts...), max(ft.claimedEnd, part.claimedEnd)
}

func (ft *footer) addGroup(rows int64) {
	ft.rows, ft.firstRows = append(ft.rows, rows), append(ft.firstRows, ft.totalRows)
	ft.totalRows += rows
}

func (ft *footer) skimRowGroup(r *thrift.Reader, t thrift.Type, dataEnd int64) {
	rows, before := int64(-1), len(ft.chunkStarts)
	var meta chunkMeta
	for f := r.Enter(t); r.Next(&f); {
		switch f.ID {
		case 1:
			count, element := r.List(f.Type)
			ft.chunkStarts = slices.Grow(ft.chunkStarts, count)
			for column := 0; column < count && r.Err == nil; column++ {
				ft.chunkStarts = append(ft.chunkStarts, uint32(r.At))
				if meta.readChunk(r, element); column < len(ft.totals) {
					ft.count(&meta, column, dataEnd)
				}
			}
		case 3:
			rows = r.Int(f.Type)
		case 4:
			for count, element := r.List(f.Type); count > 0 && r.Err == nil; count-- {
				ft.sortKeys[len(ft.rows)] = append(ft.sortKeys[len(ft.rows)], readSortKey(r, element))
			}
		default:
			r.Skip(f.Type)
		}
	}
	switch chunks := len(ft.chunkStarts) - before; {
	case chunks == 0 && rows == 0:
		return // some writers end with a row group of nothing at all
	case chunks != len(ft.leaves):
		r.Fail(fmt.Errorf("row group %d has %d chunks for %d columns", len(ft.rows), chunks, len(ft.leaves)))
	case rows < 0 || rows > math.MaxInt64-ft.totalRows:
		r.Fail(fmt.Errorf("row group %d has no usable row count", len(ft.rows)))
	}
	ft.addGroup(rows)
}

// count adds a chunk to its column's totals.
func (ft *footer) count(m *chunkMeta, column int, dataEnd int64) {
	ft.claimedEnd = max(ft.claimedEnd, m.start()+m.stored, m.bloom.end(), m.columnIndex.end(), m.offsetIndex.end())
	one := columnTotals{
		encodings: m.encodings, codecs: 1 << (m.codec & 63), values: m.values, nulls: m.statistics.nulls, encoded: m.encoded, stored: m.stored,
		encrypted: m.seal != nil, external: m.external(dataEnd),
		hasBloom: m.bloom.offset > 0, hasColumnIndex: m.columnIndex.offset > 0, hasOffsetIndex: m.offsetIndex.offset > 0, hasBounds: m.statistics.min != nil,
	}
	if m.values <= 0 {
		one.nulls = max(one.nulls, 0)
	}
	t := &ft.totals[column]
	if m.seal != nil && m.seal.locked != nil {
		if t.locked, t.hidden = m.seal.locked, !m.described; t.hidden {
			return
		}
	}
	t.merge(&one)
}

func (t *columnTotals) merge(more *columnTotals) {
	t.encodings, t.codecs = t.encodings|more.encodings, t.codecs|more.codecs
	t.values, t.encoded, t.stored = t.values+more.values, t.encoded+more.encoded, t.stored+more.stored
	if t.nulls < 0 || more.nulls < 0 {
		t.nulls = -1
	} else {
		t.nulls += more.nulls
	}
	t.encrypted, t.external = t.encrypted || more.encrypted, t.external || more.external
	t.hasBounds, t.hasBloom = t.hasBounds || more.hasBounds, t.hasBloom || more.hasBloom
	t.hasColumnIndex, t.hasOffsetIndex = t.hasColumnIndex || more.hasColumnIndex, t.hasOffsetIndex || more.hasOffsetIndex
}
