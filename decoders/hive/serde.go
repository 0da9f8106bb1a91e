package hive

import (
	"bytes"
	"cmp"
	_ "embed" // for the glossary
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode/utf8"

	"strata/decoders/record"
	"strata/internal/table"
	"strata/layout"
)

// Options say how to read files that do not carry their schema. They win over a CREATE TABLE.
type Options struct {
	// Schema is a list of columns, or @ and the path of a CREATE TABLE statement.
	Schema, SerDe     string
	Delimiter, Escape string
	Null              *string
}

// OptionError is a mistake in Options.
type OptionError struct{ error }

// NewOptionError is for options that do not suit a file.
func NewOptionError(message string) error { return &OptionError{errors.New(message)} }

// SerDe reads rows as Hive's serialisers wrote them.
type SerDe struct {
	// Schema is nil if none was given. Columns is indexed by its fields' IDs.
	Schema  *table.Field
	Columns []*layout.Column
	Binary  bool

	// separators has one byte for each level of nesting.
	separators []byte
	// escape is -1 if there is none.
	escape int
	null   []byte
	rules  Rules
	// watch, if set, is told of text that its type turns into null, or changes.
	watch func(table.Code, *table.Field, []byte)
}

// Rules is what was said about text, as against what is assumed by default.
type Rules struct {
	// Delimiter and Escape are -1 if they were not given.
	Delimiter, Escape int
	// Declared says that Hive's own SerDe was named, or a CREATE TABLE given.
	Declared, HasNull bool
	// SkippedLines is how many lines the table says lie above its rows, and FooterLines how many below.
	SkippedLines, FooterLines int
}

// As in Hive, unless hive.file.max.footer is raised.
const mostFooterLines = 100

// Rules returns what was said about text.
func (s *SerDe) Rules() Rules { return s.rules }

// The bytes that LazySimpleSerDe takes for ever deeper levels.
const defaultSeparators = "\x01\x02\x03\x04\x05\x06\x07\x08\x0b\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1c\x1d\x1e\x1f"

// NewSerDe checks the options, and reads the file that they may name.
func NewSerDe(o Options) (*SerDe, error) {
	s, err := newSerDe(o)
	if err != nil {
		return nil, &OptionError{err}
	}
	return s, nil
}

func (o Options) definition() (*Definition, error) {
	ddl, from := o.Schema, "--schema"
	if ddl == "" {
		return &Definition{Properties: map[string]string{}}, nil
	}
	if path, isFile := strings.CutPrefix(ddl, "@"); isFile {
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("--schema: %w", err)
		}
		ddl, from = string(data), path
	}
	d, err := Parse(ddl)
	if err != nil {
		return nil, fmt.Errorf("the schema in %s does not parse at %w", from, err)
	}
	return d, nil
}

func newSerDe(o Options) (*SerDe, error) {
	d, err := o.definition()
	if err != nil {
		return nil, err
	}
	s := &SerDe{separators: []byte(defaultSeparators), escape: -1, null: []byte(`\N`)}
	switch serde := strings.ToLower(cmp.Or(o.SerDe, d.SerDe, "text")); {
	case serde != "text" && serde != "lazybinary":
		return nil, fmt.Errorf("--serde is text or lazybinary, not %q", serde)
	case serde == "lazybinary" && d.Schema == nil:
		return nil, errors.New("--serde lazybinary needs --schema: the values do not say what types they are")
	default:
		s.Binary = serde == "lazybinary"
	}
	if null, given := d.Properties[nullFormat]; o.Null != nil {
		s.null = []byte(*o.Null)
	} else if given {
		s.null = []byte(null)
	}
	_, hasNull := d.Properties[nullFormat]
	s.rules = Rules{Delimiter: -1, Declared: o.SerDe != "" || d.IsStatement, HasNull: hasNull || o.Null != nil}
	for i, count := range []*int{&s.rules.SkippedLines, &s.rules.FooterLines} {
		name := [...]string{"skip.header.line.count", "skip.footer.line.count"}[i]
		if given, has := d.Properties[name]; has {
			if *count, err = strconv.Atoi(given); err != nil {
				return nil, fmt.Errorf("%s is %q, not a number", name, given)
			}
		}
	}
	if s.rules.FooterLines > mostFooterLines {
		return nil, fmt.Errorf("skip.footer.line.count is past the limit of %d", mostFooterLines)
	}
	for level, given := range []string{
		cmp.Or(Unescape(o.Delimiter), d.Properties[fieldDelimiter], d.Properties["serialization.format"]),
		d.Properties[collectionDelimiter], d.Properties[keyDelimiter], cmp.Or(Unescape(o.Escape), d.Properties[escapeCharacter]),
	} {
		b, err := oneByte(given)
		switch {
		case given == "":
		case err != nil:
			return nil, err
		case level == 3:
			s.escape = int(b)
		default:
			if s.separators[level] = b; level == 0 {
				s.rules.Delimiter = int(b)
			}
		}
	}
	s.rules.Escape = s.escape
	if d.Schema != nil {
		s.Use(d.Schema)
	}
	if !s.Binary && s.Schema != nil && levelsOf(s.Schema) > len(s.separators) {
		return nil, fmt.Errorf("the schema is nested deeper than the %d separators of Hive's text allow", len(s.separators))
	}
	return s, nil
}

