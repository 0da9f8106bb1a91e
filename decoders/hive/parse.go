package hive

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"strata/internal/table"
)

// Definition is what a list of columns, or a CREATE TABLE statement, says.
type Definition struct {
	Schema *table.Field
	// IsStatement tells a CREATE TABLE from a list of columns.
	IsStatement bool
	// SerDe is "text", "lazybinary", or "" if it is not said.
	SerDe string
	// Properties has the delimiters and the null text, by Hive's names for them.
	Properties map[string]string
}

// Hive's names for the properties of its text SerDes.
const (
	fieldDelimiter      = "field.delim"
	collectionDelimiter = "collection.delim"
	keyDelimiter        = "mapkey.delim"
	escapeCharacter     = "escape.delim"
	nullFormat          = "serialization.null.format"
)

const maxDepth = 250

// Parse reads "id int, tags array<string>", or a whole CREATE TABLE statement.
func Parse(ddl string) (*Definition, error) {
	s := &scanner{source: ddl}
	s.next()
	s.accept("createtab_stmt") // the heading of SHOW CREATE TABLE
	d := &Definition{Schema: &table.Field{Kind: table.Struct}, Properties: map[string]string{}}
	if ahead := *s; ahead.accept("create") && ahead.skipToTable() {
		for *s = ahead; s.token.kind != endOfText && !s.accept("("); {
			s.next()
		}
		d.columns(s)
		s.expect(")")
		d.clauses(s)
	} else if d.columns(s); s.token.kind != endOfText {
		s.unexpected("a comma")
	}
	return d, s.err
}

func (s *scanner) skipToTable() bool {
	for s.accept("external") || s.accept("temporary") || s.accept("transactional") || s.accept("managed") || s.accept("or replace") {
		continue
	}
	return s.accept("table")
}

func (d *Definition) columns(s *scanner) {
	for more := true; more && s.err == nil; more = s.accept(",") {
		if s.accept("primary key") || s.accept("foreign key") || s.accept("constraint") {
			s.skipConstraints(&table.Field{})
			continue
		}
		name := s.name()
		s.accept(":")
		field := s.field(name, 0)
		s.skipConstraints(field)
		d.Schema.Children = append(d.Schema.Children, field)
		if ahead := *s; ahead.accept(",") && ahead.token.kind == endOfText {
			*s = ahead // a comma at the very end is harmless
		}
	}
}

var constraintWords = []string{"not", "null", "comment", "default", "constraint", "primary", "unique", "check", "references", "enable", "disable"}

// skipConstraints passes over what follows a column's type, of which only NOT NULL matters.
func (s *scanner) skipConstraints(field *table.Field) {
	if field.Name != "" && !slices.Contains(constraintWords, strings.ToLower(s.token.text)) {
		return
	}
	for depth := 0; s.token.kind != endOfText; {
		if isSymbol := s.token.kind == symbol; isSymbol && depth == 0 && (s.token.text == "," || s.token.text == ")") {
			return
		}
		switch {
		case s.accept("("):
			depth++
		case s.accept(")"):
			depth--
		case depth == 0 && s.accept("not null"):
			field.Nullable = false
		default:
			s.next()
		}
	}
}

func (s *scanner) name() string {
	if s.token.kind != word && s.token.kind != quotedName {
		s.unexpected("a name")
	}
	return s.next().text
}

func (s *scanner) number(least, most int) int {
	n, err := strconv.Atoi(s.token.text)
	if err != nil || n < least || n > most {
		s.unexpected(fmt.Sprintf("a number from %d to %d", least, most))
	}
	s.next()
	return n
}

var simpleTypes = []struct {
	names string
	field table.Field
}{
	{"boolean", table.Field{Kind: table.Bool}},
	{"tinyint", table.Field{Kind: table.Int, Bits: 8}},
	{"smallint", table.Field{Kind: table.Int, Bits: 16}},
	{"int,integer", table.Field{Kind: table.Int, Bits: 32}},
	{"bigint", table.Field{Kind: table.Int, Bits: 64}},
	{"float,real", table.Field{Kind: table.Float, Bits: 32}},
	{"double precision,double", table.Field{Kind: table.Float, Bits: 64}},
	{"string", table.Field{Kind: table.String}},
	{"binary", table.Field{Kind: table.Binary}},
	{"date", table.Field{Kind: table.Date}},
	{"timestamp", table.Field{Kind: table.Timestamp, Unit: table.Nanos}},
}

