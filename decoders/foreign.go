package decoders

import (
	"bytes"
	"errors"
	"fmt"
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
	{"version https://git-lfs", "a Git LFS pointer (run git lfs pull for the real file)"},
	{"Obj\x00", "an Avro 1.2 container, from before the present layout"},
	{"\xc3\x01", "a single Avro message, which has a fingerprint of its schema but not the schema"},
}

const reads = "strata reads Parquet, ORC, Avro, SequenceFile, RCFile, delimited text, JSON and XML"

// neighbour names a format that strata knows of but does not read, or returns nil.
func neighbour(head []byte) error {
	for _, neighbour := range neighbours {
		if bytes.HasPrefix(head, []byte(neighbour.magic)) && (!isText(head) || len(neighbour.magic) > 4) {
			return fmt.Errorf("this is %s; %s", neighbour.name, reads)
		}
	}
	if len(head) >= 12 && string(head[8:12]) == "DUCK" && !isText(head) {
		return fmt.Errorf("this is a DuckDB database; %s", reads)
	}
	return nil
}

func unrecognised(head []byte, notText error) error {
	switch zeros := bytes.Count(head, []byte{0}); {
	case errors.Unwrap(notText) != nil:
		return notText
	case zeros > len(head)/3 && zeros <= len(head)/2 && !bytes.Contains(head, []byte{0, 0, 0}):
		return errors.New("every other byte is zero: if this is UTF-16 without a byte order mark, add --encoding utf-16le or utf-16be")
	}
	return fmt.Errorf("no known format starts with the bytes % x; %s", head[:min(len(head), 8)], reads)
}
