package views

import (
	"strings"

	"strata/internal/analysis"
	"strata/theme"
)

// Cell draws a value. Text that could pass for a null, or for nothing, is put in quotes.
func Cell(t *theme.Theme, cell analysis.Cell) Line {
	switch {
	case cell.Null:
		return Ink(t.Faint, "null")
	case cell.Text == "" || cell.Text == "null" || strings.TrimSpace(cell.Text) != cell.Text:
		return Ink(t.Faint, `"`).Add(t.Text, cell.Text).Add(t.Faint, `"`)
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
