// Package jsonwalk steps through the members of JSON text, and picks parts of it by a dotted path.
package jsonwalk

import (
	"bytes"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Lenient suits text that has been checked for UTF-8, and keeps a lone \ud800 as it is written.
var Lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true)}

// Tokenizer reads JSON in place.
type Tokenizer struct {
	jsontext.Decoder
	// The library reads a bytes.Buffer in place.
	buffer bytes.Buffer
}

var tokenizers = sync.Pool{New: func() any { return new(Tokenizer) }}

// Release gives the tokenizer back.
func (t *Tokenizer) Release() { tokenizers.Put(t) }

// Tokenize starts on some data.
func Tokenize(data []byte) *Tokenizer {
	t := tokenizers.Get().(*Tokenizer)
	t.buffer = *bytes.NewBuffer(data)
	t.Reset(&t.buffer, Lenient...)
	return t
}

// Member is a key and value of an object, or an element of an array. It starts where the one before ends.
type Member struct {
	Key              []byte
	Start, Value, To int
}

// EachMember goes through an object or array, and returns the position after its last member.
func EachMember(data []byte, yield func(Member)) int {
	t := Tokenize(data)
	defer t.Release()
	var key []byte
	_, err := t.ReadToken()
	for at := 1; ; at = int(t.InputOffset()) {
		var raw jsontext.Value
		if next := t.PeekKind(); err != nil || next == '}' || next == ']' {
			return at
		}
		if data[0] == '{' {
			if raw, err = t.ReadValue(); err != nil {
				return at
			}
			end := int(t.InputOffset())
			if key = data[end-len(raw)+1 : end-1]; bytes.IndexByte(raw, '\\') >= 0 {
				key, _ = jsontext.AppendUnquote(nil, raw) // a key with a lone surrogate is named as well as it can be
			}
		}
		if raw, err = t.ReadValue(); err == nil {
			yield(Member{key, at, int(t.InputOffset()) - len(raw), int(t.InputOffset())})
		}
	}
}

// AppendWithin appends the part of a value that a dotted path names, or null. In an array it takes that of each element.
func AppendWithin(out, value []byte, path string) []byte {
	switch {
	case path == "":
		return append(out, value...)
	case value[0] == '[':
		out = append(out, '[')
		EachMember(value, func(m Member) { out = append(AppendWithin(out, value[m.Value:m.To], path), ',') })
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case value[0] == '{':
		var found []byte
		var below string
		EachMember(value, func(m Member) {
			if rest, leads := PathBelow(path, string(m.Key)); leads && (found == nil || len(rest) <= len(below)) {
				found, below = value[m.Value:m.To], rest
			}
		})
		if found != nil {
			return AppendWithin(out, found, below)
		}
	}
	return append(out, "null"...)
}

// PathBelow is what is left of a dotted path after a key, which may have dots of its own.
func PathBelow(path, key string) (rest string, leads bool) {
	if path == key {
		return "", true
	}
	return strings.CutPrefix(path, key+".")
}
