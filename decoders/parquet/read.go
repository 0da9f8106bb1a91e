package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"strata/decoders/variant"
	"strata/internal/source"
	"strata/internal/table"
)

// rowGroup is a row group opened for reading.
type rowGroup struct {
	number     int
	prefetched source.Range
}

func (f *file) Read(request table.Request) (table.Batches, error) {
	ft, err := f.footer()
	if err != nil {
		return nil, err
	}
	var leaves []*leaf
	readers := make([]table.ColumnReader[*rowGroup], len(request.Fields))
	for i, field := range request.Fields {
		leaves, readers[i] = ft.leavesOf(field, leaves), f.newFieldReader(ft, field).read
	}
	open := func(group int) (*rowGroup, int64, error) { return f.openRowGroup(ft, group, leaves) }
	return table.Columnar(request, table.Units[*rowGroup]{Source: f.source, Store: f, Rows: ft.rows, Open: open}, readers), nil
}

func (f *file) openRowGroup(ft *footer, group int, leaves []*leaf) (unit *rowGroup, rowBytes int64, err error) {
	var c chunk
	var stored, decoded, end, repeated int64
	start := int64(math.MaxInt64)
	for _, l := range leaves {
		c.open(f, ft, group, l)
		if err := c.readable(); err != nil {
			return nil, 0, err
		}
		start, end = min(start, c.start()), max(end, c.limit())
		stored, decoded = stored+c.stored, decoded+max(c.encoded, c.stored)+8*min(c.values, 1<<40)
		if l.inVariant && c.encodings&dictionaryEncodings != 0 {
			repeated += f.longestEntry(l, group) * max(c.values/max(ft.rows[group], 1), 1)
		}
	}
	unit = &rowGroup{number: group}
	unit.prefetched, err = f.source.Prefetch(start, end, len(leaves), stored)
	return unit, decoded/max(ft.rows[group], 1) + repeated, err
}

// fieldReader rebuilds a field from the levels of its leaves.
type fieldReader struct {
	field    *table.Field
	shape    *shape
	children []*fieldReader
	// levels is the first leaf at or below the field; nil if it has none.
	levels *leafReader
	// variant is set if the field's columns are to be rebuilt as one.
	variant *variantReader
}

func (f *file) newLeafReader(ft *footer, l *leaf) *leafReader {
	return &leafReader{chunk: chunk{file: f, footer: ft, leaf: l}, window: source.Window{Source: f.source}}
}

func (f *file) newFieldReader(ft *footer, field *table.Field) *fieldReader {
	r := &fieldReader{field: field, shape: &ft.shapes[field.ID]}
	if parts := ft.variantParts(field); parts != nil {
		r.field, r.variant = parts, &variantReader{Rebuilder: variant.NewRebuilder(parts, field.Within)}
	} else if r.shape.leaf != nil {
		r.levels = f.newLeafReader(ft, r.shape.leaf)
	}
	for _, child := range r.field.Children {
		reader := f.newFieldReader(ft, child)
		if r.children, r.levels = append(r.children, reader), cmp.Or(r.levels, reader.levels); r.variant != nil && child.Name == variant.MetadataName {
			r.variant.metadata = reader.levels
		}
	}
	return r
}

func (r *fieldReader) read(slice table.Slice[*rowGroup], v *table.Vector) error {
	if err := r.readLeaves(slice, v); err != nil {
		return err
	}
	return r.assemble(v, slice.Rows)
}

func (r *fieldReader) readLeaves(slice table.Slice[*rowGroup], v *table.Vector) error {
	if r.shape.leaf != nil {
		return r.levels.read(slice.Unit, slice.Row, slice.Rows, v)
	}
	if r.variant != nil {
		v = &r.variant.parts
	}
	v.Reset()
	for i, child := range r.children {
		if err := child.readLeaves(slice, v.Child(i)); err != nil {
			return err
		}
	}
	return nil
}

var errUnevenLevels = errors.New("do not fit those of the columns beside it")

// assemble gives v its slots, of which its parent expects a number.
func (r *fieldReader) assemble(v *table.Vector, slots int) error {
	if r.variant == nil {
		return r.assembleLevels(v, slots)
	} else if err := r.assembleLevels(&r.variant.parts, slots); err != nil {
		return err
	}
	return r.variant.rebuild(v)
}

func (r *fieldReader) assembleLevels(v *table.Vector, slots int) error {
	v.Len = slots
	isCollection := r.field.Kind == table.List || r.field.Kind == table.Map
	if r.levels == nil {
		if isCollection {
			clear(v.ExtendInts(slots)) // a repeated group of nothing has no items to show
		}
		return nil
	}
	found, below := slots, 0
	if rep, def := r.levels.rep, r.levels.def; len(def) > 0 {
		found = r.shape.markPresent(v, rep, def)
		if isCollection {
			below = r.shape.countItems(v, rep, def)
		}
	}
	if filled := v.Filled(0, min(found, slots)); found != slots || isCollection && (below < 0 || len(v.Ints) != filled) ||
		r.shape.leaf != nil && len(r.levels.def) > 0 && filled != countLevel(r.levels.def, r.shape.def) {
		return r.levels.file.fault(r.levels.page.header.offset, fmt.Errorf(
			"the levels of column %q %w", r.levels.leaf.column.Name, errUnevenLevels))
	} else if !isCollection {
		below = filled
	}
	for i, child := range r.children {
		if err := child.assemble(v.Children[i], below); err != nil {
			return err
		}
	}
	return nil
}
