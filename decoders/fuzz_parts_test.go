package decoders_test

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"slices"
	"testing"

	"strata/decoders"
	"strata/decoders/arrow"
	"strata/decoders/hive"
	"strata/decoders/specimen"
	"strata/decoders/variant"
	"strata/decoders/wkb"
	"strata/internal/analysis"
	"strata/internal/learn"
	"strata/internal/predicate"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// These reach parsers that a file hides behind compression or base64, and those of what people type.

// wanderBytes goes through the nodes that describe makes of some bytes.
func wanderBytes(t *testing.T, data []byte, describe func(*layout.Node) func(*layout.Tile, layout.Buffer) error) {
	root, budget := layout.NewRoot(source.FromBytes("", data)), 200
	fill := describe(root)
	root.Fill = func(t *layout.Tile) error { return fill(t, layout.Buffer{Space: root.Span.Space, Data: data}) }
	wander(t, root, &budget, 0)
}

// storedValues returns the bytes of some leaf columns of a Parquet sample, row by row.
func storedValues(name string, columns ...int) (rows [][][]byte) {
	s := sample{File: name, folder: "../testdata/parquet"}
	file := must(s.open(s.bytes()))
	request := table.Request{Count: 8}
	for _, column := range columns {
		request.Fields = append(request.Fields, table.Narrow(must(file.Schema()).LeafPath(column)))
	}
	must(0, analysis.Pages(context.Background(), file, request, table.AsText, 0, func(page analysis.Page) error {
		for _, row := range page.Rows {
			rows = append(rows, nil)
			for _, cell := range row {
				rows[len(rows)-1] = append(rows[len(rows)-1], []byte(cell.Text))
			}
		}
		return nil
	}))
	return rows
}

func FuzzValuesInBytes(f *testing.F) {
	for _, row := range storedValues("variant-spark.parquet", 1, 2) {
		f.Add(row[0], row[1])
	}
	for _, row := range storedValues("geometry.parquet", 0) {
		f.Add(row[0], []byte{})
	}
	schema := samplesIn("../testdata/parquet/cases.jsonl")
	s := schema[slices.IndexFunc(schema, func(s sample) bool { return s.File == "types-arrow-schema.parquet" })]
	for _, property := range must(must(s.open(s.bytes())).Summary()).Metadata {
		if message, err := base64.StdEncoding.DecodeString(property.Value); err == nil {
			f.Add(message, []byte{})
		}
	}
	parts := &table.Field{Kind: table.Struct, Children: []*table.Field{{Name: variant.ValueName, Kind: table.Binary}, {Name: variant.MetadataName, Kind: table.Binary}}}
	f.Fuzz(func(t *testing.T, data, metadata []byte) {
		v, spelled := &table.Vector{Len: 1, Children: []*table.Vector{{Len: 1}, {Len: 1}}}, new(table.Vector)
		v.Children[0].Bytes.Add(data)
		v.Children[1].Bytes.Add(metadata)
		if _, err := variant.NewRebuilder(parts, "").Rebuild(spelled, v); err == nil && !spelled.IsNull(0) && !json.Valid(spelled.Bytes.At(0)) {
			t.Errorf("a variant is spelled as %q", spelled.Bytes.At(0))
		}
		type filler = func(*layout.Tile, layout.Buffer) error
		wanderBytes(t, data, func(n *layout.Node) filler { return variant.DescribeValue(n, data, metadata) })
		wanderBytes(t, metadata, func(n *layout.Node) filler { return variant.DescribeMetadata(n, metadata) })
		wanderBytes(t, data, func(n *layout.Node) filler { return wkb.Describe(n, data) })
		variant.MetadataText(metadata)
		_, _, _ = arrow.DescribeSchema(data)
	})
}

func FuzzEncodings(f *testing.F) {
	names := specimen.Names()
	for i, name := range names {
		for _, line := range []string{"0..7", "5 5 5 5 5 -3 900000", "oslo osaka oslo", "1.5 2.25", `{"a":[{"b":1},{}]} {"a":null}`} {
			if s, err := specimen.Encode(name, specimen.Words(line), specimen.Options{}); err == nil {
				f.Add(uint8(i), s.Bytes, line)
			}
		}
	}
	f.Fuzz(func(t *testing.T, encoding uint8, data []byte, line string) {
		name := names[int(encoding)%len(names)]
		decoded, _ := specimen.Decode(name, data, specimen.Options{Width: int(encoding) / len(names)})
		encoded, _ := specimen.Encode(name, specimen.Words(line), specimen.Options{})
		for _, s := range []*table.Specimen{decoded, encoded} {
			if budget := 100; s != nil && s.Root != nil {
				wander(t, s.Root, &budget, 0)
			}
		}
	})
}

// FuzzWhatPeopleType gives one text to the parsers of Hive's DDL, predicates, column and node paths, keys and tours.
func FuzzWhatPeopleType(f *testing.F) {
	for _, s := range samplesIn("../testdata/text/cases.jsonl") {
		if at := slices.Index(s.Args, "--schema"); at >= 0 {
			f.Add("CREATE EXTERNAL TABLE `t` (" + s.Args[at+1] + ") PARTITIONED BY (day date) ROW FORMAT DELIMITED FIELDS TERMINATED BY '\\001' TBLPROPERTIES ('a'='b');")
		}
	}
	for _, typed := range []string{
		"price BETWEEN 1.5 AND 2e2 AND NOT (city IN ('Oslo', 'Lima') OR note IS NULL)", "placed_at > '2024-03-01 08:00:00+01' and tracking like 'TRK%1_'",
		"items[0].sku,order_id", "/row_group_0/price/page_0", footerKey,
	} {
		f.Add(typed)
	}
	for _, script := range learn.Scripts() {
		f.Add(script.Text[:1200])
	}
	src, _ := learn.OpenSample(learn.SamplePrefix + "orders.parquet")
	file := must(decoders.Open(src, decoders.Options{}))
	schema := must(file.Schema())
	tools := learn.Tools{
		Open: func(context.Context, string) (*source.Source, table.File, error) { return src, file, nil },
		Encode: func(line string) ([]*table.Specimen, error) {
			return specimen.All(specimen.Words(line), specimen.Options{})
		},
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if definition, err := hive.Parse(typed); err == nil && definition == nil {
			t.Error("DDL gives neither a table nor an error")
		}
		_, _ = schema.Select([]string{typed})
		_, _ = file.Root().Resolve(typed)
		_, _ = table.Keys{}.WithLines(typed)
		_, _ = learn.NewScript("typed", "", typed).Load(t.Context(), tools)
		if p, err := predicate.Parse(typed, schema); err == nil {
			if _, err := export(t, analysis.Where(t.Context(), file, p), 0, 3, 1); err != nil {
				t.Errorf("%q: %v", typed, err)
			}
		}
	})
}
