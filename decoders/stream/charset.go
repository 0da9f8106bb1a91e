package stream

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"

	"strata/internal/source"
)

// Transcode returns the layer that turns text in a character set into UTF-8; nil if it is that already.
func Transcode(below Content, cache *source.Cache, charset string) (*Layer, error) {
	encoding, err := htmlindex.Get(charset)
	if err != nil {
		return nil, fmt.Errorf("no character set is called %q; try windows-1252, latin1, utf-16le or shift_jis", charset)
	}
	name, err := htmlindex.Name(encoding)
	if err != nil || name == "utf-8" {
		return nil, err
	}
	own, _ := encoding.NewEncoder().Bytes(replacement) // few character sets have one
	return newLayer(&codec{name: name, open: library(func(r io.Reader) (io.Reader, error) {
		return transform.NewReader(r, strict{encoding.NewDecoder(), own}), nil
	})}, below, cache), nil
}

var replacement = []byte(string(utf8.RuneError))

// strict fails where the library would put U+FFFD for bytes that mean nothing.
type strict struct {
	transform.Transformer
	// own is how the character set spells a U+FFFD that is meant.
	own []byte
}

func (s strict) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = s.Transformer.Transform(dst, src, atEOF)
	if made := bytes.Count(dst[:written], replacement); made > 0 && (len(s.own) == 0 || made > bytes.Count(src[:read], s.own)) {
		return bytes.Index(dst, replacement), read, errors.New("some bytes are no character of it; name the right set with --encoding")
	}
	return written, read, err
}
