package parquet

import (
	"bytes"
	"fmt"
	"slices"

	"strata/decoders/variant"
	"strata/internal/table"
)

// asVariant returns the field of JSON that a group's columns make together.
func (s *schema) asVariant(parts *table.Field, e *element) *table.Field {
	if !variant.Fits(parts) {
		parts.Caveat = "is marked as a variant but not laid out as one, and is shown as it is stored"
		return parts
	}
	leaves := s.leavesOf(parts, nil)
	metadata := leaves[slices.IndexFunc(leaves, func(l *leaf) bool { return l.parent == e && l.name == variant.MetadataName })]
	for _, l := range leaves {
		if l.inVariant = true; l == metadata {
			l.variantMetadata, l.field.Notation = metadata, variant.MetadataText
		} else if l.name == variant.ValueName {
			l.variantMetadata, l.field.Notation = metadata, variant.ValueText
		}
	}
	whole := *parts
	s.shapes[parts.ID].variant = parts
	whole.Kind, whole.Alias, whole.Children, whole.Nullable, whole.Keyed, whole.Apart = table.JSON, "variant", nil, true, e.parent.parent == nil, parts
	return &whole
}

// keepApart gives the fields above a variant their stored forms.
func keepApart(field *table.Field) {
	for i, child := range field.Children {
		if keepApart(child); child.Apart == nil {
			continue
		}
		if field.Apart == nil {
			field.Apart = new(*field)
			field.Apart.Children = slices.Clone(field.Children)
		}
		child.Apart.Name, field.Apart.Children[i] = child.Name, child.Apart
	}
}

// holdsUnshredded reports whether the leaf is the value beside a variant's metadata.
func (l *leaf) holdsUnshredded() bool {
	return l.variantMetadata != nil && l.variantMetadata != l && l.variantMetadata.parent == l.parent
}

// variantParts returns the columns that a field needs if it is a variant, and otherwise nil.
func (s *schema) variantParts(field *table.Field) *table.Field {
	if field.Kind != table.JSON {
		return nil
	}
	return variant.Needed(s.shapes[field.ID].variant, field.Within)
}

// longestEntry is what a dictionary can add to a row. Other columns stay as indices, but a variant is written out in each row.
func (f *file) longestEntry(l *leaf, group int) (longest int64) {
	dictionary, _ := f.Dictionary(l.column.Number, group) // reading will meet any error
	defer dictionary.Release()
	for i := 0; dictionary != nil && i < len(dictionary.Values.Bytes.Refs); i++ {
		longest = max(longest, int64(dictionary.Values.Bytes.Refs[i].Length))
	}
	return longest
}

// variantReader reads a variant's columns, and then makes JSON of them.
type variantReader struct {
	*variant.Rebuilder
	parts    table.Vector
	metadata *leafReader
}

// badVariant is a value that is sound as bytes, but no variant.
type badVariant struct {
	row int64
	error
}

func (e *badVariant) Unwrap() error { return e.error }

func (r *variantReader) rebuild(dst *table.Vector) error {
	sound, err := r.Rebuild(dst, &r.parts)
	if err == nil {
		return nil
	}
	// The metadata has a value for each variant, so its levels tell the row.
	m, row := r.metadata, r.metadata.rows().First+r.metadata.row-1
	entries := max(len(m.def), r.parts.Len)
	for i, later := entries-1, r.parts.Filled(0, r.parts.Len)-sound; i >= 0; i-- {
		if len(m.def) == 0 || m.def[i] == m.leaf.def {
			if later--; later <= 0 {
				break
			}
		}
		if len(m.rep) == 0 || m.rep[i] == 0 {
			row--
		}
	}
	return &table.RowFault{Row: row, Err: m.file.fault(m.page.header.offset, &badVariant{row, fmt.Errorf("in row %d, %w", row, err)})}
}

type metadataKey struct {
	leaf *leaf
	row  int64
}

// metadataOf returns the metadata that goes with a variant's value, or nil where that cannot be told:
// an entry of a dictionary serves many rows, and a row may have a list of variants.
func (v *valuesView) metadataOf(item int) ([]byte, error) {
	const blockRows = 256
	l := v.leaf.variantMetadata
	rows, err := v.itemRows(item, 1)
	if err != nil || rows.Count != 1 || l.rep > 0 {
		return nil, err
	}
	row := rows.First - v.rows().First
	first := row - row%blockRows
	block, err := v.file.source.Cache.Load(metadataKey{l, v.rows().First + first}, func() (block [][]byte, size int64, _ error) {
		r, count, values := v.file.newLeafReader(v.footer, l), int(min(blockRows, v.rows().Count-first)), new(table.Vector)
		if err := r.read(&rowGroup{number: v.group}, first, count, values); err != nil {
			return nil, 0, err
		}
		block = make([][]byte, count)
		for i, filled := 0, 0; i < count; i++ {
			if l.def == 0 || r.def[i] == l.def {
				value := values.Value(filled)
				block[i], filled = bytes.Clone(value.Bytes.At(value.At)), filled+1
			}
			size += int64(len(block[i]))
		}
		return block, size, nil
	})
	if err != nil || row-first >= int64(len(block)) {
		return nil, err
	}
	return block[row-first], nil
}
