// Package table is the logical model that every format provides: a schema, typed vectors of
// values, and their spelling.
package table

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"strata/layout"
)

// Kind is a logical type.
type Kind uint8

// The kinds. Each names the part of a Vector that holds its values.
const (
	Null      Kind = iota // always null
	Bool                  // Ints
	Int                   // Ints
	Uint                  // Ints, reinterpreted
	Float                 // Floats
	Decimal               // unscaled: Ints, or Bytes in big-endian two's complement
	String                // Bytes
	Binary                // Bytes
	UUID                  // Bytes, 16 each
	Date                  // Ints: days since 1970
	Time                  // Ints, in Unit
	Timestamp             // Ints in Unit since 1970, plus Nanos if there are any
	Interval              // Bytes: months, days and milliseconds, each 32-bit little-endian
	JSON                  // Bytes: a value of no fixed shape, already spelled
	List                  // Ints: lengths. One child
	Map                   // Ints: lengths. Two children
	Struct                // a child for each field
	Union                 // Ints: tags. A child for each branch
)

// Unit is how many ticks of a time or timestamp make a second.
type Unit int64

// The units.
const (
	Seconds Unit = 1
	Millis  Unit = 1e3
	Micros  Unit = 1e6
	Nanos   Unit = 1e9
)

func (u Unit) String() string {
	return map[Unit]string{Seconds: "s", Millis: "ms", Micros: "µs", Nanos: "ns"}[u]
}

// Field is a named type. A schema is the Struct of a table's columns.
type Field struct {
	Name     string
	Kind     Kind
	Nullable bool
	Children []*Field

	// Bits is the width of an Int, Uint or Float.
	Bits             int
	Precision, Scale int
	// OwnScale says that each value of a Decimal brings its own scale.
	OwnScale bool
	// Length is the fixed or greatest length of a Binary or String, or 0.
	Length int
	Unit   Unit
	// Instant says that a Timestamp is in UTC rather than on a wall clock.
	Instant bool
	// Alias is the format's more exact name for the type, such as "json" for a String.
	Alias string
	// Stored says how the format keeps the values, such as "INT64".
	Stored string
	// Caveat completes "The column …" where its values are not what a reader would take them for.
	Caveat string

	// Identity is an id that outlasts renaming, and Aliases are earlier names, where the schema has such.
	Identity string
	Aliases  []string
	// ID is the format's own handle on the field.
	ID int
	// Keyed says that a JSON field's reader can pick out the part of each value that the dotted path Within names.
	Keyed  bool
	Within string
	// Apart is the field as it is stored, if it or a field below it is one value kept in several leaf columns.
	// It has the same ID, and its leaves are the ones that count.
	Apart *Field
	// Notation, if set, spells a Binary value in the type's own notation, and reports whether it could.
	Notation func(value []byte) (string, bool)
	// Transparent makes a Struct of one field spell as that field alone.
	Transparent bool
	// Untagged makes a Union spell as the value of its branch alone.
	Untagged bool
}

// TypeName names the type without its children.
func (f *Field) TypeName() string {
	if f.Alias != "" {
		return f.Alias
	}
	switch f.Kind {
	case Int:
		return fmt.Sprint("int", f.Bits)
	case Uint:
		return fmt.Sprint("uint", f.Bits)
	case Float:
		return map[int]string{16: "half", 32: "float", 64: "double"}[f.Bits]
	case Decimal:
		if f.OwnScale {
			return "decimal"
		}
		return fmt.Sprintf("decimal(%d,%d)", f.Precision, f.Scale)
	case Binary:
		if f.Length > 0 {
			return fmt.Sprintf("binary(%d)", f.Length)
		}
	case Time:
		return fmt.Sprintf("time(%s)", f.Unit)
	case Timestamp:
		if f.Instant {
			return fmt.Sprintf("timestamp(%s, UTC)", f.Unit)
		}
		return fmt.Sprintf("timestamp(%s)", f.Unit)
	default:
	}
	return plainNames[f.Kind]
}

var plainNames = [...]string{
	Null: "null", Bool: "boolean", String: "string", Binary: "binary", UUID: "uuid", Date: "date",
	Interval: "interval", JSON: "any", List: "list", Map: "map", Struct: "struct", Union: "union",
}

// Nested reports whether the field's values are made of other fields.
func (f *Field) Nested() bool { return f.Kind >= List }

// Numeric reports whether the field's values are numbers.
func (f *Field) Numeric() bool { return f.Kind >= Int && f.Kind <= Decimal }

// Shown is the field whose values this one is spelled as.
func (f *Field) Shown() *Field {
	for f.Transparent {
		f = f.Children[0]
	}
	return f
}

// AsStored is Apart, or else the field itself.
func (f *Field) AsStored() *Field { return cmp.Or(f.Apart, f) }

// Leaves yields the fields without children below f, each with its dotted path. A list's
// element adds "[]" to the path.
func (f *Field) Leaves() iter.Seq2[string, *Field] {
	return func(yield func(string, *Field) bool) { f.leaves("", yield) }
}

func (f *Field) leaves(path string, yield func(string, *Field) bool) bool {
	for _, child := range f.AsStored().Children {
		below := f.AsStored().PathTo(path, child)
		if child.Nested() && !child.leaves(below, yield) || !child.Nested() && !yield(below, child) {
			return false
		}
	}
	return true
}

// PathTo extends f's own path to one of its children.
func (f *Field) PathTo(path string, child *Field) string {
	switch {
	case f.Kind == List:
		return path + "[]"
	case path == "":
		return child.Name
	}
	return strings.Join([]string{path, child.Name}, ".")
}

// ChildIndex returns the position of the child with an ID, or -1.
func (f *Field) ChildIndex(id int) int {
	return slices.IndexFunc(f.Children, func(child *Field) bool { return child.ID == id })
}

// Number gives the field, and all below it, IDs that differ. It returns how the tree shows each, by ID.
func (f *Field) Number() (columns []*layout.Column) {
	leaves := 0
	var visit func(field *Field, path string)
	visit = func(field *Field, path string) {
		field.ID, columns = len(columns), append(columns, &layout.Column{Number: leaves, Name: path})
		if !field.Nested() {
			leaves++
		}
		for _, child := range field.Children {
			visit(child, field.PathTo(path, child))
		}
	}
	visit(f, "")
	columns[0] = nil
	return columns
}
