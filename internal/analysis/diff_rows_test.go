package analysis

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"testing"

	"strata/internal/table"
)

// grid is a column store of one batch.
type grid struct {
	table.File
	table.ColumnStore
	columns [][]int64
}

func (g grid) Format() *table.Format { return new(table.Format) }

func (g grid) Summary() (*table.Summary, error) { return new(table.Summary), nil }

func (g grid) Read(request table.Request) (table.Batches, error) {
	return &onlyJob{func(batch *table.Batch) error {
		for i, field := range request.Fields {
			batch.Len = len(g.columns[field.ID])
			batch.Child(i).Len, batch.Child(i).Ints = batch.Len, g.columns[field.ID]
		}
		return nil
	}}, nil
}

type onlyJob struct{ job table.Job }

func (o *onlyJob) Next() (job table.Job, _ error) {
	job, o.job = o.job, nil
	return job, nil
}

func TestAWideTableIsComparedInPassesAsIfInOne(t *testing.T) {
	const rows, columns = 200, 2*passColumns + 7
	random := rand.New(rand.NewPCG(1, 2))
	for _, rarity := range []int{20, 500} {
		var a, b grid
		schema, want := &table.Field{Kind: table.Struct}, &RowDifference{Rows: [2]int64{rows, rows}}
		for i := range columns {
			a.columns, b.columns = append(a.columns, make([]int64, rows)), append(b.columns, make([]int64, rows))
			schema.Children = append(schema.Children, &table.Field{Name: fmt.Sprint("c", i), Kind: table.Int, Bits: 64, ID: i})
		}
		for row := range int64(rows) {
			var differs int64
			for i, field := range schema.Children {
				if random.IntN(rarity) > 0 {
					continue
				}
				if b.columns[i][row], differs = 1, 1; want.Differing < mostDifferingRows && len(want.First) < mostDifferingCells {
					want.First = append(want.First, CellDifference{row, field.Name, [2]Cell{{Text: "0"}, {Text: "1"}}})
				}
			}
			want.Differing += differs
		}
		if got, err := compareRows(t.Context(), [2]table.File{a, b}, [2]*table.Field{schema, schema}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%v\n got %v\nwant %v", err, got, want)
		}
	}
}
