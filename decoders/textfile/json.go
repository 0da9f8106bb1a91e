package textfile

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"encoding/json/jsontext"

	"strata/decoders/jsonwalk"
	"strata/internal/table"
)

// jsonRows is the elements of an array, or a series of values.
type jsonRows struct {
	inArray bool
	// oneToALine says that a malformed row can be taken to end with its line.
	oneToALine bool
}

var notANumber = lazyPattern(`^(NaN|-?Infinity)`)

// valueLength returns the position after the first value.
func valueLength(data []byte, atEnd bool) (int, error) {
	if end := jsonwalk.ValueEnd(data, skipSpace(data, 0)); end != jsonwalk.Unsound && (atEnd || end < len(data)) {
		return end, nil
	}
	t := jsontext.NewDecoder(bytes.NewBuffer(data), jsonwalk.Lenient...) // it reads a bytes.Buffer in place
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
		j.oneToALine = jsontext.Value(sample[first:lineEnd(sample, first)]).IsValid(jsonwalk.Lenient...) || startsWithObjectLines(sample[first:])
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
	if out, sound := jsonwalk.AppendCompact(out, row[j.valueStart(row):]); sound {
		return table.DefuseJSON(out, start), nil
	}
	length, err := valueLength(row, true)
	return nil, cmp.Or(err, slipf(length, "malformed JSON: more follows the value on its line"))
}

// bareKey is the column of a row that is not an object.
const bareKey = "value"

func (j jsonRows) survey(row []byte, columns *columnSet) {
	if value := row[j.valueStart(row):]; value[0] == '{' {
		jsonwalk.EachMember(value, func(m jsonwalk.Member) { columns.noteKey(m.Key) })
	} else if jsontext.Value(value).IsValid(jsonwalk.Lenient...) {
		columns.noteKey([]byte(bareKey))
	}
}

// compact is a value that has been checked, without its white space and with all its digits.
func compact(value []byte) string {
	out, _ := jsonRows{}.appendValue(nil, value)
	return string(out)
}

func (j jsonRows) newDecoder(fields []*table.Field, columns *columnSet) rowDecoder {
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
			harmless := table.HarmlessJSON(object)
			end := jsonwalk.EachMember(object, func(m jsonwalk.Member) {
				own := object[m.Value:m.To]
				if nested := own[0] == '{' || own[0] == '['; !harmless || nested && m.Spaced {
					value, _ = j.appendValue(value[:0], own) // it has just been read
					own = value
				}
				yield(m.Key, own)
			})
			if end = skipSpace(object, end); bytes.HasPrefix(object[end:], []byte("}")) && skipSpace(object, end+1) == len(object) {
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
