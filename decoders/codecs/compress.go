package codecs

import (
	"bytes"
	"cmp"
	"io"
	"sync"

	"github.com/andybalholm/brotli"
	"github.com/golang/snappy"
	"github.com/klauspost/compress/flate"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Compressor is a codec both ways, for estimates.
type Compressor struct {
	Name string
	// Compress may use dst's memory.
	Compress   func(dst, src []byte) []byte
	Decompress Codec
}

// Usual are the codecs that every engine reads.
func Usual() []Compressor {
	return []Compressor{{"snappy", func(dst, src []byte) []byte { return snappy.Encode(dst[:cap(dst)], src) }, Snappy},
		{"gzip", compressFlate, Deflate}, {"zstd", compressZstd, Zstd}, {"lz4", compressLZ4, LZ4}}
}

// Named gives the usual name for what a format calls a codec.
func Named(name string) string {
	return cmp.Or(map[string]string{"zlib": "gzip", "deflate": "gzip", "zstandard": "zstd", "lz4_raw": "lz4"}[name], name)
}

// Like returns a codec by any format's name for it, or one that compresses about as well.
func Like(name string) Compressor {
	switch usual := Usual(); Named(name) {
	case "", "uncompressed":
		return Compressor{"uncompressed", func(_, src []byte) []byte { return bytes.Clone(src) }, nil}
	case "snappy":
		return usual[0]
	case "zstd":
		return usual[2]
	case "lz4", "lzo":
		return usual[3]
	case "brotli":
		return Compressor{name, func(dst, src []byte) []byte {
			w, out := brotliWriters.Get().(*brotli.Writer), bytes.NewBuffer(dst[:0])
			defer brotliWriters.Put(w)
			w.Reset(out)
			return through(w, out, src)
		}, Brotli}
	default:
		return usual[1]
	}
}

var brotliWriters = sync.Pool{New: func() any { return brotli.NewWriter(nil) }}

func through(w io.WriteCloser, out *bytes.Buffer, src []byte) []byte {
	_, _ = w.Write(src) // memory takes it all
	_ = w.Close()
	return out.Bytes()
}

var flateWriters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, 7) // the nearest to zlib's default
	return w
}}

func compressFlate(dst, src []byte) []byte {
	w, out := flateWriters.Get().(*flate.Writer), bytes.NewBuffer(dst[:0])
	defer flateWriters.Put(w)
	w.Reset(out)
	return through(w, out, src)
}

var zstdEncoder = sync.OnceValue(func() *zstd.Encoder {
	e, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedDefault), zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true), zstd.WithWindowSize(1<<20))
	return e
})

func compressZstd(dst, src []byte) []byte { return zstdEncoder().EncodeAll(src, dst[:0]) }

func compressLZ4(dst, src []byte) []byte {
	dst = sized(dst, lz4.CompressBlockBound(len(src)))
	n, _ := lz4.CompressBlock(src, dst, nil) // there is room for the worst case
	return dst[:n]
}
