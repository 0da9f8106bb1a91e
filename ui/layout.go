package ui

import (
	"cmp"
	"context"

	tea "charm.land/bubbletea/v2"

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
	focus      pane
	zoomed     bool
	binary     bool
	inspecting bool

	// frame is what is shown. Moves wait in pending while the one before them loads, so no key is lost.
	frame   *views.Frame
	pending []views.Move
	loading task
	// back and forward are the nodes that jumps left behind.
	back, forward []*layout.Node

	// trail is the way from bits to the value that Data sent the user here for.
	trail *trail

	lensTop int
	lens    cached[lensKey, []views.Line]
}

type lensKey struct {
	frame         *views.Frame
	theme         *theme.Theme
	width, height int
	inspecting    bool
}

func (l *layoutTab) title() string    { return "Layout" }
func (l *layoutTab) tasks() []*task   { return []*task{&l.loading} }
func (l *layoutTab) refresh() tea.Cmd { return l.move() }

// open shows this tab after a jump.
func (l *layoutTab) open(move views.Move) tea.Cmd {
	l.current = l
	return l.jump(move)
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
	return l.loading.start("reading", func(ctx context.Context) (*views.Frame, error) {
		var refused error
		for _, move := range moves {
			if err := selection.LeaveRoot(); err != nil {
				return nil, err
			}
			refused = move(ctx, &selection)
		}
		frame, err := views.LoadFrame(ctx, selection, size)
		return frame, cmp.Or(err, refused)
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

// jump is a move that back undoes. It leaves any trail behind.
func (l *layoutTab) jump(move views.Move) tea.Cmd {
	const remembered = 100
	if l.trail = nil; l.frame != nil {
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
