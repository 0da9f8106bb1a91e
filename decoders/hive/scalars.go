package hive

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"strings"
	"unicode/utf8"

	"strata/internal/table"
)

// parse appends the value that some text spells, if it spells one of the field's type.
func (s *SerDe) parse(f *table.Field, data []byte, v *table.Vector) bool {
	switch f.Kind {
	case table.String:
		addString(f, s.unescape(data), v)
		return true
	case table.Binary:
		if decoded, err := base64.RawStdEncoding.AppendDecode(nil, bytes.TrimRight(data, "=")); err == nil {
			data = decoded
		}
		v.Bytes.Add(data)
		return true
	case table.Bool:
		return parseBool(data, v)
	case table.Int:
		return parseInt(f, data, v)
	case table.Float:
		return parseFloat(f, data, v)
	case table.Decimal:
		return parseDecimal(f, data, v)
	case table.Date:
		days, ok := parseDate(data)
		return ok && addInt(v, days)
	default:
		return parseTimestamp(data, v)
	}
}

func addInt(v *table.Vector, n int64) bool {
	v.Ints = append(v.Ints, n)
	return true
}

func parseBool(data []byte, v *table.Vector) bool {
	const lower = 0x20202020
	if len(data) != 4 && (len(data) != 5 || data[4]|0x20 != 'e') {
		return false
	}
	start := [2]uint32{'t'<<24 | 'r'<<16 | 'u'<<8 | 'e', 'f'<<24 | 'a'<<16 | 'l'<<8 | 's'}[len(data)-4]
	return binary.BigEndian.Uint32(data)|lower == start && addInt(v, int64(5-len(data)))
}

func (s *SerDe) unescape(data []byte) []byte {
	if s.escape < 0 || bytes.IndexByte(data, byte(s.escape)) < 0 {
		return data
	}
	var out []byte
	for at := 0; at < len(data); at++ {
		b := data[at]
		if int(b) == s.escape && at+1 < len(data) {
			at++
			b = cmp.Or(map[byte]byte{'n': '\n', 'r': '\r'}[data[at]], data[at])
		}
		out = append(out, b)
	}
	return out
}

// addString cuts a char or varchar to its length in characters, and pads a char to it.
func addString(f *table.Field, data []byte, v *table.Vector) {
	if f.Length > 0 {
		end, count := 0, 0
		for ; end < len(data) && count < f.Length; count++ {
			_, size := utf8.DecodeRune(data[end:])
			end += size
		}
		if data = data[:end:end]; strings.HasPrefix(f.Alias, "char") {
			data = append(data, strings.Repeat(" ", f.Length-count)...)
		}
	}
	v.Bytes.Add(data)
}

// alters reports whether text that parses as a type loses something by it.
func alters(f *table.Field, data []byte) bool {
	switch f.Kind {
	case table.String:
		return f.Length > 0 && utf8.RuneCount(bytes.TrimRight(data, " ")) > f.Length
	case table.Int, table.Decimal:
		point := bytes.IndexByte(data, '.')
		return point >= 0 && len(data)-point-1 > f.Scale && !bytes.ContainsAny(data, "eE") && len(bytes.TrimRight(data[point+1:], "0 ")) > f.Scale
	default:
		return false
	}
}
