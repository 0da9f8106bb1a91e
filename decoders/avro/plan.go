package avro

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"strata/internal/table"
	"strata/layout"
)

// program decodes values of a writer's schema into the fields of a reader's.
type program struct {
	root *step
	// columns is indexed by field ID.
	columns []*layout.Column
}

// step reads one value that the writer wrote.
type step struct {
	op     kind
	writer *schema
	// field is where it goes. A writer's union passes its own on to each branch.
	field *table.Field
	name  string
	// into is the position of field among its parent's children; -1 if the reader has no use for it.
	into int
	// children are a record's fields in the writer's order, a union's branches, or the items.
	children []*step
	// nullBranch is the branch of a writer's union that is read as null, or -1.
	nullBranch int64
	// inOrder says that a record's fields are just the reader's. converts says that a number or bytes are not kept as they are.
	inOrder, converts bool
	// preset, if not nil, is the encoded default that is read in place of the file's bytes.
	preset []byte

	// symbols is the reader's, and renumber maps the writer's onto them; -1 for one that it lacks.
	symbols  *table.Dictionary
	renumber []int
	// nested reads a record that holds itself.
	nested *program
	rebase func(int64) int64
	// failure is what reading this branch of a union runs into.
	failure error
}

// Operations beyond the writer's kinds.
const (
	opBranch = kindUnion + 1 + iota // picks a branch of the reader's union
	opNested
	opFail
)

type compiler struct {
	spark  table.SparkCalendar
	nested map[[2]*schema]*program
}

// compile resolves a writer's schema against a reader's, or against itself if that is nil.
func compile(writer, reader *schema, spark table.SparkCalendar) (*program, error) {
	c := &compiler{spark: spark, nested: map[[2]*schema]*program{}}
	p := &program{}
	return p, c.fill(p, writer, cmp.Or(reader, writer))
}

// compileRows is compile for a file's records. Anything but a record becomes a column called value.
func compileRows(writer, reader *schema, spark table.SparkCalendar) (*program, error) {
	if reader = cmp.Or(reader, writer); writer.kind != kindRecord || reader.kind != kindRecord {
		wrap := func(s *schema) *schema { return &schema{kind: kindRecord, fields: []field{{name: "value", schema: s}}} }
		writer, reader = wrap(writer), wrap(reader)
	}
	p, err := compile(writer, reader, spark)
	if err == nil {
		p.columns = p.root.field.Number()
	}
	return p, err
}

func (c *compiler) fill(p *program, writer, reader *schema) (err error) {
	var sh shaper
	top := sh.field(reader, "", 0)
	if sh.err != nil {
		return sh.err
	}
	p.root, err = c.resolve(writer, reader, top, "")
	return err
}

// unnumbered marks the fields of a nested program as being no columns of the table.
func unnumbered(f *table.Field) {
	f.ID = -1
	for _, child := range f.Children {
		unnumbered(child)
	}
}

// matches is the specification's shallow test, which picks the branch of a reader's union.
func matches(writer, reader *schema, promoting bool) bool {
	if writer.kind != reader.kind {
		return promoting && (writer.kind >= kindInt && writer.kind < reader.kind && reader.kind <= kindDouble ||
			min(writer.kind, reader.kind) == kindBytes && max(writer.kind, reader.kind) == kindString)
	}
	named := shortName(writer.name) == shortName(reader.name) ||
		slices.ContainsFunc(reader.aliases, func(alias string) bool { return shortName(alias) == shortName(writer.name) })
	return named && writer.size == reader.size
}

func unresolved(path, format string, args ...any) error {
	return fmt.Errorf("%s cannot be resolved: %s", cmp.Or(strings.TrimPrefix(path, "."), "the top type"), fmt.Sprintf(format, args...))
}

func (c *compiler) resolve(writer, reader *schema, f *table.Field, path string) (*step, error) {
	s := &step{op: writer.kind, writer: writer, field: f}
	switch {
	case writer.kind == kindUnion:
		err := c.resolveBranches(s, reader, path)
		s.nullBranch = int64(slices.IndexFunc(s.children, func(branch *step) bool { return branch.op == kindNull }))
		return s, err
	case reader.kind == kindUnion:
		return c.pickBranch(writer, reader, f, path)
	case !matches(writer, reader, true):
		return nil, unresolved(path, "the file has %s, and the reader wants %s", writer, reader)
	case writer.logical != reader.logical && writer.logical != "" && reader.logical != "",
		f.Kind == table.Decimal && writer.logical != "" && (writer.scale != reader.scale || writer.precision != reader.precision):
		return nil, unresolved(path, "the file's %s would change its meaning as the reader's %s", writer, reader)
	case f.Kind == table.JSON:
		return s, c.resolveNested(s, reader)
	}
	var err error
	switch writer.kind {
	case kindRecord:
		err = c.resolveFields(s, reader, path)
	case kindArray, kindMap:
		s.children = make([]*step, 1)
		s.children[0], err = c.resolve(writer.items, reader.items, f.Children[len(f.Children)-1], path+"[]")
	case kindEnum:
		s.resolveSymbols(reader, path)
	case kindInt, kindLong:
		if f.Kind == table.Date && c.spark.Property != nil && c.spark.Hybrid() {
			s.rebase = table.RebaseSeconds
		} else if f.Instant && c.spark.Property != nil && c.spark.Hybrid() {
			s.rebase, err = c.spark.Rebaser()
		}
	default:
	}
	s.converts = s.rebase != nil || f.Kind == table.Float || f.OwnScale
	return s, err
}

