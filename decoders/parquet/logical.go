package parquet

import (
	"encoding/binary"
	"fmt"
	"strings"

	"strata/decoders/wkb"
	"strata/internal/table"
)

// maxScale stops a damaged schema from asking for millions of zeros in every value.
const maxScale = 1000

// logicalField types a leaf. An annotation that is unknown, or does not suit the physical type,
// leaves the physical type.
func logicalField(e *element) *table.Field {
	field := physicalField(e)
	a, is32, is64 := e.logical, e.physical == typeInt32, e.physical == typeInt64
	isBytes := e.physical == typeByteArray || e.physical == typeFixed
	isFixed := func(length int) bool { return e.physical == typeFixed && e.length == length }
	switch {
	case e.physical > typeFixed:
	case a.name == "UNKNOWN":
		field.Kind = table.Null
	case a.name == "STRING" && isBytes:
		field.Kind = table.String
	case (a.name == "ENUM" || a.name == "JSON") && isBytes:
		field.Kind, field.Alias = table.String, strings.ToLower(a.name)
	case a.name == "BSON" && isBytes:
		field.Alias = "bson"
	case (a.name == "GEOMETRY" || a.name == "GEOGRAPHY") && isBytes:
		if field.Alias, field.Notation = strings.ToLower(a.name), wkb.Text; a.crs != "" && a.crs != defaultCRS {
			field.Alias += "(" + crsName(a.crs) + ")"
		}
	case a.name == "DECIMAL" && (is32 || is64 || isBytes) && a.scale >= 0 && a.scale <= maxScale:
		field.Kind, field.Precision, field.Scale = table.Decimal, a.precision, a.scale
	case a.name == "INTEGER" && (is32 && (a.bits == 8 || a.bits == 16 || a.bits == 32) || is64 && a.bits == 64):
		if field.Bits = a.bits; a.unsigned {
			field.Kind = table.Uint
		}
	case a.name == "DATE" && is32:
		field.Kind = table.Date
	case a.name == "TIME" && (is32 || is64) && a.unit != 0:
		field.Kind, field.Unit = table.Time, a.unit
	case a.name == "TIMESTAMP" && is64 && a.unit != 0:
		field.Kind, field.Unit, field.Instant = table.Timestamp, a.unit, a.utc
	case a.name == "UUID" && isFixed(16):
		field.Kind = table.UUID
	case a.name == "INTERVAL" && isFixed(12):
		field.Kind = table.Interval
	case a.name == "FLOAT16" && isFixed(2):
		field.Kind, field.Bits = table.Float, 16
	}
	return field
}

func physicalField(e *element) *table.Field {
	field := &table.Field{Stored: e.physical.String()}
	switch e.physical {
	case typeBoolean:
		field.Kind = table.Bool
	case typeInt32, typeInt64:
		field.Kind, field.Bits = table.Int, 8*e.width()
	case typeFloat, typeDouble:
		field.Kind, field.Bits = table.Float, 8*e.width()
	case typeInt96:
		field.Kind, field.Unit = table.Timestamp, table.Nanos
	case typeByteArray:
		field.Kind = table.Binary
	case typeFixed:
		field.Kind, field.Length, field.Stored = table.Binary, e.length, fmt.Sprintf("FIXED(%d)", e.length)
	default:
		field.Kind, field.Alias = table.Binary, "unknown"
	}
	return field
}

// width is the size in bytes of a value of a fixed-width type.
func (e *element) width() int {
	if e.physical == typeFixed {
		return e.length
	} else if e.physical > typeFixed {
		return 0
	}
	return [...]int{typeInt32: 4, typeInt64: 8, typeInt96: 12, typeFloat: 4, typeDouble: 8, typeByteArray: 0}[e.physical]
}

// isWord reports whether decoders put the physical values in a vector's Ints or Floats rather than its Bytes.
func (e *element) isWord() bool {
	return e.physical != typeInt96 && e.physical != typeByteArray && e.physical != typeFixed
}

// convert turns the physical values just appended to v into logical ones. from is how many Ints
// it had before.
func (l *leaf) convert(v *table.Vector, from int) {
	switch field := l.field; {
	case l.physical == typeInt96:
		for i := range v.Bytes.Refs {
			seconds, nanos := int96Time(v.Bytes.At(i))
			if l.rebase != nil {
				seconds = l.rebase(seconds)
			}
			v.Ints, v.Nanos = append(v.Ints, seconds), append(v.Nanos, int32(nanos))
		}
		v.Bytes.Reset()
	case field.Kind == table.Float:
		for i := range v.Bytes.Refs {
			v.Floats = append(v.Floats, table.Half(binary.LittleEndian.Uint16(v.Bytes.At(i))))
		}
		v.Bytes.Reset()
	case field.Kind == table.Uint && field.Bits < 64:
		for i := from; i < len(v.Ints); i++ {
			v.Ints[i] &= 1<<field.Bits - 1
		}
	case l.rebase != nil:
		for i := from; i < len(v.Ints); i++ {
			v.Ints[i] = field.Rebase(v.Ints[i], l.rebase)
		}
	}
}

// julianDay1970 is the Julian day number of 1970-01-01.
const julianDay1970 = 2440588

func int96Parts(value []byte) (nanosOfDay, julianDay int64) {
	return int64(binary.LittleEndian.Uint64(value)), int64(int32(binary.LittleEndian.Uint32(value[8:])))
}

func int96Time(value []byte) (seconds, nanos int64) {
	nanos, day := int96Parts(value)
	if nanos < 0 && day < 0 {
		// Spark overflowed while writing a far year. Wrapping the same way undoes it.
		return table.Micros.Split((day-julianDay1970)*86400e6 + nanos/1e3)
	}
	seconds, nanos = table.Nanos.Split(nanos)
	return seconds + (day-julianDay1970)*86400, nanos
}
