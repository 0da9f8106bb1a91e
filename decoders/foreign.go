package decoders

import (
	"bytes"
	"cmp"
	"strings"

	"strata/decoders/textfile"
	"strata/internal/table"
	"strata/internal/text"
)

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
	{"Obj\x00", "an Avro 1.2 container, from before the present layout"},
	{"\xc3\x01", "a single Avro message, which has a fingerprint of its schema but not the schema"},
}

const reads = "strata reads Parquet, ORC, Avro, SequenceFile, RCFile, delimited text, JSON and XML"

// neighbour names a format that strata knows of but does not read, or returns nil.
func neighbour(head []byte) error {
	if bytes.HasPrefix(head, []byte("version https://git-lfs")) {
		return table.LFSPointer.Errorf("this is a Git LFS pointer; run git lfs pull for the real file")
	}
	for _, neighbour := range neighbours {
		if bytes.HasPrefix(head, []byte(neighbour.magic)) && (!isText(head) || len(neighbour.magic) > 4) {
			return table.UnknownFormat.Errorf("this is %s; %s", neighbour.name, reads)
		}
	}
	if len(head) >= 12 && string(head[8:12]) == "DUCK" && !isText(head) {
		return table.UnknownFormat.Errorf("this is a DuckDB database; %s", reads)
	}
	return nil
}

// errorPage names what a server sent instead of the file, or returns nil. tail is all of a small file.
func errorPage(head, tail []byte, size int64) error {
	const longest = 16 << 10
	between := func(name string) string {
		_, rest, _ := bytes.Cut(tail, []byte("<"+name+">"))
		inside, _, _ := bytes.Cut(rest, []byte("</"+name+">"))
		return text.Brief(strings.Join(strings.Fields(string(inside)), " "), 200)
	}
	start := bytes.TrimLeft(head, "\ufeff \t\r\n")
	if bytes.HasPrefix(start, []byte("<?xml")) {
		_, start, _ = bytes.Cut(start, []byte("?>"))
	}
	switch start = bytes.ToLower(bytes.TrimSpace(start)); {
	case bytes.HasPrefix(start, []byte("<!doctype html")) || bytes.HasPrefix(start, []byte("<html")):
		return table.ErrorPage.Errorf("this is a web page (%s), which a server may have sent instead of the file; --input-format xml reads it as data", cmp.Or(between("title"), "with no title"))
	case size < longest && bytes.HasPrefix(start, []byte("<error>")) && between("Code") != "" && between("Message") != "":
		return table.ErrorPage.Errorf("this is a storage service's error, sent instead of the file: %s: %s", between("Code"), between("Message"))
	}
	return nil
}

func nameWrapped(w *textfile.Wrapped) error {
	if inner := recognise(w.Head, nil); inner != nil {
		return table.Wrapped.Errorf("this is %s inside %s; decompress it first", inner.format.Name, w.Codec)
	}
	return table.UnknownFormat.Wrap(w)
}

func unrecognised(head []byte) error {
	switch zeros := bytes.Count(head, []byte{0}); {
	case zeros == len(head):
		return table.UnknownFormat.Errorf("the file starts with nothing but zeros: room was made for it, but it was not written")
	case zeros > len(head)/3 && zeros <= len(head)/2 && !bytes.Contains(head, []byte{0, 0, 0}):
		return table.UnknownFormat.Errorf("every other byte is zero: if this is UTF-16 without a byte order mark, add --encoding utf-16le or utf-16be")
	}
	return table.UnknownFormat.Errorf("no known format starts with the bytes % x; %s", head[:min(len(head), 8)], reads)
}
