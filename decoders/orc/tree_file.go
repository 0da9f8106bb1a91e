package orc

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"

	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

const (
	kindStripe = "stripe"
	kindStream = "stream"
	kindFooter = "footer"
)

func (f *file) describeRoot() {
	f.root.Term, f.root.Summary, f.root.Fill = "orc", "ORC", f.fillRoot
	f.root.Explain = func(fig *layout.Figure) error {
		ft, err := f.footer()
		if err == nil {
			fig.Say("An ORC file of %s: %s in %s.", text.Size(f.source.Size()), text.Count(ft.rows, "row"), text.Count(len(ft.stripes), "stripe"))
		}
		return err
	}
}

func (f *file) fillRoot(t *layout.Tile) error {
	space := t.Span().Space
	header := space.Span(0, min(int64(len(magic)), f.source.Size()))
	if f.scriptErr != nil {
		t.Lazy("header", header, describeHeader)
		return cmp.Or(f.claimFoundStripes(t), f.scriptErr)
	}
	ft, err := f.footer()
	if source.Transient(err) {
		return err
	}
	if err != nil || !ft.rebuilt {
		f.claimTail(t, &f.script, ft)
	}
	// The earliest files have no header: their first stripe starts at 0.
	if f.script.encryptedStats.offset > 0 && (err != nil || len(ft.stripes) == 0 || ft.stripes[0].index.offset > 0) {
		t.Lazy("header", header, describeHeader)
	}
	if err != nil {
		return cmp.Or(f.claimFoundStripes(t), err)
	}
	t.Leftover = f.explainLeftover
	f.claimStripes(t, ft)
	return f.damage
}

func (f *file) claimStripes(t *layout.Tile, ft *footer) {
	space := t.Span().Space
	for number := range ft.stripes {
		whole := ft.stripes[number].whole()
		t.Lazy("stripe_"+strconv.Itoa(number), space.Span(whole.offset, whole.length), func(n *layout.Node) error {
			f.describeStripe(n, ft, number)
			return nil
		})
	}
}

func describeHeader(n *layout.Node) error {
	data, err := n.Span.Head(int64(len(magic)))
	if err != nil {
		return err
	}
	if string(data) != magic {
		return fmt.Errorf("the file starts with %q, not ORC", data)
	}
	n.Kind, n.Class, n.Value, n.Term = "magic", layout.Framing, table.Quote(magic), "magic"
	n.Explain = func(fig *layout.Figure) error {
		fig.Say("The three letters ORC that every such file opens with.")
		fig.Draw(layout.LetterStrip(data))
		return nil
	}
	return nil
}

// messageNode is a protobuf message that takes an extent, compressed by a codec.
func (f *file) messageNode(name string, at extent, codec compression, of *message, notes annotator) *layout.Node {
	n := &layout.Node{
		Name: name, Kind: kindFooter, Class: layout.Metadata, Summary: of.Name, Term: name, Span: f.root.Span.Space.Span(at.offset, at.length),
		Fill: func(t *layout.Tile) error { return notes.fill(t, of) },
	}
	if codec.codec != codecNone && at.length > 0 {
		(&chunked{file: f, compression: codec, stored: at}).compress(n)
	}
	return n
}

// claimTail claims the parts that a postscript describes. ft is nil if the footer is damaged.
func (f *file) claimTail(t *layout.Tile, script *postscript, ft *footer) {
	space, notes := t.Span().Space, annotator{file: f, footer: ft}
	if script.encryptedStats.length > 0 {
		n := &layout.Node{Name: "encrypted_statistics", Span: space.Span(script.encryptedStats.offset, script.encryptedStats.length)}
		markEncrypted(n, "the encrypted columns' statistics")
		t.Add(n)
	}
	if script.metadata.length > 0 {
		metadata := f.messageNode("metadata", script.metadata, script.compression, &metadataIDL, notes)
		metadata.Summary, metadata.Explain = "stripe statistics", layout.Says("Each column's statistics in each stripe, in %s.", metadata.Extent())
		t.Add(metadata)
	}
	footerNode := f.messageNode("footer", script.footer, script.compression, &footerIDL, notes)
	footerNode.Explain = layout.Says("Says what the columns are and where the stripes lie, in %s.", footerNode.Extent())
	if f.damage != nil && script == &f.script {
		footerNode.Term, footerNode.Summary = "rebuilt", "rebuilt: an earlier footer stands in for the last"
	}
	t.Add(footerNode)

	notes.script = script
	self := f.messageNode("postscript", script.self, compression{}, &postscriptIDL, notes)
	self.Summary = fmt.Sprintf("%s, version %s", script.codecName(), script.versionName())
	self.Explain = layout.Says("Says that the footer takes the %s before it, and that the rest of the file is %s.",
		text.Count(script.footer.length, "byte"), script.codecName())
	t.Add(self)
	t.Add(&layout.Node{
		Name: "postscript_length", Label: "postscript length", Kind: layout.KindField, Class: layout.Framing, Term: "postscript",
		Span: space.Span(script.self.end(), 1), Value: strconv.FormatInt(script.self.length, 10), Link: f.root.LinkTo(script.self.offset, kindFooter),
		Explain: layout.Says("A reader starts here. Going back %s from this one leads to the postscript, at offset %s.",
			text.Count(script.self.length, "byte"), text.Number(script.self.offset)),
	})
}

func markEncrypted(n *layout.Node, what string) {
	n.Label, n.Kind, n.Class, n.Summary, n.Term = layout.Spaced(n.Name), layout.KindEncrypted, layout.Unused, "encrypted", "encryption"
	n.Explain = layout.Says("%s of %s, which strata does not decrypt.", n.Extent(), what)
}

// explainLeftover recognises a dead tail between stripes, which streaming writers leave. Like a live
// one it is read from its end, after any padding.
func (f *file) explainLeftover(n *layout.Node) (bool, error) {
	const step, longestPostscript = 1 << 20, 256
	start, end := n.Span.Offset(), n.Span.Offset()+n.Span.Length()
	for zeros := true; zeros && end > start; {
		data, err := f.source.Bytes(max(end-step, start), min(step, end-start))
		if err != nil {
			return false, err
		}
		kept := len(bytes.TrimRight(data, "\x00"))
		end, zeros = end-int64(len(data)-kept), kept == 0
	}
	tail, err := f.source.Bytes(max(end-longestPostscript, start), min(longestPostscript, end-start))
	if err != nil {
		return false, err
	}
	script, err := parsePostscript(tail, end)
	if err != nil || !script.hasMagic || script.fits() != nil || script.encryptedStats.offset < start {
		return false, nil
	}
	n.Label, n.Kind, n.Class, n.Summary, n.Term = "dead footer", "dead_footer", layout.Metadata, "an earlier tail", "dead footer"
	n.Explain = layout.Says("The file once ended here, at byte %s. A later footer has replaced this one, and nothing points at it.", text.Number(end))
	n.Fill = func(t *layout.Tile) error {
		ft, err := f.footer()
		t.Leftover = f.explainLeftover
		f.claimTail(t, &script, ft)
		return err
	}
	return true, nil
}
