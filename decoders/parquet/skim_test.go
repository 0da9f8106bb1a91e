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
	leastSkimPart = 64
	for _, name := range []string{"parquet/wasteful-groups.parquet", "parquet/skipping.parquet", "orders.parquet", "../internal/learn/samples/orders.parquet"} {
		data, err := os.ReadFile("../../testdata/" + name)
		if err != nil {
			t.Fatal(err)
		}
		opened, _ := Open(source.FromBytes(name, data), table.Keys{})
		f := opened.(*file)
		s, _ := f.schema()
		whole, err := f.skimWhole(s)
		shared := f.skimInParts(s)
		if err != nil || shared == nil {
			t.Fatalf("%s is not skimmed: %v", name, err)
		}
		if whole.data = nil; !reflect.DeepEqual(whole, shared) {
			t.Errorf("%s differs when its footer is skimmed in parts", name)
		}
	}
}
