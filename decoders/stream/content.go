// Package stream gives the plain bytes of a file that is compressed as a whole, or in another character set.
//
//	stored   │ header │ body │ trailer │ header │ body │ trailer │   members, frames or blocks
//	plain    │ text, which runs on across them, even within a row │
package stream

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"sort"
	"sync"
	"sync/atomic"

	"strata/internal/source"
	"strata/layout"
)

// Content is the bytes of a file, or of a layer that decodes it.
type Content interface {
	// Size and Read stop short of any damage.
	layout.Bytes
	// Reader reads on from an offset. For a glance it goes through the cache, which a scan should not.
	Reader(offset int64, glance bool) io.Reader
	// Stored is about how far into the file an offset lies that has just been read for the first time.
	Stored(offset int64) int64
}

// Plain is a file's own bytes.
func Plain(src *source.Source) Content { return plain{src} }

type plain struct{ source *source.Source }

func (p plain) Size() (int64, error)                      { return p.source.Size(), nil }
func (p plain) Read(offset, length int64) ([]byte, error) { return p.source.Bytes(offset, length) }
func (p plain) Stored(offset int64) int64                 { return offset }

func (p plain) Reader(offset int64, _ bool) io.Reader {
	return readerFunc(func(dst []byte) (int, error) {
		if dst = dst[:min(int64(len(dst)), p.source.Size()-offset)]; offset == p.source.Size() {
			return 0, io.EOF
		}
		if err := p.source.Fill(dst, offset); err != nil {
			return 0, err
		}
		offset += int64(len(dst))
		return len(dst), nil
	})
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(dst []byte) (int, error) { return f(dst) }

// Head reads the first bytes. With fewer than were asked for comes io.EOF, or the damage that ended them.
func Head(c Content, length int) ([]byte, error) { return ReadMore(c.Reader(0, false), nil, length) }

// ReadMore appends a number of bytes. With fewer comes the reader's own error.
func ReadMore(r io.Reader, data []byte, length int) (_ []byte, err error) {
	at := len(data)
	if at+length > cap(data) {
		data = append(make([]byte, 0, at+length), data...)
	}
	for data = data[:at+length]; at < len(data) && err == nil; {
		var n int
		n, err = r.Read(data[at:])
		at += n
	}
	return data[:at], err
}

// Layer is Content that is decoded from other Content.
type Layer struct {
	*codec
	below Content
	cache *source.Cache
	size  source.Lazy[int64]
	// furthest is how much of the content below has been decoded.
	furthest atomic.Int64

	mu          sync.Mutex
	checkpoints []checkpoint
	spacing     int64
	members     []member
	damage      error

	// parked is where the last glance stopped, as the next one is likely to go on from there.
	glancing sync.Mutex
	parked   *cursor
}

// checkpoint is a place that decoding can start from. state is the codec's own.
type checkpoint struct {
	stored, plain int64
	state         any
}

// A checkpoint of deflate holds its 32 KiB window, so past this many every other one is dropped.
const mostCheckpoints = 512

func newLayer(c *codec, below Content, cache *source.Cache) *Layer {
	return &Layer{codec: c, below: below, cache: cache, checkpoints: []checkpoint{{}}, spacing: blockSize}
}

// Replay lets any part be read of a stream that can be opened only at its start.
func Replay(src *source.Source, open func() io.Reader) layout.Bytes {
	return newLayer(&codec{name: "its codec", open: func(*input, checkpoint) (io.Reader, error) { return open(), nil }}, Plain(src), src.Cache)
}

func (l *Layer) wantsCheckpoint(plain int64) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return plain >= l.checkpoints[len(l.checkpoints)-1].plain+l.spacing
}

func (l *Layer) keep(c checkpoint) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if c.plain < l.checkpoints[len(l.checkpoints)-1].plain+l.spacing {
		return
	}
	if l.checkpoints = append(l.checkpoints, c); len(l.checkpoints) > mostCheckpoints {
		var kept []checkpoint
		for i := 0; i < len(l.checkpoints); i += 2 {
			kept = append(kept, l.checkpoints[i])
		}
		l.checkpoints, l.spacing = kept, 2*l.spacing
	}
}

func (l *Layer) checkpointBefore(offset int64) checkpoint {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.checkpoints[sort.Search(len(l.checkpoints), func(i int) bool { return l.checkpoints[i].plain > offset })-1]
}

