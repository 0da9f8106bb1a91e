// Package predicate is the WHERE clause of SQL: it parses one against a schema, tests rows with it,
// and says when statistics rule a stretch of rows out.
//
// Parsing pushes every NOT down into the tests. Above them there are then only AND and OR, for which
// SQL's "unknown" acts as false, so nothing but a test has to know about nulls.
package predicate

import (
	"fmt"
	"unicode/utf8"

	"strata/internal/table"
)

// Predicate is a parsed clause.
type Predicate struct {
	Text string
	Root *Clause
	// Fields are what has to be read to test a row.
	Fields []*table.Field
	Tests  []*Test
}

// Clause is a test, or else all or any of some parts. With neither it is always true.
type Clause struct {
	Test  *Test
	Any   bool
	Parts []*Clause
}

// Test looks at one column.
type Test struct {
	// Name is the column's path, and Field what that leads to.
	Name  string
	Field *table.Field
	// Leaf is the column's number among the schema's leaves, or -1 if it is nested.
	Leaf int

	// column is a position in the predicate's Fields, and depth the number of structs on the way from there.
	column, depth int

	form    form
	negated bool
	// constants are in order. accepts is indexed by 1 + how a value compares with them, and is never true of unknown.
	constants []*constant
	accepts   [4]bool
	pattern   pattern
	// cast says how values are read before they are compared, which leaves their bounds of no use.
	cast string
}

type form uint8

const (
	comparison form = iota
	membership
	likeness
	nullness
	// never is a comparison with NULL.
	never
)

// unknown is how a text compares when it does not spell what it is compared with.
const unknown = 2

// Error is a mistake at a place in a clause.
type Error struct {
	Text string
	// At counts bytes.
	At  int
	Err error
}

func (e *Error) Error() string {
	return fmt.Sprintf("at character %d: %v", utf8.RuneCountInString(e.Text[:e.At])+1, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }
