package codecs

import (
	"bufio"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"io"

	"github.com/golang/snappy"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// Opener is a codec for more bytes than should be held at once. Its reader needs no closing.
type Opener func(io.Reader) (io.Reader, error)

// OpenDeflate opens a raw deflate stream.
func OpenDeflate(r io.Reader) (io.Reader, error) { return flate.NewReader(r), nil }

// OpenZstd opens one or more Zstandard frames.
func OpenZstd(r io.Reader) (io.Reader, error) {
	// With a concurrency of 1 the decoder starts no goroutine.
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(256<<20))
}

// OpenBzip2 opens one or more bzip2 streams.
func OpenBzip2(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }

// OpenXZ opens an xz stream.
func OpenXZ(r io.Reader) (io.Reader, error) { return xz.NewReader(r) }

// SnappyCutter cuts a bare Snappy block, which libraries decode only whole, into small ones.
//
// The usual compressors start afresh every 64 KiB. The format does not promise that, so a block is
// not shown to be damaged if it cannot be cut, or if a piece of it fails.
type SnappyCutter struct {
	in *bufio.Reader
	// left counts the plain bytes still to come, once the block's length has been read.
	left    uint64
	started bool
}

const snappyPiece = 4 * 64 << 10

var errUncut = errors.New("the block does not start afresh every 64 KiB")

// NewSnappyCutter takes the block from a reader, which is left just after it.
func NewSnappyCutter(r io.Reader) (*SnappyCutter, io.Reader) {
	in := bufio.NewReaderSize(r, 2*snappyPiece)
	return &SnappyCutter{in: in}, in
}

// Next puts the next piece in dst's memory, or returns io.EOF.
func (c *SnappyCutter) Next(dst []byte) (_ []byte, err error) {
	if !c.started {
		if c.left, err = binary.ReadUvarint(c.in); err != nil {
			return nil, errUncut
		}
		c.started = true
	}
	plain := int(min(c.left, snappyPiece))
	if plain == 0 {
		return nil, io.EOF
	}
	src, _ := c.in.Peek(snappy.MaxEncodedLen(snappyPiece)) // it is short at the end
	stored, yielded := measureSnappy(src, plain)
	if yielded != plain || stored > len(src) {
		return nil, errUncut
	}
	dst, c.left = append(binary.AppendUvarint(sized(dst, stored+binary.MaxVarintLen32)[:0], uint64(plain)), src[:stored]...), c.left-uint64(plain)
	_, err = c.in.Discard(stored)
	return dst, err
}

// snappyElements has, for each tag, an element's size and how much it yields. Both are 0 for a literal whose length follows.
var snappyElements = func() (elements [256]struct{ stored, plain uint8 }) {
	for tag := range elements {
		switch e, high := &elements[tag], uint8(tag>>2); {
		case tag&3 == 1:
			e.stored, e.plain = 2, 4+high&7
		case tag&3 > 1:
			e.stored, e.plain = uint8(2*(tag&3)-1), high+1
		case high < 60:
			e.stored, e.plain = high+2, high+1
		}
	}
	return elements
}()

// measureSnappy steps over elements until they yield enough.
func measureSnappy(src []byte, enough int) (stored, plain int) {
	for plain < enough && uint(stored) < uint(len(src)) {
		tag := src[stored]
		if e := &snappyElements[tag]; e.stored > 0 {
			stored, plain = stored+int(e.stored), plain+int(e.plain)
			continue
		}
		var field [4]byte
		width := int(tag>>2) - 59
		copy(field[:width], src[stored+1:])
		length := int(min(binary.LittleEndian.Uint32(field[:]), snappyPiece)) + 1
		stored, plain = stored+1+width+length, plain+length
	}
	return stored, plain
}
