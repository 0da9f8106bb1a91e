package parquet

import (
	"cmp"
	"errors"

	"strata/decoders/thrift"
)

// These parsers allocate nothing, as a wide file's footer has half a million chunks.
// The numbers in them are the field ids of idl.go.

type extent struct{ offset, length int64 }

func (e extent) end() int64 { return e.offset + e.length }

// chunkMeta is a ColumnChunk with its ColumnMetaData.
type chunkMeta struct {
	described bool // whether it has ColumnMetaData
	// seal is nil unless the chunk is encrypted.
	seal *seal
	// cut says that the chunk was rebuilt, and that the file ends before it does.
	cut      bool
	filePath []byte

	codec codecID
	// encodings has a bit for each that the data pages use or, if that is not stated, that any page uses.
	encodings uint64
	// countsPages says that encodings is the former.
	countsPages                  bool
	values, encoded, stored      int64
	dataOffset, dictionaryOffset int64
	statistics                   statistics
	// shapes is an encoded GeospatialStatistics, or nil.
	shapes []byte

	bloom, columnIndex, offsetIndex extent
}

type statistics struct {
	// min and max are nil if absent, and nulls is -1.
	min, max []byte
	nulls    int64
	// deprecated says that the bounds are from the fields that compare as signed.
	deprecated bool
	// exact says that min, or max, is a value that occurs. allNull is a column index's word for a page.
	exact   [2]bool
	allNull bool
	// noNaN says that NaNs were counted, and that there are none.
	noNaN bool
}

// start is where the chunk's first page lies, or 0. Writers put zeros, and each other's values,
// in both offsets, so the smaller one that is past the magic is taken.
func (m *chunkMeta) start() int64 {
	switch data, dictionary := m.dataOffset, m.dictionaryOffset; {
	case dictionary >= magicSize && (dictionary < data || data < magicSize):
		return dictionary
	case data >= magicSize:
		return data
	}
	return 0
}

func (m *chunkMeta) readChunk(r *thrift.Reader, t thrift.Type) {
	*m = chunkMeta{statistics: statistics{nulls: -1}}
	for f := r.Enter(t); r.Next(&f); {
		switch f.ID {
		case 1:
			m.filePath = r.Bytes(f.Type)
		case 3:
			m.readMetaData(r, f.Type)
		case 4:
			r.LooseInt(f.Type, &m.offsetIndex.offset)
		case 5:
			r.LooseInt(f.Type, &m.offsetIndex.length)
		case 6:
			r.LooseInt(f.Type, &m.columnIndex.offset)
		case 7:
			r.LooseInt(f.Type, &m.columnIndex.length)
		case 8:
			m.sealed().read(r, f.Type)
		case 9:
			m.sealed().metadata = r.Bytes(f.Type)
		default:
			r.Skip(f.Type)
		}
	}
}

func (m *chunkMeta) readMetaData(r *thrift.Reader, t thrift.Type) {
	const required = 1<<4 | 1<<5 | 1<<7 | 1<<9
	var seen uint64
	for f := r.Enter(t); r.Next(&f); seen |= 1 << (f.ID & 63) {
		switch f.ID {
		case 2:
			m.encodings |= readEncodings(r, f.Type)
		case 4:
			m.codec = codecID(r.Int(f.Type))
		case 5:
			r.LooseInt(f.Type, &m.values)
		case 6:
			r.LooseInt(f.Type, &m.encoded)
		case 7:
			r.LooseInt(f.Type, &m.stored)
		case 9:
			r.LooseInt(f.Type, &m.dataOffset)
		case 11:
			r.LooseInt(f.Type, &m.dictionaryOffset)
		case 12:
			m.statistics.read(r, f.Type)
		case 13:
			if used := readDataEncodings(r, f.Type); used != 0 {
				m.encodings, m.countsPages = used, true
			}
		case 14:
			r.LooseInt(f.Type, &m.bloom.offset)
		case 15:
			// Before this id was given out, some writers used it for a list of their own.
			if f.Type == thrift.I32 {
				r.LooseInt(f.Type, &m.bloom.length)
			} else {
				r.Skip(f.Type)
			}
		case 17:
			start := r.At
			if r.Skip(f.Type); f.Type == thrift.Struct && r.Err == nil {
				m.shapes = r.Data[start:r.At]
			}
		default:
			r.Skip(f.Type)
		}
	}
	m.described = seen&required == required
}

func readEncodings(r *thrift.Reader, t thrift.Type) (set uint64) {
	for count, element := r.List(t); count > 0; count-- {
		set |= 1 << (r.Int(element) & 63)
	}
	return set
}

