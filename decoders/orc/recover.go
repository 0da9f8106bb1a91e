package orc

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"strata/decoders/encodings"
	"strata/decoders/protobuf"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// Damage implements table.Damaged.
func (f *file) Damage() error { return f.damage }

// magicField is how a postscript ends, just before its length.
const magicField = "\x82\xf4\x03\x03" + magic

// postscriptAt reads the postscript whose magic field is at an offset. ok is false if that is no sound one.
func (f *file) postscriptAt(offset int64) (script postscript, ok bool, err error) {
	const longest = 256
	end := offset + int64(len(magicField)) + 1
	if end > f.source.Size() {
		return script, false, nil
	}
	tail, err := f.source.Bytes(max(end-longest, 0), min(longest, end))
	script, parseErr := parsePostscript(tail, end)
	return script, parseErr == nil && script.fits() == nil, err
}

// findEarlierTail takes the last of the footers that a streaming writer left on its way.
func (f *file) findEarlierTail() error {
	const farthest = 1 << 30
	size := f.source.Size()
	_, err := f.source.SearchBack([]byte(magicField), max(size-farthest, 0), size, func(offset int64) (bool, error) {
		script, ok, err := f.postscriptAt(offset)
		if !ok {
			return false, err
		}
		data, err := script.readWhole(f.source, script.footer)
		if source.Transient(err) {
			return false, err
		}
		ft, err := parseFooter(data)
		if end := script.self.end() + 1; err == nil && data != nil {
			f.script, f.scriptErr, f.damage = script, nil, &layout.Fault{Offset: end, Err: table.Truncated.Errorf(
				"the file's tail is lost; an earlier footer that ends here covers %s, and any in the %s after it are lost",
				text.Count(ft.rows, "row"), text.Size(size-end))}
		}
		return f.damage != nil, nil
	})
	return err
}

// checkJoined notices a footer that describes only the second of two files, whose offsets would lead into the first.
func (f *file) checkJoined(ft *footer) error {
	end := int64(len(magic))
	for i := range ft.stripes {
		end = max(end, ft.stripes[i].whole().end())
	}
	before := int64(len(magicField) + 1)
	shift := f.script.encryptedStats.offset - end
	if shift <= before {
		return nil
	}
	seam, err := f.source.Bytes(shift-before, before+int64(len(magic)))
	if err != nil || !bytes.HasPrefix(seam, []byte(magicField)) || !bytes.HasSuffix(seam, []byte(magic)) {
		return err
	}
	return &layout.Fault{Offset: shift, Err: table.Concatenated.Errorf("a second ORC file starts here: two have been joined, which ORC does not allow")}
}

// stripeFinder finds stripes by their own footers, whose streams add up to the distance from the stripe's start.
type stripeFinder struct {
	*file
	compression
	// columns is how many encodings a footer has, or 0 if that is not known.
	columns int
	stripes []stripeInfo
}

func (s *stripeFinder) end() int64 {
	if len(s.stripes) == 0 {
		return int64(len(magic))
	}
	return s.stripes[len(s.stripes)-1].footer.end()
}

// measure reads as much of data as is a stripe's footer: its streams, then its encodings, then a zone.
func (s *stripeFinder) measure(data []byte) (length int, index, rest int64) {
	streams, columns, highest := 0, 0, 0
scan:
	for f := range new(protobuf.Reader).Fields(data) {
		var r protobuf.Reader
		st := parseStream(&r, f.Bytes)
		switch {
		case f.Number == 1 && columns == 0 && r.Err == nil && len(f.Bytes) >= 4 && st.kind <= streamEncryptedData && st.length >= 0 && st.length < 1<<48:
			if streams, highest = streams+1, max(highest, st.column); st.kind >= streamRowIndex && st.kind <= streamEncryptedIndex {
				index += st.length
			} else {
				rest += st.length
			}
		case f.Number == 2 && streams > 0 && r.Err == nil && bytes.HasPrefix(f.Bytes, []byte{8}) && (s.columns == 0 || columns < s.columns):
			columns, length = columns+1, f.End
		case f.Number == 3 && columns > 0 && f.Bytes != nil && text.Safe(string(f.Bytes)) == string(f.Bytes) && f.Start == length:
			length = f.End
			break scan
		default:
			break scan
		}
	}
	if columns <= highest || columns < s.columns {
		return 0, 0, 0
	}
	return length, index, rest
}

// accept adds the stripe whose footer is at an extent, if it starts where the last one ends, or after padding or a dead tail.
func (s *stripeFinder) accept(footer extent, index, rest int64) (bool, error) {
	start := footer.offset - index - rest
	if start < s.end() || rest == 0 {
		return false, nil
	}
	zeros, err := s.source.ZerosFrom(s.end(), start)
	if zeros > s.end() && err == nil {
		var ok bool
		if _, ok, err = s.postscriptAt(max(zeros-int64(len(magicField))-1, 0)); !ok {
			return false, err
		}
	}
	s.stripes = append(s.stripes, stripeInfo{index: extent{start, index}, data: extent{start + index, rest}, footer: footer})
	return true, err
}

