package views

import (
	"strings"

	"strata/internal/analysis"
	"strata/internal/table"
	"strata/internal/text"
	"strata/theme"
)

// Cell draws a value. Text that could pass for a null, or for nothing, is put in quotes.
func Cell(t *theme.Theme, cell analysis.Cell) Line {
	switch {
	case cell.Null:
		return Ink(t.Null, "null")
	case cell.Text == "" || cell.Text == "null" || strings.TrimSpace(cell.Text) != cell.Text:
		return Ink(t.Muted, `"`).Add(t.Text, cell.Text).Add(t.Muted, `"`)
	}
	return Ink(t.Text, cell.Text)
}

// Letters shows bytes as ASCII, with a dot for each that is not printable.
func Letters(data []byte) string {
	var out strings.Builder
	for _, b := range data {
		if b < ' ' || b > '~' {
			out.WriteString(theme.Unprintable)
		} else {
			out.WriteByte(b)
		}
	}
	return out.String()
}

// Known draws a count, which is unknown if negative.
func Known(t *theme.Theme, count int64) Line {
	switch {
	case count < 0:
		return Ink(t.Faint, theme.Doubt)
	case count == 0:
		return Ink(t.Faint, "0")
	}
	return Ink(t.Text, text.Number(count))
}

// MayCut reports whether a field's values may be cut short. Part of a number or a date would pass for another one.
func MayCut(field *table.Field) bool {
	shown := field.Shown()
	return shown.Kind == table.String || shown.Kind == table.Binary || shown.Kind == table.JSON || shown.Nested()
}
