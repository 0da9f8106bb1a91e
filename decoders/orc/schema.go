package orc

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"strata/decoders/protobuf"
	"strata/decoders/wkb"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

const maxDepth, maxScale = 250, 1000

// column is a node of the type tree. Unlike in Parquet, lists and structs have streams of their own.
type column struct {
	id                          int
	kind                        typeKind
	subtypes                    []int64
	names                       []string
	maxLength, precision, scale int64
	identity                    string

	parent   *column
	children []*column
	field    *table.Field
	// shown has the column's path, and the number of its first leaf.
	shown layout.Column
	// explain, if set, says what an integer of this column stands for.
	explain func(int64) string
}

func parseType(r *protobuf.Reader, data []byte, id int) *column {
	c := &column{id: id}
	for f := range r.Fields(data) {
		switch f.Number {
		case 1:
			c.kind = typeKind(f.Uint)
		case 2:
			c.subtypes = r.Ints(c.subtypes, f)
		case 3:
			c.names = append(c.names, string(f.Bytes))
		case 4:
			c.maxLength = f.Int()
		case 5:
			c.precision = f.Int()
		case 6:
			c.scale = f.Int()
		case 7:
			if string(r.Find(f.Bytes, 1).Bytes) == "iceberg.id" {
				c.identity = string(r.Find(f.Bytes, 2).Bytes)
			}
		}
	}
	return c
}

func (ft *footer) buildSchema() error {
	if len(ft.columns) == 0 {
		if ft.rows > 0 {
			return errors.New("the footer has no types")
		}
		ft.columns = []*column{{kind: typeStruct}}
	}
	root := ft.columns[0]
	name := "value"
	if root.kind == typeStruct {
		name = ""
	}
	if err := ft.link(root, name, name, 0); err != nil {
		return err
	}
	if ft.schema = root.field; root.kind != typeStruct {
		ft.schema = &table.Field{Kind: table.Struct, Children: []*table.Field{root.field}}
	} else {
		root.shown.Name = "(root)"
	}
	for _, c := range ft.columns {
		if c.field != nil && ft.masked(c) {
			c.field.Caveat = "is encrypted: what is shown is its masked copy"
		}
	}
	ft.recogniseACID()
	return nil
}

// link gives a column its field and children.
func (ft *footer) link(c *column, name, path string, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("the schema is nested past the limit of %d levels", maxDepth)
	}
	names, err := c.childNames()
	if err != nil {
		return err
	}
	c.field, c.shown = c.newField(), layout.Column{Number: len(ft.leaves), Name: path}
	if c.field.Name = name; !c.field.Nested() {
		ft.leaves = append(ft.leaves, c)
	}
	for i, childName := range names {
		id := c.subtypes[i]
		if id <= int64(c.id) || id >= int64(len(ft.columns)) || ft.columns[id].parent != nil {
			return fmt.Errorf("type %d claims type %d as a child, which does not make a tree", c.id, id)
		}
		child := ft.columns[id]
		child.parent = c
		if err := ft.link(child, childName, c.field.PathTo(path, &table.Field{Name: childName}), depth+1); err != nil {
			return err
		}
		c.children, c.field.Children = append(c.children, child), append(c.field.Children, child.field)
	}
	return nil
}

func (c *column) childNames() (names []string, err error) {
	switch c.kind {
	case typeStruct:
		names = c.names
	case typeList:
		names = []string{"element"}
	case typeMap:
		names = []string{"key", "value"}
	case typeUnion:
		for tag := range min(len(c.subtypes), 256) {
			names = append(names, fmt.Sprint(tag))
		}
	case typeDecimal:
		if c.scale < 0 || c.scale > maxScale {
			return nil, fmt.Errorf("type %d is a decimal of scale %d", c.id, c.scale)
		}
		return nil, nil
	default:
		return nil, nil
	}
	if len(names) != len(c.subtypes) {
		return nil, fmt.Errorf("type %d is a %s with %d subtypes where %d belong", c.id, c.kind, len(c.subtypes), len(names))
	}
	return names, nil
}

func (c *column) newField() *table.Field {
	f := &table.Field{ID: c.id, Nullable: true, Stored: c.kind.String(), Identity: c.identity}
	switch c.kind {
	case typeBoolean:
		f.Kind = table.Bool
	case typeByte, typeShort, typeInt, typeLong:
		f.Kind, f.Bits = table.Int, 8<<(c.kind-typeByte)
	case typeFloat, typeDouble:
		f.Kind, f.Bits = table.Float, 32<<(c.kind-typeFloat)
	case typeString:
		f.Kind = table.String
	case typeChar, typeVarchar:
		f.Kind, f.Length, f.Alias = table.String, int(c.maxLength), c.typeName()
	case typeBinary:
		f.Kind = table.Binary
	case typeTimestamp, typeInstant:
		f.Kind, f.Unit, f.Instant = table.Timestamp, table.Nanos, c.kind == typeInstant
	case typeDecimal:
		f.Kind, f.Precision, f.Scale, f.OwnScale = table.Decimal, int(c.precision), int(c.scale), c.precision == 0
	case typeDate:
		f.Kind = table.Date
	case typeList:
		f.Kind = table.List
	case typeMap:
		f.Kind = table.Map
	case typeStruct:
		f.Kind = table.Struct
	case typeUnion:
		f.Kind = table.Union
	case typeGeometry, typeGeography:
		f.Kind, f.Alias, f.Notation = table.Binary, strings.ToLower(c.kind.String()), wkb.Text
	default:
		f.Kind, f.Alias = table.Binary, strings.ToLower(c.kind.String())
	}
	return f
}

// typeName is the type in ORC's own notation, without its children.
func (c *column) typeName() string {
	switch c.kind {
	case typeChar, typeVarchar:
		return fmt.Sprintf("%s(%d)", strings.ToLower(c.kind.String()), c.maxLength)
	case typeDecimal:
		return c.field.TypeName()
	default:
		return cmp.Or(map[typeKind]string{
			typeByte: "tinyint", typeShort: "smallint", typeLong: "bigint", typeList: "array", typeUnion: "uniontype",
			typeInstant: "timestamp with local time zone",
		}[c.kind], strings.ToLower(c.kind.String()))
	}
}

// NativeSchema prints the type description that ORC's libraries parse.
func (f *file) NativeSchema() (string, error) {
	ft, err := f.footer()
	if err != nil {
		return "", err
	}
	plainName := regexp.MustCompile(`^\w+$`)
	var describe func(c *column) string
	describe = func(c *column) string {
		if !c.field.Nested() {
			return c.typeName()
		}
		var parts []string
		for _, child := range c.children {
			name := text.Safe(child.field.Name)
			if !plainName.MatchString(name) {
				name = "`" + strings.ReplaceAll(name, "`", "``") + "`"
			}
			if parts = append(parts, describe(child)); c.kind == typeStruct {
				parts[len(parts)-1] = name + ":" + parts[len(parts)-1]
			}
		}
		return c.typeName() + "<" + strings.Join(parts, ",") + ">"
	}
	return describe(ft.columns[0]) + "\n", nil
}

// masked reports whether a column's ordinary streams hold only a stand-in for encrypted values.
func (ft *footer) masked(c *column) bool {
	return c != nil && (slices.Contains(ft.encrypted, int64(c.id)) || ft.masked(c.parent))
}
