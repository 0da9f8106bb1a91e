package theme

import (
	"charm.land/lipgloss/v2"

	"strata/layout"
)

// Glyphs.
const (
	Open     = "▾"
	Closed   = "▸"
	Broken   = "✗"
	Sound    = "✓"
	Warned   = "!"
	Noted    = "i"
	Link     = "↗"
	Pointer  = "▲"
	Above    = "↑"
	Below    = "↓"
	Crumb    = " › "
	Dot      = " · "
	Ellipsis = "…"
	// ByteGap separates the bytes within a field of bits.
	ByteGap = "·"
	// Unprintable stands for a byte that is no letter.
	Unprintable = "·"
	Range       = "█"
	Skipped     = "░"
	Dotted      = "┄"
	FellBack    = "↘"
	Doubt       = "?"
	Divider     = "│"
	Rule        = "─"
	Branch      = "├─ "
	LastBranch  = "└─ "
	Trunk       = "│  "
)

// Border is the frame of a pane. The pane in focus has a heavier one where colour cannot say so.
func (t *Theme) Border(focused bool) lipgloss.Border {
	if focused && t.Text == "" {
		return lipgloss.ThickBorder()
	}
	return lipgloss.RoundedBorder()
}

// Block is the glyph for a class on the file map, so that the map reads without colour too.
func Block(class layout.Class) string {
	switch class {
	case layout.Metadata, layout.Framing:
		return "▒"
	case layout.Index:
		return "▓"
	case layout.Unused:
		return "░"
	case layout.Damaged:
		return Broken
	default:
		return "█"
	}
}

// Bar draws a share from 0 to 1 in at most width cells, to an eighth of a cell.
func Bar(share float64, width int) string {
	eighths := []rune(" ▏▎▍▌▋▊▉█")
	var bar []rune
	for left := int(min(share, 1)*float64(8*width) + 0.99); left > 0; left -= 8 {
		bar = append(bar, eighths[min(left, 8)])
	}
	return string(bar)
}
