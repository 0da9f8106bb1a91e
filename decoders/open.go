// Package decoders opens a file with the reader that its bytes call for.
package decoders

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"strata/decoders/parquet"
	"strata/internal/source"
	"strata/internal/table"
)

type reader struct {
	format *table.Format
	// matches gets the file's tail, first with no head, as that saves a read.
	matches func(head, tail []byte) bool
	open    func(*source.Source) (table.File, error)
}

var readers = []reader{
	{&parquet.Format, parquet.HasMagic, parquet.Open},
}

// Options are what a user can say about a file that its bytes do not.
type Options struct {
	// Format is the ID of a format, to skip recognition.
	Format string
}

// ErrUnknownFormat is wrapped by the error for an Options.Format that names no format.
var ErrUnknownFormat = errors.New("unknown format")

// Formats lists the IDs of the formats.
func Formats() (ids []string) {
	for _, r := range readers {
		ids = append(ids, r.format.ID)
	}
	return ids
}

// Open recognises a file by its bytes, never by its name.
func Open(src *source.Source, options Options) (table.File, error) {
	if options.Format != "" {
		for _, r := range readers {
			if strings.EqualFold(r.format.ID, options.Format) {
				return r.open(src)
			}
		}
		return nil, fmt.Errorf("%w %q; strata reads %s", ErrUnknownFormat, options.Format, strings.Join(Formats(), ", "))
	}
	tail, err := src.Tail()
	if err != nil {
		return nil, err
	}
	if r := recognise(nil, tail); r != nil {
		return r.open(src)
	}
	const headSize = 512
	head, err := src.Bytes(0, min(headSize, src.Size()))
	if err != nil {
		return nil, err
	}
	if r := recognise(head, tail); r != nil {
		return r.open(src)
	}
	return nil, foreign(head)
}

func recognise(head, tail []byte) *reader {
	for i := range readers {
		if readers[i].matches(head, tail) {
			return &readers[i]
		}
	}
	return nil
}

// neighbours are formats that turn up where data files do.
var neighbours = []struct{ magic, name string }{
	{"ARROW1", "an Arrow IPC (Feather) file"},
	{"FEA1", "a Feather version 1 file"},
	{"\xff\xff\xff\xff", "an Arrow IPC stream"},
	{"SQLite format 3\x00", "a SQLite database"},
	{"PK\x03\x04", "a zip archive (or a spreadsheet saved as one)"},
	{"PK\x05\x06", "an empty zip archive"},
	{"\x89HDF\r\n", "an HDF5 file"},
	{"\x93NUMPY", "a NumPy array"},
	{"%PDF-", "a PDF document"},
	{"\xd0\xcf\x11\xe0", "an old Microsoft Office file"},
	{"crc\x00", "a Hadoop checksum file"},
	{"version https://git-lfs", "a Git LFS pointer (run git lfs pull for the real file)"},
	{"\x1f\x8b", "a gzip stream"},
	{"\x28\xb5\x2f\xfd", "a zstd stream"},
	{"BZh", "a bzip2 stream"},
	{"\xfd7zXZ\x00", "an xz stream"},
	{"ORC", "an ORC file"},
	{"Obj\x01", "an Avro container"},
	{"SEQ", "a Hadoop SequenceFile"},
	{"RCF\x01", "a Hive RCFile"},
}

func foreign(head []byte) error {
	var names []string
	for _, r := range readers {
		names = append(names, r.format.Name)
	}
	reads := "strata reads " + strings.Join(names, ", ")
	for _, neighbour := range neighbours {
		if bytes.HasPrefix(head, []byte(neighbour.magic)) {
			return fmt.Errorf("this is %s; %s", neighbour.name, reads)
		}
	}
	switch {
	case len(head) == 0:
		return errors.New("the file is empty")
	case len(head) >= 12 && string(head[8:12]) == "DUCK":
		return fmt.Errorf("this is a DuckDB database; %s", reads)
	case !bytes.ContainsFunc(head, func(r rune) bool { return r < '\t' }):
		return fmt.Errorf("this is text, starting %q; %s", head[:min(len(head), 24)], reads)
	}
	return fmt.Errorf("no known format starts with the bytes % x; %s", head[:min(len(head), 8)], reads)
}
