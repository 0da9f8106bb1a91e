package textfile

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"strata/internal/table"
)

// jsonRows is the elements of an array, or a series of values.
type jsonRows struct {
	inArray bool
	// oneToALine says that a malformed row can be taken to end with its line.
	oneToALine bool
}

// Text is checked for UTF-8 before it gets here, and a lone \ud800 is kept as it is written.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true)}

type tokenizer struct {
	jsontext.Decoder
	// The library reads a bytes.Buffer in place.
	buffer bytes.Buffer
}

var tokenizers = sync.Pool{New: func() any { return new(tokenizer) }}

func tokenize(data []byte) *tokenizer {
	t := tokenizers.Get().(*tokenizer)
	t.buffer = *bytes.NewBuffer(data)
	t.Reset(&t.buffer, lenient...)
	return t
}

var notANumber = lazyPattern(`^(NaN|-?Infinity)`)

// valueLength returns the position after the first value.
func valueLength(data []byte, atEnd bool) (int, error) {
	t := tokenize(data)
	defer tokenizers.Put(t)
	_, err := t.ReadValue()
	ended := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	switch syntactic, _ := errors.AsType[*jsontext.SyntacticError](err); {
	case !atEnd && (ended || err == nil && int(t.InputOffset()) == len(data) && data[len(data)-1]-'0' <= 9):
		return 0, errMore
	case ended:
		return 0, slipf(skipSpace(data, 0), "the JSON value that starts here is never finished")
	case syntactic != nil && notANumber().Match(data[min(int(syntactic.ByteOffset), len(data)):]):
		return 0, slipf(int(syntactic.ByteOffset), "JSON has no NaN or Infinity, though Python writes them unless it is given allow_nan=False")
	case syntactic != nil:
		return 0, slipf(int(syntactic.ByteOffset), "malformed JSON: %w", syntactic.Err)
	}
	return int(t.InputOffset()), err
}

// jsonComments is what people paste above JSON: comment lines, or the start of a Markdown fence.
var jsonComments = lazyPattern("^(\\s*(//|#|```)[^\r\n]*[\r\n]+)+")

func (f *file) openJSON(sample []byte, start int) {
	if comments := jsonComments().Find(sample[start:]); comments != nil {
		f.preamble = append(f.preamble, opening{name: "comment", says: "JSON has no comments, but these lines are taken for some.", from: start, to: start + len(comments)})
		start += len(comments)
	}
	j, first := jsonRows{inArray: f.format == &JSON}, skipSpace(sample, start)
	if j.inArray = j.inArray && bytes.HasPrefix(sample[first:], []byte("[")); j.inArray {
		f.preamble = append(f.preamble, opening{name: "open", says: "Opens the array whose elements are the rows.", from: start, to: first + 1})
	} else {
		j.oneToALine = jsontext.Value(sample[first:lineEnd(sample, first)]).IsValid(lenient...) || startsWithObjectLines(sample[first:])
	}
	f.syntax = j
}

// valueStart passes the white space and the comma that come before a row's value.
func (j jsonRows) valueStart(row []byte) int {
	at := skipSpace(row, 0)
	if j.inArray && at < len(row) && row[at] == ',' {
		return skipSpace(row, at+1)
	}
	return at
}

func (j jsonRows) cut(data []byte, first, atEnd bool) (int, error) {
	next, start := skipSpace(data, 0), j.valueStart(data)
	closes := j.inArray && next < len(data) && data[next] == ']'
	switch {
	case closes && skipSpace(data, next+1) < len(data):
		return 0, slipf(skipSpace(data, next+1), "more follows the array; if there is one value to a line, add --input-format jsonl")
	case !atEnd && (closes || start == len(data)):
		return 0, errMore
	case closes || start == len(data) && !j.inArray:
		return 0, io.EOF
	case start == len(data):
		return 0, slipf(start, "the file ends before its array is closed")
	case j.inArray && first == (start > next):
		return 0, slipf(next, "malformed JSON: one comma must lie between two elements")
	}
	if j.oneToALine && data[start] == '{' {
		// Between two objects that each have a line, there is no need to parse.
		if end := lineEnd(data, start); data[end-1] == '}' && bytes.HasPrefix(data[skipSpace(data, end):], []byte("{")) {
			return end, nil
		}
	}
	length, err := valueLength(data[start:], atEnd)
	if s, malformed := errors.AsType[*slip](err); malformed && j.oneToALine {
		return lineEnd(data, start+1), nil // decoding it will say what is wrong
	} else if malformed {
		s.at += start
	}
	return start + length, err
}

