package hadoop

import (
	"fmt"
	"strings"

	"github.com/klauspost/compress/zstd"

	"strata/decoders/blocks"
	"strata/decoders/codecs"
	"strata/decoders/record"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// Codec is one of Hadoop's codec classes. A nil one stands for no compression.
type Codec struct {
	name string
	// whole decodes a stream. bare is set instead where that is blocks in Hadoop's own framing.
	whole, bare codecs.Codec
}

// codecOf finds a codec by its class name. One that is unknown fails when it is used.
func codecOf(class string) *Codec {
	switch class[strings.LastIndex(class, ".")+1:] {
	case "DefaultCodec", "DeflateCodec":
		return &Codec{name: "zlib", whole: codecs.Zlib}
	case "GzipCodec":
		return &Codec{name: "gzip", whole: codecs.Gzip}
	case "BZip2Codec":
		return &Codec{name: "bzip2", whole: codecs.Bzip2}
	case "ZStandardCodec":
		return &Codec{name: "zstd", whole: codecs.Zstd}
	case "SnappyCodec":
		return &Codec{name: "snappy", bare: codecs.Snappy}
	case "Lz4Codec":
		return &Codec{name: "lz4", bare: codecs.LZ4}
	case "LzoCodec":
		return &Codec{name: "lzo", bare: codecs.LZO}
	}
	return &Codec{name: class}
}

// Name is the codec's short name.
func (c *Codec) Name() string {
	if c == nil {
		return "uncompressed"
	}
	return c.name
}

// Checksummed reports whether every stream of the codec has a checksum.
func (c *Codec) Checksummed() bool {
	return c != nil && (c.name == "zlib" || c.name == "gzip" || c.name == "bzip2")
}

// Supported says why the codec cannot be used, if it cannot.
func (c *Codec) Supported() error {
	if c != nil && c.whole == nil && c.bare == nil {
		return layout.Unsupported("codec %s is not supported", c.name)
	}
	return nil
}

// Decode returns a stream's bytes: stored itself if there is no codec, or else *scratch.
func (c *Codec) Decode(stored []byte, scratch *[]byte) (_ []byte, err error) {
	switch {
	case c == nil || len(stored) == 0:
		return stored, nil
	case c.whole != nil:
		*scratch, err = c.whole(*scratch, stored, codecs.Limit(stored))
	case c.bare != nil:
		*scratch, err = codecs.WalkHadoopBlocks(c.bare, *scratch, stored, codecs.MaxBlock, nil)
	default:
		return nil, c.Supported()
	}
	if err != nil {
		return nil, table.BadCompression.Errorf("a stream does not decompress as %s: %w", c.name, err)
	}
	return *scratch, nil
}

// Compress moves a node's content into a decoded space, and gives it its stream's framing in the file instead.
func (c *Codec) Compress(n *layout.Node, src *source.Source) {
	if c == nil || n.Span.Bits() == 0 {
		return
	}
	blocks.Compress(n, src, c.name, func() ([]byte, error) {
		stored, err := n.Span.Load()
		if err != nil {
			return nil, err
		}
		return c.Decode(stored.Data, new([]byte))
	})
	n.Fill = func(t *layout.Tile) error {
		stored, err := t.Span().Load()
		if err != nil {
			return err
		}
		body := func(from, to int) {
			t.Add(&layout.Node{Name: "body", Kind: layout.KindCompressed, Span: stored.Span(from, to), Summary: c.name, Term: n.Term, Explain: n.Explain})
		}
		if c.bare != nil {
			return c.claimBlocks(t, stored, body)
		}
		body(c.claimEnds(t, stored))
		return c.Supported()
	}
}

func (c *Codec) claimBlocks(t *layout.Tile, stored layout.Buffer, body func(from, to int)) error {
	size := func(name string, at int, says string) {
		data := stored.Slice(at, at+4)
		n := table.BigInt(data.Data)
		t.Add(record.Field(name, data, n.String(), fmt.Sprintf(says, n, c.name), record.BigEndian))
	}
	_, err := codecs.WalkHadoopBlocks(c.bare, nil, stored.Data, codecs.MaxBlock, func(chunk codecs.HadoopChunk) {
		if chunk.Plain >= 0 {
			size("plain_size", chunk.Plain, "Hadoop's own framing: chunks follow until they have yielded %d bytes, as bare %s has no framing.")
		}
		if chunk.End > chunk.Body {
			size("stored_size", chunk.Body-4, "The next %d bytes are one bare %s block.")
			body(chunk.Body, chunk.End)
		}
	})
	return err
}

type framePart struct {
	name string
	size int
	says string
}

// claimEnds claims the header and trailer of a standard stream, and returns what lies between them.
func (c *Codec) claimEnds(t *layout.Tile, stored layout.Buffer) (from, to int) {
	var head framePart
	var tail []framePart
	switch c.name {
	case "zlib":
		head = framePart{"zlib_header", 2, "Says that deflate follows, with its window size and level."}
		tail = []framePart{{"adler32", 4, "The Adler-32 of the decompressed bytes, which is verified."}}
	case "gzip":
		head = framePart{"gzip_header", 10, "gzip's magic 1f 8b, the method, flags, a time and the operating system."}
		tail = []framePart{{"plain_size", 4, "The decompressed size, lowest byte first."}, {"crc32", 4, "The CRC-32 of the decompressed bytes, which is verified."}}
	case "bzip2":
		head = framePart{"bzip2_header", 4, "The letters BZh and the block size in hundreds of kilobytes. What follows is not aligned to bytes."}
	case "zstd":
		var frame zstd.Header
		if frame.Decode(stored.Data) == nil {
			if head = (framePart{"zstd_header", frame.HeaderSize, "zstd's magic and frame header: the window, and perhaps the decompressed size."}); frame.HasCheckSum {
				tail = []framePart{{"checksum", 4, "Part of the XXH64 of the decompressed bytes, which is verified."}}
			}
		}
	}
	claim := func(part framePart, at int) {
		data := stored.Slice(at, at+part.size)
		t.Add(record.Field(part.name, data, table.Quote(fmt.Sprintf("% x", data.Data)), part.says, nil))
	}
	if to = len(stored.Data); head.size > 0 && head.size+4*len(tail) <= to {
		claim(head, 0)
		for _, part := range tail {
			to -= part.size
			claim(part, to)
		}
		from = head.size
	}
	return from, to
}
