package textfile

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"strata/decoders/hive"
	"strata/internal/table"
)

// xmlRows is the child elements of a root.
type xmlRows struct {
	// root is its name, or empty if it is closed already, as <rows/> is.
	root     string
	entities map[string]string
}

// element is parsed XML. Its positions count from the start of its row.
type element struct {
	name       string
	attributes []xml.Attr
	children   []*element
	text       []byte
	// Its start tag lies from start to inside, and its end tag from closing to end.
	start, inside, closing, end int
}

const deepestElement, longestEntity = 10_000, 1000

// xmlTokens reads a stretch of a document, which need not start at its top.
type xmlTokens struct {
	decoder *xml.Decoder
	data    []byte
	atEnd   bool
	// The last token lies between from and to.
	from, to int
}

func (x xmlRows) tokens(data []byte, atEnd bool) *xmlTokens {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	// The text has been turned into UTF-8 already. The library loads no external entity.
	decoder.Entity, decoder.CharsetReader = x.entities, func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	return &xmlTokens{decoder: decoder, data: data, atEnd: atEnd}
}

func (t *xmlTokens) next() (xml.Token, error) {
	token, err := t.decoder.RawToken()
	t.from, t.to = t.to, int(t.decoder.InputOffset())
	switch syntactic, _ := errors.AsType[*xml.SyntaxError](err); {
	case err != nil && t.to >= len(t.data) && !t.atEnd:
		return nil, errMore
	case syntactic != nil && strings.Contains(syntactic.Msg, "UTF-8"):
		if s, isSlip := errors.AsType[*slip](checkText(t.data[t.from:t.to])); isSlip {
			return nil, &slip{t.from + s.at, s.err}
		}
		fallthrough
	case syntactic != nil:
		return nil, slipf(max(t.to-1, t.from), "malformed XML: %s", syntactic.Msg)
	case err != nil && !errors.Is(err, io.EOF):
		return nil, slipf(t.from, "%w", err)
	}
	return token, err
}

func written(name xml.Name) string {
	if name.Space != "" {
		return name.Space + ":" + name.Local
	}
	return name.Local
}

var (
	// Only entities of plain text are taken, so none can expand without bound.
	plainEntity = lazyPattern(`<!ENTITY\s+([\w.:-]+)\s+(?:"([^"&<%]*)"|'([^'&<%]*)')\s*>`)
	tagSpaces   = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ")
)

func (f *file) openXML(sample []byte, start int) {
	x := xmlRows{entities: map[string]string{}}
	for t := x.tokens(sample[start:], len(sample) < sampleSize); f.syntax == nil; {
		token, err := t.next()
		switch token := token.(type) {
		case xml.Directive:
			for _, match := range plainEntity().FindAllSubmatch(token, -1) {
				if value := string(match[2]) + string(match[3]); len(value) <= longestEntity {
					x.entities[string(match[1])] = value
				}
			}
		case xml.StartElement:
			if t.from > 0 {
				f.preamble = append(f.preamble, opening{name: "prolog", says: "The declaration, comments and document type that come before the root.", from: start, to: start + t.from})
			}
			f.preamble = append(f.preamble, opening{name: "root", says: "Opens the root element, whose children are the rows.", from: start + t.from, to: start + t.to})
			if !bytes.HasSuffix(t.data[:t.to], []byte("/>")) {
				x.root = written(token.Name)
			}
			f.syntax = x
		case nil:
			if errors.Is(err, io.EOF) || errors.Is(err, errMore) {
				err = errors.New("no root element starts within the first 128 KiB")
			}
			f.syntax, f.unclear = x, f.fault(mark{line: 1}, sample, start, err, "")
		}
	}
}

// row parses the first element. After the last it returns io.EOF.
func (x xmlRows) row(data []byte, atEnd bool) (*element, error) {
	t, closed := x.tokens(data, atEnd), x.root == ""
	for {
		token, err := t.next()
		switch token := token.(type) {
		case xml.StartElement:
			if closed {
				return nil, slipf(t.from, "malformed XML: a second root element starts; rows must lie within one")
			}
			return x.element(t, token, 0)
		case xml.EndElement:
			if closed || written(token.Name) != x.root {
				return nil, slipf(t.from, "malformed XML: </%s> closes nothing", written(token.Name))
			}
			closed = true
		case nil:
			if errors.Is(err, io.EOF) && !closed {
				err = slipf(len(data), "the file ends before <%s> is closed", x.root)
			}
			return nil, err
		}
	}
}

