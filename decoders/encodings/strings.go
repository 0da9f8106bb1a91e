package encodings

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"strata/internal/memory"
)

// Strings is many byte strings in one buffer. They may overlap, and leave bytes of it unused.
type Strings struct {
	Data []byte
	Refs []Ref
}

// Ref is a string's place in a buffer.
type Ref struct{ Start, Length uint32 }

// errTooLarge is returned instead of letting a Strings outgrow its 32-bit offsets.
var errTooLarge = errors.New("the values of one batch pass the limit of 4 GiB")

// At returns one string.
func (s *Strings) At(i int) []byte {
	ref := s.Refs[i]
	return s.Data[ref.Start : ref.Start+ref.Length]
}

// Reset empties s and keeps its memory.
func (s *Strings) Reset() { s.Data, s.Refs = s.Data[:0], s.Refs[:0] }

// Close records the bytes appended to Data since start as one more string.
func (s *Strings) Close(start int) {
	s.Refs = append(s.Refs, Ref{uint32(start), uint32(len(s.Data) - start)})
}

// Add appends a copy of one string.
func (s *Strings) Add(value []byte) {
	start := len(s.Data)
	s.Data = append(s.Data, value...)
	s.Close(start)
}

// AddPadded is Add for a value whose spare capacity may be read, so that a short one is moved in one piece.
func (s *Strings) AddPadded(value []byte) {
	const piece = 16
	start := len(s.Data)
	if len(value) > piece || cap(value) < piece || cap(s.Data)-start < piece {
		s.Data = append(s.Data, value...)
	} else {
		moved := [piece]byte(value[:piece])
		*(*[piece]byte)(s.Data[start : start+piece]) = moved
		s.Data = s.Data[:start+len(value)]
	}
	s.Close(start)
}

// Store appends bytes that Refs already point at, or are about to.
func (s *Strings) Store(data []byte) error {
	if len(s.Data)+len(data) > math.MaxUint32 {
		return errTooLarge
	}
	s.Data = memory.Append(memory.Grow(s.Data, len(data)), data)
	return nil
}

// Adopt copies in the strings from one on, which refer to another buffer: each by itself, or all of the buffer if that is less.
func (s *Strings) Adopt(first int, data []byte) error {
	refs, total := s.Refs[first:], TotalLength(s.Refs[first:])
	if total >= len(data) || len(s.Data)+total > math.MaxUint32 {
		for i := range refs {
			refs[i].Start += uint32(len(s.Data))
		}
		return s.Store(data)
	}
	s.Data = memory.Grow(s.Data, total)
	for i, ref := range refs {
		refs[i].Start, s.Data = uint32(len(s.Data)), append(s.Data, data[ref.Start:][:ref.Length]...)
	}
	return nil
}

// TotalLength adds up the lengths of some strings.
func TotalLength(refs []Ref) (total int) {
	for _, ref := range refs {
		total += int(ref.Length)
	}
	return total
}

// AddFixed appends n strings of a width from the start of src.
func (s *Strings) AddFixed(src []byte, n, width int) error {
	if n*width > len(src) {
		return ErrShort
	}
	var refs []Ref
	s.Refs, refs = Extend(s.Refs, n)
	for i := range refs {
		refs[i] = Ref{uint32(len(s.Data) + i*width), uint32(width)}
	}
	return s.Store(src[:n*width])
}

// ScanPrefixed returns the end of the string at a position: a four-byte little-endian length, then its bytes.
func ScanPrefixed(src []byte, at int) (end int, ok bool) {
	if at+4 > len(src) {
		return at, false
	}
	end = at + 4 + int(binary.LittleEndian.Uint32(src[at:]))
	return end, end <= len(src)
}

// AddPrefixed appends n length-prefixed strings from the start of src, and returns the bytes used.
func (s *Strings) AddPrefixed(src []byte, n int) (int, error) {
	if 4*n > len(src) {
		return 0, ErrShort
	}
	var refs []Ref
	s.Refs, refs = Extend(s.Refs, n)
	at, base := 0, len(s.Data)+4
	for i := range refs {
		end, ok := ScanPrefixed(src, at)
		if !ok {
			return at, ErrShort
		}
		refs[i], at = Ref{uint32(base + at), uint32(end - at - 4)}, end
	}
	// The prefixes come along, as one copy is cheaper than many.
	return at, s.Store(src[:at])
}

// addSized appends strings of known lengths that lie end to end in src, and returns the bytes used.
func (s *Strings) addSized(src []byte, lengths []int64) (int, error) {
	var refs []Ref
	s.Refs, refs = Extend(s.Refs, len(lengths))
	at := 0
	for i, length := range lengths {
		if uint64(length) > uint64(len(src)-at) {
			return at, fmt.Errorf("a value claims %d bytes where %d are left", length, len(src)-at)
		}
		refs[i] = Ref{uint32(len(s.Data) + at), uint32(length)}
		at += int(length)
	}
	return at, s.Store(src[:at])
}

// All returns every string.
func (s *Strings) All() (all [][]byte) {
	for i := range s.Refs {
		all = append(all, s.At(i))
	}
	return all
}
