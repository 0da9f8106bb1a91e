package parquet

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"strata/decoders/encodings"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// These functions run the page decoders over bytes that lie in no file. Each gives a specimen its
// Root and Values.

func bareFile(s *table.Specimen) *file {
	src := source.FromBytes(s.Encoding, s.Bytes)
	s.Root = layout.NewRoot(src)
	return &file{source: src, root: s.Root}
}

// barePage is a page without a header, whose body is part of the file.
func (f *file) barePage(l *leaf, h pageHeader, rows int) *pageView {
	ft := &footer{rows: []int64{int64(rows)}, firstRows: []int64{0}}
	h.decoded, h.repEncoding, h.defEncoding = h.stored, encRLE, encRLE
	return &pageView{header: h, chunkView: &chunkView{
		file: f, footer: ft, leaf: l, counted: []pageLocation{{offset: h.offset}},
	}}
}

func (p *pageView) bareNode(name string, describe func(*layout.Node)) *layout.Node {
	n := &layout.Node{Name: name, Class: layout.Data, Span: p.file.root.Span.Space.Span(p.header.offset, int64(p.header.stored))}
	describe(n)
	return n
}

func adopt(root *layout.Node, children ...*layout.Node) {
	root.Fill = func(t *layout.Tile) error {
		for _, child := range children {
			t.Add(child)
		}
		return nil
	}
}

var bareTypes = map[string]physicalType{
	"int32": typeInt32, "int64": typeInt64, "float": typeFloat, "double": typeDouble, "string": typeByteArray, "boolean": typeBoolean,
}

func (e *element) setBareType(name string) {
	if e.isLeaf, e.physical = true, bareTypes[name]; name == "string" {
		e.logical.name = "STRING"
	}
}

func bareLeaf(typeName string) *leaf {
	root := &element{}
	root.children = []*element{{name: "value", parent: root}}
	root.children[0].setBareType(typeName)
	return newSchema(root).leaves[0]
}

func (p *pageView) decodeAll(v *table.Vector, count int) error {
	if count == 0 {
		return nil
	}
	decode, err := p.openValues()
	if err == nil {
		err = decode(v, count)
	}
	p.leaf.convert(v, 0)
	return err
}

// ReadValues decodes a count of values in an encoding that parquet.thrift names.
func ReadValues(s *table.Specimen, name string, count int) error {
	h := pageHeader{values: count, stored: len(s.Bytes), encoding: encoding(slices.Index(encodingNames, name))}
	p, v := bareFile(s).barePage(bareLeaf(s.Type), h, count), &table.Vector{Len: count}
	if err := p.decodeAll(v, count); err != nil {
		return err
	}
	adopt(s.Root, p.bareNode("values", p.describeValues))
	s.Values = table.SpellAll(p.leaf.field, v)
	return nil
}

// ReadDictionary decodes some plain entries of a size, and the count of indices after them.
func ReadDictionary(s *table.Specimen, entries, size, count int) error {
	f, l := bareFile(s), bareLeaf(s.Type)
	first := f.barePage(l, pageHeader{kind: pageDictionary, values: entries, stored: size}, 0)
	p := f.barePage(l, pageHeader{offset: int64(size), values: count, stored: len(s.Bytes) - size, encoding: encDictionary}, count)
	v := &table.Vector{Len: count, Dictionary: &table.Dictionary{Values: table.Vector{Len: entries}}}
	if err := errors.Join(first.decodeAll(&v.Dictionary.Values, entries), p.decodeAll(v, count)); err != nil {
		return err
	}
	if err := checkIndices(v.Indices, v.Dictionary); err != nil {
		return err
	}
	adopt(s.Root, first.bareNode("dictionary", first.describeEntries), p.bareNode("indices", p.describeValues))
	s.Values = table.SpellAll(l.field, v)
	// With no page header to find it by, the dictionary has to be in the cache already.
	_, err := f.source.Cache.Load(dictionaryKey{p.start(), l}, func() (*table.Dictionary, int64, error) { return v.Dictionary, 0, nil })
	return err
}

// ReadPacked decodes a count of numbers of a width: hybrid runs, or else bare bit-packing.
func ReadPacked(s *table.Specimen, width, count int, inRuns bool) error {
	numbers, runs := make([]int64, count), encodings.NewHybrid(s.Bytes, width)
	switch {
	case inRuns:
		if err := runs.Read(numbers); err != nil {
			return err
		}
	case count*width > 8*len(s.Bytes):
		return encodings.ErrShort
	default:
		encodings.Unpack(numbers, s.Bytes, width, 0)
	}
	s.Values = table.SpellAll(&table.Field{Kind: table.Int}, &table.Vector{Len: count, Ints: numbers})
	ints := &smallInts{
		noun: "number", role: layout.RoleValue, width: width, count: count,
		rows: func(first, count int) (layout.Rows, error) {
			return layout.Rows{First: int64(first), Count: int64(count)}, nil
		},
		mean: func(n uint32) (smallMeaning, error) {
			return smallMeaning{value: strconv.Itoa(int(n))}, nil
		},
	}
	root := bareFile(s).root
	n := &layout.Node{Name: "values", Kind: "values", Class: layout.Data, Span: root.Span, Term: "hybrid"}
	mount(n, func(data layout.Buffer) (layout.Series, error) {
		if inRuns {
			return ints.runs(n, data), nil
		}
		return ints.packed(n, data, false), nil
	})
	n.Explain = func(f *layout.Figure) error {
		f.Say("%s at %s each. The bytes do not hold that width: a reader has to know it.", text.Count(count, "number"), text.Count(width, "bit"))
		for first := 0; !inRuns && first < min(count, 64); first += 8 {
			strip := layout.PackedStrip(s.Bytes[first*width/8:], width, count-first, -1, false, []string{"number"}, func(i int) []string {
				return s.Values[first+i:][:1:1]
			})
			strip.Excerpt = false
			f.Draw(strip)
		}
		return nil
	}
	if !inRuns {
		n.Kind, n.Term, n.Label = "run", "number", fmt.Sprint("packed at ", text.Count(width, "bit"))
	}
	adopt(root, n)
	return nil
}
