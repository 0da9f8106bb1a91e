package decoders

import (
	"fmt"

	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

var plainBytes = table.Format{ID: table.UnknownID, Name: "Unknown format", Unit: "line"}

// unknownFile has only bytes to show. Everything else says why.
type unknownFile struct {
	root *layout.Node
	why  error
}

func newUnknownFile(src *source.Source, why error) table.File {
	const lineSize = 16
	root := layout.NewRoot(src)
	root.Summary, root.Explain = "plain bytes", layout.Says("Only its bytes can be shown: %s.", why)
	describe := func(n *layout.Node, _ int) error {
		data, err := n.Span.Load()
		n.Kind, n.Explain = "bytes", root.Explain
		n.Value, n.Summary = table.SpellBytes(data.Data)
		return err
	}
	root.Fill = func(t *layout.Tile) error {
		space, lines := t.Span().Space, src.Size()/lineSize
		t.Add(&layout.Node{Name: "bytes", Kind: "bytes", Class: layout.Data, Span: t.Span(), Explain: root.Explain, Fill: func(t *layout.Tile) error {
			layout.Array{First: space.Span(0, lineSize), Length: int(lines), Build: describe}.Splice(t)
			if rest := space.Span(lines*lineSize, src.Size()%lineSize); rest.Bits() > 0 {
				t.Lazy(fmt.Sprint(lines), rest, func(n *layout.Node) error { return describe(n, 0) })
			}
			return nil
		}})
		return nil
	}
	return unknownFile{root, why}
}

func (unknownFile) Format() *table.Format { return &plainBytes }

func (f unknownFile) Root() *layout.Node { return f.root }

func (f unknownFile) Schema() (*table.Field, error) { return nil, f.why }

func (f unknownFile) NativeSchema() (string, error) { return "", f.why }

func (f unknownFile) Summary() (*table.Summary, error) { return nil, f.why }

func (f unknownFile) Read(table.Request) (table.Batches, error) { return nil, f.why }

func (f unknownFile) Locate(int64, []table.Part, int) ([]layout.Step, bool, error) {
	return nil, false, f.why
}
