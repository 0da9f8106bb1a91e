package table

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"

	"github.com/go-json-experiment/json/jsontext"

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
			refs[i] = encodings.Ref{Start: uint32(start), Length: uint32(len(out) - start)}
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
	case Int:
		each(func(i int) { out = appendInt(out, v.Ints[i]) })
	case Uint:
		each(func(i int) { out = appendUint(out, uint64(v.Ints[i])) })
	case Float:
		each(func(i int) {
			if x := v.Floats[i]; math.IsNaN(x) || math.IsInf(x, 0) {
				out = quote(append(quote(out), nonFinite(x)...))
			} else {
				out = appendFloat(out, x, field.Bits)
			}
		})
	case Decimal:
		each(func(i int) {
			scale := field.Scale
			if field.OwnScale {
				scale = int(v.Scales[i])
			}
			if len(v.Ints) > 0 {
				out = quote(appendDecimal(quote(out), v.Ints[i], scale))
			} else {
				out = quote(appendWideDecimal(quote(out), v.Bytes.At(i), scale))
			}
		})
	case Date:
		each(func(i int) { out = quote(appendDate(quote(out), v.Ints[i])) })
	case Time:
		each(func(i int) { out = quote(appendTime(quote(out), v.Ints[i], field.Unit)) })
	case Timestamp:
		var day dayText
		each(func(i int) {
			var seconds, nanos int64
			if len(v.Nanos) > 0 {
				seconds, nanos = v.Ints[i], int64(v.Nanos[i])
			} else {
				seconds, nanos = field.Unit.Split(v.Ints[i])
			}
			if out = day.appendTimestamp(quote(out), seconds, nanos); field.Instant {
				out = append(out, 'Z')
			}
			out = quote(out)
		})
	case UUID:
		each(func(i int) { out = quote(appendUUID(quote(out), v.Bytes.At(i))) })
	case Interval:
		each(func(i int) {
			b, word := v.Bytes.At(i), binary.LittleEndian.Uint32
			out = fmt.Appendf(out, `{"months":%d,"days":%d,"millis":%d}`, word(b), word(b[4:]), word(b[8:]))
		})
	case JSON:
		each(func(i int) {
			if value := v.Bytes.At(i); quoted || value[0] != '"' {
				out = append(out, value...)
			} else if bare, err := jsontext.AppendUnquote(out, value); err == nil {
				out = bare
			} else {
				out = append(out, value[1:len(value)-1]...) // a lone surrogate has no other spelling
			}
		})
	case String, Binary:
		switch text := field.Kind == String || style.Binary == AsText; {
		case text && quoted:
			out = quoteAll(out, refs, v.Bytes.Data, v.Bytes.Refs[from:to])
		case text:
			each(func(i int) { out = append(out, v.Bytes.At(i)...) })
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

func appendUUID(out, id []byte) []byte {
	for _, length := range [...]int{4, 2, 2, 2} {
		out, id = append(hex.AppendEncode(out, id[:length]), '-'), id[length:]
	}
	return hex.AppendEncode(out, id)
}
