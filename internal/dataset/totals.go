package dataset

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"strata/internal/analysis"
	"strata/internal/table"
	"strata/internal/text"
)

// Totals sums up the members that Survey could read.
type Totals struct {
	Files, Partitions int
	// Rows is -1 if counting them would take a scan.
	Bytes, Rows              int64
	Formats, Writers, Codecs []analysis.Frequency
	// Sizes counts the files below each of SizeLimits, and then the rest.
	Sizes [len(SizeLimits) + 1]int64
	// SmallFiles is a warning, or empty.
	SmallFiles string
}

// SizeLimits are the edges of the histogram of sizes.
var SizeLimits = [...]int64{16 << 10, 128 << 10, 1 << 20, 8 << 20, 64 << 20, 512 << 20}

func commonestFirst(counts map[string]int64) (list []analysis.Frequency) {
	delete(counts, "")
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		list = append(list, analysis.Frequency{Text: name, Count: counts[name]})
	}
	slices.SortStableFunc(list, func(a, b analysis.Frequency) int { return cmp.Compare(b.Count, a.Count) })
	return list
}

// Sum adds the surveyed members up.
func (t *Table) Sum() (s Totals) {
	const small, usual, fewest = 8 << 20, 128 << 20, 10
	formats, writers, codecs, partitions := map[string]int64{}, map[string]int64{}, map[string]int64{}, map[string]int64{}
	var smallFiles, smallBytes, enough int64
	for _, m := range t.Members {
		if m.Err != nil {
			continue
		}
		if s.Files, s.Bytes = s.Files+1, s.Bytes+m.Size; s.Rows >= 0 && m.Rows >= 0 {
			s.Rows += m.Rows
		} else {
			s.Rows = -1
		}
		formats[m.Format.Name]++
		writers[m.Writer]++
		for _, codec := range m.Codecs {
			codecs[codec]++
		}
		bin, _ := slices.BinarySearch(SizeLimits[:], m.Size+1)
		s.Sizes[bin]++
		if partitions[m.partitionName] += m.Size; m.Size < small {
			smallFiles, smallBytes = smallFiles+1, smallBytes+m.Size
		}
	}
	for _, bytes := range partitions {
		enough += bytes/usual + 1
	}
	if s.Formats, s.Writers, s.Codecs = commonestFirst(formats), commonestFirst(writers), commonestFirst(codecs); t.Keys != nil {
		s.Partitions = len(partitions)
	}
	if smallFiles < fewest || 2*smallFiles < int64(s.Files) {
		return s
	}
	s.SmallFiles = fmt.Sprintf("%s of %s are under %s, at %s on average, and each costs a query a task and a round trip. ",
		text.Number(smallFiles), text.Count(s.Files, "file"), text.Size(small), text.Size(smallBytes/smallFiles))
	if 2*enough > int64(s.Files) {
		s.SmallFiles += "The partitions are too fine: without them, the data would fit in " + text.Count(s.Bytes/usual+1, "file") + " of " + text.Size(usual)
	} else {
		s.SmallFiles += "Compacted to " + text.Size(usual) + ", they would be " + text.Count(enough, "file")
	}
	return s
}

// Measure adds up the members' sizes, trials and advice.
func (t *Table) Measure(ctx context.Context, whatIf bool) (*analysis.Sizes, error) {
	all := new(analysis.Sizes)
	err := Each(ctx, t, t.Members, func(ctx context.Context, o Opened, send func(*analysis.Sizes) bool) error {
		sizes, err := analysis.Measure(ctx, o.File, whatIf)
		if sizes != nil {
			send(sizes)
		}
		return err
	}, func(sizes *analysis.Sizes) error {
		all.Add(sizes)
		return nil
	})
	all.Settle()
	return all, err
}

// Bound is a value with the type that its file gives it.
type Bound struct {
	Field *table.Field
	table.Value
}

func (b Bound) compare(other Bound) int {
	x, y := b.Field, other.Field
	switch {
	case x.Kind == table.Decimal && y.Kind == x.Kind:
		return x.Exact(b.Value).Cmp(y.Exact(other.Value))
	case x.Kind != y.Kind && x.Measurable() || x.Unit != y.Unit || (len(b.Nanos) > 0) != (len(other.Nanos) > 0):
		return cmp.Compare(x.Measure(b.Value), y.Measure(other.Value))
	}
	return x.Compare(b.Value, other.Value)
}

// Statistics is what files say of a leaf column. The bounds have no Field if they say nothing.
type Statistics struct {
	Name, Type      string
	Rows, Nulls     int64
	Least, Greatest Bound
	Doubt           string
}

// Add takes in those of more rows.
func (s *Statistics) Add(more Statistics) {
	if s.Rows, s.Doubt = s.Rows+more.Rows, cmp.Or(s.Doubt, more.Doubt); s.Nulls >= 0 && more.Nulls >= 0 {
		s.Nulls += more.Nulls
	} else {
		s.Nulls = -1
	}
	if more.Least.Field == nil {
		return
	} else if s.Least.Field != nil && s.Least.Field.Measurable() != more.Least.Field.Measurable() {
		s.Doubt = "some files store it as text"
		return
	}
	if s.Least.Field == nil || more.Least.compare(s.Least) < 0 {
		s.Least = more.Least
	}
	if s.Greatest.Field == nil || more.Greatest.compare(s.Greatest) > 0 {
		s.Greatest = more.Greatest
	}
}

// Statistics gives a member's for each of the table's leaf columns.
func (t *Table) Statistics(ctx context.Context, o Opened) (all []Statistics, err error) {
	file, err := t.Widen(ctx, o, o.File)
	if err != nil || o.Size == 0 {
		return nil, err
	}
	store, err1 := analysis.Store(file)
	summary, err2 := file.Summary()
	if err := cmp.Or(err1, err2); err != nil {
		return nil, err
	}
	schema, _ := file.Schema()
	for path, field := range schema.Leaves() {
		chunks, err := analysis.Chunks(ctx, store, len(all), summary.Units)
		if err != nil {
			return nil, err
		}
		s := Statistics{Name: path}
		for _, chunk := range chunks {
			if chunk.Rows.Count > 0 {
				s.Add(Statistics{Rows: chunk.Rows.Count, Nulls: chunk.Nulls})
			}
		}
		if r := analysis.Enclose(field, chunks); r != nil {
			s.Least, s.Greatest, s.Doubt = Bound{field, r.Least}, Bound{field, r.Greatest}, r.Doubt
		} else if analysis.Locked(chunks) {
			s.Doubt = "encrypted in " + o.Name
		} else if s.Nulls != s.Rows {
			s.Doubt = o.Name + " has no bounds"
		}
		all = append(all, s)
	}
	return all, nil
}
