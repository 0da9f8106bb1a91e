package predicate

import (
	"strings"
	"unicode/utf8"
)

// pattern is the bytes of a LIKE, and its wildcards.
type pattern []int16

const anyRun, anyOne int16 = -1, -2

func newPattern(written, escape string) (p pattern) {
	for at := 0; at < len(written); at++ {
		switch b := written[at]; {
		case escape != "" && strings.HasPrefix(written[at:], escape) && at+len(escape) < len(written):
			at += len(escape)
			p = append(p, int16(written[at]))
		case b == '%':
			p = append(p, anyRun)
		case b == '_':
			p = append(p, anyOne)
		default:
			p = append(p, int16(b))
		}
	}
	return p
}

// prefix is what every match starts with, and enough says that nothing more is asked.
func (p pattern) prefix() (prefix []byte, enough bool) {
	for ; len(p) > 0 && p[0] >= 0; p = p[1:] {
		prefix = append(prefix, byte(p[0]))
	}
	return prefix, len(p) == 1 && p[0] == anyRun
}

// matches only ever goes back to the last %, which is enough, since that can take up any more text.
func (p pattern) matches(text []byte) bool {
	next, run, runEnd := 0, -1, 0
	width := func(at int) int {
		_, size := utf8.DecodeRune(text[at:])
		return size
	}
	for at := 0; at < len(text); {
		switch more := next < len(p); {
		case more && p[next] == int16(text[at]):
			next, at = next+1, at+1
		case more && p[next] == anyOne:
			next, at = next+1, at+width(at)
		case more && p[next] == anyRun:
			if run, runEnd, next = next, at, next+1; next == len(p) {
				return true
			}
		case run < 0:
			return false
		default:
			runEnd += width(runEnd)
			next, at = run+1, runEnd
		}
	}
	for next < len(p) && p[next] == anyRun {
		next++
	}
	return next == len(p)
}
