package parquet

import (
	"errors"
	"sync"

	"strata/decoders/thrift"
	"strata/layout"
)

// footer is what one skim of the FileMetaData leaves behind.
type footer struct {
	*schema
	// data is the FileMetaData, which lies at offset of the file, or whose ciphertext does.
	data   []byte
	offset int64

	version, declaredRows int64
	createdBy             string
	writer                writer
	properties            []keyValue
	// encryption is nil in a file that has none.
	encryption   *encryption
	footerModule *module
	// orders has the id of each column's ColumnOrder, if the footer lists them.
	orders []int

	// rows and firstRows have an entry for each row group.
	rows, firstRows []int64
	totalRows       int64
	// chunkStarts says where in data each chunk's metadata starts, row group after row group.
	chunkStarts []uint32
	totals      []columnTotals
	// rebuilt stands in for data and chunkStarts where the footer is lost.
	rebuilt []chunkMeta
	// sortKeys has the declared order of each row group that has one.
	sortKeys map[int][]sortKey
	// claimedEnd is the greatest offset that the footer gives to anything.
	claimedEnd int64

	listing sync.Once
	pieces  []piece
}

// columnTotals sums up a leaf column's chunks.
type columnTotals struct {
	encodings, codecs              uint64
	values, nulls, encoded, stored int64
	traits                         traits
	// locked says why a chunk cannot be decrypted.
	locked error
}

// traits is what holds for any of a column's chunks.
type traits uint8

const (
	hasBounds traits = 1 << iota
	hasBloom
	hasColumnIndex
	hasOffsetIndex
	isExternal
	isEncrypted
	// isHidden is a chunk of which even the size and the place are encrypted.
	isHidden
)

func (t traits) when(holds bool) traits {
	if holds {
		return t
	}
	return 0
}

func (t traits) in(totals *columnTotals) bool { return totals.traits&t != 0 }

func newFooter(s *schema) *footer {
	return &footer{schema: s, totals: make([]columnTotals, len(s.leaves)), sortKeys: map[int][]sortKey{}}
}

// footer is skimmed with its data, from which chunks are parsed.
func (f *file) footer() (*footer, error) {
	return f.lazyFooter.Get(func() (*footer, error) {
		if _, err := f.schema(); err != nil {
			return nil, err
		}
		data, _, err := f.footerBytes(f.footerLength)
		if err != nil {
			return nil, err
		}
		ft, err := f.skimmed()
		if ft != nil {
			ft.data = data
		}
		return ft, err
	})
}

// skimmed has all that a summary needs. A long footer's data may not have been kept.
func (f *file) skimmed() (*footer, error) {
	return f.lazySkimmed.Get(func() (*footer, error) {
		s, err := f.schema()
		if err != nil {
			return nil, err
		}
		ft := f.skimInParts(s)
		if ft == nil {
			if ft, err = f.skimWhole(s); err != nil {
				return nil, err
			}
		}
		ft.writer = parseWriter(ft.createdBy)
		ft.applyCalendar()
		return ft, f.checkJoined(ft)
	})
}

func (f *file) skimWhole(s *schema) (_ *footer, err error) {
	ft := newFooter(s)
	if ft.data, ft.offset, err = f.footerBytes(f.footerLength); err != nil {
		return nil, err
	}
	r := thrift.Reader{Data: ft.data}
	ft.skim(&r, func(count int, element thrift.Type) {
		for k := new(chunkSkimmer); count > 0 && r.Err == nil; count-- {
			ft.skimRowGroup(k, &r, element, 0, f.footerOffset)
		}
	})
	if r.Err != nil {
		return nil, ft.fault(r.ErrAt, r.Err)
	} else if ft.encryption != nil || f.encryptedFooter {
		return ft, f.unlock(ft, r.At)
	}
	return ft, nil
}

// skim reads a FileMetaData, and leaves the elements of its list of row groups to a function.
func (ft *footer) skim(r *thrift.Reader, rowGroups func(count int, element thrift.Type)) {
	hasRowGroups, footerKey := false, []byte(nil)
	for f := (thrift.Field{}); r.Next(&f); {
		switch f.ID {
		case 1:
			ft.version = r.Int(f.Type)
		case 3:
			ft.declaredRows = r.Int(f.Type)
		case 4:
			if hasRowGroups {
				r.Fail(errors.New("the footer has two lists of row groups"))
				return
			}
			hasRowGroups = true
			rowGroups(r.List(f.Type))
		case 5:
			for count, element := r.List(f.Type); count > 0 && r.Err == nil; count-- {
				ft.properties = append(ft.properties, readKeyValue(r, element))
			}
		case 6:
			ft.createdBy = string(r.Bytes(f.Type))
		case 7:
			for count, element := r.List(f.Type); count > 0 && r.Err == nil; count-- {
				order := 0
				for member := r.Enter(element); r.Next(&member); r.Skip(member.Type) {
					order = member.ID
				}
				ft.orders = append(ft.orders, order)
			}
		case 8:
			ft.encryption = new(encryption)
			ft.encryption.readAlgorithm(r, f.Type)
		case 9:
			footerKey = r.Bytes(f.Type)
		default:
			r.Skip(f.Type)
		}
	}
	if ft.encryption != nil {
		ft.encryption.footerKey = footerKey
	}
	if !hasRowGroups && ft.declaredRows != 0 {
		r.Fail(errors.New("the footer has no list of row groups"))
	}
}

// external reports whether the chunk lies in another file, as those of a _metadata summary do.
// Some writers name the very file that they are writing, so a name alone does not tell.
func (m *chunkMeta) external(dataEnd int64) bool {
	return len(m.filePath) > 0 && m.start()+m.stored > dataEnd
}

// chunkMeta parses one chunk's metadata, which the skim has found to be well formed.
func (ft *footer) chunkMeta(into *chunkMeta, group, column int) {
	if ft.rebuilt != nil {
		*into = ft.rebuilt[group*len(ft.leaves)+column]
		return
	}
	r := thrift.Reader{Data: ft.data, At: int(ft.chunkStarts[group*len(ft.leaves)+column])}
	if into.readChunk(&r, thrift.Struct); into.seal != nil {
		ft.unseal(into, group, column)
	}
}

// fault places an error within the footer.
func (ft *footer) fault(at int, err error) error {
	return &layout.Fault{Path: "/footer", Offset: ft.offset + int64(at), Err: err}
}

func (ft *footer) property(key string) (value string, found bool) {
	for _, pair := range ft.properties {
		if pair.key == key {
			return pair.value, true
		}
	}
	return "", false
}
