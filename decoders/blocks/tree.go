package blocks

import (
	_ "embed" // for the glossary
	"errors"
	"fmt"
	"strconv"
	"strings"

	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// Glossary has the entries that formats of blocks share.
//
//go:embed glossary.txt
var Glossary string

func (f *File) describeRoot() {
	format, space := f.Header.Format, f.root.Span.Space
	f.root.Summary, f.root.Explain = format.Name, layout.Says("%s of %s: a header, then %ss of rows.", text.Size(f.source.Size()), format.Name, format.Unit)
	f.root.Fill = func(t *layout.Tile) error {
		header := &layout.Node{Name: "header", Kind: "header", Class: layout.Metadata, Span: space.Span(0, f.End), Term: "header", Fill: f.Fill}
		header.Summary = strings.Join(f.Header.Summary.Codecs, ", ")
		header.Explain = layout.Says("Says how the rest of the file is to be read, in %s.", header.Extent())
		if f.Header.Damage != nil {
			header.Kind, header.Term, header.Class, header.Summary = "rebuilt", "rebuilt", layout.Damaged, "rebuilt: a sibling's stands in"
			header.Explain = layout.Says("These %s come before the first sync marker. They were the header, and perhaps some rows.", header.Extent())
		}
		if t.Add(header); f.Err != nil {
			return errors.Unwrap(f.Err)
		}
		rest := space.Span(f.End, f.source.Size()-f.End)
		if f.end == 1 {
			f.blockNodes(0, rest).Splice(t)
		} else {
			t.Splice(rest, splitList{f})
		}
		return nil
	}
}

// splitList is the splits as nodes. Only those that are asked for are searched for.
type splitList struct{ *File }

func (l splitList) Count() (int, error) { return l.end, nil }

func (l splitList) Holding(bit int64) (int, error) { return l.splitAt(bit / 8) }

func (l splitList) Named(name string) (int, error) {
	if number, ok := layout.Numbered(name, "split_"); ok && number < l.end {
		return number, nil
	}
	return -1, nil
}

func (l splitList) At(number int) (*layout.Node, error) {
	if number >= l.end {
		return nil, nil
	}
	start, end, err := l.splitBounds(number)
	if err != nil {
		return nil, err
	}
	n := &layout.Node{Name: "split_" + strconv.Itoa(number), Kind: "split", Class: layout.Data, Term: "split", Span: l.root.Span.Space.Span(start, end-start)}
	n.Label, n.Summary = layout.Spaced(n.Name), "from "+text.Percent(start, l.source.Size())
	n.Explain = layout.Says("The %ss from the first marker after byte %s up to the first after byte %s. Nothing in the file marks this stretch: it is just a way in.",
		l.Header.Format.Unit, text.Number(int64(number)*l.splitSize), text.Number(int64(number+1)*l.splitSize))
	n.Fill = func(t *layout.Tile) error {
		l.blockNodes(number, n.Span).Splice(t)
		return nil
	}
	return n, nil
}

type blockState struct {
	Block
	// rows counts those of the split up to the block's end; -1 after damage.
	rows   int64
	damage error
}

func (f *File) blockNodes(split int, span layout.Span) *layout.Sequence[blockState] {
	end, fetch := span.Offset()+span.Length(), Cached(f.source)
	return &layout.Sequence[blockState]{
		Span: span, Prefix: strings.ReplaceAll(f.Header.Format.Unit, " ", "_") + "_", Start: blockState{Block: Block{End: span.Offset()}},
		Next: func(s *blockState) (_ int64, err error) {
			offset := s.End
			if offset >= end {
				return -1, nil
			}
			if s.Block, s.damage = f.scan(fetch, offset); s.damage == nil && s.End > end {
				s.damage = errOverrun
			}
			switch {
			case source.Transient(s.damage):
				return -1, s.damage
			case s.damage != nil:
				s.End, err = f.resync(offset + 1)
				s.End, s.rows = min(s.End, end), -1
			case s.rows >= 0:
				s.rows += int64(s.Rows)
			}
			return 8 * s.End, err
		},
		Build: func(n *layout.Node, _ int, before, after *blockState) error {
			if n.Label = layout.Spaced(n.Name); after.damage != nil {
				return after.damage
			}
			return f.describeBlock(n, split, before.rows, after.Block)
		},
	}
}

func (f *File) describeBlock(n *layout.Node, split int, rowsBefore int64, b Block) error {
	rows := func(first, count int) func() (layout.Rows, error) {
		return func() (layout.Rows, error) {
			base, err := f.firstRow(split)
			if base < 0 || rowsBefore < 0 {
				return layout.Rows{}, err
			}
			return layout.Rows{First: base + rowsBefore + int64(first), Count: int64(count)}, nil
		}
	}
	n.Kind, n.Class, n.Term, n.Summary, n.Rows = kindBlock, layout.Data, f.Header.Format.Unit, text.Count(b.Rows, "row"), rows(0, b.Rows)
	n.Explain = layout.Says("%s in %s.", n.Summary, n.Extent())
	return f.Codec.Describe(n, b, rows)
}

// MarkerNode is a sync marker that has been checked, or the header's own.
func MarkerNode(span layout.Span, marker []byte, inHeader bool) *layout.Node {
	says := "The same 16 bytes as in the header, which shows that the reader is still in step."
	if inHeader {
		says = "The 16 random bytes that this file repeats between its blocks."
	}
	digits := fmt.Sprintf("%x", marker)
	return &layout.Node{
		Name: "sync", Label: "sync marker", Kind: "marker", Class: layout.Framing, Term: "marker", Span: span,
		Value: table.Quote(digits), Summary: digits, Explain: layout.Says("%s", says),
	}
}

// ErrMarker is the error for a marker that is not the header's.
var ErrMarker = table.BadSync.Errorf("the sync marker differs from the header's")

type decodedKey struct{ offset int64 }

// Compress moves a node's content into the space that decode yields, which goes through the cache.
func Compress(n *layout.Node, src *source.Source, codec string, decode func() ([]byte, error)) {
	OpenCompressed(n, codec, layout.Block(func() ([]byte, error) { return src.Cache.LoadBytes(decodedKey{n.Span.Offset()}, decode) }))
}

// OpenCompressed moves a node's content into the space of its decompressed bytes.
func OpenCompressed(n *layout.Node, codec string, decoded layout.Bytes) {
	n.Open(decoded, -1, n.Fill)
	n.Fill, n.Kind, n.Term, n.Summary = nil, layout.KindCompressed, "compression", codec
	n.Explain = func(f *layout.Figure) error {
		size, err := decoded.Size()
		if err == nil {
			f.Say("%s of %s that decompress to %s. No single byte of them belongs to one value.", n.Extent(), codec, text.Size(size))
		}
		return err
	}
}

// MaxHeaderSize bounds a header, whose schema and metadata are read whole.
const MaxHeaderSize = 64 << 20

// ErrShort is what a header's parser returns if it needs more bytes.
var ErrShort = table.Truncated.Errorf("the file ends inside its header")

// ReadHeader gives parse ever longer prefixes of a file, until it stops asking for more.
func ReadHeader(src *source.Source, parse func(prefix []byte) error) error {
	most := min(src.Size(), MaxHeaderSize)
	for size := min(16<<10, most); ; size = min(8*size, most) {
		prefix, err := src.Bytes(0, size)
		if err == nil {
			err = parse(prefix)
		}
		if !errors.Is(err, ErrShort) || size == src.Size() {
			return err
		}
		if size == most {
			return errors.New("the header passes the limit of 64 MiB")
		}
	}
}
