package analysis

import (
	"bytes"
	"strings"

	"strata/decoders/encodings"
	"strata/internal/table"
	"strata/internal/text"
)

func (e Export) csvJoiner(columns int) *table.Joiner {
	glue := make([]string, columns+1)
	for i := 1; i < columns; i++ {
		glue[i] = ","
	}
	if glue[columns] = "\n"; e.Format == Excel {
		glue[columns] = "\r\n"
	}
	return table.NewJoiner(glue)
}

func (e Export) csvHeader(fields []*table.Field, joiner *table.Joiner) []byte {
	var out encodings.Strings
	if e.Format == Excel {
		out.Data = []byte("\ufeff")
	}
	names := make([]encodings.Strings, len(fields))
	for i, field := range fields {
		names[i].Data = e.appendField(nil, []byte(field.Name), true)
		names[i].Close(0)
		table.AddSlack(&names[i])
	}
	joiner.Join(&out, names, 1)
	return out.Data
}

// quoteColumns replaces the columns whose text CSV cannot hold as it is.
func (e *exporter) quoteColumns(cells []encodings.Strings) {
	if e.quoted == nil {
		e.quoted = make([]encodings.Strings, len(cells))
	}
	for i := range cells {
		field := e.fields[i].Shown()
		isText := field.Kind == table.String || field.Kind == table.Binary || field.Kind == table.Interval || field.Kind == table.JSON || field.Nested()
		// A row of one null would be a blank line, which readers drop.
		alone := len(cells) == 1
		out := &e.quoted[i]
		if !alone && e.Format != Excel && !isText {
			continue
		} else if !alone && e.Format != Excel && !e.Printable {
			table.QuoteFields(out, &cells[i])
			cells[i] = *out
			continue
		}
		out.Reset()
		for row, ref := range cells[i].Refs {
			start, value := len(out.Data), cells[i].At(row)
			if !table.IsNull(ref) || alone {
				// Of numbers, only -Infinity ends in a letter and could be taken for a formula.
				out.Data = e.appendField(out.Data, value, !field.Numeric() || bytes.HasSuffix(value, []byte("y")))
			}
			out.Close(start)
		}
		table.AddSlack(out)
		cells[i] = *out
	}
}

func (e Export) appendField(out, value []byte, isText bool) []byte {
	if e.Printable {
		value = []byte(text.Safe(string(value)))
	}
	if e.Format == Excel && isText && StartsFormula(string(value)) {
		value = append([]byte{'\''}, value...)
	}
	// Spreadsheets in some locales split at semicolons, where a formula could then start.
	return table.AppendField(out, value, e.Format == Excel && bytes.ContainsAny(value, ";\t"))
}

// StartsFormula reports whether a spreadsheet might evaluate a cell that holds this text.
func StartsFormula(cell string) bool {
	return strings.IndexAny(cell, "\t\r\n") == 0 || strings.IndexAny(strings.TrimSpace(cell), "=+-@＝＋－＠") == 0
}
