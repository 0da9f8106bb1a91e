package predicate

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"sort"
	"strconv"
	"strings"

	"strata/internal/table"
	"strata/internal/text"
)

type literalKind uint8

const (
	nullLiteral literalKind = iota
	numberLiteral
	textLiteral
	boolLiteral
	momentLiteral
	timeLiteral
	hexLiteral
)

// literal is a value as it was written. Plain text takes the type of the column that it meets.
type literal struct {
	kind          literalKind
	text, spelled string
	at            int
}

// constant is a literal as a value of one column.
type constant struct {
	spelled string
	// compare says how a value of the column compares with it.
	compare func(table.Value) int
	// whole, if set, does the same for a vector's Ints, as long as it has no Nanos.
	whole *integer
	// probe is for a bloom filter. It has no vector if the column cannot hold the constant.
	probe table.Value

	// One of these puts it in order among its like.
	number *big.Rat
	float  float64
	bytes  []byte
}

func (c *constant) order(other *constant) int {
	if c.number != nil && other.number != nil {
		return c.number.Cmp(other.number)
	}
	return cmp.Or(table.CompareFloats(c.float, other.float), bytes.Compare(c.bytes, other.bytes))
}

// integer stands for any fraction among the int64s: tie is how floor compares with it.
type integer struct {
	floor int64
	tie   int
}

func newInteger(r *big.Rat) *integer {
	floor := new(big.Int).Div(r.Num(), r.Denom())
	switch {
	case !floor.IsInt64() && floor.Sign() < 0:
		return &integer{math.MinInt64, 1}
	case !floor.IsInt64():
		return &integer{math.MaxInt64, -1}
	case !r.IsInt():
		return &integer{floor.Int64(), -1}
	}
	return &integer{floor.Int64(), 0}
}

func (i *integer) compare(n int64) int { return cmp.Or(cmp.Compare(n, i.floor), i.tie) }

func times(r *big.Rat, num, denom int64) *big.Rat { return new(big.Rat).Mul(r, big.NewRat(num, denom)) }

var wants = map[table.Kind]struct {
	kind    literalKind
	example string
}{
	table.Bool: {boolLiteral, "true or false"}, table.Int: {numberLiteral, "a number"}, table.Uint: {numberLiteral, "a number"},
	table.Float: {numberLiteral, "a number"}, table.Decimal: {numberLiteral, "a number"}, table.Date: {momentLiteral, "a date such as '2024-01-31'"},
	table.Time: {timeLiteral, "a time such as '12:34:56'"}, table.Timestamp: {momentLiteral, "a time such as '2024-01-31 12:34:56'"},
	table.UUID: {hexLiteral, "a UUID in single quotes"}, table.Binary: {hexLiteral, "text, or bytes such as X'00ff'"},
}

// against makes a constant for a field. cast is as for a Test.
func (l literal) against(f *table.Field) (c *constant, cast string, err error) {
	c = &constant{spelled: text.Brief(l.spelled, 60)}
	if n, err := strconv.ParseInt(l.text, 10, 64); err == nil && l.kind == numberLiteral {
		c.spelled = text.Number(n)
	}
	want, known := wants[f.Kind]
	switch {
	case f.Kind == table.String || f.Kind == table.JSON:
		cast, err = c.againstText(l, f)
		return c, cast, err
	case f.Kind == table.Null:
		return c, "", nil
	case !known:
		return c, "", errors.New("can only be tested with IS NULL")
	case l.kind != want.kind && l.kind != textLiteral || !c.parse(l, want.kind, f):
		return c, "", fmt.Errorf("%s is not %s", c.spelled, want.example)
	}
	return c, "", nil
}

func (c *constant) parse(l literal, as literalKind, f *table.Field) (ok bool) {
	switch {
	case f.Kind == table.Binary && l.kind == textLiteral:
		c.setBytes([]byte(l.text))
		return true
	case as == hexLiteral:
		data, err := hex.DecodeString(strings.ReplaceAll(l.text, "-", ""))
		c.setBytes(data)
		return err == nil && (f.Kind != table.UUID || len(data) == 16)
	case f.Kind == table.Float:
		return c.setFloat(l.text, f.Bits)
	}
	if c.number = readExactly(as, l.text); c.number != nil {
		c.setNumber(f)
	}
	return c.number != nil
}

func (c *constant) setBytes(data []byte) {
	c.bytes, c.probe.Vector = data, new(table.Vector)
	c.probe.Bytes.Add(data)
	c.compare = func(v table.Value) int { return bytes.Compare(v.Bytes.At(v.At), data) }
}

// setFloat rounds to the column's width, so that a value equals what is printed for it.
func (c *constant) setFloat(written string, bits int) bool {
	x, err := strconv.ParseFloat(strings.ReplaceAll(strings.TrimSpace(written), "_", ""), 64)
	const largestHalf, halfInfinity = 65504, 0x7c00
	if size := math.Abs(x); bits == 32 && size <= math.MaxFloat32+1e31 {
		x = float64(float32(x))
	} else if bits == 16 && size <= largestHalf {
		nearest := sort.Search(halfInfinity, func(h int) bool { return size <= (table.Half(uint16(h))+table.Half(uint16(h+1)))/2 })
		x = math.Copysign(table.Half(uint16(nearest)), x)
	}
	c.float, c.probe.Vector = x, &table.Vector{Floats: []float64{x}}
	c.compare = func(v table.Value) int { return table.CompareFloats(v.Floats[v.At], x) }
	return err == nil
}

