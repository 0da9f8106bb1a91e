package layout

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"strata/internal/source"
)

func rootOf(data string, fill func(*Tile, *Space) error) *Node {
	root := NewRoot(source.FromBytes("test", []byte(data)))
	root.Fill = func(t *Tile) error { return fill(t, root.Span.Space) }
	return root
}

func listing(t *testing.T, n *Node) string {
	var parts []string
	for child, err := range n.Children() {
		if err != nil {
			t.Fatal(err)
		}
		parts = append(parts, fmt.Sprintf("%s:%s@%d+%d", child.Name, child.Kind, child.Span.Offset(), child.Span.Length()))
	}
	return strings.Join(parts, " ")
}

func TestTileSortsClipsAndFills(t *testing.T) {
	root := rootOf("aa\x00\x00bbccx?", func(tile *Tile, space *Space) error {
		tile.Add(&Node{Name: "n", Kind: "k", Span: space.Span(6, 2)})
		tile.Add(&Node{Name: "long", Kind: "k", Span: space.Span(4, 100)})
		tile.Add(&Node{Name: "n", Kind: "k", Span: space.Span(0, 2)})
		return nil
	})
	if got, want := listing(t, root), "n:k@0+2 at_2:padding@2+2 long:error@4+2 n~3:k@6+2 at_8:gap@8+2"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestDamageIsANodeButAFailedReadIsRetried(t *testing.T) {
	failure := context.DeadlineExceeded
	root := rootOf("abcd", func(tile *Tile, space *Space) error {
		tile.Add(&Node{Name: "sound", Kind: "k", Span: space.Span(0, 1)})
		return failure
	})
	if _, err := root.Child(0); !errors.Is(err, failure) {
		t.Fatalf("a time-out gave %v", err)
	}
	failure = errors.New("bad")
	if got, want := listing(t, root), "sound:k@0+1 error:error@1+3"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSequenceGoesBackwardsCheaply(t *testing.T) {
	const items = 100_000
	steps := 0
	root := rootOf(strings.Repeat("x", 2*items), func(tile *Tile, space *Space) error {
		(&Sequence[int64]{
			Span: space.Span(0, 2*items), Prefix: "item_",
			Next: func(at *int64) (int64, error) {
				if steps++; *at == 2*items {
					return -1, nil
				}
				*at += 2
				return 8 * *at, nil
			},
			Build: func(*Node, int, *int64, *int64) error { return nil },
		}).Splice(tile)
		return nil
	})
	if n, err := root.Resolve("item_7"); err != nil || n.Span.Offset() != 14 || steps != 9 {
		t.Fatalf("%d steps to %v: %v", steps, n, err)
	}
	if count, err := root.Count(); err != nil || count != items {
		t.Fatalf("%d items: %v", count, err)
	}
	steps = 0
	if n, err := root.Owner(root.Span.Space, 8*77_777); err != nil || n.Path() != "/item_38888" || steps > 2*checkpointItems {
		t.Fatalf("%d steps to %s: %v", steps, n.Path(), err)
	}
}

func TestOddNamesSurviveInPaths(t *testing.T) {
	for name, want := range map[string]string{"a/b": "/a%2Fb", "100%": "/100%25", "\x1b[1m": "/%1B%5B1m"} {
		root := rootOf("x", func(tile *Tile, _ *Space) error {
			tile.Add(&Node{Name: name, Span: tile.Span()})
			return nil
		})
		if n, err := root.Resolve(want); err != nil || PrintablePath(n.Path()) != want {
			t.Errorf("%q: %v", name, err)
		}
	}
}
