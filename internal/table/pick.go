package table

import (
	"bytes"
	"slices"

	"strata/decoders/encodings"
	"strata/internal/memory"
)

// Pick makes v the slots of another vector for which keep is 1. It shares that one's strings.
func (v *Vector) Pick(field *Field, from *Vector, keep []byte) {
	v.Len, v.Present = bytes.Count(keep, []byte{1}), pick(v.Present, from.Present, keep)
	if len(from.Present) > 0 {
		keep = pick(nil, keep, from.Present)
	}
	v.Ints, v.Floats, v.Nanos, v.Scales = pick(v.Ints, from.Ints, keep), pick(v.Floats, from.Floats, keep), pick(v.Nanos, from.Nanos, keep), pick(v.Scales, from.Scales, keep)
	v.Dictionary, v.Indices = from.Dictionary, pick(v.Indices, from.Indices, keep)
	v.Bytes = encodings.Strings{Data: from.Bytes.Data, Refs: pick(v.Bytes.Refs, from.Bytes.Refs, keep)}
	below := keep
	if field.Kind == List || field.Kind == Map {
		var items []byte
		below = nil
		for i, length := range from.Ints {
			below, items = encodings.Extend(below, int(length))
			encodings.Fill(items, keep[i])
		}
	}
	for i, child := range field.Children {
		if field.Kind == Union {
			below = nil
			for slot, tag := range from.Ints {
				if tag == int64(i) {
					below = append(below, keep[slot])
				}
			}
		}
		v.Child(i).Pick(child, from.Children[i], below)
	}
}

// Keep returns a copy of what Pick has made, which shares nothing and is the collector's to free, and about its size.
func (v *Vector) Keep(field *Field) (kept *Vector, size int64) {
	if d := v.Dictionary; d != nil {
		v.Gather(&d.Values, v.Indices)
		v.Bytes.Data, v.Dictionary, v.Indices = d.Values.Bytes.Data, nil, v.Indices[:0]
	}
	kept = &Vector{
		Len: v.Len, Present: slices.Clone(v.Present),
		Ints: slices.Clone(v.Ints), Floats: slices.Clone(v.Floats), Nanos: slices.Clone(v.Nanos), Scales: slices.Clone(v.Scales),
	}
	for i := range v.Bytes.Refs {
		kept.Bytes.Add(v.Bytes.At(i))
	}
	for i, child := range field.Children {
		below, more := v.Children[i].Keep(child)
		kept.Children, size = append(kept.Children, below), size+more
	}
	return kept, size + kept.Size()
}

// pick has no branch in its loop, since matches come at random.
func pick[T memory.Plain](dst, values []T, keep []byte) []T {
	if len(values) == 0 {
		return dst[:0]
	}
	keep = keep[:len(values)]
	first, end := max(bytes.IndexByte(keep, 1), 0), bytes.LastIndexByte(keep, 1)+1
	dst, _ = encodings.Extend(dst[:0], end-first)
	count := 0
	for i, value := range values[first:end] {
		dst[count] = value
		count += int(keep[first+i])
	}
	return dst[:count]
}
