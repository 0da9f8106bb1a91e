package dataset

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"strata/internal/source"
	"strata/internal/store"
	"strata/layout"
)

const iceberg, icebergFolder, icebergEnding = "an Iceberg table", "metadata", ".metadata.json"

// markers are the folders in which table formats keep the list of live files.
var markers = []struct{ folder, ending, manager string }{
	{"_delta_log", "", "a Delta table"}, {".hoodie", "", "a Hudi table"}, {icebergFolder, icebergEnding, iceberg},
}

var acidFolder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(^|/)(base_-?\d{7,}|(delete_)?delta_\d{7,}_\d{7,}(_\d+)?)(_v\d+)?(/|$)`)
})

// managerOf recognises a table format by one path.
func managerOf(path string) string {
	for _, m := range markers {
		if strings.Contains("/"+path+"/", "/"+m.folder+"/") && strings.HasSuffix(path, m.ending) {
			return m.manager
		}
	}
	if (strings.Contains(path, "base_") || strings.Contains(path, "delta_")) && acidFolder().MatchString(path) {
		return "a Hive transactional table"
	}
	return ""
}

// managerAbove looks in some folders and those above them, since a part of such a table misleads as much as the whole.
func managerAbove(ctx context.Context, stores *store.Stores, folders []string) (manager string) {
	const mostLevels, mostAtOnce = 8, 32
	var mu sync.Mutex
	var looking errgroup.Group
	looking.SetLimit(mostAtOnce)
	found := func(name string) {
		mu.Lock()
		defer mu.Unlock()
		manager = cmp.Or(manager, name)
	}
	seen := map[string]bool{}
	for _, folder := range folders {
		for level := 0; level < mostLevels && !seen[folder]; level++ {
			seen[folder] = true
			for _, m := range markers {
				marker := source.Join(folder, m.folder)
				looking.Go(func() error {
					if stores.Holds(ctx, marker, m.ending) {
						found(m.manager)
					}
					return nil
				})
			}
			var name string
			if folder, name = source.Parent(folder); acidFolder().MatchString(name) {
				found(managerOf(name))
			}
		}
	}
	_ = looking.Wait() // none fails
	return manager
}

// Refusal is the error for asking a managed table for its rows, or nil if this is none.
func (t *Table) Refusal() error {
	if t.Manager == "" {
		return nil
	}
	return layout.Unsupported("this is %s, whose files also hold rows that were deleted or replaced; query it with an engine, or name one file", t.Manager)
}
