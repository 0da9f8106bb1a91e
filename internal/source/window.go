package source

import (
	"sync"

	"strata/internal/memory"
)

// Range is bytes of the file, held in memory.
type Range struct {
	offset int64
	data   []byte
}

// slice returns nil unless r has all of a range.
func (r Range) slice(offset, length int64) []byte {
	if from := offset - r.offset; from >= 0 && from+length <= int64(len(r.data)) {
		return r.data[from : from+length : from+length]
	}
	return nil
}

// Prefetch reads from start to end in one go, if that beats reading some pieces there one by one:
// they must be small, and add up to a fair share of it. Otherwise it returns an empty range.
func (s *Source) Prefetch(start, end int64, pieces int, total int64) (Range, error) {
	const smallPiece, most = 16 << 10, 16 << 20
	if pieces < 2 || end <= start || end-start > min(most, int64(pieces)*smallPiece, 3*total) {
		return Range{}, nil
	}
	r := Range{start, memory.Make(int(end - start))}
	return r, s.Fill(r.data, start)
}

// Window reads forwards through part of a file with one reused buffer, bypassing the cache.
type Window struct {
	Source *Source
	// Shared is bytes that were fetched for several windows at once.
	Shared Range

	buffer []byte
	offset int64
}

// Bytes returns a range that stays valid until the next call. On a miss it also fetches up to
// ahead bytes beyond it, so that a run of small requests costs one read.
func (w *Window) Bytes(offset, length, ahead int64) ([]byte, error) {
	if err := w.Source.Check(offset, length); err != nil {
		return nil, err
	}
	if data := w.Shared.slice(offset, length); data != nil {
		return data, nil
	}
	var held []byte
	if from := offset - w.offset; from >= 0 && from <= int64(len(w.buffer)) {
		held = w.buffer[from:]
	}
	if int64(len(held)) >= length {
		return held[:length], nil
	}
	if w.buffer == nil {
		if spare, found := smallBuffers.Get().(*[]byte); found {
			w.buffer = *spare
		}
	}
	total := int(min(length+max(ahead, 0), w.Source.size-offset))
	w.buffer, w.offset = memory.Regrow(append(w.buffer[:0], held...), total-len(held))[:total], offset
	if err := w.Source.Fill(w.buffer[len(held):], offset+int64(len(held))); err != nil {
		w.buffer = w.buffer[:0]
		return nil, err
	}
	return w.buffer[:length], nil
}

// smallBuffers pass from one of very many columns to the next.
var smallBuffers sync.Pool

// Free gives up the window's memory.
func (w *Window) Free() {
	if buffer := w.buffer; cap(buffer) > 64<<10 {
		memory.Free(buffer)
	} else if cap(buffer) > 0 {
		smallBuffers.Put(&buffer)
	}
	w.buffer = nil
}

// Reset turns the window to another file, and keeps its memory.
func (w *Window) Reset(source *Source) { w.Source, w.buffer = source, w.buffer[:0] }
