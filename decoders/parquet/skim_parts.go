package parquet

import (
	"bytes"
	"errors"
	"math"
	"runtime"
	"sync"

	"strata/decoders/thrift"
	"strata/internal/source"
	"strata/internal/table"
)

// leastSkimPart is the least of a footer that is worth a goroutine. It is a variable for the tests.
var leastSkimPart = 2 << 20

// skimInParts skims a long footer on several cores, and without holding it. It returns nil if anything is amiss.
//
// Nothing says where row groups start, so each part searches for bytes like those that start the first.
// The result counts only if every part ends exactly where the next began.
func (f *file) skimInParts(s *schema) *footer {
	const mostParts = 8
	parts := make([]skimPart, min(runtime.GOMAXPROCS(0), mostParts, int(f.footerLength)/leastSkimPart))
	if len(parts) == 0 || f.encryptedFooter {
		return nil
	}
	head, err := f.source.Pin(f.footerOffset, min(f.footerLength, schemaPrefix))
	ft, r := newFooter(s), thrift.Reader{Data: head, Err: err}
	ft.skim(&r, func(count int, _ thrift.Type) {
		// A row group starts with the header of its list of chunks, and then the first one's first field.
		first, start := thrift.Reader{Data: head, At: r.At}, r.At
		if field := (thrift.Field{}); first.Next(&field) {
			first.List(field.Type)
		}
		likeness := head[start:min(first.At+1, len(head))]
		edge := func(part int) int { return start + (int(f.footerLength)-start)*part/len(parts) }
		var skimming sync.WaitGroup
		for i := range parts {
			skimming.Go(func() {
				_ = table.Guard(func() error { parts[i] = f.skimPart(s, likeness, edge(i), edge(i+1)); return nil }) // the parts then do not meet
			})
		}
		skimming.Wait()
		at := start
		for _, part := range parts {
			if part.count > 0 && part.from == at && part.totalRows <= math.MaxInt64-ft.totalRows {
				ft.join(part.footer)
				at, count = part.to, count-part.count
			}
		}
		if count != 0 {
			r.Fail(errors.New("the parts do not meet"))
			return
		}
		r.At = 0
		r.Data, r.Err = f.source.Pin(f.footerOffset+int64(at), f.footerLength-int64(at))
	})
	if ft.offset = f.footerOffset; r.Err != nil || ft.encryption != nil {
		return nil
	}
	return ft
}

// skimPart is consecutive row groups.
type skimPart struct {
	*footer
	from, to, count int
}

// skimPart skims the row groups that seem to start between two positions of the footer.
func (f *file) skimPart(s *schema, likeness []byte, from, to int) skimPart {
	const mostGuesses, usualChunkSize = 8, 100
	// The window keeps twice as much ahead as the longest row group has taken.
	window, margin := source.Window{Source: f.source}, max(2*usualChunkSize*len(s.leaves), 256<<10)
	read := func(at int) []byte {
		left := f.footerLength - int64(at)
		data, _ := window.Bytes(f.footerOffset+int64(at), min(int64(margin), left), min(int64(2*margin), max(left-int64(margin), 0)))
		return data
	}
	for range mostGuesses {
		found := bytes.Index(read(from), likeness)
		if from += found; found < 0 {
			break
		}
		part, r := skimPart{footer: newFooter(s), from: from, to: from}, thrift.Reader{}
		for k := new(chunkSkimmer); part.to < to && r.Err == nil; part.count++ {
			if r = (thrift.Reader{Data: read(part.to)}); !bytes.HasPrefix(r.Data, likeness) {
				break
			}
			if part.skimRowGroup(k, &r, thrift.Struct, part.to, f.footerOffset); r.Err == nil {
				part.to, margin = part.to+r.At, max(margin, 2*r.At)
			}
		}
		if r.Err == nil {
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
