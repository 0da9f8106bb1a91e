package textfile

import (
	"slices"
	"strconv"
	"sync"

	"strata/internal/table"
	"strata/layout"
)

const mostColumns = 10_000

// columnSet is the columns that have been seen so far. It only ever grows, so a field keeps its ID.
type columnSet struct {
	// fixed says that a schema was given, and no row can add to it.
	fixed bool

	widening sync.Mutex
	mu       sync.RWMutex
	fields   []*table.Field
	shown    []*layout.Column
	numbers  map[string]int
	overflow bool
	// expected is the column after that of the last key noted.
	expected int
}

func (c *columnSet) fix(schema *table.Field, shown []*layout.Column) {
	c.fixed, c.fields, c.shown = true, schema.Children, shown
}

// add makes sure that there is a column with a name.
func (c *columnSet) add(name []byte, kind table.Kind) {
	if c.find(name) != nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.numbers == nil {
		c.numbers, c.shown = map[string]int{}, []*layout.Column{nil}
	}
	if c.overflow = len(c.fields) == mostColumns && kind == table.JSON; c.overflow {
		return
	}
	field := &table.Field{Name: string(name), Kind: kind, Nullable: true, Keyed: kind == table.JSON, ID: len(c.shown)}
	c.numbers[field.Name] = len(c.fields)
	c.fields, c.shown = append(c.fields, field), append(c.shown, &layout.Column{Number: len(c.fields), Name: field.Name})
}

// noteKey is add for a survey, which has the set to itself. Rows mostly have their keys in the same order.
func (c *columnSet) noteKey(key []byte) {
	if c.expected >= len(c.fields) || c.fields[c.expected].Name != string(key) {
		number, known := c.numbers[string(key)]
		if c.expected = number; !known {
			c.add(key, table.JSON)
		}
	}
	c.expected++
}

// addText adds a column of strings. One with no name is called by its position, and a repeated name gets a number.
func (c *columnSet) addText(name string, taken func(string) bool) {
	if name == "" {
		name = "_col" + strconv.Itoa(c.count())
	}
	unique := name
	for n := 2; c.find([]byte(unique)) != nil || unique != name && taken(unique); n++ {
		unique = name + "_" + strconv.Itoa(n)
	}
	c.add([]byte(unique), table.String)
}

// widen adds unnamed columns up to a count. Unlike add, several goroutines may call it at once.
func (c *columnSet) widen(count int) {
	c.widening.Lock()
	defer c.widening.Unlock()
	for c.count() < count {
		c.addText("", func(string) bool { return false })
	}
}

// join adds the columns that a survey of later rows found: by name, or if they are delimited by number.
func (c *columnSet) join(later *columnSet) {
	for i, field := range later.fields {
		if field.Keyed {
			c.add([]byte(field.Name), field.Kind)
		} else {
			c.widen(i + 1)
		}
	}
	if later.overflow {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.overflow = true
	}
}

func (c *columnSet) find(name []byte) *table.Field {
	c.mu.RLock()
	defer c.mu.RUnlock()
	if number, known := c.numbers[string(name)]; known {
		return c.fields[number]
	}
	return nil
}

func (c *columnSet) all() ([]*table.Field, []*layout.Column) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return slices.Clip(c.fields), slices.Clip(c.shown)
}

func (c *columnSet) count() int {
	fields, _ := c.all()
	return len(fields)
}

func (c *columnSet) overflowed() bool {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.overflow
}

func (c *columnSet) schema() *table.Field {
	fields, _ := c.all()
	return &table.Field{Kind: table.Struct, Children: fields}
}

// claim marks a node as the value of a column.
func (c *columnSet) claim(n *layout.Node, name string) {
	if field := c.find([]byte(name)); field != nil {
		_, shown := c.all()
		n.Column, n.Part = shown[field.ID], &layout.Part{Field: field.ID, Index: -1}
	} else {
		n.Part = &layout.Part{Field: -1}
	}
}
