package blocks

import (
	"context"
	"slices"

	"strata/internal/source"
	"strata/internal/table"
)

type split struct {
	start source.Lazy[int64]
	tally source.Lazy[tally]
}

// tally sums up the blocks of a split, as far as they are sound.
type tally struct {
	rows    int64
	blocks  int
	columns [][2]int64
}

func (t *tally) add(rows int64, blocks int, columns [][2]int64) {
	t.rows, t.blocks = t.rows+rows, t.blocks+blocks
	t.columns = append(t.columns, make([][2]int64, max(len(columns)-len(t.columns), 0))...)
	for i, sizes := range columns {
		t.columns[i][0], t.columns[i][1] = t.columns[i][0]+sizes[0], t.columns[i][1]+sizes[1]
	}
}

func (f *shared) split(number int) *split {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.splits[number] == nil {
		f.splits[number] = new(split)
	}
	return f.splits[number]
}

// splitStart is where a split's first block starts. A split within one huge block is empty.
func (f *shared) splitStart(number int) (int64, error) {
	nominal := int64(number) * f.splitSize
	switch {
	case nominal >= f.source.Size():
		return f.source.Size(), nil
	case nominal <= f.End:
		return f.End, nil
	}
	return f.split(number).start.Get(func() (found int64, err error) {
		f.mu.Lock()
		last := f.searched
		f.mu.Unlock()
		if last.from <= nominal && nominal <= last.found {
			return last.found, nil
		} else if found, err = f.resync(nominal); err == nil {
			f.mu.Lock()
			defer f.mu.Unlock()
			f.searched.from, f.searched.found = nominal, found
		}
		return found, err
	})
}

func (f *shared) splitBounds(number int) (start, end int64, err error) {
	if start, err = f.splitStart(number); err == nil && start >= int64(number+1)*f.splitSize {
		return start, start, nil // its own search has passed over the next split's start
	} else if err == nil {
		end, err = f.splitStart(number + 1)
	}
	return start, end, err
}

// splitAt finds the split that holds an offset.
func (f *shared) splitAt(offset int64) (int, error) {
	for number := int(offset / f.splitSize); ; number-- {
		if start, err := f.splitStart(number); err != nil || start <= offset || number == 0 {
			return number, err
		}
	}
}

var errOverrun = table.BadHeader.Errorf("the block runs past the next sync marker")

func (f *shared) tally(ctx context.Context, number int) (tally, error) {
	return f.split(number).tally.Get(func() (t tally, err error) {
		start, end, err := f.splitBounds(number)
		for w := f.newWalker(start); err == nil && w.next < end; {
			var b Block
			if b, err = w.step(); err == nil && b.End > end {
				err = f.fault(b.Offset, errOverrun)
			} else if err == nil {
				t.add(int64(b.Rows), min(b.Rows, 1), b.Columns)
				err = ctx.Err()
			}
		}
		return t, err
	})
}

// firstRow returns the number of a split's first row. If counting has not come that far, it is -1,
// unless it takes no more than one split to get there.
func (f *shared) firstRow(number int) (int64, error) {
	f.mu.Lock()
	known := f.counted
	f.mu.Unlock()
	if number < len(known) {
		return known[number], nil
	}
	if number > len(known) {
		return -1, nil
	}
	t, err := f.tally(context.Background(), number-1)
	if err != nil {
		return -1, err
	}
	return f.noteCounted(number, known[number-1]+t.rows), nil
}

func (f *shared) noteCounted(number int, firstRow int64) int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	if number == len(f.counted) {
		f.counted = append(f.counted, firstRow)
	}
	return firstRow
}

// countedAtOnce is the size up to which a summary counts rows without being asked.
const countedAtOnce = 512 << 10

// Summary implements table.File.
func (f *File) Summary() (*table.Summary, error) {
	if f.Err != nil {
		return nil, f.Err
	}
	s := f.summary()
	if f.source.Size() > countedAtOnce {
		return s, nil
	}
	counted, err := f.Count(context.Background(), func(int64, int64) {})
	if source.Transient(err) || err == nil {
		return counted, err
	}
	s.Notes = append(s.Notes, "the rows cannot be counted: "+err.Error())
	return s, nil
}

func (f *File) summary() *table.Summary {
	s := f.Header.Summary
	s.Rows, s.Units, s.MetadataBytes, s.Notes = -1, -1, f.End, slices.Clone(s.Notes)
	for path, field := range f.Header.Schema.Leaves() {
		s.Columns = append(s.Columns, table.ColumnSummary{Path: path, Field: field, Codecs: s.Codecs, Stored: -1, Encoded: -1, Values: -1, Nulls: -1})
	}
	return &s
}

// Count implements table.Uncounted.
func (f *File) Count(ctx context.Context, report func(rows, bytes int64)) (*table.Summary, error) {
	if f.Err != nil {
		return nil, f.Err
	}
	var total tally
	var damage error
	for number := f.first; number < f.end && damage == nil; number++ {
		var t tally
		if t, damage = f.tally(ctx, number); source.Transient(damage) {
			return nil, damage
		}
		if total.add(t.rows, t.blocks, t.columns); f.first == 0 && damage == nil {
			f.noteCounted(number+1, total.rows)
		}
		report(total.rows, min(int64(number+1)*f.splitSize, f.source.Size()))
	}
	s := f.summary()
	if s.Rows, s.Units = total.rows, total.blocks; damage != nil {
		s.Notes = append(s.Notes, "these are only the rows before damage at "+damage.Error())
	}
	// A nested column is stored in one piece, whose size goes to its first leaf.
	leaf := 0
	for i, field := range f.Header.Schema.Children {
		for part := 0; part < field.LeafCount() && i < len(total.columns); part, leaf = part+1, leaf+1 {
			if s.Columns[leaf].Stored, s.Columns[leaf].Encoded = 0, 0; part == 0 {
				s.Columns[leaf].Stored, s.Columns[leaf].Encoded = total.columns[i][0], total.columns[i][1]
			}
		}
	}
	return s, damage
}

// Split implements table.Uncounted.
func (f *File) Split(ctx context.Context, offset int64) (*table.Split, error) {
	if f.Err != nil {
		return nil, f.Err
	}
	number, err := f.splitAt(max(min(offset, f.source.Size()-1), 0))
	// The last split may hold nothing but a final marker.
	for ; err == nil; number-- {
		var t tally
		if t, err = f.tally(ctx, number); t.rows > 0 && !source.Transient(err) || number == 0 && err == nil {
			start, end, err := f.splitBounds(number)
			return &table.Split{File: &File{shared: f.shared, first: number, end: number + 1}, Start: start, End: end, Rows: t.rows, FirstRow: func() int64 {
				f.mu.Lock()
				defer f.mu.Unlock()
				if number < len(f.counted) {
					return f.counted[number]
				}
				return -1
			}}, err
		}
	}
	return nil, err
}
