package avro

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"math"
	"slices"
)

// encodeDefault appends a field's JSON default in Avro's binary encoding, so that the one decoder can read it.
func encodeDefault(out []byte, s *schema, value any, depth int) (_ []byte, ok bool) {
	number, _ := value.(json.Number)
	word, isText := value.(string)
	switch s.kind {
	case kindNull:
		return out, value == nil
	case kindBoolean:
		truth, ok := value.(bool)
		if truth {
			return append(out, 1), ok
		}
		return append(out, 0), ok
	case kindInt, kindLong:
		n, err := number.Int64()
		return binary.AppendVarint(out, n), err == nil && (s.kind == kindLong || n == int64(int32(n)))
	case kindFloat, kindDouble:
		x, err := json.Number(number.String() + word).Float64()
		if s.kind == kindFloat {
			return binary.LittleEndian.AppendUint32(out, math.Float32bits(float32(x))), err == nil
		}
		return binary.LittleEndian.AppendUint64(out, math.Float64bits(x)), err == nil
	case kindString:
		return appendSized(out, []byte(word)), isText
	case kindBytes, kindFixed:
		var data []byte
		for _, r := range word { // each code point up to 255 is one byte
			data, isText = append(data, byte(r)), isText && r < 256
		}
		if s.kind == kindFixed {
			return append(out, data...), isText && len(data) == s.size
		}
		return appendSized(out, data), isText
	case kindEnum:
		return binary.AppendVarint(out, int64(slices.Index(s.symbols, word))), isText && slices.Contains(s.symbols, word)
	default:
		if depth > maxSchemaDepth {
			return out, false
		}
		return encodeComposite(out, s, value, depth+1)
	}
}

func appendSized(out, data []byte) []byte {
	return append(binary.AppendVarint(out, int64(len(data))), data...)
}

func encodeComposite(out []byte, s *schema, value any, depth int) (_ []byte, ok bool) {
	items, isArray := value.([]any)
	members, isObject := value.(map[string]any)
	add := func(s *schema, value any) {
		var fits bool
		out, fits = encodeDefault(out, s, value, depth)
		ok = ok && fits
	}
	switch s.kind {
	case kindUnion:
		for i, branch := range s.branches {
			if encoded, ok := encodeDefault(binary.AppendVarint(out, int64(i)), branch, value, depth); ok {
				return encoded, true
			}
		}
		return out, false
	case kindRecord:
		ok = isObject
		for i := 0; ok && i < len(s.fields); i++ {
			member, given := members[s.fields[i].name]
			if !given {
				member, ok = s.fields[i].preset, s.fields[i].hasDefault
			}
			add(s.fields[i].schema, member)
		}
		return out, ok
	default:
	}
	if ok = isArray == (s.kind == kindArray) && isObject == (s.kind == kindMap); len(items)+len(members) > 0 {
		out = binary.AppendVarint(out, int64(len(items)+len(members)))
	}
	for _, item := range items {
		add(s.items, item)
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		out = appendSized(out, []byte(key))
		add(s.items, members[key])
	}
	return append(out, 0), ok
}
