package table

import (
	"context"

	"strata/layout"
)

// File is an open file of any format. Opening reads as little as it can, and succeeds even if the
// metadata is damaged: Root then still shows what is there, and the other methods say what is wrong.
// Its methods are safe for concurrent use.
type File interface {
	Format() *Format
	// Root is the physical tree.
	Root() *layout.Node
	// Schema is the Struct of the columns.
	Schema() (*Field, error)
	// NativeSchema is the schema in the format's own notation.
	NativeSchema() (string, error)
	// Summary may read all the metadata.
	Summary() (*Summary, error)
	// Read decodes a range of rows.
	Read(Request) (Batches, error)
	// Locate lists the steps from bits to a value, and whether there were more than limit.
	Locate(row int64, path []Part, limit int) (steps []layout.Step, truncated bool, err error)
}

// Glancer is a File that can give a summary's writer, rows and codecs for less than the whole costs.
type Glancer interface {
	Glance() (*Summary, error)
}

// Uncounted is a File that does not store its number of rows, but can be entered at any marker.
type Uncounted interface {
	// Count scans the file and returns a fuller summary. After damage it returns one too, of the
	// rows before it. report gets the rows and bytes counted so far, perhaps from another goroutine.
	Count(ctx context.Context, report func(rows, bytes int64)) (*Summary, error)
	// Split returns the rows that lie about an offset as a file of their own, without counting those before them.
	Split(ctx context.Context, offset int64) (*Split, error)
}

// Growing is a File whose rows bring their own keys, so that its schema has only the columns seen so far.
type Growing interface {
	// SchemaThrough returns a schema with all the columns of the first so many rows, or of all for -1.
	SchemaThrough(ctx context.Context, rows int64) (*Field, error)
	// WholeRow is a field to request last, for each row as a JSON object of just its own keys.
	// It is nil if all rows have the same.
	WholeRow() *Field
}

// Split is the rows of a stretch of a file.
type Split struct {
	File
	// Start and End are offsets.
	Start, End, Rows int64
	// FirstRow returns the number of its first row in the whole file, or -1 while counting has not come this far.
	FirstRow func() int64
}

// UnknownID is the ID of what is shown as plain bytes, for want of a known format.
const UnknownID = "unknown"

// Format describes a file format.
type Format struct {
	// ID is its name in JSON and flags, and Name the one for people.
	ID, Name string
	// Unit is what it calls a horizontal slice of the table, and Page a finer part of one column in it.
	Unit, Page string
	// ShortNames abbreviates encodings, for narrow screens.
	ShortNames map[string]string
	// StoredAs is its name in a Hive CREATE TABLE, or empty if Hive cannot read it. RowFormat is the
	// clause before that, and SkippedLines counts those above the rows; both depend on the file.
	StoredAs, RowFormat string
	SkippedLines        int64
	// ByPosition is the Hive table property that matches columns by position, not by name.
	ByPosition string
	// Splittable says whether Hadoop could share such a file among tasks, and why.
	Splittable string
	// TakesSchema says that its files do not carry a schema, and can be given one.
	TakesSchema bool
	Glossary    layout.Glossary
	Settings    Settings
	Evolution   Evolution
}

// Summary is what a file's metadata says about it.
type Summary struct {
	Version, Writer string
	// Rows is -1 where counting them would take a scan.
	Rows   int64
	Units  int
	Codecs []string
	// Splittable says whether Hadoop could share the file among tasks, and why, if that is not the format's answer.
	Splittable string
	// MetadataBytes is the size of the footer or header, or -1 if there is none.
	MetadataBytes int64
	// Facts are whatever else is worth a line, such as which indexes there are.
	Facts    []layout.Fact
	Columns  []ColumnSummary
	Metadata []Property
	// Notes tell of what cannot be read, or is not as it seems.
	Notes []string
	// MissingKeys names those that would open more of the file.
	MissingKeys []string
}

// ColumnSummary describes one leaf column across the file.
type ColumnSummary struct {
	Path              string
	Field             *Field
	Encodings, Codecs []string
	// Stored is its size in the file, and Encoded its size before compression (-1 if unknown).
	Stored, Encoded int64
	// Values counts nulls too. Nulls is -1 if unknown.
	Values, Nulls int64
}

// Request selects rows and columns.
type Request struct {
	// Fields are columns of the schema, or copies of them with some descendants left out.
	Fields []*Field
	// First is the first row. Count is the most rows to read; -1 for all.
	First, Count int64
	// A Skipper reads Spans instead, unless they are nil. They are in order, and apart.
	Spans []layout.Rows
	// Narrows has a Skipper call a batch's Narrow, and lets any other file, once it has decoded so many Leading fields.
	Narrows bool
	Leading int
	// CrossCheck has a Divisible Skipper fail where its pages and their index number the rows differently.
	CrossCheck bool
}

// Batch is consecutive rows, with a vector for each requested field. Its memory is reused.
type Batch struct {
	First int64
	// Vector's children are the columns, and its Len counts the rows. Its Scratch lasts from one job of a worker to the next.
	Vector
	// Narrow picks the rows for which the fields after the leading ones are needed: those with a 1 in a mask that starts at a row.
	// Their vectors then have a slot for each byte of the mask, which may be null at a 0.
	Narrow func() (from int, mask []byte)
	// Numbers has each row's number in the file, if some were left out.
	Numbers []int64
}

// Batches hands out a read as jobs, in row order.
type Batches interface {
	// Next returns nil after the last job. It is called by one goroutine at a time.
	Next() (Job, error)
}

// Job decodes one batch. Jobs may run in parallel, but each one handed out must be run.
type Job func(*Batch) error

// RowFault is damage that spares the rows before Row.
type RowFault struct {
	Row int64
	Err error
}

func (f *RowFault) Error() string { return f.Err.Error() }

func (f *RowFault) Unwrap() error { return f.Err }

// Part is one step from a value to a part of it.
type Part struct {
	Field *Field
	// Index picks an element where the parent is a list or map; otherwise it is -1.
	Index int
}

// EachBatch reads rows on the calling goroutine.
func EachBatch(file File, request Request, use func(*Batch) error) error {
	batches, err := file.Read(request)
	for batch := new(Batch); err == nil; {
		var job Job
		if job, err = batches.Next(); job == nil {
			break
		}
		if err = job(batch); err == nil {
			err = use(batch)
		}
	}
	return err
}
