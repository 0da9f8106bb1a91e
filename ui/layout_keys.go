package ui

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"

	tea "charm.land/bubbletea/v2"

	"strata/internal/analysis"
	"strata/internal/text"
	"strata/layout"
	"strata/views"
)

func (l *layoutTab) keys() []keyGroup {
	moving := func(move views.Move) func() tea.Cmd { return func() tea.Cmd { return l.move(move) } }
	changing := func(change func()) func() tea.Cmd {
		return func() tea.Cmd {
			change()
			return l.move()
		}
	}
	n := l.node()
	decodes := "decode"
	if l.frame != nil && l.frame.Hex.Span.Space.Owner != nil {
		decodes = "stored"
	} else if n.Opens == nil && n.Kind != layout.KindCompressed && n.Span.Space.Owner == nil {
		decodes = ""
	}
	unit := l.File.Format().Unit
	return []keyGroup{l.trailKeys(), l.paneKeys(), {"Layout", []action{
		on("esc", "", do(func() { l.loading.stop(); l.pending = nil })).hinted("cancel").when(l.loading.slow() && l.frame != nil),
		on("enter", "follow an offset to what it points at", func() tea.Cmd { return l.jump(views.Follow) }).hinted("follow").when(n.Link != nil),
		on("enter space", "unfold or fold", moving(views.Toggle)),
		on("d", "switch between stored and decompressed bytes", moving(views.Decode)).hinted(decodes),
		on("v", "see this value, or this byte's rows, in Data", l.showInData).hinted("in Data").when(l.frame != nil && (l.frame.Rows.Count > 0 || l.onTrail())),
		on("e", "look the selection up in the glossary", do(func() { l.showGlossary(n.Title(), l.File.Format().Glossary.About(n)) })).hinted("explain"),
		on("tab", "next pane", changing(func() { l.focus = (l.focus + 1) % paneCount })).hinted("pane"),
		on("shift+tab", "previous pane", changing(func() { l.focus = (l.focus + paneCount - 1) % paneCount })),
		on("z", "zoom the pane to the whole screen", changing(func() { l.zoomed = !l.zoomed })),
		on(".", "next value", moving(views.Value(true))).hinted("next value"),
		on(",", "previous value", moving(views.Value(false))),
		on("]", "the same place in the next "+unit, moving(views.Counterpart(1))),
		on("[", "the same place in the previous "+unit, moving(views.Counterpart(-1))),
		on("backspace ctrl+o", "back to before the last jump", func() tea.Cmd { return l.retrace(&l.back, &l.forward) }).hinted("back").when(len(l.back) > 0),
		on("f", "forward again", func() tea.Cmd { return l.retrace(&l.forward, &l.back) }).when(len(l.forward) > 0),
		on("w", "write the node's bytes to a file", l.askSave).when(l.frame != nil),
		on("b", "show bytes in binary or hex", changing(func() { l.binary = !l.binary })),
		on("i", "inspect the bytes at the cursor as numbers and text", do(func() { l.inspecting = !l.inspecting })),
	}}}
}

func (l *layoutTab) paneKeys() keyGroup {
	moving := func(move views.Move) func() tea.Cmd { return func() tea.Cmd { return l.move(move) } }
	size := l.frameSize()
	switch l.focus {
	case lensPane:
		return keyGroup{"Lens", scrolling("line", l.geometry()[lensPane].height-3, func(by int) tea.Cmd { return l.scroll(lensPane, by) })}
	case hexPane:
		return keyGroup{"Hex", append(scrolling("row", size.HexRows, func(by int) tea.Cmd { return l.scroll(hexPane, by) }),
			on("right l", "next byte", moving(views.Bytes(1))),
			on("left h", "previous byte", moving(views.Bytes(-1))),
			on("b", "", func() tea.Cmd { l.binary = !l.binary; return l.move() }).hinted("binary"),
			on("i", "", do(func() { l.inspecting = !l.inspecting })).hinted("inspect"),
		)}
	default:
		return keyGroup{"Tree", append(scrolling("node", size.TreeRows-1, func(by int) tea.Cmd { return l.scroll(treePane, by) }),
			on("right l", "unfold, then go inside", moving(views.Inwards)).hinted("open"),
			on("left h", "fold, then go to the parent", moving(views.Outwards)),
		)}
	}
}

