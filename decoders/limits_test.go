package decoders_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"strata/internal/table"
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

func TestALongBlockIsReadInSmallBatches(t *testing.T) {
	const rows = 100_000
	var records []byte
	var want []string
	for row := range int64(rows) {
		records, want = binary.AppendVarint(records, row), append(want, fmt.Sprintf("{\"value\":%d}\n", row))
	}
	long, short := avroBlock(`"long"`, "null", rows, records), avroBlock(`"long"`, "null", 3, records[:3])
	header := len(avroBlock(`"long"`, "null", 0, nil)) - 18
	file := must(sample{}.open(slices.Concat(short, long[header:], long[header:], short[header:])))
	all := slices.Concat(want[:3], want, want, want[:3])
	for _, span := range [][2]int{{0, len(all)}, {5000, 190_000}, {rows, 10}} {
		if got := must(export(t, file, int64(span[0]), int64(span[1]), 3)); !slices.Equal(got, all[span[0]:][:span[1]]) {
			t.Errorf("from row %d: %d rows", span[0], len(got))
		}
	}
	must(0, table.EachBatch(file, table.Request{Count: -1}, func(batch *table.Batch) error {
		if batch.Len > rows/10 {
			t.Errorf("a batch has %d rows", batch.Len)
		}
		return nil
	}))
	// Two records become one, or one two, which shows only at the block's end.
	for _, at := range []int{5, 64} {
		long[len(long)-16-len(records)+at] ^= 0x80
		if got, err := export(t, must(sample{}.open(slices.Concat(short, long[header:]))), 0, -1, 3); err == nil || !slices.Equal(got, want[:3]) {
			t.Errorf("a damaged block gives %d rows: %v", len(got), err)
		}
		long[len(long)-16-len(records)+at] ^= 0x80
	}
}
