package decoders

import (
	"bytes"
	"fmt"
	"strings"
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
	{"\x1f\x8b", "a gzip stream"},
	{"\x28\xb5\x2f\xfd", "a zstd stream"},
	{"BZh", "a bzip2 stream"},
	{"\xfd7zXZ\x00", "an xz stream"},
	{"Obj\x00", "an Avro 1.2 container, from before the present layout"},
	{"\xc3\x01", "a single Avro message, which has a fingerprint of its schema but not the schema"},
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
	case len(head) >= 12 && string(head[8:12]) == "DUCK":
		return fmt.Errorf("this is a DuckDB database; %s", reads)
	case !bytes.ContainsFunc(head, func(r rune) bool { return r < '\t' }):
		return fmt.Errorf("this is text, starting %q; %s", head[:min(len(head), 24)], reads)
	}
	return fmt.Errorf("no known format starts with the bytes % x; %s", head[:min(len(head), 8)], reads)
}
