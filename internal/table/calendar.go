package table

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
