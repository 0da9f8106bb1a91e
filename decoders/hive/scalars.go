package hive

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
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
		isTrue := bytes.EqualFold(data, []byte("true"))
		return (isTrue || bytes.EqualFold(data, []byte("false"))) && addInt(v, int64(5-len(data)))
	case table.Int:
		// Hive cuts 1.9 to 1.
		whole, fraction, _ := bytes.Cut(data, []byte("."))
		n, err := strconv.ParseInt(string(whole), 10, f.Bits)
		return err == nil && allDigits(fraction) && addInt(v, n)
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

func allDigits(data []byte) bool {
	for _, b := range data {
		if b-'0' > 9 {
			return false
		}
	}
	return true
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

// firstLetter finds what lies above the digits in ASCII, which few numbers have.
func firstLetter(data []byte) int {
	for at, b := range data {
		if b > '9' {
			return at
		}
	}
	return -1
}

// splitNumber takes a finite number apart: digits × 10^exponent, with any sign before the digits.
func splitNumber(data []byte) (digits string, exponent int, ok bool) {
	if at := firstLetter(data); at >= 0 && data[at]|0x20 == 'e' {
		power, err := strconv.ParseInt(string(data[at+1:]), 10, 16)
		if data, exponent = data[:at], int(power); err != nil {
			return "", 0, false
		}
	}
	whole, fraction, _ := bytes.Cut(data, []byte("."))
	unsigned := whole
	if len(whole) > 0 && (whole[0] == '-' || whole[0] == '+') {
		unsigned = whole[1:]
	}
	return string(whole) + string(fraction), exponent - len(fraction), allDigits(unsigned) && allDigits(fraction) && len(unsigned)+len(fraction) > 0
}

func parseFloat(f *table.Field, data []byte, v *table.Vector) bool {
	x, err := strconv.ParseFloat(string(data), f.Bits)
	// Go also reads hex, "inf" and underscores, which Hive does not.
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return false
	}
	if at := firstLetter(data); at >= 0 {
		name := string(data[at:])
		if bytes.ContainsAny(data, "xX_") || err == nil && (math.IsNaN(x) && name != "NaN" || math.IsInf(x, 0) && name != "Infinity") {
			return false
		}
	}
	v.Floats = append(v.Floats, x)
	return true
}

func parseDecimal(f *table.Field, data []byte, v *table.Vector) bool {
	const longest = 1000
	digits, exponent, ok := splitNumber(data)
	if !ok || len(digits) > longest || max(exponent, -exponent) > longest {
		return false
	}
	if small, err := strconv.ParseInt(digits, 10, 64); err == nil {
		return addSmallDecimal(f, small, -exponent, v)
	}
	n, _ := new(big.Int).SetString(digits, 10)
	return addDecimal(f, n, -exponent, v)
}

func addSmallDecimal(f *table.Field, n int64, scale int, v *table.Vector) bool {
	const mostSmall = 1e17
	for ; scale < f.Scale && max(n, -n) < mostSmall && n != math.MinInt64; scale++ {
		n *= 10
	}
	if scale != f.Scale || len(v.Bytes.Refs) > 0 || f.Precision > 15 {
		return addDecimal(f, big.NewInt(n), scale, v)
	}
	return math.Abs(float64(n)) < math.Pow10(f.Precision) && addInt(v, n)
}

// addDecimal rounds a number to the field's scale, and appends it if it then fits its precision.
func addDecimal(f *table.Field, n *big.Int, scale int, v *table.Vector) bool {
	if table.Rescale(n, scale, f.Scale); n.CmpAbs(table.PowerOfTen(f.Precision)) >= 0 {
		return false
	}
	v.AppendDecimal(n)
	return true
}

// number reads digits that have been checked.
func number(digits []byte) (n int) {
	for _, b := range digits {
		n = 10*n + int(b-'0')
	}
	return n
}

// fits reports whether data has digits wherever a pattern has 0, and otherwise the pattern's own bytes.
func fits(data []byte, pattern string) bool {
	for i := 0; i < len(data) && i < len(pattern); i++ {
		if data[i] != pattern[i] && (pattern[i] != '0' || data[i]-'0' > 9) {
			return false
		}
	}
	return len(data) == len(pattern)
}

func parseDate(data []byte) (days int64, ok bool) {
	if !fits(data, "0000-00-00") {
		return 0, false
	}
	month := time.Month(number(data[5:7]))
	date := time.Date(number(data[:4]), month, number(data[8:]), 0, 0, 0, 0, time.UTC)
	return date.Unix() / 86400, date.Month() == month
}

func parseTimestamp(data []byte, v *table.Vector) bool {
	const dateLength, pattern = 10, " 00:00:00.000000000"
	if len(data) < len("0000-00-00 00:00:00") || len(data) > dateLength+len(pattern) {
		return false
	}
	days, ok := parseDate(data[:dateLength])
	clock := data[dateLength:]
	if !ok || !fits(clock, pattern[:len(clock)]) {
		return false
	}
	hour, minute, second, fraction := number(clock[1:3]), number(clock[4:6]), number(clock[7:9]), clock[min(10, len(clock)):]
	if hour > 23 || minute > 59 || second > 59 {
		return false
	}
	v.Nanos = append(v.Nanos, int32(number(fraction)*int(math.Pow10(9-len(fraction)))))
	return addInt(v, 86400*days+int64(3600*hour+60*minute+second))
}

// alters reports whether text that parses as a type loses something by it.
func alters(f *table.Field, data []byte) bool {
	switch f.Kind {
	case table.String:
		return f.Length > 0 && utf8.RuneCount(bytes.TrimRight(data, " ")) > f.Length
	case table.Int, table.Decimal:
		point := bytes.IndexByte(data, '.')
		return point >= 0 && !bytes.ContainsAny(data, "eE") && len(bytes.TrimRight(data[point+1:], "0 ")) > f.Scale
	default:
		return false
	}
}
