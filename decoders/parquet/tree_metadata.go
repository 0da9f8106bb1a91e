package parquet

import (
	"fmt"
	"strings"

	"strata/decoders/thrift"
	"strata/decoders/wkb"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// annotator adds to Thrift nodes what takes Parquet to know: typed bounds, links and names.
type annotator struct {
	file *file
	// leaf is the column that the struct is about. In the footer, position tells instead.
	leaf *leaf
}

func (a annotator) tree() thrift.Tree { return thrift.Tree{Annotate: a.annotate} }

// fill makes a Fill for a node, or a space, that is one struct.
func (a annotator) fill(of *structType) func(*layout.Tile) error {
	return func(t *layout.Tile) error {
		data, err := t.Span().Load()
		if err != nil {
			return err
		}
		return a.tree().Fill(t, data, of)
	}
}

func (a annotator) leafAt(v *thrift.Value) *leaf {
	column := max(v.IndexIn("columns"), v.IndexIn("column_orders"))
	if a.leaf != nil || column < 0 {
		return a.leaf
	}
	// The schema may be sound where the rest of the footer is not.
	if s, err := a.file.schema(); err == nil && column < len(s.leaves) {
		return s.leaves[column]
	}
	return nil
}

func (a annotator) annotate(n *layout.Node, v *thrift.Value) {
	switch name := v.Field.Name; {
	case v.Type == thrift.Struct:
		a.annotateStruct(n, v)
	case v.Type == thrift.Binary && (strings.HasPrefix(name, "min") || strings.HasPrefix(name, "max")):
		if l := a.leafAt(v); l != nil {
			if bound := l.decodeBounds(v.Bytes); bound != nil {
				n.Value, n.Summary, n.Term = table.Spell(l.field, bound, 0, table.Style{}), "", "statistics"
			}
		}
	case v.Type == thrift.Binary && v.Owner == &keyValueIDL && name == "value":
		propertyOf(v.In).Describe(n)
	case v.Type == thrift.I64 && strings.HasSuffix(name, "offset") && name != "file_offset" && v.Int > 0:
		n.Link = a.file.root.LinkTo(v.Int, kindPage, kindIndex)
	case name == "encrypted_column_metadata" && v.Type == thrift.Binary:
		a.annotateSealed(n, v)
	case name == "geospatial_types" && v.Index >= 0:
		n.Summary = wkb.TypeName(v.Int)
	case name == "crc":
		n.Summary = fmt.Sprintf("%08x", uint32(v.Int))
	}
}

func (a annotator) annotateSealed(n *layout.Node, v *thrift.Value) {
	ft, err := a.file.footer()
	group, l := v.IndexIn("row_groups"), a.leafAt(v)
	if err != nil || l == nil || group < 0 || group >= len(ft.rows) {
		return
	}
	var c chunk
	if c.open(a.file, ft, group, l); c.seal == nil {
		return
	}
	start := n.Span.Offset() + n.Span.Length() - int64(len(v.Bytes))
	n.Value, n.Summary = "", text.Size(len(v.Bytes))
	n.Fill = func(t *layout.Tile) error {
		t.Add(&layout.Node{
			Name: "header", Kind: "header", Class: layout.Framing, Term: "thrift", Summary: "field 9, and its length",
			Span: n.Span.Space.Span(n.Span.Offset(), start-n.Span.Offset()), Explain: n.Explain,
		})
		_, err := a.file.claimModule(t, "metadata", start, c.seal.module(moduleColumnMetaData, 0), annotator{a.file, l}.fill(&columnMetaDataIDL))
		return err
	}
}

func (a annotator) annotateStruct(n *layout.Node, v *thrift.Value) {
	r := &thrift.Reader{Data: v.Bytes}
	if v.Field.Name == "geospatial_statistics" {
		n.Summary, n.Term = readBox(v.Bytes).String(), "bounding box"
	}
	switch l := a.leafAt(v); v.Field.Struct {
	case &schemaElementIDL:
		e := readElement(r, thrift.Struct, &element{})
		n.Label, n.Summary = n.Label+" "+e.name, e.declaration()
	case &rowGroupIDL:
		n.Label, n.Term = fmt.Sprint("row group ", v.Index), "row group"
	case &columnChunkIDL, &columnOrderIDL:
		if l != nil {
			n.Label, n.Column = l.column.Name, &l.column
		}
	case &statisticsIDL:
		s := statistics{nulls: -1}
		if s.read(r, thrift.Struct); l != nil {
			n.Summary, n.Term = l.describeStatistics(s), "statistics"
		}
	case &keyValueIDL:
		property := propertyOf(v)
		n.Label = property.Key
		property.Describe(n)
	case &pageLocationIDL:
		at := readPageLocation(r, thrift.Struct)
		n.Label, n.Link = fmt.Sprint("page ", v.Index), a.file.root.LinkTo(at.offset, kindPage)
		n.Summary = fmt.Sprintf("at %s, from row %s", text.Number(at.offset), text.Number(at.firstRow))
	}
}

func propertyOf(pair *thrift.Value) table.Property {
	return layOut(readKeyValue(&thrift.Reader{Data: pair.Bytes}, thrift.Struct))
}
