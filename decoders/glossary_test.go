package decoders_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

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
