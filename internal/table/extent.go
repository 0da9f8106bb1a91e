package table

import (
	"bytes"
	"cmp"
	"math"
	"math/big"
	"strconv"

	"strata/layout"
)

// ColumnStore is a File that keeps its columns apart, and so can tell about one without reading it.
// Leaf columns are numbered as Schema's Leaves yields them.
type ColumnStore interface {
	// Chunk describes a leaf column in one unit.
	Chunk(column, unit int) (Extent, error)
	// Pages describes the finer parts of a chunk.
	Pages(column, unit int) ([]Extent, error)
	// Dictionary returns a chunk's dictionary, which the caller then holds, or nil if it has none.
	Dictionary(column, unit int) (*Dictionary, error)
}

// Extent is a stretch of one column, with what the file says about it.
type Extent struct {
	Name string
	Rows layout.Rows
	// Stored is -1 where the stretch has no bytes of its own.
	Stored    int64
	Encodings []string
	// FellBack says that the writer gave up on a dictionary here.
	FellBack bool
	// AllInDictionary says that every value is known to be an entry of the dictionary.
	AllInDictionary bool
	// Values counts nulls too. Either is -1 if unknown.
	Values, Nulls int64
	// Bounds has the least and the greatest value, or is nil.
	Bounds *Vector
	// Box stands in for them in a column of shapes.
	Box *Box
	// Doubt, if not empty, says why the bounds cannot be relied on.
	Doubt string
	// NullsDoubt says the same of Nulls.
	NullsDoubt string
	// Locked says that its statistics are encrypted, with a key that was not given.
	Locked bool
	// NoNaN says that there is known to be none. Bounds leave NaN out.
	NoNaN bool
	// Node finds the stretch in the physical tree.
	Node func() (*layout.Node, error)
}

// Value is one of the values of a vector that has no dictionary. Nulls do not count towards At.
type Value struct {
	*Vector
	At int
}

// Compare orders two values of a leaf field. NaN comes after every number.
func (f *Field) Compare(a, b Value) int {
	switch {
	case f.Kind == Float:
		return CompareFloats(a.Floats[a.At], b.Floats[b.At])
	case f.Kind == Decimal && !f.OwnScale && len(a.Ints)+len(b.Ints) == 0 && len(a.Bytes.At(a.At)) == len(b.Bytes.At(b.At)) && len(a.Bytes.At(a.At)) > 0:
		x, y := a.Bytes.At(a.At), b.Bytes.At(b.At)
		if x[0] != y[0] {
			return cmp.Compare(int8(x[0]), int8(y[0]))
		}
		return bytes.Compare(x, y)
	case f.Kind == Decimal && (f.OwnScale || len(a.Ints) == 0 || len(b.Ints) == 0):
		return f.Exact(a).Cmp(f.Exact(b))
	case f.Kind == Uint:
		return cmp.Compare(uint64(a.Ints[a.At]), uint64(b.Ints[b.At]))
	case len(a.Ints) == 0:
		return bytes.Compare(a.Bytes.At(a.At), b.Bytes.At(b.At))
	case len(a.Nanos) > 0 && len(b.Nanos) > 0 && a.Ints[a.At] == b.Ints[b.At]:
		return cmp.Compare(a.Nanos[a.At], b.Nanos[b.At])
	}
	return cmp.Compare(a.Ints[a.At], b.Ints[b.At])
}

// CompareFloats puts NaN after every number, and makes it equal to itself.
func CompareFloats(x, y float64) int {
	if math.IsNaN(x) || math.IsNaN(y) {
		return -cmp.Compare(x, y)
	}
	return cmp.Compare(x, y)
}

func (f *Field) scaleOf(v Value) int {
	if f.OwnScale {
		return int(v.Scales[v.At])
	}
	return f.Scale
}

// Exact is the number that a value of a Decimal field stands for.
func (f *Field) Exact(v Value) *big.Rat {
	number := new(big.Rat)
	if len(v.Ints) > 0 {
		number.SetInt64(v.Ints[v.At])
	} else {
		number.SetInt(BigInt(v.Bytes.At(v.At)))
	}
	scale := f.scaleOf(v)
	power := new(big.Rat).SetInt(PowerOfTen(max(scale, -scale)))
	if scale < 0 {
		return number.Mul(number, power)
	}
	return number.Quo(number, power)
}

// Measurable reports whether the field's values lie on a number line.
func (f *Field) Measurable() bool {
	return f.Numeric() || f.Kind == Bool || f.Kind == Date || f.Kind == Time || f.Kind == Timestamp
}

// Measure places a value of a Measurable field on its number line, in seconds if it is a time.
func (f *Field) Measure(v Value) float64 {
	switch {
	case f.Kind == Float:
		return v.Floats[v.At]
	case f.Kind == Decimal && len(v.Ints) > 0:
		return float64(v.Ints[v.At]) / math.Pow10(f.scaleOf(v))
	case f.Kind == Decimal && len(v.Bytes.At(v.At)) <= 8:
		small, _ := SmallInt(v.Bytes.At(v.At))
		return float64(small) / math.Pow10(f.scaleOf(v))
	case f.Kind == Decimal:
		x, _ := f.Exact(v).Float64()
		return x
	case f.Kind == Uint:
		return float64(uint64(v.Ints[v.At]))
	case len(v.Nanos) > 0:
		return float64(v.Ints[v.At]) + float64(v.Nanos[v.At])/1e9
	case f.Kind == Time || f.Kind == Timestamp:
		return float64(v.Ints[v.At]) / float64(f.Unit)
	}
	return float64(v.Ints[v.At])
}

// SpellMeasure labels a point of the field's number line.
func (f *Field) SpellMeasure(x float64) string {
	switch f.Kind {
	case Date:
		return spellMoment(Date, math.Ceil(x))
	case Time:
		return spellMoment(Time, x)
	case Timestamp:
		return spellMoment(Timestamp, math.Floor(x))
	case Int, Uint, Bool:
		return strconv.FormatFloat(math.Ceil(x)+0, 'f', 0, 64)
	default:
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 12, 64), 64)
		return string(appendFloat(nil, rounded, 64, false))
	}
}

func spellMoment(kind Kind, ticks float64) string {
	return Spell(&Field{Kind: kind, Unit: Seconds}, &Vector{Len: 1, Ints: []int64{int64(ticks)}}, 0, Style{Bare: true})
}
