package source

import "slices"

// Window reads forwards through part of a file with one reused buffer, bypassing the cache.
type Window struct {
	Source *Source

	buffer []byte
	offset int64
}

// Bytes returns a range that stays valid until the next call. On a miss it also fetches up to
// ahead bytes beyond it, so that a run of small requests costs one read.
func (w *Window) Bytes(offset, length, ahead int64) ([]byte, error) {
	if err := w.Source.Check(offset, length); err != nil {
		return nil, err
	}
	var held []byte
	if from := offset - w.offset; from >= 0 && from <= int64(len(w.buffer)) {
		held = w.buffer[from:]
	}
	if int64(len(held)) >= length {
		return held[:length], nil
	}
	total := int(min(length+max(ahead, 0), w.Source.size-offset))
	w.buffer, w.offset = append(slices.Grow(w.buffer[:0], total), held...)[:total], offset
	if err := w.Source.Fill(w.buffer[len(held):], offset+int64(len(held))); err != nil {
		w.buffer = w.buffer[:0]
		return nil, err
	}
	return w.buffer[:length], nil
}

// Reset turns the window to another file, and keeps its memory.
func (w *Window) Reset(source *Source) { w.Source, w.buffer = source, w.buffer[:0] }