// readDataEncodings reads a list of PageEncodingStats.
func readDataEncodings(r *thrift.Reader, t thrift.Type) (set uint64) {
	for count, element := r.List(t); count > 0; count-- {
		var kind, enc int64
		for f := r.Enter(element); r.Next(&f); {
			switch f.ID {
			case 1:
				kind = r.Int(f.Type)
			case 2:
				enc = r.Int(f.Type)
			default:
				r.Skip(f.Type)
			}
		}
		if pageType(kind) != pageDictionary {
			set |= 1 << (enc & 63)
		}
	}
	return set
}

// read needs nulls to start at -1.
func (s *statistics) read(r *thrift.Reader, t thrift.Type) {
	for f := r.Enter(t); r.Next(&f); {
		// The deprecated bounds have the lower ids, so the current ones replace them.
		switch f.ID {
		case 1, 5:
			s.max, s.deprecated = r.LooseBytes(f.Type), f.ID == 1
		case 2, 6:
			s.min = r.LooseBytes(f.Type)
		case 3:
			r.LooseInt(f.Type, &s.nulls)
		case 7, 8:
			s.exact[8-f.ID] = r.Bool(f.Type)
		case 9:
			s.noNaN = r.Int(f.Type) == 0
		default:
			r.Skip(f.Type)
		}
	}
}

type pageHeader struct {
	// offset and length are those of the header itself.
	offset int64
	length int

	kind            pageType
	stored, decoded int
	crc             uint32
	hasCRC          bool

	values                   int
	encoding                 encoding
	repEncoding, defEncoding encoding
	// statistics refers to the bytes that the header was parsed from.
	statistics statistics
	// The rest is only in version 2.
	repLength, defLength, nulls int
	uncompressed                bool
	// sealed is nil unless the page is encrypted.
	sealed *sealedPage
}

func (h *pageHeader) bodyOffset() int64 { return h.offset + int64(h.length) }
func (h *pageHeader) end() int64        { return h.bodyOffset() + int64(h.stored) }
func (h *pageHeader) holdsData() bool   { return h.kind == pageV1 || h.kind == pageV2 }

// plainLength is the size of the body once it is decrypted.
func (h *pageHeader) plainLength() int {
	if h.sealed != nil {
		return h.stored - h.sealed.body.overhead()
	}
	return h.stored
}

// levelsLength is the size of what precedes the compressed part of the body.
func (h *pageHeader) levelsLength() int { return h.repLength + h.defLength }

func parsePageHeader(data []byte, offset int64) (pageHeader, error) {
	h, r := pageHeader{offset: offset, statistics: statistics{nulls: -1}}, thrift.Reader{Data: data}
	var seen uint64
	for f := (thrift.Field{}); r.Next(&f); seen |= 1 << (f.ID & 63) {
		switch f.ID {
		case 1:
			h.kind = pageType(r.Int(f.Type))
		case 2:
			h.decoded = r.Size(f.Type)
		case 3:
			h.stored = r.Size(f.Type)
		case 4:
			h.crc, h.hasCRC = uint32(r.Int(f.Type)), true
		case 5, 7:
			h.readV1(&r, f)
		case 8:
			h.readV2(&r, f.Type)
		default:
			r.Skip(f.Type)
		}
	}
	required := uint64(1<<1 | 1<<2 | 1<<3)
	if h.kind >= 0 && h.kind <= pageV2 && h.kind != pageIndex {
		required |= 1 << (5 + h.kind)
	}
	switch h.length = r.At; {
	case r.Err != nil:
		return h, r.Err
	case seen&required != required:
		return h, errors.New("a required field is missing")
	case h.levelsLength() > min(h.stored, h.decoded):
		return h, errors.New("the levels are longer than the page")
	}
	return h, nil
}

// readV1 reads a DataPageHeader or a DictionaryPageHeader, which start alike.
func (h *pageHeader) readV1(r *thrift.Reader, header thrift.Field) {
	isData := header.ID == 5
	h.repEncoding, h.defEncoding = encRLE, encRLE
	for f := r.Enter(header.Type); r.Next(&f); {
		switch {
		case f.ID == 1:
			h.values = r.Size(f.Type)
		case f.ID == 2:
			h.encoding = encoding(r.Int(f.Type))
		case f.ID == 3 && isData:
			h.defEncoding = encoding(r.Int(f.Type))
		case f.ID == 4 && isData:
			h.repEncoding = encoding(r.Int(f.Type))
		case f.ID == 5 && isData:
			h.statistics.read(r, f.Type)
		default:
			r.Skip(f.Type)
		}
	}
}

