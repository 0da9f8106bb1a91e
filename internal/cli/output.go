package cli

import (
	"bufio"
	"os"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/term"

	"strata/internal/table"
	"strata/layout"
	"strata/theme"
	"strata/views"
)

// output is standard output: coloured and fitted on a terminal, plain and unlimited elsewhere.
// A failed write is remembered, and reported by Flush.
type output struct {
	*bufio.Writer
	terminal bool
	// width is 0 where there is no limit.
	width int
	theme *theme.Theme
}

func newOutput(file *os.File) *output {
	out := &output{Writer: bufio.NewWriterSize(file, 64<<10), terminal: term.IsTerminal(file.Fd()), theme: &theme.Theme{}}
	if out.terminal {
		out.width, _, _ = term.GetSize(file.Fd())
		if os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
			out.theme = theme.Basic()
		}
	}
	return out
}

// text prints a line that is already safe. It returns an error only so that long loops can stop.
func (o *output) text(line string) error {
	_, _ = o.WriteString(line)
	return o.WriteByte('\n')
}

func (o *output) lines(lines ...views.Line) (err error) {
	for _, line := range lines {
		if o.width > 0 {
			line = line.Cut(o.width)
		}
		err = o.text(strings.TrimRight(line.String(), " "))
	}
	return err
}

func (o *output) indented(indent int, lines []views.Line) []views.Line {
	for i, line := range lines {
		lines[i] = views.Line{}.Space(indent).Join(line)
	}
	return lines
}

// room is the width that is left after an indent.
func (o *output) room(indent int) int {
	if o.width == 0 {
		return 0
	}
	return max(o.width-indent, 1)
}

// object is a JSON object under construction. Its keys keep their order, and its strings are
// spelled like values, so they are safe on a terminal and lose no byte.
type object []byte

func (o object) raw(key, value string) object {
	if len(o) > 0 {
		o = append(o, ',')
	}
	return append(append(append(append(o, '"'), key...), `":`...), value...)
}

func (o object) text(key, value string) object { return o.raw(key, table.Quote(value)) }

func (o object) int(key string, n int64) object { return o.raw(key, strconv.FormatInt(n, 10)) }

// given is text, but leaves an empty value out.
func (o object) given(key, value string) object {
	if value == "" {
		return o
	}
	return o.text(key, value)
}

// known is int, but null for a negative number.
func (o object) known(key string, n int64) object {
	if n < 0 {
		return o.raw(key, "null")
	}
	return o.int(key, n)
}

func (o object) String() string { return "{" + string(o) + "}" }

func array[T any](items []T, spell func(T) string) string {
	spelled := make([]string, len(items))
	for i, item := range items {
		spelled[i] = spell(item)
	}
	return "[" + strings.Join(spelled, ",") + "]"
}

// span adds the keys that say where a node is.
func (o object) span(n *layout.Node, path string) object {
	s := n.Span
	o = o.text("path", path).text("kind", n.Kind).text("name", n.Name).text("space", s.Space.Path()).int("offset", s.Offset()).int("length", s.Length())
	if !s.Aligned() {
		order := "lsb"
		if s.MSB {
			order = "msb"
		}
		o = o.int("bit", s.Start&7).int("bits", s.Bits()).text("bit_order", order)
	}
	return o
}

// node adds all of a node's keys.
func (o object) node(n *layout.Node, path string) object {
	o = o.span(n, path)
	if n.Opens != nil {
		o = o.known("decoded_length", n.Opens.Declared)
	}
	if n.Value != "" {
		o = o.raw("value", n.Value)
	}
	if n.Summary != "" {
		o = o.text("summary", n.Summary)
	}
	return o
}

func nodeJSON(n *layout.Node) string { return object{}.node(n, n.Path()).String() }
