package textfile

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"sync"

	"strata/decoders/hive"
	"strata/internal/table"
)

// xmlRows is the child elements of a root.
type xmlRows struct {
	// root is its name, or empty if it is closed already, as <rows/> is.
	root     string
	entities map[string]string
}

// element is parsed XML. Its positions count from the start of its row. Parsing into it again reuses its memory.
type element struct {
	name       []byte
	attributes []attribute
	children   []*element
	xmlText
	// Its start tag lies from start to inside, and its end tag from closing to end.
	start, inside, closing, end int
	// namesake is the position of the next sibling of its name, or 0. repeats says that there is one before it.
	namesake int
	repeats  bool
}

const deepestElement, longestEntity = 10_000, 1000

// Only entities of plain text are taken, so none can expand without bound.
var plainEntity = lazyPattern(`<!ENTITY\s+([\w.:-]+)\s+(?:"([^"&<%]*)"|'([^'&<%]*)')\s*>`)

func (f *file) openXML(sample []byte, start int) {
	x := xmlRows{entities: map[string]string{}}
	s := xmlScanner{entities: x.entities, data: sample[start:], atEnd: len(sample) < sampleSize, directive: func(directive []byte) {
		for _, match := range plainEntity().FindAllSubmatch(directive, -1) {
			if value := string(match[2]) + string(match[3]); len(value) <= longestEntity && !strings.ContainsFunc(value, isForbidden) {
				x.entities[string(match[1])] = value
			}
		}
	}}
	var root element
	var empty bool
	_, err := s.toTag(new(xmlText))
	if err == nil {
		empty, err = s.startTag(&root)
	}
	if errors.Is(err, io.EOF) || errors.Is(err, errMore) {
		err = errors.New("no root element starts within the first 128 KiB")
	}
	if f.syntax = x; err != nil {
		f.unclear = f.fault(mark{line: 1}, sample, start, err, "")
		return
	}
	if root.start > 0 {
		f.preamble = append(f.preamble, opening{name: "prolog", says: "The declaration, comments and document type that come before the root.", from: start, to: start + root.start})
	}
	f.preamble = append(f.preamble, opening{name: "root", says: "Opens the root element, whose children are the rows.", from: start + root.start, to: start + root.inside})
	if !empty {
		x.root = string(root.name)
	}
	f.syntax = x
}

// xmlRow is a row's element. It starts afresh now and then, or it would come to hold the shapes of all rows at once.
type xmlRow struct {
	element
	parsed int
}

// parseRow parses the first element. After the last it returns io.EOF.
func (x xmlRows) parseRow(into *xmlRow, data []byte, atEnd bool) error {
	if into.parsed > chunkSize {
		*into = xmlRow{}
	}
	s := xmlScanner{entities: x.entities, data: data, atEnd: atEnd}
	defer func() { into.parsed += s.at }()
	for closed := x.root == ""; ; closed = true {
		into.text = nil
		closes, err := s.toTag(&into.xmlText)
		from := s.at
		switch {
		case errors.Is(err, io.EOF) && !closed:
			return slipf(len(data), "the file ends before <%s> is closed", x.root)
		case err != nil:
			return err
		case !closes && closed:
			return slipf(from, "malformed XML: a second root element starts; rows must lie within one")
		case !closes:
			return into.parse(&s, 0)
		}
		if name, err := s.endTag(); err != nil {
			return err
		} else if closed || string(name) != x.root {
			return slipf(from, "malformed XML: </%s> closes nothing", name)
		}
	}
}

func (e *element) parse(s *xmlScanner, depth int) error {
	if depth == deepestElement {
		return slipf(s.at, "elements are nested past the limit of 10,000")
	}
	e.text, e.children, e.namesake, e.repeats = nil, e.children[:0], 0, false
	empty, err := s.startTag(e)
	for closes := empty; err == nil && !closes; {
		if closes, err = s.toTag(&e.xmlText); err == nil && !closes {
			child := grow(&e.children)
			if *child == nil {
				*child = new(element)
			}
			err = (*child).parse(s, depth+1)
		}
	}
	if e.closing, e.end = s.at, s.at; err == io.EOF { //nolint:errorlint // it is never wrapped, and this is hot
		return slipf(e.start, "the file ends before this <%s> is closed", e.name)
	} else if err != nil || empty {
		return err
	}
	name, err := s.endTag()
	if e.end = s.at; err == nil && !bytes.Equal(name, e.name) {
		return slipf(e.closing, "malformed XML: <%s> is closed by </%s>", e.name, name)
	}
	e.linkNamesakes()
	return err
}

func (e *element) linkNamesakes() {
	const few = 32
	var last map[string]int
	if len(e.children) > few {
		last = map[string]int{}
	}
	for i := range e.children {
		child, before := e.children[i], i-1
		if last != nil {
			before, last[string(child.name)] = last[string(child.name)]-1, i+1
		}
		for before >= 0 && !bytes.Equal(e.children[before].name, child.name) {
			before--
		}
		if before >= 0 {
			e.children[before].namesake, child.repeats = i, true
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

var spareRows = sync.Pool{New: func() any { return new(xmlRow) }}

func (x xmlRows) cut(data []byte, _, atEnd bool) (int, error) {
	if end := balancedEnd(data); end > 0 && x.root != "" {
		return end, nil
	}
	e := spareRows.Get().(*xmlRow)
	defer spareRows.Put(e)
	if err := x.parseRow(e, data, atEnd); err != nil {
		return 0, err
	}
	return e.end, nil
}

func (x xmlRows) survey(row []byte, columns *columnSet) {
	e := spareRows.Get().(*xmlRow)
	defer spareRows.Put(e)
	var buffer [64]byte
	err := x.parseRow(e, row, true)
	for m := e.firstMember(); err == nil && m.next(); {
		columns.noteKey(m.appendKey(buffer[:0]))
	}
}

func (x xmlRows) newDecoder(fields []*table.Field, columns *columnSet) rowDecoder {
	var e xmlRow
	if isWhole(fields) {
		return wholeDecoder(func(out, row []byte) ([]byte, error) {
			if err := x.parseRow(&e, row, true); err != nil {
				return nil, err
			}
			return e.appendObject(out), nil
		})
	}
	var key, value []byte
	return keyedDecoder(fields, columns, func(row []byte, yield func(key, value []byte)) error {
		err := x.parseRow(&e, row, true)
		for m := e.firstMember(); err == nil && m.next(); {
			key, value = m.appendKey(key[:0]), m.appendValue(value[:0])
			yield(key, value)
		}
		return err
	})
}
