package table

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/segmentio/asm/ascii"
	fastutf8 "github.com/segmentio/asm/utf8"

	"strata/decoders/encodings"
	"strata/internal/text"
)

// Tally sums up the values of a leaf column, to hold statistics to.
type Tally struct {
	Field *Field
	// Values leaves out nulls, which the caller counts.
	Values, Nulls, NaNs int64
	// BadText is the first string that is not UTF-8.
	BadText []byte

	// ends are the least and the greatest value, NaN aside, or empty.
	ends [2]Vector
	// seen has the present round for each entry of dictionary that has been looked at in it.
	dictionary *Dictionary
	seen       []uint32
	round      uint32
	fresh      Vector
	narrowed   []int64
	marks      []byte
}

// Reset starts again, and keeps the tally's memory.
func (t *Tally) Reset(field *Field) {
	t.Field, t.Values, t.Nulls, t.NaNs, t.BadText, t.round = field, 0, 0, 0, nil, t.round+1
	t.ends[0].Len, t.ends[1].Len = 0, 0
}

// Add takes in the count of values that a vector holds. It returns them without the dictionary entries
// that it has seen before, and without a dictionary.
func (t *Tally) Add(v *Vector, count int) (fresh *Vector, freshCount int) {
	if t.Values += int64(count); v.Dictionary != nil && count > 0 {
		v = t.unseen(v)
		count = v.Len
	}
	if count == 0 || t.Field.Kind == Null || t.Field.Kind == JSON || t.Field.Nested() {
		return v, 0
	}
	least, greatest := t.extremes(v, count)
	if least >= 0 {
		t.widen(Value{v, least}, Value{v, greatest})
	}
	if t.Field.Kind == String && t.BadText == nil {
		t.BadText = FirstBadText(v)
	}
	return v, count
}

// FirstBadText returns the first of a vector's own strings that is not UTF-8, or nil.
func FirstBadText(v *Vector) []byte {
	data, whole := v.Bytes.Data, fastutf8.Validation(fastutf8.Invalid)
	// It is faster to look at them all at once, unless they are a few entries of a large dictionary,
	// or the lengths that lie between them are not text, which the first few will show.
	const few = 16
	if refs := v.Bytes.Refs; len(data) <= 256*len(refs) && (len(refs) <= few || fastutf8.Valid(data[:refs[few].Start])) {
		if ascii.Valid(data) {
			return nil
		}
		whole = fastutf8.Validate(data)
	}
	between := func(at uint32) bool { return int(at) == len(data) || utf8.RuneStart(data[at]) }
	for i, ref := range v.Bytes.Refs {
		if proven := whole.IsUTF8() && between(ref.Start) && between(ref.Start+ref.Length); !proven && !fastutf8.Valid(v.Bytes.At(i)) {
			return bytes.Clone(v.Bytes.At(i))
		}
	}
	return nil
}

func (t *Tally) unseen(v *Vector) *Vector {
	if t.dictionary != v.Dictionary {
		t.dictionary, t.seen = v.Dictionary, slices.Grow(t.seen[:0], v.Dictionary.Values.Len)[:v.Dictionary.Values.Len]
		clear(t.seen)
	}
	t.fresh.Bytes.Data = nil // it was the dictionary's
	t.fresh.Reset()
	indices, _ := encodings.Extend(t.fresh.Indices, len(v.Indices))
	used, round, seen, count := v.Indices, t.round, t.seen, 0
	if len(seen) < len(used)/2 {
		used = t.distinct(indices, used)
	}
	for _, index := range used { // with no branch, as which are new is hard to foresee
		indices[count], seen[index], count = index, round, count+bit(seen[index] != round)
	}
	indices = indices[:count]
	t.fresh.Gather(&v.Dictionary.Values, indices)
	t.fresh.Indices, t.fresh.Len, t.fresh.Bytes.Data = indices[:0], len(indices), v.Dictionary.Values.Bytes.Data
	return &t.fresh
}

// distinct returns each index once. Marking them takes no load, and so is quick where the same few keep coming.
func (t *Tally) distinct(dst, indices []uint32) []uint32 {
	marks, _ := encodings.Extend(t.marks[:0], len(t.seen))
	clear(marks)
	for some := range slices.Chunk(indices, max(len(marks), 256)) {
		for _, index := range some {
			marks[index] = 1
		}
		if bytes.IndexByte(marks, 0) < 0 {
			break
		}
	}
	count := 0
	for index, mark := range marks {
		dst[count], count = uint32(index), count+int(mark)
	}
	t.marks = marks
	return dst[:count]
}

func (t *Tally) widen(least, greatest Value) {
	for side, v := range [2]Value{least, greatest} {
		if end := &t.ends[side]; end.Len == 0 || t.Field.Compare(v, Value{end, 0})*(2*side-1) > 0 {
			end.Reset()
			end.AppendValue(v)
		}
	}
}

// Bounds returns the least and the greatest value, or nil if there were none.
func (t *Tally) Bounds() *Vector {
	if t.ends[0].Len == 0 {
		return nil
	}
	bounds := new(Vector)
	bounds.AppendValue(Value{&t.ends[0], 0})
	bounds.AppendValue(Value{&t.ends[1], 0})
	return bounds
}

// Merge adds another tally of the same field.
func (t *Tally) Merge(other *Tally) {
	t.Values, t.Nulls, t.NaNs = t.Values+other.Values, t.Nulls+other.Nulls, t.NaNs+other.NaNs
	if other.ends[0].Len > 0 {
		t.widen(Value{&other.ends[0], 0}, Value{&other.ends[1], 0})
	}
}

// Brief spells a value for a message.
func (f *Field) Brief(v Value) string { return text.Brief(f.Spell(v, Style{}), 60) }

// Spell spells one value.
func (f *Field) Spell(v Value, style Style) string {
	var alone Vector
	alone.AppendValue(v)
	return Spell(f, &alone, 0, style)
}

// Refute says how some bounds are false, if they are. A bound may be loose unless it is said to be exact.
func (t *Tally) Refute(bounds *Vector, exact [2]bool) error {
	for side := 0; side < 2 && bounds != nil && t.ends[0].Len > 0; side++ {
		claimed, actual := Value{bounds, side}, Value{&t.ends[side], 0}
		if order := t.Field.Compare(actual, claimed) * (2*side - 1); order > 0 || order < 0 && exact[side] {
			says := "the " + [2]string{"least", "greatest"}[side] + " value is said to be %s, but is %s"
			return FalseBounds.Mismatch(says, t.Field.Brief(claimed), t.Field.Brief(actual))
		}
	}
	return nil
}

// NotText is the error for a string that is not UTF-8.
func NotText(value []byte) error {
	return BadUTF8.Errorf("a string is not UTF-8: %s", text.Brief(Quote(string(value)), 80))
}

// Bloom tells of a value that it is certainly absent (false), or perhaps present.
type Bloom func(Value) bool

// Refute says which of a count of values the filter denies, if any.
func (b Bloom) Refute(field *Field, v *Vector, count int) error {
	for i := range count {
		if !b(Value{v, i}) {
			return FalseBloom.Errorf("the bloom filter says that %s is absent, but it is there", field.Brief(Value{v, i}))
		}
	}
	return nil
}