// oneByte reads a delimiter as Hive does: a decimal number is the byte with that code.
func oneByte(given string) (byte, error) {
	if code, err := strconv.ParseInt(given, 10, 8); err == nil {
		return byte(code), nil
	}
	if len(given) != 1 {
		return 0, fmt.Errorf(`a delimiter or escape is one byte, such as | or \t or \001, not %q`, given)
	}
	return given[0], nil
}

func levelsOf(f *table.Field) (levels int) {
	for _, child := range f.Children {
		levels = max(levels, levelsOf(child))
	}
	if f.Kind == table.Map {
		levels++
	}
	return levels + min(len(f.Children), 1)
}

// Watched returns a copy that tells of text which its type turns into null, or changes.
func (s *SerDe) Watched(note func(code table.Code, field *table.Field, text []byte)) *SerDe {
	watched := *s
	watched.watch = note
	return &watched
}

// Use sets the schema.
func (s *SerDe) Use(schema *table.Field) { s.Schema, s.Columns = schema, schema.Number() }

// Name is that of the Hive class which writes such rows, or such cells.
func (s *SerDe) Name(columnar bool) string {
	return map[[2]bool]string{
		{false, false}: "LazySimpleSerDe", {false, true}: "ColumnarSerDe", {true, false}: "LazyBinarySerDe", {true, true}: "LazyBinaryColumnarSerDe",
	}[[2]bool{s.Binary, columnar}]
}

// Row appends one row to v's children. r may be nil. Text never fails: what does not parse is null.
func (s *SerDe) Row(data []byte, v *table.Vector, r *record.Recorder) error {
	if v.AddSlot(); !s.Binary {
		t := textReader{s, data, r}
		t.members(s.Schema, 0, len(data), 0, v)
		return nil
	}
	b := binaryReader{Data: data, recorder: r}
	b.members(s.Schema, v)
	return b.Err
}

// Cell appends one cell of a column to v. r may be nil.
func (s *SerDe) Cell(field *table.Field, data []byte, v *table.Vector, r *record.Recorder) error {
	if !s.Binary {
		t := textReader{s, data, r}
		t.value(field, 0, len(data), 1, v)
		return nil
	}
	b := binaryReader{Data: data, recorder: r}
	b.cell(field, v)
	return b.Err
}

// Cells appends a column's next count of cells, which next returns, to v.
func (s *SerDe) Cells(field *table.Field, count int, next func() []byte, v *table.Vector) error {
	t, b := textReader{SerDe: s}, binaryReader{}
	for ; count > 0 && b.Err == nil; count-- {
		if s.Binary {
			b.Data, b.At = next(), 0
			b.cell(field, v)
		} else {
			t.data = next()
			t.value(field, 0, len(t.data), 1, v)
		}
	}
	return b.Err
}

// LooksBinary reports whether some cells or rows are likelier LazyBinary than text. Text may
// have Hive's separators anywhere, but no zero bytes, and is UTF-8.
func LooksBinary(values [][]byte) bool {
	odd := 0
	for _, value := range values {
		if bytes.IndexByte(value, 0) >= 0 || !utf8.Valid(value) {
			odd++
		}
	}
	return odd > len(values)/8
}

// BinaryHint completes "The column …" for values that LooksBinary.
const BinaryHint = "looks like Hive's LazyBinary encoding: add --serde lazybinary and --schema 'id int, …' to decode it"

// Glossary has the entries for Hive's rows.
//
//go:embed glossary.txt
var Glossary string