func (l *layoutTab) scroll(p pane, by int) tea.Cmd {
	switch {
	case p == lensPane:
		l.lensTop = max(min(l.lensTop+by, toTheEnd), 0)
		return nil
	case p == hexPane:
		return l.move(views.Bytes(int64(by) * int64(l.frameSize().HexColumns)))
	case by == toTheEnd:
		return l.move(views.Last)
	case by == -toTheEnd:
		return l.move(views.First)
	}
	return l.move(views.Lines(by))
}

func (l *layoutTab) wheel(x, y, lines int) tea.Cmd {
	for p, b := range l.geometry() {
		if b.holds(x, y) {
			return l.scroll(pane(p), lines)
		}
	}
	return nil
}

func (l *layoutTab) click(x, y int) tea.Cmd {
	if y < l.mapRows() {
		return l.clickMap(x)
	}
	if y < l.mapRows()+l.trailRows() {
		return l.clickTrail(x, y-l.mapRows())
	}
	for p, b := range l.geometry() {
		if !b.holds(x, y) || l.frame == nil {
			continue
		}
		line := y - b.y - 1
		switch l.focus = pane(p); {
		case line < 0 || line >= b.height-2:
		case l.focus == treePane && line < len(l.frame.Tree):
			if row := l.frame.Tree[line]; !row.Selected {
				return l.move(views.Pick(row.Node))
			}
			return l.move(views.Toggle)
		case l.focus == hexPane:
			style := l.hexStyle()
			return l.move(views.ToByte(l.frame.Hex.Top + int64(line*style.Columns+style.ByteAt(x-b.x-2))))
		}
	}
	return nil
}

func (l *layoutTab) showInData() tea.Cmd {
	if l.onTrail() {
		return l.show(l.data) // a dictionary's entry belongs to many rows, but this is the one that led here
	}
	column := -1
	if n := l.node(); n.Column != nil {
		column = n.Column.Number
	}
	return l.data.open(l.frame.Rows.First, column)
}

func (l *layoutTab) search() search {
	if l.focus == hexPane {
		return search{`bytes, as 4c 42 or as "text"`, false, func(query string, step int) tea.Cmd {
			return l.jump(views.FindBytes(parseBytes(query), step >= 0))
		}}
	}
	return search{"a node by name or value", false, func(query string, step int) tea.Cmd {
		// A query that is in no column's name, but is loosely like one, stands for that name.
		holds := analysis.Matcher(query)
		if best := rank(query, columnNames(l.columns)); len(best) > 0 && !holds([]byte(l.columns[best[0]].Path)) {
			name := l.columns[best[0]].Path
			return l.jump(views.FindNode(step >= 0, query, name))
		}
		return l.jump(views.FindNode(step >= 0, query))
	}}
}

// parseBytes reads hex digits, and takes anything else, or anything in quotes, as text.
func parseBytes(query string) []byte {
	if unquoted, err := strconv.Unquote(query); err == nil && unquoted != "" {
		return []byte(unquoted)
	}
	if data, err := hex.DecodeString(strings.NewReplacer(" ", "", "0x", "").Replace(query)); err == nil && len(data) > 0 {
		return data
	}
	return []byte(query)
}

func (l *layoutTab) copies() []copyable {
	n := l.node()
	path, span := layout.PrintablePath(n.Path()), n.Span
	if l.frame != nil {
		span = l.frame.Hex.Span
	}
	copies := []copyable{copyText("p", "path", path), l.command("hex", path), {"b", "bytes", func(context.Context) (string, error) {
		data, err := span.Head(mostCopied)
		return fmt.Sprintf("% x", data), err
	}}}
	if n.Value != "" {
		var bare string
		if json.Unmarshal([]byte(n.Value), &bare) != nil {
			bare = n.Value
		}
		copies = append(copies, copyCell("v", "value", bare))
	}
	return copies
}

func (l *layoutTab) askSave() tea.Cmd {
	n, span := l.node(), l.frame.Hex.Span
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, n.Name)
	return l.askFile(fmt.Sprintf("write %s to", text.Size(span.Length())), name+".bin", func(ctx context.Context, w io.Writer, _ string) error {
		analysis.Expect(ctx, span.Length())
		return span.EachBlock(func(_ int64, data []byte) error {
			analysis.Advance(ctx, int64(len(data)))
			_, err := w.Write(data)
			return cmp.Or(err, ctx.Err())
		})
	})
}
