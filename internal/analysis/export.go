package analysis

import (
	"cmp"
	"context"
	"io"
	"slices"

	"strata/decoders/encodings"
	"strata/internal/memory"
	"strata/internal/table"
)

// Export says how to write rows as text.
type Export struct {
	Format  ExportFormat
	Binary  table.BinaryStyle
	Workers int
	// Printable escapes what a terminal would act on, even in CSV.
	Printable bool
}

// ExportFormat is a text format for rows.
type ExportFormat uint8

// The export formats. Excel is CSV that a spreadsheet opens correctly and cannot take for formulas.
const (
	JSONLines ExportFormat = iota
	CSV
	Excel
)

// Text is spelled about stepBytes at a time, to stay in cache, and written about pieceBytes at a time.
// A very wide table takes larger steps, as each visit to a column then misses the cache however little it spells.
const stepBytes, leastColumnStep, pieceBytes, mostStepRows = 48 << 10, 512, 512 << 10, 512

// Write writes the rows of a request, below any header.
func (e Export) Write(ctx context.Context, w io.Writer, file table.File, request table.Request) error {
	// A request that the file refuses should print nothing, not even a header.
	if _, err := file.Read(table.Request{Fields: request.Fields}); err != nil {
		return err
	}
	if err := e.WriteHeader(w, request.Fields); err != nil {
		return err
	}
	return e.WriteRows(ctx, w, file, request)
}

// WriteHeader writes the names of columns, if the format starts with them.
func (e Export) WriteHeader(w io.Writer, fields []*table.Field) (err error) {
	if e.Format != JSONLines {
		_, err = w.Write(e.csvHeader(fields, e.csvJoiner(len(fields))))
	}
	return err
}

// WriteRows writes the rows of a request.
func (e Export) WriteRows(ctx context.Context, w io.Writer, file table.File, request table.Request) error {
	joiner := table.ObjectJoiner(request.Fields, "\n")
	if whole := wholeRow(file, request.Fields); whole != nil && e.Format == JSONLines {
		request.Fields, joiner = []*table.Field{whole}, table.NewJoiner([]string{"", "\n"})
	} else if e.Format != JSONLines {
		joiner = e.csvJoiner(len(request.Fields))
	}
	newWorker := func() Worker[[]byte] {
		return (&exporter{Export: e, columns: newColumns(request.Fields, table.Style{Bare: e.Format != JSONLines, Binary: e.Binary}),
			joiner: joiner}).work
	}
	return Scan(ctx, file, request, e.Workers, newWorker, func(piece []byte) error {
		_, err := w.Write(piece)
		memory.Free(piece)
		return err
	})
}

// wholeRow is the field for rows with just their own keys, if the file has such and no columns were picked.
func wholeRow(file table.File, fields []*table.Field) *table.Field {
	rows, grows := growing(file)
	if schema, err := file.Schema(); grows && err == nil && slices.Equal(schema.Children, fields) {
		return rows.WholeRow()
	}
	return nil
}

// columns spells the columns of batches side by side.
type columns struct {
	fields   []*table.Field
	spellers []*table.Speller
	cells    []encodings.Strings
	// step is how many rows to spell at once; it follows their size.
	step int
}

func newColumns(fields []*table.Field, style table.Style) *columns {
	c := &columns{fields: fields, step: 1, cells: make([]encodings.Strings, len(fields))}
	for _, field := range fields {
		c.spellers = append(c.spellers, table.NewSpeller(field, style))
	}
	return c
}

func (c *columns) start(batch *table.Batch) {
	for i, speller := range c.spellers {
		speller.Start(batch.Children[i])
	}
}

func (c *columns) next(rows int) []encodings.Strings {
	for i, speller := range c.spellers {
		c.cells[i] = speller.Next(rows)
	}
	return c.cells
}

// pace sets the step from the size that some rows came to.
func (c *columns) pace(rows, size int) {
	c.step = min(max(max(stepBytes, leastColumnStep*len(c.cells))*rows/max(size, 1), 1), 8*c.step, mostStepRows)
}

type exporter struct {
	Export
	*columns
	joiner *table.Joiner
	out    encodings.Strings
	quoted []encodings.Strings
	// lastPiece is a size. Until there is one, a few rows take no more memory than they need.
	lastPiece int
}

func (e *exporter) work(batch *table.Batch, send func([]byte) bool) {
	e.start(batch)
	for left := batch.Len; left > 0; {
		if e.out.Data == nil && (e.lastPiece > 0 || batch.Len > mostStepRows) {
			e.out.Data = memory.Grow(e.out.Data, max(pieceBytes+2*stepBytes, e.lastPiece))
		}
		rows, before := min(left, e.step), len(e.out.Data)
		cells := e.next(rows)
		if e.Format != JSONLines {
			e.quoteColumns(cells)
		}
		e.out.Refs = e.out.Refs[:0]
		e.joiner.Join(&e.out, cells, rows)
		e.pace(rows, len(e.out.Data)-before)
		if left -= rows; left == 0 || len(e.out.Data) >= pieceBytes {
			if !send(e.out.Data) {
				return
			}
			e.out.Data, e.lastPiece = nil, len(e.out.Data)
		}
	}
}

// Cell is a value spelled for people: without JSON's quotes, and not yet made safe for a terminal.
type Cell struct {
	Text string
	Null bool
}

// Page is consecutive rows of cells.
type Page struct {
	First int64
	Rows  [][]Cell
	// Numbers has each row's number in the file.
	Numbers []int64
}

// Pages spells the rows of a request, and emits them a few hundred at a time. Cells are cut to longest bytes, unless that is 0.
func Pages(ctx context.Context, file table.File, request table.Request, binary table.BinaryStyle, longest int, emit func(Page) error) error {
	const pageRows = 256
	newWorker := func() Worker[Page] {
		c := newColumns(request.Fields, table.Style{Bare: true, Binary: binary})
		return func(batch *table.Batch, send func(Page) bool) {
			c.start(batch)
			for done := 0; done < batch.Len; done += pageRows {
				page := Page{First: batch.First + int64(done), Rows: make([][]Cell, min(pageRows, batch.Len-done))}
				cells := c.next(len(page.Rows))
				for row := range page.Rows {
					if page.Numbers = append(page.Numbers, page.First+int64(row)); batch.Numbers != nil {
						page.Numbers[row] = batch.Numbers[done+row]
					}
					page.Rows[row] = make([]Cell, len(cells))
					for i := range cells {
						cell := cells[i].At(row)
						page.Rows[row][i] = Cell{string(cell[:min(len(cell), cmp.Or(longest, len(cell)))]), table.IsNull(cells[i].Refs[row])}
					}
				}
				if !send(page) {
					return
				}
			}
		}
	}
	return Scan(ctx, file, request, Workers(), newWorker, emit)
}
