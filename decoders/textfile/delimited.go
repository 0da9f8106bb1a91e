package textfile

import (
	"bytes"
	"io"
	"slices"

	"strata/decoders/encodings"
	"strata/decoders/hive"
	"strata/decoders/record"
	"strata/internal/table"
	"strata/layout"
)

// delimited is CSV and Hive's text.
type delimited struct {
	delimiter byte
	// quote and escape are -1 if there is none.
	quote, escape int
	// blankIsRow is set for Hive's text, and where there is one column.
	blankIsRow bool
	// spaced says that a space follows each delimiter, and is no part of the next field.
	spaced bool
	// serde reads the fields, or is nil if they are just strings.
	serde *hive.SerDe
	// width is the number of fields that a row has even if its text ends early.
	width int
	// quotesLines says that a line end was seen within quotes.
	quotesLines bool
}

// A row has at most this many fields.
const mostFields = 100_000

// field is where a field lies in its row. A quoted one's positions include the quotes.
type field struct {
	from, to int
	quoting
}

// quoting says whether a field is in quotes, and whether it has doubled ones inside.
type quoting struct{ quoted, doubled bool }

// lineEnd returns the position of the first line end from at on, or len(data).
func lineEnd(data []byte, at int) int {
	// Searching a stretch at a time keeps this short where lines end in CR alone.
	const stretch = 512
	for ; at < len(data); at += stretch {
		line := data[at:min(at+stretch, len(data))]
		end := bytes.IndexByte(line, '\n')
		if end >= 0 {
			line = line[:end]
		}
		if cr := bytes.IndexByte(line, '\r'); cr >= 0 {
			return at + cr
		} else if end >= 0 {
			return at + end
		}
	}
	return len(data)
}

func isLineEnd(b byte) bool { return b == '\n' || b == '\r' }

// skipBlank passes lines that have nothing but spaces.
func (d *delimited) skipBlank(data []byte) (start int) {
	for at := 0; !d.blankIsRow && at < len(data) && (isLineEnd(data[at]) || data[at] == ' ' && d.delimiter != ' '); at++ {
		if isLineEnd(data[at]) {
			start = at + 1
		}
	}
	return start
}

func (d *delimited) cut(data []byte, _, atEnd bool) (int, error) {
	start := d.skipBlank(data)
	// DOS ends a file with ^Z.
	if atEnd && (start == len(data) || string(data[start:]) == "\x1a") {
		return 0, io.EOF
	}
	end, err := d.rowEnd(data, start, atEnd)
	switch {
	case err != nil:
		return 0, err
	case !atEnd && (end == len(data) || end == len(data)-1 && data[end] == '\r'):
		return 0, errMore
	case end-start >= mostFields && bytes.Count(data[start:end], []byte{d.delimiter}) >= mostFields && len(d.split(data[:end], nil)) > mostFields:
		return 0, slipf(start, "this row passes the limit of 100,000 fields")
	case end+1 < len(data) && data[end] == '\r' && data[end+1] == '\n':
		return end + 2, nil
	}
	return min(end+1, len(data)), nil
}

// suitsKernel says that quotes are all there is to allow for.
func (d *delimited) suitsKernel() bool {
	return hasKernel && d.escape < 0 && !d.spaced && int(d.delimiter) != d.quote && !isLineEnd(d.delimiter) && !isLineEnd(byte(d.quote))
}

// rowEnd returns the position of the first line end that is not within quotes, or len(data).
func (d *delimited) rowEnd(data []byte, start int, atEnd bool) (end int, err error) {
	if d.suitsKernel() {
		if end, _, _ = rowKernel(data, start, d.delimiter, d.quote, nil); end >= 0 {
			return end, nil
		}
	}
	end = lineEnd(data, start)
	// Only quotes can move the end, so this goes from one to the next rather than through the fields.
	for at := start; d.quote >= 0; {
		if at = hive.FindSeparator(data[:end], at, byte(d.quote), d.escape); at == end {
			break
		}
		if !d.startsField(data[start:at]) {
			at++
		} else if at, _, err = d.closeQuote(data, at, end, atEnd); err != nil {
			return 0, err
		} else if at > end {
			end = lineEnd(data, at)
		}
	}
	return end, nil
}

