package ui

import (
	"context"
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"strata/internal/text"
	"strata/layout"
	"strata/theme"
	"strata/views"
)

type pane int

const (
	treePane pane = iota
	lensPane
	hexPane
	paneCount
)

// layoutTab is the file map, tree, lens and hex, around one selection.
type layoutTab struct {
	*fileScreen
	width, height int
	focus         pane
	zoomed        bool
	binary        bool
	inspecting    bool

	// frame is what is shown. Moves wait in pending while the one before them loads, so no key is lost.
	frame   *views.Frame
	pending []views.Move
	loading task
	// back and forward are the nodes that jumps left behind.
	back, forward []*layout.Node

	lensTop int
	lens    cached[lensKey, []views.Line]
}

type lensKey struct {
	frame         *views.Frame
	theme         *theme.Theme
	width, height int
	inspecting    bool
}

// cached keeps a drawing until what it depends on changes, as View runs after every message.
type cached[K comparable, V any] struct {
	key   K
	value V
}

func (c *cached[K, V]) get(key K, draw func() V) V {
	if key != c.key {
		c.key, c.value = key, draw()
	}
	return c.value
}

func newLayoutTab(s *fileScreen) *layoutTab { return &layoutTab{fileScreen: s} }

func (l *layoutTab) resize(width, height int) tea.Cmd {
	l.width, l.height = width, height
	return l.move()
}

// move queues moves, and loads a frame unless one is loading already. With none, it just reloads.
func (l *layoutTab) move(moves ...views.Move) tea.Cmd {
	if l.pending = append(l.pending, moves...); l.loading.running() {
		return nil
	}
	selection, size := views.NewSelection(l.File.Root()), l.frameSize()
	if l.frame != nil {
		selection = l.frame.Selection
	}
	moves, l.pending = l.pending, nil
	return start(&l.loading, "reading", func(ctx context.Context) (*views.Frame, error) {
		var refused error
		for _, move := range moves {
			if selection.Node.Parent == nil {
				if err := views.Lines(1)(ctx, &selection); err != nil {
					return nil, err
				}
			}
			refused = errors.Join(move(ctx, &selection))
		}
		frame, err := views.LoadFrame(ctx, selection, size)
		return frame, errors.Join(err, refused)
	}, l.loaded)
}

func (l *layoutTab) loaded(frame *views.Frame, err error) tea.Cmd {
	l.tell(err)
	if frame == nil {
		l.pending = nil
		return nil
	}
	if l.frame == nil || frame.Selection.Node != l.frame.Selection.Node {
		l.lensTop = 0
	}
	if l.frame = frame; len(l.pending) > 0 || frame.Size != l.frameSize() {
		return l.move()
	}
	return nil
}

func (l *layoutTab) node() *layout.Node {
	if l.frame == nil {
		return l.File.Root()
	}
	return l.frame.Selection.Node
}

// jump is a move that back undoes.
func (l *layoutTab) jump(move views.Move) tea.Cmd {
	const remembered = 100
	if l.frame != nil {
		l.back, l.forward = append(l.back[max(len(l.back)-remembered, 0):], l.node()), nil
	}
	return l.move(move)
}