// findPlain looks for the first stream of a footer at every byte.
func (s *stripeFinder) findPlain() error {
	const step, longestFooter = 1 << 20, 4 << 20
	window, size := source.Window{Source: s.source}, s.source.Size()
	for at := s.end(); at < size; {
		data, err := window.Bytes(at, min(step+longestFooter, size-at), 0)
		if err != nil {
			return err
		}
		advance := min(step, len(data))
		for i := 0; i < advance && i+4 < len(data); i++ {
			if data[i] != 0x0a || data[i+1] > 20 || data[i+2] != 8 || data[i+4] != 0x10 {
				continue
			}
			// A footer at the very end may have lost its zone.
			length, index, rest := s.measure(data[i:])
			if length == 0 || at+int64(i+length) == size || data[i+length] == 0x1a && len(data)-i-length < 40 {
				continue
			}
			if found, err := s.accept(extent{at + int64(i), int64(length)}, index, rest); err != nil {
				return err
			} else if found {
				i += length - 1
				advance = max(advance, i+1)
			}
		}
		at += int64(advance)
	}
	return nil
}

// findCompressed steps from chunk to chunk, and tries each as the start of a footer.
func (s *stripeFinder) findCompressed() error {
	window, size := source.Window{Source: s.source}, s.source.Size()
	fetch := func(offset, length int64) ([]byte, error) { return window.Bytes(offset, length, readAhead) }
	var decoded []byte
	for at := s.end(); at < size; {
		ch, err := s.chunkAt(fetch, at, size)
		if err == nil && ch.body.length > 0 {
			decoded, err = s.appendChunk(decoded[:0], fetch, ch)
		}
		if source.Transient(err) {
			return err
		} else if err != nil || ch.body.length == 0 {
			if at, err = s.pastFiller(at); err != nil {
				return err
			}
			continue
		}
		next := ch.body.end()
		// A footer that fills its chunk goes on in the next, and none is smaller than this.
		const smallestChunk = 1 << 10
		for end, taken := next, len(decoded); len(decoded) > 4 && decoded[0] == 0x0a && decoded[2] == 8 && err == nil; taken = len(decoded) - taken {
			if length, index, rest := s.measure(decoded); length == len(decoded) {
				if found, err := s.accept(extent{at, end - at}, index, rest); err != nil {
					return err
				} else if found {
					next = end
					break
				}
			}
			if ch, err = s.chunkAt(fetch, end, size); taken < smallestChunk || taken&(taken-1) != 0 || len(decoded) > 16<<20 || err != nil {
				break
			}
			taken, end = len(decoded), ch.body.end()
			decoded, err = s.appendChunk(decoded, fetch, ch)
		}
		at = next
	}
	return nil
}

// pastFiller goes on after zeros or a postscript, neither of which is chunks.
func (s *stripeFinder) pastFiller(at int64) (int64, error) {
	data, err := s.source.Bytes(at, min(64<<10, s.source.Size()-at))
	if zeros := len(data) - len(bytes.TrimLeft(data, "\x00")); zeros > 0 || err != nil {
		return at + int64(zeros), err
	}
	if found := bytes.Index(data[:min(len(data), 256)], []byte(magicField)); found >= 0 {
		return at + int64(found+len(magicField)+1), nil
	}
	return s.source.Size(), nil
}

// findStripes tries each codec, a likely one first, until one finds any.
func (f *file) findStripes(likely int64, columns int) (*stripeFinder, error) {
	for _, codec := range append([]int64{likely}, slices.DeleteFunc([]int64{1, 2, 5, 4, 3, 6, codecNone}, func(c int64) bool { return c == likely })...) {
		s := &stripeFinder{file: f, compression: compression{codec, maxBlockSize}, columns: columns}
		find := s.findCompressed
		if codec == codecNone {
			find = s.findPlain
		}
		if err := find(); err != nil || len(s.stripes) > 0 {
			return s, err
		}
	}
	return nil, nil
}

// rebuilt makes the file that has the stripes which were found, and a footer's types.
func (s *stripeFinder) rebuilt(script postscript, ft footer) (*file, *footer) {
	script.compression, script.self, script.footer, script.metadata = s.compression, extent{}, extent{}, extent{}
	script.encryptedStats = extent{offset: s.end()}
	ft.stripes, ft.rows, ft.declaredRows, ft.statistics, ft.rebuilt = s.stripes, 0, -1, nil, true
	f := &file{source: s.source, root: s.root, script: script}
	_, _ = f.lazyFooter.Get(func() (*footer, error) { return &ft, nil })
	return f, &ft
}

