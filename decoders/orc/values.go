package orc

import (
	"fmt"
	"math"
	"math/big"
	"time"

	"strata/decoders/encodings"
	"strata/internal/table"
)

// These conversions turn the streams' numbers into values, for the bulk reader and the tree alike.

// convertInts finishes the values of a column whose DATA is one integer for each.
func (ft *footer) convertInts(c *column, values []int64) {
	switch {
	case c.kind == typeByte:
		for i, b := range values {
			values[i] = int64(int8(b))
		}
	case c.kind == typeDate && ft.calendar == calendarHybrid:
		for i, days := range values {
			values[i] = table.RebaseDays(days)
		}
	}
}

// clock turns a stripe's timestamps into what the writer saw.
type clock struct {
	zone *time.Location
	// base is 2015-01-01 00:00 in the zone, in seconds since 1970.
	base int64
	// before1900 is the offset that the writer used then, if it did not follow the zone's history.
	before1900 *int64
	hybrid     bool
}

func (ft *footer) newClock(zone *time.Location) *clock {
	k := &clock{zone: zone, base: time.Date(2015, time.January, 1, 0, 0, 0, 0, zone).Unix(), hybrid: ft.calendar == calendarHybrid}
	if ft.writer == writerJava {
		k.before1900 = new(table.StandardOffset(zone))
	}
	return k
}

func (s *stripe) clock(c *column) (*clock, error) {
	if c.kind == typeInstant {
		return s.tail.newClock(time.UTC), nil
	}
	return s.lazyClock.Get(func() (*clock, error) {
		zone, err := table.JavaZone(s.zone)
		if err != nil {
			return nil, s.file.fault(s.footer.offset, err)
		}
		return s.tail.newClock(zone), nil
	})
}

// convert turns v.Ints from DATA's seconds into the wall clock's, and fills v.Nanos from SECONDARY.
func (k *clock) convert(v *table.Vector, secondary []int64) {
	v.Nanos, _ = encodings.Extend(v.Nanos[:0], len(secondary))
	ints := v.Ints[:len(secondary)]
	encodings.Moments(ints, v.Nanos, secondary, k.base)
	var offset, from, to int64 // the zone's offset, and the instants for which it holds
	for i := 0; k.zone != time.UTC && i < len(ints); i++ {
		if ints[i] < from || ints[i] >= to {
			offset, from, to = k.offsetAt(ints[i])
		}
		ints[i] += offset
	}
	for i := 0; k.hybrid && i < len(ints); i++ {
		ints[i] = table.RebaseSeconds(ints[i])
	}
}

func (k *clock) offsetAt(seconds int64) (offset, from, to int64) {
	if k.before1900 != nil && seconds < table.Year1900 {
		return *k.before1900, math.MinInt64, table.Year1900
	}
	moment := time.Unix(seconds, 0).In(k.zone)
	_, east := moment.Zone()
	start, end := moment.ZoneBounds()
	if from, to = max(start.Unix(), min(seconds, table.Year1900)), end.Unix(); end.IsZero() {
		to = math.MaxInt64
	}
	return int64(east), from, to
}

// appendDecimal appends the value of a zigzag varint at a stored scale, which writers vary freely.
func (c *column) appendDecimal(v *table.Vector, varint []byte, scale int64) error {
	if scale < -maxScale || scale > maxScale {
		return fmt.Errorf("a decimal claims a scale of %d", scale)
	}
	shift := c.scale - scale
	if stored, _, err := encodings.Uvarint(varint, 0); err == nil && len(v.Bytes.Refs) == 0 && !c.field.OwnScale && shift >= 0 {
		n := encodings.Unzigzag(stored)
		for ; shift > 0 && n < math.MaxInt64/10 && n > math.MinInt64/10; shift-- {
			n *= 10
		}
		if shift == 0 {
			v.Ints = append(v.Ints, n)
			return nil
		}
	}
	c.appendBigDecimal(v, encodings.BigVarint(varint), scale)
	return nil
}

func (c *column) appendBigDecimal(v *table.Vector, n *big.Int, scale int64) {
	if c.field.OwnScale {
		for ten := big.NewInt(10); scale > 0 && new(big.Int).Rem(n, ten).Sign() == 0; scale-- {
			n.Quo(n, ten)
		}
		v.Scales = append(v.Scales, int32(scale))
	} else {
		table.Rescale(n, int(scale), int(c.scale))
	}
	v.AppendDecimal(n)
}