// appendValue appends a row's value as compact JSON, which also checks it.
func (j jsonRows) appendValue(out, row []byte) ([]byte, error) {
	start := len(out)
	out, err := jsontext.AppendFormat(out, row[j.valueStart(row):], lenient...)
	if err == nil {
		return table.DefuseJSON(out, start), nil
	}
	length, err := valueLength(row, true)
	return nil, cmp.Or(err, slipf(length, "malformed JSON: more follows the value on its line"))
}

// member is a key and value of an object, or an element of an array. It starts where the one before ends.
type member struct {
	key              []byte
	start, value, to int
}

// eachMember goes through an object or array, and returns the position after its last member.
func eachMember(data []byte, yield func(member)) int {
	t := tokenize(data)
	defer tokenizers.Put(t)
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
			yield(member{key, at, int(t.InputOffset()) - len(raw), int(t.InputOffset())})
		}
	}
}

// appendWithin appends the part of a value that a dotted path names, or null. In an array it takes that of each element.
func appendWithin(out, value []byte, path string) []byte {
	switch {
	case path == "":
		return append(out, value...)
	case value[0] == '[':
		out = append(out, '[')
		eachMember(value, func(m member) { out = append(appendWithin(out, value[m.value:m.to], path), ',') })
		return append(bytes.TrimSuffix(out, []byte(",")), ']')
	case value[0] == '{':
		var found []byte
		var below string
		eachMember(value, func(m member) {
			if rest, leads := pathBelow(path, string(m.key)); leads && (found == nil || len(rest) <= len(below)) {
				found, below = value[m.value:m.to], rest
			}
		})
		if found != nil {
			return appendWithin(out, found, below)
		}
	}
	return append(out, "null"...)
}

// pathBelow is what is left of a dotted path after a key, which may have dots of its own.
func pathBelow(path, key string) (rest string, leads bool) {
	if path == key {
		return "", true
	}
	return strings.CutPrefix(path, key+".")
}

// bareKey is the column of a row that is not an object.
const bareKey = "value"

func (j jsonRows) survey(row []byte, columns *columnSet) {
	if value := row[j.valueStart(row):]; value[0] == '{' {
		eachMember(value, func(m member) { columns.add(m.key, table.JSON) })
	} else if jsontext.Value(value).IsValid(lenient...) {
		columns.add([]byte(bareKey), table.JSON)
	}
}

// compact is a value that has been checked, without its white space and with all its digits.
func compact(value []byte) string {
	out, _ := jsonRows{}.appendValue(nil, value)
	return string(out)
}

func (j jsonRows) newDecoder(fields []*table.Field, columns *columnSet) func([]byte, []*table.Vector) error {
	if isWhole(fields) {
		return wholeDecoder(func(out, row []byte) ([]byte, error) {
			if row[j.valueStart(row)] == '{' {
				return j.appendValue(out, row)
			}
			out, err := j.appendValue(append(out, `{"`+bareKey+`":`...), row)
			return append(out, '}'), err
		})
	}
	var value []byte
	return keyedDecoder(fields, columns, func(row []byte, yield func(key, value []byte)) (err error) {
		object := row[j.valueStart(row):]
		if object[0] == '{' {
			end := eachMember(object, func(m member) {
				if value = append(value[:0], object[m.value:m.to]...); value[0] == '{' || value[0] == '[' {
					value, _ = j.appendValue(value[:0], object[m.value:m.to]) // it has just been read
				}
				yield(m.key, table.DefuseJSON(value, 0))
			})
			if string(bytes.Trim(object[end:], whiteSpace)) == "}" {
				return nil
			}
		}
		if value, err = j.appendValue(value[:0], row); err == nil {
			yield([]byte(bareKey), value)
		}
		return err
	})
}

// startsWithObjectLines recognises JSON Lines whose first line is damaged, by how that ends and the next one runs.
func startsWithObjectLines(sample []byte) bool {
	first, rest, _ := bytes.Cut(sample, []byte("\n"))
	second, _, _ := bytes.Cut(rest, []byte("\n"))
	ends := func(line []byte) bool { return bytes.HasSuffix(bytes.TrimSpace(line), []byte("}")) }
	return ends(first) && bytes.HasPrefix(second, []byte(`{"`)) && ends(second)
}
