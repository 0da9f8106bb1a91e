package parquet

import (
	"cmp"
	"slices"
	"strconv"

	"strata/internal/table"
	"strata/layout"
)

// schema ties the logical fields to the leaf columns and levels that store them.
type schema struct {
	root    *element
	columns *table.Field
	leaves  []*leaf
	// shapes is indexed by Field.ID.
	shapes []shape
}

// shape says how to find a field in the levels of any leaf below it. An entry starts one of the
// field's slots if its repetition level is at most slotRep and its definition level is at least
// slotDef. The slot is null if its definition level is below def.
type shape struct {
	slotRep, slotDef, def uint8
	leaf                  *leaf
	// variant has the columns of a field that is one.
	variant *table.Field
}

// leaf is a column that has chunks.
type leaf struct {
	*element
	field  *table.Field
	column layout.Column
	// rebase, if set, converts seconds since 1970 from the hybrid calendar.
	rebase func(int64) int64
	// calendarErr is set if that is called for but cannot be done.
	calendarErr error
	// variantMetadata is set if the leaf is a variant's metadata or one of its values.
	variantMetadata *leaf
	inVariant       bool
}

func newSchema(root *element) *schema {
	s := &schema{root: root}
	s.columns = s.record(root, root)
	keepApart(s.columns)
	for path, field := range s.columns.Leaves() {
		if l := s.shapes[field.ID].leaf; l != nil {
			l.column.Name = path
		}
	}
	return s
}

// add registers a field that stands for e, and has a slot wherever the element within is present.
func (s *schema) add(field *table.Field, e, within *element) *table.Field {
	field.Name, field.ID, field.Nullable = e.name, len(s.shapes), e.def > within.def
	if e.fieldID != nil {
		field.Identity = strconv.FormatInt(*e.fieldID, 10)
	}
	s.shapes = append(s.shapes, shape{slotRep: within.rep, slotDef: within.def, def: e.def})
	return field
}

// field maps an element as a member of its parent group. Repeated, it is a list of itself.
func (s *schema) field(e *element) *table.Field {
	if e.repetition != repeated {
		return s.value(e, e.parent)
	}
	list := s.add(&table.Field{Kind: table.List}, e.parent, e.parent)
	list.Name, list.Children = e.name, []*table.Field{s.value(e, e)}
	return list
}

// value maps one occurrence of an element.
func (s *schema) value(e, within *element) *table.Field {
	if e.isLeaf {
		field := s.add(logicalField(e), e, within)
		l := &leaf{element: e, field: field, column: layout.Column{Number: len(s.leaves)}}
		s.leaves, s.shapes[field.ID].leaf = append(s.leaves, l), l
		return field
	}
	if !e.hasLeaves() {
		// With no levels to read, not even its presence is stored, so it shows as always there.
		return s.add(&table.Field{Kind: table.Struct}, e, within)
	}
	if len(e.children) == 1 && e.children[0].repetition == repeated {
		switch entry := e.children[0]; e.logical.name {
		case "LIST":
			return s.list(e, within, entry)
		case "MAP", "MAP_KEY_VALUE":
			if len(entry.children) == 1 || len(entry.children) == 2 {
				return s.mapping(e, within, entry)
			}
		}
	}
	return s.record(e, within)
}

func (s *schema) record(e, within *element) *table.Field {
	record := s.add(&table.Field{Kind: table.Struct}, e, within)
	for _, child := range e.children {
		record.Children = append(record.Children, s.field(child))
	}
	if e.logical.name == "VARIANT" && e.parent != nil {
		return s.asVariant(record, e)
	}
	return record
}

// wrapsElement applies the backward-compatibility rules that say whether a list's repeated field
// wraps the element, or is the element itself.
func (e *element) wrapsElement() bool {
	return len(e.children) == 1 && e.children[0].repetition != repeated && e.name != "array" && e.name != e.parent.name+"_tuple"
}

func (s *schema) list(e, within, entry *element) *table.Field {
	list := s.add(&table.Field{Kind: table.List}, e, within)
	if entry.wrapsElement() {
		list.Children = []*table.Field{s.field(entry.children[0])}
	} else {
		list.Children = []*table.Field{s.value(entry, entry)}
	}
	return list
}

func (s *schema) mapping(e, within, entry *element) *table.Field {
	mapping := s.add(&table.Field{Kind: table.Map}, e, within)
	for i, child := range entry.children {
		field := s.field(child)
		field.Name = [...]string{"key", "value"}[i]
		mapping.Children = append(mapping.Children, field)
	}
	if len(mapping.Children) == 1 {
		mapping.Kind = table.List
	}
	return mapping
}

func (e *element) hasLeaves() bool {
	return e.isLeaf || slices.ContainsFunc(e.children, (*element).hasLeaves)
}

// path joins the names that lead to an element, wrappers included.
func (e *element) path() string {
	if e.parent == nil || e.parent.parent == nil {
		return e.name
	}
	return e.parent.path() + "." + e.name
}

// leavesOf lists the leaf columns below a field.
func (s *schema) leavesOf(field *table.Field, into []*leaf) []*leaf {
	if l := s.shapes[field.ID].leaf; l != nil {
		return append(into, l)
	}
	for _, child := range cmp.Or(s.variantParts(field), field).Children {
		into = s.leavesOf(child, into)
	}
	return into
}

// top is the column of the table that an element lies in.
func (e *element) top() *element {
	for e.parent.parent != nil {
		e = e.parent
	}
	return e
}
