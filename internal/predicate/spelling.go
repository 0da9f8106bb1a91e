package predicate

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"strata/internal/table"
)

const secondsPerDay = 86400

const clockPattern = `(\d\d?):(\d\d)(?::(\d\d)(\.\d{1,18})?)?`

var (
	numberPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,4})?$`) })
	timePattern   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + clockPattern + `$`) })
	momentPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^([-+]?\d{4,9})[-/](\d\d?)[-/](\d\d?)(?:[Tt ]` + clockPattern + ` ?(?:[Zz]|UTC|([-+])(\d\d):?(\d\d)?)?)?$`)
	})
)

// readExactly reads a number, a boolean as 0 or 1, or a time as seconds. It returns nil for anything else.
func readExactly(kind literalKind, written string) *big.Rat {
	switch written = strings.TrimSpace(written); kind {
	case boolLiteral:
		return map[string]*big.Rat{"false": new(big.Rat), "true": big.NewRat(1, 1)}[strings.ToLower(written)]
	case timeLiteral:
		if groups := timePattern().FindStringSubmatch(written); groups != nil {
			return readClock(0, groups[1:])
		}
	case momentLiteral:
		if groups := momentPattern().FindStringSubmatch(written); groups != nil {
			return readMoment(groups[1:])
		}
	default:
		if written = strings.ReplaceAll(written, "_", ""); numberPattern().MatchString(written) {
			r, _ := new(big.Rat).SetString(written)
			return r
		}
	}
	return nil
}

// digits reads a group that has matched, or gives 0 for one that was left out.
func digits(group string) int {
	n, _ := strconv.Atoi(group)
	return n
}

func readMoment(groups []string) *big.Rat {
	month, day := time.Month(digits(groups[1])), digits(groups[2])
	date := time.Date(digits(groups[0]), month, day, 0, 0, 0, 0, time.UTC)
	if date.Month() != month || date.Day() != day {
		return nil
	}
	east := digits(groups[7]+"1") * (3600*digits(groups[8]) + 60*digits(groups[9]))
	return readClock(date.Unix()-int64(east), groups[3:])
}

func readClock(midnight int64, groups []string) *big.Rat {
	hour, minute, second := digits(groups[0]), digits(groups[1]), digits(groups[2])
	if hour > 24 || minute > 59 || second > 59 {
		return nil
	}
	fraction, _ := new(big.Rat).SetString("0" + groups[3])
	return fraction.Add(fraction, big.NewRat(midnight+int64(3600*hour+60*minute+second), 1))
}

// Alike reports whether two texts spell the same number, boolean or time.
func Alike(a, b string) bool {
	for _, kind := range []literalKind{numberLiteral, momentLiteral, timeLiteral, boolLiteral} {
		if x := readExactly(kind, a); x != nil {
			y := readExactly(kind, b)
			return y != nil && x.Cmp(y) == 0
		}
	}
	// What is left of numbers is NaN and the infinities, which everyone spells differently.
	x, errA := strconv.ParseFloat(a, 64)
	y, errB := strconv.ParseFloat(b, 64)
	return errA == nil && errB == nil && table.CompareFloats(x, y) == 0
}
