// Package layout is the physical model: a lazy tree in which every bit of a file has one owner.
//
//	file space     │PAR1│ row group 0                            │ footer │
//	                    │ column chunk            │ column chunk │
//	                    │ page          │ page    │
//	                    │ header │ body │
//	decoded space                └──────┴──▶ │ levels │ run │ run │ padding │
//
// A [Space] is bytes, a [Span] is bits of a space, and a [Node] names a span. A node's children
// are made on demand by a [Tile], and cover it exactly.
package layout

import (
	"fmt"

	"strata/internal/source"
)

// Bytes is the content of a space.
type Bytes interface {
	// Size may have to decode the whole space.
	Size() (int64, error)
	// Read returns exactly the range, which the caller must not change.
	Read(offset, length int64) ([]byte, error)
}

// Space is the file, or the decoded body of a page, stream or block.
type Space struct {
	Bytes
	// Owner is the node that opens this space; nil for the file.
	Owner *Node
	// Fill claims what lies in the space. Those nodes are children of Owner.
	Fill func(*Tile) error
	// Declared is the size that the file states, or -1 where only decoding tells.
	Declared int64
}

// Path is "file", or the path of the node that opens the space.
func (s *Space) Path() string {
	if s.Owner == nil {
		return "file"
	}
	return s.Owner.Path()
}

// Block is Bytes that are loaded in one piece.
type Block func() ([]byte, error)

// Size implements Bytes.
func (b Block) Size() (int64, error) {
	data, err := b()
	return int64(len(data)), err
}

// Read implements Bytes.
func (b Block) Read(offset, length int64) ([]byte, error) {
	data, err := b()
	if err != nil {
		return nil, err
	}
	if offset < 0 || length < 0 || offset+length > int64(len(data)) {
		return nil, fmt.Errorf("%d bytes at offset %d lie outside the %d decoded", length, offset, len(data))
	}
	return data[offset : offset+length], nil
}

// Span is a range of bits in a space.
type Span struct {
	Space      *Space
	Start, End int64
	// MSB says that bits within a byte count from the most significant.
	MSB bool
}

// Span is the range of whole bytes from offset.
func (s *Space) Span(offset, length int64) Span {
	return Span{Space: s, Start: 8 * offset, End: 8 * (offset + length)}
}

// Offset is the first byte that the span touches.
func (s Span) Offset() int64 { return s.Start >> 3 }

// Length is the number of bytes that the span touches.
func (s Span) Length() int64 {
	if s.End == s.Start {
		return 0
	}
	return (s.End+7)>>3 - s.Offset()
}

// Bits is the span's exact size.
func (s Span) Bits() int64 { return s.End - s.Start }

// Aligned reports whether the span is whole bytes.
func (s Span) Aligned() bool { return (s.Start|s.End)&7 == 0 }

// Holds reports whether a bit of the span's space lies within it.
func (s Span) Holds(bit int64) bool { return s.Start <= bit && bit < s.End }

// Touches reports whether the span has a bit of a byte, given by its place from the left as written.
func (s Span) Touches(offset int64, place int) bool {
	if !s.MSB {
		place = 7 - place
	}
	return s.Holds(8*offset + int64(place))
}

// Head reads up to limit of the bytes that the span touches.
func (s Span) Head(limit int64) ([]byte, error) {
	return s.Space.Read(s.Offset(), min(s.Length(), limit))
}

// Load reads the span's bytes.
func (s Span) Load() (Buffer, error) {
	data, err := s.Head(s.Length())
	return Buffer{Space: s.Space, Base: s.Offset(), Data: data}, err
}

// Buffer is loaded bytes that know where they lie, so that a parser's indexes become spans.
type Buffer struct {
	Space *Space
	Base  int64
	Data  []byte
}

// Span is Data[from:to].
func (b Buffer) Span(from, to int) Span { return b.Space.Span(b.Base+int64(from), int64(to-from)) }

// Whole is the span of all the data.
func (b Buffer) Whole() Span { return b.Span(0, len(b.Data)) }

// BitSpan is count bits, from a bit counted from the start of Data.
func (b Buffer) BitSpan(from, count int, msb bool) Span {
	start := 8*b.Base + int64(from)
	return Span{Space: b.Space, Start: start, End: start + int64(count), MSB: msb}
}

// Bit is the position in the space of Data[index].
func (b Buffer) Bit(index int) int64 { return 8 * (b.Base + int64(index)) }

// Slice narrows the buffer to Data[from:to].
func (b Buffer) Slice(from, to int) Buffer {
	return Buffer{Space: b.Space, Base: b.Base + int64(from), Data: b.Data[from:to]}
}

// From narrows the buffer to Data[from:].
func (b Buffer) From(from int) Buffer { return b.Slice(from, len(b.Data)) }

const blockSize = 1 << 20

// Reader returns what reads forwards through the span. For a long one of the file it reuses a buffer, and spares the cache.
func (s Span) Reader() func(offset, length int64) ([]byte, error) {
	file, isFile := s.Space.Bytes.(fileBytes)
	if !isFile || s.Length() <= blockSize {
		return s.Space.Read
	}
	window := source.Window{Source: file.source}
	return func(offset, length int64) ([]byte, error) { return window.Bytes(offset, length, 0) }
}

// EachBlock reads the span's bytes a megabyte at a time. Each block is valid until the next.
func (s Span) EachBlock(use func(offset int64, data []byte) error) error {
	read := s.Reader()
	for at, end := s.Offset(), s.Offset()+s.Length(); at < end; at += blockSize {
		data, err := read(at, min(blockSize, end-at))
		if err == nil {
			err = use(at, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
