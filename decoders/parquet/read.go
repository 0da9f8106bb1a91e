package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"strata/decoders/variant"
	"strata/internal/source"
	"strata/internal/table"
)

// rowGroup is a row group opened for reading.
type rowGroup struct {
	number       int
	prefetched   source.Range
	heavy        heavyChunks
	crossChecked bool
}

func (f *file) Read(request table.Request) (table.Batches, error) {
	ft, err := f.footer()
	if err != nil {
		return nil, err
	}
	var leaves []*leaf
	var readers []table.ColumnReader[*rowGroup]
	// A variant is rebuilt by its reader, in turn. Each other leaf takes turns of its own.
	apart := make([]*fieldReader, len(request.Fields))
	for i, field := range request.Fields {
		r := f.newFieldReader(ft, field)
		if leaves = ft.leavesOf(field, leaves); ft.holdsVariant(field) {
			readers = append(readers, table.ColumnReader[*rowGroup]{Path: []int{i}, Read: r.read})
		} else {
			readers, apart[i] = r.leafReaders([]int{i}, readers), r
		}
	}
	return table.Columnar(request, table.Units[*rowGroup]{
		Source: f.source, Store: f, Rows: ft.rows,
		Open: func(group int) (*rowGroup, int64, error) {
			return f.openRowGroup(ft, group, leaves, request.CrossCheck)
		},
		Assemble: func(field int, v *table.Vector, rows int) error {
			if apart[field] == nil {
				return nil
			}
			return apart[field].assemble(v, rows)
		},
	}, readers), nil
}

func (f *file) openRowGroup(ft *footer, group int, leaves []*leaf, crossChecked bool) (unit *rowGroup, rowBytes int64, err error) {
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
	if unit = (&rowGroup{number: group, crossChecked: crossChecked}); !crossChecked { // else the other cores have rows of their own
		unit.heavy = heavyInWave(decoded)
	}
	unit.prefetched, err = f.source.Prefetch(start, end, len(leaves), stored)
	return unit, decoded/max(ft.rows[group], 1) + repeated, err
}

// fieldReader rebuilds a field from the levels of its leaves.
type fieldReader struct {
	file     *file
	field    *table.Field
	shape    *shape
	children []*fieldReader
	// levels reads the first leaf at or below the field; both are nil if it has none.
	levels    *leafReader
	firstLeaf *leaf
	// variant is set if the field's columns are to be rebuilt as one.
	variant *variantReader
}

func (f *file) newLeafReader(ft *footer, l *leaf) *leafReader {
	return &leafReader{file: f, footer: ft, leaf: l, window: source.Window{Source: f.source}}
}

func (f *file) newFieldReader(ft *footer, field *table.Field) *fieldReader {
	r := &fieldReader{file: f, field: field, shape: &ft.shapes[field.ID]}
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
	if r.levels != nil {
		r.firstLeaf = r.levels.leaf
	}
	return r
}

func (r *fieldReader) read(slice table.Slice[*rowGroup], v *table.Vector) error {
	if err := r.readLeaves(slice, v); err != nil {
		return err
	}
	return r.assemble(v, slice.Rows)
}

func (r *fieldReader) leafReaders(path []int, into []table.ColumnReader[*rowGroup]) []table.ColumnReader[*rowGroup] {
	if r.shape.leaf != nil {
		return append(into, table.ColumnReader[*rowGroup]{Path: path, Read: r.readLeaves, Free: r.levels.free})
	}
	for i, child := range r.children {
		into = child.leafReaders(append(slices.Clip(path), i), into)
	}
	return into
}

// leftLevels is what a leaf's vector keeps for assembling, as its reader may have gone on by then.
type leftLevels struct {
	rep, def   []uint8
	pageOffset int64
}

func (r *leafReader) leaveLevels(v *table.Vector) {
	left, reused := v.Scratch.(*leftLevels)
	if !reused {
		left = new(leftLevels)
		v.Scratch = left
	}
	left.rep, left.def, left.pageOffset = append(left.rep[:0], r.rep...), append(left.def[:0], r.def...), r.page.header.offset
}

// firstLevels finds those of the first leaf at or below the field.
func (r *fieldReader) firstLevels(v *table.Vector) *leftLevels {
	for i, child := range r.children {
		if child.levels != nil && child.variant != nil {
			return child.firstLevels(&child.variant.parts)
		} else if child.levels != nil {
			return child.firstLevels(v.Children[i])
		}
	}
	return v.Scratch.(*leftLevels)
}

func (r *fieldReader) readLeaves(slice table.Slice[*rowGroup], v *table.Vector) error {
	if r.shape.leaf != nil {
		err := r.levels.read(slice.Unit, slice.Row, slice.Rows, v)
		r.levels.leaveLevels(v)
		return err
	}
	if r.variant != nil {
		v = &r.variant.parts
	}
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
	if r.shape.leaf == nil {
		v.Reset()
	}
	v.Len = slots
	isCollection := r.field.Kind == table.List || r.field.Kind == table.Map
	if r.levels == nil {
		if isCollection {
			clear(v.ExtendInts(slots)) // a repeated group of nothing has no items to show
		}
		return r.assembleChildren(v, slots-len(v.Ints))
	}
	found, below, levels := slots, 0, r.firstLevels(v)
	if rep, def := levels.rep, levels.def; len(def) > 0 {
		found = r.shape.markPresent(v, rep, def)
		if isCollection {
			below = r.shape.countItems(v, rep, def)
		}
	}
	if filled := v.Filled(0, min(found, slots)); found != slots || isCollection && (below < 0 || len(v.Ints) != filled) ||
		r.shape.leaf != nil && len(levels.def) > 0 && filled != countLevel(levels.def, r.shape.def) {
		return r.file.fault(levels.pageOffset, fmt.Errorf("the levels of column %q %w", r.firstLeaf.column.Name, errUnevenLevels))
	} else if !isCollection {
		below = filled
	}
	return r.assembleChildren(v, below)
}

func (r *fieldReader) assembleChildren(v *table.Vector, slots int) error {
	for i, child := range r.children {
		if err := child.assemble(v.Child(i), slots); err != nil {
			return err
		}
	}
	return nil
}
