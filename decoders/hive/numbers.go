package hive

import (
	"bytes"
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
	"unsafe"

	"strata/internal/table"
)

// numeral is the start of a number: a sign, digits, and perhaps a point and more digits.
type numeral struct {
	// digits is all of them as one number. It has wrapped if there are more than mostDigits.
	digits          uint64
	whole, fraction int
	negative        bool
	// end is the position after it.
	end int
}

const mostDigits = 18

func addDigits(n uint64, data []byte, at int) (_ uint64, end int) {
	for ; uint(at) < uint(len(data)) && data[at]-'0' <= 9; at++ {
		n = 10*n + uint64(data[at]-'0')
	}
	return n, at
}

func (n *numeral) scan(data []byte) {
	start := 0
	if len(data) > 0 && (data[0] == '-' || data[0] == '+') {
		start, n.negative = 1, data[0] == '-'
	}
	n.digits, n.end = addDigits(0, data, start)
	if n.whole = n.end - start; n.end < len(data) && data[n.end] == '.' {
		start = n.end + 1
		n.digits, n.end = addDigits(n.digits, data, start)
		n.fraction = n.end - start
	}
}

func (n *numeral) signed() int64 {
	if n.negative {
		return -int64(n.digits)
	}
	return int64(n.digits)
}

func parseInt(f *table.Field, data []byte, v *table.Vector) bool {
	var n numeral
	if n.scan(data); n.whole == 0 || n.end < len(data) {
		return false
	}
	value, spare := n.signed(), uint(64-f.Bits)&63
	if n.fraction > 0 || n.whole > mostDigits {
		whole, _, _ := bytes.Cut(data, []byte(".")) // Hive cuts 1.9 to 1
		var err error
		if value, err = strconv.ParseInt(string(whole), 10, 64); err != nil {
			return false
		}
	}
	return value<<spare>>spare == value && addInt(v, value)
}

func parseFloat(f *table.Field, data []byte, v *table.Vector) bool {
	x, err := strconv.ParseFloat(unsafe.String(unsafe.SliceData(data), len(data)), f.Bits)
	if err != nil && !errors.Is(err, strconv.ErrRange) {
		return false
	}
	// Go also reads hex, "inf" and underscores, which Hive does not.
	if data[0] == '-' || data[0] == '+' {
		data = data[1:]
	}
	if data[0] > '9' && string(data) != "NaN" && string(data) != "Infinity" || len(data) > 1 && data[1]|0x20 == 'x' || bytes.IndexByte(data, '_') >= 0 {
		return false
	}
	v.Floats = append(v.Floats, x)
	return true
}

func parseDecimal(f *table.Field, data []byte, v *table.Vector) bool {
	const longest = 1000
	var n numeral
	n.scan(data)
	count, scale := n.whole+n.fraction, n.fraction
	if n.end < len(data) {
		power, err := strconv.ParseInt(string(data[n.end+1:]), 10, 16)
		if scale -= int(power); err != nil || data[n.end]|0x20 != 'e' {
			return false
		}
	}
	switch {
	case count == 0 || count > longest || max(scale, -scale) > longest:
		return false
	case count <= mostDigits:
		return addSmallDecimal(f, n.signed(), scale, v)
	}
	digits, _ := new(big.Int).SetString(strings.Replace(string(data[:n.end]), ".", "", 1), 10)
	return addDecimal(f, digits, scale, v)
}

func addSmallDecimal(f *table.Field, n int64, scale int, v *table.Vector) bool {
	const mostSmall = 1e17
	for ; scale < f.Scale && max(n, -n) < mostSmall && n != math.MinInt64; scale++ {
		n *= 10
	}
	if scale != f.Scale || len(v.Bytes.Refs) > 0 || f.Precision > mostDigits {
		return addDecimal(f, big.NewInt(n), scale, v)
	}
	return uint64(max(n, -n)) < uint64(table.PowersOfTen[f.Precision]) && addInt(v, n)
}

// addDecimal rounds a number to the field's scale, and appends it if it then fits its precision.
func addDecimal(f *table.Field, n *big.Int, scale int, v *table.Vector) bool {
	if table.Rescale(n, scale, f.Scale); n.CmpAbs(table.PowerOfTen(f.Precision)) >= 0 {
		return false
	}
	v.AppendDecimal(n)
	return true
}