func (h *pageHeader) readV2(r *thrift.Reader, t thrift.Type) {
	h.repEncoding, h.defEncoding = encRLE, encRLE
	for f := r.Enter(t); r.Next(&f); {
		switch f.ID {
		case 1:
			h.values = r.Size(f.Type)
		case 2:
			h.nulls = int(r.Int(f.Type))
		case 4:
			h.encoding = encoding(r.Int(f.Type))
		case 5:
			h.defLength = r.Size(f.Type)
		case 6:
			h.repLength = r.Size(f.Type)
		case 7:
			h.uncompressed = !r.Bool(f.Type)
		case 8:
			h.statistics.read(r, f.Type)
		default:
			r.Skip(f.Type)
		}
	}
}

type pageLocation struct{ offset, size, firstRow int64 }

func (p pageLocation) compare(offset int64) int { return cmp.Compare(p.offset, offset) }

func readPageLocation(r *thrift.Reader, t thrift.Type) (at pageLocation) {
	for f := r.Enter(t); r.Next(&f); {
		switch f.ID {
		case 1:
			at.offset = r.Int(f.Type)
		case 2:
			at.size = r.Int(f.Type)
		case 3:
			at.firstRow = r.Int(f.Type)
		default:
			r.Skip(f.Type)
		}
	}
	return at
}

func parseOffsetIndex(data []byte) (pages []pageLocation, err error) {
	r := thrift.Reader{Data: data}
	for f := (thrift.Field{}); r.Next(&f); {
		if f.ID != 1 {
			r.Skip(f.Type)
			continue
		}
		for count, element := r.List(f.Type); count > 0 && r.Err == nil; count-- {
			pages = append(pages, readPageLocation(&r, element))
		}
	}
	return pages, r.Err
}

// columnIndex is each page's statistics. direction is 1 if they are said to ascend, and -1 if to descend.
type columnIndex struct {
	pages     []statistics
	direction int
}

func parseColumnIndex(data []byte) (index columnIndex, err error) {
	var pages []statistics
	r := thrift.Reader{Data: data}
	for f := (thrift.Field{}); r.Next(&f); {
		if f.ID == 4 {
			index.direction = map[int64]int{1: 1, 2: -1}[r.Int(f.Type)]
			continue
		}
		if f.ID < 1 || f.ID > 5 && f.ID != 8 {
			r.Skip(f.Type)
			continue
		}
		count, element := r.List(f.Type)
		for len(pages) < count {
			pages = append(pages, statistics{nulls: -1})
		}
		for i := range count {
			switch f.ID {
			case 1:
				pages[i].allNull = r.BoolElement()
			case 2:
				pages[i].min = r.Bytes(element)
			case 3:
				pages[i].max = r.Bytes(element)
			case 8:
				pages[i].noNaN = r.Int(element) == 0
			default:
				pages[i].nulls = r.Int(element)
			}
		}
	}
	for i := range pages {
		if pages[i].allNull {
			pages[i].min, pages[i].max = nil, nil
		}
	}
	index.pages = pages
	return index, r.Err
}

type keyValue struct{ key, value string }

func readKeyValue(r *thrift.Reader, t thrift.Type) (pair keyValue) {
	for f := r.Enter(t); r.Next(&f); {
		switch f.ID {
		case 1:
			pair.key = string(r.Bytes(f.Type))
		case 2:
			pair.value = string(r.Bytes(f.Type))
		default:
			r.Skip(f.Type)
		}
	}
	return pair
}

func readSortKey(r *thrift.Reader, t thrift.Type, base int) sortKey {
	key := sortKey{at: base + r.At}
	for f := r.Enter(t); r.Next(&f); {
		switch f.ID {
		case 1:
			key.column = int(r.Int(f.Type))
		case 2:
			key.descending = r.Bool(f.Type)
		case 3:
			key.nullsFirst = r.Bool(f.Type)
		default:
			r.Skip(f.Type)
		}
	}
	return key
}

// parseMetadataCopy reads the copy of a chunk's metadata that many writers leave after it. Its length is 0 if there is none.
func parseMetadataCopy(data []byte) (meta chunkMeta, of *structType, length int) {
	r, of := thrift.Reader{Data: data}, &columnChunkIDL
	if meta.readChunk(&r, thrift.Struct); r.Err != nil || !meta.described {
		r, of = thrift.Reader{Data: data}, &columnMetaDataIDL
		if meta.readMetaData(&r, thrift.Struct); r.Err != nil || !meta.described {
			return meta, nil, 0
		}
	}
	return meta, of, r.At
}