// startsField reports whether a field starts after the first part of a row.
func (d *delimited) startsField(before []byte) bool {
	if last := len(before) - 1; d.spaced && last > 0 && before[last] == ' ' {
		before = before[:last]
	}
	if len(before) == 0 {
		return true
	}
	last := len(before) - 1
	escapes := 0
	for escapes < last && int(before[last-1-escapes]) == d.escape {
		escapes++
	}
	return before[last] == d.delimiter && escapes%2 == 0
}

// closeQuote returns the position after the quote that closes a field. If other text follows on the
// same line, as in `"Big" Ben`, the quotes are just text.
func (d *delimited) closeQuote(data []byte, open, end int, atEnd bool) (after int, q quoting, err error) {
	quote := byte(d.quote)
	for after = open + 1; ; after++ {
		if after = hive.FindSeparator(data, after, quote, d.escape) + 1; !atEnd && after >= len(data) {
			return 0, q, errMore
		}
		switch found := after <= len(data); {
		case found && (after == len(data) || data[after] == d.delimiter || isLineEnd(data[after])):
			return after, quoting{true, q.doubled}, nil
		case found && data[after] == quote:
			q.doubled = true
		case found && after <= end:
			return after, quoting{}, nil
		default:
			return 0, q, slipf(open, "this quote is never closed; if quotes are just text in this file, add --quote none")
		}
	}
}

// split lists the fields of a row that has been cut.
func (d *delimited) split(row []byte, fields []field) []field {
	at, end := d.skipBlank(row), len(row)
	for _, b := range []byte("\n\r") {
		if end > at && row[end-1] == b {
			end--
		}
	}
	if d.suitsKernel() && cap(fields) > 0 {
		if found, count, doubled := rowKernel(row, at, d.delimiter, d.quote, fields); found == end && count <= mostFields {
			for i := 0; doubled && i < count; i++ {
				f := &fields[:count][i]
				f.doubled = f.quoted && bytes.IndexByte(row[f.from+1:f.to-1], byte(d.quote)) >= 0
			}
			return fields[:count]
		}
	}
	for fields, row = fields[:0], row[:end]; ; {
		f := field{from: at}
		if at < end && int(row[at]) == d.quote {
			if after, q, err := d.closeQuote(row, at, end, true); err == nil {
				at, f.quoting = after, q
			}
		}
		if f.to = at; !f.quoted {
			f.to = hive.FindSeparator(row, at, d.delimiter, d.escape)
		}
		if fields, at = append(fields, f), f.to+1; f.to == end || len(fields) > mostFields {
			return fields
		}
		if d.spaced && at < end && row[at] == ' ' {
			at++
		}
	}
}

// text is a field without its quotes.
func (d *delimited) text(row []byte, f field) []byte {
	if !f.quoted {
		return row[f.from:f.to]
	}
	inside, quote := row[f.from+1:f.to-1], byte(d.quote)
	if !f.doubled && d.escape < 0 {
		return inside
	}
	return bytes.ReplaceAll(inside, []byte{quote, quote}, []byte{quote})
}

func (d *delimited) survey(row []byte, columns *columnSet) {
	if bytes.Count(row, []byte{d.delimiter}) < d.width {
		return
	}
	columns.widen(len(d.split(row, nil)))
}

func (d *delimited) add(of *table.Field, text []byte, v *table.Vector, r *record.Recorder) {
	if d.serde != nil {
		_ = d.serde.Cell(of, text, v, r) // text never fails: what does not parse is null
		return
	}
	v.AddSlot()
	if v.Bytes.AddPadded(text); r != nil {
		r.Note(record.Note{Name: "text", To: len(text), Term: "csv", Draw: record.Letters})
	}
}

func (d *delimited) newDecoder(wanted []*table.Field, columns *columnSet) rowDecoder {
	if isWhole(wanted) {
		return wholeDecoder(d.newSpeller(columns))
	}
	schema, places, whole := columns.schema(), make([]int, len(wanted)), make([]table.Vector, len(wanted))
	isNarrowed := make([]bool, len(wanted))
	for i, of := range wanted {
		places[i] = schema.ChildIndex(of.ID)
		isNarrowed[i] = !slices.Equal(schema.Children[places[i]].Children, of.Children)
	}
	var fields []field
	return func(row []byte, vectors []*table.Vector) error {
		fields = d.split(row, fields)
		for i, place := range places {
			// A field that was narrowed is read whole, and the vector is a view of that.
			of, v, narrowed := schema.Children[place], vectors[i], isNarrowed[i]
			if narrowed {
				if v = &whole[i]; vectors[i].Len == 0 {
					v.Prepare(of)
				}
			}
			if place < len(fields) {
				d.add(of, d.text(row, fields[place]), v, nil)
			} else {
				v.AddNull()
			}
			if narrowed {
				vectors[i] = v.Project(of, wanted[i])
			}
		}
		return nil
	}
}

