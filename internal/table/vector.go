package table

import (
	"bytes"
	"encoding/binary"
	"math/big"
	"slices"
	"sync/atomic"

	"strata/decoders/encodings"
	"strata/internal/memory"
)

// Vector is consecutive values of one field. It is dense, as columnar files are: a null takes a
// slot in Present and nothing anywhere else, in the children too.
type Vector struct {
	// Len counts slots, nulls included.
	Len int
	// Present is 1 or 0 for each slot. It is empty where nothing is null.
	Present []byte

	Ints   []int64
	Floats []float64
	Bytes  encodings.Strings
	// Nanos goes with Ints, for timestamps that outgrow 64 bits.
	Nanos []int32
	// Scales has one for each value of a decimal field that has OwnScale.
	Scales []int32

	// With a Dictionary, Indices stand in for the values.
	Dictionary *Dictionary
	Indices    []uint32
	// held is atomic so that vet refuses a copy, which would release it twice.
	held atomic.Pointer[Dictionary]

	Children []*Vector
	// Scratch is for the format to keep its own buffers in.
	Scratch any
}

// Reset empties the vector itself, not its children, and keeps its memory.
func (v *Vector) Reset() {
	if v.Len, v.Dictionary = 0, nil; v.held.Load() != nil {
		v.held.Swap(nil).Release()
	}
	v.Present, v.Ints, v.Floats, v.Nanos, v.Indices = v.Present[:0], v.Ints[:0], v.Floats[:0], v.Nanos[:0], v.Indices[:0]
	v.Scales = v.Scales[:0]
	v.Bytes.Reset()
}

// Prepare empties the vector and all below it, and gives it the shape of a field.
func (v *Vector) Prepare(field *Field) {
	v.Reset()
	for i, child := range field.Children {
		v.Child(i).Prepare(child)
	}
}

// AddSlot adds a slot, for readers that build a vector a value at a time. The value
// is theirs to append.
func (v *Vector) AddSlot() {
	if v.Len++; len(v.Present) > 0 {
		v.Present = append(v.Present, 1)
	}
}

// AddNull adds a slot that is null.
func (v *Vector) AddNull() {
	if len(v.Present) == 0 {
		v.Present, _ = encodings.Extend(v.Present, v.Len)
		encodings.Fill(v.Present, 1)
	}
	v.Len, v.Present = v.Len+1, append(v.Present, 0)
}

// Project returns a view of a vector of a whole field, for a copy of that field that Narrow made.
func (v *Vector) Project(whole, narrowed *Field) *Vector {
	if len(narrowed.Children) == 0 || slices.Equal(whole.Children, narrowed.Children) {
		return v
	}
	view := &Vector{Len: v.Len, Present: v.Present, Ints: v.Ints}
	for _, child := range narrowed.Children {
		at := whole.ChildIndex(child.ID)
		view.Children = append(view.Children, v.Children[at].Project(whole.Children[at], child))
	}
	return view
}

// View makes the vector share another's values, for as long as that one keeps them. Its children stay its own.
func (v *Vector) View(of *Vector) {
	v.Len, v.Present, v.Ints, v.Floats, v.Bytes = of.Len, of.Present, of.Ints, of.Floats, of.Bytes
	v.Nanos, v.Scales, v.Dictionary, v.Indices = of.Nanos, of.Scales, of.Dictionary, of.Indices
}

// Child returns a child vector, making it on first use.
func (v *Vector) Child(i int) *Vector {
	for len(v.Children) <= i {
		v.Children = append(v.Children, new(Vector))
	}
	return v.Children[i]
}

// IsNull reports whether a slot is null.
func (v *Vector) IsNull(slot int) bool { return len(v.Present) > 0 && v.Present[slot] == 0 }

// Filled counts the slots from one to before another that are not null.
func (v *Vector) Filled(from, to int) int {
	if len(v.Present) == 0 {
		return to - from
	}
	return bytes.Count(v.Present[from:to], []byte{1})
}

// Gather appends the values of from at some indices. Strings are not copied: they refer to from's buffer.
func (v *Vector) Gather(from *Vector, indices []uint32) {
	v.Ints, v.Floats, v.Nanos = gather(v.Ints, from.Ints, indices), gather(v.Floats, from.Floats, indices), gather(v.Nanos, from.Nanos, indices)
	v.Bytes.Refs = gather(v.Bytes.Refs, from.Bytes.Refs, indices)
}

// AppendDecimal appends an unscaled value of any size. The first that outgrows Ints moves them all to Bytes.
func (v *Vector) AppendDecimal(n *big.Int) {
	if n.IsInt64() && len(v.Bytes.Refs) == 0 {
		v.Ints = append(v.Ints, n.Int64())
		return
	}
	for _, small := range v.Ints {
		v.Bytes.Add(binary.BigEndian.AppendUint64(nil, uint64(small)))
	}
	v.Ints = v.Ints[:0]
	size := n.BitLen()/8 + 1
	if n.Sign() < 0 {
		n = new(big.Int).Add(n, new(big.Int).Lsh(big.NewInt(1), uint(8*size)))
	}
	v.Bytes.Add(n.FillBytes(make([]byte, size)))
}

// Flatten replaces the vector's indices with their values, so that other values can follow them.
func (v *Vector) Flatten() error {
	if v.Dictionary == nil {
		return nil
	}
	entries, first := &v.Dictionary.Values, len(v.Bytes.Refs)
	v.Gather(entries, v.Indices)
	v.Dictionary, v.Indices = nil, v.Indices[:0]
	return v.Bytes.Adopt(first, entries.Bytes.Data)
}

func gather[T memory.Plain](dst, values []T, indices []uint32) []T {
	if len(values) == 0 {
		return dst
	}
	dst, added := encodings.Extend(dst, len(indices))
	for i, index := range indices {
		added[i] = values[index]
	}
	return dst
}

// Size estimates the vector's memory, without its children.
func (v *Vector) Size() int64 {
	return int64(8*(cap(v.Ints)+cap(v.Floats)+cap(v.Bytes.Refs)) + 4*(cap(v.Nanos)+cap(v.Indices)) + cap(v.Bytes.Data))
}

// ExtendFloats adds n Floats of unspecified value, and returns them.
func (v *Vector) ExtendFloats(n int) (added []float64) {
	v.Floats, added = encodings.Extend(v.Floats, n)
	return added
}

// ExtendInts adds n Ints of unspecified value, and returns them.
func (v *Vector) ExtendInts(n int) (added []int64) {
	v.Ints, added = encodings.Extend(v.Ints, n)
	return added
}

// AppendValue adds a slot with a copy of a leaf's value.
func (v *Vector) AppendValue(from Value) {
	at := []uint32{uint32(from.At)}
	v.Ints, v.Floats, v.Nanos, v.Scales = gather(v.Ints, from.Ints, at), gather(v.Floats, from.Floats, at), gather(v.Nanos, from.Nanos, at), gather(v.Scales, from.Scales, at)
	if v.AddSlot(); len(from.Bytes.Refs) > 0 {
		v.Bytes.Add(from.Bytes.At(from.At))
	}
}

// Value returns one of the values that are not null, through the dictionary if there is one.
func (v *Vector) Value(filled int) Value {
	if v.Dictionary != nil {
		return Value{&v.Dictionary.Values, int(v.Indices[filled])}
	}
	return Value{v, filled}
}
