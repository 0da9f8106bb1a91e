package parquet

import (
	"slices"

	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// chunkCheck takes the bulk reader through a chunk page by page.
type chunkCheck struct {
	leafReader
	*table.Outcome
	prove bool

	decodedValues table.Vector
	ofPage, all   table.Tally
	// locations is the offset index, if that can be believed.
	locations []pageLocation
	// pages are those that were decoded; whole says that none is missing.
	pages []pageLocation
	whole bool
	proof

	outlines               []outline
	outlineRep, outlineDef []uint8
	// lastDef is the level of the entry before those in def.
	lastDef uint8
}

func (f *file) checkChunks(o *table.Outcome, ft *footer, group *groupCheck, leaves []*leaf, prove bool) {
	k, reused := o.Scratch.(*chunkCheck)
	if !reused {
		k = &chunkCheck{leafReader: *f.newLeafReader(ft, nil), prove: prove}
		o.Scratch, k.sweeps = k, !f.source.Remote()
	}
	for _, l := range leaves {
		k.Outcome, k.leaf = o, l
		k.startOutlines(group.witnesses[l])
		if k.run(&group.rowGroup); len(k.outlines) > 0 {
			group.add(k.outlines, k.whole)
		}
		o.Bytes += max(k.stored, 0)
	}
}

func (k *chunkCheck) add(f table.Finding) {
	f.Column = k.leaf.column.Name
	k.Add(f)
}

// lose reports damage that costs the chunk's rows from one up to another.
func (k *chunkCheck) lose(code table.Code, offset int64, err error, from, to int64) {
	if k.whole = false; k.Failed(err) && k.Err == nil {
		to = min(to, k.rows().Count)
		k.add(code.At(offset, err).Losing(layout.Rows{First: k.rows().First + from, Count: max(to-from, 0)}))
	}
}

func (k *chunkCheck) run(group *rowGroup) {
	k.decodedValues.Reset()
	err := k.enter(group)
	rows := k.rows().Count
	if err == nil {
		k.locations, err = k.pageLocations()
	}
	if err != nil {
		k.lose(table.BadOffset, k.start(), err, 0, rows)
		return
	}
	k.whole, k.pages = true, k.pages[:0]
	k.all.Reset(k.leaf.field)
	k.startProof()
	for more := true; more && k.Err == nil; {
		more = k.nextPage()
	}
	// Page headers have no checksum. A wrong count in one would shift all the rows after it, and nothing says which it is.
	switch {
	case k.Err != nil || k.row < 0:
	case k.cut:
		k.lose(table.Truncated, k.next, errCutChunk, k.page.soundRows, rows)
	case k.row != rows:
		k.lose(table.CountMismatch, k.start(), table.CountMismatch.Mismatch("the row group has %d rows, but this chunk holds %d", rows, k.row), 0, rows)
	case k.entries >= 0 && k.entries != k.values:
		k.lose(table.CountMismatch, k.start(), table.CountMismatch.Mismatch("the footer gives the chunk %d values, but its pages hold %d", k.values, k.entries), 0, rows)
	case k.whole && k.prove:
		k.proveChunk()
	}
}

func (k *chunkCheck) nextPage() (more bool) {
	offset, before := k.next, k.row
	found, err := k.nextHeader()
	h, sound := &k.page.header, k.page.soundRows
	if err != nil {
		return k.skipDamage(table.BadHeader, max(h.offset, offset), err, sound)
	} else if !found {
		return false
	}
	k.ofPage.Reset(k.leaf.field)
	h.statistics.detach() // the body takes their place
	if err = k.openBody(); err == nil {
		err = k.decodePage()
	}
	if err != nil && (k.leaf.rep > 0 || source.Transient(err)) {
		return k.skipDamage(table.BadValues, h.offset, err, sound)
	} else if err != nil {
		k.row = before + int64(h.values)
		k.lose(table.BadValues, h.offset, err, before, k.row)
		return true
	}
	k.pages = append(k.pages, pageLocation{offset: h.offset, size: h.end() - h.offset, firstRow: before})
	if k.prove {
		k.provePage(layout.Rows{First: k.rows().First + before, Count: k.row - before})
	}
	return true
}

// skipDamage loses the rows up to the next page of the offset index. With none, nothing says which rows come after.
func (k *chunkCheck) skipDamage(code table.Code, offset int64, err error, from int64) (more bool) {
	at := slices.IndexFunc(k.locations, func(p pageLocation) bool { return p.offset > offset })
	if at < 0 || k.locations[at].firstRow < from {
		k.lose(code, offset, err, from, k.rows().Count)
		k.row = -1
		return false
	}
	k.lose(code, offset, err, from, k.locations[at].firstRow)
	k.next, k.row, k.entries, k.lastDef = k.locations[at].offset, k.locations[at].firstRow, -1, k.leaf.def
	return true
}

func (k *chunkCheck) decodePage() error {
	for k.page.left() > 0 {
		k.decodedValues.Reset()
		k.rep, k.def = k.rep[:0], k.def[:0]
		read, started := k.page.valuesRead, k.row
		entries, err := k.takeEntries(levelWindow)
		if err == nil && started == 0 && len(k.rep) > 0 && k.rep[0] != 0 {
			err = table.BadLevels.Errorf("the chunk starts in the middle of a row")
		}
		if err == nil {
			err = k.readEntries(entries, &k.decodedValues)
		}
		if err == nil {
			err = k.checkRepeats()
		}
		if err != nil {
			return err
		}
		k.extendOutlines()
		if present := k.page.valuesRead - read; k.prove {
			k.ofPage.Nulls += int64(entries - present)
			k.probe(k.ofPage.Add(&k.decodedValues, present))
		}
	}
	return nil
}

var errCutChunk = table.Truncated.Errorf("the file ends before this chunk does")
