package avro

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/jsonc"
)

type kind uint8

const (
	kindNull kind = iota
	kindBoolean
	kindInt
	kindLong
	kindFloat
	kindDouble
	kindBytes
	kindString
	kindFixed
	kindEnum
	kindRecord
	kindArray
	kindMap
	kindUnion
)

var kindNames = []string{"null", "boolean", "int", "long", "float", "double", "bytes", "string", "fixed", "enum", "record", "array", "map", "union"}

// schema is a type. Named ones are shared, and so may form cycles.
type schema struct {
	kind kind
	// name is the full name of a record, enum or fixed.
	name    string
	aliases []string

	fields   []field
	items    *schema
	branches []*schema
	symbols  []string
	// fallback is the symbol that stands for those that an enum lacks.
	fallback string
	size     int

	logical          string
	precision, scale int
}

type field struct {
	name       string
	aliases    []string
	schema     *schema
	preset     any
	hasDefault bool
	// identity is Iceberg's id for it.
	identity json.Number
}

func (s *schema) String() string {
	switch {
	case s.name != "":
		return kindNames[s.kind] + " " + s.name
	case s.kind == kindUnion:
		var names []string
		for _, branch := range s.branches {
			names = append(names, branch.String())
		}
		return "a union of " + strings.Join(names, ", ")
	case s.logical != "":
		return kindNames[s.kind] + " (" + s.logical + ")"
	}
	return kindNames[s.kind]
}

func shortName(name string) string { return name[strings.LastIndex(name, ".")+1:] }

// parseSchema is as lenient as Java's parser of a file's schema: names and defaults go unchecked,
// and comments are allowed.
func parseSchema(data []byte) (*schema, error) {
	var tree any
	reader := json.NewDecoder(bytes.NewReader(jsonc.ToJSON(data)))
	reader.UseNumber()
	if err := reader.Decode(&tree); err != nil {
		at := len(data)
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			at = max(min(int(syntax.Offset)-1, at), 0)
		}
		return nil, fmt.Errorf("the JSON does not parse at line %d, column %d: %w",
			1+bytes.Count(data[:at], []byte("\n")), at-bytes.LastIndexByte(data[:at], '\n'), err)
	}
	return parser{}.parse(tree, "", "")
}

// parser has the named types so far, by full name.
type parser map[string]*schema

// parse takes the enclosing namespace, and the place within the JSON for errors.
func (p parser) parse(tree any, namespace, place string) (*schema, error) {
	switch tree := tree.(type) {
	case string:
		if primitive := slices.Index(kindNames[:kindFixed], tree); primitive >= 0 {
			return &schema{kind: kind(primitive)}, nil
		}
		if named := cmp.Or(p[qualify(tree, namespace)], p[tree]); named != nil {
			return named, nil
		}
		return nil, fmt.Errorf("at %s: no type is named %q", cmp.Or(place, "the top"), tree)
	case []any:
		union := &schema{kind: kindUnion}
		for i, item := range tree {
			branch, err := p.parse(item, namespace, fmt.Sprintf("%s[%d]", place, i))
			if err == nil && branch.kind == kindUnion {
				err = fmt.Errorf("at %s[%d]: a union cannot hold a union", place, i)
			}
			if err != nil {
				return nil, err
			}
			union.branches = append(union.branches, branch)
		}
		return union, nil
	case map[string]any:
		return p.parseObject(tree, namespace, place)
	}
	return nil, fmt.Errorf("at %s: a type is missing", cmp.Or(place, "the top"))
}

func qualify(name, namespace string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return name
	}
	return namespace + "." + name
}

func texts(value any) (list []string) {
	items, _ := value.([]any)
	for _, item := range items {
		list = append(list, fmt.Sprint(item))
	}
	return list
}

// number reads an attribute that is a whole number; -1 if it is anything else.
func number(value any) int {
	digits, _ := value.(json.Number)
	n, err := strconv.ParseInt(digits.String(), 10, 32)
	if err != nil {
		return -1
	}
	return int(n)
}

func (p parser) parseObject(object map[string]any, namespace, place string) (s *schema, err error) {
	switch name, _ := object["type"].(string); name {
	case "array":
		s = &schema{kind: kindArray}
		s.items, err = p.parse(object["items"], namespace, place+".items")
	case "map":
		s = &schema{kind: kindMap}
		s.items, err = p.parse(object["values"], namespace, place+".values")
	case "record", "error", "enum", "fixed":
		if _, defines := object["name"]; defines || p[qualify(name, namespace)] == nil {
			s, err = p.parseNamed(object, name, namespace, place)
			break
		}
		fallthrough // a reference to a type that is itself called "record"
	default:
		if s, err = p.parse(object["type"], namespace, place+".type"); err != nil || s.kind >= kindFixed {
			return s, err
		}
	}
	if err == nil {
		s.logical, _ = object["logicalType"].(string)
		if s.precision, s.scale = number(object["precision"]), number(object["scale"]); object["scale"] == nil {
			s.scale = 0
		}
	}
	return s, err
}

func (p parser) parseNamed(object map[string]any, kindName, namespace, place string) (*schema, error) {
	name, named := object["name"].(string)
	if own, ok := object["namespace"].(string); ok {
		namespace = own
	}
	s := &schema{kind: kindRecord, name: qualify(name, namespace), aliases: texts(object["aliases"])}
	// Registered before its fields, which may refer to it.
	p[s.name], namespace = s, s.name[:max(strings.LastIndex(s.name, "."), 0)]
	fields, listed := object["fields"].([]any)
	switch kindName {
	case "enum":
		s.kind, s.symbols, listed = kindEnum, texts(object["symbols"]), true
		s.fallback, _ = object["default"].(string)
	case "fixed":
		s.kind, s.size = kindFixed, number(object["size"])
		listed = s.size >= 0
	}
	if !named || !listed {
		return nil, fmt.Errorf("at %s: a %s lacks its name, fields or size", cmp.Or(place, "the top"), kindName)
	}
	for i := 0; s.kind == kindRecord && i < len(fields); i++ {
		attributes, _ := fields[i].(map[string]any)
		f := field{aliases: texts(attributes["aliases"])}
		f.name, _ = attributes["name"].(string)
		f.identity, _ = attributes["field-id"].(json.Number)
		f.preset, f.hasDefault = attributes["default"]
		var err error
		if f.schema, err = p.parse(attributes["type"], namespace, fmt.Sprintf("%s.fields[%d].type", place, i)); err != nil {
			return nil, err
		}
		s.fields = append(s.fields, f)
	}
	return s, nil
}
