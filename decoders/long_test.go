package decoders_test

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/golang/snappy"
	"github.com/klauspost/compress/s2"

	"strata/decoders/codecs"
	"strata/internal/analysis"
	"strata/internal/source"
	"strata/internal/table"
)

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

const hugeSchema = `{"type":"record","name":"r","fields":[{"name":"n","type":["null","long"]},{"name":"text","type":"string"}]}`

// hugeRecords are too many to be held under any codec. Some are longer than a piece, and the end repeats the start.
var hugeRecords = sync.OnceValues(func() (records []byte, rows []string) {
	random := rand.New(rand.NewPCG(1, 2))
	for len(records) < 7<<20 {
		n, text := random.Int64()>>random.IntN(64), make([]byte, random.IntN(300))
		if len(rows)%9000 == 0 {
			text = make([]byte, 300_000)
		}
		for i := range text {
			text[i] = byte('?' + random.IntN(29) + 32*random.IntN(2))
		}
		records = append(binary.AppendVarint(binary.AppendVarint(append(records, 2), n), int64(len(text))), text...)
		rows = append(rows, fmt.Sprintf("{\"n\":%d,\"text\":%q}\n", n, text))
	}
	first := bytes.Index(records, []byte(rows[0][len(rows[0])-20:][:17])) + 17
	return append(records, records[:first]...), append(rows, rows[0])
})

func withCRC(compressed, plain []byte) []byte {
	return binary.BigEndian.AppendUint32(compressed, crc32.ChecksumIEEE(plain))
}

func hugeBlock(codec string, data []byte) *patient {
	_, rows := hugeRecords()
	return &patient{name: "huge.avro", data: avroBlock(hugeSchema, codec, int64(len(rows)), data)}
}

func TestAHugeBlockIsReadInPieces(t *testing.T) {
	records, want := hugeRecords()
	for _, c := range []struct {
		name, codec string
		data        []byte
	}{
		{"plain", "null", records},
		{"deflate", "deflate", codecs.Like("deflate").Compress(nil, records)},
		{"zstd", "zstandard", codecs.Like("zstd").Compress(nil, records)},
		{"snappy", "snappy", withCRC(snappy.Encode(nil, records), records)},
		{"snappy without a CRC", "snappy", snappy.Encode(nil, records)},
		{"snappy that refers far back", "snappy", withCRC(s2.EncodeSnappyBetter(nil, records), records)},
	} {
		p := hugeBlock(c.codec, c.data)
		_, file, _ := p.open()
		for _, span := range [][2]int{{0, len(want)}, {20_000, 1}} {
			if got, err := export(t, file, int64(span[0]), int64(span[1]), 3); err != nil || !slices.Equal(got, want[span[0]:][:span[1]]) {
				t.Errorf("%s, from row %d: %d rows, %v", c.name, span[0], len(got), err)
			}
		}
		const far = 20_000
		steps, _, err := file.Locate(far, must(file.Schema()).LeafPath(1), 10)
		if err != nil || !strings.HasSuffix(want[far], fmt.Sprintf(":%q}\n", must(steps[len(steps)-1].Node.Span.Load()).Data)) {
			t.Errorf("%s: row %d is not at its bytes: %v", c.name, far, err)
		}
		if _, err := file.Root().Resolve("/block_0/records/crc"); (err == nil) != (c.codec == "snappy" && c.name != "snappy without a CRC") {
			t.Errorf("%s: the CRC: %v", c.name, err)
		}
		src, file, _ := p.open()
		report := must(analysis.Check(t.Context(), src, file, nil))
		if report.Rows != int64(len(want)) || len(report.Findings) > 0 {
			t.Errorf("%s: %+v", c.name, report)
		}
		// A block that is held whole is fetched in one read.
		if read, reads := src.Usage(); read/reads > 512<<10 && c.name != "snappy that refers far back" {
			t.Errorf("%s: %d bytes in %d reads", c.name, read, reads)
		}
	}
}

// brokenDeflate goes on with a block of a type that does not exist.
func brokenDeflate() []byte {
	records, _ := hugeRecords()
	var out bytes.Buffer
	w := must(flate.NewWriter(&out, flate.NoCompression))
	must(w.Write(records[:len(records)-1000]))
	must(0, w.Flush())
	return append(out.Bytes(), bytes.Repeat([]byte{0xff}, 1000)...)
}

func TestADamagedHugeBlockGivesNoRow(t *testing.T) {
	records, _ := hugeRecords()
	flipped := func(data []byte, at int) []byte {
		data = slices.Clone(data)
		data[at] ^= 1
		return data
	}
	snapped := withCRC(snappy.Encode(nil, records), records)
	for _, c := range []struct {
		*patient
		code table.Code
	}{
		{hugeBlock("snappy", flipped(snapped, len(snapped)-1)), table.CRCMismatch},
		{hugeBlock("snappy", withCRC(snappy.Encode(nil, flipped(records, 0)), records)), table.CRCMismatch},
		{hugeBlock("snappy", snapped[:len(snapped)-100]), table.BadCompression},
		{hugeBlock("zstandard", append(codecs.Like("zstd").Compress(nil, records), "not a frame"...)), table.BadCompression},
		{hugeBlock("deflate", brokenDeflate()), table.BadCompression},
		{hugeBlock("null", append(slices.Clone(records), 0)), table.CountMismatch},
		{hugeBlock("null", records[:len(records)-1]), table.BadValues},
	} {
		_, file, _ := c.open()
		if got, err := export(t, file, 0, -1, 3); err == nil || len(got) > 0 {
			t.Errorf("%v: %d rows, %v", c.code, len(got), err)
		}
		if got, err := export(t, file, 0, 1, 3); c.code != table.CountMismatch && c.code != table.BadValues && (err == nil || len(got) > 0) {
			t.Errorf("the first row is given unverified: %v", err)
		}
		if report := c.check(t); report.Rows > 0 || len(report.Findings) != 1 || report.Findings[0].Code != c.code {
			t.Errorf("%v: %+v", c.code, report)
		}
	}
}

func TestAnOutageInAHugeBlockIsNoDamage(t *testing.T) {
	records, _ := hugeRecords()
	for codec, data := range map[string][]byte{"snappy": withCRC(snappy.Encode(nil, records), records), "zstandard": codecs.Like("zstd").Compress(nil, records)} {
		down := new(atomic.Bool)
		src, file := distant(hugeBlock(codec, data).data, down)
		down.Store(true)
		if report, err := analysis.Check(t.Context(), src, file, nil); !source.Transient(err) || report.Count(table.Error) > 0 {
			t.Errorf("%s: %v: %+v", codec, err, report)
		}
	}
}

func TestACutHugeBlockKeepsTheRowsBeforeTheCut(t *testing.T) {
	records, all := hugeRecords()
	p := hugeBlock("null", records)
	p.data = p.data[:len(p.data)-100]
	if rows, _ := p.salvage(t, all); len(rows) != len(all)-1 {
		t.Errorf("%d of %d rows", len(rows), len(all))
	}
	p = hugeBlock("deflate", brokenDeflate())
	p.data = p.data[:len(p.data)-100]
	if rows, _ := p.salvage(t, all); len(rows) > 0 {
		t.Errorf("%d rows of a block that is damaged too", len(rows))
	}
}
