package hive

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endOfText tokenKind = iota
	word
	quotedName
	stringLiteral
	symbol
)

type token struct {
	kind tokenKind
	text string
	at   int
}

// scanner splits Hive SQL into tokens, and remembers its first error.
type scanner struct {
	source string
	at     int
	token  token
	err    error
}

func (s *scanner) failf(format string, args ...any) {
	if s.err == nil {
		before := s.source[:s.token.at]
		line := before[strings.LastIndex(before, "\n")+1:]
		s.err = fmt.Errorf("line %d, column %d: %s", 1+strings.Count(before, "\n"), 1+utf8.RuneCountInString(line), fmt.Sprintf(format, args...))
	}
	s.at, s.token = len(s.source), token{at: len(s.source)}
}

func isWordRune(r rune) bool {
	return r == '_' || r == '$' || unicode.IsLetter(r) || unicode.IsDigit(r)
}

// skipBlanks also passes over comments, and the frame that Beeline draws around SHOW CREATE TABLE.
func (s *scanner) skipBlanks() {
	for s.at < len(s.source) {
		rest := s.source[s.at:]
		switch r, size := utf8.DecodeRuneInString(rest); {
		case strings.HasPrefix(rest, "--"), strings.HasPrefix(rest, "+-"):
			line, _, _ := strings.Cut(rest, "\n")
			s.at += len(line)
		case strings.HasPrefix(rest, "/*"):
			_, after, _ := strings.Cut(rest, "*/")
			s.at += len(rest) - len(after)
		case unicode.IsSpace(r) || r == '|' || r == '\ufeff':
			s.at += size
		default:
			return
		}
	}
}

// next returns the current token and moves on.
func (s *scanner) next() (current token) {
	current = s.token
	s.skipBlanks()
	rest := s.source[s.at:]
	s.token = token{at: s.at}
	r, size := utf8.DecodeRuneInString(rest)
	switch {
	case rest == "":
	case r == '`' || r == '\'' || r == '"':
		s.quoted(byte(r))
	case isWordRune(r):
		size = len(rest) - len(strings.TrimLeftFunc(rest, isWordRune))
		s.token.kind, s.token.text, s.at = word, rest[:size], s.at+size
	default:
		s.token.kind, s.token.text, s.at = symbol, rest[:size], s.at+size
	}
	return current
}

func (s *scanner) quoted(quote byte) {
	for end := s.at + 1; end < len(s.source); end++ {
		switch b := s.source[end]; {
		case b == '\\' && quote != '`', b == '`' && strings.HasPrefix(s.source[end:], "``") && quote == '`':
			end++
		case b == quote && quote == '`':
			s.token.kind, s.token.text, s.at = quotedName, strings.ReplaceAll(s.source[s.at+1:end], "``", "`"), end+1
			return
		case b == quote:
			s.token.kind, s.token.text, s.at = stringLiteral, Unescape(s.source[s.at+1:end]), end+1
			return
		}
	}
	s.failf("the %c is never closed", quote)
}

// accept moves past some words or symbols if they are next, in any letter case.
func (s *scanner) accept(words string) bool {
	ahead := *s
	for wanted := range strings.FieldsSeq(words) {
		if t := ahead.next(); t.kind != word && t.kind != symbol || !strings.EqualFold(t.text, wanted) {
			return false
		}
	}
	*s = ahead
	return true
}

func (s *scanner) expect(wanted string) {
	if !s.accept(wanted) {
		s.unexpected(strconv.Quote(wanted))
	}
}

func (s *scanner) unexpected(wanted string) {
	if s.token.kind == endOfText {
		s.failf("it ends where %s belongs", wanted)
	} else {
		s.failf("%q stands where %s belongs", s.token.text, wanted)
	}
}

// Unescape reads backslash escapes as Hive's string literals do, and \x01 too.
func Unescape(s string) string {
	var out []byte
	for len(s) > 0 {
		if s[0] != '\\' || len(s) == 1 {
			out, s = append(out, s[0]), s[1:]
			continue
		}
		if r, multibyte, rest, err := strconv.UnquoteChar(s, 0); err != nil {
			out, s = append(out, cmp.Or(map[byte]string{'0': "\x00", 'Z': "\x1a"}[s[1]], s[1:2])...), s[2:]
		} else if s = rest; multibyte {
			out = utf8.AppendRune(out, r)
		} else {
			out = append(out, byte(r))
		}
	}
	return string(out)
}
