// Package orc reads Apache ORC.
//
//	ORC
//	stripe 0     index   for each column: a row index, perhaps bloom filters
//	             data    for each column: streams such as PRESENT, DATA and LENGTH
//	             footer  the streams' kinds and lengths, and each column's encoding
//	stripe 1     …
//	metadata     statistics of each stripe
//	footer       the types, where the stripes lie, statistics of the file
//	postscript   the codec, and the lengths of the two above; never compressed
//	1 byte       the postscript's length
//
// With a codec, every stream and footer is a series of chunks, each after a three-byte header.
// Runs and values straddle chunks freely, so readers see one continuous stream.
//
// Files named tree_*.go turn the file into nodes. They use the scanners and conversions of the bulk reader.
package orc

import (
	"bytes"
	_ "embed" // for the glossary

	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

const magic = "ORC"

//go:embed glossary.txt
var glossary string

// Format describes ORC.
var Format = table.Format{
	ID: "orc", Name: "ORC", Unit: "stripe", StoredAs: "ORC", ByPosition: "orc.force.positional.evolution",
	Splittable: "yes: the footer says where each stripe starts", Glossary: layout.Glossary{glossary}, Page: "row group",
	Settings: settings, Evolution: evolution,
	ShortNames: map[string]string{"DIRECT": "direct", "DIRECT_V2": "direct", "DICTIONARY": "dict", "DICTIONARY_V2": "dict"},
}

// HasMagic reports whether the postscript, or else the header, marks a file as ORC.
func HasMagic(head, tail []byte) bool {
	script, err := parsePostscript(tail, int64(len(tail)))
	return err == nil && script.hasMagic || bytes.HasPrefix(head, []byte(magic))
}

type file struct {
	source *source.Source
	root   *layout.Node

	// script is the postscript, unless scriptErr says why there is none.
	script    postscript
	scriptErr error
	// damage is set if an earlier tail stands in for the last, or the stripes were searched for.
	damage error

	lazyFooter      source.Lazy[*footer]
	lazyStripeStats source.Lazy[[][]byte]
}

// Open reads the postscript. Everything else waits until it is needed.
func Open(src *source.Source) (table.File, error) {
	tail, err := src.Tail()
	if err != nil {
		return nil, err
	}
	f := &file{source: src, root: layout.NewRoot(src)}
	if f.script, err = parsePostscript(tail, src.Size()); err == nil {
		err = f.script.fits()
	}
	if err != nil {
		f.scriptErr = &layout.Fault{Offset: max(src.Size()-1, 0), Err: err}
		err = f.findEarlierTail()
	}
	f.describeRoot()
	return f, err
}

func (f *file) Format() *table.Format { return &Format }

func (f *file) Root() *layout.Node { return f.root }

func (f *file) Schema() (*table.Field, error) {
	ft, err := f.footer()
	if err != nil {
		return nil, err
	}
	return ft.schema, nil
}

// fault places an error in the stream or footer that holds a file offset.
func (f *file) fault(offset int64, err error) error {
	return layout.FaultAt(f.root, offset, err, kindStream, kindFooter)
}
