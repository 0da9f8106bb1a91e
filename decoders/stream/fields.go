package stream

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strconv"

	"strata/decoders/record"
	"strata/internal/table"
	"strata/layout"
)

// headerField is a part of a member's header. It is a number if it has a byte order.
type headerField struct {
	name  string
	size  int
	order binary.ByteOrder
	says  string
}

func fieldsSize(fields []headerField) (size int) {
	for _, f := range fields {
		size += f.size
	}
	return size
}

func fillFields(data layout.Buffer, fields []headerField) func(*layout.Tile) error {
	return func(t *layout.Tile) error {
		at := 0
		for _, f := range fields {
			if f.size == 0 || at+f.size > len(data.Data) {
				continue
			}
			part := data.Slice(at, at+f.size)
			n := record.Field(f.name, part, "", f.says, nil)
			if n.Value, n.Summary = table.SpellBytes(part.Data); f.order != nil {
				n.Value, n.Summary = strconv.Itoa(int(f.order.Uint32(part.Data))), ""
			}
			t.Add(n)
			at += f.size
		}
		return nil
	}
}

var (
	plainSize  = headerField{"plain_size", 4, binary.BigEndian, "What the block decompresses to, in bytes."}
	storedSize = headerField{"stored_size", 4, binary.BigEndian, "The size of the body that follows, in bytes."}
)

func hadoopFields(header []byte) []headerField {
	if len(header) == 4 && binary.BigEndian.Uint32(header) > 0 {
		return []headerField{storedSize}
	}
	return []headerField{plainSize, storedSize}
}

func lzopFields(header []byte) []headerField {
	const nameLengthAt = 33
	sum := headerField{"checksum", 4, nil, "An Adler-32 or CRC-32 of the block, as the flags ask. Those of the plain bytes come first, and are verified."}
	block := []headerField{plainSize, storedSize, sum, sum, sum, sum}
	if len(header) <= nameLengthAt {
		return block
	}
	return slices.Concat([]headerField{
		{"magic", 9, nil, "lzop's magic. Its line ends show whether the file was mangled as text."},
		{"versions", 6, nil, "The versions of lzop, of the LZO library, and the least that can read the file."},
		{"method", 1, nil, "Which LZO1X compressor wrote the blocks. One decompressor reads them all."},
		{"level", 1, nil, "The compression level."},
		{"flags", 4, nil, "Which checksums the blocks have, and the writer's operating system."},
		{"mode", 4, binary.BigEndian, "The original file's permissions."},
		{"time", 4, binary.BigEndian, "When the original file was changed, in seconds since 1970."},
		{"time_high", 4, binary.BigEndian, "The upper half of that time."},
		{"name_length", 1, nil, "The length of the original file's name."},
		{"name", int(header[nameLengthAt]), nil, "The original file's name."},
		{"header_checksum", 4, nil, "A checksum of the fields before it."},
	}, block)
}

func lz4Fields(header []byte) []headerField {
	size := headerField{"stored_size", 4, binary.LittleEndian, "The size of the body that follows. The highest bit says that it is not compressed, and 0 ends the frame."}
	if len(header) <= len(lz4Magic) || !bytes.HasPrefix(header, []byte(lz4Magic)) {
		return []headerField{size}
	}
	flags := int(header[len(lz4Magic)])
	return []headerField{
		{"magic", 4, nil, "The magic of the lz4 tool's frame."},
		{"flags", 1, nil, "The version, whether blocks refer to earlier ones, and which checksums and sizes there are."},
		{"block_size", 1, nil, "The most that a block decompresses to: 64 KiB for 40, and four times more for each step up to 70."},
		{"content_size", flags & lz4ContentSize, nil, "The size of all the plain bytes, lowest byte first."},
		{"dictionary", 4 * (flags & lz4Dictionary), nil, "The id of a dictionary that the reader must have."},
		{"header_checksum", 1, nil, "One byte of the XXH32 of the fields after the magic."},
		size,
	}
}