// input is the stored bytes, as a decoder reads them.
type input struct {
	*bufio.Reader
	layer   *Layer
	fetched int64
}

func (in *input) offset() int64 { return in.fetched - int64(in.Buffered()) }

func (in *input) ended() bool {
	_, err := in.Peek(1)
	return errors.Is(err, io.EOF)
}

// cursor is a decoder at an offset of the plain bytes.
type cursor struct {
	decoder io.Reader
	in      *input
	at      int64
	err     error
}

func (l *Layer) start(from checkpoint) *cursor {
	in, stored := &input{layer: l, fetched: from.stored}, l.below.Reader(from.stored, false)
	in.Reader = bufio.NewReaderSize(readerFunc(func(dst []byte) (int, error) {
		n, err := stored.Read(dst)
		in.fetched += int64(n)
		return n, err
	}), 64<<10)
	c := &cursor{in: in, at: from.plain}
	c.decoder, c.err = l.open(in, from)
	return c
}

// ErrCut is the error for a stream that ends before its decoder does.
var ErrCut = errors.New("it ends early: the file was cut short, or is still being written")

func (c *cursor) Read(dst []byte) (n int, err error) {
	l := c.in.layer
	if c.err == nil {
		n, c.err = c.decoder.Read(dst)
		c.at += int64(n)
		l.furthest.Store(max(l.furthest.Load(), c.in.offset()))
	}
	switch err = c.err; {
	case err == nil || errors.Is(err, io.EOF) || source.Transient(err):
		return n, err
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = ErrCut
	}
	return n, fmt.Errorf("the text does not decode as %s: %w", l.name, err)
}

func (c *cursor) skipTo(offset int64) error {
	_, err := io.CopyN(io.Discard, c, offset-c.at)
	return err
}

// Reader implements Content.
func (l *Layer) Reader(offset int64, glance bool) io.Reader {
	var c *cursor
	return readerFunc(func(dst []byte) (int, error) {
		if glance {
			b, err := l.block(offset / blockSize)
			if err != nil || offset%blockSize >= int64(len(b.data)) {
				return 0, cmp.Or(err, b.end)
			}
			n := copy(dst, b.data[offset%blockSize:])
			offset += int64(n)
			return n, nil
		}
		if c == nil {
			c = l.start(l.checkpointBefore(offset))
			if err := c.skipTo(offset); err != nil {
				return 0, err
			}
		}
		return c.Read(dst)
	})
}

const blockSize = 2 << 20

type blockKey struct {
	layer  *Layer
	number int64
}

// block is plain bytes. If it is short, end says why.
type block struct {
	data []byte
	end  error
}

func (l *Layer) block(number int64) (block, error) {
	return l.cache.Load(blockKey{l, number}, func() (b block, _ int64, _ error) {
		l.glancing.Lock()
		defer l.glancing.Unlock()
		offset := number * blockSize
		if from := l.checkpointBefore(offset); l.parked == nil || l.parked.at > offset || l.parked.at < from.plain || l.parked.err != nil {
			l.parked = l.start(from)
		}
		if b.end = l.parked.skipTo(offset); b.end == nil {
			b.data, b.end = ReadMore(l.parked, nil, blockSize)
		}
		if source.Transient(b.end) {
			return block{}, 0, b.end
		}
		return b, int64(cap(b.data)), nil
	})
}

// Read implements Content.
func (l *Layer) Read(offset, length int64) ([]byte, error) {
	b, err := l.block(offset / blockSize)
	if from := offset % blockSize; err == nil && from+length <= int64(len(b.data)) {
		return b.data[from : from+length], nil
	}
	data, err := ReadMore(l.Reader(offset, true), nil, int(length))
	if int64(len(data)) == length {
		return data, nil
	}
	return nil, err
}

// Size implements Content. It takes one pass, which also finds the members and any damage.
func (l *Layer) Size() (int64, error) {
	return l.size.Get(func() (int64, error) {
		const beyondAnyFile = 1 << 62
		c := l.start(l.checkpointBefore(beyondAnyFile))
		err := c.skipTo(beyondAnyFile)
		if source.Transient(err) {
			return 0, err
		}
		if !errors.Is(err, io.EOF) {
			l.damage = err
		}
		return c.at, nil
	})
}

// Stored implements Content.
func (l *Layer) Stored(int64) int64 { return l.below.Stored(l.furthest.Load()) }
