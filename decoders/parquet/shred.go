package parquet

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"strconv"
	"strings"

	"encoding/json/jsontext"

	"strata/decoders/encodings"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// datum is a JSON value, with an object's keys in their order. A missing value is the zero datum.
type datum struct {
	kind  jsontext.Kind
	text  string
	keys  []string
	parts []datum
}

func readDatum(d *jsontext.Decoder) (datum, error) {
	token, err := d.ReadToken()
	if err != nil {
		return datum{}, err
	}
	v := datum{kind: token.Kind(), text: token.String()}
	if x, err := strconv.ParseFloat(v.text, 64); v.kind == '0' && (err != nil || v.typeName() == "double" && math.Abs(x) >= 1<<53 && !strings.ContainsAny(v.text, ".eE")) {
		return v, fmt.Errorf("%s fits neither an int64 nor a double", text.Brief(v.text, 40))
	}
	if v.kind != '{' && v.kind != '[' {
		return v, nil
	}
	if d.StackDepth() > maxDepth/3 {
		return v, fmt.Errorf("they are nested past the limit of %d levels", maxDepth/3)
	}
	for d.PeekKind() != '}' && d.PeekKind() != ']' {
		part, err := readDatum(d)
		if err != nil {
			return v, err
		}
		if v.kind == '{' && len(v.keys) == len(v.parts) {
			v.keys = append(v.keys, part.text)
		} else {
			v.parts = append(v.parts, part)
		}
	}
	_, err = d.ReadToken()
	return v, err
}

func (v datum) absent() bool { return v.kind == 0 || v.kind == 'n' }

func (v datum) member(key string) datum {
	for i, name := range v.keys {
		if name == key {
			return v.parts[i]
		}
	}
	return datum{}
}

func (v datum) typeName() string {
	if _, err := strconv.ParseInt(v.text, 10, 64); v.kind == '0' && err == nil {
		return "int64"
	}
	return map[jsontext.Kind]string{'0': "double", '"': "string", 't': "boolean", 'f': "boolean", '{': "record", '[': "list"}[v.kind]
}

func (e *element) addChild(name string, repetition int) *element {
	child := &element{name: name, parent: e, repetition: repetition, def: e.def + uint8(min(repetition, 1)), rep: e.rep + uint8(repetition/repeated)}
	e.children = append(e.children, child)
	return child
}

// addField infers a field from all its values. As in the Dremel paper a list is a repeated field, and
// a missing one is empty; it gets Parquet's wrappers only where that could not hold it.
func (e *element) addField(name string, values []datum) error {
	repetition, isList, needsWrapper := required, false, e.repetition == repeated && e.parent.logical.name == "LIST"
	var items []datum
	for _, v := range values {
		if v.absent() {
			repetition = optional
		}
		isList, needsWrapper, items = isList || v.kind == '[', needsWrapper || v.kind == 'n', append(items, v.parts...)
	}
	if !isList {
		return e.addChild(name, repetition).infer(values)
	}
	for _, v := range values {
		if !v.absent() && v.kind != '[' {
			return fmt.Errorf("%q is a list in one place and not in another, and a column has one type", name)
		}
	}
	for _, item := range items {
		needsWrapper = needsWrapper || item.absent() || item.kind == '['
	}
	if !needsWrapper {
		return e.addChild(name, repeated).infer(items)
	}
	list := e.addChild(name, repetition)
	list.logical.name = "LIST"
	return list.addChild("list", repeated).addField("element", items)
}