// resolveBranches defers the failure of a branch until a value takes it, unless all of them fail.
func (c *compiler) resolveBranches(s *step, reader *schema, path string) (err error) {
	usable := len(s.writer.branches) == 0
	for _, branch := range s.writer.branches {
		child, failure := c.resolve(branch, reader, s.field, path)
		if usable = usable || failure == nil; failure != nil {
			child, err = &step{op: opFail, writer: branch, failure: failure}, cmp.Or(err, failure)
		}
		s.children = append(s.children, child)
	}
	if usable {
		return nil
	}
	return err
}

func (c *compiler) pickBranch(writer, reader *schema, f *table.Field, path string) (*step, error) {
	// The very same type comes first, as two records of one union may differ only in namespace.
	var branch *schema
	for _, fits := range []func(*schema) bool{
		func(b *schema) bool { return b == writer },
		func(b *schema) bool { return b.name == writer.name && matches(writer, b, false) },
		func(b *schema) bool { return matches(writer, b, false) },
		func(b *schema) bool { return matches(writer, b, true) },
	} {
		if at := slices.IndexFunc(reader.branches, fits); at >= 0 && branch == nil {
			branch = reader.branches[at]
		}
	}
	switch {
	case branch == nil:
		return nil, unresolved(path, "the file has %s, and the reader wants %s", writer, reader)
	case branch.kind == kindNull:
		return &step{op: kindNull, writer: writer, field: f}, nil
	case len(reader.valueBranches()) == 1:
		return c.resolve(writer, branch, f, path)
	}
	tag := slices.Index(reader.valueBranches(), branch)
	child, err := c.resolve(writer, branch, f.Children[tag], path)
	if err != nil {
		return nil, err
	}
	child.into = tag
	return &step{op: opBranch, writer: writer, field: f, children: []*step{child}}, nil
}

func (c *compiler) resolveNested(s *step, reader *schema) (err error) {
	key := [2]*schema{s.writer, reader}
	if s.op, s.nested = opNested, c.nested[key]; s.nested == nil {
		s.nested = &program{}
		c.nested[key] = s.nested
		if err = c.fill(s.nested, s.writer, reader); err == nil {
			unnumbered(s.nested.root.field)
		} else {
			s.nested.root = &step{op: opFail, field: &table.Field{}, failure: err}
		}
	}
	return err
}

func (c *compiler) resolveFields(s *step, reader *schema, path string) error {
	filled, positions := make([]bool, len(reader.fields)), map[string]int{}
	for at, wanted := range reader.fields {
		for _, alias := range wanted.aliases {
			positions[alias] = at
		}
	}
	for at, wanted := range reader.fields {
		positions[wanted.name] = at
	}
	for i, written := range s.writer.fields {
		at, found := positions[written.name]
		if reader == s.writer {
			at = i
		}
		child, err := &step{}, error(nil)
		if found && !filled[at] {
			filled[at] = true
			child, err = c.resolve(written.schema, reader.fields[at].schema, s.field.Children[at], path+"."+written.name)
		} else {
			dropped := &program{}
			at, err = -1, c.fill(dropped, written.schema, written.schema)
			child = dropped.root
		}
		if err != nil {
			return err
		}
		child.name, child.into = written.name, at
		s.children = append(s.children, child)
	}
	for at, wanted := range reader.fields {
		if filled[at] {
			continue
		}
		child, err := c.resolveDefault(wanted, s.field.Children[at], path+"."+wanted.name)
		if err != nil {
			return err
		}
		child.into = at
		s.children = append(s.children, child)
	}
	s.inOrder = true
	for i, child := range s.children {
		s.inOrder = s.inOrder && child.into == i && child.preset == nil
	}
	return nil
}

func (c *compiler) resolveDefault(wanted field, f *table.Field, path string) (*step, error) {
	if !wanted.hasDefault {
		return nil, unresolved(path, "the file has no such field, and the reader gives it no default")
	}
	preset, ok := encodeDefault([]byte{}, wanted.schema, wanted.preset, 0)
	if !ok {
		return nil, unresolved(path, "its default is no %s", wanted.schema)
	}
	s, err := (&compiler{nested: c.nested}).resolve(wanted.schema, wanted.schema, f, path)
	if err == nil {
		s.preset = preset
	}
	return s, err
}

func (s *step) resolveSymbols(reader *schema, path string) {
	s.symbols = &table.Dictionary{Values: table.Vector{Len: len(reader.symbols)}}
	numbers := map[string]int{}
	for i, symbol := range reader.symbols {
		s.symbols.Values.Bytes.Add([]byte(symbol))
		numbers[symbol] = i + 1
	}
	for _, symbol := range s.writer.symbols {
		number := cmp.Or(numbers[symbol], numbers[reader.fallback]) - 1
		if s.renumber = append(s.renumber, number); number < 0 {
			s.failure = cmp.Or(s.failure, unresolved(path, "the reader's enum lacks symbols such as %s, and has no default", symbol))
		}
	}
}
