package analysis

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/axiomhq/hyperloglog"

	"strata/internal/table"
)

// Profile describes the real values of a leaf column.
type Profile struct {
	Values, Nulls int64
	Distinct      int64
	// Estimated says that there were too many different values to keep, so that Distinct is good to
	// about 1%, and Frequent may miss values that are rare anyway. Its counts are exact.
	Estimated bool
	Frequent  []Frequency
	Bins      []Bin
	// OfLengths says that the bins are of lengths in bytes, as the values are no numbers.
	OfLengths bool
	// Unbinned counts NaNs and infinities.
	Unbinned int64
}

// Frequency is a value and how often it occurs.
type Frequency struct {
	Text  string
	Count int64
}

// Bin counts the values from one point up to the next bin's.
type Bin struct {
	From  string
	Count int64
}

const mostBins, mostFrequent, mostKeptBytes = 16, 14, 8 << 20

// tally is one worker's share of a profile.
type tally struct {
	values, nulls, unbinned int64
	least, greatest         float64

	counts    map[string]*int64
	keptBytes int
	// sketch takes over counting different values once counts has had to forget some.
	sketch *hyperloglog.Sketch
	bins   [mostBins]int64
}

// ProfileColumn reads a leaf column twice, in bounded memory: first for its range and the candidates
// for most frequent, then to count into bins and to count those candidates exactly.
func ProfileColumn(ctx context.Context, file table.File, column int, rows int64) (*Profile, error) {
	schema, err := file.Schema()
	if err != nil {
		return nil, err
	}
	path := schema.LeafPath(column)
	field := path[len(path)-1].Field
	Expect(ctx, 2*rows)
	first, err := tallyColumn(ctx, file, path, (*tally).survey)
	if err != nil {
		return nil, err
	}
	p := &Profile{Values: first.values, Nulls: first.nulls, Distinct: int64(len(first.counts)), OfLengths: !field.Measurable()}
	if p.Estimated = first.sketch != nil; p.Estimated {
		p.Distinct = min(int64(first.sketch.Estimate()), p.Values)
	}
	candidates := map[string]bool{}
	for _, f := range first.top(4 * mostFrequent) {
		candidates[f.Text] = true
	}
	start, width, count := binning(field, first.least, first.greatest)
	second, err := tallyColumn(ctx, file, path, func(t *tally, text []byte, x float64) {
		if candidates[string(text)] {
			t.count(text, 1)
		}
		if math.IsNaN(x) || math.IsInf(x, 0) {
			t.unbinned++
		} else {
			t.bins[max(min(int((x/2-start/2)/(width/2)), count-1), 0)]++
		}
	})
	if err != nil {
		return nil, err
	}
	if p.Frequent, p.Unbinned = second.top(mostFrequent), second.unbinned; p.OfLengths {
		field = &table.Field{Kind: table.Int}
	}
	for i := range count {
		p.Bins = append(p.Bins, Bin{field.SpellMeasure(start + float64(i)*width), second.bins[i]})
	}
	return p, nil
}

// binning covers a range with bins of a round width: 1, 2 or 5 times a power of ten.
func binning(field *table.Field, least, greatest float64) (start, width float64, count int) {
	if least == greatest {
		return least, 1, 1
	} else if least > greatest {
		return least, 1, 0
	}
	rough := max(greatest/(mostBins-1)-least/(mostBins-1), 1e-300)
	if field.Kind != table.Float && field.Kind != table.Decimal {
		rough = max(rough, 1)
	}
	power := math.Pow10(int(math.Floor(math.Log10(rough))))
	for _, factor := range []float64{10, 5, 2, 1} {
		if factor*power >= rough {
			width = factor * power
		}
	}
	start = max(math.Floor(least/width)*width, -math.MaxFloat64)
	return start, width, max(min(int((greatest/2-start/2)/(width/2))+1, mostBins), 1)
}

func newTally() *tally {
	return &tally{least: math.Inf(1), greatest: math.Inf(-1), counts: map[string]*int64{}}
}

