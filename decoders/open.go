// Package decoders opens a file with the reader that its bytes call for.
package decoders

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"

	"strata/decoders/avro"
	"strata/decoders/hive"
	"strata/decoders/orc"
	"strata/decoders/parquet"
	"strata/decoders/rcfile"
	"strata/decoders/seqfile"
	"strata/decoders/textfile"
	"strata/internal/source"
	"strata/internal/table"
)

type reader struct {
	format *table.Format
	// matches gets the file's tail, first with no head, as that saves a read.
	matches func(head, tail []byte) bool
	// open takes the header of sibling instead of the file's own, if that is not nil.
	open func(src, sibling *source.Source, o Options) (table.File, error)
}

var readers = []reader{
	{&parquet.Format, parquet.HasMagic, func(src, sibling *source.Source, o Options) (table.File, error) {
		open := func(src *source.Source) (table.File, error) { return parquet.Open(src, o.Keys) }
		return readFromTheEnd(open, parquet.Borrow)(src, sibling, o)
	}},
	{&orc.Format, orc.HasMagic, readFromTheEnd(orc.Open, orc.Borrow)},
	{&avro.Format, avro.HasMagic, func(src, sibling *source.Source, o Options) (table.File, error) {
		return avro.Open(src, sibling, o.ReaderSchema)
	}},
	// An old RCFile starts like a SequenceFile, so it comes first.
	{&rcfile.Format, rcfile.HasMagic, withSerDe(rcfile.Open)},
	{&seqfile.Format, seqfile.HasMagic, withSerDe(seqfile.Open)},
	textReader(&textfile.Delimited), textReader(&textfile.JSONLines), textReader(&textfile.JSON), textReader(&textfile.XML),
}

// textReader reads one format of text, or for nil whichever the text suggests. None has a magic.
func textReader(format *table.Format) reader {
	return reader{format, func(_, _ []byte) bool { return false }, func(src, _ *source.Source, o Options) (table.File, error) {
		return withSerDe(func(src, _ *source.Source, serde *hive.SerDe) (table.File, error) {
			return textfile.Open(src, format, serde, o.Text)
		})(src, nil, o)
	}}
}

type opener = func(src, sibling *source.Source, o Options) (table.File, error)

func readFromTheEnd(open func(*source.Source) (table.File, error), borrow func(*source.Source, table.File) (table.File, error)) opener {
	return func(src, sibling *source.Source, _ Options) (table.File, error) {
		if sibling == nil {
			return open(src)
		}
		lender, err := open(sibling)
		if err != nil {
			return nil, err
		}
		return borrow(src, lender)
	}
}

func withSerDe(open func(src, sibling *source.Source, serde *hive.SerDe) (table.File, error)) opener {
	return func(src, sibling *source.Source, o Options) (table.File, error) {
		serde, err := hive.NewSerDe(o.Hive)
		if err != nil {
			return nil, err
		}
		return open(src, sibling, serde)
	}
}

// Options are what a user can say about a file that its bytes do not.
type Options struct {
	// Format is the ID of a format, to skip recognition.
	Format string
	// Hive is for formats that do not carry their schema. The others ignore it.
	Hive hive.Options
	Text textfile.Options
	// ReaderSchema is an Avro schema to resolve an Avro file's rows against.
	ReaderSchema []byte
	Keys         table.Keys
	// Sibling is a sound file, whose schema stands in for one that is lost.
	Sibling *source.Source
}

// IsMisuse reports whether an error of Open is about its options rather than the file.
func IsMisuse(err error) bool {
	return errors.Is(err, errMisuse) || errors.As(err, new(*hive.OptionError))
}

var errMisuse = errors.New("wrong option")

// Formats lists the IDs of the formats.
func Formats() (ids []string) {
	for _, r := range readers {
		ids = append(ids, r.format.ID)
	}
	return ids
}

// Open recognises a file by its bytes, never by its name.
func Open(src *source.Source, options Options) (table.File, error) {
	file, err := openAlone(src, options)
	if options.Sibling == nil || err != nil {
		return file, err
	}
	return borrow(src, file, options)
}

func openAlone(src *source.Source, options Options) (table.File, error) {
	if options.Format != "" {
		for _, r := range readers {
			if strings.EqualFold(r.format.ID, options.Format) {
				return r.apply(src, options)
			}
		}
		return nil, fmt.Errorf("%w: no format is called %q; strata reads %s", errMisuse, options.Format, strings.Join(Formats(), ", "))
	}
	if src.Size() == 0 {
		return newEmptyFile(src, &unknownFormat), nil
	}
	tail, err := src.Tail()
	if err != nil {
		return nil, err
	}
	if r := recognise(nil, tail); r != nil && !isText(tail) {
		return r.apply(src, options)
	}
	const headSize = 512
	head, err := src.Bytes(0, min(headSize, src.Size()))
	if err != nil {
		return nil, err
	}
	if r := recognise(head, tail); r != nil && !isText(head) {
		return r.apply(src, options)
	}
	if why := cmp.Or(neighbour(head), errorPage(head, tail, src.Size())); why != nil {
		return newUnknownFile(src, why), nil
	}
	anyText := textReader(nil)
	file, err := anyText.apply(src, options)
	if wrapped, ok := errors.AsType[*textfile.Wrapped](err); ok {
		return newUnknownFile(src, nameWrapped(wrapped)), nil
	} else if errors.Is(err, textfile.ErrNotText) {
		return newUnknownFile(src, unrecognised(head)), nil
	} else if errors.Is(err, textfile.ErrBinarySerDe) {
		return newUnknownFile(src, table.UnknownFormat.Errorf(
			"LazyBinary is for SequenceFile and RCFile, and this starts like neither: it is a text file, or has lost its start")), nil
	}
	return file, err
}

// isText keeps a magic from claiming text that happens to have it, such as a first column called ORCID or PARENT.
func isText(data []byte) bool {
	const longestMagic = 4
	return len(data) > longestMagic && !bytes.ContainsFunc(data, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\r\x01\x02\x03", r) })
}

func (r *reader) apply(src *source.Source, options Options) (table.File, error) {
	if options.ReaderSchema != nil && r.format != &avro.Format {
		return nil, fmt.Errorf("%w: a reader's schema is only for Avro files", errMisuse)
	}
	if src.Size() == 0 {
		return newEmptyFile(src, r.format), nil
	}
	return r.open(src, nil, options)
}

func recognise(head, tail []byte) *reader {
	for i := range readers {
		if readers[i].matches(head, tail) {
			return &readers[i]
		}
	}
	return nil
}
