package textfile

import (
	"bytes"
	"errors"

	"strata/decoders/hive"
	"strata/internal/table"
	"strata/layout"
)

// The formats.
var (
	Delimited = table.Format{ID: "delimited", Name: "Text", Unit: "row", StoredAs: "TEXTFILE", TakesSchema: true, Glossary: glossary}
	JSONLines = table.Format{ID: "jsonl", Name: "JSON Lines", Unit: "row", StoredAs: "JSONFILE", Glossary: glossary}
	JSON      = table.Format{ID: "json", Name: "JSON", Unit: "row", Glossary: glossary}
	XML       = table.Format{ID: "xml", Name: "XML", Unit: "row", Glossary: glossary}
)

var glossary = hive.Terms(layout.Glossary{
	"csv":         "CSV has no types and no null. A field that holds the delimiter, a quote or a line end is put in quotes, and a quote within is doubled.",
	"json":        "JSON repeats every key in every row, and spells numbers as digits. It describes itself, at a high price in bytes.",
	"xml":         "An XML element has attributes, child elements and text. All of them are strings.",
	"compression": "The whole text is compressed as one stream, so reaching a row means decompressing what comes before it.",
	"encoding":    "A character set says which bytes stand for which characters. A file of text rarely says which one it uses.",
	"preamble":    "What comes before the first row belongs to no row.",
})

const whiteSpace = " \t\r\n"

// skipSpace returns the position of the first byte from at on that is not white space.
func skipSpace(data []byte, at int) int {
	for at < len(data) && (data[at] == ' ' || data[at] == '\n' || data[at] == '\r' || data[at] == '\t') {
		at++
	}
	return at
}

// suggestedFormat goes by the first character, unless what follows shows it to be just a line of text.
func suggestedFormat(sample []byte) *table.Format {
	sample = bytes.TrimLeft(sample, whiteSpace)
	if len(sample) == 0 {
		return &Delimited
	}
	next := byte('"') // a lone bracket is JSON that was cut short
	if at := skipSpace(sample, 1); at < len(sample) {
		next = sample[at]
	}
	switch sample[0] {
	case '{':
		if line, _, _ := bytes.Cut(sample, []byte("\n")); next == '"' || next == '}' || bytes.Contains(line, []byte(":")) || len(bytes.TrimSpace(line)) == 1 {
			return &JSONLines
		}
	case '[':
		length, err := valueLength(sample, false)
		if rest := bytes.TrimLeft(sample[length:], whiteSpace); err == nil && bytes.HasPrefix(rest, []byte("[")) {
			return &JSONLines
		} else if next == '{' || next == '[' || next == '"' || err == nil && len(rest) == 0 || errors.Is(err, errMore) {
			return &JSON
		}
	case '<':
		if next == '?' || next == '!' || bytes.Contains(sample, []byte("</")) || bytes.Contains(sample, []byte("/>")) {
			return &XML
		}
	}
	return &Delimited
}
