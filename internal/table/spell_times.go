package table

import (
	"fmt"
	"math/bits"
	"strconv"

	"strata/decoders/encodings"
)

// Dates and times are parts of a timestamp, whose longest spelling just fills a slot.
var timestampForm = slot([]byte(`"0000-00-00T00:00:00.000000000Z"`))

const yearEnd, dateEnd, clockStart, secondsEnd = 5, 11, 12, 20

// civil gives the date of a day since 1970. It counts years from March, which puts a leap day last.
func civil(days int64) (year int64, month, day uint32) {
	const daysPer400Years, daysPer4Years, daysPer5Months, march0000 = 146097, 1461, 153, -719468
	var eras int64
	if uint64(days-march0000) >= 1<<28 {
		eras, days = FloorDiv(days, daysPer400Years)
	}
	quarters := 4*uint32(days-march0000) + 3
	centuries, quarters := quarters/daysPer400Years, quarters%daysPer400Years|3
	years, fifths := quarters/daysPer4Years, 5*(quarters%daysPer4Years/4)+2
	month = fifths/daysPer5Months + 3
	nextYear := (month + 3) / 16
	return 400*eras + int64(100*centuries+years+nextYear), month - 12*nextYear, fifths%daysPer5Months/5 + 1
}

// spellTimes appends a cell for each of at most a stretch of dates, times or timestamps.
// A time outside the day is shown as it is, not wrapped.
func spellTimes(out []byte, cells []encodings.Ref, field *Field, v *Vector, from int, quoted bool) []byte {
	const secondsPer100Hours = 360000
	// heads has the years, or for times the hundreds of hours, which may not fit the form.
	var heads [stretch]int64
	values, first, kind, unit := v.Ints[from:][:len(cells)], len(out), field.Kind, field.Unit
	out, _ = encodings.Extend(out, len(timestampForm)*len(values))
	lastDays, year, yearAndMonth, day := int64(0), int64(1970), uint64(1970001), uint32(1)
	for i, n := range values {
		var days, seconds, nanos int64
		switch {
		case kind == Date:
			days = n
		case kind == Time:
			seconds, nanos = unit.Split(max(n, -n, -(n + 1)))
			year, seconds = seconds/secondsPer100Hours, seconds%secondsPer100Hours
		case len(v.Nanos) > 0:
			days, seconds = FloorDiv(n, secondsPerDay)
			nanos = int64(v.Nanos[from+i])
		default:
			seconds, nanos = unit.Split(n)
			days, seconds = FloorDiv(seconds, secondsPerDay)
		}
		if days != lastDays {
			var month uint32
			year, month, day = civil(days)
			lastDays, yearAndMonth = days, min(uint64(year), 9999)*1000+uint64(month)
		}
		minutes, millis := uint32(seconds)/60, uint32(nanos)/1e6
		tens := minutes / 10
		heads[i] = year
		(*slot)(out[first+len(timestampForm)*i:]).set(yearAndMonth, uint64(day*1e5+tens+tens/6*94),
			uint64((minutes-10*tens)*1e7+(uint32(seconds)-60*minutes)*1e4+millis), uint64(uint32(nanos)-millis*1e6)*100)
	}
	var nonzero marks
	spreadDigits(out[first:], &timestampForm, &nonzero)

	quote, zone := bit(quoted), bit(field.Instant && kind == Timestamp)
	for i, n := range values {
		at := first + len(timestampForm)*i
		s, start, end := (*slot)(out[at:]), 1, dateEnd
		if kind != Date {
			end = max(bits.Len32(nonzero.from(4*i)), secondsEnd)
		}
		s[end&31] = 'Z'
		end += zone
		s[end&31] = '"'
		if kind == Time {
			start, s[clockStart-1] = clockStart, '"'
		}
		cells[i] = encodings.Ref{Start: uint32(at + start - quote), Length: uint32(end - start + 2*quote)}
		if far := len(out); kind == Time && (heads[i] > 0 || n < 0) {
			if out = append(out, `"-`[1-quote:1+bit(n < 0)]...); heads[i] > 0 {
				out = strconv.AppendInt(out, heads[i], 10)
			}
			out = append(out, s[clockStart:end+quote]...)
			cells[i] = closeCell(out, far)
		} else if uint64(heads[i]) > 9999 {
			out = fmt.Appendf(out, "%s%+05d%s", `"`[:quote], heads[i], s[yearEnd:end+quote])
			cells[i] = closeCell(out, far)
		}
	}
	return out
}
