package textfile

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"strconv"

	"github.com/segmentio/asm/utf8"

	"strata/decoders/stream"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// Check implements table.Checker.
func (f *file) Check(_ []*table.Field, prove bool) iter.Seq[table.Task] {
	return func(yield func(table.Task) bool) {
		marks, _ := f.index.state()
		// A stream's checksum comes last, so none of its rows is sound before then.
		s, compressed := f.scanFrom(marks[0], false), len(f.layers) > 0 && f.layers[0].Splits() != ""
		var end error
		for end == nil {
			c := chunks.Get().(*chunk)
			end = s.next(c)
			covered := s.at.stored - c.stored
			if !yield(func(o *table.Outcome) {
				defer chunks.Put(c)
				if o.Bytes = covered; !compressed {
					o.Spans = []table.RowSpan{{First: c.row, Count: int64(len(c.ends)), File: f}}
				}
				f.checkChunk(o, c, prove)
			}) {
				return
			}
		}
		yield(func(o *table.Outcome) { f.checkEnd(o, s, end, compressed) })
	}
}

func (f *file) checkEnd(o *table.Outcome, s *scanner, end error, compressed bool) {
	if source.Transient(end) {
		o.Err = end
		return
	}
	all := layout.Rows{Count: s.at.row}
	var undecodable error
	if compressed {
		o.Spans = []table.RowSpan{{Rows: all, File: f}}
		if _, undecodable = io.Copy(io.Discard, s.reader); source.Transient(undecodable) {
			o.Err = undecodable
		}
	}
	switch {
	case undecodable != nil && !errors.Is(undecodable, stream.ErrCut):
		finding := table.BadCompression.At(0, undecodable).Losing(all)
		finding.Uncounted = true
		o.Add(finding)
	case !errors.Is(end, io.EOF):
		finding := table.BadText.At(0, end)
		if finding.Uncounted = true; errors.Is(end, stream.ErrCut) {
			finding.Code = table.Truncated
		}
		o.Add(finding)
	case compressed && f.layers[0].Checksummed():
		o.Verify("checksummed stream", 1)
	default:
		o.Skip("no checksum is sure to cover the text, so a changed value may go unnoticed")
	}
}

// rowCheck checks rows one by one.
type rowCheck struct {
	table.Oddities
	check func(row []byte) error
}

func (f *file) newRowCheck(prove bool) *rowCheck {
	k := new(rowCheck)
	if d, isDelimited := f.syntax.(*delimited); isDelimited {
		k.check = f.newFieldCheck(d, &k.Oddities, prove)
		return k
	}
	decode, v := f.syntax.newDecoder([]*table.Field{wholeRow}, &f.columns), new(table.Vector)
	k.check = func(row []byte) error {
		v.Reset()
		return decode(row, []*table.Vector{v})
	}
	return k
}

func (f *file) checkChunk(o *table.Outcome, c *chunk, prove bool) {
	zeros := make([]byte, table.FewestZeros)
	hasZeros := bytes.IndexByte(c.data, 0) >= 0
	k, reused := o.Scratch.(*rowCheck)
	if !reused {
		k = f.newRowCheck(prove)
	}
	// Counting lines from the chunk's start for each finding would take long where most rows have one.
	number, counted, from := 0, c.mark, 0
	place := func(err error) table.Finding {
		start := c.start(number)
		counted, from = counted.after(c.data[from:start], 0), start
		rows := layout.Rows{First: c.row + int64(number), Count: 1}
		return table.BadText.At(0, f.fault(counted, c.data[start:], 0, err, rowPrefix+strconv.FormatInt(rows.First, 10))).Losing(rows)
	}
	o.Scratch, k.Oddities = k, table.Oddities{Place: func(finding *table.Finding) {
		row := c.data[c.start(number):c.ends[number]]
		at := place(&slip{len(row) - len(bytes.TrimLeft(row, "\r\n")), errors.New(finding.Message)})
		finding.Path, finding.Offset, finding.Rows, finding.Message = at.Path, at.Offset, at.Rows, at.Message
	}}
	allText := f.anyBytes || utf8.Valid(c.data)
	for ; number < len(c.ends); number++ {
		row := c.data[c.start(number):c.ends[number]]
		var err error
		switch {
		case hasZeros && bytes.HasSuffix(row, zeros):
			err = table.Truncated.Errorf("the row ends in zeros, rather than in a line end")
		case hasZeros && bytes.Contains(row, zeros):
			err = &slip{bytes.Index(row, zeros), errors.New("a long run of zero bytes lies where text should be, and may have replaced several rows")}
		case !allText:
			err = checkText(row)
		}
		if err == nil {
			err = k.check(row)
		}
		if err != nil {
			o.Add(place(err))
		}
	}
	o.Findings = append(o.Findings, k.Findings...)
}

// leastCut is the least size at which a short last row is taken for a cut, rather than for typing by hand.
const leastCut = 4096

// newFieldCheck counts the fields of rows and, given a schema, sees what it makes of them.
func (f *file) newFieldCheck(d *delimited, odd *table.Oddities, prove bool) func([]byte) error {
	var header []byte
	if last := len(f.preamble) - 1; last >= 0 && f.preamble[last].name == "header" {
		sample, _, _ := f.look(f.firstRow()) // without it, a repeated header is just not noticed
		header = bytes.TrimSpace(sample[min(f.preamble[last].from, len(sample)):min(f.firstRow(), len(sample))])
	}
	var decode func([]byte, []*table.Vector) error
	schema, v := f.columns.schema(), new(table.Vector)
	if f.columns.fixed && d.serde != nil {
		watched := *d
		watched.serde = d.serde.Watched(odd.Note)
		decode = watched.newDecoder(schema.Children, &f.columns)
	}
	var fields []field
	return func(row []byte) error {
		ended := bytes.HasSuffix(row, []byte("\n")) || bytes.HasSuffix(row, []byte("\r"))
		if !prove && ended {
			return nil
		}
		count := bytes.Count(row, []byte{d.delimiter}) + 1
		if count != d.width || d.quote >= 0 && bytes.IndexByte(row, byte(d.quote)) >= 0 {
			fields = d.split(row, fields)
			count = len(fields)
		}
		switch {
		case count < d.width && !ended && !f.columns.fixed && f.source.Size() > leastCut:
			return table.Truncated.Mismatch("rows have %d fields, but the last has %d and no line end", d.width, count)
		case count != d.width:
			odd.Add(table.RaggedRows, nil, func() error {
				return table.RaggedRows.Mismatch("rows have %d fields, but this one has %d", d.width, count)
			})
		case len(header) > 0 && len(row) >= len(header) && len(row) <= len(header)+5 && bytes.Equal(bytes.TrimSpace(bytes.TrimPrefix(row, []byte(byteOrderMark))), header):
			odd.Add(table.Concatenated, nil, func() error { return errors.New("this row repeats the header, as if two files had been joined") })
		}
		if decode == nil {
			return nil
		}
		v.Prepare(schema)
		return decode(row, v.Children)
	}
}
