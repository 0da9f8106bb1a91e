package table

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"

	"encoding/json/jsontext"

	"strata/decoders/encodings"
)

// spellLeaves appends a cell for each of some values of a vector that has no dictionary.
func spellLeaves(cells *encodings.Strings, field *Field, style Style, v *Vector, from, to int) {
	var refs []encodings.Ref
	cells.Refs, refs = encodings.Extend(cells.Refs, to-from)
	out, quoted := cells.Data, !style.Bare
	quote := func(out []byte) []byte {
		if quoted {
			return append(out, '"')
		}
		return out
	}
	// each is inlined, which gives every kind a loop of its own.
	each := func(spell func(i int)) {
		for i := range refs {
			start := len(out)
			spell(from + i)
			refs[i] = closeCell(out, start)
		}
	}
	inStretches := func(spell func(refs []encodings.Ref, from int)) {
		for done := 0; done < len(refs); done += stretch {
			spell(refs[done:min(done+stretch, len(refs))], from+done)
		}
	}
	switch field.Kind {
	case Bool:
		no := encodings.Ref{Start: uint32(len(out)), Length: 5}
		words := [2]encodings.Ref{no, {Start: no.Start + 5, Length: 4}}
		out = append(out, "falsetrue"...)
		for i := range refs {
			refs[i] = words[v.Ints[from+i]&1]
		}
	case Int, Uint:
		inStretches(func(refs []encodings.Ref, from int) {
			out = spellInts(out, refs, v.Ints[from:][:len(refs)], field.Kind == Int)
		})
	case Float:
		inStretches(func(refs []encodings.Ref, from int) {
			out = spellFloats(out, refs, v.Floats[from:][:len(refs)], field.Bits, quoted)
		})
	case Date, Time, Timestamp:
		inStretches(func(refs []encodings.Ref, from int) { out = spellTimes(out, refs, field, v, from, quoted) })
	case Decimal:
		inStretches(func(refs []encodings.Ref, from int) {
			var short bool
			if !field.OwnScale {
				out, short = spellShortDecimals(out, refs, v, from, field.Scale, quoted)
			}
			for i := 0; !short && i < len(refs); i++ {
				start, scale := len(out), field.Scale
				if field.OwnScale {
					scale = int(v.Scales[from+i])
				}
				out = quote(appendDecimal(quote(out), Value{v, from + i}, scale))
				refs[i] = closeCell(out, start)
			}
		})
	case UUID:
		each(func(i int) { out = quote(appendUUID(quote(out), v.Bytes.At(i))) })
	case Interval:
		each(func(i int) {
			b, word := v.Bytes.At(i), binary.LittleEndian.Uint32
			out = fmt.Appendf(out, `{"months":%d,"days":%d,"millis":%d}`, word(b), word(b[4:]), word(b[8:]))
		})
	case JSON:
		start := len(out)
		if out = copyAll(out, refs, v.Bytes.Data, v.Bytes.Refs[from:to]); !quoted {
			out = unquoteAll(out, refs, bytes.IndexByte(out[start:], '\\') >= 0)
		}
	case String, Binary:
		switch text := field.Kind == String || style.Binary == AsText; {
		case text && quoted:
			out = quoteAll(out, refs, v.Bytes.Data, v.Bytes.Refs[from:to])
		case text:
			out = copyAll(out, refs, v.Bytes.Data, v.Bytes.Refs[from:to])
		case style.Binary == Readable && field.Notation != nil:
			each(func(i int) {
				switch notation, spelled := field.Notation(v.Bytes.At(i)); {
				case !spelled:
					out = quote(base64.StdEncoding.AppendEncode(quote(out), v.Bytes.At(i)))
				case quoted:
					out = AppendQuoted(out, []byte(notation))
				default:
					out = append(out, notation...)
				}
			})
		case style.Binary == Hex:
			each(func(i int) { out = quote(hex.AppendEncode(quote(out), v.Bytes.At(i))) })
		default:
			each(func(i int) { out = quote(base64.StdEncoding.AppendEncode(quote(out), v.Bytes.At(i))) })
		}
	default:
		null := encodings.Ref{}
		if quoted {
			null.Length = uint32(len(nullText))
		}
		encodings.Fill(refs, null)
	}
	cells.Data = out
}

// unquoteAll makes those cells of JSON bare that are strings.
func unquoteAll(out []byte, cells []encodings.Ref, anyEscapes bool) []byte {
	for i, cell := range cells {
		value := out[cell.Start:][:cell.Length]
		if value[0] != '"' {
			continue
		}
		cells[i] = encodings.Ref{Start: cell.Start + 1, Length: cell.Length - 2}
		if anyEscapes && bytes.IndexByte(value, '\\') >= 0 {
			// A lone surrogate fails, as it has no other spelling.
			if bare, err := jsontext.AppendUnquote(out, value); err == nil {
				cells[i], out = closeCell(bare, len(out)), bare
			}
		}
	}
	return out
}

func appendUUID(out, id []byte) []byte {
	for _, length := range [...]int{4, 2, 2, 2} {
		out, id = append(hex.AppendEncode(out, id[:length]), '-'), id[length:]
	}
	return hex.AppendEncode(out, id)
}

// copyAll appends strings as they are. Those that lie close together take one copy, with what is between them.
func copyAll(out []byte, cells []encodings.Ref, data []byte, refs []encodings.Ref) []byte {
	least, most, total := uint32(math.MaxUint32), uint32(0), 0
	for _, ref := range refs {
		least, most, total = min(least, ref.Start), max(most, ref.Start+ref.Length), total+int(ref.Length)
	}
	if len(refs) > 0 && int(most-least) <= total+8*len(refs) {
		for i, ref := range refs {
			cells[i] = encodings.Ref{Start: ref.Start - least + uint32(len(out)), Length: ref.Length}
		}
		return append(out, data[least:most]...)
	}
	for i, ref := range refs {
		cells[i], out = encodings.Ref{Start: uint32(len(out)), Length: ref.Length}, append(out, data[ref.Start:][:ref.Length]...)
	}
	return out
}
