package decoders

import (
	"fmt"
	"slices"

	"strata/internal/source"
	"strata/internal/table"
)

// borrow opens a file again with a sibling's schema, unless it is whole as it is.
func borrow(src *source.Source, alone table.File, options Options) (table.File, error) {
	sibling := options.Sibling
	options.Sibling = nil
	lender, err := openAlone(sibling, options)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", sibling.Name, err)
	}
	own, lent := alone.Format(), lender.Format()
	at := slices.IndexFunc(readers, func(r reader) bool { return r.format == lent })
	if at < 0 {
		return nil, fmt.Errorf("%w: --schema-from takes a Parquet, ORC, Avro, SequenceFile or RCFile file, and %s is none", errMisuse, sibling.Name)
	}
	// With its start gone, a file may pass for anything that has no magic number.
	if slices.ContainsFunc(readers, func(r reader) bool { return r.format == own }) && own != lent {
		return nil, fmt.Errorf("%w: this file is %s, but the sibling %s is %s", errMisuse, own.Name, sibling.Name, lent.Name)
	}
	summary, err := alone.Summary()
	if damaged, ok := alone.(table.Damaged); source.Transient(err) || src.Size() == 0 || own == lent && err == nil && (!ok || damaged.Damage() == nil) {
		return alone, nil
	}
	rebuilt, borrowErr := readers[at].open(src, sibling, options)
	// What was rebuilt without help stays, unless the sibling finds more.
	if own == lent && err == nil {
		if borrowErr != nil {
			return alone, nil
		} else if more, err := rebuilt.Summary(); err != nil || more.Rows <= summary.Rows {
			return alone, nil
		}
	}
	return rebuilt, borrowErr
}
