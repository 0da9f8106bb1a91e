package jsonwalk

import (
	"encoding/binary"
	"math/bits"
)

// These functions return the position after a sound piece of JSON, or Unsound. Saying what is wrong is left to the library,
// which takes three times as long to step over a value. Like it, under Lenient, they let any byte above ASCII stand in a string.

// Unsound is the end of what is malformed, unfinished, or nested too deeply.
const Unsound = -1

const mostLevels = 10_000

const ones, tops = 0x0101010101010101, 0x8080808080808080

// SkipSpace passes white space.
func SkipSpace(data []byte, at int) int {
	for uint(at) < uint(len(data)) && data[at] <= ' ' && (1<<' '|1<<'\t'|1<<'\n'|1<<'\r')>>(data[at]&63)&uint64(1) != 0 {
		at++
	}
	return at
}

func has(data []byte, at int, b byte) bool { return uint(at) < uint(len(data)) && data[at] == b }

// stringEnd starts at the opening quote.
func stringEnd(data []byte, at int) (end int, escapes bool) {
	for at++; ; at++ {
		for ; at+8 <= len(data); at += 8 {
			word := binary.LittleEndian.Uint64(data[at : at+8])
			if stops := ((word ^ '"'*ones - ones) | (word ^ '\\'*ones - ones) | (word - ' '*ones)) &^ word & tops; stops != 0 {
				at += bits.TrailingZeros64(stops) >> 3
				break
			}
		}
		switch {
		case uint(at) >= uint(len(data)) || data[at] < ' ':
			return Unsound, escapes
		case data[at] == '"':
			return at + 1, escapes
		case data[at] == '\\':
			if at, escapes = escapeLast(data, at+1), true; at == Unsound {
				return Unsound, true
			}
		}
	}
}

// escapeLast starts after a backslash, and returns the position of the escape's last byte.
func escapeLast(data []byte, at int) int {
	if at >= len(data) {
		return Unsound
	}
	switch data[at] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return at
	case 'u':
		for i := at + 1; i < len(data) && (data[i]-'0' <= 9 || data[i]|' '-'a' < 6); i++ {
			if i == at+4 {
				return i
			}
		}
	}
	return Unsound
}

// digitsEnd passes at least one digit.
func digitsEnd(data []byte, start int) int {
	at := start
	for ; at+8 <= len(data); at += 8 {
		word := binary.LittleEndian.Uint64(data[at:at+8]) ^ '0'*ones
		if others := (word + (0x80-10)*ones | word) & tops; others != 0 {
			at += bits.TrailingZeros64(others) >> 3
			break
		}
	}
	for uint(at) < uint(len(data)) && data[at]-'0' <= 9 {
		at++
	}
	if at == start {
		return Unsound
	}
	return at
}

func numberEnd(data []byte, at int) int {
	if has(data, at, '-') {
		at++
	}
	if has(data, at, '0') {
		at++
	} else {
		at = digitsEnd(data, at)
	}
	if has(data, at, '.') {
		at = digitsEnd(data, at+1)
	}
	if !has(data, at, 'e') && !has(data, at, 'E') {
		return at
	} else if has(data, at+1, '+') || has(data, at+1, '-') {
		at++
	}
	return digitsEnd(data, at+1)
}

// ValueEnd starts at a value's first byte.
func ValueEnd(data []byte, at int) int { return new(scanner).valueEnd(data, at) }

// AppendCompact appends a value without its white space, if the text has one and no more.
func AppendCompact(out, text []byte) (_ []byte, sound bool) {
	s := scanner{compacts: true, out: out, from: SkipSpace(text, 0)}
	end := s.valueEnd(text, s.from)
	if end == Unsound || SkipSpace(text, end) < len(text) {
		return nil, false
	}
	return append(s.out, text[s.from:end]...), true
}

// scanner is of no more use once it has met a value that is unsound.
type scanner struct {
	level int
	// spaced is set once it has met white space. If it compacts, out has all else that came before a position.
	spaced, compacts bool
	out              []byte
	from             int
}

func (s *scanner) valueEnd(data []byte, at int) int {
	if uint(at) >= uint(len(data)) {
		return Unsound
	}
	switch rest := data[at:]; {
	case rest[0] == '"':
		end, _ := stringEnd(data, at)
		return end
	case rest[0] <= '9':
		return numberEnd(data, at)
	case rest[0] == '{' || rest[0] == '[':
		_, end := s.members(data, at, nil)
		return end
	case len(rest) >= 4 && (string(rest[:4]) == "true" || string(rest[:4]) == "null"):
		return at + 4
	case len(rest) >= 5 && string(rest[:5]) == "false":
		return at + 5
	}
	return Unsound
}

func (s *scanner) space(data []byte, at int) int {
	if uint(at) < uint(len(data)) && data[at] <= ' ' {
		return s.someSpace(data, at)
	}
	return at
}

func (s *scanner) someSpace(data []byte, at int) int {
	end := SkipSpace(data, at)
	if s.spaced = true; s.compacts {
		s.out, s.from = append(s.out, data[s.from:at]...), end
	}
	return end
}

// members starts at the bracket of an object or array. last is the position after its last sound member.
func (s *scanner) members(data []byte, open int, yield func(Member)) (last, end int) {
	if last, end = open+1, Unsound; s.level == mostLevels {
		return last, end
	}
	s.level++
	isObject, closing := data[open] == '{', data[open]+2
	at := s.space(data, last)
	for more := !has(data, at, closing); more; {
		key, keyEnd, escapes := at, at, false
		if isObject {
			if !has(data, at, '"') {
				return last, Unsound
			}
			keyEnd, escapes = stringEnd(data, at)
			if at = s.space(data, keyEnd); !has(data, at, ':') {
				return last, Unsound
			}
			at = s.space(data, at+1)
		}
		to := s.valueEnd(data, at)
		if to == Unsound {
			return last, Unsound
		} else if yield != nil {
			yield(Member{keyText(data[key:keyEnd], escapes), last, at, to, s.spaced})
		}
		last, at = to, s.space(data, to)
		if more = has(data, at, ','); more {
			at = s.space(data, at+1)
		}
	}
	if s.level--; has(data, at, closing) {
		end = at + 1
	}
	return last, end
}
