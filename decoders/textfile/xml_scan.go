package textfile

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// xmlScanner reads the text and tags of a stretch of a document, which need not start at its top.
// Unlike the library's, it says where attributes lie, and copies only text that it has to change.
type xmlScanner struct {
	entities map[string]string
	data     []byte
	at       int
	atEnd    bool
	// directive, if set, is given each <!DOCTYPE …> and the like.
	directive func([]byte)
}

// xmlText is characters with their references resolved: part of the data, until a second piece makes it a copy.
type xmlText struct {
	text, copied []byte
}

func (t *xmlText) add(piece []byte) {
	switch {
	case len(piece) == 0:
	case len(t.text) == 0:
		t.text, t.copied = piece, t.copied[:0]
	case len(t.copied) == 0:
		t.copied = append(t.copied, t.text...)
		fallthrough
	default:
		t.copied = append(t.copied, piece...)
		t.text = t.copied
	}
}

// attribute lies from the white space before its name to after its closing quote.
type attribute struct {
	name []byte
	xmlText
	start, end int
}

const (
	plainInText = 1 << iota
	plainInAttribute
	plainInCDATA
	inName
	startsName
)

var asciiClasses = func() (classes [256]uint8) {
	for b := byte(' '); b < utf8.RuneSelf; b++ {
		switch classes[b] = plainInText | plainInAttribute | plainInCDATA; {
		case b == '<' || b == '&':
			classes[b] = plainInCDATA
		case b == ']':
			classes[b] = plainInAttribute
		case b == '"' || b == '\'':
			classes[b] = plainInText | plainInCDATA
		case b|0x20 >= 'a' && b|0x20 <= 'z' || b == '_' || b == ':':
			classes[b] |= inName | startsName
		case b >= '0' && b <= '9' || b == '-' || b == '.':
			classes[b] |= inName
		}
	}
	classes['\n'], classes['\t'] = plainInText|plainInCDATA, plainInText|plainInCDATA
	return classes
}()

// These are the characters outside ASCII that XML 1.0 lets start a name, and those that it lets only follow.
var (
	nameStarts = runeRanges{
		{0xc0, 0xd6}, {0xd8, 0xf6}, {0xf8, 0x2ff}, {0x370, 0x37d}, {0x37f, 0x1fff}, {0x200c, 0x200d},
		{0x2070, 0x218f}, {0x2c00, 0x2fef}, {0x3001, 0xd7ff}, {0xf900, 0xfdcf}, {0xfdf0, 0xfffd}, {0x10000, 0xeffff},
	}
	nameFollowers = runeRanges{{0xb7, 0xb7}, {0x300, 0x36f}, {0x203f, 0x2040}}
)

type runeRanges [][2]rune

func (ranges runeRanges) has(r rune) bool {
	return slices.ContainsFunc(ranges, func(ends [2]rune) bool { return r >= ends[0] && r <= ends[1] })
}

func (s *xmlScanner) ended() error {
	if !s.atEnd {
		return errMore
	}
	return slipf(len(s.data), "malformed XML: the file ends inside a tag")
}

// fail is for what is wrong at the present place, unless the data ends there.
func (s *xmlScanner) fail(format string, args ...any) error {
	if rest := s.data[s.at:]; len(rest) == 0 || !utf8.FullRune(rest) && !s.atEnd {
		return s.ended()
	}
	if bad, isSlip := errors.AsType[*slip](checkText(s.data[s.at:min(s.at+utf8.UTFMax, len(s.data))])); isSlip && bad.at == 0 {
		return &slip{s.at, bad.err}
	}
	return slipf(s.at, "malformed XML: "+format, args...)
}

// pass goes over bytes of a class.
func (s *xmlScanner) pass(class uint8) {
	data, at := s.data, uint(s.at)
	for at < uint(len(data)) && asciiClasses[data[at]]&class != 0 {
		at++
	}
	s.at = int(at)
}

func (s *xmlScanner) take(b byte) bool {
	found := s.at < len(s.data) && s.data[s.at] == b
	if found {
		s.at++
	}
	return found
}

// name is empty if none starts here.
func (s *xmlScanner) name() []byte {
	start := s.at
	if start < len(s.data) && asciiClasses[s.data[start]]&(inName|startsName) == inName {
		return nil
	}
	for s.pass(inName); s.at < len(s.data) && s.data[s.at] >= utf8.RuneSelf; s.pass(inName) {
		r, size := utf8.DecodeRune(s.data[s.at:])
		if size == 1 || !nameStarts.has(r) && (s.at == start || !nameFollowers.has(r)) {
			break
		}
		s.at += size
	}
	return s.data[start:s.at]
}

func isForbidden(r rune) bool {
	return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xfffe || r == 0xffff
}

var lineFeed, space = []byte("\n"), []byte(" ")

// characters reads up to a byte that ends them, or to the end of the data. Line ends become line feeds, or in an attribute spaces.
func (s *xmlScanner) characters(into *xmlText, class uint8, end byte) error {
	for from := s.at; ; {
		if s.pass(class); s.at == len(s.data) {
			into.add(s.data[from:])
			return nil
		}
		rest := s.data[s.at:]
		switch b := rest[0]; {
		case b == end && (b != ']' || bytes.HasPrefix(rest, []byte("]]>"))):
			into.add(s.data[from:s.at])
			return nil
		case b == '&':
			into.add(s.data[from:s.at])
			if err := s.reference(into); err != nil {
				return err
			}
			from = s.at
		case b == '\r' || b == '\n' || b == '\t':
			into.add(s.data[from:s.at])
			if s.at++; b == '\r' {
				s.take('\n')
			}
			if from = s.at; class == plainInAttribute {
				into.add(space)
			} else {
				into.add(lineFeed)
			}
		case b == '<':
			return s.fail("an attribute's value has a <, which must be written &lt;")
		case b == ']' && bytes.HasPrefix(rest, []byte("]]>")):
			return s.fail("]]> closes no CDATA section")
		default:
			r, size := utf8.DecodeRune(rest)
			if r == utf8.RuneError && size == 1 || isForbidden(r) {
				return s.fail("the character %U is not allowed", r)
			}
			s.at += size
		}
	}
}

