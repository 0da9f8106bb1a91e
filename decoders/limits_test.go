package decoders_test

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"testing"

	"strata/layout"
)

// avroBlock is a file of one block.
func avroBlock(schema, codec string, count int64, data []byte) []byte {
	sized := func(data []byte) []byte { return append(binary.AppendVarint(nil, int64(len(data))), data...) }
	sync := bytes.Repeat([]byte("S"), 16)
	return slices.Concat([]byte("Obj\x01\x04"), sized([]byte("avro.schema")), sized([]byte(schema)), sized([]byte("avro.codec")), sized([]byte(codec)),
		[]byte{0}, sync, binary.AppendVarint(nil, count), sized(data), sync)
}

// zstdZeros is a frame of so many blocks that each repeat a zero 128 Ki times.
func zstdZeros(blocks int) []byte {
	return slices.Concat([]byte("\x28\xb5\x2f\xfd\x00\x58"), bytes.Repeat([]byte{0x02, 0, 0x10, 0}, blocks-1), []byte{0x03, 0, 0x10, 0})
}

// It is not parallel, so that what is allocated is its own.
func TestHugeClaimsAreRefusedCheaply(t *testing.T) {
	for want, data := range map[string][]byte{
		"128 MiB":                  avroBlock(`"long"`, "zstandard", 1000, zstdZeros(32<<10)),
		"claims 2000000000 rows":   avroBlock(`"null"`, "null", 2e9, nil),
		"items that take no bytes": avroBlock(`{"type":"array","items":"null"}`, "null", 1, append(binary.AppendVarint(nil, 2e9), 0)),
		"exceeded max depth":       bytes.Repeat([]byte("["), 1e6),
	} {
		before := allocated()
		_, err := export(t, must(sample{}.open(data)), 0, 1, 1)
		if used := (allocated() - before) >> 20; err == nil || !strings.Contains(err.Error(), want) || used > 256 {
			t.Errorf("want %q, got %v after %d MiB", want, err, used)
		}
	}
}

func TestARecordOfVeryManyPartsStillTiles(t *testing.T) {
	const items = 300_000
	file := must(sample{}.open(avroBlock(`{"type":"array","items":"boolean"}`, "null", 1, append(binary.AppendVarint(nil, items), make([]byte, items+1)...))))
	root := file.Root()
	if last := must(root.Owner(root.Span.Space, root.Span.End-8*20)); last.Kind != layout.KindUnsupported || !strings.Contains(last.Summary, "262,144 parts") {
		t.Errorf("the record ends with %s: %s", last.Path(), last.Summary)
	}
}
