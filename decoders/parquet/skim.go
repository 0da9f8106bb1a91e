package parquet

import (
	"bytes"
	"cmp"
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
	for i, t := range part.totals {
		ft.totals[i].add(t.encodings, t.codecs, t.values, t.nulls, t.encoded, t.stored, t.traits)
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
	t := &ft.totals[column]
	if m.seal != nil {
		t.traits |= isEncrypted
		if t.locked = cmp.Or(t.locked, m.seal.locked); m.seal.locked != nil && !m.described {
			t.traits |= isHidden
			return
		}
	}
	nulls := m.statistics.nulls
	if m.values <= 0 {
		nulls = max(nulls, 0)
	}
	traits := isExternal.when(m.external(dataEnd)) | hasBounds.when(m.statistics.min != nil) |
		hasBloom.when(m.bloom.offset > 0) | hasColumnIndex.when(m.columnIndex.offset > 0) | hasOffsetIndex.when(m.offsetIndex.offset > 0)
	t.add(m.encodings, 1<<(m.codec&63), m.values, nulls, m.encoded, m.stored, traits)
}

func (t *columnTotals) add(encodings, codecs uint64, values, nulls, encoded, stored int64, more traits) {
	t.encodings, t.codecs, t.traits = t.encodings|encodings, t.codecs|codecs, t.traits|more
	t.values, t.encoded, t.stored = t.values+values, t.encoded+encoded, t.stored+stored
	t.nulls = (t.nulls + nulls) | (t.nulls|nulls)>>63 // -1 once either is unknown
}
