package decoders_test

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"os"
	"slices"
	"strings"
	"testing"

	"strata/decoders"
	"strata/decoders/hive"
	"strata/internal/analysis"
	"strata/internal/learn"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// patient is a copy of a sample, to be damaged.
type patient struct {
	name, schema string
	data         []byte
	sibling      *source.Source
	blockSize    int64
	keys         table.Keys
	// sound is the sample as it was.
	sound table.File
}

func newPatient(name string) *patient {
	p := &patient{name: name, keys: must(table.Keys{}.WithLines(footerKey + "\n" + pinKey))}
	if src, schema := learn.OpenSample(learn.SamplePrefix + name); src != nil {
		p.data, p.schema = slices.Clone(must(src.Bytes(0, src.Size()))), schema
	} else {
		p.data = must(os.ReadFile("../testdata/" + name))
	}
	_, p.sound, _ = p.open()
	return p
}

func (p *patient) open() (*source.Source, table.File, error) {
	src := source.FromBytes(p.name, slices.Clone(p.data))
	src.BlockSize = p.blockSize
	file, err := decoders.Open(src, decoders.Options{Hive: hive.Options{Schema: p.schema}, Sibling: p.sibling, Keys: p.keys})
	return src, file, err
}

func (p *patient) span(path string) layout.Span { return must(p.sound.Root().Resolve(path)).Span }

func (p *patient) start(path string) int64 { return p.span(path).Offset() }

// last is the offset of a node's last byte.
func (p *patient) last(path string) int64 { return p.start(path) + p.span(path).Length() - 1 }

func (p *patient) check(t *testing.T) *analysis.Report {
	src, file, err := p.open()
	if err != nil {
		t.Fatal(err)
	}
	return must(analysis.Check(t.Context(), src, file, nil))
}

// A harm damages a file, and returns the offset that the finding should have.
type harm func(p *patient) int64

func set(path string, inside int64, value byte, foundAt string) harm {
	return func(p *patient) int64 {
		at := p.start(path) + inside
		if inside < 0 {
			at = p.last(path) + 1 + inside
		}
		p.data[at] = value
		return p.start(foundAt)
	}
}

func replace(old, changed string) harm {
	return func(p *patient) int64 {
		at := bytes.Index(p.data, []byte(old))
		p.data = bytes.Replace(p.data, []byte(old), []byte(changed), 1)
		return int64(at)
	}
}

func become(content string) harm {
	return func(p *patient) int64 {
		p.data = []byte(content)
		return 0
	}
}

func twice(p *patient) int64 {
	p.data = slices.Concat(p.data, p.data)
	return int64(len(p.data) / 2)
}

const footerKey, pinKey = "footer=Zm9vdGVyIGtleSAwMTIzNA==", "pin=cGluIGtleSAwMTIzNDU2Nzg5YWJjZGVm"

func giveKeys(lines, foundAt string) harm {
	return func(p *patient) int64 {
		p.keys = must(table.Keys{}.WithLines(lines))
		return p.start(foundAt)
	}
}

const chunk0, chunk4 = "/footer/row_groups/0/columns/0", "/footer/row_groups/0/columns/4"

