package orc

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"strata/decoders/codecs"
	"strata/internal/memory"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

const codecNone, chunkHeaderSize = 0, 3

// ZLIB means raw deflate, and the block codecs have no framing of their own.
var codecTable = [...]codecs.Codec{nil, codecs.Deflate, codecs.Snappy, codecs.LZO, codecs.LZ4, codecs.Zstd, codecs.Brotli}

type compression struct{ codec, blockSize int64 }

func (c compression) codecName() string {
	if c.codec == codecNone {
		return "uncompressed"
	}
	return strings.ToLower(text.EnumName(codecNames, c.codec))
}

// chunk is a stretch of a stream that decodes on its own.
type chunk struct {
	body extent
	// original says that the body is stored as it is.
	original bool
}

type fetcher func(offset, length int64) ([]byte, error)

// plainChunkSize is how much of an uncompressed stream is taken at a time.
const plainChunkSize = 64 << 10

// chunkAt reads the header at an offset of a stream that ends at another.
// It holds (length << 1) | original, in three little-endian bytes.
func (c compression) chunkAt(fetch fetcher, offset, end int64) (chunk, error) {
	if c.codec == codecNone {
		return chunk{extent{offset, min(plainChunkSize, end-offset)}, true}, nil
	}
	if offset+chunkHeaderSize > end {
		return chunk{}, fmt.Errorf("the stream ends inside the chunk header at byte %d", offset)
	}
	header, err := fetch(offset, chunkHeaderSize)
	if err != nil {
		return chunk{}, err
	}
	word := int64(header[0]) | int64(header[1])<<8 | int64(header[2])<<16
	ch := chunk{extent{offset + chunkHeaderSize, word >> 1}, word&1 == 1}
	if ch.body.end() > end {
		return ch, table.BadHeader.Errorf("the chunk at byte %d claims %d bytes, but its stream has only %d left", offset, ch.body.length, end-ch.body.offset)
	}
	return ch, nil
}

// appendChunk appends a chunk's decoded bytes. Nothing else may refer to dst.
func (c compression) appendChunk(dst []byte, fetch fetcher, ch chunk) ([]byte, error) {
	stored, err := fetch(ch.body.offset, ch.body.length)
	if err != nil || ch.original || len(stored) == 0 {
		return append(memory.Regrow(dst, len(stored)), stored...), err
	}
	if c.codec < 0 || c.codec >= int64(len(codecTable)) {
		return dst, layout.Unsupported("codec %d is newer than strata", c.codec)
	}
	// With room to spare, the codec writes in place.
	dst = memory.Regrow(dst, int(min(c.blockSize, 16*ch.body.length))+1024)
	decoded, err := codecTable[c.codec](dst[len(dst):], stored, int(c.blockSize))
	if err != nil {
		return dst, table.BadCompression.Errorf("the chunk at byte %d does not decompress as %s: %w", ch.body.offset-chunkHeaderSize, c.codecName(), err)
	}
	return memory.Append(dst, decoded), nil
}

// readWhole decodes a footer or an index.
func (c compression) readWhole(src *source.Source, at extent) (data []byte, err error) {
	if at.length > maxMetadataSize {
		return nil, errTooLarge
	}
	stored, err := src.Once(at.offset, at.length)
	if err != nil || c.codec == codecNone {
		return stored, err
	}
	fetch := func(offset, length int64) ([]byte, error) { return stored[offset-at.offset:][:length], nil }
	for next := at.offset; next < at.end() && err == nil; {
		var ch chunk
		if ch, err = c.chunkAt(fetch, next, at.end()); err == nil {
			data, err = c.appendChunk(data, fetch, ch)
		}
		if next = ch.body.end(); len(data) > maxMetadataSize {
			err = errTooLarge
		}
	}
	if len(data) < cap(data)/2 { // most are far smaller than the room that a chunk is given
		defer memory.Free(data)
		return bytes.Clone(data), err
	}
	return data, err
}

var errTooLarge = errors.New("it passes the limit of 1 GiB for a footer or index")
