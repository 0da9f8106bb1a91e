package decoders_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"strata/decoders"
	"strata/decoders/hive"
	"strata/internal/analysis"
	"strata/internal/learn"
	"strata/internal/table"
	"strata/layout"
)

// defined spares the tests from looking an entry up once for every node.
var defined sync.Map

func wantEntries(t *testing.T, glossary layout.Glossary, n *layout.Node) {
	if _, seen := defined.LoadOrStore([3]any{&glossary[0], n.Kind, n.Term}, true); seen {
		return
	}
	if _, found := glossary.DefineKind(n.Kind); !found {
		t.Errorf("%s is of kind %q, which the glossary lacks", n.Path(), n.Kind)
	}
	if _, found := glossary.Define(n.Term); !found && n.Term != "" {
		t.Errorf("%s refers to %q, which the glossary lacks", n.Path(), n.Term)
	}
}

func TestEveryEntrySaysWhatWhyAndWhere(t *testing.T) {
	for _, path := range append(must(filepath.Glob("*/glossary.txt")), "../layout/glossary.txt") {
		for entry := range strings.SplitSeq(strings.TrimSpace(string(must(os.ReadFile(path)))), "\n\n") {
			if lines := strings.Split(entry, "\n"); len(lines) != 4 || !strings.HasSuffix(lines[1], ".") || !strings.HasSuffix(lines[2], ".") {
				t.Errorf("%s: want names, two lines of sentences and a source:\n%s", path, entry)
			}
		}
	}
}

func TestSamplesHoldOneTableAndEveryKindIsDefined(t *testing.T) {
	open := func(name string) table.File {
		src, schema := learn.OpenSample(learn.SamplePrefix + name)
		return must(decoders.Open(src, decoders.Options{Hive: hive.Options{Schema: schema}}))
	}
	cells := func(file table.File) (all []analysis.Cell) {
		fields := must(must(file.Schema()).Select([]string{"order_id,status,city,points,gift,tracking"}))
		must(0, analysis.Pages(t.Context(), file, table.Request{Fields: fields, Count: -1}, table.Base64, 0, func(page analysis.Page) error {
			all = append(all, slices.Concat(page.Rows...)...)
			return nil
		}))
		return all
	}
	want := cells(open("orders.csv"))
	for _, name := range learn.Samples() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			file := open(name)
			visit(t, file.Root(), 5, func(n *layout.Node) { wantEntries(t, file.Format().Glossary, n) })
			if strings.HasPrefix(name, "orders.") && !slices.Equal(cells(file), want) {
				t.Error("its values differ from those of orders.csv")
			}
		})
	}
}