// infer makes e a leaf or a group, to hold those of the values that are there.
func (e *element) infer(values []datum) error {
	var typeName string
	var keys []string
	var present []datum
	seen := map[string]bool{}
	for _, v := range values {
		switch own := v.typeName(); {
		case v.absent():
			continue
		case typeName == "" || typeName == "int64" && own == "double":
			typeName = own
		case own != typeName && (typeName != "double" || own != "int64"):
			return fmt.Errorf("%q holds both %s and %s values, and a column has one type", e.name, typeName, own)
		}
		present = append(present, v)
		for _, key := range v.keys {
			if !seen[key] {
				keys, seen[key] = append(keys, key), true
			}
		}
	}
	if typeName != "record" {
		e.setBareType(cmp.Or(typeName, "string"))
	} else if len(keys) == 0 {
		return errors.New("a record with no fields has no column to keep its levels in")
	}
	for _, key := range keys {
		members := make([]datum, len(present))
		for i, v := range present {
			members[i] = v.member(key)
		}
		if err := e.addField(key, members); err != nil {
			return err
		}
	}
	return nil
}

// shredded is a leaf's levels, and its values that are there.
type shredded struct {
	reps, defs []int64
	values     []datum
}

type shredder map[*element]*shredded

// field shreds the value of a field whose parent is there.
func (s shredder) field(e *element, v datum, rep uint8) {
	switch {
	case v.absent() || e.repetition == repeated && len(v.parts) == 0:
		s.missing(e, rep, e.parent.def)
	case e.repetition != repeated:
		s.value(e, v, rep)
	default:
		for _, item := range v.parts {
			s.value(e, item, rep)
			rep = e.rep
		}
	}
}

func (s shredder) value(e *element, v datum, rep uint8) {
	if e.isLeaf {
		s.missing(e, rep, e.def)
		s[e].values = append(s[e].values, v)
	}
	for _, child := range e.children {
		if e.logical.name == "LIST" || e.parent != nil && e.parent.logical.name == "LIST" {
			s.field(child, v, rep)
		} else {
			s.field(child, v.member(child.name), rep)
		}
	}
}

// missing gives levels, and no value, to every leaf at or below an element.
func (s shredder) missing(e *element, rep, def uint8) {
	if column := s[e]; column != nil {
		column.reps, column.defs = append(column.reps, int64(rep)), append(column.defs, int64(def))
	}
	for _, child := range e.children {
		s.missing(child, rep, def)
	}
}

// appendBody appends a version 1 page's body.
func (c *shredded) appendBody(dst []byte, l *leaf) []byte {
	for i, levels := range [][]int64{c.reps, c.defs} {
		if most := [2]uint8{l.rep, l.def}[i]; most > 0 {
			dst = encodings.AppendPrefixed(dst, [][]byte{encodings.AppendHybrid(nil, levels, bits.Len8(most))})
		}
	}
	var flags []int64
	for _, v := range c.values {
		switch l.physical { // the decoder has checked the numbers' syntax
		case typeBoolean:
			if flags = append(flags, 0); v.kind == 't' {
				flags[len(flags)-1] = 1
			}
		case typeInt64:
			n, _ := strconv.ParseInt(v.text, 10, 64)
			dst = binary.LittleEndian.AppendUint64(dst, uint64(n))
		case typeDouble:
			x, _ := strconv.ParseFloat(v.text, 64)
			dst = binary.LittleEndian.AppendUint64(dst, math.Float64bits(x))
		default:
			dst = encodings.AppendPrefixed(dst, [][]byte{[]byte(v.text)})
		}
	}
	return encodings.Pack(dst, flags, 1, false)
}

func readRecords(json string) (records []datum, err error) {
	for d := jsontext.NewDecoder(strings.NewReader(json)); ; {
		v, err := readDatum(d)
		switch {
		case err == io.EOF: //nolint:errorlint // the bare one is the end of the input
			return records, nil
		case err != nil:
			return nil, fmt.Errorf("the records cannot be read: %s", strings.TrimPrefix(err.Error(), "jsontext: "))
		case v.kind == '[':
			records = append(records, v.parts...)
		default:
			records = append(records, v)
		}
	}
}

