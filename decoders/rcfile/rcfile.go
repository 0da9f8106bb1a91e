// Package rcfile reads Hive's RCFile, which cuts a table into row groups and each of those into columns.
//
//	header      RCF 01, codec, metadata, marker (or a SequenceFile's header)
//	row group   an optional sync, three lengths, the key, then each column's cells end to end
//	key         the number of rows; for each column its stored and plain size, and each cell's length
//
// With a codec, the key and each column are separate streams. Nothing records names, types or the SerDe.
package rcfile

import (
	"bytes"
	_ "embed" // for the glossary
	"fmt"
	"slices"
	"strconv"

	"strata/decoders/blocks"
	"strata/decoders/hadoop"
	"strata/decoders/hive"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

//go:embed glossary.txt
var glossary string

// Format describes RCFile.
var Format = table.Format{ID: "rcfile", Name: "RCFile", Unit: "row group", StoredAs: "RCFILE", TakesSchema: true,
	Splittable: "yes: a task can search for the next sync marker", Glossary: layout.Glossary{glossary, blocks.Glossary, hive.Glossary}}

const (
	oldKeyClass    = "org.apache.hadoop.hive.ql.io.RCFile$KeyBuffer"
	columnCountKey = "hive.io.rcfile.column.number"
	maxColumns     = 1 << 20
)

// HasMagic reports whether a file starts with either of the two headers.
func HasMagic(head, _ []byte) bool {
	return bytes.HasPrefix(head, []byte("RCF\x01")) || bytes.HasPrefix(head, []byte("SEQ")) && len(head) > 5 && bytes.HasPrefix(head[5:], []byte(oldKeyClass))
}

type file struct {
	hadoop.SequenceHeader
	source *source.Source
	serde  *hive.SerDe
	// stored is the number of columns in the file, which the schema need not agree with.
	stored int
}

func parseHeader(fields *hadoop.Fields) (h hadoop.SequenceHeader) {
	switch letters, version := fields.Magic(); {
	case letters == "SEQ":
		return fields.SequenceHeader(version)
	case fields.Err == nil && (letters != "RCF" || version != 1):
		fields.Fail(fmt.Errorf("the file starts with %q and version %d, not RCF and 1", letters, version))
	}
	if h.Version = 1; fields.Number("compressed", 1, "%s, where 1 says that keys and columns are compressed.") != 0 {
		h.Codec = fields.Codec()
	}
	h.Metadata, h.Marker = fields.Metadata(), fields.Marker()
	return h
}

// Open reads the header, and looks at the first cells unless they are known to be binary. sibling, if not
// nil, is a file to read the header of instead.
func Open(src, sibling *source.Source, serde *hive.SerDe) (_ table.File, err error) {
	f, h := &file{source: src, serde: serde}, blocks.Header{Format: &Format}
	if f.SequenceHeader, err = hadoop.ReadHeader(src, sibling, &h, parseHeader); err != nil {
		return nil, err
	}
	if h.Err == nil {
		h.Err = f.describe(&h)
	}
	if source.Transient(h.Err) {
		return nil, h.Err
	}
	return blocks.Open(src, h)
}

// stringColumns is the schema that is used where there is none.
func stringColumns(count int) *table.Field {
	schema := &table.Field{Kind: table.Struct}
	for i := range count {
		schema.Children = append(schema.Children, &table.Field{Name: "_col" + strconv.Itoa(i), Kind: table.String, Nullable: true})
	}
	return schema
}

func (f *file) describe(h *blocks.Header) (err error) {
	at := slices.IndexFunc(f.Metadata, func(p table.Property) bool { return p.Key == columnCountKey })
	if at < 0 {
		return fmt.Errorf("the header's metadata lacks %s", columnCountKey)
	}
	if f.stored, err = strconv.Atoi(f.Metadata[at].Value); err != nil || f.stored < 0 || f.stored > maxColumns {
		return fmt.Errorf("%s is %q, not a number up to the limit of %d", columnCountKey, f.Metadata[at].Value, maxColumns)
	}
	h.Summary = table.Summary{Version: "1", Codecs: []string{f.Codec.Name()}, Metadata: f.Metadata}
	if f.KeyClass != "" {
		h.Summary.Version = "0, with a SequenceFile's header"
	}
	if f.serde.Schema == nil {
		f.serde.Use(stringColumns(f.stored))
	} else if h.Summary.Facts = []layout.Fact{{Label: "cells", Text: f.serde.Name(true)}}; len(f.serde.Schema.Children) != f.stored {
		h.Summary.Notes = []string{fmt.Sprintf("the schema has %d columns, and the file %d", len(f.serde.Schema.Children), f.stored)}
	}
	h.Schema, h.Marker, h.Codec, h.Unreadable = f.serde.Schema, f.Marker, f, f.Codec.Supported()
	h.Checksummed = f.Codec.Checksummed()
	h.Native = fmt.Sprintf("%s = %d\n", columnCountKey, f.stored)
	return f.hint(h)
}

// hint looks at the first row group's first few columns for signs of LazyBinary.
func (f *file) hint(h *blocks.Header) error {
	const mostColumns = 4
	if f.serde.Binary {
		return nil
	}
	plain, err := hive.NewSerDe(hive.Options{})
	if err != nil {
		return err
	}
	// One column more each time, so that no more is read than it takes.
	for i := 0; i < min(f.stored, mostColumns, len(h.Schema.Children)) && err == nil; i++ {
		plain.Use(stringColumns(i + 1))
		var v *table.Vector
		if v, err = blocks.Sample(f.source, &file{f.SequenceHeader, f.source, plain, f.stored}, plain.Schema, h.End); hive.LooksBinary(v.Children[i].Bytes.All()) {
			h.Caution(i, hive.BinaryHint)
			break
		}
	}
	return err
}
