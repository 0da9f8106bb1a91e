// Package seqfile reads Hadoop's SequenceFile: pairs of a key and a value, of classes that the header names.
//
//	header   SEQ, version, key class, value class, codec, metadata, marker
//	record   length, key length, key, value (perhaps compressed)
//	sync     a length of -1, then the marker; one may precede any record
//
// With block compression each sync starts a block instead: a count, then the key lengths, keys,
// value lengths and values, each compressed as one stream. Otherwise a block is, to strata, the
// records from one sync to the next.
package seqfile

import (
	"bytes"
	"cmp"
	_ "embed" // for the glossary
	"errors"
	"fmt"
	"strings"

	"strata/decoders/blocks"
	"strata/decoders/hadoop"
	"strata/decoders/hive"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

//go:embed glossary.txt
var glossary string

// Format describes SequenceFile.
var Format = table.Format{ID: "seqfile", Name: "SequenceFile", Unit: "block", StoredAs: "SEQUENCEFILE", TakesSchema: true,
	Splittable: "yes: a task can search for the next sync marker", Glossary: layout.Glossary{glossary, blocks.Glossary, hive.Glossary}}

// HasMagic reports whether a file starts with SEQ and a version, rather than with a word.
func HasMagic(head, _ []byte) bool {
	return len(head) > 3 && bytes.HasPrefix(head, []byte("SEQ")) && head[3] < '\t'
}

type file struct {
	hadoop.SequenceHeader
	source *source.Source
	// pair is the struct of the key and the value.
	pair       *table.Field
	key, value writable
	// serde is set if each value is a Hive row, which is then what is shown.
	serde   *hive.SerDe
	columns []*layout.Column
}

// Open reads the header, and looks at the first values if there is no schema for them. sibling, if not
// nil, is a file to read the header of instead.
func Open(src, sibling *source.Source, serde *hive.SerDe) (_ table.File, err error) {
	f, h := &file{source: src}, blocks.Header{Format: &Format}
	f.SequenceHeader, err = hadoop.ReadHeader(src, sibling, &h, func(fields *hadoop.Fields) hadoop.SequenceHeader {
		letters, version := fields.Magic()
		if fields.Err == nil && letters != "SEQ" {
			fields.Fail(fmt.Errorf("the file starts with %q, not SEQ", letters))
		}
		return fields.SequenceHeader(version)
	})
	if err != nil || source.Transient(h.Err) {
		return nil, cmp.Or(err, h.Err)
	}
	if h.Err == nil {
		if err := f.describe(&h, serde); err != nil {
			return nil, err
		}
	}
	return blocks.Open(src, h)
}

func (f *file) describe(h *blocks.Header, serde *hive.SerDe) error {
	f.key, f.value = writableOf(f.KeyClass), writableOf(f.ValueClass)
	f.pair = &table.Field{Kind: table.Struct, Children: []*table.Field{f.key.field("key"), f.value.field("value")}}
	h.Schema, h.Marker, h.Codec, h.Unreadable, f.columns = f.pair, f.Marker, f, f.Codec.Supported(), f.pair.Number()
	h.Native = fmt.Sprintf("key: %s\nvalue: %s\n", text.Safe(f.KeyClass), text.Safe(f.ValueClass))
	h.Checksummed = f.Codec.Checksummed()
	mode := "none"
	if f.BlockCompressed {
		mode = "in blocks, keys too"
	} else if f.Codec != nil {
		mode = "each value on its own"
	}
	h.Summary = table.Summary{Version: fmt.Sprint(f.Version), Codecs: []string{f.Codec.Name()}, Metadata: f.Metadata, Facts: []layout.Fact{
		{Label: "key class", Text: f.KeyClass}, {Label: "value class", Text: f.ValueClass}, {Label: "compression", Text: mode},
	}}
	if serde.Schema != nil && !f.value.holdsRows() {
		why := "--schema reads Hive rows in Text or BytesWritable values, but this file's are " + cmp.Or(f.ValueClass, "of no class")
		if !strings.HasPrefix(f.ValueClass, "org.apache.hadoop.io.") {
			return errors.New(why) // the name may be damaged
		}
		return hive.NewOptionError(why)
	}
	hint, err := f.hint(h.End, serde)
	if serde.Schema != nil {
		f.serde, f.columns, h.Schema = serde, serde.Columns, serde.Schema
		// The key is no column, and its ID would pass for one.
		f.pair.Children[0].ID = -1
		h.Summary.Facts = append(h.Summary.Facts, layout.Fact{Label: "rows", Text: serde.Name(false)})
	}
	h.Caution(len(h.Schema.Children)-1, hint)
	return err
}

// hint says which flags would show the first values as Hive rows, if they seem to be such.
func (f *file) hint(offset int64, serde *hive.SerDe) (string, error) {
	if serde.Binary || !f.value.holdsRows() {
		return "", nil
	}
	v, err := blocks.Sample(f.source, f, f.pair, offset)
	keys, values := v.Children[0], v.Children[1].Bytes.All()
	switch {
	case len(values) == 0 || len(keys.Bytes.Data) > 0 || len(keys.Ints) > 0: // Hive leaves its keys empty
		return "", err
	case f.value.class == "BytesWritable" && hive.LooksBinary(values):
		return hive.BinaryHint, err
	case serde.Schema == nil && bytes.IndexByte(values[0], 1) >= 0:
		return "looks like Hive's text rows: add --schema 'id int, …' to split it", err
	}
	return "", err
}
