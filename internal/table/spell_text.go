package table

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"unicode/utf8"

	fastutf8 "github.com/segmentio/asm/utf8"

	"strata/internal/text"
)

// AppendQuoted appends a JSON string. Whatever a terminal would act on is escaped. A byte that is
// not UTF-8 becomes one of the lone surrogates \udc80–\udcff, so that it is neither lost nor
// mistaken for a character; Python's "surrogateescape" reads it back.
func AppendQuoted(out, s []byte) []byte {
	out = append(out, '"')
	for {
		plain := plainPrefix(s)
		if out, s = append(out, s[:plain]...), s[plain:]; len(s) == 0 {
			return append(out, '"')
		}
		r, size := utf8.DecodeRune(s)
		switch {
		case r < utf8.RuneSelf && shortEscapes[r] != 0:
			out = append(out, '\\', shortEscapes[r])
		case r == utf8.RuneError && size == 1:
			out = fmt.Appendf(out, `\udc%02x`, s[0])
		case text.Unsafe(r):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = append(out, s[:size]...)
		}
		s = s[size:]
	}
}

// DefuseJSON escapes, in the compact JSON from start on, what AppendQuoted would have.
func DefuseJSON(out []byte, start int) []byte {
	if HarmlessJSON(out[start:]) {
		return out
	}
	rest := bytes.Clone(out[start:])
	for out = out[:start]; len(rest) > 0; {
		_, size := utf8.DecodeRune(rest)
		if rest[0] < 0x7f {
			out = append(out, rest[0])
		} else {
			quoted := AppendQuoted(nil, rest[:size])
			out = append(out, quoted[1:len(quoted)-1]...)
		}
		rest = rest[size:]
	}
	return out
}

// HarmlessJSON reports whether DefuseJSON would change nothing.
func HarmlessJSON(text []byte) bool { return bytes.IndexByte(text, 0x7f) < 0 && harmless(text) }

// harmless reports whether all that is not ASCII is UTF-8 which needs no escape.
func harmless(data []byte) bool {
	if found := fastutf8.Validate(data); found.IsASCII() || found.IsInvalid() {
		return found.IsASCII()
	}
	for _, lead := range []byte(text.UnsafeLeads) {
		for rest := data; ; rest = rest[1:] {
			at := bytes.IndexByte(rest, lead)
			if at < 0 {
				break
			}
			rest = rest[at:]
			if r, _ := utf8.DecodeRune(rest); text.Unsafe(r) {
				return false
			}
		}
	}
	return true
}

// AppendField appends a field of CSV, in quotes if it needs them or always. An empty string does, to tell it from null.
func AppendField(out, value []byte, always bool) []byte {
	if !always && len(value) > 0 && !slices.ContainsFunc(value, func(b byte) bool { return needsQuotes[b] }) {
		return append(out, value...)
	}
	out = append(out, '"')
	for {
		before, after, found := bytes.Cut(value, []byte{'"'})
		if out = append(append(out, before...), '"'); !found {
			return out
		}
		out, value = append(out, '"'), after
	}
}

var needsQuotes = [256]bool{',': true, '"': true, '\n': true, '\r': true}

var shortEscapes = [256]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't', '\b': 'b', '\f': 'f'}

// plainPrefix counts the leading bytes that are printable ASCII and need no escape.
func plainPrefix(s []byte) int {
	at := 0
	for at+8 <= len(s) && plainWord(binary.LittleEndian.Uint64(s[at:])) {
		at += 8
	}
	if at+8 > len(s) && len(s) >= 8 && plainWord(binary.LittleEndian.Uint64(s[len(s)-8:])) {
		return len(s)
	}
	for at < len(s) && s[at]-' ' < 0x7f-' ' && s[at] != '"' && s[at] != '\\' {
		at++
	}
	return at
}

// plainWord tests eight bytes at once: each term sets a byte's top bit for one kind of trouble.
func plainWord(word uint64) bool {
	const ones = 0x0101010101010101
	control, high := word-' '*ones, word|(word+ones)
	quote, backslash := word^'"'*ones-ones, word^'\\'*ones-ones
	return (control|high|quote|backslash)&(0x80*ones) == 0
}
