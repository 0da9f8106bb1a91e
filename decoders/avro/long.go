package avro

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"hash"
	"hash/crc32"
	"io"
	"sync/atomic"

	"strata/decoders/blocks"
	"strata/decoders/codecs"
	"strata/decoders/stream"
	"strata/internal/source"
	"strata/layout"
)

// A block that is stored in more than this is read a piece at a time. Some writers put a whole table in one.
const mostHeld, windowSize = 4 << 20, 64 << 10

// longBlock reads the records of such a block.
type longBlock struct {
	*container
	stored *storedBytes
	plain  io.Reader
	// yielded counts the plain bytes so far, and err is what ended them.
	yielded int64
	err     error
}

// storedBytes keeps a failure to read, which a codec might pass off as damage.
type storedBytes struct {
	source     *source.Source
	start, end int64
	rest       io.Reader
	failure    atomic.Pointer[error]
}

func (s *storedBytes) Read(dst []byte) (int, error) {
	n, err := s.rest.Read(dst)
	if source.Transient(err) {
		s.failure.Store(&err)
	}
	return n, err
}

func (c *container) openLong(start, end int64) *longBlock {
	rest := io.LimitReader(stream.Plain(c.source).Reader(start, false), end-start)
	l := &longBlock{container: c, stored: &storedBytes{source: c.source, start: start, end: end, rest: rest}}
	switch open := codecTable[c.codec].open; {
	case c.codec == "snappy":
		l.plain = newLongSnappy(l.stored)
	case open == nil:
		l.plain = blocks.ReadAhead(l.stored)
	default:
		if l.plain, l.err = open(bufio.NewReaderSize(l.stored, blocks.PieceSize)); l.err == nil {
			l.plain = blocks.ReadAhead(l.plain)
		}
	}
	return l
}

func (l *longBlock) Read(dst []byte) (n int, err error) {
	if l.err == nil {
		n, l.err = l.plain.Read(dst)
	}
	if l.yielded += int64(n); l.yielded > codecs.MostRatio*(l.stored.end-l.stored.start) {
		l.err = codecs.ErrTooLong
	}
	return n, l.err
}

// drain reads to the end, and returns how much was left.
func (l *longBlock) drain() (left int64, err error) {
	left, err = io.Copy(io.Discard, l)
	if failure := l.stored.failure.Load(); failure != nil {
		return left, *failure
	} else if l.codec == "deflate" {
		err = unterminated(err)
	}
	return left, l.failsAs(err)
}

// surveyed is what one pass through a long block's codec shows.
type surveyed struct {
	size   int64
	hasCRC bool
	err    error
}

type (
	surveyKey  struct{ start, end int64 }
	contentKey surveyKey
)

func (c *container) survey(start, end int64) surveyed {
	s, err := c.source.Cache.Load(surveyKey{start, end}, func() (s surveyed, _ int64, _ error) {
		l := c.openLong(start, end)
		if s.size, s.err = l.drain(); source.Transient(s.err) {
			return s, 0, s.err
		} else if snappy, is := l.plain.(*longSnappy); is {
			s.hasCRC = snappy.hasCRC
		}
		return s, 0, nil
	})
	s.err = cmp.Or(err, s.err)
	return s
}

// longContent is a long block's plain bytes, for the tree. Like those of any block, they are all sound or all damaged.
type longContent struct {
	layout.Bytes
	survey func() surveyed
}

func (c *container) longContent(start, end int64) layout.Bytes {
	content, _ := c.source.Cache.Load(contentKey{start, end}, func() (longContent, int64, error) {
		replayed := stream.Replay(c.source, func() io.Reader { return c.openLong(start, end) })
		return longContent{replayed, func() surveyed { return c.survey(start, end) }}, 2 * mostHeld, nil // about what its decoder holds
	})
	return content
}

func (l longContent) Size() (int64, error) {
	s := l.survey()
	return s.size, s.err
}

func (l longContent) Read(offset, length int64) ([]byte, error) {
	if _, err := l.Size(); err != nil {
		return nil, err
	}
	return l.Bytes.Read(offset, length)
}

// longSnappy reads a block in pieces. If those fail it decodes the block whole, which settles whether it is damaged.
type longSnappy struct {
	stored *storedBytes
	// after is what follows the pieces, once they have ended.
	pieces, after io.Reader
	sum           hash.Hash32
	yielded       int
	hasCRC        bool
	whole         *bytes.Reader
}

func newLongSnappy(stored *storedBytes) *longSnappy {
	cutter, after := codecs.NewSnappyCutter(stored)
	return &longSnappy{stored: stored, pieces: blocks.DecodeAhead(cutter.Next, codecs.Snappy), after: after, sum: crc32.NewIEEE()}
}

func (s *longSnappy) Read(dst []byte) (int, error) {
	if s.whole != nil {
		return s.whole.Read(dst)
	}
	n, err := s.pieces.Read(dst)
	if _, _ = s.sum.Write(dst[:n]); err == nil {
		s.yielded += n
		return n, nil
	} else if errors.Is(err, io.EOF) {
		if crc, failure := io.ReadAll(io.LimitReader(s.after, crcSize+1)); failure == nil && len(crc)%crcSize == 0 {
			s.hasCRC = len(crc) > 0
			return 0, cmp.Or(checkCRC(s.sum.Sum32(), crc), io.EOF)
		}
	}
	data, err := held(func(offset, length int64) ([]byte, error) {
		return (&source.Window{Source: s.stored.source}).Bytes(offset, length, 0)
	}, s.stored.start, s.stored.end)
	if err == nil {
		data, s.hasCRC, err = decodeSnappy(nil, data, codecs.Limit(data))
	}
	s.whole = bytes.NewReader(data[min(s.yielded, len(data)):])
	return 0, err
}
