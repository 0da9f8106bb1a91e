package table

import (
	"sync"
	"sync/atomic"

	"strata/decoders/encodings"
	"strata/internal/memory"
)

// Dictionary is values that vectors refer to by index. It never changes, and may be shared.
//
// Whoever makes it holds it. Its memory is used again once every holder has released it, which none has to do.
type Dictionary struct {
	Values Vector

	moreHolders atomic.Int64
	// uses counts look-ups, to tell when spelling every entry once has become the cheaper way.
	uses    atomic.Int64
	mu      sync.Mutex
	spelled map[Style]encodings.Strings
}

// Hold adds a holder.
func (d *Dictionary) Hold() *Dictionary {
	d.moreHolders.Add(1)
	return d
}

// Release ends one hold, unless d is nil.
func (d *Dictionary) Release() {
	if d == nil || d.moreHolders.Add(-1) >= 0 {
		return
	}
	memory.Free(d.Values.Ints)
	memory.Free(d.Values.Floats)
	freeStrings(d.Values.Bytes)
	for _, entries := range d.spelled {
		freeStrings(entries)
	}
	d.Values, d.spelled = Vector{}, nil
}

func freeStrings(s encodings.Strings) {
	memory.Free(s.Data)
	memory.Free(s.Refs)
}

// Use makes the vector's indices refer to a dictionary, which it holds until it is reset.
func (v *Vector) Use(d *Dictionary) {
	if v.Dictionary = d; d != nil && v.held.Load() != d {
		v.held.Swap(d.Hold()).Release()
	}
}

// detach lets go of a dictionary, if the vector refers to just a few of its entries. Batches of scattered rows would hold one each.
func (v *Vector) detach() (err error) {
	if d := v.Dictionary; d != nil && len(v.Indices) < d.Values.Len/8 {
		err = v.Flatten()
		v.held.Swap(nil).Release()
	}
	return err
}