// claimFoundStripes shows the stripes of a file whose tail cannot be read. Their streams have no types.
func (f *file) claimFoundStripes(t *layout.Tile) error {
	found, err := f.findStripes(f.script.codec, 0)
	if found != nil && err == nil {
		typeless, ft := found.rebuilt(postscript{}, footer{})
		typeless.claimStripes(t, ft)
	}
	return err
}

// Borrow opens a file whose tail cannot be read, with the types of a sound sibling.
func Borrow(src *source.Source, sibling table.File) (table.File, error) {
	lender := sibling.(*file)
	types, err := lender.footer()
	if err != nil {
		return nil, fmt.Errorf("the sibling cannot be read: %w", err)
	}
	found, err := (&file{source: src, root: layout.NewRoot(src)}).findStripes(lender.script.codec, len(types.columns))
	if found == nil || err != nil {
		return nil, cmp.Or(err, fmt.Errorf("the sibling cannot lend its schema: no whole stripe of %s is there", text.Count(len(types.leaves), "column")))
	}
	f, ft := found.rebuilt(lender.script, *types)
	f.describeRoot()
	for number := range ft.stripes {
		s, err := f.readStripe(ft, number)
		if err == nil {
			err = s.fitsTypes()
		}
		var rows int64
		if err == nil {
			rows, err = s.countRows()
		}
		if source.Transient(err) {
			return nil, err
		} else if fault, placed := errors.AsType[*layout.Fault](err); placed {
			err = fault.Err
		}
		if err != nil && number == 0 {
			return nil, fmt.Errorf("the sibling cannot lend its schema: %w", err)
		} else if err != nil {
			ft.stripes = ft.stripes[:number]
			break
		}
		ft.stripes[number].rows, ft.rows = layout.Rows{First: ft.rows, Count: rows}, ft.rows+rows
	}
	f.damage = &layout.Fault{Offset: ft.stripes[len(ft.stripes)-1].footer.end(), Err: table.Truncated.Errorf(
		"the tail is lost, and %s with %s were found by their own footers; any rows that came after them are lost",
		text.Count(len(ft.stripes), "stripe"), text.Count(ft.rows, "row"))}
	// What ran while the rows were not yet counted may have filled the root.
	f.root = layout.NewRoot(src)
	f.describeRoot()
	return f, nil
}

// fitsTypes holds a stripe's streams, and the kinds of its statistics, to types that it was not written with.
func (s *stripe) fitsTypes() error {
	for _, st := range s.streams {
		c := s.column(st.column)
		if c == nil {
			return fmt.Errorf("the stripe has a column %d, which its schema lacks", st.column)
		}
		if _, used, err := s.plan(c, st.kind); !used && st.kind <= streamSecondary && st.length > 0 {
			return cmp.Or(err, fmt.Errorf("column %q has a %s stream, which a %s does not", c.shown.Name, st.kind, c.typeName()))
		}
	}
	for _, c := range s.tail.leaves {
		plans, err := s.plans(c)
		if err != nil {
			return err
		}
		for _, plan := range plans {
			if s.byKey[streamKey{c.id, plan.kind}] == nil && s.byKey[streamKey{c.id, streamPresent}] == nil {
				return fmt.Errorf("column %q has no %s stream, which a %s needs", c.shown.Name, plan.kind, c.typeName())
			}
		}
		entries, err := s.rowIndex(c)
		if err != nil {
			return err
		}
		var r protobuf.Reader
		for f := range r.Fields(r.Find(slices.Concat(entries[:min(len(entries), 1)]...), 2).Bytes) {
			if f.Number > 1 && f.Number < 10 && f.Number != cmp.Or(c.statisticsField(), 8) {
				return fmt.Errorf("the statistics of column %q are not those of a %s", c.shown.Name, c.typeName())
			}
		}
	}
	return nil
}

// countRows adds up the row index of the struct of all columns, or else counts a column that has no nulls.
func (s *stripe) countRows() (rows int64, err error) {
	root := s.tail.columns[0]
	entries, err := s.rowIndex(root)
	for _, entry := range entries {
		rows += max(s.tail.parseStatistics(root, new(protobuf.Reader).Find(entry, 2).Bytes).values, 0)
	}
	if err != nil || rows > 0 && !s.hasNulls(root) {
		return rows, err
	}
	for _, c := range root.children {
		r := &columnReader{column: c}
		if r.open(s, source.Range{}) != nil || s.hasNulls(c) || s.hasNulls(root) {
			continue
		}
		at := slices.IndexFunc(r.plans, func(p streamPlan) bool { return p.scheme != 0 && !p.bits && !p.unindexed })
		if at < 0 {
			continue
		}
		for runs, rows := r.cursors[r.plans[at].kind], int64(0); ; {
			if spent, err := runs.spent(); spent || err != nil {
				return rows, err
			}
			var run encodings.Run
			if err := runs.wholeRun(&run); err != nil {
				return 0, err
			}
			rows, runs.unread = rows+int64(run.Count), runs.unread[run.End:]
		}
	}
	return 0, errors.New("the stripe has no row index, and no column without nulls to count its rows by")
}
