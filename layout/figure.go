package layout

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"strata/internal/source"
	"strata/internal/text"
)

// Figure is an explanation as data, so that one renderer serves the explorer and the commands.
type Figure struct {
	Title string
	// Sentences say what the node means, with this file's own numbers. `Backticks` mark names.
	Sentences []string
	Strips    []Strip
	Facts     []Fact
	// Listing is preformatted lines, such as laid-out JSON.
	Listing []string
}

// Fact is a labelled detail.
type Fact struct{ Label, Text string }

// Strip shows bytes as bits, grouped into labelled fields.
type Strip struct {
	// Label names the bytes, where there are several strips to tell apart.
	Label string
	Bytes []byte
	// LSB says that fields count from each byte's lowest bit. The strip is then drawn with its
	// last byte first, so that every field reads as an ordinary binary number.
	LSB    bool
	Fields []BitField
	// Rows name the lines of text under the bits.
	Rows []string
	// Excerpt says that fields far from the marked one may be left out where space is short.
	Excerpt bool
}

// Append adds the bytes and fields of another strip that has the same rows.
func (s *Strip) Append(more Strip) {
	s.Bytes, s.Fields = slices.Concat(s.Bytes, more.Bytes), append(s.Fields, more.Fields...)
}

// BitField is a group of bits in a Strip.
type BitField struct {
	Bits int
	// Lines has one text for each of the strip's rows.
	Lines  []string
	Marked bool
}

// Say adds a sentence.
func (f *Figure) Say(format string, args ...any) {
	f.Sentences = append(f.Sentences, fmt.Sprintf(format, args...))
}

// Fact adds a labelled detail.
func (f *Figure) Fact(label, format string, args ...any) {
	f.Facts = append(f.Facts, Fact{label, fmt.Sprintf(format, args...)})
}

// Draw adds a strip.
func (f *Figure) Draw(strip Strip) {
	if len(strip.Bytes) > 0 && len(strip.Fields) > 0 {
		f.Strips = append(f.Strips, strip)
	}
}

// Says makes a Node.Explain of one sentence.
func Says(format string, args ...any) func(*Figure) error {
	return func(f *Figure) error {
		f.Say(format, args...)
		return nil
	}
}

// Figure explains the node. Damage met on the way is told in it.
func (n *Node) Figure() (*Figure, error) {
	f := &Figure{Title: n.Title()}
	if n.Explain == nil {
		f.Say("%s: %s.", n.Extent(), n.Gist())
	} else if err := n.Explain(f); source.Transient(err) {
		return nil, err
	} else if err != nil {
		f.Say("This cannot be read: %v.", err)
	}
	return f, nil
}

// Field is a BitField with the texts below it.
func Field(bits int, lines ...string) BitField { return BitField{Bits: bits, Lines: lines} }

// Marked is a Field that stands out.
func Marked(bits int, lines ...string) BitField {
	return BitField{Bits: bits, Lines: lines, Marked: true}
}

// FieldStrip shows bytes in their stored order, with one line of text under each field.
func FieldStrip(bytes []byte, fields ...BitField) Strip {
	return Strip{Bytes: bytes, Fields: fields, Rows: []string{"means"}}
}

// LittleEndianStrip shows bytes as one little-endian number.
func LittleEndianStrip(bytes []byte, means string) Strip {
	return Strip{Bytes: bytes, LSB: true, Fields: []BitField{Marked(8*len(bytes), means)}, Rows: []string{"means"}}
}

// VarintStrip shows a base-128 varint: a continuation bit and seven bits of the number in each byte.
func VarintStrip(bytes []byte) Strip { return ShiftedVarintStrip(bytes, 0) }

// ShiftedVarintStrip shows a varint whose lowest bits are flags. They are its third field.
func ShiftedVarintStrip(bytes []byte, flags int) Strip {
	strip := FieldStrip(bytes)
	for i, b := range bytes {
		more := "end"
		if b >= 0x80 {
			more = "more"
		}
		strip.Fields = append(strip.Fields, Field(1, more))
		switch {
		case i > 0:
			strip.Fields = append(strip.Fields, Marked(7, fmt.Sprintf("+%d×2%s", b&0x7f, Superscript(7*i-flags))))
		case flags > 0:
			strip.Fields = append(strip.Fields, Marked(7-flags, strconv.Itoa(int(b&0x7f>>flags))), Field(flags, ""))
		default:
			strip.Fields = append(strip.Fields, Marked(7, strconv.Itoa(int(b&0x7f))))
		}
	}
	return strip
}

// Superscript spells an exponent.
func Superscript(n int) string {
	digits := []rune("⁰¹²³⁴⁵⁶⁷⁸⁹")
	if n < 10 {
		return string(digits[n])
	}
	return Superscript(n/10) + string(digits[n%10])
}

// PackedStrip shows up to eight of count bit-packed values of a width: the group that holds the
// marked one, or the first group if that is -1. lines gives the texts below a value.
func PackedStrip(data []byte, width, count, marked int, msb bool, rows []string, lines func(i int) []string) Strip {
	first := max(marked, 0) &^ 7
	last := min(first+8, count)
	if width == 0 || first >= last {
		return Strip{}
	}
	strip := Strip{Bytes: data[first*width/8 : (last*width+7)/8], LSB: !msb, Rows: rows, Excerpt: true}
	for i := first; i < last; i++ {
		texts := lines(i)
		for row := range texts {
			texts[row] = text.Brief(texts[row], max(width, 12))
		}
		strip.Fields = append(strip.Fields, BitField{Bits: width, Lines: texts, Marked: i == marked})
	}
	return strip
}

// LetterStrip shows bytes as the characters that they spell.
func LetterStrip(bytes []byte) Strip {
	strip := FieldStrip(bytes)
	for len(bytes) > 0 {
		_, size := utf8.DecodeRune(bytes)
		strip.Fields, bytes = append(strip.Fields, Field(8*size, string(bytes[:size]))), bytes[size:]
	}
	return strip
}

// Also adds to the node's explanation.
func (n *Node) Also(more func(*Figure) error) {
	first := n.Explain
	n.Explain = func(f *Figure) error {
		if first != nil {
			if err := first(f); err != nil {
				return err
			}
		}
		return more(f)
	}
}

// BriefValue cuts a value to a length that suits a sentence.
func BriefValue(value string) string { return text.Brief(value, 120) }

// Spaced turns a node's name into its label.
func Spaced(name string) string { return strings.ReplaceAll(name, "_", " ") }
