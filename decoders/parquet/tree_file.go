package parquet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

const (
	kindChunk = "column_chunk"
	kindPage  = "page"
	kindIndex = "index"
)

// A piece is a stretch of the file that the footer points at.
type piece struct {
	extent
	group, column int32
	kind          pieceKind
}

type pieceKind uint8

const (
	pieceChunk pieceKind = iota
	pieceBloom
	pieceColumnIndex
	pieceOffsetIndex
)

func (f *file) describeRoot() {
	f.root.Term, f.root.Summary = "parquet", "Parquet"
	f.root.Fill = f.fillRoot
	f.root.Explain = func(fig *layout.Figure) error {
		ft, err := f.footer()
		if err == nil {
			fig.Say("A Parquet file of %s: %s in %s, each split into %s.", text.Size(f.source.Size()),
				text.Count(ft.totalRows, "row"), text.Count(len(ft.rows), "row group"), text.Count(len(ft.leaves), "column chunk"))
		}
		return err
	}
}

func (f *file) fillRoot(t *layout.Tile) error {
	space, size := t.Span().Space, f.source.Size()
	t.Lazy("magic", space.Span(0, min(size, magicSize)), describeMagic("opens"))
	if f.trailerErr != nil {
		return cmp.Or(f.claimFoundPages(t), f.trailerErr)
	}
	if f.footerLength > 0 {
		t.Add(f.footerNode(space))
	}
	if f.damage == nil {
		t.Add(f.footerLengthNode(space))
		t.Lazy("end_magic", space.Span(size-magicSize, magicSize), describeMagic("ends"))
	}
	ft, err := f.footer()
	if wantsKey(err) || err != nil && f.encryptedFooter && !source.Transient(err) {
		t.Leftover = lockedLeftover("pages and indexes that cannot be found, as " + table.BadMetadata.At(0, err).Message)
		return nil
	} else if err != nil {
		return cmp.Or(f.claimFoundPages(t), err)
	}
	pieces := f.pieces(ft)
	view := &fileView{file: f, footer: ft, space: space, pieces: pieces}
	t.Leftover = view.explainLeftover
	for len(pieces) > 0 {
		part := pieces[:sectionLength(pieces)]
		view.claimSection(t, part)
		pieces = pieces[len(part):]
	}
	return f.damage
}

// pieces lists everything that the footer points at, in file order.
func (f *file) pieces(ft *footer) []piece {
	ft.listing.Do(func() { ft.pieces = f.listPieces(ft) })
	return ft.pieces
}

func (f *file) listPieces(ft *footer) []piece {
	pieces := make([]piece, 0, len(ft.rows)*len(ft.leaves))
	var c chunk
	after := int64(magicSize)
	for group := range ft.rows {
		for column, l := range ft.leaves {
			c.open(f, ft, group, l)
			// A chunk that has no bytes here, or no believable place, is listed after the one before it.
			pages := extent{offset: after}
			if start := c.start(); start > 0 && start < f.footerOffset && c.stored > 0 && !c.external(f.footerOffset) {
				pages = extent{start, min(c.stored, f.footerOffset) + ft.writer.chunkSlack}
			}
			after = min(pages.end(), f.footerOffset)
			for kind, at := range [...]extent{pages, c.bloom, c.columnIndex, c.offsetIndex} {
				if pieceKind(kind) != pieceChunk && (at.length <= 0 || at.length > f.footerOffset) {
					at.length = f.footerOffset // unstated, so it gets whatever room there is
				}
				if at.offset > 0 && at.offset <= f.footerOffset {
					pieces = append(pieces, piece{at, int32(group), int32(column), pieceKind(kind)})
				}
			}
		}
	}
	byOffset := func(a, b piece) int { return cmp.Compare(a.offset, b.offset) }
	if !slices.IsSortedFunc(pieces, byOffset) {
		slices.SortStableFunc(pieces, byOffset)
	}
	return pieces
}

// sectionLength counts the leading pieces that make one child of the root: a row group's chunks
// with whatever lies between them, or a run of one kind of index.
func sectionLength(pieces []piece) (length int) {
	first := pieces[0]
	for i, p := range pieces {
		switch {
		case p.kind == first.kind && (p.kind != pieceChunk || p.group == first.group):
			length = i + 1
		case p.kind == pieceChunk || first.kind != pieceChunk:
			return length
		}
	}
	return length
}

// fileView makes the nodes between the magic and the footer.
type fileView struct {
	file   *file
	footer *footer
	space  *layout.Space
	pieces []piece
}

