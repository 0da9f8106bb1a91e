// Package theme holds every colour, glyph and border.
package theme

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"

	"strata/layout"
)

// Ink is the escape sequence that starts a style. Inks add up: the later one wins where they differ.
// Styling runs of cells this way is many times faster than rendering a Lip Gloss style for each.
type Ink string

const reset = "\x1b[m"

// Paint styles text.
func (i Ink) Paint(text string) string {
	if i == "" || text == "" {
		return text
	}
	return string(i) + text + reset
}

func ink(style lipgloss.Style) Ink {
	start, _, _ := strings.Cut(style.Render("\x00"), "\x00")
	return Ink(start)
}

func foreground(c color.Color) Ink { return ink(lipgloss.NewStyle().Foreground(c)) }
func background(c color.Color) Ink { return ink(lipgloss.NewStyle().Background(c)) }

// Theme is a set of inks, named by role. Its zero value is plain text.
type Theme struct {
	Text, Muted, Faint, Strong Ink
	// Accent marks focus and keys, Name the names in a sentence, and Mark the bits in question.
	Accent, Name, Mark, Error Ink
	// Good is for what has been found sound.
	Good Ink
	// Cursor is the selected line or byte of the pane in focus, and Selected its echo elsewhere.
	Cursor, Selected Ink
	// Caret is the one byte or cell that keys act on, and Badge the current tab.
	Caret, Badge Ink
	// Heading lies behind the first row of a table.
	Heading Ink
	// Null is for a missing value.
	Null Ink

	// Each owner has two shades, so that neighbours stand apart.
	columns [][2]Ink
	classes [layout.Damaged + 1][2]Ink
}

type palette struct {
	text, muted, faint, accent, name, mark, danger, good string
	cursor, selected, heading, onAccent                  string
	metadata, index, levels                              string
	// columns are told apart by lightness and along blue-orange, which colour-blind readers keep.
	columns []string
	shade   func(color.Color) color.Color
}

// Dark is for terminals with a dark background.
func Dark() *Theme {
	return palette{
		text: "#d5d9e4", muted: "#939bb0", faint: "#626b84", accent: "#7db4ff", name: "#8fd7e8", mark: "#ffd866", danger: "#ff7b72", good: "#55cfa8",
		cursor: "#2d4a78", selected: "#343a4d", heading: "#232735", onAccent: "#14161d",
		metadata: "#b9a3f0", index: "#d9a6c8", levels: "#c9cedb",
		columns: []string{"#62b0f5", "#f0a355", "#55cfa8", "#eddc73", "#f090a8", "#a0e0f5", "#b5cc66", "#d8b596", "#8794f7", "#f07f5f", "#3fb4c4", "#f5d0e0"},
		shade:   func(c color.Color) color.Color { return lipgloss.Darken(c, 0.24) },
	}.theme()
}

// Light is for terminals with a light background.
func Light() *Theme {
	return palette{
		text: "#262a35", muted: "#5c6478", faint: "#a3a9b8", accent: "#1a5fc4", name: "#00687f", mark: "#a34a00", danger: "#c4262e", good: "#00866a",
		cursor: "#c6dbfa", selected: "#e1e4ec", heading: "#eceef4", onAccent: "#ffffff",
		metadata: "#7450c8", index: "#a8447f", levels: "#4a5163",
		columns: []string{"#1570bf", "#bd6200", "#00866a", "#8c7a00", "#c44569", "#2790a8", "#5f8000", "#96643c", "#4548c9", "#c2410c", "#0b6570", "#8f3b62"},
		shade:   func(c color.Color) color.Color { return lipgloss.Darken(c, 0.35) },
	}.theme()
}

// Basic uses the terminal's own sixteen colours, so commands look right on any background without
// waiting to ask for it.
func Basic() *Theme {
	t := palette{
		accent: "4", name: "6", mark: "3", danger: "1", good: "2", metadata: "5", index: "5", columns: []string{"4", "3", "2", "6"},
		shade: func(c color.Color) color.Color { return c },
	}.theme()
	t.Muted, t.Faint, t.Null = faint, faint, faint+italic
	t.classes[layout.Framing], t.classes[layout.Unused] = [2]Ink{faint, faint}, [2]Ink{faint, faint}
	return t
}

const bold, faint, italic, underline, reverse Ink = "\x1b[1m", "\x1b[2m", "\x1b[3m", "\x1b[4m", "\x1b[7m"

// NoColor says everything with weight, underlining and reversal.
func NoColor() *Theme {
	t := &Theme{
		Muted: faint, Faint: faint, Strong: bold, Accent: bold, Name: bold, Mark: bold + underline, Error: bold, Good: bold,
		Cursor: reverse, Selected: bold + underline, Caret: underline + reverse + bold, Badge: reverse, Heading: underline, Null: faint + italic, columns: [][2]Ink{{"", faint}},
	}
	for class := range t.classes {
		t.classes[class] = t.columns[0]
	}
	return t
}

func (p palette) theme() *Theme {
	fg := func(hex string) Ink { return foreground(lipgloss.Color(hex)) }
	shades := func(hex string) [2]Ink { return [2]Ink{fg(hex), foreground(p.shade(lipgloss.Color(hex)))} }
	t := &Theme{
		Text: fg(p.text), Muted: fg(p.muted), Faint: fg(p.faint), Strong: fg(p.text) + bold,
		Accent: fg(p.accent), Name: fg(p.name), Mark: fg(p.mark) + bold, Error: fg(p.danger), Good: fg(p.good),
		Cursor: background(lipgloss.Color(p.cursor)) + bold, Selected: background(lipgloss.Color(p.selected)),
		Caret:   background(lipgloss.Color(p.mark)) + fg(p.onAccent) + bold,
		Null:    fg(p.muted) + italic,
		Heading: background(lipgloss.Color(p.heading)),
		Badge:   background(lipgloss.Color(p.accent)) + fg(p.onAccent) + bold,
	}
	for _, hex := range p.columns {
		t.columns = append(t.columns, shades(hex))
	}
	t.classes = [...][2]Ink{
		layout.Mixed: shades(p.text), layout.Metadata: shades(p.metadata), layout.Framing: {t.Muted, t.Muted},
		layout.Data: shades(p.text), layout.Dictionary: shades(p.text), layout.Levels: shades(p.levels),
		layout.Index: shades(p.index), layout.Unused: {t.Faint, t.Faint}, layout.Damaged: {t.Error, t.Error},
	}
	return t
}

// Column is a column's colour, which it keeps everywhere.
func (t *Theme) Column(number int) Ink {
	return t.Owner(layout.Data, &layout.Column{Number: number}, 0)
}

// Owner is the ink for bytes of a class and column. Odd positions get the second shade.
func (t *Theme) Owner(class layout.Class, column *layout.Column, position int) Ink {
	if column != nil && len(t.columns) > 0 && (class == layout.Data || class == layout.Dictionary) {
		return t.columns[column.Number%len(t.columns)][position&1]
	}
	return t.classes[class][position&1]
}

// Node is the ink for a node's name.
func (t *Theme) Node(n *layout.Node) Ink { return t.Owner(n.Class, n.Column, 0) }
