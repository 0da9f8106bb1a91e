package stream

import (
	"bytes"
	"encoding/hex"
	"errors"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/golang/snappy"
	"github.com/pierrec/lz4/v4"

	"strata/decoders/codecs"
	"strata/internal/source"
	"strata/layout"
)

// codec is one way to encode a whole file.
type codec struct {
	name string
	// A stream is recognised by its magic or, having none, by a trial. Failing that its extension decides.
	magic     *regexp.Regexp
	extension string
	open      func(in *input, from checkpoint) (io.Reader, error)
	// find lists the members, where the decoder does not report them.
	find func(layout.Span) ([]member, error)
	// fields, if set, cuts a member's header into its parts.
	fields func(header []byte) []headerField
	// member is what the format calls one, and header and trailer say what those parts of it hold.
	member, header, trailer string
	// splits is "yes" or "no", for whether Hadoop can start reading in the middle, and why.
	splits string
}

// hexMagic matches the hex digits of a file's first bytes.
func hexMagic(pattern string) *regexp.Regexp { return regexp.MustCompile("^" + pattern) }

func library(open codecs.Opener) func(*input, checkpoint) (io.Reader, error) {
	return func(in *input, _ checkpoint) (io.Reader, error) { return open(in.Reader) }
}

const (
	noDeflateSplit = "no: deflate refers back, so one task must read it all"
	noMarkerSplit  = "no: nothing marks where a block starts"
)

func allCodecs() []*codec {
	hadoop := func(name, extension string, bare codecs.Codec) *codec {
		return &codec{name: name, extension: extension, open: openHadoop(bare), fields: hadoopFields, member: "chunk", splits: noMarkerSplit,
			header: "Hadoop's own framing, 4 bytes each: the plain size if a block starts here, then this chunk's stored size."}
	}
	return []*codec{
		{name: "gzip", magic: hexMagic("1f8b08"), open: openInflate(gzipFraming), member: "member", splits: noDeflateSplit,
			header:  "gzip's magic 1f 8b, the method, flags, a time, the operating system, and perhaps the original name.",
			trailer: "The CRC-32 and the size of this member's plain bytes, lowest byte first. Both are verified."},
		{name: "zstd", magic: hexMagic("28b52ffd|^5.2a4d18"), open: library(codecs.OpenZstd), find: zstdFrames, member: "frame", splits: noMarkerSplit,
			header: "zstd's magic and frame header: the window, and perhaps the plain size.", trailer: "Part of the XXH64 of the plain bytes, which is verified."},
		{name: "bzip2", magic: hexMagic("425a683[1-9](314159265359|177245385090)"), find: bzip2Streams, member: "stream",
			open:   library(codecs.OpenBzip2),
			header: "The letters BZh and the block size in hundreds of kilobytes. What follows is not aligned to bytes.",
			splits: "yes: a task can search for the marker that starts a block"},
		{name: "xz", magic: hexMagic("fd377a585a00"), find: oneMember(12), member: "stream", splits: "no: Hadoop has no codec for xz",
			open: library(codecs.OpenXZ), header: "xz's magic, the kind of checksum, and a CRC-32 of that."},
		{name: "lz4", magic: hexMagic("04224d18|^02214c18"), find: lz4Blocks, fields: lz4Fields, member: "block", splits: "no: this is the lz4 tool's frame, which Hadoop does not read",
			open:   library(func(r io.Reader) (io.Reader, error) { return lz4.NewReader(r), nil }),
			header: "The block's stored size; 0 ends the frame. The first also has the frame's own header.", trailer: "The XXH32 of the block or, after the last, of all the plain bytes. It is verified."},
		{name: "snappy", magic: hexMagic("ff060000734e61507059"), find: oneMember(10), member: "stream", splits: "no: this is Snappy's own framing, which Hadoop does not read",
			open: library(func(r io.Reader) (io.Reader, error) { return snappy.NewReader(r), nil }), header: "The magic of Snappy's own framing."},
		{name: "lzop", magic: hexMagic("894c5a4f000d0a1a0a"), open: openLzop, fields: lzopFields, member: "block", splits: "only with an index file that lists where the blocks start",
			header: "The block's plain size, stored size and checksums. The first also has lzop's own header, and a plain size of 0 ends the file."},
		{name: "zlib", extension: ".deflate", open: openInflate(zlibFraming), member: "stream", splits: noDeflateSplit,
			header: "Says that deflate follows, with its window size and level.", trailer: "The Adler-32 of the plain bytes, which is verified."},
		hadoop("snappy", ".snappy", codecs.Snappy), hadoop("lz4", ".lz4", codecs.LZ4), hadoop("lzo", ".lzo_deflate", codecs.LZO),
	}
}

// Decompress returns the layer that undoes a file's compression, or nil if it has none.
func Decompress(src *source.Source) (*Layer, error) {
	head, err := src.Bytes(0, min(16, src.Size()))
	if err != nil {
		return nil, err
	}
	var named *Layer
	for _, c := range allCodecs() {
		l := newLayer(c, Plain(src), src.Cache)
		if c.magic != nil {
			if c.magic.MatchString(hex.EncodeToString(head)) {
				return l, nil
			}
			continue
		}
		// Text can begin like zlib, and even inflate for a few bytes.
		const convincing = 32 << 10
		switch _, err := Head(l, convincing); {
		case source.Transient(err):
			return nil, err
		case err == nil || errors.Is(err, io.EOF):
			return l, nil
		case strings.EqualFold(filepath.Ext(src.Name), c.extension) && bytes.ContainsFunc(head, func(r rune) bool { return r == 0 || r > 0x7f }):
			named = l
		}
	}
	return named, nil
}

// Name is that of the codec or character set.
func (l *Layer) Name() string { return l.name }

// Splits says whether Hadoop could share the file among tasks, and why.
func (l *Layer) Splits() string { return l.splits }

// Checksummed reports whether decoding all of the layer is sure to verify a checksum.
func (l *Layer) Checksummed() bool { return slices.Contains([]string{"gzip", "zlib", "bzip2"}, l.name) }
