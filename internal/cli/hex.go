package cli

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
	"strata/theme"
	"strata/views"
)

// terminalBytes is how much hex goes to a terminal, unless --length asks for more.
const terminalBytes = 1024

func (a *app) hexCommand() *cobra.Command {
	var raw, decoded bool
	cmd := &cobra.Command{
		Use:   "hex FILE [PATH]",
		Short: "Print bytes, each with its meaning",
		Long: `Prints the bytes of the node at PATH, or of the file, beside the name and meaning of what owns them.
--offset and --length pick a part, counting from the start of that node.`,
		Example: `  strata hex orders.parquet /row_group_0/status/page_0/header
  strata hex orders.parquet /row_group_0/status/page_0 --decoded
  strata hex orders.parquet --offset 0x100 --length 64
  strata hex orders.parquet /footer --raw > footer.bin`,
		Args: takesFile(1),
	}
	offset, length := countFlag(cmd, "offset", "the first byte"), countFlag(cmd, "length", "how many bytes")
	cmd.Flags().BoolVar(&raw, "raw", false, "write the bytes themselves")
	cmd.Flags().BoolVar(&decoded, "decoded", false, "take the bytes after decompression")
	cmd.RunE = a.withFile(func(_ *cobra.Command, file table.File, args []string) error {
		if raw && (a.out.terminal || a.json) {
			return usagef("--raw writes binary data: send it to a file or a pipe, without --json")
		}
		n, err := resolve(file, args)
		if err != nil {
			return err
		}
		span := n.Span
		if decoded {
			if n, span, err = decodedSpan(n); err != nil {
				return err
			}
		}
		if offset.n >= max(span.Length(), 1) {
			return usagef("no offset %d: %s has %s", offset.n, layout.PrintablePath(n.Path()), text.Count(span.Length(), "byte"))
		}
		whole := span
		if offset.n > 0 {
			span.Start = 8 * (span.Offset() + offset.n)
		}
		if most := length.n; most >= 0 || a.out.terminal {
			if most < 0 {
				most = terminalBytes
			}
			span.End = min(span.End, 8*(span.Offset()+min(most, span.Length())))
		}
		if raw {
			return a.writeRaw(span)
		}
		if len(args) > 0 && !a.json && offset.n < 0 {
			if err := a.printFigure(n); err != nil {
				return err
			}
		}
		return a.dump(n, span, length.n < 0 && span.End < whole.End)
	})
	return cmd
}

// decodedSpan finds a node's bytes after decompression, which for a page are those of its body.
func decodedSpan(n *layout.Node) (*layout.Node, layout.Span, error) {
	body, err := n.Compressed()
	if err != nil {
		return nil, layout.Span{}, err
	}
	if body == nil && n.Class == layout.Mixed {
		return nil, layout.Span{}, usagef("--decoded needs the PATH of something that is compressed in one piece, such as a page")
	}
	n = cmp.Or(body, n)
	span, err := n.ContentSpan()
	if err != nil && !source.Transient(err) {
		err = &layout.Fault{Path: n.Path(), Offset: n.Stored().Span.Offset(), Err: err}
	}
	return n, span, err
}

func (a *app) writeRaw(span layout.Span) error {
	return span.EachBlock(func(_ int64, data []byte) error {
		_, err := a.out.Write(data)
		return err
	})
}

func (a *app) printFigure(n *layout.Node) error {
	figure, err := n.Figure()
	if err != nil {
		return err
	}
	figure.Listing = nil
	return a.out.lines(append(views.Figure(a.out.theme, figure, a.out.width), views.Line{})...)
}

// dump prints the leaves that lie in a span, which is within top.
func (a *app) dump(top *layout.Node, span layout.Span, cutShort bool) (err error) {
	var damage damageSeen
	d := dumper{app: a, top: top, perLine: 16, digits: max(len(fmt.Sprintf("%x", span.End/8)), 4)}
	if a.out.width > 0 && a.out.width < 110 {
		d.perLine = 8
	}
	leaf := top
	for bit := span.Start; bit < span.End; bit = leaf.Span.End {
		if leaf, err = leaf.Owner(span.Space, bit); err != nil {
			return err
		}
		damage.note(leaf)
		part := leaf.Span
		part.Start, part.End = max(part.Start, span.Start), min(part.End, span.End)
		if err := d.print(leaf, part); err != nil {
			return err
		}
	}
	if cutShort {
		err = a.out.lines(views.Ink(a.out.theme.Muted, "… and more: --length, or a pipe, shows it"))
	}
	return cmp.Or(err, damage.err())
}

type dumper struct {
	*app
	top             *layout.Node
	perLine, digits int
}

func (d *dumper) print(leaf *layout.Node, part layout.Span) error {
	if d.json {
		data, err := part.Load()
		if err != nil {
			return err
		}
		return d.out.text(object{}.node(leaf, leaf.Path()).int("hex_offset", part.Offset()).text("hex", hex.EncodeToString(data.Data)).String())
	}
	t, bytesWidth := d.out.theme, 3*d.perLine-1
	meaning := d.name(leaf).Pad(2 * d.perLine).Space(2).Join(gist(t, leaf))
	return part.EachBlock(func(offset int64, data []byte) (err error) {
		for at := 0; at < len(data) && err == nil; at += d.perLine {
			row := data[at:min(at+d.perLine, len(data))]
			bytes := views.Ink(t.Node(leaf), fmt.Sprintf("% x", row))
			if !part.Aligned() && 9*int(part.Length())-1 <= bytesWidth {
				bytes = views.Ink(t.Node(leaf), ownBits(row, part))
			}
			if offset+int64(at) > part.Offset() {
				meaning = views.Ink(t.Faint, views.Letters(row))
			}
			err = d.out.lines(views.Ink(t.Muted, fmt.Sprintf("%0*x", d.digits, offset+int64(at))).Space(2).Join(bytes.Pad(bytesWidth)).Space(2).Join(meaning))
		}
		return err
	})
}

// name is a leaf's path below the top node, less its start where a terminal has no room for it.
func (d *dumper) name(leaf *layout.Node) views.Line {
	path := layout.PrintablePath(cmp.Or(strings.TrimPrefix(strings.TrimPrefix(leaf.Path(), d.top.Path()), "/"), leaf.Name))
	for room := d.out.room(d.digits+3*d.perLine+3) * 3 / 5; room > 0 && views.Width(path) > room; {
		_, rest, found := strings.Cut(strings.TrimPrefix(path, theme.Ellipsis+"/"), "/")
		if !found {
			break
		}
		path = theme.Ellipsis + "/" + rest
	}
	return views.Ink(d.out.theme.Name, path)
}

// ownBits spells bytes in binary, with a dot for each bit outside the span.
func ownBits(data []byte, span layout.Span) string {
	var out strings.Builder
	for i, b := range data {
		for place := range 8 {
			if span.Touches(span.Offset()+int64(i), place) {
				out.WriteByte('0' + b>>(7-place)&1)
			} else {
				out.WriteByte('.')
			}
		}
		out.WriteByte(' ')
	}
	return strings.TrimSpace(out.String())
}
