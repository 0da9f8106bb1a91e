// Package source reads byte ranges of a file, counts what it reads, and caches it within a budget.
package source

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/bits"
	"sync"
	"sync/atomic"

	"strata/internal/memory"

	"golang.org/x/sync/errgroup"
)

const (
	// Small reads are rounded out to blocks, since a header's neighbours are usually wanted next.
	blockSize = 16 << 10
	// The tail is where columnar formats keep their metadata; this much holds most of them whole.
	tailSize = 64 << 10

	cacheBudget = 48 << 20
)

// Source is a read-only file. It is safe for concurrent use.
type Source struct {
	// Name is for people. Location opens the file again, and may hold secrets; it is empty for a pipe.
	Name, Location string
	Cache          *Cache
	// BlockSize is that of the blocks that the file is spread over machines in, or 0.
	BlockSize int64

	reader io.ReaderAt
	remote *remote
	size   int64
	close  func() error
	// info is set for a file on disk.
	info fs.FileInfo

	usage Usage
	total *Usage
	// covered has a bit for each granule of the file that has been read.
	covered []atomic.Uint64

	mu     sync.RWMutex
	pinned []Range
}

type rangeKey struct{ offset, length int64 }

// New wraps size bytes of reader.
func New(name string, reader io.ReaderAt, size int64) *Source {
	return &Source{Name: name, Cache: newCache(cacheBudget), reader: reader, size: size, covered: make([]atomic.Uint64, min(size/leastGranule, granules)/64+1),
		close: func() error { return nil }}
}

// FromBytes wraps a file held in memory.
func FromBytes(name string, data []byte) *Source {
	return New(name, bytes.NewReader(data), int64(len(data)))
}

// Size is the file's length when it was opened.
func (s *Source) Size() int64 { return s.size }

// Close releases the file.
func (s *Source) Close() error { return s.close() }

// Usage counts what is fetched. For a remote file, a read is a request.
type Usage struct{ Bytes, Reads atomic.Int64 }

func (u *Usage) add(bytes, reads int64) {
	if u != nil {
		u.Bytes.Add(bytes)
		u.Reads.Add(reads)
	}
}

// CountIn makes a file that has just been opened count towards a total too.
func (s *Source) CountIn(total *Usage) {
	s.total = total
	total.add(s.Usage())
}

// Usage reports what has been fetched so far. Cache hits are not counted.
func (s *Source) Usage() (bytes, reads int64) { return s.usage.Bytes.Load(), s.usage.Reads.Load() }

const granules, leastGranule = 1 << 16, 16

func (s *Source) granule() int64 { return max(s.size/granules+1, leastGranule) }

func (s *Source) note(offset int64, length, reads int) {
	s.usage.add(int64(length), int64(reads))
	s.total.add(int64(length), int64(reads))
	for at, end := offset/s.granule(), (offset+int64(length)+s.granule()-1)/s.granule(); at < end; at = at | 63 + 1 {
		s.covered[at/64].Or((1<<min(end-at, 64) - 1) << (at % 64))
	}
}

// Coverage is about how much of the file has been read, counting what was read twice only once.
func (s *Source) Coverage() int64 {
	count := 0
	for i := range s.covered {
		count += bits.OnesCount64(s.covered[i].Load())
	}
	return min(int64(count)*s.granule(), s.usage.Bytes.Load(), s.size)
}

// ReadError is a failure to fetch bytes. It says nothing about the file's contents.
type ReadError struct {
	Offset int64
	Err    error
}

func (e *ReadError) Error() string {
	if errors.Is(e.Err, io.EOF) {
		return fmt.Sprintf("cannot read byte %d: the file has shrunk since it was opened", e.Offset)
	}
	return fmt.Sprintf("cannot read byte %d: %v", e.Offset, e.Err)
}

func (e *ReadError) Unwrap() error { return e.Err }

// Transient reports whether err came from fetching or cancelling, so that a retry could succeed.
// Any other error is a statement about the file.
func Transient(err error) bool {
	var read *ReadError
	return errors.As(err, &read) || errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)
}

// Check refuses a range that the file does not have, before anything is allocated for it.
func (s *Source) Check(offset, length int64) error {
	if offset < 0 || length < 0 || offset > s.size || length > s.size-offset {
		return fmt.Errorf("%d bytes at offset %d lie outside the file, which has %d", length, offset, s.size)
	}
	return nil
}

// Fill reads into dst and bypasses the cache, as bulk scans should.
func (s *Source) Fill(dst []byte, offset int64) error {
	if err := s.Check(offset, int64(len(dst))); err != nil || len(dst) == 0 {
		return err
	}
	if data := s.fromPinned(offset, int64(len(dst))); data != nil {
		copy(dst, data)
		return nil
	}
	if s.remote != nil {
		return s.remote.fill(dst, offset)
	}
	n, err := s.reader.ReadAt(dst, offset)
	s.note(offset, n, 1)
	if n < len(dst) {
		return &ReadError{Offset: offset + int64(n), Err: err}
	}
	return nil
}

// Bytes returns a range through the cache. The caller must not change it.
func (s *Source) Bytes(offset, length int64) ([]byte, error) {
	if err := s.Check(offset, length); err != nil || length == 0 {
		return nil, err
	}
	if data := s.fromPinned(offset, length); data != nil {
		return data, nil
	}
	if length > blockSize {
		return s.cached(offset, length)
	}
	start := offset - offset%blockSize
	block, err := s.cached(start, min(blockSize, s.size-start))
	if err != nil {
		return nil, err
	}
	part := block[offset-start:]
	if int64(len(part)) >= length {
		return part[:length:length], nil
	}
	rest, err := s.Bytes(start+blockSize, length-int64(len(part)))
	return append(bytes.Clone(part), rest...), err
}

// Once is Bytes for what a scan reads once in each unit, and would fill the cache with. A remote file still goes through the cache, to save requests.
func (s *Source) Once(offset, length int64) ([]byte, error) {
	if s.remote != nil || s.Check(offset, length) != nil || s.fromPinned(offset, length) != nil {
		return s.Bytes(offset, length)
	}
	data := make([]byte, length)
	return data, s.Fill(data, offset)
}

func (s *Source) cached(offset, length int64) ([]byte, error) {
	return s.Cache.LoadBytes(rangeKey{offset, length}, func() ([]byte, error) {
		data := memory.Make(int(length))
		return data, s.Fill(data, offset)
	})
}

// Pin returns a range and keeps it for as long as the file is open. It is meant for metadata.
func (s *Source) Pin(offset, length int64) ([]byte, error) {
	if err := s.Check(offset, length); err != nil {
		return nil, err
	}
	if data := s.fromPinned(offset, length); data != nil {
		return data, nil
	}
	// Most of the time of a large read goes to making its memory, which cores can share.
	const piece = 4 << 20
	data := memory.Make(int(length))
	var reading errgroup.Group
	reading.SetLimit(4)
	for at := int64(piece); at < length; at += piece {
		reading.Go(func() error { return s.Fill(data[at:min(at+piece, length)], offset+at) })
	}
	if err := cmp.Or(s.Fill(data[:min(piece, length)], offset), reading.Wait()); err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pinned = append(s.pinned, Range{offset, data})
	return data, nil
}

// Tail returns the end of the file, or all of a small one, in one read that every caller shares.
func (s *Source) Tail() ([]byte, error) {
	length := min(s.size, tailSize)
	return s.Pin(s.size-length, length)
}

func (s *Source) fromPinned(offset, length int64) []byte {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for _, p := range s.pinned {
		if data := p.slice(offset, length); data != nil {
			return data
		}
	}
	return nil
}
