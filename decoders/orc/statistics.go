package orc

import (
	"cmp"
	"math"
	"math/big"
	"strings"

	"strata/decoders/protobuf"
	"strata/internal/table"
	"strata/internal/text"
)

// statistics is a ColumnStatistics with its bounds as values of the column.
type statistics struct {
	// values is -1 if unknown.
	values, totalLength int64
	hasNull             *bool
	// bounds has the least and the greatest value, or is empty.
	bounds           table.Vector
	hasSum, sumIsNaN bool
}

func (ft *footer) fileStatistics(c *column) *statistics {
	if c.id >= len(ft.statistics) {
		return &statistics{values: -1}
	}
	return ft.parseStatistics(c, ft.statistics[c.id])
}

func (ft *footer) parseStatistics(c *column, data []byte) *statistics {
	return new(statistics).parse(ft, c, data)
}

// parse keeps the memory of the bounds that s had.
func (s *statistics) parse(ft *footer, c *column, data []byte) *statistics {
	s.bounds.Reset()
	s.values, s.totalLength, s.hasNull, s.hasSum, s.sumIsNaN = -1, 0, nil, false, false
	var r protobuf.Reader
	for f := range r.Fields(data) {
		switch {
		case f.Number == 1:
			s.values = f.Int()
		case f.Number == 10:
			s.hasNull = new(f.Uint != 0)
		case f.Number == 8:
			s.totalLength = r.Find(f.Bytes, 1).Signed()
		case f.Number == c.statisticsField():
			var parts [7]protobuf.Field
			for part := range r.Fields(f.Bytes) {
				if part.Number < len(parts) {
					parts[part.Number] = part
				}
			}
			s.readBounds(ft, c, parts)
		}
	}
	if s.values == 0 || r.Err != nil {
		s.bounds.Reset()
	}
	return s
}

// statisticsField is the field of ColumnStatistics that has this type's bounds, or 0.
func (c *column) statisticsField() int {
	if c.field == nil {
		return 0
	}
	return statisticsFields[c.field.Kind]
}

var statisticsFields = [math.MaxUint8 + 1]int{table.Int: 2, table.Float: 3, table.String: 4, table.Bool: 5, table.Decimal: 6, table.Date: 7, table.Timestamp: 9}

// readBounds takes the fields of the message for the column's type, by number.
func (s *statistics) readBounds(ft *footer, c *column, parts [7]protobuf.Field) {
	v := &s.bounds
	for side := range 2 {
		f := parts[1+side]
		switch c.field.Kind {
		case table.Bool:
			if trues := new(protobuf.Reader).Ints(nil, parts[1]); parts[1].Number != 0 && len(trues) == 1 && s.values > 0 {
				v.Ints = append(v.Ints, [2]int64{trues[0] / s.values & 1, min(trues[0], 1) & 1}[side])
				v.Len++
			}
			continue
		case table.Timestamp:
			if f = parts[3+side]; f.Number != 0 {
				nanos := [2]int64{0, 999_999}[side]
				// Arrow's writer makes it negative before 1970.
				if part := parts[5+side]; part.Number != 0 && part.Int() > -1e6 && part.Int() <= 1e6 {
					nanos = part.Int() - 1
				}
				ft.appendMillis(v, f.Signed(), nanos)
			}
		case table.String:
			if s.totalLength = parts[3].Signed(); f.Number == 0 {
				f = parts[4+side]
			}
			v.Bytes.Add(f.Bytes)
		case table.Float:
			s.hasSum = parts[3].Number != 0
			v.Floats, s.sumIsNaN = append(v.Floats, math.Float64frombits(f.Uint)), math.IsNaN(math.Float64frombits(parts[3].Uint))
		case table.Decimal:
			if !c.appendDecimalText(v, string(f.Bytes)) {
				continue
			}
		case table.Date:
			v.Ints = append(v.Ints, f.Signed())
			ft.convertInts(c, v.Ints[side:])
		default:
			v.Ints = append(v.Ints, f.Signed())
		}
		if f.Number != 0 {
			v.Len++
		}
	}
	if v.Len < 2 {
		v.Reset()
	}
}

func (ft *footer) appendMillis(v *table.Vector, millis, moreNanos int64) {
	seconds, nanos := table.Millis.Split(millis)
	if nanos += moreNanos; nanos < 0 {
		seconds, nanos = seconds-1, nanos+1e9
	}
	if ft.calendar == calendarHybrid {
		seconds = table.RebaseSeconds(seconds)
	}
	v.Ints, v.Nanos = append(v.Ints, seconds), append(v.Nanos, int32(nanos))
}

func (c *column) appendDecimalText(v *table.Vector, number string) bool {
	whole, fraction, _ := strings.Cut(number, ".")
	if len(number) > maxScale {
		return false
	}
	n, ok := new(big.Int).SetString(whole+fraction, 10)
	if ok {
		c.appendBigDecimal(v, n, int64(len(fraction)))
	}
	return ok
}

// gathered is false for the zeros that some writers leave when they keep no statistics.
func (s *statistics) gathered(rows int64) bool {
	return s.values > 0 || s.values == 0 && (rows == 0 || s.hasNull != nil && *s.hasNull)
}

func (s *statistics) describe(c *column) string {
	var parts []string
	if s.bounds.Len == 2 {
		parts = append(parts, table.SpellRange(c.field, &s.bounds))
	}
	if s.values >= 0 {
		parts = append(parts, text.Count(s.values, "value"))
	}
	if s.hasNull != nil && *s.hasNull {
		parts = append(parts, "has nulls")
	}
	return cmp.Or(strings.Join(parts, ", "), "none")
}
