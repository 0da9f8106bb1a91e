package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"strata/internal/text"
)

// UnknownColumn is the error for a name that the schema lacks.
type UnknownColumn struct {
	Name   string
	Schema *Field
}

func (e *UnknownColumn) Error() string {
	var names []string
	for _, column := range e.Schema.Children {
		names = append(names, column.Name)
	}
	if hasIndex(e.Name) {
		return fmt.Sprintf("no column %q; without an index, a path takes that part of each element", e.Name)
	}
	candidates := slices.Clone(names)
	for path := range e.Schema.Leaves() {
		candidates = append(candidates, strings.ReplaceAll(path, "[]", ""))
	}
	if nearest, ok := text.Nearest(e.Name, candidates); ok && nearest != e.Name {
		return fmt.Sprintf("no column %q; did you mean %q?", e.Name, nearest)
	}
	return fmt.Sprintf("no column %q; the columns are %s", e.Name, text.Brief(strings.Join(names, ", "), 120))
}

// Resolve reads a path such as items[3].price. Whole names are tried before dots are read as
// separators. A list or map that is passed without an index gives a Part with Index -1.
func (f *Field) Resolve(path string) ([]Part, error) {
	if parts := f.resolveField(path); parts != nil {
		return parts, nil
	}
	return nil, &UnknownColumn{Name: path, Schema: f}
}

// resolveField matches a path that starts with the name of one of f's children.
func (f *Field) resolveField(path string) []Part {
	for _, child := range f.Children {
		if child.Name == path {
			return []Part{{child, -1}}
		}
	}
	for _, child := range f.Children {
		if within, ok := strings.CutPrefix(path, child.Name+"."); ok && child.Keyed && !strings.Contains(within, ",") && !hasIndex(within) {
			part := *child
			part.Name, part.Within = path, within
			return []Part{{&part, -1}}
		}
		if rest, ok := strings.CutPrefix(path, child.Name); ok {
			if below := child.resolveRest(rest); below != nil {
				return append([]Part{{child, -1}}, below...)
			}
		}
	}
	return nil
}

// hasIndex reports whether a path has a part such as [0].
func hasIndex(path string) bool {
	_, rest, _ := strings.Cut(path, "[")
	inside, _, closed := strings.Cut(rest, "]")
	_, err := strconv.Atoi(inside)
	return closed && err == nil
}

// resolveRest matches what follows f's own name. It returns nil if that leads nowhere.
func (f *Field) resolveRest(rest string) []Part {
	if rest == "" {
		return []Part{}
	}
	index := -1
	if inside, after, closed := strings.Cut(rest[1:], "]"); rest[0] == '[' && closed && (f.Kind == List || f.Kind == Map) {
		if n, err := strconv.Atoi(inside); err == nil && n >= 0 {
			index = n
		} else if inside != "" {
			return nil
		}
		rest = after
	}
	name, dotted := strings.CutPrefix(rest, ".")
	var parts []Part
	switch {
	case f.Kind == List || f.Kind == Map && rest == "":
		item := f.Children[len(f.Children)-1]
		if below := item.resolveRest(rest); below != nil {
			parts = append([]Part{{item, -1}}, below...)
		}
	case dotted:
		parts = f.resolveField(name)
	}
	if parts != nil {
		parts[0].Index = index
	}
	return parts
}

// Select makes the fields for a Request from a list of names and paths. Each entry may hold
// several, separated by commas; a name with a comma of its own is recognised first.
func (f *Field) Select(entries []string) ([]*Field, error) {
	if len(entries) == 0 {
		return f.Children, nil
	}
	var fields []*Field
	for _, entry := range entries {
		for words := strings.Split(entry, ","); len(words) > 0; {
			field, used, err := f.selectFirst(words)
			if err != nil {
				return nil, err
			}
			if !slices.ContainsFunc(fields, func(taken *Field) bool { return taken.Name == field.Name }) {
				fields = append(append(fields, field), f.namesakes(field)...)
			}
			words = words[used:]
		}
	}
	return fields, nil
}

// namesakes are the other columns that have a column's name, which some writers allow.
func (f *Field) namesakes(column *Field) (others []*Field) {
	for _, child := range f.Children {
		if child.Name == column.Name && child.ID != column.ID {
			others = append(others, child)
		}
	}
	return others
}

func (f *Field) selectFirst(words []string) (*Field, int, error) {
	const mostCommas = 16
	for used := min(len(words), mostCommas); used > 0; used-- {
		whole := strings.Join(words[:used], ",")
		for _, name := range []string{whole, strings.TrimSpace(whole)} {
			parts := f.resolveField(name)
			if slices.ContainsFunc(parts, func(p Part) bool { return p.Index >= 0 }) {
				return nil, 0, fmt.Errorf("%q picks one element of a list; a column is the whole list, so leave out the index", name)
			}
			if parts != nil {
				field := Narrow(parts)
				field.Name = name
				return field, used, nil
			}
		}
	}
	return nil, 0, &UnknownColumn{Name: words[0], Schema: f}
}

// LeafPath returns the way to the leaf column of a number, counted as Leaves yields them.
func (f *Field) LeafPath(number int) []Part {
	for _, child := range f.AsStored().Children {
		if count := child.LeafCount(); number >= count {
			number -= count
		} else {
			return append([]Part{{child, -1}}, child.LeafPath(number)...)
		}
	}
	return nil
}

// LeafCount is the number of leaf columns at or below the field.
func (f *Field) LeafCount() (count int) {
	if f = f.AsStored(); !f.Nested() {
		return 1
	}
	for _, child := range f.Children {
		count += child.LeafCount()
	}
	return count
}

// Narrow copies the first field of a path with only what lies on that path.
func Narrow(parts []Part) *Field {
	field := *parts[0].Field
	if len(parts) == 1 || field.Kind == Union {
		return &field
	}
	child := Narrow(parts[1:])
	field.Apart = nil
	switch {
	case field.Kind == Map && parts[1].Field == field.Children[1]:
		field.Children = []*Field{field.Children[0], child}
	case field.Kind == Map:
		field.Kind, field.Children = List, []*Field{child}
	default:
		field.Children, field.Transparent = []*Field{child}, field.Kind == Struct
	}
	return &field
}

// FirstLeaf is the number of the first leaf column at or below the end of a path from f.
func (f *Field) FirstLeaf(path []Part) (number int) {
	for _, part := range path {
		for _, sibling := range f.Children[:max(f.ChildIndex(part.Field.ID), 0)] {
			number += sibling.LeafCount()
		}
		f = part.Field
	}
	return number
}
