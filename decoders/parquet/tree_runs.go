package parquet

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"strata/decoders/encodings"
	"strata/internal/text"
	"strata/layout"
)

// smallInts describes a series of levels, dictionary indices or booleans.
type smallInts struct {
	noun, role   string
	width, count int
	mean         func(uint32) (smallMeaning, error)
	rows         func(first, count int) (layout.Rows, error)
	// follow, if set, gives the steps that come after reading a number.
	follow func(uint32) ([]layout.Step, error)
}

// smallMeaning is what a number stands for: as JSON, in a word, and in a sentence.
type smallMeaning struct{ value, short, sentence string }

func (s *smallInts) steps(n *layout.Node, bit int64, number uint32) ([]layout.Step, error) {
	meaning, err := s.mean(number)
	if err != nil {
		return nil, err
	}
	steps, err := n.StepAt(bit, s.role, "%s %d: %s", s.noun, number, meaning.sentence)
	if err != nil || s.follow == nil {
		return steps, err
	}
	more, err := s.follow(number)
	return append(steps, more...), err
}

// describeItem makes n the node of one number, which stands for count items from first.
func (s *smallInts) describeItem(n *layout.Node, number uint32, first, count int, strip func() layout.Strip) error {
	meaning, err := s.mean(number)
	if err != nil {
		return err
	}
	n.Kind, n.Value, n.Term = layout.KindValue, meaning.value, s.noun
	n.Summary = fmt.Sprintf("%d → %s", number, meaning.short)
	n.Rows = func() (layout.Rows, error) { return s.rows(first, count) }
	n.Explain = func(f *layout.Figure) error {
		rows, err := n.FindRows()
		f.Title = s.noun
		f.Say("%s%s %d: %s.", rows.Opening(), s.noun, number, meaning.sentence)
		f.Draw(strip())
		return err
	}
	return nil
}

// packedItems is count bit-packed numbers, of which the first is item first of the series.
type packedItems struct {
	*smallInts
	data         layout.Buffer
	first, count int
	msb          bool
}

func (p packedItems) at(i int) uint32 {
	return uint32(encodings.Packed(p.data.Data, p.width, i, p.msb))
}

func (p packedItems) strip(marked int) layout.Strip {
	return layout.PackedStrip(p.data.Data, p.width, p.count, marked, p.msb, []string{p.noun[strings.LastIndex(p.noun, " ")+1:], "means"}, func(i int) []string {
		meaning, err := p.mean(p.at(i))
		if err != nil {
			meaning.short = "?"
		}
		return []string{strconv.Itoa(int(p.at(i))), meaning.short}
	})
}

func (p packedItems) fill(t *layout.Tile) {
	t.Pad("it completes the last group of eight")
	if p.width == 0 {
		return
	}
	layout.Array{First: p.data.BitSpan(0, p.width, p.msb), Number: p.first, Length: p.count, Build: func(n *layout.Node, item int) error {
		n.Label = "#" + n.Name
		return p.describeItem(n, p.at(item-p.first), item, 1, func() layout.Strip { return p.strip(item - p.first) })
	}}.Splice(t)
}

// packed is a series that is bit-packed throughout, with no runs.
func (s *smallInts) packed(n *layout.Node, data layout.Buffer, msb bool) layout.Series {
	items := packedItems{s, data, 0, min(s.count, 8*len(data.Data)/s.width), msb}
	return layout.Series{
		Fill: func(t *layout.Tile) error {
			if items.fill(t); items.count < s.count {
				return encodings.ErrShort
			}
			return nil
		},
		Trace: func(item int) ([]layout.Step, error) {
			return s.steps(n, data.Bit(0)+int64(item*s.width), items.at(item))
		},
	}
}

// prefixedRuns is runs after their four-byte length.
func (s *smallInts) prefixedRuns(n *layout.Node, data layout.Buffer) layout.Series {
	runs := s.runs(n, data.From(prefixSize))
	return layout.Series{Trace: runs.Trace, Fill: func(t *layout.Tile) error {
		t.Add(lengthNode(data.Slice(0, prefixSize), "the runs take"))
		return runs.Fill(t)
	}}
}

func lengthNode(data layout.Buffer, what string) *layout.Node {
	length := binary.LittleEndian.Uint32(data.Data)
	n := &layout.Node{Name: "length", Kind: layout.KindField, Class: layout.Framing, Span: data.Whole(), Value: fmt.Sprint(length)}
	n.Explain = func(f *layout.Figure) error {
		f.Say("Four bytes, lowest first, say that %s the next %s.", what, text.Count(length, "byte"))
		f.Draw(layout.LittleEndianStrip(data.Data, n.Value))
		return nil
	}
	return n
}

type runState struct {
	// run is the last one read, and done counts the items up to its end.
	run  encodings.HybridRun
	done int
}

