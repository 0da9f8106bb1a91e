package parquet

import (
	"os"
	"reflect"
	"runtime"
	"testing"

	"strata/internal/source"
	"strata/internal/table"
)

func TestASharedSkimEqualsOneAlone(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	defer func(usual int) { leastSkimPart = usual }(leastSkimPart)
	for _, name := range []string{"parquet/wasteful-groups.parquet", "orders.parquet"} {
		data, err := os.ReadFile("../../testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		skim := func(part int) []any {
			leastSkimPart = part
			opened, _ := Open(source.FromBytes(name, data), table.Keys{})
			ft, err := opened.(*file).footer()
			if err != nil || len(ft.rows) < 4 {
				t.Fatalf("%s is no test: %v", name, err)
			}
			return []any{ft.rows, ft.firstRows, ft.chunkStarts, ft.totals, ft.sortKeys, ft.claimedEnd, ft.createdBy}
		}
		if !reflect.DeepEqual(skim(64), skim(len(data))) {
			t.Errorf("%s differs when its footer is skimmed in parts", name)
		}
	}
}
