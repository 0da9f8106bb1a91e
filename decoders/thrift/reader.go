// Package thrift reads Thrift's compact protocol, and knows where each field lies.
//
//	struct = field … 00          field = step from the last id (4 bits), type (4 bits), value
//	list = count (4 bits), type (4 bits), values          numbers are zigzag varints
package thrift

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"strata/decoders/encodings"
)

// Type is a wire type.
type Type uint8

// The wire types. A boolean field keeps its value in its type.
const (
	Stop Type = iota
	True
	False
	I8
	I16
	I32
	I64
	Double
	Binary
	List
	Set
	Map
	Struct
	UUID
)

var typeNames = [...]string{"stop", "true", "false", "i8", "i16", "i32", "i64", "double", "binary", "list", "set", "map", "struct", "uuid"}

func (t Type) String() string {
	if int(t) < len(typeNames) {
		return typeNames[t]
	}
	return fmt.Sprint("type ", uint8(t))
}

// ErrShort means that the bytes ended inside a struct. More of them might complete it.
var ErrShort = errors.New("the bytes end inside a Thrift struct")

var errLongVarint = errors.New("a Thrift varint runs past 64 bits")

// maxDepth bounds nesting, far above what real metadata has.
const maxDepth = 64

// Reader is a cursor that remembers its first error, so that parsing code checks once. After an
// error it returns zeros, and every struct and list looks empty.
type Reader struct {
	Data []byte
	At   int
	Err  error
	// ErrAt is where Err was met.
	ErrAt int

	tracing *Pattern
}

// Field is the header of a struct's field. Its zero value comes before the first one.
type Field struct {
	ID   int
	Type Type
}

// Fail records an error, unless there is one already.
func (r *Reader) Fail(err error) {
	if r.Err == nil {
		r.Err, r.ErrAt = err, r.At
	}
	r.At = len(r.Data)
}

func (r *Reader) byte() byte {
	if r.At < len(r.Data) {
		r.At++
		return r.Data[r.At-1]
	}
	r.Fail(ErrShort)
	return 0
}

func (r *Reader) take(n uint64) []byte {
	if n > uint64(len(r.Data)-r.At) {
		r.Fail(ErrShort)
		return nil
	}
	r.At += int(n)
	return r.Data[r.At-int(n) : r.At : r.At]
}

func (r *Reader) uvarint() (value uint64) {
	data := r.Data
	for at, shift := uint(r.At), uint(0); at < uint(len(data)); at, shift = at+1, shift+7 {
		b := data[at]
		if value |= uint64(b&0x7f) << (shift & 63); b < 0x80 {
			r.At = int(at) + 1
			return value
		}
		if shift == 63 {
			r.Fail(errLongVarint)
			return 0
		}
	}
	r.Fail(ErrShort)
	return 0
}

// Next reads the header after f, and reports whether that is a field rather than the struct's end.
func (r *Reader) Next(f *Field) bool {
	if at := uint(r.At); at < uint(len(r.Data)) {
		header := r.Data[at]
		if r.At++; header == 0 {
			return false
		}
		if f.Type = Type(header & 15); header >= 16 {
			f.ID += int(header >> 4)
			return true
		}
	}
	// The id follows in full. At the end of the data, reading it records the error.
	f.ID = int(encodings.Unzigzag(r.uvarint()))
	return r.Err == nil
}

func (r *Reader) mismatch(got Type, want string) {
	r.Fail(fmt.Errorf("a Thrift field is of %s where %s belongs", got, want))
}

// Int reads an integer of any width.
func (r *Reader) Int(t Type) int64 {
	switch t {
	case I16, I32, I64:
		if at := uint(r.At); at < uint(len(r.Data)) && r.Data[at] < 0x80 {
			r.At++
			return encodings.Unzigzag(uint64(r.Data[at]))
		}
		return encodings.Unzigzag(r.uvarint())
	case I8:
		return int64(int8(r.byte()))
	default:
		r.mismatch(t, "an integer")
		return 0
	}
}

// Size reads a count or length that must fit 31 bits.
func (r *Reader) Size(t Type) int {
	at := r.At
	n := r.Int(t)
	if n < 0 || n > math.MaxInt32 {
		r.At = at
		r.Fail(fmt.Errorf("a size or count is %d", n))
		return 0
	}
	return int(n)
}

// Bool returns the value of a boolean field.
func (r *Reader) Bool(t Type) bool {
	if t != True && t != False {
		r.mismatch(t, "a boolean")
	}
	return t == True
}

// BoolElement reads a boolean in a list, where 1 is true and writers differ on false.
func (r *Reader) BoolElement() bool { return r.byte() == 1 }

// Float reads a double.
func (r *Reader) Float() float64 {
	if data := r.take(8); data != nil {
		return math.Float64frombits(binary.LittleEndian.Uint64(data))
	}
	return 0
}

// Bytes reads a string or binary value, without copying it.
func (r *Reader) Bytes(t Type) []byte {
	if t != Binary {
		r.mismatch(t, "a string")
	}
	return r.take(r.uvarint())
}

// Enter checks that a struct follows, and returns the header to pass to Next.
func (r *Reader) Enter(t Type) Field {
	if t != Struct {
		r.mismatch(t, "a struct")
	}
	return Field{}
}

// List reads a list's header. The count is never more than the bytes that are left.
func (r *Reader) List(t Type) (count int, element Type) {
	if t != List && t != Set {
		r.mismatch(t, "a list")
	}
	header := r.byte()
	size := uint64(header >> 4)
	if size == 15 {
		size = r.uvarint()
	}
	return r.bounded(size), Type(header & 15)
}

func (r *Reader) bounded(count uint64) int {
	if count > uint64(len(r.Data)-r.At) {
		r.Fail(ErrShort)
		return 0
	}
	return int(count)
}

// Skip passes over a field's value.
func (r *Reader) Skip(t Type) { r.skip(t, 0) }

func (r *Reader) skip(t Type, depth int) {
	switch t {
	case True, False:
	case I8:
		r.byte()
	case I16, I32, I64:
		r.skipInt()
	case Double:
		r.take(8)
	case UUID:
		r.take(16)
	case Binary:
		r.LooseBytes(t)
	case List, Set, Map, Struct:
		r.skipContainer(t, depth+1)
	default:
		r.Fail(fmt.Errorf("Thrift has no field of %s", t)) //nolint:staticcheck // a proper noun
	}
}

func (r *Reader) skipContainer(t Type, depth int) {
	if depth > maxDepth {
		r.Fail(fmt.Errorf("the metadata is nested more than %d deep", maxDepth))
		return
	}
	switch t {
	case Struct:
		for f := (Field{}); r.Next(&f); {
			r.skip(f.Type, depth)
		}
	case Map:
		count, types := r.bounded(r.uvarint()), byte(0)
		if count > 0 {
			types = r.byte()
		}
		for ; count > 0 && r.Err == nil; count-- {
			r.skip(elementType(Type(types>>4)), depth)
			r.skip(elementType(Type(types&15)), depth)
		}
	default:
		count, element := r.List(t)
		for element = elementType(element); count > 0 && r.Err == nil; count-- {
			r.skip(element, depth)
		}
	}
}

// elementType is the type to skip an element as: unlike a field, a boolean element takes a byte.
func elementType(t Type) Type {
	if t == True || t == False {
		return I8
	}
	return t
}