func (x xmlRows) element(t *xmlTokens, start xml.StartElement, depth int) (*element, error) {
	e := &element{name: written(start.Name), attributes: start.Attr, start: t.from, inside: t.to}
	if depth == deepestElement {
		return nil, slipf(e.start, "elements are nested past the limit of 10,000")
	}
	// XML turns line ends and tabs in an attribute into spaces, which the library leaves undone.
	if tag := t.data[t.from:t.to]; len(e.attributes) > 0 && bytes.ContainsAny(tag, "\r\n\t") {
		if token, err := x.tokens([]byte(tagSpaces.Replace(string(tag))), true).next(); err == nil {
			e.attributes = token.(xml.StartElement).Attr
		}
	}
	for {
		token, err := t.next()
		switch token := token.(type) {
		case xml.CharData:
			e.text = append(e.text, token...)
		case xml.StartElement:
			child, err := x.element(t, token, depth+1)
			if err != nil {
				return nil, err
			}
			e.children = append(e.children, child)
		case xml.EndElement:
			if e.closing, e.end = t.from, t.to; written(token.Name) != e.name {
				return nil, slipf(t.from, "malformed XML: <%s> is closed by </%s>", e.name, written(token.Name))
			}
			return e, nil
		case nil:
			if errors.Is(err, io.EOF) {
				err = slipf(e.start, "the file ends before this <%s> is closed", e.name)
			}
			return nil, err
		}
	}
}

// balancedEnd finds the end of the first element by counting tags, which lets all cores share the parsing.
// It returns 0 where that is not enough, as with comments and CDATA.
func balancedEnd(data []byte) int {
	start := skipSpace(data, 0)
	for at, depth := start, 0; at+1 < len(data) && data[at] == '<' && data[at+1] != '!' && data[at+1] != '?'; {
		end := tagEnd(data, at)
		if data[at+1] == '/' {
			depth--
		} else if data[end-2] != '/' {
			depth++
		}
		if depth <= 0 && end < len(data) && (at == start && depth == 0 || at > start && bytes.HasPrefix(data[start+1:], data[at+2:end-1])) {
			return end
		} else if depth <= 0 {
			break
		}
		at = hive.FindSeparator(data, end, '<', -1)
	}
	return 0
}

// tagEnd returns the position after a tag, or len(data).
func tagEnd(data []byte, at int) int {
	for ; at < len(data) && data[at] != '>'; at++ {
		if data[at] == '"' || data[at] == '\'' {
			at = hive.FindSeparator(data, at+1, data[at], -1)
		}
	}
	return min(at+1, len(data))
}

func (x xmlRows) cut(data []byte, _, atEnd bool) (int, error) {
	if end := balancedEnd(data); end > 0 && x.root != "" {
		return end, nil
	}
	e, err := x.row(data, atEnd)
	if err != nil {
		return 0, err
	}
	return e.end, nil
}

const textKey = "#text"

func (e *element) hasText() bool { return len(bytes.Trim(e.text, whiteSpace)) > 0 }

func (e *element) isPlain() bool { return len(e.attributes) == 0 && len(e.children) == 0 }

// mayRepeatNames spares most rows a map.
func (e *element) mayRepeatNames() bool {
	const few = 32
	for i, child := range e.children {
		if i == few || slices.ContainsFunc(e.children[:i], func(other *element) bool { return other.name == child.name }) {
			return true
		}
	}
	return false
}

// members yields the element's keys, each with a function that appends its value.
func (e *element) members(yield func(key string, spell func([]byte) []byte)) {
	quoted := func(text []byte) func([]byte) []byte {
		return func(out []byte) []byte { return table.AppendQuoted(out, text) }
	}
	for _, a := range e.attributes {
		yield("@"+written(a.Name), quoted([]byte(a.Value)))
	}
	var byName map[string][]*element
	if e.mayRepeatNames() {
		byName = map[string][]*element{}
		for _, child := range e.children {
			byName[child.name] = append(byName[child.name], child)
		}
	}
	for _, child := range e.children {
		if namesakes := byName[child.name]; len(namesakes) <= 1 {
			yield(child.name, child.appendValue)
		} else if namesakes[0] == child {
			yield(child.name, func(out []byte) []byte {
				start := len(out)
				for _, namesake := range namesakes {
					out = namesake.appendValue(append(out, ','))
				}
				out[start] = '['
				return append(out, ']')
			})
		}
	}
	if e.hasText() {
		yield(textKey, quoted(e.text))
	}
}

func (e *element) appendValue(out []byte) []byte {
	if e.isPlain() {
		return table.AppendQuoted(out, e.text)
	}
	return e.appendObject(out)
}

func (e *element) appendObject(out []byte) []byte {
	out = append(out, '{')
	start := len(out)
	e.members(func(key string, spell func([]byte) []byte) {
		if len(out) > start {
			out = append(out, ',')
		}
		out = spell(append(table.AppendQuoted(out, []byte(key)), ':'))
	})
	return append(out, '}')
}

func (x xmlRows) survey(row []byte, columns *columnSet) {
	if e, err := x.row(row, true); err == nil {
		e.members(func(key string, _ func([]byte) []byte) { columns.add([]byte(key), table.JSON) })
	}
}

func (x xmlRows) newDecoder(fields []*table.Field, columns *columnSet) func([]byte, []*table.Vector) error {
	if isWhole(fields) {
		return wholeDecoder(func(out, row []byte) ([]byte, error) {
			e, err := x.row(row, true)
			if err != nil {
				return nil, err
			}
			return e.appendObject(out), nil
		})
	}
	return keyedDecoder(fields, columns, func(row []byte, yield func(key, value []byte)) error {
		e, err := x.row(row, true)
		if err == nil {
			e.members(func(key string, spell func([]byte) []byte) { yield([]byte(key), spell(nil)) })
		}
		return err
	})
}
