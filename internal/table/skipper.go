package table

import (
	"strata/internal/source"
	"strata/layout"
)

// Skipper is a ColumnStore with indexes, by which a reader can leave rows out. It reads by Columnar,
// and so honours a Request's Spans and Narrows. Nothing that it returns is known to be false.
type Skipper interface {
	ColumnStore
	// UnitRows may be called once Summary has succeeded.
	UnitRows(unit int) layout.Rows
	// Divisible reports whether readers that each take some of a unit's rows read little more than one would, and can CrossCheck that they number them alike.
	Divisible() bool
	// Index describes the finer parts of a chunk without reading them. It is nil if the file does not.
	Index(column, unit int) ([]Extent, error)
	// Blooms returns a chunk's bloom filters, or why they cannot be used.
	Blooms(column, unit int) (filters []RowBloom, doubt string, err error)
	// Needs lists the bytes that it takes to read some fields, in some spans of a unit's rows.
	Needs(fields []*Field, unit int, spans []layout.Rows) ([]Stretch, error)
}

// RowBloom is the filter of some rows. It takes a decimal in Ints, and a timestamp as seconds with Nanos.
type RowBloom struct {
	Rows layout.Rows
	Bloom
}

// Stretch is some bytes of a file.
type Stretch = source.Stretch
