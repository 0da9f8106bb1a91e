// Package codecs is the table from a compression codec to the library that undoes it.
package codecs

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"sync"

	"strata/internal/memory"

	"github.com/anchore/go-lzo"
	"github.com/andybalholm/brotli"
	"github.com/golang/snappy"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"
)

// MaxBlock is the most that any block decodes to whole.
const MaxBlock = 1 << 30

// MostRatio bounds a large block by its stored size.
const MostRatio = 1024

// Limit is the most that some stored bytes may decode to. A block is decoded whole, so this is what a bomb can cost.
func Limit(stored []byte) int { return min(max(128<<20, MostRatio*len(stored)), MaxBlock) }

const limitText = "the limit of 1 GiB, or of 128 MiB where that is over 1,024 times its stored size"

// Codec decodes src into dst's memory, which it may outgrow, and fails past limit bytes.
// A limit is only a claim, so no codec allocates much more than src could really yield.
type Codec func(dst, src []byte, limit int) ([]byte, error)

// ErrTooLong is the error for passing a limit.
var ErrTooLong = errors.New("it yields more bytes than declared, or than " + limitText)

// Exactly decodes a block whose decoded size is declared.
func (c Codec) Exactly(dst, src []byte, size int) ([]byte, error) {
	if size > Limit(src) {
		return nil, fmt.Errorf("it declares %d bytes, past %s", size, limitText)
	}
	out, err := c(dst, src, size)
	if err == nil && len(out) != size {
		err = fmt.Errorf("it yields %d bytes, not the %d declared", len(out), size)
	}
	return out, err
}

// sized returns dst's memory at a length.
func sized(dst []byte, n int) []byte { return memory.Grow(dst[:0], n)[:n] }

// Snappy decodes a bare Snappy block.
func Snappy(dst, src []byte, limit int) ([]byte, error) {
	// No element yields more than 64 bytes from 3.
	const bestRatio = 22
	size, err := snappy.DecodedLen(src)
	if err != nil {
		return nil, err
	}
	if size > min(limit, bestRatio*len(src)) {
		return nil, ErrTooLong
	}
	return snappy.Decode(sized(dst, size), src)
}

// A length byte of LZ4 or LZO adds at most 255 to a match.
const bestByteRatio = 256

// LZ4 decodes a bare LZ4 block.
func LZ4(dst, src []byte, limit int) ([]byte, error) {
	if len(src) == 1 && src[0] == 0 {
		return dst[:0], nil // the block for no bytes, which the library refuses
	}
	dst = sized(dst, min(limit, bestByteRatio*len(src)))
	n, err := lz4.UncompressBlock(src, dst)
	return dst[:max(n, 0)], err
}

// LZO decodes a bare LZO1X block.
func LZO(dst, src []byte, limit int) ([]byte, error) {
	dst = sized(dst, min(limit, bestByteRatio*len(src)))
	n, err := lzo.Decompress(src, dst)
	return dst[:max(n, 0)], err
}

// LZ4Frame decodes the framing of the lz4 tool.
func LZ4Frame(dst, src []byte, limit int) ([]byte, error) {
	return drain(dst, src, lz4.NewReader(bytes.NewReader(src)), limit)
}

var gzipReaders = sync.Pool{New: func() any { return new(gzip.Reader) }}

// Gzip decodes one or more gzip members.
func Gzip(dst, src []byte, limit int) ([]byte, error) {
	reader := gzipReaders.Get().(*gzip.Reader)
	defer gzipReaders.Put(reader)
	if err := reader.Reset(bytes.NewReader(src)); err != nil {
		return nil, err
	}
	return drain(dst, src, reader, limit)
}

// Brotli decodes a Brotli stream.
func Brotli(dst, src []byte, limit int) ([]byte, error) {
	return drain(dst, src, brotli.NewReader(bytes.NewReader(src)), limit)
}

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecoderConcurrency(0), zstd.WithDecodeAllCapLimit(true))
})

// Zstd decodes one or more Zstandard frames.
func Zstd(dst, src []byte, limit int) ([]byte, error) {
	decoder, err := zstdDecoder()
	if err != nil {
		return nil, err
	}
	// The decoder takes its fast path only with this much room to spare.
	const slack = 64
	room := firstRoom(dst, src, limit)
	if size, stated := ZstdSize(src); stated && size >= 0 && size <= trustedSize {
		room = min(limit, int(size)+1)
	}
	for ; ; room = min(limit, 4*room) {
		dst = sized(dst, room+slack)
		out, err := decoder.DecodeAll(src, dst[:0])
		switch tooSmall := errors.Is(err, zstd.ErrDecoderSizeExceeded); {
		case tooSmall && room < limit:
		case tooSmall || len(out) > limit:
			return nil, ErrTooLong
		default:
			return out, err
		}
	}
}

// trustedSize is how much is allocated on a claim alone. Beyond it, buffers grow as bytes arrive.
const trustedSize = 16 << 20

func firstRoom(dst, src []byte, limit int) int {
	return min(limit, max(cap(dst)-bytes.MinRead, 8*len(src), 1024))
}

// drain also returns what it got before an error.
func drain(dst, src []byte, reader io.Reader, limit int) ([]byte, error) {
	out := bytes.NewBuffer(sized(dst, firstRoom(dst, src, limit)+bytes.MinRead)[:0])
	if _, err := out.ReadFrom(io.LimitReader(reader, int64(limit)+1)); err != nil {
		return out.Bytes(), err
	}
	if out.Len() > limit {
		return nil, ErrTooLong
	}
	return out.Bytes(), nil
}

var flateReaders = sync.Pool{New: func() any { return flate.NewReader(nil) }}

// Deflate decodes a raw deflate stream, and ignores whatever follows its end.
func Deflate(dst, src []byte, limit int) ([]byte, error) {
	reader := flateReaders.Get().(io.ReadCloser)
	defer flateReaders.Put(reader)
	if err := reader.(flate.Resetter).Reset(bytes.NewReader(src), nil); err != nil {
		return nil, err
	}
	return drain(dst, src, reader, limit)
}

// SizePrefix is how much of a block SnappySize and ZstdSize need.
const SizePrefix = zstd.HeaderMaxSize

// SnappySize returns the decoded size that a Snappy block states.
func SnappySize(prefix []byte) (size int64, stated bool) {
	n, err := snappy.DecodedLen(prefix)
	return int64(n), err == nil
}

// ZstdSize returns the decoded size of a Zstandard frame, if it states one.
func ZstdSize(prefix []byte) (size int64, stated bool) {
	var header zstd.Header
	err := header.Decode(prefix)
	return int64(header.FrameContentSize), err == nil && header.HasFCS
}

var zlibReaders sync.Pool

// Zlib decodes a deflate stream with its header and Adler-32.
func Zlib(dst, src []byte, limit int) (out []byte, err error) {
	reader, pooled := zlibReaders.Get().(io.ReadCloser)
	if pooled {
		err = reader.(zlib.Resetter).Reset(bytes.NewReader(src), nil)
	} else {
		reader, err = zlib.NewReader(bytes.NewReader(src))
	}
	if err != nil {
		return nil, err
	}
	defer zlibReaders.Put(reader)
	return drain(dst, src, reader, limit)
}

// Bzip2 decodes one or more bzip2 streams.
func Bzip2(dst, src []byte, limit int) ([]byte, error) {
	return drain(dst, src, bzip2.NewReader(bytes.NewReader(src)), limit)
}

// XZ decodes an xz stream.
func XZ(dst, src []byte, limit int) ([]byte, error) {
	reader, err := xz.NewReader(bytes.NewReader(src))
	if err != nil {
		return nil, err
	}
	return drain(dst, src, reader, limit)
}