// tallyColumn shows each value that is not null to see, as text and as a number, and merges the workers' tallies.
func tallyColumn(ctx context.Context, file table.File, path []table.Part, see func(t *tally, text []byte, x float64)) (*tally, error) {
	field := path[len(path)-1].Field
	inList := slices.ContainsFunc(path, func(p table.Part) bool { return p.Field.Nested() && p.Field.Kind != table.Struct })
	request := table.Request{Fields: []*table.Field{table.Narrow(path)}, Count: -1}
	var mu sync.Mutex
	var tallies []*tally
	newWorker := func() Worker[struct{}] {
		t, speller := newTally(), table.NewSpeller(field, table.ForPeople)
		mu.Lock()
		defer mu.Unlock()
		tallies = append(tallies, t)
		return func(batch *table.Batch, _ func(struct{}) bool) {
			v := leafVector(request.Fields[0], batch.Children[0], field.ID)
			if !inList {
				t.nulls += int64(batch.Len - v.Len) // those below a null struct
			}
			t.add(field, v, speller, see)
		}
	}
	err := Scan(ctx, file, request, Workers(), newWorker, nil)
	total := newTally()
	for _, t := range tallies {
		total.merge(t)
	}
	return total, err
}

// leafVector finds the vector of the leaf field with an ID, or nil.
func leafVector(field *table.Field, v *table.Vector, id int) *table.Vector {
	if !field.Nested() && field.ID == id {
		return v
	}
	for i, child := range field.Children {
		if found := leafVector(child, v.Children[i], id); found != nil {
			return found
		}
	}
	return nil
}

func (t *tally) add(field *table.Field, v *table.Vector, speller *table.Speller, see func(*tally, []byte, float64)) {
	const step = 512
	speller.Start(v)
	filled := 0
	for done := 0; done < v.Len; done += step {
		cells := speller.Next(min(step, v.Len-done))
		for i, ref := range cells.Refs {
			if table.IsNull(ref) {
				t.nulls++
				continue
			}
			value := v.Value(filled)
			if t.values, filled = t.values+1, filled+1; field.Measurable() {
				see(t, cells.At(i), field.Measure(value))
			} else {
				see(t, cells.At(i), float64(value.Bytes.Refs[value.At].Length))
			}
		}
	}
}

func (t *tally) survey(text []byte, x float64) {
	if !math.IsNaN(x) && !math.IsInf(x, 0) {
		t.least, t.greatest = min(t.least, x), max(t.greatest, x)
	}
	if t.count(text, 1); t.keptBytes > mostKeptBytes {
		t.forgetRare()
	}
}

const entryBytes = 64

func (t *tally) count(text []byte, times int64) {
	if count := t.counts[string(text)]; count != nil {
		*count += times
		return
	}
	t.counts[string(text)], t.keptBytes = new(times), t.keptBytes+len(text)+entryBytes
	if t.sketch != nil {
		t.sketch.Insert(text)
	}
}

func (t *tally) startSketch() {
	if t.sketch == nil {
		t.sketch = hyperloglog.New14()
		for text := range t.counts {
			t.sketch.Insert([]byte(text))
		}
	}
}

func (t *tally) forgetRare() {
	t.startSketch()
	for rare := int64(1); t.keptBytes > mostKeptBytes/2; rare *= 2 {
		maps.DeleteFunc(t.counts, func(text string, count *int64) bool {
			if *count <= rare {
				t.keptBytes -= len(text) + entryBytes
			}
			return *count <= rare
		})
	}
}

func (t *tally) merge(other *tally) {
	t.values, t.nulls, t.unbinned = t.values+other.values, t.nulls+other.nulls, t.unbinned+other.unbinned
	t.least, t.greatest = min(t.least, other.least), max(t.greatest, other.greatest)
	if other.sketch != nil {
		t.startSketch()
		_ = t.sketch.Merge(other.sketch) // it fails only for sketches of different precision
	}
	for text, count := range other.counts {
		t.count([]byte(text), *count)
	}
	for i, count := range other.bins {
		t.bins[i] += count
	}
}

func (t *tally) top(most int) (top []Frequency) {
	for text, count := range t.counts {
		top = append(top, Frequency{text, *count})
	}
	slices.SortFunc(top, func(a, b Frequency) int { return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Text, b.Text)) })
	return top[:min(most, len(top))]
}
