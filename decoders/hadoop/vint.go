// Package hadoop holds what Hadoop's file formats share: its variable-length integers, its header
// fields and its codecs.
package hadoop

import (
	"encoding/binary"
	"fmt"

	"strata/decoders/encodings"
	"strata/decoders/record"
	"strata/layout"
)

// MaxVInt is the length of the longest VInt.
const MaxVInt = 9

// Cursor reads big-endian fields, and remembers its first error. After one it returns zeros.
type Cursor struct {
	Data []byte
	At   int
	Err  error
}

// Fail records an error, unless there is one already.
func (c *Cursor) Fail(err error) {
	if c.Err == nil {
		c.Err = err
	}
	c.At = len(c.Data)
}

// Take returns the next n bytes.
func (c *Cursor) Take(n int64) []byte {
	if rest := c.Data[c.At:]; uint64(n) <= uint64(len(rest)) {
		c.At += int(n)
		return rest[:n]
	}
	return c.overrun(n)
}

func (c *Cursor) overrun(n int64) []byte {
	if n < 0 {
		c.Fail(fmt.Errorf("a length is %d", n))
	}
	c.Fail(encodings.ErrShort)
	return nil
}

// Int reads a signed integer of up to eight bytes.
func (c *Cursor) Int(size int) (n int64) {
	var word uint64
	if rest := c.Data[c.At:cap(c.Data)]; len(rest) >= 8 && size <= len(c.Data)-c.At {
		word, c.At = binary.BigEndian.Uint64(rest), c.At+size
	} else {
		var padded [8]byte
		copy(padded[:], c.Take(int64(size)))
		word = binary.BigEndian.Uint64(padded[:])
	}
	return int64(word) >> (64 - 8*size)
}

// VInt reads Hadoop's variable-length integer. A first byte of -112 or more is the value. From -113
// to -120, one to eight bytes follow and hold it; from -121 to -128 they hold its complement.
func (c *Cursor) VInt() (n int64) {
	if c.At >= len(c.Data) {
		c.Fail(encodings.ErrShort)
		return 0
	}
	first := int64(int8(c.Data[c.At]))
	if c.At++; first >= -112 {
		return first
	}
	size := int(-113-first)&7 + 1
	if n = c.Int(size) & int64(^uint64(0)>>(64-8*size)); first < -120 {
		return ^n
	}
	return n
}

// Text reads bytes after their VInt length.
func (c *Cursor) Text() []byte { return c.Take(c.VInt()) }

// DrawVInt draws a VInt, for a record.Note.
func DrawVInt(f *layout.Figure, data []byte) {
	if len(data) == 1 {
		record.BigEndian(f, data)
		return
	}
	n, follows := (&Cursor{Data: data}).VInt(), fmt.Sprint(len(data)-1, " more")
	holds := fmt.Sprint(n)
	if n < 0 {
		follows, holds = follows+", negative", fmt.Sprintf("complement of %d", n)
	}
	f.Draw(layout.FieldStrip(data, layout.Field(8, follows), layout.Marked(8*len(data)-8, holds)))
}

// AppendVInt is the inverse of Cursor.VInt.
func AppendVInt(dst []byte, n int64) []byte {
	if n >= -112 && n <= 127 {
		return append(dst, byte(n))
	}
	first := -112
	if n < 0 {
		n, first = ^n, -120
	}
	size := (encodings.Width([]int64{n}) + 7) / 8
	return encodings.Pack(append(dst, byte(first-size)), []int64{n}, 8*size, true)
}