func (l *layoutTab) retrace(from, to *[]*layout.Node) tea.Cmd {
	last := len(*from) - 1
	target := (*from)[last]
	*from, *to = (*from)[:last], append(*to, l.node())
	return l.move(views.To(target))
}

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
	return []keyGroup{l.paneKeys(), {"Layout", []action{
		on("enter", "follow an offset to what it points at", func() tea.Cmd { return l.jump(views.Follow) }).hinted("follow").when(n.Link != nil),
		on("enter space", "unfold or fold", moving(views.Toggle)),
		on("d", "switch between stored and decompressed bytes", moving(views.Decode)).hinted(decodes),
		on("tab", "next pane", changing(func() { l.focus = (l.focus + 1) % paneCount })).hinted("pane"),
		on("shift+tab", "previous pane", changing(func() { l.focus = (l.focus + paneCount - 1) % paneCount })),
		on("z", "zoom the pane to the whole screen", changing(func() { l.zoomed = !l.zoomed })).hinted("zoom"),
		on(".", "next value", moving(views.Value(true))).hinted("next value"),
		on(",", "previous value", moving(views.Value(false))),
		on("]", "the same place in the next "+unit, moving(views.Counterpart(1))),
		on("[", "the same place in the previous "+unit, moving(views.Counterpart(-1))),
		on("backspace ctrl+o", "back to before the last jump", func() tea.Cmd { return l.retrace(&l.back, &l.forward) }).hinted("back").when(len(l.back) > 0),
		on("f", "forward again", func() tea.Cmd { return l.retrace(&l.forward, &l.back) }).when(len(l.forward) > 0),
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
			on("b", "binary or hex", func() tea.Cmd { l.binary = !l.binary; return l.move() }).hinted("binary"),
			on("i", "inspector", do(func() { l.inspecting = !l.inspecting })).hinted("inspect"),
		)}
	default:
		return keyGroup{"Tree", append(scrolling("node", size.TreeRows-1, func(by int) tea.Cmd { return l.scroll(treePane, by) }),
			on("right l", "unfold, then go inside", moving(views.Inwards)).hinted("open"),
			on("left h", "fold, then go to the parent", moving(views.Outwards)).hinted("close"),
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

type box struct{ x, y, width, height int }

// mapRows is the height of the file map and its pointer, which go when the screen is very low.
func (l *layoutTab) mapRows() int {
	if l.height < 12 {
		return 0
	}
	return 2
}

// geometry places the panes. A narrow screen gives the lens its whole width, which the bits need.
func (l *layoutTab) geometry() (boxes [paneCount]box) {
	top, width := l.mapRows(), l.width
	height := max(l.height-top, 0)
	switch {
	case l.zoomed || width < 68 || height < 12:
		boxes[l.focus] = box{0, top, width, height}
	case width < 110:
		upper, left := (height+1)*11/20, width-45
		if width < 92 {
			left = width - 35
		}
		boxes = [...]box{{0, top, left, upper}, {0, top + upper, width, height - upper}, {left, top, width - left, upper}}
	default:
		upper, left := min(height*3/5, 22), min(max(width-80, width*2/5), 72)
		boxes = [...]box{{0, top, left, height}, {left, top, width - left, upper}, {left, top + upper, width - left, height - upper}}
	}
	return boxes
}

func (l *layoutTab) hexStyle() views.HexStyle {
	width, _ := views.Inside(l.geometry()[hexPane].width, 0)
	return views.FitHex(width, l.Source.Size(), l.binary)
}

func (l *layoutTab) frameSize() views.FrameSize {
	boxes := l.geometry()
	_, treeRows := views.Inside(0, boxes[treePane].height)
	_, hexRows := views.Inside(0, boxes[hexPane].height)
	return views.FrameSize{TreeRows: treeRows, HexRows: hexRows, HexColumns: l.hexStyle().Columns}
}

func (l *layoutTab) view() []views.Line {
	lines := make([]views.Line, max(l.height, 0))
	if l.mapRows() > 0 {
		lines[0] = views.Line{}.Space(1).Join(l.fileMap.Draw(l.theme, l.width-2))
		if l.frame != nil {
			lines[1] = views.Line{}.Space(1).Join(views.MapPointer(l.theme, l.node(), l.width-2))
		}
	}
	// The panes are in order from left to right wherever they share a line.
	for p, b := range l.geometry() {
		if b.height == 0 {
			continue
		}
		for i, line := range l.drawPane(pane(p), b) {
			lines[b.y+i] = lines[b.y+i].Join(line)
		}
	}
	return lines
}

func (l *layoutTab) drawPane(p pane, b box) []views.Line {
	t, f := l.theme, l.frame
	frame := views.Pane{Title: [...]string{"Structure", "Lens", "Hex"}[p], Focused: p == l.focus}
	width, height := views.Inside(b.width, b.height)
	var content []views.Line
	switch {
	case f == nil:
	case p == treePane:
		content = views.Tree(t, f.Tree, width, frame.Focused)
	case p == lensPane:
		if frame.Title += theme.Dot + f.Figure.Title; l.inspecting {
			frame.Title = "Inspector" + theme.Dot + "byte " + text.Number(f.Hex.Cursor)
		}
		content, frame.Footer = views.Scrolled(t, l.lensLines(width, height), &l.lensTop, height)
	case f.Size.HexColumns == l.hexStyle().Columns:
		content = views.Hex(t, &f.Hex, l.hexStyle(), frame.Focused)
		frame.Title += theme.Dot + views.SpaceName(f.Hex.Span.Space)
		if views.Width(frame.Title) > width && f.Hex.Span.Space.Owner != nil {
			frame.Title = "Hex" + theme.Dot + "decompressed"
		}
		frame.Footer = views.Ink(t.Muted, fmt.Sprint("byte ", text.Number(f.Hex.Cursor)))
	}
	return frame.Draw(t, content, b.width, b.height)
}

func (l *layoutTab) lensLines(width, height int) []views.Line {
	return l.lens.get(lensKey{l.frame, l.theme, width, height, l.inspecting}, func() []views.Line {
		if l.inspecting {
			return views.Figure(l.theme, views.Inspect(l.frame.Hex.AtCursor), width)
		}
		return views.Lens(l.theme, l.frame, l.File.Format().Glossary, width, height)
	})
}
