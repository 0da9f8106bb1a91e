package parquet

import (
	"encoding/binary"
	"fmt"
	"slices"

	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// Divisible is false for a remote file, where each reader would fetch the pages before its own to step over their headers.
func (f *file) Divisible() bool { return !f.source.Remote() }

func (f *file) UnitRows(group int) layout.Rows {
	ft, _ := f.footer()
	return layout.Rows{First: ft.firstRows[group], Count: ft.rows[group]}
}

// indexedRows is the rows of a page of the offset index.
func (c *chunk) indexedRows(pages []pageLocation, at int) layout.Rows {
	end := c.rows().Count
	if at+1 < len(pages) {
		end = pages[at+1].firstRow
	}
	return layout.Rows{First: c.rows().First + pages[at].firstRow, Count: end - pages[at].firstRow}
}

func (f *file) Index(column, group int) (extents []table.Extent, err error) {
	c, err := f.chunkView(column, group)
	if err != nil {
		return nil, err
	}
	indexed, err := c.indexedStatistics()
	if err != nil || indexed == nil {
		return nil, err
	}
	pages, err := c.pageLocations()
	for at := 0; at < len(pages) && len(pages) == len(indexed); at++ {
		rows := c.indexedRows(pages, at)
		extents = append(extents, c.extent(fmt.Sprint("page ", at), rows, rows.Count, indexed[at]))
	}
	return extents, err
}

func (f *file) Blooms(column, group int) ([]table.RowBloom, string, error) {
	c, err := f.chunkView(column, group)
	if err != nil || c.bloom.offset <= 0 {
		return nil, "", err
	}
	if doubt := c.footer.writer.bloomDoubt(); doubt != "" {
		return nil, doubt, nil
	}
	filter, err := c.bloomFilter()
	switch l := c.leaf; {
	case source.Transient(err):
		return nil, "", err
	case err != nil:
		return nil, err.Error(), nil
	case filter == nil || l.field.Kind == table.Decimal && l.physical == typeByteArray:
		return nil, "a value of this type can be stored in more than one way", nil
	}
	return []table.RowBloom{{Rows: c.rows(), Bloom: func(v table.Value) bool { return filter(c.leaf.asDecoded(v)) }}}, "", nil
}

// asDecoded gives a probe the form that the leaf's own values have.
func (l *leaf) asDecoded(probe table.Value) table.Value {
	v := new(table.Vector)
	switch unit := int64(l.field.Unit); {
	case l.field.Kind == table.Timestamp:
		v.Ints = []int64{probe.Ints[probe.At]*unit + int64(probe.Nanos[probe.At])/(1e9/unit)}
	case l.field.Kind == table.Decimal && l.physical == typeFixed:
		n := probe.Ints[probe.At]
		v.Bytes.Add(binary.BigEndian.AppendUint64(slices.Repeat([]byte{byte(n >> 63)}, l.length), uint64(n))[8:])
	default:
		return probe
	}
	return table.Value{Vector: v}
}

func (f *file) Needs(fields []*table.Field, group int, spans []layout.Rows) (needs []table.Stretch, err error) {
	ft, err := f.footer()
	if err != nil {
		return nil, err
	}
	var c chunk
	for _, l := range ft.leavesOf(&table.Field{ID: ft.columns.ID, Children: fields}, nil) {
		var pages []pageLocation
		if c.open(f, ft, group, l); spans[0] != c.rows() {
			if pages, err = c.pageLocations(); err != nil {
				return nil, err
			}
		}
		if pages == nil {
			needs = append(needs, table.Stretch{Offset: c.start(), Length: c.stored})
			continue
		}
		needs = append(needs, table.Stretch{Offset: c.start(), Length: pages[0].offset - c.start()}) // the dictionary
		for at, page := range pages {
			if slices.ContainsFunc(spans, c.indexedRows(pages, at).Overlaps) {
				needs = append(needs, table.Stretch{Offset: page.offset, Length: page.size})
			}
		}
	}
	return needs, nil
}
