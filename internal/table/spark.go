package table

import (
	"slices"
	"time"

	"strata/internal/text"
)

// SparkCalendar reads what Spark records, in several formats, about how it counted days.
type SparkCalendar struct {
	Property func(key string) (value string, found bool)
}

// Hybrid reports whether dates and instants are in the hybrid Julian calendar.
func (s SparkCalendar) Hybrid() bool { return s.legacy("legacyDateTime", 3) }

// HybridInt96 is Hybrid for INT96 timestamps, which changed one release later.
func (s SparkCalendar) HybridInt96() bool { return s.legacy("legacyINT96", 3, 1) }

func (s SparkCalendar) legacy(flag string, fixedIn ...int) bool {
	_, flagged := s.Property("org.apache.spark." + flag)
	version, known := s.Property("org.apache.spark.version")
	return flagged || known && slices.Compare(text.Version(version), fixedIn) < 0
}

// Rebaser returns the function that moves an instant, in seconds, to the one that the writer meant.
// Before 1900 that depends on the writer's zone, where Java ignored local mean time.
func (s SparkCalendar) Rebaser() (func(int64) int64, error) {
	name, _ := s.Property("org.apache.spark.timeZone")
	zone, err := JavaZone(name)
	if err != nil {
		return nil, err
	}
	offset := StandardOffset(zone)
	return func(seconds int64) int64 {
		if seconds >= Year1900 {
			return seconds
		}
		days, rest := FloorDiv(RebaseSeconds(seconds+offset), secondsPerDay)
		return time.Date(1970, time.January, 1+int(days), 0, 0, int(rest), 0, zone).Unix()
	}, nil
}
