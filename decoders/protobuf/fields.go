// Package protobuf walks Protocol Buffers messages, and knows where each field lies.
//
//	message = field …          field = varint of number×8 + wire type, then a varint, 4 or 8 bytes, or a length and bytes
package protobuf

import (
	"fmt"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"
)

// Field is one occurrence of a field.
type Field struct {
	Number int
	Type   protowire.Type
	// Uint is the value of a varint or fixed-width field, and Bytes that of any other.
	Uint  uint64
	Bytes []byte
	// Start, Body and End are where the tag starts, the value starts, and the value ends.
	Start, Body, End int
}

// Reader remembers the first error of any message that it walks, so that parsing code checks once.
type Reader struct{ Err error }

// Fields yields the fields of a message.
func (r *Reader) Fields(message []byte) iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for at := 0; at < len(message) && r.Err == nil; {
			var f Field
			if f, r.Err = scan(message, at); r.Err != nil || !yield(f) {
				return
			}
			at = f.End
		}
	}
}

func scan(message []byte, at int) (Field, error) {
	number, wireType, size := protowire.ConsumeTag(message[at:])
	f := Field{Number: int(number), Type: wireType, Start: at, Body: at + size}
	if size >= 0 {
		rest := message[f.Body:]
		switch size = protowire.ConsumeFieldValue(number, wireType, rest); {
		case size < 0:
		case wireType == protowire.VarintType:
			f.Uint, _ = protowire.ConsumeVarint(rest)
		case wireType == protowire.Fixed64Type:
			f.Uint, _ = protowire.ConsumeFixed64(rest)
		case wireType == protowire.BytesType:
			f.Bytes, _ = protowire.ConsumeBytes(rest)
		default:
			f.Bytes = rest[:size]
		}
	}
	if size < 0 {
		return f, fmt.Errorf("the protobuf field at its byte %d is malformed or cut short", at)
	}
	if f.End = f.Body + size; f.Bytes != nil {
		f.Body = f.End - len(f.Bytes)
	}
	return f, nil
}

// Int is the value of a size or count. One too large for an int64 comes out negative.
func (f Field) Int() int64 { return int64(f.Uint) }

// Signed is the value of a sint32 or sint64.
func (f Field) Signed() int64 { return protowire.DecodeZigZag(f.Uint) }

// Ints appends the values of a repeated integer field, packed or not.
func (r *Reader) Ints(list []int64, f Field) []int64 {
	if f.Type != protowire.BytesType {
		return append(list, f.Int())
	}
	for rest := f.Bytes; len(rest) > 0; {
		value, size := protowire.ConsumeVarint(rest)
		if size < 0 {
			r.Err = fmt.Errorf("the packed numbers of protobuf field %d are malformed", f.Number)
			break
		}
		list, rest = append(list, int64(value)), rest[size:]
	}
	return list
}

// Find returns a message's last field of a number. Its Number is 0 if there is none.
func (r *Reader) Find(message []byte, number int) (found Field) {
	for f := range r.Fields(message) {
		if f.Number == number {
			found = f
		}
	}
	return found
}

// All returns the bytes of each of a message's fields of a number.
func (r *Reader) All(message []byte, number int) (all [][]byte) {
	for f := range r.Fields(message) {
		if f.Number == number {
			all = append(all, f.Bytes)
		}
	}
	return all
}
