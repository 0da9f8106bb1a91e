package decoders_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"strata/internal/analysis"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

func FuzzParquet(f *testing.F)      { fuzzFiles(f, "parquet") }
func FuzzORC(f *testing.F)          { fuzzFiles(f, "orc") }
func FuzzAvro(f *testing.F)         { fuzzFiles(f, "avro") }
func FuzzSequenceFile(f *testing.F) { fuzzFiles(f, "seqfile") }
func FuzzRCFile(f *testing.F)       { fuzzFiles(f, "rcfile") }
func FuzzDelimited(f *testing.F)    { fuzzFiles(f, "text", "", ".csv", ".tsv", ".txt") }
func FuzzJSONAndXML(f *testing.F)   { fuzzFiles(f, "text", ".json", ".jsonl", ".xml") }
func FuzzCompressedText(f *testing.F) {
	fuzzFiles(f, "text", ".gz", ".bz2", ".zst", ".snappy", ".lz4", ".lzo", ".deflate", ".lzo_deflate")
}

// fuzzFiles starts from a folder's small samples, or those with some extensions. An input picks the flags of one of them.
func fuzzFiles(f *testing.F, folder string, extensions ...string) {
	const largestSeed = 16 << 10
	var samples []sample
	for _, s := range samplesIn(filepath.Join("../testdata", folder, "cases.jsonl")) {
		if must(os.Stat(filepath.Join(s.folder, s.File))).Size() <= largestSeed && (extensions == nil || slices.Contains(extensions, filepath.Ext(s.File))) {
			f.Add(s.bytes(), uint8(len(samples)))
			samples = append(samples, s)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, flags uint8) {
		before := allocated()
		if file, err := samples[int(flags)%len(samples)].open(data); err == nil {
			exercise(t, file, data)
		}
		if used := allocated() - before; used > 512<<20 {
			t.Errorf("%d bytes took %d MiB", len(data), used>>20)
		}
	})
}

func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// exercise does a little of what each command does. Errors are fine, unless they are recovered panics.
func exercise(t *testing.T, file table.File, data []byte) {
	const fewRows, fewValues = 200, 100_000
	calm := func(_ any, err error) {
		if err != nil && strings.Contains(err.Error(), "internal error") {
			t.Fatal(err)
		}
	}
	budget := 400
	wander(t, file.Root(), &budget, uint(len(data)))
	calm(file.NativeSchema())
	summary, err := file.Summary()
	if calm(nil, err); err != nil {
		return
	}
	rows, err := export(t, file, 0, fewRows, 1)
	calm(nil, err)
	for _, row := range rows {
		if !json.Valid([]byte(row)) && !strings.Contains(row, "[[[[[[[[") || strings.ContainsFunc(strings.TrimSuffix(row, "\n"), text.Unsafe) {
			t.Fatalf("a row is no JSON, or not safe to print: %q", row)
		}
	}
	calm(export(t, file, int64(len(rows)/2), 2, 1))
	schema, _ := file.Schema()
	if len(rows) > 0 && len(schema.Children) > 0 {
		field := schema.Children[len(data)%len(schema.Children)]
		calm(analysis.Locate(t.Context(), file, int64(len(rows)-1), []table.Part{{Field: field, Index: -1}}))
	}
	// The rest decodes all that a file claims to have, and so may rightly take long.
	if summary.Rows > fewValues || slices.ContainsFunc(summary.Columns, func(c table.ColumnSummary) bool { return c.Values > fewValues }) {
		return
	}
	if store, ok := file.(table.ColumnStore); ok && summary.Units > 0 && len(summary.Columns) > 0 {
		column := len(data) % len(summary.Columns)
		calm(store.Chunk(column, 0))
		calm(store.Pages(column, 0))
	}
	calm(analysis.Check(t.Context(), source.FromBytes("", data), file, nil))
	if len(data)%8 == 0 {
		calm(analysis.Measure(t.Context(), file, false))
	}
}

// wander explains the first few children of each node, and starts among them at a place that the input picks.
func wander(t *testing.T, n *layout.Node, budget *int, pick uint) {
	const mostChildren = 12
	if must(n.Figure()); n.Value != "" && !json.Valid([]byte(n.Value)) {
		t.Fatalf("%s has a value that is no JSON: %q", n.Path(), n.Value)
	}
	must(n.FindRows())
	var children []*layout.Node
	covered := map[*layout.Space]int64{n.Span.Space: n.Span.Start}
	for child, err := range n.Children() {
		if must(0, err); len(children) == mostChildren {
			break
		} else if child.Kind != layout.KindError && child.Kind != layout.KindUnsupported && child.Span.Start != covered[child.Span.Space] {
			t.Fatalf("%s starts at bit %d, not %d", child.Path(), child.Span.Start, covered[child.Span.Space])
		}
		children, covered[child.Span.Space] = append(children, child), child.Span.End
	}
	*budget -= len(children)
	for i := 0; i < len(children) && *budget > 0; i++ {
		wander(t, children[(uint(i)+pick)%uint(len(children))], budget, pick*31+7)
	}
}