var builtInEntities = map[string][]byte{"lt": []byte("<"), "gt": []byte(">"), "amp": []byte("&"), "apos": []byte("'"), "quot": []byte(`"`)}

func (s *xmlScanner) reference(into *xmlText) error {
	start := s.at
	s.at++
	numbered := s.take('#')
	from := s.at
	if numbered {
		s.pass(inName)
	} else {
		s.name()
	}
	name := s.data[from:s.at]
	if !s.take(';') {
		if utf8.FullRune(s.data[s.at:]) || s.atEnd {
			s.at = start
		}
		return s.fail("this & starts no reference, and must be written &amp;")
	}
	value, known := builtInEntities[string(name)]
	if numbered {
		base := 10
		if hex, isHex := bytes.CutPrefix(name, []byte("x")); isHex {
			name, base = hex, 16
		}
		n, err := strconv.ParseUint(string(name), base, 21)
		value, known = utf8.AppendRune(nil, rune(n)), err == nil && n <= unicode.MaxRune && !isForbidden(rune(n))
	} else if declared, isDeclared := s.entities[string(name)]; !known {
		value, known = []byte(declared), isDeclared
	}
	if !known {
		return slipf(start, "malformed XML: invalid character entity %s", s.data[start:min(s.at, start+80)])
	}
	into.add(value)
	return nil
}

// toTag reads text, and passes over comments and the like, up to a start or end tag. At the end of the file it returns io.EOF.
func (s *xmlScanner) toTag(into *xmlText) (closes bool, err error) {
	for {
		if err := s.characters(into, plainInText, '<'); err != nil {
			return false, err
		}
		switch rest := s.data[s.at:]; {
		case len(rest) < 2 && !s.atEnd:
			return false, errMore
		case len(rest) == 0:
			return false, io.EOF
		case len(rest) == 1 || rest[1] != '!' && rest[1] != '?':
			return len(rest) > 1 && rest[1] == '/', nil
		case bytes.HasPrefix(rest, []byte("<![CDATA[")):
			s.at += len("<![CDATA[")
			if err = s.characters(into, plainInCDATA, ']'); err == nil && s.at == len(s.data) {
				err = s.ended()
			}
			s.at += len("]]>")
		default:
			err = s.passMarkup()
		}
		if err != nil {
			return false, err
		}
	}
}

// passMarkup leaves a comment, a declaration or a document type to the library, which loads no external entity.
func (s *xmlScanner) passMarkup() error {
	decoder := xml.NewDecoder(bytes.NewReader(s.data[s.at:]))
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil } // the text is UTF-8 by now
	token, err := decoder.RawToken()
	from := s.at
	s.at += int(decoder.InputOffset())
	switch syntactic, _ := errors.AsType[*xml.SyntaxError](err); {
	case err != nil && s.at >= len(s.data) && !s.atEnd:
		return errMore
	case syntactic != nil:
		return slipf(max(s.at-1, from), "malformed XML: %s", syntactic.Msg)
	case err != nil:
		return slipf(from, "%w", err)
	}
	if directive, is := token.(xml.Directive); is && s.directive != nil {
		s.directive(directive)
	}
	return nil
}

// startTag gives an element its name and attributes, and reports whether the tag also ends it.
func (s *xmlScanner) startTag(e *element) (empty bool, err error) {
	e.start, e.attributes = s.at, e.attributes[:0]
	s.at++
	if e.name = s.name(); len(e.name) == 0 {
		return false, s.fail("a name must follow <")
	}
	for {
		start := s.at
		s.at = skipSpace(s.data, s.at)
		if empty = s.take('/'); s.take('>') {
			e.inside = s.at
			return empty, nil
		} else if empty {
			return false, s.fail("> must follow the / of a tag")
		}
		a := grow(&e.attributes)
		if a.start, a.name, a.text = start, s.name(), nil; len(a.name) == 0 {
			return false, s.fail("an attribute or > must come here, in <%s>", e.name)
		}
		s.at = skipSpace(s.data, s.at)
		if !s.take('=') {
			return false, s.fail("the attribute %s has no = and value", a.name)
		}
		s.at = skipSpace(s.data, s.at)
		if !s.take('"') && !s.take('\'') {
			return false, s.fail("the value of the attribute %s has no quotes", a.name)
		}
		quote := s.data[s.at-1]
		if err := s.characters(&a.xmlText, plainInAttribute, quote); err != nil {
			return false, err
		} else if !s.take(quote) {
			return false, s.ended()
		}
		a.end = s.at
	}
}

// grow lengthens a list by an item that keeps the memory of any that was there before.
func grow[T any](list *[]T) *T {
	if len(*list) < cap(*list) {
		*list = (*list)[:len(*list)+1]
	} else {
		*list = append(*list, *new(T))
	}
	return &(*list)[len(*list)-1]
}

func (s *xmlScanner) endTag() (name []byte, err error) {
	s.at += len("</")
	if name = s.name(); len(name) == 0 {
		return nil, s.fail("a name must follow </")
	}
	if s.at = skipSpace(s.data, s.at); !s.take('>') {
		return nil, s.fail("> must follow </%s", name)
	}
	return name, nil
}
