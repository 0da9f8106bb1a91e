package textfile

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func (e *element) String() string {
	s := "<" + string(e.name)
	for _, a := range e.attributes {
		s += fmt.Sprintf(" %s=%q", a.name, a.text)
	}
	for i := range e.children {
		s += e.children[i].String()
	}
	return fmt.Sprintf("%s %q>", s, e.text)
}

// asTheLibraryReads spells the first element as String does.
func asTheLibraryReads(data []byte) (s string, err error) {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	decoder.Entity = map[string]string{"own": "mine"}
	for texts := []string{}; ; {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			s, texts = s+"<"+token.Name.Local, append(texts, "")
			for _, a := range token.Attr {
				s += fmt.Sprintf(" %s=%q", a.Name.Local, a.Value)
			}
		case xml.CharData:
			texts[len(texts)-1] += string(token)
		case xml.EndElement:
			if s, texts = fmt.Sprintf("%s %q>", s, texts[len(texts)-1]), texts[:len(texts)-1]; len(texts) == 0 {
				return s, nil
			}
		case nil:
			return "", err
		}
	}
}

func randomXML(random *rand.Rand, depth int) string {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	words := func(more ...string) (s string) {
		for range random.IntN(4) {
			s += pick(append(more, "a b", "é日", "&amp;", "&lt;", "&#233;", "&#x1F600;", "&own;", "]", ">", "=", "/")...)
		}
		return s
	}
	name := pick("a", "b-1", "_é.", "日")
	s := "<" + name
	for range random.IntN(3) {
		s += " " + pick("x", "y2") + pick("=", " = ") + pick(`"`+words("'", "&#10;")+`"`, "'"+words(`"`)+"'")
	}
	if random.IntN(4) == 0 {
		return s + pick("/>", " />")
	}
	s += ">"
	for range random.IntN(depth + 1) {
		s += pick(words(), randomXML(random, depth-1), "<![CDATA["+words("<", "&")+"]]>", "<!--"+words("<")+"-->", "<?p "+words()+"?>")
	}
	return s + words("'", `"`) + "</" + name + pick(">", " >")
}

func TestXMLIsReadAsTheLibraryReadsIt(t *testing.T) {
	x, random, sound := xmlRows{root: "rows", entities: map[string]string{"own": "mine"}}, rand.New(rand.NewPCG(3, 4)), 0
	var e xmlRow
	for trial := range 20_000 {
		data := []byte(randomXML(random, 3))
		if at := 2 + random.IntN(len(data)-2); trial%2 == 1 {
			data[at] = "<>&;#\"'/=] a1!?-\x00\xff"[random.IntN(18)]
		}
		want, refusal := asTheLibraryReads(data)
		err := x.parseRow(&e, data, true)
		if (err == nil) != (refusal == nil) || err == nil && e.String() != want {
			t.Fatalf("%q:\n got %s, %v\nwant %s, %v", data, &e, err, want, refusal)
		} else if err != nil {
			continue
		}
		sound++
		if cut := data[:random.IntN(e.end)]; !errors.Is(x.parseRow(&e, cut, false), errMore) || x.parseRow(&e, cut, true) == nil {
			t.Fatalf("%q is not taken for the start of a row", cut)
		}
	}
	if sound < 10_000 {
		t.Errorf("only %d rows were sound", sound)
	}
}

func TestLineEndsAreNormalisedAsXMLSays(t *testing.T) {
	var e xmlRow
	row := strings.ReplaceAll(`<r a="1@2&#13;3">1@2&#13;<![CDATA[@]]></r>`, "@", "\r\n\r\n\n\t\r")
	want := `<r a="1     2\r3" "1\n\n\n\t\n2\r\n\n\n\t\n">`
	if err := (xmlRows{root: "rows"}).parseRow(&e, []byte(row), true); err != nil || e.String() != want {
		t.Errorf("got %s, %v", &e, err)
	}
}

func TestARowKeepsLittleOfThoseBeforeIt(t *testing.T) {
	var held func(e *element) int
	held = func(e *element) (count int) {
		for _, child := range e.children[:cap(e.children)] {
			if child != nil {
				count += 1 + held(child)
			}
		}
		return count
	}
	var e xmlRow
	for place := range 60 {
		row := "<r>" + strings.Repeat("<a/>", place) + "<b>" + strings.Repeat("<c/>", 10_000) + "</b></r>"
		if err := (xmlRows{root: "rows"}).parseRow(&e, []byte(row), true); err != nil || held(&e.element) > 100_000 {
			t.Fatalf("row %d holds %d elements: %v", place, held(&e.element), err)
		}
	}
}
