package parquet

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"strata/decoders/thrift"
)

func (ft *footer) addGroup(rows int64) {
	ft.rows, ft.firstRows = append(ft.rows, rows), append(ft.firstRows, ft.totalRows)
	ft.totalRows += rows
}

// chunkSkimmer reads chunks for their totals. However many a file has, they mostly follow a few patterns.
type chunkSkimmer struct {
	kinds []*chunkKind
	// latest has, for each column, the place among kinds of its last chunk.
	latest  []uint8
	scratch chunkMeta
}

type chunkKind struct {
	pattern thrift.Pattern
	meta    chunkMeta
}

// next returns a chunk whose bounds may be those of another.
func (k *chunkSkimmer) next(r *thrift.Reader, t thrift.Type, column int) *chunkMeta {
	const mostKinds = 24
	if column == len(k.latest) {
		k.latest = append(k.latest, 0)
	}
	for tried, at := 0, int(k.latest[column]); tried < len(k.kinds) && t == thrift.Struct; tried, at = tried+1, (at+1)%len(k.kinds) {
		if kind := k.kinds[at]; r.Fits(&kind.pattern) {
			k.latest[column] = uint8(at)
			return &kind.meta
		}
	}
	if len(k.kinds) == mostKinds {
		k.scratch.readChunk(r, t)
		return &k.scratch
	}
	kind := new(chunkKind)
	if r.Trace(&kind.pattern, func() { kind.meta.readChunk(r, t) }) {
		k.latest[column], k.kinds = uint8(len(k.kinds)), append(k.kinds, kind)
	}
	return &kind.meta
}

// skimRowGroup takes a reader whose data starts at base of the footer.
func (ft *footer) skimRowGroup(k *chunkSkimmer, r *thrift.Reader, t thrift.Type, base int, dataEnd int64) {
	rows, before := int64(-1), len(ft.chunkStarts)
	for f := r.Enter(t); r.Next(&f); {
		switch f.ID {
		case 1:
			count, element := r.List(f.Type)
			ft.chunkStarts = slices.Grow(ft.chunkStarts, count)
			for column := 0; column < count && r.Err == nil; column++ {
				ft.chunkStarts = append(ft.chunkStarts, uint32(base+r.At))
				if meta := k.next(r, element, column); column < len(ft.totals) {
					ft.count(meta, column, dataEnd)
				}
			}
		case 3:
			rows = r.Int(f.Type)
		case 4:
			for count, element := r.List(f.Type); count > 0 && r.Err == nil; count-- {
				ft.sortKeys[len(ft.rows)] = append(ft.sortKeys[len(ft.rows)], readSortKey(r, element, base))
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
