package table

import (
	"encoding/binary"
	"fmt"
	"time"
)

const secondsPerDay = 86400

// FloorDiv divides, rounding down, and returns a remainder that is never negative.
func FloorDiv(n, by int64) (quotient, remainder int64) {
	quotient, remainder = n/by, n%by
	if remainder < 0 {
		return quotient - 1, remainder + by
	}
	return quotient, remainder
}

// Split divides ticks into seconds and nanoseconds.
func (u Unit) Split(ticks int64) (seconds, nanos int64) {
	// Spelled out so that each division is by a constant.
	switch u {
	case Millis:
		seconds, ticks = FloorDiv(ticks, 1e3)
		return seconds, ticks * 1e6
	case Micros:
		seconds, ticks = FloorDiv(ticks, 1e6)
		return seconds, ticks * 1e3
	case Nanos:
		return FloorDiv(ticks, 1e9)
	default:
		return ticks, 0
	}
}

// The Gregorian calendar repeats after this many days, which are 400 years.
const daysPerEra = 146097

func appendDate(out []byte, days int64) []byte {
	eras, days := FloorDiv(days, daysPerEra)
	yearOfEra, month, day := time.Unix(days*secondsPerDay, 0).UTC().Date()
	year := int64(yearOfEra) + 400*eras
	if year < 0 || year > 9999 {
		return fmt.Appendf(out, "%+05d-%02d-%02d", year, month, day)
	}
	digits := eightDigits(uint64(year)*10000+uint64(month)*100+uint64(day)) | asciiZeros
	out = binary.LittleEndian.AppendUint32(out, uint32(digits))
	return append(out, '-', byte(digits>>32), byte(digits>>40), '-', byte(digits>>48), byte(digits>>56))
}

// appendTime spells a time of day. One outside the day is shown as it is, not wrapped.
func appendTime(out []byte, ticks int64, unit Unit) []byte {
	if ticks < 0 {
		out, ticks = append(out, '-'), max(-ticks, -(ticks+1))
	}
	seconds, nanos := unit.Split(ticks)
	if hundreds := seconds / 360000; hundreds > 0 {
		out = appendInt(out, hundreds)
	}
	return appendClock(out, uint64(seconds%360000), uint64(nanos))
}

func appendClock(out []byte, seconds, nanos uint64) []byte {
	// Written as hh0mm0ss, whose zeros then become colons.
	const colons = (':'-'0')<<16 | (':'-'0')<<40
	clock := eightDigits(seconds/3600*1e6+seconds/60%60*1e3+seconds%60) | asciiZeros | colons
	if out = binary.LittleEndian.AppendUint64(out, clock); nanos == 0 {
		return out
	}
	out = appendDigits(append(out, '.', byte('0'+nanos/1e8)), nanos%1e8, 8)
	for out[len(out)-1] == '0' {
		out = out[:len(out)-1]
	}
	return out
}

// dayText remembers the last date spelled, as neighbouring timestamps tend to share it.
type dayText struct {
	day    int64
	text   [24]byte
	length int
}

func (d *dayText) appendTimestamp(out []byte, seconds, nanos int64) []byte {
	day, seconds := FloorDiv(seconds, secondsPerDay)
	if day != d.day || d.length == 0 {
		d.day, d.length = day, len(append(appendDate(d.text[:0], day), 'T'))
	}
	return appendClock(append(out, d.text[:d.length]...), uint64(seconds), uint64(nanos))
}

// gregorianStart is 1582-10-15, in days since 1970.
const gregorianStart = -141427

// RebaseDays takes a day counted in the hybrid Julian-Gregorian calendar, and returns the proleptic
// Gregorian day with the same year, month and day. A 29 February that it lacks becomes 1 March.
func RebaseDays(days int64) int64 {
	if days >= gregorianStart {
		return days
	}
	// The calendars agree from 0200-03-01, and part by a day in each century year but every fourth.
	const march200, daysPerJulianCentury = -646420, 36525
	centuries, _ := FloorDiv(days-march200, daysPerJulianCentury)
	kept, _ := FloorDiv(centuries+2, 4)
	return days - centuries + kept
}

// RebaseSeconds is RebaseDays for seconds since 1970.
func RebaseSeconds(seconds int64) int64 {
	days, rest := FloorDiv(seconds, secondsPerDay)
	return RebaseDays(days)*secondsPerDay + rest
}

// Rebase applies a function of seconds since 1970 to a value of a Date or Timestamp field.
func (f *Field) Rebase(value int64, rebase func(int64) int64) int64 {
	if f.Kind == Date {
		return RebaseDays(value)
	}
	seconds, _ := f.Unit.Split(value)
	return value + (rebase(seconds)-seconds)*int64(f.Unit)
}
