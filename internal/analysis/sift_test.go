package analysis

import (
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"strata/internal/predicate"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// haystack has one unit of two columns: a flag that is 1 in some rows, and each row's number.
type haystack struct {
	table.File
	needles []int64
	// A wide row makes the batches of the second column small.
	rowBytes       int64
	damaged        layout.Rows
	flags, numbers atomic.Int64
}

const haystackRows = 2 << 20

var haystackSchema = &table.Field{Kind: table.Struct, Children: []*table.Field{
	{Name: "flag", Kind: table.Int, Bits: 64, ID: 1}, {Name: "number", Kind: table.Int, Bits: 64, ID: 2},
}}

func (h *haystack) readFlags(slice table.Slice[int], v *table.Vector) error {
	v.Reset()
	v.Len = slice.Rows
	clear(v.ExtendInts(slice.Rows))
	for _, row := range h.needles {
		if at := row - slice.Row; at >= 0 && at < int64(slice.Rows) {
			v.Ints[at] = 1
		}
	}
	h.flags.Add(int64(slice.Rows))
	return nil
}

func (h *haystack) readNumbers(slice table.Slice[int], v *table.Vector) error {
	if slice.Row < h.damaged.End() && h.damaged.First < slice.Row+int64(slice.Rows) {
		return errDamaged
	}
	v.Reset()
	v.Len = slice.Rows
	for at := range v.ExtendInts(slice.Rows) {
		v.Ints[at] = slice.Row + int64(at)
	}
	h.numbers.Add(int64(slice.Rows))
	return nil
}

func (h *haystack) Read(request table.Request) (table.Batches, error) {
	var readers []table.ColumnReader[int]
	rowBytes := int64(8)
	for i, field := range request.Fields {
		reader := table.ColumnReader[int]{Path: []int{i}, Read: h.readFlags}
		if field.Name == "number" {
			reader.Read, rowBytes = h.readNumbers, max(h.rowBytes, rowBytes)
		}
		readers = append(readers, reader)
	}
	open := func(unit int) (int, int64, error) { return unit, rowBytes, nil }
	return table.Columnar(request, table.Units[int]{Source: source.FromBytes("haystack", nil), Rows: []int64{haystackRows}, Open: open}, readers), nil
}

// sifted returns the second column of the matches.
func (h *haystack) sifted(t *testing.T) (numbers []int64) {
	t.Helper()
	flagged, err := predicate.Parse("flag = 1", haystackSchema)
	if err != nil {
		t.Fatal(err)
	}
	inner := table.Request{Fields: haystackSchema.Children, Count: -1, Narrows: true, Leading: 1}
	m := &matching{Predicate: flagged, request: inner, columns: []int{0, 1}, end: haystackRows, before: make(chan int64, 1)}
	m.batches = &sifting{Filtered: Where(t.Context(), h, flagged), request: inner, left: []layout.Rows{{Count: haystackRows}}}
	m.before <- 0
	var batch table.Batch
	for {
		job, err := m.Next()
		if err == nil && job == nil {
			return numbers
		} else if err == nil {
			err = job(&batch)
		}
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(batch.Numbers, batch.Children[1].Ints) || slices.Contains(batch.Children[0].Ints, 0) {
			t.Fatalf("rows %v have flags %v and numbers %v", batch.Numbers, batch.Children[0].Ints, batch.Children[1].Ints)
		}
		numbers = append(numbers, batch.Numbers...)
	}
}

func everyRow(step, end int64) (rows []int64) {
	for row := int64(3); row < end; row += step {
		rows = append(rows, row)
	}
	return rows
}

func TestSiftingFindsEveryMatchAndReadsLittle(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	for name, c := range map[string]struct {
		*haystack
		givesUp bool
	}{
		"none":               {haystack: &haystack{}},
		"rare":               {haystack: &haystack{needles: everyRow(50_000, haystackRows)}},
		"a few at the start": {haystack: &haystack{needles: everyRow(8192, 8*8192)}},
		"damage between two": {haystack: &haystack{needles: []int64{10, 8000}, rowBytes: 64 << 10, damaged: layout.Rows{First: 3000, Count: 1000}}},
		"many":               {haystack: &haystack{needles: everyRow(9000, haystackRows)}, givesUp: true},
	} {
		if got := c.sifted(t); !slices.Equal(got, c.needles) {
			t.Errorf("%s: got rows %v, want %v", name, got, c.needles)
		}
		if c.numbers.Load() != int64(len(c.needles)) || (c.flags.Load() > haystackRows) != c.givesUp {
			t.Errorf("%s: %d flags and %d numbers were decoded, for %d matches", name, c.flags.Load(), c.numbers.Load(), len(c.needles))
		}
	}
}