func (v *fileView) span(pieces []piece) layout.Span {
	end := pieces[0].offset
	for _, p := range pieces {
		end = max(end, p.end())
	}
	return v.space.Span(pieces[0].offset, end-pieces[0].offset)
}

func (v *fileView) claimSection(t *layout.Tile, pieces []piece) {
	if pieces[0].kind == pieceChunk {
		v.claimRowGroup(t, pieces)
		return
	}
	index := &indexKinds[pieces[0].kind]
	t.Lazy(index.plural, v.span(pieces), func(n *layout.Node) error {
		n.Label, n.Kind, n.Class, n.Term = index.noun+index.plural[len(index.noun):], "indexes", layout.Index, index.term
		n.Summary = text.Count(len(pieces), "chunk")
		n.Explain = layout.Says("%s, one for each of as many column chunks.", text.Count(len(pieces), index.noun))
		n.Fill = func(t *layout.Tile) error {
			t.Leftover = v.explainLeftover
			for rest := pieces; len(rest) > 0; {
				length := 1
				for length < len(rest) && rest[length].group == rest[0].group {
					length++
				}
				v.claimRowGroup(t, rest[:length])
				rest = rest[length:]
			}
			return nil
		}
		return nil
	})
}

// claimRowGroup claims a row group's chunks, or its share of a run of indexes.
func (v *fileView) claimRowGroup(t *layout.Tile, pieces []piece) {
	group, kind := int(pieces[0].group), pieces[0].kind
	t.Lazy("row_group_"+strconv.Itoa(group), v.span(pieces), func(n *layout.Node) error {
		rows := layout.Rows{First: v.footer.firstRows[group], Count: v.footer.rows[group]}
		n.Label, n.Kind, n.Term = fmt.Sprint("row group ", group), "row_group", "row group"
		n.Summary, n.Rows = text.Count(rows.Count, "row"), rows.Known()
		n.Explain = layout.Says("Holds %s of %s, as %s in %s, which is %s of the file.", rows, text.Number(v.footer.totalRows),
			text.Count(len(v.footer.leaves), "column chunk"), n.Extent(), text.Percent(n.Span.Length(), v.file.source.Size()))
		if v.footer.rebuilt != nil {
			n.Term, n.Summary = rebuiltTerm, "rebuilt: "+n.Summary
			n.Also(layout.Says("The footer is lost. These pages were shared out among the columns of a sibling's schema."))
		}
		if kind != pieceChunk {
			n.Kind, n.Term, n.Summary = "indexes", indexKinds[kind].term, text.Count(len(pieces), "column")
			n.Explain = layout.Says("%s for row group %d, which holds %s.", text.Count(len(pieces), indexKinds[kind].noun), group, rows)
		}
		n.Fill = func(t *layout.Tile) error {
			t.Leftover = v.explainLeftover
			for i := range pieces {
				v.claimPiece(t, &pieces[i], kind)
			}
			return nil
		}
		return nil
	})
}

func (v *fileView) claimPiece(t *layout.Tile, p *piece, among pieceKind) {
	l := v.footer.leaves[p.column]
	name := l.path()
	if p.kind != among {
		name += "." + indexKinds[p.kind].singular
	}
	t.Lazy(name, v.space.Span(p.offset, p.length), func(n *layout.Node) error {
		c := &chunkView{node: n}
		c.open(v.file, v.footer, int(p.group), l)
		if n.Column, n.Rows = &l.column, c.rows().Known(); p.kind == among {
			n.Label = l.column.Name
		}
		switch {
		case p.kind == pieceChunk && c.seal != nil && wantsKey(c.seal.locked):
			c.describeLocked()
			return nil
		case p.kind == pieceChunk:
			return c.describe(v.explainLeftover)
		default:
			c.describeIndex(p.kind, v.explainLeftover)
			return nil
		}
	})
}

