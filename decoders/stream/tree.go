package stream

import (
	"cmp"
	"fmt"
	"strconv"

	"strata/decoders/record"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// member is a stretch of a stream: a header from start, a body, and a trailer up to end.
type member struct{ start, body, trailer, end int64 }

func (l *Layer) found(m member) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.members) == 0 && m.start == 0 || len(l.members) > 0 && l.members[len(l.members)-1].end == m.start {
		l.members = append(l.members, m)
	}
}

// Node is all of a span, which opens the layer's bytes for fill to claim.
func (l *Layer) Node(span layout.Span, fill func(*layout.Tile) error) *layout.Node {
	n := &layout.Node{Name: l.name, Kind: layout.KindCompressed, Class: layout.Data, Span: span, Term: "compression", Summary: "compressed text"}
	n.Explain = layout.Says("%s of %s. Unfolding it takes one pass, to find its size and its %ss.", n.Extent(), l.name, l.member)
	if n.Open(l, -1, fill); l.member == "" {
		n.Term, n.Summary, n.Explain = "encoding", "encoded text", layout.Says("%s of text in %s. What lies below is that text as UTF-8.", n.Extent(), l.name)
	} else {
		n.Fill = l.fillMembers
	}
	return n
}

// Damage is what ends the layer's bytes early, if anything does. It takes one pass.
func (l *Layer) Damage() error {
	_, err := l.Size()
	return cmp.Or(err, l.damage)
}

func (l *Layer) fillMembers(t *layout.Tile) error {
	damage := l.Damage()
	if source.Transient(damage) {
		return damage
	}
	l.mu.Lock()
	members := l.members
	l.mu.Unlock()
	if l.find != nil {
		var err error
		if members, err = l.find(t.Span()); source.Transient(err) {
			return err
		}
	}
	for i, m := range members {
		t.Lazy(l.member+"_"+strconv.Itoa(i), t.Span().Space.Span(m.start, m.end-m.start), func(n *layout.Node) error {
			n.Label, n.Kind, n.Term = layout.Spaced(n.Name), l.member, "compression"
			n.Explain = layout.Says("One %s of %s. Its plain bytes follow on from those of the one before, even in the middle of a row.", l.member, l.name)
			n.Fill = func(t *layout.Tile) error { return l.fillMember(t, m) }
			return nil
		})
	}
	return damage
}

func (l *Layer) fillMember(t *layout.Tile, m member) error {
	space := t.Span().Space
	if body := space.Span(m.body, m.trailer-m.body); body.Bits() > 0 {
		n := &layout.Node{Name: "body", Kind: layout.KindCompressed, Span: body, Summary: l.name, Term: "compression"}
		n.Explain = layout.Says("%s of %s. No single byte of them belongs to one value.", n.Extent(), l.name)
		t.Add(n)
	}
	for _, part := range []struct {
		name, says string
		from, to   int64
	}{{"header", l.header, m.start, m.body}, {"trailer", l.trailer, m.trailer, m.end}} {
		data, err := space.Span(part.from, part.to-part.from).Load()
		if err != nil {
			return err
		}
		if len(data.Data) == 0 {
			continue
		}
		n := record.Field(part.name, data, table.Quote(fmt.Sprintf("% x", data.Data)), part.says, nil)
		if t.Add(n); part.name == "header" && l.fields != nil {
			n.Value, n.Summary, n.Fill = "", "sizes and checksums", fillFields(data, l.fields(data.Data))
		}
	}
	return nil
}
