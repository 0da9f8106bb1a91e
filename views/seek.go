package views

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"strata/internal/analysis"
	"strata/layout"
)

// Value moves to the next or previous value of the same sort: data, or levels, or dictionary entries.
func Value(forwards bool) Move {
	return func(ctx context.Context, s *Selection) error {
		from := s.Node
		if from.Parent != nil && from.Parent.Kind == layout.KindValue {
			from = from.Parent
		}
		wanted := func(n *layout.Node) bool {
			return from.Kind != layout.KindValue || n.Term == from.Term && n.Column == from.Column
		}
		walk := layout.Walk{Enter: func(n *layout.Node) bool {
			return n.Kind != layout.KindValue && n.Class != layout.Metadata && n.Class != layout.Index &&
				(n.Column == nil || from.Column == nil || n.Column == from.Column) &&
				(from.Kind != layout.KindValue || from.Class == n.Class || n.Class != layout.Levels && n.Class != layout.Dictionary)
		}}
		for n := from; ctx.Err() == nil; {
			var err error
			if n, err = walk.Step(n, forwards); n == nil {
				return cmp.Or(err, error(Refusal("there are no more values that way")))
			}
			if n.Kind == layout.KindValue && wanted(n) {
				s.jump(n)
				return nil
			}
		}
		return ctx.Err()
	}
}

// ToPath is the move to a path.
func ToPath(path string) Move {
	return func(ctx context.Context, s *Selection) error {
		n, err := s.root().Resolve(path)
		if err != nil {
			return err
		}
		return To(n)(ctx, s)
	}
}

// Counterpart moves to the same place in the next or previous row group or stripe: it renumbers the
// outermost numbered ancestor, and follows the same names below it as far as they go.
func Counterpart(by int) Move {
	return func(_ context.Context, s *Selection) error {
		lineage := s.Node.Lineage()
		for depth, n := range lineage {
			stem := strings.TrimRight(n.Name, "0123456789")
			number, err := strconv.Atoi(n.Name[len(stem):])
			if err != nil || stem == "at_" {
				continue
			}
			at, err := n.Parent.Named(stem + strconv.Itoa(number+by))
			if at == nil {
				return cmp.Or(err, error(Refusal("there is nothing beyond "+n.Title())))
			}
			for _, below := range lineage[depth+1:] {
				child, err := at.Named(below.Name)
				if err != nil {
					return err
				} else if child == nil {
					break
				}
				at = child
			}
			s.jump(at)
			return nil
		}
		return Refusal("select something inside a numbered part of the file first")
	}
}

// FindNode moves to the next node whose name or gist holds one of some queries, going round the ends. It looks
// through all structure and metadata, but at values only within the chunk or stream that it starts in.
func FindNode(forwards bool, queries ...string) Move {
	return func(ctx context.Context, s *Selection) error {
		lineage := s.Node.Lineage()
		var matchers []func([]byte) bool
		for _, query := range queries {
			matchers = append(matchers, analysis.Matcher(query))
		}
		home := lineage[max(slices.IndexFunc(lineage, func(n *layout.Node) bool { return n.Class != layout.Mixed }), 0)].Path() + "/"
		walk := layout.Walk{Enter: func(n *layout.Node) bool {
			return n.Class == layout.Mixed || strings.HasPrefix(n.Path()+"/", home) ||
				n.Class == layout.Metadata || n.Class == layout.Index
		}}
		for n, wrapped := s.Node, false; ctx.Err() == nil; {
			next, err := walk.Step(n, forwards)
			if next == nil && err == nil {
				if wrapped {
					return Refusal(fmt.Sprintf("no node has %q", queries[0]))
				}
				if wrapped = true; forwards {
					next, err = walk.Next(lineage[0])
				} else {
					next, err = walk.Last(lineage[0])
				}
			}
			if n = next; n == nil {
				return err
			}
			if said := []byte(n.Title() + " " + n.Gist()); slices.ContainsFunc(matchers, func(matches func([]byte) bool) bool { return matches(said) }) {
				s.jump(n)
				return nil
			}
		}
		return ctx.Err()
	}
}

// FindBytes moves to the next place where the space that hex shows has some bytes.
func FindBytes(wanted []byte, forwards bool) Move {
	return func(ctx context.Context, s *Selection) error {
		near := s.hexNode()
		offset, err := analysis.FindBytes(ctx, near.Span.Space, s.Byte(), wanted, forwards)
		if errors.Is(err, analysis.ErrNotFound) {
			return Refusal(fmt.Sprintf("% x is nowhere in %s", wanted, SpaceName(near.Span.Space)))
		} else if err != nil {
			return err
		}
		return s.selectByte(near, offset)
	}
}