// explainLeftover recognises the copy of a chunk's metadata that many writers leave after it.
func (v *fileView) explainLeftover(n *layout.Node) (bool, error) {
	const longestCopy = 1 << 20
	if v.footer.countColumns(isHidden.in) > 0 {
		return lockedLeftover("columns whose places are encrypted, with keys that were not given")(n)
	}
	data, err := n.Span.Head(longestCopy)
	if err != nil {
		return false, err
	}
	meta, of, length := parseMetadataCopy(data)
	if length == 0 && v.footer.encryption != nil && moduleLength(data) == n.Span.Length() {
		return lockedLeftover("a module that nothing points at: a spare copy of a chunk's metadata, as Arrow's writers leave")(n)
	} else if length == 0 {
		return false, nil
	}
	notes := annotator{file: v.file}
	after, _ := slices.BinarySearchFunc(v.pieces, n.Span.Offset(), func(p piece, offset int64) int { return cmp.Compare(p.offset, offset) })
	if after > 0 && v.pieces[after-1].kind == pieceChunk && v.pieces[after-1].offset >= meta.start() {
		notes.leaf = v.footer.leaves[v.pieces[after-1].column]
		n.Column = &notes.leaf.column
	}
	n.Label, n.Kind, n.Class, n.Summary, n.Term = "metadata copy", "struct", layout.Metadata, of.Name, "thrift"
	n.Explain = layout.Says("A spare %s that the writer left after a chunk. Nothing points at it: only the footer's copy counts.", of.Name)
	n.Fill = func(t *layout.Tile) error {
		t.Leftover = v.explainLeftover
		return notes.tree().Fill(t, layout.Buffer{Space: v.space, Base: n.Span.Offset(), Data: data}, of)
	}
	return true, nil
}

func describeMagic(verb string) func(*layout.Node) error {
	return func(n *layout.Node) error {
		data, err := n.Span.Head(magicSize)
		if err != nil {
			return err
		}
		if string(data) != magic && string(data) != encryptedMagic {
			return fmt.Errorf("the file starts with %q, not PAR1", data)
		}
		if verb == "ends" {
			n.Label = "magic"
		}
		n.Kind, n.Class, n.Value, n.Term = "magic", layout.Framing, table.Quote(string(data)), "magic"
		n.Explain = func(fig *layout.Figure) error {
			fig.Say("The four letters %s that every such file %s with.", data, verb)
			fig.Draw(layout.LetterStrip(data))
			return nil
		}
		return nil
	}
}

func (f *file) footerLengthNode(space *layout.Space) *layout.Node {
	n := &layout.Node{
		Name: "footer_length", Label: "footer length", Kind: layout.KindField, Class: layout.Framing, Term: "footer",
		Span: space.Span(f.footerOffset+f.footerLength, 4), Value: strconv.FormatInt(f.footerLength, 10), Link: f.root.LinkTo(f.footerOffset, "footer"),
	}
	n.Explain = func(fig *layout.Figure) error {
		data, err := n.Span.Head(4)
		fig.Say("A reader starts here. Going back %s from this field leads to the footer, at offset %s.",
			text.Count(f.footerLength, "byte"), text.Number(f.footerOffset))
		fig.Draw(layout.LittleEndianStrip(data, n.Value))
		return err
	}
	return n
}

func (f *file) footerNode(space *layout.Space) *layout.Node {
	n := &layout.Node{
		Name: "footer", Kind: "footer", Class: layout.Metadata, Term: "footer", Summary: fileMetaDataIDL.Name,
		Span: space.Span(f.footerOffset, f.footerLength),
	}
	if f.encryptedFooter {
		n.Summary = "encrypted"
	}
	if f.damage != nil {
		n.Term, n.Summary = rebuiltTerm, "rebuilt: found without its length"
	}
	n.Explain = func(fig *layout.Figure) error {
		ft, err := f.footer()
		if err != nil {
			return err
		}
		fig.Say("Describes %s and %s in %s, which is %s of the file.", text.Count(len(ft.leaves), "column"),
			text.Count(len(ft.rows), "row group"), n.Extent(), text.Percent(f.footerLength, f.source.Size()))
		if ft.createdBy != "" {
			fig.Fact("written by", "%s", ft.createdBy)
		}
		return nil
	}
	n.Fill = func(t *layout.Tile) error {
		data, err := f.source.Pin(f.footerOffset, f.footerLength)
		if err != nil {
			return err
		}
		return f.fillFooter(t, layout.Buffer{Space: space, Base: f.footerOffset, Data: data})
	}
	return n
}

func (f *file) fillFooter(t *layout.Tile, data layout.Buffer) error {
	notes := annotator{file: f}
	if !f.encryptedFooter {
		switch ft, err := f.footer(); {
		case source.Transient(err):
			return err
		case wantsKey(err):
			t.Leftover = signatureLeftover(&module{locked: err})
		case err == nil && ft.encryption != nil:
			t.Leftover = signatureLeftover(ft.footerModule)
		}
		return notes.tree().Fill(t, data, &fileMetaDataIDL)
	}
	sealed, _ := f.sealedFooter()
	if err := notes.tree().Fill(t, data, &fileCryptoIDL); err != nil || sealed == nil {
		return err
	}
	_, err := f.claimModule(t, "metadata", f.footerOffset+sealed.start, sealed.module, notes.fill(&fileMetaDataIDL))
	return err
}