// newSpeller spells rows as JSON, taking a row's fields for the values of one vector. A row that is too long has keys that the others lack.
func (d *delimited) newSpeller(columns *columnSet) func(out, row []byte) ([]byte, error) {
	var fields []field
	var cells table.Vector
	var keys table.Members
	plain, known := &table.Field{Kind: table.String}, -1
	speller := table.NewSpeller(plain, table.Style{})
	return func(out, row []byte) ([]byte, error) {
		if fields = d.split(row, fields); max(len(fields), d.width) > known {
			d.survey(row, columns)
			schema := columns.schema()
			keys, known = table.NewMembers(schema.Children), len(schema.Children)
		}
		cells.Reset()
		cells.Bytes.Data = append(cells.Bytes.Data, row...)
		for _, f := range fields {
			if text := d.text(row, f); d.serde == nil && (!f.quoted || len(text) == f.to-f.from-2) {
				from := f.from + (f.to-f.from-len(text))/2
				cells.Len, cells.Bytes.Refs = cells.Len+1, append(cells.Bytes.Refs, encodings.Ref{Start: uint32(from), Length: uint32(len(text))})
			} else {
				d.add(plain, text, &cells, nil)
			}
		}
		for cells.Len < d.width {
			cells.AddNull()
		}
		cells.Bytes.Data = slices.Grow(cells.Bytes.Data, table.ReadPast)
		speller.Start(&cells)
		return keys.AppendObject(out, speller.Next(cells.Len)), nil
	}
}

func (d *delimited) describe(n *layout.Node, columns *columnSet) error {
	data, err := n.Span.Load()
	if err != nil {
		return err
	}
	known, shown := columns.all()
	fields := d.split(data.Data, nil)
	schema := &table.Field{Kind: table.Struct, Children: known[:min(max(len(fields), d.width), len(known))]}
	return record.Describe(n, schema, shown, func(row []byte, v *table.Vector, r *record.Recorder) error {
		v.AddSlot()
		d.record(row, fields, schema, v, r)
		return nil
	})
}

func (d *delimited) record(row []byte, fields []field, schema *table.Field, v *table.Vector, r *record.Recorder) {
	term, end := "csv", fields[len(fields)-1].to
	if d.quote < 0 {
		term = "hive text"
	}
	note := func(name string, from, to int, says string) {
		if from < to {
			r.Note(record.Note{Name: name, From: from, To: to, Value: table.Quote(string(row[from:to])), Term: term, Says: says, Draw: record.Letters})
		}
	}
	note("blank", 0, fields[0].from, "Blank lines are not rows.")
	for i, of := range schema.Children {
		if i >= len(fields) {
			r.Begin(of.Name, of, -1, v.Children[i], end)
			v.Children[i].AddNull()
			r.Remark("It is null because the line ends after %d of the %d fields.", len(fields), len(schema.Children))
			r.End(end)
			continue
		}
		f, text := fields[i], d.text(row, fields[i])
		from, to := f.from, f.to
		if r.Begin(of.Name, of, -1, v.Children[i], f.from); f.quoted {
			from, to = from+1, to-1
		}
		note("open_quote", f.from, from, "Within quotes, delimiters and line ends are text.")
		if len(text) == to-from {
			r.Shift(from)
			d.add(of, text, v.Children[i], r)
			r.Shift(-from)
		} else {
			if d.add(of, text, v.Children[i], nil); v.Children[i].IsNull(0) {
				r.Remark("It is null because %s does not parse as %s.", layout.BriefValue(table.Quote(string(text))), of.TypeName())
			}
			r.Note(record.Note{Name: "text", From: from, To: to, Term: term, Draw: record.Letters, Says: "Each doubled quote stands for one."})
		}
		note("close_quote", to, f.to, "This quote is not doubled, so it ends the field.")
		if r.End(f.to); f.to < end {
			note("after_"+of.Name, f.to, fields[i+1].from, "The delimiter ends the field before it.")
		}
	}
	if len(fields) > len(schema.Children) {
		note("extra", fields[len(schema.Children)].from, end, "The line has more fields than the schema, and these are ignored, as in Hive.")
	}
	note("line_end", end, len(row), "LF, CRLF or CR ends the row.")
}
