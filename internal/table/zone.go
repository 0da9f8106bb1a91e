package table

import (
	"fmt"
	"regexp"
	"strconv"
	"sync"
	"time"
	_ "time/tzdata" // files name zones that the machine may not know
)

// Year1900 is when Java's old calendar classes start to follow the time zone database, in seconds since 1970.
const Year1900 = -2208988800

// javaZones are the short ids of java.time.ZoneId.
var javaZones = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"ACT": "Australia/Darwin", "AET": "Australia/Sydney", "AGT": "America/Argentina/Buenos_Aires",
		"ART": "Africa/Cairo", "AST": "America/Anchorage", "BET": "America/Sao_Paulo", "BST": "Asia/Dhaka",
		"CAT": "Africa/Harare", "CNT": "America/St_Johns", "CST": "America/Chicago", "CTT": "Asia/Shanghai",
		"EAT": "Africa/Addis_Ababa", "ECT": "Europe/Paris", "IET": "America/Indiana/Indianapolis",
		"IST": "Asia/Kolkata", "JST": "Asia/Tokyo", "MIT": "Pacific/Apia", "NET": "Asia/Yerevan",
		"NST": "Pacific/Auckland", "PLT": "Asia/Karachi", "PNT": "America/Phoenix", "PRT": "America/Puerto_Rico",
		"PST": "America/Los_Angeles", "SST": "Pacific/Guadalcanal", "VST": "Asia/Ho_Chi_Minh",
		"EST": "-05:00", "MST": "-07:00", "HST": "-10:00", "Z": "UTC",
	}
})

var fixedOffset = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:GMT|UTC|UT)?([+-])(\d\d?)(?::?(\d\d))?$`)
})

// JavaZone finds a time zone by any name that a Java program may have written. No name is UTC.
func JavaZone(name string) (*time.Location, error) {
	if long, ok := javaZones()[name]; ok {
		name = long
	}
	if parts := fixedOffset().FindStringSubmatch(name); parts != nil {
		hours, _ := strconv.Atoi(parts[1] + parts[2])
		minutes, _ := strconv.Atoi(parts[1] + "0" + parts[3])
		return time.FixedZone(name, 3600*hours+60*minutes), nil
	}
	zone, err := time.LoadLocation(name)
	if err != nil || zone == time.Local { //nolint:gosmopolitan // refused, as nothing may depend on the machine's zone
		return nil, fmt.Errorf("the writer's time zone %q is unknown", name)
	}
	return zone, nil
}

// StandardOffset is a zone's present offset outside summer time, in seconds. Java uses it before 1900.
func StandardOffset(zone *time.Location) int64 {
	_, january := time.Date(2030, time.January, 1, 0, 0, 0, 0, zone).Zone()
	_, july := time.Date(2030, time.July, 1, 0, 0, 0, 0, zone).Zone()
	return int64(min(january, july))
}
