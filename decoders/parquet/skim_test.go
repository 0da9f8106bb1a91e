package parquet

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"testing"

	"strata/decoders/thrift"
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

// Each chunk, and many a damaged copy of it, is read after all those before it have left their patterns.
func TestAChunkThatFitsAPatternCountsAsIfParsed(t *testing.T) {
	names, _ := filepath.Glob("../../testdata/parquet/*.parquet")
	random, fitted := rand.New(rand.NewPCG(1, 2)), 0
	for _, name := range names {
		data, _ := os.ReadFile(name)
		opened, _ := Open(source.FromBytes(name, data), table.Keys{})
		ft, err := opened.(*file).footer()
		if err != nil {
			continue
		}
		var k chunkSkimmer
		for _, start := range ft.chunkStarts[:min(len(ft.chunkStarts), 60)] {
			for round := range 60 {
				chunk, kinds := slices.Clone(ft.data[start:min(int(start)+400, len(ft.data))]), len(k.kinds)
				if round > 0 {
					chunk[random.IntN(min(len(chunk), 130))] ^= 1 << random.IntN(8)
				}
				var want chunkMeta
				skimmed, parsed := thrift.Reader{Data: chunk}, thrift.Reader{Data: chunk}
				got := k.next(&skimmed, thrift.Struct, 0)
				want.readChunk(&parsed, thrift.Struct)
				a, b := newFooter(ft.schema), newFooter(ft.schema)
				a.count(got, 0, 0)
				b.count(&want, 0, 0)
				if skimmed.At != parsed.At || (skimmed.Err == nil) != (parsed.Err == nil) || parsed.Err == nil && (a.totals[0] != b.totals[0] || a.claimedEnd != b.claimedEnd) {
					t.Fatalf("%s, % x:\n got %+v\nwant %+v", name, chunk, got, want)
				}
				if parsed.Err == nil && len(k.kinds) == kinds && got != &k.scratch {
					fitted++
				} else if round > 0 {
					k.kinds, k.latest[0] = k.kinds[:kinds], 0
				}
			}
		}
	}
	if fitted < 1000 {
		t.Errorf("only %d chunks fit a pattern", fitted)
	}
}
