// Package decoders opens a file with the reader that its bytes call for.
package decoders

import (
	"errors"
	"fmt"
	"strings"

	"strata/decoders/orc"
	"strata/decoders/parquet"
	"strata/internal/source"
	"strata/internal/table"
)

type reader struct {
	format *table.Format
	// matches gets the file's tail, first with no head, as that saves a read.
	matches func(head, tail []byte) bool
	open    func(*source.Source) (table.File, error)
}

var readers = []reader{
	{&parquet.Format, parquet.HasMagic, parquet.Open},
	{&orc.Format, orc.HasMagic, orc.Open},
}

// Options are what a user can say about a file that its bytes do not.
type Options struct {
	// Format is the ID of a format, to skip recognition.
	Format string
}

// ErrUnknownFormat is wrapped by the error for an Options.Format that names no format.
var ErrUnknownFormat = errors.New("unknown format")

// Formats lists the IDs of the formats.
func Formats() (ids []string) {
	for _, r := range readers {
		ids = append(ids, r.format.ID)
	}
	return ids
}

// Open recognises a file by its bytes, never by its name.
func Open(src *source.Source, options Options) (table.File, error) {
	if options.Format != "" {
		for _, r := range readers {
			if strings.EqualFold(r.format.ID, options.Format) {
				return r.openUnlessEmpty(src)
			}
		}
		return nil, fmt.Errorf("%w %q; strata reads %s", ErrUnknownFormat, options.Format, strings.Join(Formats(), ", "))
	}
	if src.Size() == 0 {
		return newEmptyFile(src, &unknownFormat), nil
	}
	tail, err := src.Tail()
	if err != nil {
		return nil, err
	}
	if r := recognise(nil, tail); r != nil {
		return r.open(src)
	}
	const headSize = 512
	head, err := src.Bytes(0, min(headSize, src.Size()))
	if err != nil {
		return nil, err
	}
	if r := recognise(head, tail); r != nil {
		return r.open(src)
	}
	return nil, foreign(head)
}

func (r *reader) openUnlessEmpty(src *source.Source) (table.File, error) {
	if src.Size() == 0 {
		return newEmptyFile(src, r.format), nil
	}
	return r.open(src)
}

func recognise(head, tail []byte) *reader {
	for i := range readers {
		if readers[i].matches(head, tail) {
			return &readers[i]
		}
	}
	return nil
}
