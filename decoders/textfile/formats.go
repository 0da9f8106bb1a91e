package textfile

import (
	"bytes"
	_ "embed" // for the glossary
	"errors"
	"regexp"
	"sync"

	"strata/decoders/hive"
	"strata/decoders/jsonwalk"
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

//go:embed glossary.txt
var ownEntries string

var glossary = layout.Glossary{ownEntries, hive.Glossary}

const whiteSpace = " \t\r\n"

// skipSpace serves XML too, whose white space is that of JSON.
func skipSpace(data []byte, at int) int { return jsonwalk.SkipSpace(data, at) }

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
	default:
		if startsWithObjectLines(sample) {
			return &JSONLines
		}
	}
	return &Delimited
}

// lazyPattern spares files of other formats the time to compile it.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
