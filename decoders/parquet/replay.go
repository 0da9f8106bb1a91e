package parquet

import (
	"sync"

	"strata/decoders/encodings"
	"strata/internal/table"
)

// replay gives random access to values that can only be decoded in order, a window at a time.
type replay struct {
	count   int
	open    func() (valueDecoder, error)
	convert func(*table.Vector, int)

	mu     sync.Mutex
	decode valueDecoder
	first  int
	window table.Vector
}

// with calls use on the window that holds an item.
func (r *replay) with(item int, use func(v *table.Vector, slot int)) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if item >= r.count {
		return encodings.ErrShort
	}
	// After a failure, values are taken singly, so that those before the damage still show.
	for _, size := range []int{1024, 1} {
		if err = r.seek(item, size); err == nil {
			use(&r.window, item-r.first)
			return nil
		}
		r.decode = nil
	}
	return err
}

func (r *replay) seek(item, size int) (err error) {
	if r.decode == nil || item < r.first {
		r.first, r.window.Len = 0, 0
		if r.decode, err = r.open(); err != nil {
			return err
		}
	}
	for item >= r.first+r.window.Len {
		r.first += r.window.Len
		r.window.Reset()
		r.window.Len = min(size, r.count-r.first)
		if err := r.decode(&r.window, r.window.Len); err != nil {
			return err
		}
		if r.convert != nil {
			r.convert(&r.window, 0)
		}
	}
	return nil
}

func (r *replay) int(item int) (n int64, err error) {
	err = r.with(item, func(v *table.Vector, slot int) { n = v.Ints[slot] })
	return n, err
}
