// Package jsonwalk steps through the members of JSON text, and picks parts of it by a dotted path.
package jsonwalk

import (
	"bytes"
	"strings"

	"encoding/json/jsontext"
)

// Lenient suits text that has been checked for UTF-8, and keeps a lone \ud800 as it is written.
var Lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true)}

// Member is a key and value of an object, or an element of an array. It starts where the one before ends.
type Member struct {
	Key              []byte
	Start, Value, To int
	// Spaced says that the value may have white space between its parts.
	Spaced bool
}

// EachMember goes through an object or array, and returns the position after its last member.
func EachMember(data []byte, yield func(Member)) int {
	last, _ := new(scanner).members(data, 0, yield)
	return last
}

// keyText takes a key in its quotes, or nothing.
func keyText(quoted []byte, escapes bool) []byte {
	if escapes || len(quoted) < 2 {
		return unescaped(quoted)
	}
	return quoted[1 : len(quoted)-1]
}

func unescaped(quoted []byte) []byte {
	if len(quoted) == 0 {
		return nil
	}
	key, _ := jsontext.AppendUnquote(nil, quoted) // a key with a lone surrogate is named as well as it can be
	return key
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