func (c *constant) setNumber(f *table.Field) {
	ticks := c.number
	switch f.Kind {
	case table.Date:
		ticks = times(ticks, 1, secondsPerDay)
	case table.Time, table.Timestamp:
		ticks = times(ticks, int64(f.Unit), 1)
	case table.Decimal:
		ticks = new(big.Rat).Mul(ticks, new(big.Rat).SetInt(table.PowerOfTen(f.Scale)))
	case table.Uint:
		ticks = new(big.Rat).Add(ticks, big.NewRat(math.MinInt64, 1))
	default:
	}
	whole := newInteger(ticks)
	if whole.tie == 0 {
		c.probe.Vector = &table.Vector{Ints: []int64{whole.floor}}
	}
	c.whole, c.compare = whole, func(v table.Value) int { return whole.compare(v.Ints[v.At]) }
	switch f.Kind {
	case table.Uint:
		c.whole, c.compare = nil, func(v table.Value) int { return whole.compare(v.Ints[v.At] ^ math.MinInt64) }
		if whole.tie == 0 {
			c.probe.Ints[0] ^= math.MinInt64
		}
	case table.Decimal:
		c.widenDecimal(f)
	case table.Timestamp:
		c.widenTimestamp()
	default:
	}
}

// widenDecimal allows for values that are kept as bytes, or bring their own scale.
func (c *constant) widenDecimal(f *table.Field) {
	whole := c.whole
	if f.OwnScale {
		c.whole, c.probe.Vector = nil, nil
	}
	c.compare = func(v table.Value) int {
		if len(v.Ints) > 0 && !f.OwnScale {
			return whole.compare(v.Ints[v.At])
		} else if !f.OwnScale {
			if small, fits := table.SmallInt(v.Bytes.At(v.At)); fits {
				return whole.compare(small)
			}
		}
		return f.Exact(v).Cmp(c.number)
	}
}

// widenTimestamp allows for values that are kept as seconds and nanoseconds.
func (c *constant) widenTimestamp() {
	seconds := newInteger(c.number).floor
	nanos := newInteger(times(new(big.Rat).Sub(c.number, big.NewRat(seconds, 1)), 1e9, 1))
	if c.probe.Vector != nil {
		c.probe.Ints[0], c.probe.Nanos = seconds, []int32{int32(nanos.floor)}
	}
	c.compare = func(v table.Value) int {
		if len(v.Nanos) == 0 {
			return c.whole.compare(v.Ints[v.At])
		}
		return cmp.Or(cmp.Compare(v.Ints[v.At], seconds), nanos.compare(int64(v.Nanos[v.At])))
	}
}

// textCast says what has to be done to a field's values to get their text.
func textCast(f *table.Field) string {
	switch {
	case f.Kind == table.JSON:
		return "as text"
	case strings.HasPrefix(f.Alias, "char("):
		return "without their padding"
	}
	return ""
}

func textOf(f *table.Field, v table.Value) []byte {
	data := v.Bytes.At(v.At)
	switch {
	case f.Kind != table.JSON && f.Length > 0 && textCast(f) != "":
		return bytes.TrimRight(data, " ")
	case f.Kind != table.JSON || data[0] != '"':
		return data
	case bytes.IndexByte(data, '\\') < 0:
		return data[1 : len(data)-1]
	}
	var unquoted string
	_ = json.Unmarshal(data, &unquoted) // the reader has parsed it
	return []byte(unquoted)
}

// againstText reads each text as the literal's own type, since text files have no others.
func (c *constant) againstText(l literal, f *table.Field) (cast string, err error) {
	if cast = textCast(f); l.kind == textLiteral || l.kind == hexLiteral {
		if !c.parse(l, hexLiteral, &table.Field{Kind: table.Binary}) {
			return "", fmt.Errorf("%s is not hexadecimal", c.spelled)
		}
		if cast != "" {
			wanted := c.bytes
			if f.Kind != table.JSON {
				wanted = bytes.TrimRight(wanted, " ")
			}
			c.bytes, c.compare = wanted, func(v table.Value) int { return bytes.Compare(textOf(f, v), wanted) }
		}
		return cast, nil
	}
	cast = "as " + map[literalKind]string{numberLiteral: "numbers", boolLiteral: "booleans", momentLiteral: "dates", timeLiteral: "times"}[l.kind]
	isFloat := l.kind == numberLiteral && c.setFloat(l.text, 64)
	if c.number = readExactly(l.kind, l.text); c.number == nil && !isFloat {
		return "", fmt.Errorf("%s does not parse", c.spelled)
	}
	c.compare = func(v table.Value) int {
		written := textOf(f, v)
		// Doubles are quick, and settle all but the closest calls.
		if isFloat {
			x, isNumber := doubleOf(written)
			if !isNumber {
				return unknown
			} else if order := table.CompareFloats(x, c.float); order != 0 || c.number == nil || string(written) == l.text {
				return order
			}
		}
		if r := readExactly(l.kind, string(written)); r != nil {
			return r.Cmp(c.number)
		}
		return unknown
	}
	return cast, nil
}

// doubleOf takes none of the spellings that are Go's own.
func doubleOf(written []byte) (x float64, isNumber bool) {
	if slices.ContainsFunc(written, func(b byte) bool { return b|' ' == 'x' || b == '_' }) {
		return 0, false
	}
	x, err := strconv.ParseFloat(string(bytes.TrimSpace(written)), 64)
	return x, err == nil
}
