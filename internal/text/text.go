// Package text words numbers for people and makes a file's text safe to show.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Integer is any count or offset.
type Integer interface {
	~int | ~int32 | ~int64 | ~uint8 | ~uint32
}

// Number spells a count with thousands separators.
func Number[T Integer](n T) string {
	digits := strconv.FormatInt(int64(n), 10)
	first := 0
	if digits[0] == '-' {
		first = 1
	}
	for at := len(digits) - 3; at > first; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Count spells "1 row" or "2,048 rows".
func Count[T Integer](n T, noun string) string {
	switch {
	case n == 1:
	case noun == "index":
		noun = "indices"
	case strings.HasSuffix(noun, "ry"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	case strings.HasSuffix(noun, "x"):
		noun += "es"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// Size spells a number of bytes in binary units, to about three digits.
func Size[T Integer](bytes T) string {
	if int64(bytes) < 1024 {
		return fmt.Sprintf("%d B", bytes)
	}
	size, unit := float64(bytes)/1024, 0
	for ; size >= 1023.5; unit++ {
		size /= 1024
	}
	decimals := 0
	if size < 99.95 {
		decimals = 1
	}
	return fmt.Sprintf("%.*f %ciB", decimals, size, "KMGTPE"[unit])
}

// Percent spells part's share of whole, keeping a small share visible.
func Percent[T Integer](part, whole T) string {
	if part == 0 || whole == 0 {
		return "0%"
	}
	switch share := 100 * float64(part) / float64(whole); {
	case share < 0.01:
		return "<0.01%"
	case share < 1:
		return fmt.Sprintf("%.2f%%", share)
	case share < 10 || share > 99 && part < whole:
		return fmt.Sprintf("%.1f%%", min(share, 99.9))
	default:
		return fmt.Sprintf("%.0f%%", share)
	}
}

// Either picks one of two wordings.
func Either(holds bool, ifSo, ifNot string) string {
	if holds {
		return ifSo
	}
	return ifNot
}

// Unsafe reports whether a terminal would act on r, or reorder text around it, instead of showing it.
func Unsafe(r rune) bool {
	return r < 0x20 || r >= 0x7f && r <= 0x9f || r == 0x061c || r == 0x200e || r == 0x200f ||
		r >= 0x2028 && r <= 0x202e || r >= 0x2066 && r <= 0x2069
}

// UnsafeLeads are the bytes that start the unsafe characters outside ASCII.
const UnsafeLeads = "\xc2\xd8\xe2"

// Safe replaces unsafe characters, and bytes that are not UTF-8, with backslash escapes.
func Safe(s string) string {
	if utf8.ValidString(s) && !strings.ContainsFunc(s, Unsafe) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if Unsafe(r) || r == utf8.RuneError && size == 1 {
			out.WriteString(strings.Trim(strconv.QuoteToASCII(s[:size]), `"`))
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// Brief cuts s to at most limit characters, marking the cut.
func Brief(s string, limit int) string {
	count, keep := 0, 0
	for at := range s {
		if count++; count == limit {
			keep = at
		} else if count > limit {
			return s[:keep] + "…"
		}
	}
	return s
}

// Version reads the numbers that start a version such as "1.8.0-rc2", for slices.Compare.
func Version(s string) (numbers []int) {
	if end := strings.IndexFunc(s, func(r rune) bool { return r != '.' && (r < '0' || r > '9') }); end >= 0 {
		s = s[:end]
	}
	for part := range strings.SplitSeq(s, ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			break
		}
		numbers = append(numbers, n)
	}
	return numbers
}

// ParseNumber reads a count or offset as people type it: 1234, 1,234, 1_234 or 0x4d2.
func ParseNumber(s string) (int64, error) {
	digits, base := strings.NewReplacer(",", "", "_", "").Replace(strings.ToLower(strings.TrimSpace(s))), 10
	if hex, ok := strings.CutPrefix(digits, "0x"); ok {
		digits, base = hex, 16
	}
	n, err := strconv.ParseUint(digits, base, 62)
	if err != nil {
		return 0, fmt.Errorf("%q is not a whole number from 0 up", s)
	}
	return int64(n), nil
}

// EnumName names a value of an enum, even one that it does not have.
func EnumName[T ~int32 | ~int64 | ~uint64](names []string, value T) string {
	if int64(value) >= 0 && int64(value) < int64(len(names)) && names[value] != "" {
		return names[value]
	}
	return "UNKNOWN_" + strconv.FormatInt(int64(value), 10)
}

// SafeLines is Safe for text whose line feeds are its own.
func SafeLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Safe(line)
	}
	return strings.Join(lines, "\n")
}
