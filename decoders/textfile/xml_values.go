package textfile

import (
	"bytes"

	"strata/internal/table"
)

const textKey = "#text"

func (e *element) hasText() bool { return skipSpace(e.text, 0) < len(e.text) }

func (e *element) isPlain() bool { return len(e.attributes) == 0 && len(e.children) == 0 }

// member is a cursor over an element's keys: its attributes, the first child of each name, and then its text.
type member struct {
	*element
	// child is negative at an attribute, and past the last child at the text.
	child int
}

func (e *element) firstMember() member { return member{e, -len(e.attributes) - 1} }

func (m *member) next() bool {
	for m.child++; m.child >= 0 && m.child < len(m.children) && m.children[m.child].repeats; {
		m.child++
	}
	return m.child < len(m.children) || m.child == len(m.children) && m.hasText()
}

func (m *member) appendKey(out []byte) []byte {
	switch {
	case m.child < 0:
		return append(append(out, '@'), m.attributes[len(m.attributes)+m.child].name...)
	case m.child == len(m.children):
		return append(out, textKey...)
	}
	return append(out, m.children[m.child].name...)
}

func (m *member) appendValue(out []byte) []byte {
	switch {
	case m.child < 0:
		return table.AppendQuoted(out, m.attributes[len(m.attributes)+m.child].text)
	case m.child == len(m.children):
		return table.AppendQuoted(out, m.text)
	case m.children[m.child].namesake == 0:
		return m.children[m.child].appendValue(out)
	}
	out = m.children[m.child].appendValue(append(out, '['))
	for at := m.children[m.child].namesake; at > 0; at = m.children[at].namesake {
		out = m.children[at].appendValue(append(out, ','))
	}
	return append(out, ']')
}

func (e *element) appendValue(out []byte) []byte {
	if e.isPlain() {
		return table.AppendQuoted(out, e.text)
	}
	return e.appendObject(out)
}

func (e *element) appendObject(out []byte) []byte {
	var buffer [64]byte
	out = append(out, '{')
	for m := e.firstMember(); m.next(); {
		out = append(m.appendValue(append(table.AppendQuoted(out, m.appendKey(buffer[:0])), ':')), ',')
	}
	return append(bytes.TrimSuffix(out, []byte(",")), '}')
}
