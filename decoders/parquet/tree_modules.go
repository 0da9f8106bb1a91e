package parquet

import (
	"strconv"

	"strata/decoders/record"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

const moduleTerm = "module"

type moduleKey struct {
	space  *layout.Space
	offset int64
}

// describeModule makes n the node of the module that is its span. fill claims what the ciphertext decrypts to.
func (f *file) describeModule(n *layout.Node, m *module, fill func(*layout.Tile) error) {
	span := n.Span
	decrypted := func() ([]byte, error) {
		return f.source.Cache.LoadBytes(moduleKey{span.Space, span.Offset()}, func() ([]byte, error) {
			data, err := span.Load()
			if err != nil {
				return nil, err
			}
			return m.open(data.Data)
		})
	}
	size := span.Length() - int64(m.overhead())
	n.Kind, n.Term, n.Value, n.Summary = moduleTerm, moduleTerm, "", m.cipherName()+" "+m.kind.String()
	n.Explain = func(fig *layout.Figure) error {
		fig.Say("The %s, encrypted with %s. Its length, nonce and any tag add %s to it.", m.kind, m.cipherName(), text.Count(m.overhead(), "byte"))
		return explainOpening(fig, m, decrypted)
	}
	n.Fill = func(t *layout.Tile) error {
		head, err := span.Head(prefixSize + nonceSize)
		if err == nil {
			err = m.checkLength(moduleLength(head), span.Length())
		}
		if err != nil {
			return err
		}
		start := layout.Buffer{Space: span.Space, Base: span.Offset(), Data: head}
		t.Add(lengthNode(start.Slice(0, prefixSize), "the rest of the module takes"))
		t.Add(nonceNode(start.From(prefixSize)))
		ciphertext := &layout.Node{
			Name: "ciphertext", Kind: layout.KindEncrypted, Term: moduleTerm, Summary: "locked", Span: span.Space.Span(span.Offset()+int64(len(head)), size),
			Explain: func(fig *layout.Figure) error {
				fig.Say("The %s, each bit of it flipped or not by a stream that the key and the nonce give.", m.kind)
				return explainOpening(fig, m, decrypted)
			},
		}
		if t.Add(ciphertext); m.key != nil {
			ciphertext.Summary = "decrypted → " + text.Size(size)
			ciphertext.Open(layout.Block(decrypted), size, fill)
		}
		if m.untagged {
			return nil
		}
		tag, err := span.Space.Span(span.Offset()+span.Length()-tagSize, tagSize).Load()
		if err == nil {
			t.Add(tagNode(tag, m, func() error { _, err := decrypted(); return err }))
		}
		return err
	}
}

func explainOpening(fig *layout.Figure, m *module, decrypt func() ([]byte, error)) error {
	_, err := decrypt()
	switch {
	case m.key == nil:
		fig.Fact("locked", "%v", m.locked)
		return nil
	case m.untagged:
		fig.Fact("tag", "none, so a changed bit goes unnoticed")
	case err == nil:
		fig.Fact("tag", "verified")
	}
	return err
}

func bytesField(name string, data layout.Buffer, says string) *layout.Node {
	value, summary := table.SpellBytes(data.Data)
	n := record.Field(name, data, value, says, nil)
	n.Summary, n.Term = summary, moduleTerm
	return n
}

func nonceNode(data layout.Buffer) *layout.Node {
	return bytesField("nonce", data, "Twelve random bytes, so that one key never gives the same stream twice. They are no secret.")
}

func tagNode(data layout.Buffer, m *module, verify func() error) *layout.Node {
	n := bytesField("tag", data, "A checksum that only the key's holder can make. It covers the content and the AAD, which names this place in this file.")
	n.Also(func(fig *layout.Figure) error {
		fig.Fact("AAD", "% x", m.aad)
		return explainOpening(fig, m, func() ([]byte, error) { return nil, verify() })
	})
	return n
}

// claimModule claims the module at an offset of a tile, and returns its end.
func (f *file) claimModule(t *layout.Tile, name string, offset int64, m *module, fill func(*layout.Tile) error) (int64, error) {
	span := t.Span()
	room := span.Offset() + span.Length() - offset
	prefix, err := span.Space.Read(offset, min(prefixSize, room))
	if err == nil {
		err = m.checkLength(moduleLength(prefix), room)
	}
	if err != nil {
		return 0, err
	}
	n := &layout.Node{Name: name, Label: layout.Spaced(name), Span: span.Space.Span(offset, moduleLength(prefix))}
	f.describeModule(n, m, fill)
	t.Add(n)
	return offset + n.Span.Length(), nil
}

// signatureLeftover explains what follows the Thrift of a plaintext footer.
func signatureLeftover(m *module) func(*layout.Node) (bool, error) {
	return func(n *layout.Node) (bool, error) {
		data, err := n.Span.Load()
		if err != nil || len(data.Data) != signatureSize {
			return false, err
		}
		n.Label, n.Kind, n.Term, n.Summary = "signature", "signature", "signature", text.Either(m.key == nil, "not verified", "verified")
		n.Explain = layout.Says("The nonce and the tag that encrypting the footer gives; the ciphertext is not kept. It is %s.", n.Summary)
		n.Fill = func(t *layout.Tile) error {
			t.Add(nonceNode(data.Slice(0, nonceSize)))
			t.Add(tagNode(data.From(nonceSize), m, func() error { return nil }))
			return nil
		}
		return true, nil
	}
}

// lockedLeftover stands for bytes whose places only encrypted metadata tells.
func lockedLeftover(what string) func(*layout.Node) (bool, error) {
	return func(n *layout.Node) (bool, error) {
		n.Label, n.Kind, n.Class, n.Summary, n.Term = layout.KindEncrypted, layout.KindEncrypted, layout.Data, "locked", "encryption"
		n.Explain = layout.Says("%s of %s.", n.Extent(), what)
		return true, nil
	}
}

// describeLocked shows a chunk that has no key. Lengths are in the clear, so its modules can still be told apart.
func (c *chunkView) describeLocked() {
	n, s := c.node, c.seal
	n.Kind, n.Class, n.Term, n.Summary = kindChunk, layout.Data, "encryption", "locked"
	n.Explain = layout.Says("Column `%s` of row group %d cannot be read: %v.", c.leaf.column.Name, c.group, s.locked)
	if n.Span.Bits() == 0 {
		return
	}
	end := n.Span.Offset() + n.Span.Length()
	modules := &layout.Sequence[int64]{
		Span: n.Span, Prefix: "module_", Start: n.Span.Offset(), Leftover: lockedLeftover("pages whose levels lie in the clear between their modules"),
		Next: func(at *int64) (int64, error) {
			prefix, err := n.Span.Space.Read(*at, min(prefixSize, end-*at))
			if length := moduleLength(prefix); err != nil || length < prefixSize+nonceSize || length > end-*at {
				return -1, err
			}
			*at += moduleLength(prefix)
			return 8 * *at, nil
		},
		Build: func(part *layout.Node, number int, _, _ *int64) error {
			kinds := [2]moduleType{moduleDataPageHeader, moduleDataPage}
			page := number / 2
			if c.start() == c.dictionaryOffset && c.start() != c.dataOffset {
				if page--; page < 0 {
					kinds = [2]moduleType{moduleDictionaryPageHeader, moduleDictionaryPage}
				}
			}
			part.Label = "module " + strconv.Itoa(number)
			c.file.describeModule(part, s.module(kinds[number%2], page), nil)
			return nil
		},
	}
	n.Fill = func(t *layout.Tile) error {
		modules.Splice(t)
		return nil
	}
}