// Shred gives a specimen the page body of each leaf column of some JSON records, and reads them back.
func Shred(s *table.Specimen, json string) error {
	records, err := readRecords(json)
	if err != nil {
		return err
	}
	for _, record := range records {
		if record.kind != '{' {
			return fmt.Errorf("%s is no record; write each in braces, as in {\"tags\": [1, 2]}", text.Brief(record.text, 40))
		}
	}
	root := &element{name: "record"}
	if err := root.infer(records); err != nil || root.isLeaf {
		return cmp.Or(err, errors.New("there are no records"))
	}
	ft, columns := &footer{schema: newSchema(root)}, shredder{}
	for _, l := range ft.leaves {
		columns[l.element] = new(shredded)
	}
	for _, record := range records {
		columns.value(root, record, 0)
	}
	var headers []pageHeader
	for _, l := range ft.leaves {
		start := len(s.Bytes)
		s.Bytes = columns[l.element].appendBody(s.Bytes, l)
		headers = append(headers, pageHeader{offset: int64(start), stored: len(s.Bytes) - start, values: len(columns[l.element].defs)})
	}
	return readShredded(s, ft, headers, len(records))
}

func readShredded(s *table.Specimen, ft *footer, headers []pageHeader, rows int) error {
	f := bareFile(s)
	var nodes []*layout.Node
	var listing []string
	var read func(r *fieldReader, v *table.Vector) error
	read = func(r *fieldReader, v *table.Vector) (err error) {
		for i := 0; i < len(r.children) && err == nil; i++ {
			err = read(r.children[i], v.Child(i))
		}
		l := r.shape.leaf
		if l == nil {
			return err
		}
		p := f.barePage(l, headers[l.column.Number], rows)
		nodes = append(nodes, p.bareNode(l.column.Name, func(n *layout.Node) {
			n.Kind, n.Term, n.Column, n.Fill = "body", "page body", &l.column, p.fillV1
			n.Explain = layout.Says("Its levels and values, as the body of a page holds them.")
		}))
		lines, err := p.readBare(r.levels, v)
		r.levels.leaveLevels(v)
		listing = append(listing, lines...)
		return err
	}
	reader := f.newFieldReader(ft, ft.columns)
	v := new(table.Vector)
	if err := cmp.Or(read(reader, v), reader.assemble(v, rows)); err != nil {
		return err
	}
	adopt(s.Root, nodes...)
	s.Values, s.Root.Label = table.SpellAll(ft.columns, v), "levels"
	s.Root.Explain = func(fig *layout.Figure) error {
		fig.Say("%s, taken apart into %s. r is the repetition level, and d the definition level.", text.Count(rows, "record"), text.Count(len(nodes), "column"))
		fig.Listing = listing[1:]
		return nil
	}
	return nil
}

// readBare decodes the page into a reader's levels and a vector, and lists its entries.
func (p *pageView) readBare(r *leafReader, v *table.Vector) (lines []string, err error) {
	l, count := p.leaf, p.header.values
	parts, err := p.parts()
	if err != nil {
		return nil, err
	}
	reps, defs, repDecoder, defDecoder := make([]uint8, count), make([]uint8, count), parts.rep.decoder(), parts.def.decoder()
	if err := cmp.Or(repDecoder.read(reps), defDecoder.read(defs), p.decodeAll(v, countLevel(defs, l.def))); err != nil {
		return nil, err
	}
	r.rep, r.def, v.Len = reps[:count*min(int(l.rep), 1)], defs[:count*min(int(l.def), 1)], countLevel(defs, l.def)
	values := table.SpellAll(l.field, v)
	lines = []string{"", fmt.Sprintf("%s (r up to %d, d up to %d)", l.column.Name, l.rep, l.def), "  r  d  value"}
	for i, def := range defs {
		_, value := l.explainDefinition(def)
		if value = "none: " + strings.ReplaceAll(value, "`", ""); def == l.def {
			value, values = layout.BriefValue(values[0]), values[1:]
		}
		lines = append(lines, fmt.Sprintf("%3d%3d  %s", reps[i], def, value))
	}
	return lines, nil
}
