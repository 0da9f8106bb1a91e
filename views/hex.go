package views

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"

	"strata/decoders/encodings"
	"strata/internal/table"
	"strata/layout"
	"strata/theme"
)

// HexStyle is how the hex pane sets its bytes.
type HexStyle struct {
	Binary bool
	// Letters shows the bytes as text too.
	Letters bool
	// Digits is the width of an offset, and Columns the bytes in a row.
	Digits, Columns int
}

// FitHex picks as many bytes for a row as fit a width, in a file of a size.
func FitHex(width int, fileSize int64, binary bool) HexStyle {
	style := HexStyle{Binary: binary, Digits: max(len(strconv.FormatInt(fileSize, 16)), 6)}
	for _, style.Columns = range []int{32, 24, 16, 8, 4, 2, 1} {
		// A narrow pane is better spent on a round number of bytes than on their letters.
		style.Letters = style.left(style.Columns)+1+style.Columns <= width
		if style.Letters || style.Columns <= 8 && style.left(style.Columns)-1 <= width {
			break
		}
	}
	return style
}

// left is where a row's nth byte starts. A wider space follows each eight.
func (s HexStyle) left(n int) int {
	if s.Binary {
		return s.Digits + Gutter + 9*n
	}
	return s.Digits + Gutter + 3*n + min(n, s.Columns-1)/8
}

// ByteAt returns which byte of a row lies under a screen column, among the digits or the letters.
func (s HexStyle) ByteAt(x int) int {
	if letters := s.left(s.Columns) + 1; x >= letters {
		return min(x-letters, s.Columns-1)
	}
	n := 0
	for n+1 < s.Columns && s.left(n+1) <= x {
		n++
	}
	return n
}

// Hex draws the bytes, each in its owner's colour, with the selection behind them.
func Hex(t *theme.Theme, w *HexWindow, style HexStyle, focused bool) (lines []Line) {
	first, end := w.Span.Offset(), w.Span.Offset()+w.Span.Length()
	for row := 0; row < len(w.Data); row += style.Columns {
		line, letters := Ink(t.Faint, fmt.Sprintf("%0*x", style.Digits, w.Top+int64(row))), Line{}
		for i := row; i < min(row+style.Columns, len(w.Data)); i++ {
			offset, owner := w.Top+int64(i), w.Owners[i]
			ink, behind, between := t.Owner(owner.Class, owner.Column, owner.Position), theme.Ink(""), theme.Ink("")
			if offset >= first && offset < end {
				// A long selection gets the quieter background, which leaves its owners' shades to be seen.
				if behind = t.Selected; end-first <= int64(style.Columns) {
					ink, behind = t.Owner(owner.Class, owner.Column, 0), t.Cursor
				}
				if offset > first && i > row {
					between = behind
				}
			}
			if focused && offset == w.Cursor {
				ink, behind = "", t.Caret
			}
			line = line.Add(between, "   "[:style.left(i-row)-line.Width()])
			if style.Binary {
				line = addBits(line, w.Data[i], offset, w.Span, ink, behind)
			} else {
				line = line.Add(ink+behind, fmt.Sprintf("%02x", w.Data[i]))
			}
			letter := Letters(w.Data[i : i+1])
			if letter == theme.Unprintable && behind == "" {
				ink = t.Faint
			}
			letters = letters.Add(ink+behind, letter)
		}
		if style.Letters {
			line = line.Pad(style.left(style.Columns) + 1).Join(letters)
		}
		lines = append(lines, line)
	}
	return lines
}

// addBits draws a byte in binary, marking just the bits that are selected.
func addBits(line Line, b byte, offset int64, selected layout.Span, ink, behind theme.Ink) Line {
	for place := range 8 {
		if selected.Touches(offset, place) {
			line = line.Add(ink+behind, strconv.Itoa(int(b>>(7-place)&1)))
		} else {
			line = line.Add(ink, strconv.Itoa(int(b>>(7-place)&1)))
		}
	}
	return line
}

// Inspect reads some bytes in every common way.
func Inspect(data []byte) *layout.Figure {
	f := &layout.Figure{Title: "inspector"}
	for _, size := range []int{1, 2, 4, 8} {
		if size > len(data) {
			break
		}
		both := func(spell func(uint64) string) string {
			little, big := spell(encodings.Packed(data, 8*size, 0, false)), spell(encodings.Packed(data, 8*size, 0, true))
			if size == 1 {
				return little
			}
			return "`LE` " + little + "  `BE` " + big
		}
		f.Fact(fmt.Sprint("int", 8*size), "%s", both(func(u uint64) string {
			if signed := int64(u<<(64-8*size)) >> (64 - 8*size); signed < 0 {
				return fmt.Sprintf("%d (%d)", signed, u)
			}
			return strconv.FormatUint(u, 10)
		}))
		if size >= 4 {
			f.Fact(fmt.Sprint("float", 8*size), "%s", both(func(u uint64) string {
				if size == 4 {
					return fmt.Sprint(math.Float32frombits(uint32(u)))
				}
				return fmt.Sprint(math.Float64frombits(u))
			}))
		}
	}
	if number, size := binary.Uvarint(data); size > 0 {
		f.Fact("varint", "%d  `zigzag` %d  `bytes` %d", number, encodings.Unzigzag(number), size)
	}
	f.Fact("text", "%s", table.Quote(string(data)))
	return f
}
