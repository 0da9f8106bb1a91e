package decoders

import (
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// unknownFormat is what a file of no bytes goes by. It is as good a text file as any.
var unknownFormat = table.Format{ID: "delimited", Name: "Empty", Unit: "block", StoredAs: "TEXTFILE"}

const emptyNote = "the file has no bytes and so no rows; Hive writes such files, in any format, for empty buckets"

// emptyFile is a file of no bytes, which is sound in every format.
type emptyFile struct {
	format *table.Format
	root   *layout.Node
}

func newEmptyFile(src *source.Source, format *table.Format) table.File {
	root := layout.NewRoot(src)
	root.Summary, root.Explain = "empty", layout.Says("Nothing is wrong: %s.", emptyNote)
	return emptyFile{format, root}
}

func (f emptyFile) Format() *table.Format { return f.format }

func (f emptyFile) Root() *layout.Node { return f.root }

func (emptyFile) Schema() (*table.Field, error) { return &table.Field{Kind: table.Struct}, nil }

func (emptyFile) NativeSchema() (string, error) { return "", nil }

func (emptyFile) Summary() (*table.Summary, error) {
	return &table.Summary{Units: -1, Notes: []string{emptyNote}}, nil
}

func (f emptyFile) Read(table.Request) (table.Batches, error) { return f, nil }

func (emptyFile) Next() (table.Job, error) { return nil, nil }

func (emptyFile) Locate(int64, []table.Part, int) ([]layout.Step, bool, error) {
	return nil, false, nil
}