var harms = []struct {
	code table.Code
	file string
	harm harm
}{
	{table.CRCMismatch, "orders.parquet", set("/row_group_1/price/page_2/body", 20, 0x55, "/row_group_1/price/page_2")},
	{table.CRCMismatch, "orders.parquet", set("/row_group_1/city/dictionary/body", 6, '#', "/row_group_1/city/dictionary")},
	{table.BadSync, "orders.avro", set("/block_1/sync", 3, 0, "/block_1")},
	{table.BadSync, "orders.rc", set("/row_group_1/sync", 3, 0, "/row_group_1")},
	{table.BadCompression, "orders.zstd.parquet", set("/row_group_0/city/page_0/body", 0, 0, "/row_group_0/city/page_0")},
	{table.BadCompression, "orders.block.seq", set("/block_1/values", 900, 0, "/block_1")},
	{table.BadCompression, "orders.csv.gz", set("/gzip/member_0/trailer", 0, 0, "/")},
	{table.BadHeader, "orders.parquet", set("/row_group_0/price/page_1/header", 0, 0xff, "/row_group_0/price/page_1")},
	{table.BadMetadata, "orders.orc", set("/stripe_1/footer", 0, 0xff, "/stripe_1/footer")},
	{table.BadLevels, "orders.plain.parquet", set("/row_group_0/note/page_0/body/definition_levels/length", 2, 0x7f, "/row_group_0/note/page_0")},
	{table.BadIndex, "orders.orc", set("/stripe_1/data/status.DATA/run_0", 2, 0xff, "/stripe_1/data/status.DATA")},
	{table.BadValues, "orders.avro", set("/block_1/records/7/gift", 0, 9, "/block_1")},
	{table.BadUTF8, "orders.plain.parquet", set("/row_group_0/tracking/page_0/body/values/9/bytes", 2, 0xff, "/row_group_0/tracking/page_0")},
	{table.BadUTF8, "orders.csv", set("/rows/row_9/city", 0, 0xff, "/rows/row_9/city")},
	{table.BadText, "orders.jsonl", replace(`"order_id":100007`, `order_id":100007`)},
	{table.CountMismatch, "orders.parquet", set("/footer/num_rows", -1, 0x10, "/footer")},
	{table.CountMismatch, "orders.parquet", set("/row_group_0/price/page_1/header/data_page_header/num_values", -2, 0x9e, "/row_group_0/price")},
	{table.SizeMismatch, "orders.parquet", set(chunk4+"/meta_data/total_uncompressed_size", -1, 0x30, chunk4)},
	{table.BadOffset, "orders.orc", set("/footer/stripes/2/data_length", -1, 0x7f, "/footer")},
	{table.Overlap, "orders.parquet", set(chunk4+"/meta_data/total_compressed_size", -1, 0x20, "/row_group_0/weight_kg")},
	{table.Gap, "orders.parquet", func(p *patient) int64 {
		p.data = slices.Insert(p.data, int(p.start("/footer")), []byte("leftovers")...)
		return p.start("/footer")
	}},
	{table.FalseBounds, "orders.parquet", set(chunk0+"/meta_data/statistics/max_value", 2, 0, chunk0)},
	{table.FalseBounds, "orders.parquet", set("/column_indexes/row_group_0/order_id/min_values/1", 1, 0xff, "/column_indexes/row_group_0/order_id")},
	{table.FalseBounds, "orders.orc", set("/stripe_0/index/order_id.ROW_INDEX/entry/1/statistics/int_statistics/maximum", -3, 0x80, "/stripe_0/index/order_id.ROW_INDEX")},
	{table.FalseNulls, "orders.parquet", set(chunk4+"/meta_data/statistics/null_count", -1, 2, chunk4)},
	{table.FalseNulls, "orders.orc", set("/footer/statistics/10/has_null", -1, 0, "/footer")},
	{table.FalsePosition, "orders.parquet", set("/offset_indexes/row_group_0/price/page_locations/1/first_row_index", -2, 0xa2, "/offset_indexes/row_group_0/price")},
	{table.FalsePosition, "orders.orc", set("/stripe_0/index/points.ROW_INDEX/entry/1/positions", -1, 79, "/stripe_0/index/points.ROW_INDEX")},
	{table.FalseOrder, "orders.parquet", set("/footer/row_groups/1/sorting_columns/0/descending", 0, 0x11, "/footer/row_groups/1/sorting_columns/0")},
	{table.FalseOrder, "orders.parquet", set("/column_indexes/row_group_0/order_id/boundary_order", -1, 4, "/column_indexes/row_group_0/order_id")},
	{table.FalseBloom, "orders.parquet", set("/bloom_filters/row_group_0/city/bitset", 0, 0, "/bloom_filters/row_group_0/city")},
	{table.WriterQuirk, "orders.avro", func(p *patient) int64 {
		p.data = append(p.data, 0)
		return int64(len(p.data) - 1)
	}},
	{table.RaggedRows, "orders.csv", replace("100007,", "100007;")},
	{table.NulledValues, "orders.hive.txt", replace("100007\x01", "1000x7\x01")},
	{table.AlteredValues, "orders.hive.txt", replace("100007\x01", "1000.7\x01")},
	{table.Truncated, "orders.parquet", func(p *patient) int64 {
		p.data = p.data[:len(p.data)-5]
		return p.start("/footer_length")
	}},
	{table.Truncated, "orders.avro", func(p *patient) int64 {
		p.data = p.data[:p.start("/block_2")+100]
		return p.start("/block_2")
	}},
	{table.StillWriting, "orders.orc", func(p *patient) int64 {
		p.name, p.data = "orders.orc._COPYING_", p.data[:20_000]
		return 20_000
	}},
	{table.ZeroTail, "orders.parquet", func(p *patient) int64 {
		clear(p.data[p.start("/row_group_2")+1:])
		return p.start("/row_group_2") + 1
	}},
	{table.Concatenated, "orders.parquet", twice},
	{table.Concatenated, "orders.orc", twice},
	{table.Concatenated, "orders.avro", twice},
	{table.Concatenated, "orders.block.seq", twice},
	{table.Concatenated, "orders.csv", twice},
	{table.ErrorPage, "orders.parquet", become("<!DOCTYPE html>\n<html><title>403 Forbidden</title></html>")},
	{table.ErrorPage, "orders.parquet", become(`<?xml version="1.0"?><Error><Code>AccessDenied</Code><Message>No</Message></Error>`)},
	{table.LFSPointer, "orders.parquet", become("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n")},
	{table.Wrapped, "orders.parquet", func(p *patient) int64 {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		must(w.Write(p.data))
		must(0, w.Close())
		return become(packed.String())(p)
	}},
	{table.UnknownFormat, "orders.parquet", become(string(binary.BigEndian.AppendUint64([]byte("\x89\x00\x01"), 77)))},
	{table.Straddles, "orders.orc", func(p *patient) int64 {
		p.blockSize = 8192
		return 8192
	}},
	{table.BadTag, "parquet/encrypted-footer.parquet", set("/row_group_1/pin/page_1/encrypted_body/ciphertext", 9, 0, "/row_group_1/pin/page_1")},
	{table.BadTag, "parquet/encrypted-footer.parquet", set("/footer/metadata/ciphertext", 99, 0, "/footer/metadata")},
	{table.MissingKey, "parquet/encrypted-footer.parquet", giveKeys(pinKey, "/footer/metadata")},
	{table.MissingKey, "parquet/encrypted-signed-ctr-v2.parquet", giveKeys(footerKey, "/footer/row_groups/0/columns/1")},
	{table.WrongKey, "parquet/encrypted-footer.parquet", giveKeys("footer"+pinKey[3:], "/footer/metadata")},
	{table.WrongKey, "parquet/encrypted-signed-ctr-v2.parquet", giveKeys(footerKey+"\npin"+footerKey[6:], "/footer/row_groups/0/columns/1")},
	{table.FalseBounds, "parquet/geometry.parquet", set(chunk0+"/meta_data/geospatial_statistics/bbox/xmax", -1, 0x3f, chunk0)},
	{table.FalseBounds, "parquet/geometry.parquet", set(chunk0+"/meta_data/geospatial_statistics/geospatial_types/0", 0, 12, chunk0)},
	{table.NotSupported, "orders.zstd.parquet", set("/footer/schema/1/type", -1, 0x14, chunk0)},
	{table.NotSupported, "orders.zstd.parquet", set("/row_group_0/order_id/page_0/header/type", -1, 0x12, "/row_group_0/order_id/page_0")},
	{table.NotSupported, "orders.zstd.parquet", set(chunk0+"/meta_data/codec", -1, 0x50, "/row_group_0/order_id/page_0")},
}

