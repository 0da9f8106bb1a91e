package analysis

import (
	"fmt"
	"slices"

	"strata/internal/table"
	"strata/internal/text"
)

// Change is one difference between two schemas.
type Change struct {
	// Kind is added, dropped, renamed, retyped, nullability or moved.
	Kind string
	// Path is the column's in the second schema, unless it was dropped.
	Path, From, To string
	// How says what shows a column to be renamed.
	How string
}

// pair is a field of each of two schemas. One of them may be nil.
type pair struct {
	a, b *table.Field
	how  string
}

// pairChildren matches children by id, then name, then alias, in the second's order and then the rest of the first's.
func pairChildren(a, b *table.Field, byIdentity bool) (pairs []pair) {
	identified := func(x, y *table.Field) bool { return byIdentity && x.Identity != "" && y.Identity != "" }
	rules := []struct {
		how     string
		matches func(x, y *table.Field) bool
	}{
		{"field id", func(x, y *table.Field) bool { return identified(x, y) && x.Identity == y.Identity }},
		{"", func(x, y *table.Field) bool { return !identified(x, y) && (x.Name == y.Name || a.Kind != table.Struct) }},
		{"alias", func(x, y *table.Field) bool {
			return slices.Contains(y.Aliases, x.Name) || slices.Contains(x.Aliases, y.Name)
		}},
	}
	left := slices.Clone(a.Children)
	for _, child := range b.Children {
		pairs = append(pairs, pair{b: child})
	}
	for _, rule := range rules {
		for i, p := range pairs {
			if at := slices.IndexFunc(left, func(x *table.Field) bool { return p.a == nil && rule.matches(x, p.b) }); at >= 0 {
				pairs[i].a, pairs[i].how = left[at], rule.how
				left = slices.Delete(left, at, at+1)
			}
		}
	}
	for _, child := range left {
		pairs = append(pairs, pair{a: child})
	}
	return pairs
}

func nullability(f *table.Field) string {
	return text.Either(f.Nullable, "optional", "required")
}

// CompareSchemas lists how a second schema differs from a first.
func CompareSchemas(a, b *table.Field) []Change { return compareSchemas(a, b, "") }

func compareSchemas(a, b *table.Field, path string) (changes []Change) {
	pairs := pairChildren(a, b, true)
	moved := outOfOrder(a, pairs)
	for i, p := range pairs {
		if p.b == nil {
			changes = append(changes, Change{Kind: "dropped", Path: a.PathTo(path, p.a), From: p.a.TypeName()})
			continue
		}
		here := b.PathTo(path, p.b)
		add := func(applies bool, kind, from, to string) {
			if applies {
				changes = append(changes, Change{Kind: kind, Path: here, From: from, To: to})
			}
		}
		if add(p.a == nil, "added", "", p.b.TypeName()+", "+nullability(p.b)); p.a == nil {
			continue
		}
		if p.a.Name != p.b.Name && a.Kind == table.Struct {
			changes = append(changes, Change{"renamed", here, p.a.Name, p.b.Name, p.how})
		}
		add(p.a.TypeName() != p.b.TypeName(), "retyped", p.a.TypeName(), p.b.TypeName())
		add(p.a.Nullable != p.b.Nullable, "nullability", nullability(p.a), nullability(p.b))
		if add(moved[p.a], "moved", fmt.Sprint("position ", slices.Index(a.Children, p.a)), fmt.Sprint("position ", i)); p.a.Kind == p.b.Kind {
			changes = append(changes, compareSchemas(p.a, p.b, here)...)
		}
	}
	return changes
}

// outOfOrder finds the fewest columns whose moving explains the new order: those outside its longest rising series.
func outOfOrder(a *table.Field, pairs []pair) map[*table.Field]bool {
	positions, moved := map[*table.Field]int{}, map[*table.Field]bool{}
	for i, child := range a.Children {
		positions[child] = i
	}
	var ends []*table.Field
	before := map[*table.Field]*table.Field{}
	for _, p := range pairs {
		if p.a == nil || p.b == nil {
			continue
		}
		at, _ := slices.BinarySearchFunc(ends, p.a, func(x, y *table.Field) int { return positions[x] - positions[y] })
		if moved[p.a] = true; at > 0 {
			before[p.a] = ends[at-1]
		}
		ends = append(ends, nil)[:max(len(ends), at+1)]
		ends[at] = p.a
	}
	if len(ends) > 0 {
		for kept := ends[len(ends)-1]; kept != nil; kept = before[kept] {
			delete(moved, kept)
		}
	}
	return moved
}

// obstacles says why a reader with one file's schema cannot take another file of its format.
func obstacles(reader, written table.File, wanted, stored *table.Field) []string {
	if resolver, resolves := reader.(table.Resolver); resolves {
		return resolver.Obstacles(written)
	}
	return fieldObstacles(&reader.Format().Evolution, wanted, stored, "")
}

func fieldObstacles(rules *table.Evolution, wanted, stored *table.Field, path string) (found []string) {
	for _, p := range pairChildren(stored, wanted, rules.ByIdentity) {
		if p.b == nil {
			continue
		}
		switch here := wanted.PathTo(path, p.b); {
		case p.a == nil && p.b.Nullable:
		case p.a == nil:
			found = append(found, here+" is required, and the file lacks it")
		case p.a.Nullable && !p.b.Nullable:
			found = append(found, here+" is required, and the file allows nulls in it")
		case p.a.Nested() && p.a.Kind == p.b.Kind:
			found = append(found, fieldObstacles(rules, p.b, p.a, here)...)
		case p.a.TypeName() != p.b.TypeName() && (p.a.Nested() || p.b.Nested() || !rules.Converts(p.a, p.b)):
			found = append(found, fmt.Sprintf("%s is %s in the file, which cannot be read as %s", here, p.a.TypeName(), p.b.TypeName()))
		}
	}
	return found
}