func (s *scanner) field(name string, depth int) (f *table.Field) {
	f = s.fieldType(depth)
	f.Name, f.Nullable = name, true
	return f
}

func (s *scanner) fieldType(depth int) *table.Field {
	if depth > maxDepth {
		s.failf("the type is nested past the limit of %d levels", maxDepth)
	}
	for _, simple := range simpleTypes {
		for name := range strings.SplitSeq(simple.names, ",") {
			if s.accept(name) {
				return new(simple.field)
			}
		}
	}
	f, name := &table.Field{}, strings.ToLower(s.token.text)
	switch {
	case s.accept("char") || s.accept("varchar"):
		s.expect("(")
		f.Kind, f.Length = table.String, s.number(1, 65535)
		f.Alias = fmt.Sprintf("%s(%d)", name, f.Length)
		s.expect(")")
	case s.accept("decimal") || s.accept("numeric") || s.accept("dec"):
		if f.Kind, f.Precision = table.Decimal, 10; s.accept("(") {
			if f.Precision = s.number(1, 38); s.accept(",") {
				f.Scale = s.number(0, f.Precision)
			}
			s.expect(")")
		}
	case s.accept("array <"):
		f.Kind, f.Children = table.List, []*table.Field{s.field("element", depth+1)}
	case s.accept("map <"):
		f.Kind, f.Children = table.Map, []*table.Field{s.field("key", depth+1)}
		s.expect(",")
		f.Children = append(f.Children, s.field("value", depth+1))
	case s.accept("struct <"):
		for f.Kind = table.Struct; len(f.Children) == 0 || s.accept(","); {
			name := s.name()
			s.accept(":")
			if f.Children = append(f.Children, s.field(name, depth+1)); s.accept("comment") {
				s.next()
			}
		}
	case s.accept("uniontype <"):
		for f.Kind = table.Union; len(f.Children) == 0 || s.accept(","); {
			f.Children = append(f.Children, s.field(fmt.Sprint(len(f.Children)), depth+1))
		}
	default:
		s.unexpected("a type")
	}
	if f.Nested() {
		s.expect(">")
	}
	return f
}

// clauses picks out what matters after the columns. Partition columns are not in the file, so they do not.
func (d *Definition) clauses(s *scanner) {
	d.IsStatement = true
	property := map[string]string{
		"fields terminated by": fieldDelimiter, "collection items terminated by": collectionDelimiter,
		"map keys terminated by": keyDelimiter, "escaped by": escapeCharacter, "null defined as": nullFormat,
	}
	for s.token.kind != endOfText {
		for clause, name := range property {
			if s.accept(clause) {
				d.Properties[name] = s.token.text
			}
		}
		switch {
		case s.accept("row format serde"):
			d.readSerDe(s)
		case s.accept("stored as rcfile"):
			d.SerDe = cmp.Or(d.SerDe, "lazybinary") // hive.default.rcfile.serde, since Hive 0.12
		default:
			if key := s.next(); key.kind == stringLiteral && s.accept("=") {
				// Hive before 3.0 spells it "colelction".
				d.Properties[strings.Replace(key.text, "colelction", "collection", 1)] = s.token.text
			}
		}
	}
}

func (d *Definition) readSerDe(s *scanner) {
	switch class := s.token.text; class[strings.LastIndex(class, ".")+1:] {
	case "LazySimpleSerDe", "ColumnarSerDe":
		d.SerDe = "text"
	case "LazyBinarySerDe", "LazyBinaryColumnarSerDe":
		d.SerDe = "lazybinary"
	default:
		s.failf("SerDe %s is not supported", class)
	}
	s.next()
}
