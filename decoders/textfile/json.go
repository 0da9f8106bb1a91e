package textfile

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"strata/decoders/record"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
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
	case syntactic != nil:
		return 0, slipf(int(syntactic.ByteOffset), "malformed JSON: %w", syntactic.Err)
	}
	return int(t.InputOffset()), err
}

func (f *file) openJSON(sample []byte, start int) {
	j, first := jsonRows{inArray: f.format == &JSON}, skipSpace(sample, start)
	if j.inArray = j.inArray && bytes.HasPrefix(sample[first:], []byte("[")); j.inArray {
		f.preamble = append(f.preamble, opening{name: "open", says: "Opens the array whose elements are the rows.", from: start, to: first + 1})
	} else {
		_, err := valueLength(sample[first:lineEnd(sample, first)], true)
		j.oneToALine = err == nil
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
	length, err := valueLength(data[start:], atEnd)
	if s, malformed := errors.AsType[*slip](err); malformed && j.oneToALine {
		return lineEnd(data, start+1), nil // decoding it will say what is wrong
	} else if malformed {
		s.at += start
	}
	return start + length, err
}

// value returns a row's value and its position, after checking it.
func (j jsonRows) value(row []byte) (value []byte, start int, err error) {
	start = j.valueStart(row)
	if j.oneToALine {
		if _, err = valueLength(row, true); err != nil {
			return nil, 0, err
		}
	}
	return row[start:], start, nil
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
		if err != nil || t.PeekKind() == '}' || t.PeekKind() == ']' {
			return at
		}
		if data[0] == '{' {
			raw, _ = t.ReadValue()
			key, _ = jsontext.AppendUnquote(key[:0], raw) // a key with a lone surrogate is named as well as it can be
		}
		if raw, err = t.ReadValue(); err == nil {
			yield(member{key, at, int(t.InputOffset()) - len(raw), int(t.InputOffset())})
		}
	}
}

// bareKey is the column of a row that is not an object.
const bareKey = "value"

func (j jsonRows) survey(row []byte, columns *columnSet) {
	if value := row[j.valueStart(row):]; value[0] == '{' {
		eachMember(value, func(m member) { columns.add(m.key, table.JSON) })
	} else if _, _, err := j.value(row); err == nil {
		columns.add([]byte(bareKey), table.JSON)
	}
}

// appendCompact appends a value without its white space, and with all its digits.
func appendCompact(out, value []byte) []byte {
	start := len(out)
	out, _ = jsontext.AppendFormat(out, value, lenient...) // it has been checked
	return table.DefuseJSON(out, start)
}

func (j jsonRows) newDecoder(fields []*table.Field, columns *columnSet) func([]byte, []*table.Vector) error {
	if isWhole(fields) {
		return wholeDecoder(func(out, row []byte) ([]byte, error) {
			value, _, err := j.value(row)
			if err != nil {
				return nil, err
			} else if value[0] == '{' {
				return appendCompact(out, value), nil
			}
			return append(appendCompact(append(out, `{"`+bareKey+`":`...), value), '}'), nil
		})
	}
	var compact []byte
	return keyedDecoder(fields, columns, func(row []byte, yield func(key, value []byte)) error {
		value, _, err := j.value(row)
		if err != nil {
			return err
		}
		if compact = appendCompact(compact[:0], value); value[0] != '{' {
			yield([]byte(bareKey), compact)
		} else {
			eachMember(compact, func(m member) { yield(m.key, compact[m.value:m.to]) })
		}
		return nil
	})
}

func (j jsonRows) describe(n *layout.Node, columns *columnSet) error {
	data, err := n.Span.Load()
	if err != nil {
		return err
	}
	value, start, err := j.value(data.Data)
	if err == nil {
		if describeJSON(n, data, start, "the row", columns); value[0] != '{' {
			columns.claim(n, bareKey)
		}
	}
	return err
}

// describeJSON describes data, whose value starts at a position. columns is set for a row.
func describeJSON(n *layout.Node, data layout.Buffer, start int, subject string, columns *columnSet) {
	const mostShown = 4 << 10
	value := data.From(start)
	isNested := value.Data[0] == '{' || value.Data[0] == '['
	n.Kind, n.Class, n.Term = "composite", layout.Data, "json"
	switch {
	case !isNested:
		n.Kind, n.Value = layout.KindValue, string(appendCompact(nil, value.Data))
	case len(value.Data) <= mostShown:
		n.Summary = text.Brief(string(appendCompact(nil, value.Data)), 200)
	default:
		n.Summary = string(value.Data[0]) + "…" + string(value.Data[len(value.Data)-1])
	}
	n.Explain = saysValue(n, subject)
	n.Fill = func(t *layout.Tile) error {
		if lead := data.Slice(0, start); bytes.IndexByte(lead.Data, ':') >= 0 {
			t.Add(framing("key", lead, "The key, with the punctuation around it.", "json"))
		} else if start > 0 {
			t.Add(framing("before", lead, "What separates this value from the one before.", "json"))
		}
		if !isNested {
			t.Add(&layout.Node{
				Name: "value", Kind: layout.KindValue, Span: value.Whole(), Value: n.Value, Role: layout.RoleValue, Term: "json",
				Explain: func(f *layout.Figure) error {
					record.Letters(f, value.Data)
					return n.Explain(f)
				},
			})
			return nil
		}
		fillJSON(t, value, columns)
		return nil
	}
}

func fillJSON(t *layout.Tile, data layout.Buffer, columns *columnSet) {
	t.Add(framing("open", data.Slice(0, 1), "A brace opens an object, and a bracket an array.", "json"))
	count := 0
	end := eachMember(data.Data, func(m member) {
		name, isKey := string(m.key), data.Data[0] == '{'
		if !isKey {
			name = strconv.Itoa(count)
		}
		count++
		t.Lazy(name, data.Span(m.start, m.to), func(n *layout.Node) error {
			if n.Label = name; columns != nil && isKey {
				columns.claim(n, name)
			}
			describeJSON(n, data.Slice(m.start, m.to), m.value-m.start, "`"+name+"`", nil)
			return nil
		})
	})
	t.Add(framing("close", data.From(end), "Closes the object or array.", "json"))
}

func saysValue(n *layout.Node, subject string) func(*layout.Figure) error {
	return func(f *layout.Figure) error {
		rows, err := n.FindRows()
		f.Say("%s%s is %s.", rows.Opening(), subject, layout.BriefValue(n.Gist()))
		return err
	}
}
