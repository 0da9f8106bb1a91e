package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"strata/decoders/thrift"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// Damage implements table.Damaged.
func (f *file) Damage() error { return f.damage }

// findFooter looks for a footer that only lacks the trailer after it.
func (f *file) findFooter() error {
	const farthest = 128 << 20
	end, err := f.source.ZerosFrom(0, f.source.Size())
	if err != nil {
		return err
	}
	// A footer ends in zeros of its own.
	end = min(end+trailerSize, f.source.Size())
	// Every writer starts with the version, 1 or 2, and then the list of the schema.
	found, err := f.source.SearchBack([]byte{0x19}, max(end-farthest, magicSize+2), end, func(list int64) (bool, error) {
		start := list - 2
		head, err := f.source.Bytes(start, min(4, end-start))
		if err != nil || len(head) < 4 || head[0] != 0x15 || head[1] != 2 && head[1] != 4 || thrift.Type(head[3]&15) != thrift.Struct {
			return false, err
		}
		for size := min(end-start, schemaPrefix); ; size = end - start {
			data, err := f.source.Bytes(start, size)
			r := thrift.Reader{Data: data}
			if readSchema(&r); r.Err == nil {
				r.At = 0
				r.Skip(thrift.Struct)
			}
			if err != nil || size == end-start || !errors.Is(r.Err, thrift.ErrShort) {
				f.footerOffset, f.footerLength = start, int64(r.At)
				return r.Err == nil && start+int64(r.At) >= end-2*trailerSize, err
			}
		}
	})
	if found {
		f.trailerErr, f.damage = nil, &layout.Fault{Offset: f.footerOffset + f.footerLength, Err: table.Truncated.Errorf(
			"the footer's length and PAR1 are missing or wrong, so other readers refuse the file; the footer is whole, and no row is lost")}
	}
	return err
}

// checkJoined notices a footer that describes only the second of two files, whose offsets would lead into the first.
func (f *file) checkJoined(ft *footer) error {
	const usualSlack, farthest = 1024, 4 << 20
	shift := f.footerOffset - max(ft.claimedEnd, magicSize)
	if shift < 2*trailerSize || ft.encryption != nil || shift < usualSlack && f.source.Size() > 64<<10 {
		return nil
	}
	at, err := f.source.Index([]byte(magic+magic), max(shift-farthest, 0), shift+magicSize)
	if at < 0 {
		return err
	}
	return &layout.Fault{Offset: at + magicSize, Err: table.Concatenated.Errorf("a second Parquet file starts here: two have been joined, which Parquet does not allow")}
}

// foundPage is a page that was found without the footer.
type foundPage struct {
	pageHeader
	// follows says that it starts where the page before it ends.
	follows bool
}

// walkPages steps from header to header, and over what writers leave between chunks.
func (f *file) walkPages() (pages []foundPage, err error) {
	return f.lazyPages.Get(func() (pages []foundPage, err error) {
		const fewestZeros = 64
		end, err := f.source.ZerosFrom(0, f.source.Size())
		if f.source.Size()-end < fewestZeros {
			end = f.source.Size()
		}
		all := &chunk{file: &file{footerOffset: end}, footer: &footer{}, dataOffset: magicSize, stored: end}
		for at, follows := int64(magicSize), false; at < end && err == nil; {
			h, headerErr := all.pageHeader(f.source.Bytes, at)
			if source.Transient(headerErr) {
				return nil, headerErr
			} else if headerErr == nil {
				h.statistics = statistics{} // they would keep the file's bytes in memory
				pages, at, follows = append(pages, foundPage{h, follows}), h.end(), true
				continue
			}
			var length int64
			if length, err = f.fillerAt(at, end); length == 0 {
				break
			}
			at, follows = at+length, false
		}
		return pages, err
	})
}

// fillerAt measures the padding, copy of metadata or bloom filter at an offset; 0 if there is none.
func (f *file) fillerAt(offset, end int64) (int64, error) {
	data, err := f.source.Bytes(offset, min(64<<10, end-offset))
	if zeros := len(data) - len(bytes.TrimLeft(data, "\x00")); zeros > 0 || err != nil {
		return int64(zeros), err
	}
	if _, _, length := parseMetadataCopy(data); length > 0 {
		return int64(length), nil
	}
	// The header of a bloom filter ends with three unions that each have one choice.
	if length, size, err := parseBloomHeader(data); err == nil && bytes.HasSuffix(data[:length], []byte("\x1c\x1c\x00\x00\x1c\x1c\x00\x00\x00")) {
		return int64(length + size), nil
	}
	return 0, nil
}

const rebuiltTerm = "rebuilt"

// claimFoundPages shows the pages of a file whose footer cannot be read.
func (f *file) claimFoundPages(t *layout.Tile) error {
	pages, err := f.walkPages()
	if f.trailerErr == nil {
		pages = slices.DeleteFunc(slices.Clone(pages), func(p foundPage) bool { return p.end() > f.footerOffset })
	}
	if len(pages) == 0 {
		return err
	}
	space := t.Span().Space
	n := &layout.Node{Name: "pages", Kind: rebuiltTerm, Class: layout.Data, Term: rebuiltTerm, Span: space.Span(magicSize, pages[len(pages)-1].end()-magicSize)}
	n.Summary = "rebuilt: " + text.Count(len(pages), "page")
	n.Explain = layout.Says("%s, found by stepping from header to header. Only the footer said which column each belongs to; --schema-from lends a sibling's.", text.Count(len(pages), "page"))
	n.Fill = func(t *layout.Tile) error {
		t.Pad("it lies between chunks")
		for number, p := range pages {
			t.Lazy(fmt.Sprint("page_", number), space.Span(p.offset, p.end()-p.offset), func(n *layout.Node) error {
				f.describeFoundPage(n, p.pageHeader)
				return nil
			})
		}
		return nil
	}
	t.Add(n)
	return nil
}

func (f *file) describeFoundPage(n *layout.Node, h pageHeader) {
	p := &pageView{chunkView: &chunkView{file: f}, header: h}
	n.Label, n.Kind, n.Term, n.Summary = layout.Spaced(n.Name), kindPage, "page", text.Count(h.values, "value")+", "+h.encoding.String()
	if h.kind == pageDictionary {
		n.Class, n.Summary = layout.Dictionary, "dictionary of "+text.Count(h.values, "entry")
	}
	n.Explain = func(fig *layout.Figure) error {
		fig.Say("A %s of %s, whose body decompresses to %s. Nothing says which column it belongs to.", h.kind, text.Count(h.values, "value"), text.Size(h.decoded))
		_, err := p.stored()
		if err == nil && h.hasCRC {
			fig.Fact("checksum", "CRC-32 %08x, verified", h.crc)
		}
		return err
	}
	n.Fill = func(t *layout.Tile) error {
		t.Add(p.headerNode(n.Span.Space.Span(h.offset, int64(h.length))))
		t.Add(&layout.Node{
			Name: "body", Kind: "body", Term: "page body", Summary: "of an unknown type", Span: n.Span.Space.Span(h.bodyOffset(), int64(h.stored)),
			Explain: layout.Says("Without the footer, nothing says what type these values have, or which codec compressed them."),
		})
		return nil
	}
}
