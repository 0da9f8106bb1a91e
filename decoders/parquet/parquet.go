// Package parquet reads Apache Parquet.
//
//	PAR1
//	row group 0    chunk of column a   [dictionary page] page page …
//	               chunk of column b   page = Thrift header, body
//	row group 1    …                   body = repetition levels, definition levels, values
//	bloom filters, column indexes, offset indexes (all optional)
//	footer         Thrift: the schema, and where every chunk is
//	footer length  4 bytes
//	PAR1
//
// A reader starts at the end. The footer's prefix gives the schema; one skim of the rest notes where
// each chunk's metadata starts, and that is parsed again when someone asks for the chunk.
//
// In an encrypted file each page header, page body and index is a module (see cipher.go). So is the
// footer, unless it is only signed; the magic is then PARE.
//
// Files named tree_*.go turn the file into nodes. They use the scanners and decoders of the bulk reader.
package parquet

import (
	"bytes"
	_ "embed" // for the glossary
	"encoding/binary"
	"fmt"
	"sync/atomic"

	"strata/decoders/variant"
	"strata/decoders/wkb"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	magicSize      = 4
	trailerSize    = 8

	maxFooterSize = 1 << 30
)

//go:embed glossary.txt
var glossary string

// Format describes Parquet.
var Format = table.Format{
	ID: "parquet", Name: "Parquet", Unit: "row group", StoredAs: "PARQUET",
	ByPosition: "parquet.column.index.access",
	Splittable: "yes: the footer says where each row group starts", Glossary: layout.Glossary{glossary, variant.Glossary, wkb.Glossary}, Page: "page",
	Settings: settings, Evolution: evolution,
	ShortNames: map[string]string{
		"PLAIN": "plain", "PLAIN_DICTIONARY": "dict", "RLE_DICTIONARY": "dict", "RLE": "runs", "DELTA_BINARY_PACKED": "delta",
		"DELTA_LENGTH_BYTE_ARRAY": "lengths", "DELTA_BYTE_ARRAY": "prefix", "BYTE_STREAM_SPLIT": "split",
	},
}

// HasMagic reports whether the end, or else the start, of a file marks it as Parquet.
func HasMagic(head, tail []byte) bool {
	return bytes.HasSuffix(tail, []byte(magic)) || bytes.HasSuffix(tail, []byte(encryptedMagic)) ||
		bytes.HasPrefix(head, []byte(magic)) || bytes.HasPrefix(head, []byte(encryptedMagic))
}

type file struct {
	source *source.Source
	root   *layout.Node
	keys   table.Keys

	footerOffset, footerLength int64
	// trailerErr is set when the last eight bytes do not lead to a footer.
	trailerErr      error
	encryptedFooter bool

	// damage is set if the footer had to be searched for, or rebuilt.
	damage error

	// keptDictionaries estimates the size of those that plans have asked for.
	keptDictionaries atomic.Int64

	lazyPages   source.Lazy[[]foundPage]
	lazySchema  source.Lazy[*schema]
	lazySealed  source.Lazy[*sealedFooter]
	lazySkimmed source.Lazy[*footer]
	lazyFooter  source.Lazy[*footer]
}

// Open reads the trailer. Everything else waits until it is needed.
func Open(src *source.Source, keys table.Keys) (table.File, error) {
	tail, err := src.Tail()
	if err != nil {
		return nil, err
	}
	f := &file{source: src, root: layout.NewRoot(src), keys: keys}
	if f.trailerErr = f.readTrailer(tail); f.trailerErr != nil && !f.encryptedFooter {
		err = f.findFooter()
	}
	f.describeRoot()
	return f, err
}

func (f *file) readTrailer(tail []byte) error {
	size := f.source.Size()
	f.encryptedFooter = bytes.HasSuffix(tail, []byte(encryptedMagic))
	if size < magicSize+trailerSize || !f.encryptedFooter && !bytes.HasSuffix(tail, []byte(magic)) {
		return &layout.Fault{Offset: size, Err: table.Truncated.Errorf(
			"the file starts like Parquet but does not end with a footer and PAR1: it was cut short, or is still being written")}
	}
	f.footerLength = int64(binary.LittleEndian.Uint32(tail[len(tail)-trailerSize:]))
	f.footerOffset = size - trailerSize - f.footerLength
	switch {
	case f.footerOffset < magicSize || f.footerLength == 0:
		return &layout.Fault{Offset: size - trailerSize, Err: fmt.Errorf("the footer length is %d, in a file of %d bytes", f.footerLength, size)}
	case f.footerLength > maxFooterSize:
		return &layout.Fault{Offset: size - trailerSize, Err: fmt.Errorf("the footer length is %d, past the limit of 1 GiB", f.footerLength)}
	}
	return nil
}

func (f *file) Format() *table.Format { return &Format }

func (f *file) Root() *layout.Node { return f.root }

func (f *file) Schema() (*table.Field, error) {
	s, err := f.schema()
	if err != nil {
		return nil, err
	}
	return s.columns, nil
}

// fault places an error in the page or chunk that holds a file offset.
func (f *file) fault(offset int64, err error) error {
	return layout.FaultAt(f.root, offset, err, kindPage, kindIndex)
}
