// Package avro reads Apache Avro's container files.
//
//	Obj 0x01
//	metadata   a map, with the schema as JSON and the codec's name
//	marker     16 random bytes
//	block      count, size, that many bytes of records (perhaps compressed), marker
//	block      …
//
// Records are just their values in schema order, with no tags or lengths, so nothing can be read
// without the schema. It is compiled into a plan, which also carries out schema resolution.
package avro

import (
	"bytes"
	"cmp"
	_ "embed" // for the glossary
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"strata/decoders/blocks"
	"strata/decoders/encodings"
	"strata/decoders/record"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

const magic = "Obj\x01"

//go:embed glossary.txt
var glossary string

// Format describes Avro.
var Format = table.Format{ID: "avro", Name: "Avro", Unit: "block", StoredAs: "AVRO",
	Splittable: "yes: a task can search for the next sync marker", Glossary: layout.Glossary{glossary, blocks.Glossary},
	Settings: settings, Evolution: evolution}

// HasMagic reports whether a file starts as a container does.
func HasMagic(head, _ []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

type container struct {
	source *source.Source
	marker []byte
	codec  string
	schema *schema
	// written decodes records as they are, for the tree. read decodes them as the reader's schema wants.
	written, read *program
}

// Open reads the header. readerSchema, if not nil, is the JSON of the schema to show rows in.
// sibling, if not nil, is a file to read the header of instead.
func Open(src, sibling *source.Source, readerSchema []byte) (table.File, error) {
	c := &container{source: src}
	h := blocks.Header{Format: &Format, MarkerLead: blocks.MarkerSize, Codec: c}
	var properties []table.Property
	h.Err = blocks.ReadHeader(cmp.Or(sibling, src), func(prefix []byte) (err error) {
		properties, h.End, err = c.parseHeader(prefix)
		return err
	})
	if source.Transient(h.Err) {
		return nil, h.Err
	}
	if h.Fill, h.Marker = c.fillHeader, c.marker; h.Err == nil {
		h.Err = c.interpret(&h, properties, readerSchema)
	}
	if errors.As(h.Err, new(*ReaderSchemaError)) {
		return nil, h.Err
	}
	if sibling != nil {
		if err := h.Borrow(src, isMarker); err != nil {
			return nil, err
		}
		c.marker = h.Marker
	}
	opened, err := blocks.Open(src, h)
	return file{opened}, err
}

// isMarker reports whether blocks follow 16 bytes, and end with the same. One block proves little, since rows repeat bytes too.
func isMarker(data []byte, at int) bool {
	const enough = 3
	d := decoder{data: data, at: at + blocks.MarkerSize}
	for found := range enough {
		count, size := d.long(), d.long()
		if found > 0 && (d.at >= len(data) || count > 0 && size > int64(len(data)-d.at-blocks.MarkerSize)) {
			return true
		}
		if count <= 0 || size < 0 || size > int64(len(data)-d.at) || !bytes.HasPrefix(data[d.at+int(size):], data[at:at+blocks.MarkerSize]) {
			return false
		}
		d.at += int(size) + blocks.MarkerSize
	}
	return true
}

// ReaderSchemaError says that a reader's schema does not parse, or cannot read the file's.
type ReaderSchemaError struct{ error }

// metadataProgram reads the header's map of bytes.
func metadataProgram() *program {
	p, _ := compile(&schema{kind: kindMap, items: &schema{kind: kindBytes}}, nil, table.SparkCalendar{}) // a fixed schema that compiles
	return p
}

// parseHeader returns how far the header is sound.
func (c *container) parseHeader(prefix []byte) (properties []table.Property, end int64, err error) {
	if !HasMagic(prefix, nil) {
		return nil, 0, fmt.Errorf("the file starts with %q, not Obj and a byte 1", prefix[:min(len(prefix), len(magic))])
	}
	p, v := metadataProgram(), new(table.Vector)
	v.Prepare(p.root.field)
	d := decoder{data: prefix, at: len(magic)}
	if d.value(p.root, v); errors.Is(d.err, encodings.ErrShort) || d.err == nil && d.at+blocks.MarkerSize > len(prefix) {
		return nil, int64(len(magic)), blocks.ErrShort
	} else if d.err != nil {
		return nil, int64(len(magic)), d.err
	}
	for i := range v.Children[0].Len {
		properties = append(properties, table.NewProperty(string(v.Children[0].Bytes.At(i)), string(v.Children[1].Bytes.At(i))))
	}
	c.marker = prefix[d.at : d.at+blocks.MarkerSize]
	return properties, int64(d.at + blocks.MarkerSize), nil
}

func (c *container) interpret(h *blocks.Header, properties []table.Property, readerSchema []byte) error {
	spark := table.SparkCalendar{Property: func(key string) (string, bool) {
		if at := slices.IndexFunc(properties, func(p table.Property) bool { return p.Key == key }); at >= 0 {
			return properties[at].Value, true
		}
		return "", false
	}}
	written, found := spark.Property("avro.schema")
	if !found {
		return errors.New("the header has no avro.schema")
	}
	writer, err := parseSchema([]byte(written))
	if err == nil {
		c.schema = writer
		c.written, err = compileRows(writer, nil, spark)
	}
	if c.read, h.Native = c.written, written+"\n"; err != nil {
		return fmt.Errorf("in avro.schema, %w", err)
	}
	if readerSchema != nil {
		reader, err := parseSchema(readerSchema)
		if err == nil {
			c.read, err = compileRows(writer, reader, spark)
		}
		if err != nil {
			return &ReaderSchemaError{fmt.Errorf("the reader's schema cannot be used: %w", err)}
		}
	}
	var indented bytes.Buffer
	if json.Indent(&indented, []byte(written), "", "  ") == nil {
		h.Native = indented.String() + "\n"
	}
	h.Native = text.SafeLines(h.Native)
	c.codec, _ = spark.Property("avro.codec")
	c.codec = cmp.Or(c.codec, "null")
	h.Schema, h.Unreadable = c.read.root.field, c.checkCodec()
	h.Checksummed = c.codec == "snappy" || c.codec == "bzip2" || c.codec == "xz"
	h.Summary = table.Summary{Version: "1", Codecs: []string{c.codecName()}, Metadata: properties}
	if version, found := spark.Property("org.apache.spark.version"); found {
		h.Summary.Writer = "Spark " + version
	}
	if spark.Hybrid() {
		h.Summary.Facts = append(h.Summary.Facts, layout.Fact{Label: "calendar", Text: "hybrid Julian, says Spark; old dates are shown as it meant them"})
	}
	return nil
}

func (c *container) fillHeader(t *layout.Tile) error {
	data, err := t.Span().Load()
	if err != nil || len(data.Data) < len(magic) {
		return err
	}
	opening := record.Field("magic", data.Slice(0, len(magic)), table.Quote(magic), "The letters Obj and the version, 1, that every container opens with.", record.Letters)
	opening.Kind, opening.Term = "magic", "magic"
	if t.Add(opening); c.marker == nil {
		return nil
	}
	end := len(data.Data) - blocks.MarkerSize
	t.Add(metadataNode(data.Slice(len(magic), end)))
	t.Add(blocks.MarkerNode(data.From(end).Whole(), c.marker, true))
	return nil
}

// metadataNode shows the header's map, whose parsing has succeeded, with each value laid out.
func metadataNode(data layout.Buffer) *layout.Node {
	n := &layout.Node{Name: "metadata", Kind: "map", Span: data.Whole(), Term: "header", Summary: "schema and codec"}
	n.Explain = layout.Says("A map from names to bytes, encoded as any Avro map is. `avro.schema` and `avro.codec` are Avro's own.")
	n.Fill = func(t *layout.Tile) error {
		d := decoder{data: data.Data}
		number := func(name, says string) int64 {
			from := d.at
			n := d.long()
			t.Add(record.Field(name, data.Slice(from, d.at), fmt.Sprint(n), fmt.Sprintf(says, n), record.ZigzagVarint))
			return n
		}
		for d.err == nil {
			count := number("count", "%d entries follow. A count of 0 ends the map, and a negative one is followed by a size.")
			if count == 0 {
				break
			} else if count < 0 {
				number("size", "The entries take %d bytes.")
			}
			for range max(count, -count) {
				t.Add(entryNode(&d, data))
			}
		}
		return d.err
	}
	return n
}

func entryNode(d *decoder, data layout.Buffer) *layout.Node {
	start := d.at
	key := d.sized()
	middle := d.at
	value := d.sized()
	end, property := d.at, table.NewProperty(string(key), string(value))
	n := &layout.Node{Name: property.Key, Kind: "struct", Span: data.Span(start, end), Term: "header"}
	property.Describe(n)
	n.Fill = func(t *layout.Tile) error {
		for _, part := range []struct {
			name      string
			from, end int
			bytes     []byte
		}{{"key", start, middle, key}, {"value", middle, end, value}} {
			body := part.end - len(part.bytes)
			t.Add(record.Field(part.name+"_length", data.Slice(part.from, body), fmt.Sprint(len(part.bytes)),
				fmt.Sprintf("The %s takes the next %s.", part.name, text.Count(len(part.bytes), "byte")), record.ZigzagVarint))
			t.Add(&layout.Node{Name: part.name, Kind: layout.KindField, Span: data.Span(body, part.end), Value: table.Quote(string(part.bytes)), Explain: n.Explain})
		}
		return nil
	}
	return n
}
