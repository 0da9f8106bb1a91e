package blocks

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// markerSearch is how much of a file is searched for its marker, when its header is gone.
const markerSearch = 16 << 20

// Borrow turns a sibling's header into that of a file which has lost its own. The marker differs from
// file to file, so isMarker has to say whether one lies at a position of the file's first bytes.
func (h *Header) Borrow(src *source.Source, isMarker func(data []byte, at int) bool) error {
	if h.Err != nil {
		return fmt.Errorf("the sibling cannot be read: %w", h.Err)
	}
	data, err := src.Bytes(0, min(src.Size(), markerSearch))
	for at := 0; at+MarkerSize <= len(data); at++ {
		if marker := data[at : at+MarkerSize]; isMarker(data, at) && slices.Max(marker) != slices.Min(marker) {
			h.Marker, h.End, h.Fill = slices.Clone(marker), int64(at)+h.MarkerLead, nil
			h.Damage = &layout.Fault{Path: "/header", Err: table.BadHeader.Errorf(
				"the header is lost, and a sibling's stands in for it; any rows before the first sync marker, at byte %d, are lost", at)}
			return nil
		}
	}
	return cmp.Or(err, errors.New("no sync marker shows where a block starts, so there are no rows to rebuild"))
}

// checkFit refuses a borrowed header that does not decode the first block.
func (f *File) checkFit() error {
	b, err := f.newWalker(f.End).step()
	if err == nil && f.Unreadable == nil {
		_, wanted := f.want(f.Header.Schema.Children)
		k := &stretch{File: f}
		err = k.checkBlock(new(table.Outcome), f.newWorker(wanted), Cached(f.source), b, layout.Rows{})
	}
	if fault, placed := errors.AsType[*layout.Fault](err); placed {
		err = fault.Err
	}
	if err == nil || source.Transient(err) {
		return err
	}
	return fmt.Errorf("the sibling cannot lend its schema: %w", err)
}
