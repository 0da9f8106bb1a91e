package hive

import "strata/internal/table"

const dateLength, clockLength = len("2000-01-31"), len(" 23:59:59")

// twoDigits is above any part of a date or time if they are not digits.
func twoDigits(tens, ones byte) int {
	if max(tens-'0', ones-'0') > 9 {
		return 10_000
	}
	return 10*int(tens-'0') + int(ones-'0')
}

var daysBefore = [...]int{0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365}

func parseDate(d []byte) (days int64, ok bool) {
	if len(d) != dateLength || d[4] != '-' || d[7] != '-' {
		return 0, false
	}
	year, month, day := 100*twoDigits(d[0], d[1])+twoDigits(d[2], d[3]), twoDigits(d[5], d[6]), twoDigits(d[8], d[9])
	if year > 9999 || month < 1 || month > 12 || day < 1 {
		return 0, false
	}
	length, leap := daysBefore[month]-daysBefore[month-1], year%4 == 0 && (year%100 != 0 || year%400 == 0)
	if leap && month == 2 {
		length++
	}
	const daysBefore1970 = 719528
	count := 365*year + (year+3)/4 - (year+99)/100 + (year+399)/400 + daysBefore[month-1] + day - 1
	if leap && month > 2 {
		count++
	}
	return int64(count - daysBefore1970), day <= length
}

func parseTimestamp(data []byte, v *table.Vector) bool {
	const end, nanoDigits = dateLength + clockLength, 9
	if len(data) < end || len(data) > end+1+nanoDigits {
		return false
	}
	days, ok := parseDate(data[:dateLength])
	c, nanos := data[dateLength:end], uint64(0)
	hour, minute, second := twoDigits(c[1], c[2]), twoDigits(c[4], c[5]), twoDigits(c[7], c[8])
	if len(data) > end {
		fraction, last := addDigits(0, data, end+1)
		nanos, ok = fraction*uint64(table.PowersOfTen[end+1+nanoDigits-last]), ok && data[end] == '.' && last == len(data)
	}
	if !ok || c[0] != ' ' || c[3] != ':' || c[6] != ':' || hour > 23 || minute > 59 || second > 59 {
		return false
	}
	v.Nanos = append(v.Nanos, int32(nanos))
	return addInt(v, 86400*days+int64(3600*hour+60*minute+second))
}