func TestEachHarmGetsItsCodeAtItsOffset(t *testing.T) {
	untested, manual := table.Advice(), string(must(os.ReadFile("../docs/check.md")))
	for _, h := range harms {
		delete(untested, h.code)
		t.Run(string(h.code)+" "+h.file, func(t *testing.T) {
			t.Parallel()
			p := newPatient(h.file)
			offset, report := h.harm(p), p.check(t)
			if !slices.ContainsFunc(report.Findings, func(f analysis.Folded) bool { return f.Code == h.code && f.Offset == offset && f.Path != "" }) {
				t.Errorf("want it at byte %d, got %+v", offset, report.Findings)
			}
			if !strings.Contains(manual, "`"+string(h.code)+"`") || table.Advice()[h.code] == "" {
				t.Error("the code is not in docs/check.md, or has no advice")
			}
		})
	}
	for code := range untested {
		t.Errorf("no harm gives %s", code)
	}
}

func TestSoundFilesHaveNoErrors(t *testing.T) {
	eachSample(t, func(t *testing.T, s sample) {
		report := must(analysis.Check(t.Context(), source.FromBytes(s.File, s.bytes()), must(s.open(s.bytes())), nil))
		if report.Count(table.Error) > 0 || report.Rows != s.Rows || report.Lost > 0 {
			t.Errorf("%d rows, want %d: %+v", report.Rows, s.Rows, report.Findings)
		}
	})
}

func TestLeavesThatDisagreeAreFound(t *testing.T) {
	p, disagreements := newPatient("parquet/nested-deep-v1.parquet"), 0
	for chunk, err := range must(p.sound.Root().Resolve("/row_group_1")).Children() {
		must(0, err)
		for trial := range int64(24) {
			at := p.start(chunk.Path()+"/page_0/body") + 8 + 3*trial
			p.data[at] ^= 2
			_, file, _ := p.open()
			if _, err := export(t, file, 233, 233, 1); err != nil && strings.Contains(err.Error(), "do not fit") {
				if disagreements++; p.check(t).Count(table.Error) == 0 {
					t.Errorf("check passes a file of which cat says: %v", err)
				}
			}
			p.data[at] ^= 2
		}
	}
	if disagreements < 10 {
		t.Errorf("only %d changes made leaves disagree", disagreements)
	}
}

func TestOneColumnOfTextIsNotRagged(t *testing.T) {
	if report := (&patient{name: "one.csv", data: []byte("name\nann\nbob\ncid\n")}).check(t); len(report.Findings) > 0 {
		t.Errorf("%+v", report)
	}
}