// runs is a series in the RLE/bit-packed hybrid.
func (s *smallInts) runs(n *layout.Node, data layout.Buffer) layout.Series {
	sequence := &layout.Sequence[runState]{
		Span: data.Whole(), Prefix: "run_", Leftover: layout.Padding("the writer left it after the last run"),
		Next: func(state *runState) (end int64, err error) {
			if state.done == s.count {
				return -1, nil
			}
			state.run, err = encodings.ScanHybridRun(data.Data, state.run.End, s.width)
			state.done = min(state.done+state.run.Count, s.count)
			return data.Bit(state.run.End), err
		},
		Build: func(n *layout.Node, number int, before, after *runState) error {
			n.Label = fmt.Sprint("run ", number)
			return s.describeRun(n, data, after.run, before.done, after.done-before.done)
		},
	}
	return layout.Series{
		Fill: func(t *layout.Tile) error {
			sequence.Splice(t)
			return nil
		},
		Trace: func(item int) ([]layout.Step, error) {
			before, after, err := sequence.Find(func(state *runState) bool { return state.done > item })
			switch run, inside := after.run, item-before.done; {
			case err != nil:
				return nil, err
			case s.width == 0:
				return s.steps(n, data.Bit(run.Header), 0)
			case run.Packed:
				return s.steps(n, data.Bit(run.Body)+int64(inside*s.width), uint32(encodings.Packed(data.Data[run.Body:], s.width, inside, false)))
			default:
				return s.steps(n, data.Bit(run.Body), run.Value)
			}
		},
	}
}

// describeRun makes n the node of a run, of which count items are in use.
func (s *smallInts) describeRun(n *layout.Node, data layout.Buffer, run encodings.HybridRun, first, count int) error {
	header, body := data.Slice(run.Header, run.Body), data.Slice(run.Body, run.End)
	items := packedItems{s, body, first, count, false}
	valueStrip := func() layout.Strip { return layout.LittleEndianStrip(body.Data, fmt.Sprint(run.Value)) }
	n.Kind, n.Term = "run", "hybrid"
	n.Rows = func() (layout.Rows, error) { return s.rows(first, count) }
	if n.Summary = fmt.Sprintf("%s × %d", text.Number(count), run.Value); run.Packed {
		n.Summary = text.Number(count) + " packed"
	}
	n.Fill = func(t *layout.Tile) error {
		t.Add(runHeaderNode(header))
		if run.Packed {
			items.fill(t)
		} else {
			t.Lazy("value", body.Whole(), func(n *layout.Node) error { return s.describeItem(n, run.Value, first, count, valueStrip) })
		}
		return nil
	}
	n.Explain = func(f *layout.Figure) error {
		if run.Packed {
			f.Title = "bit-packed run"
			f.Say("%s of %s each, packed into %s.", text.Count(count, s.noun), text.Count(s.width, "bit"), text.Count(len(body.Data), "byte"))
			f.Draw(runHeaderStrip(header.Data))
			f.Draw(items.strip(-1))
			return nil
		}
		meaning, err := s.mean(run.Value)
		f.Title = "repeated run"
		if meaning.sentence != "" {
			meaning.sentence = ": " + meaning.sentence
		}
		f.Say("%s in a row are all %d, which takes just %s%s.", text.Count(count, s.noun), run.Value, n.Extent(), meaning.sentence)
		f.Draw(runHeaderStrip(header.Data))
		f.Draw(valueStrip())
		return err
	}
	return nil
}

func runHeaderNode(header layout.Buffer) *layout.Node {
	number, _ := binary.Uvarint(header.Data)
	n := &layout.Node{
		Name: "header", Kind: "header", Class: layout.Framing, Span: header.Whole(), Term: "hybrid",
		Value: fmt.Sprint(number), Summary: "repeat " + text.Count(int64(number>>1), "time"),
	}
	says := "The lowest bit is 0, so one value follows. The other bits say to " + n.Summary + "."
	if number&1 == 1 {
		n.Summary = text.Count(int64(number>>1), "group") + " of 8"
		says = "The lowest bit is 1, so bit-packed values follow. The other bits count them: " + n.Summary + "."
	}
	n.Explain = func(f *layout.Figure) error {
		f.Title = "run header"
		f.Say("%s", says)
		f.Draw(runHeaderStrip(header.Data))
		return nil
	}
	return n
}

// runHeaderStrip is a varint whose lowest bit is a flag.
func runHeaderStrip(header []byte) layout.Strip {
	strip := layout.ShiftedVarintStrip(header, 1)
	kind, unit := "repeat", "time"
	if header[0]&1 == 1 {
		kind, unit = "packed", "group"
	}
	strip.Fields[2].Lines[0] = kind
	if len(header) == 1 {
		strip.Fields[1].Lines[0] = text.Count(header[0]>>1, unit)
	}
	strip.Label = "header"
	return strip
}
