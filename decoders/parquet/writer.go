package parquet

import (
	"slices"
	"strings"

	"strata/internal/text"
)

// writer is the program named by created_by, whose known mistakes a reader has to allow for.
type writer struct {
	name    string
	version []int
	// chunkSlack is how far a chunk may outrun its declared size, which old writers gave without the
	// dictionary page's header (PARQUET-816).
	chunkSlack int64
}

// parseWriter reads "parquet-mr version 1.8.0 (build …)". Old writers give only a name.
func parseWriter(createdBy string) writer {
	name, version, _ := strings.Cut(createdBy, " version ")
	w := writer{name: strings.TrimSpace(name), version: text.Version(version)}
	if w.before("parquet-mr", 1, 2, 9) {
		w.chunkSlack = 100
	}
	return w
}

func (w writer) before(name string, version ...int) bool {
	return w.name == name && slices.Compare(w.version, version) < 0
}

// compressesRegardless says that is_compressed may be false on a compressed page (ARROW-10353).
func (w writer) compressesRegardless() bool { return w.before("parquet-cpp", 2) }

// carriesPrefixes says that a page's first string may share a prefix with the last string of the
// page before (PARQUET-246).
func (w writer) carriesPrefixes() bool { return w.before("parquet-mr", 1, 8) }

// bloomDoubt says why readers do not rely on the writer's bloom filters, if they do not.
func (w writer) bloomDoubt() string {
	if w.name == "parquet-go" && slices.Equal(w.version, []int{18, 4, 0}) {
		return "this version's adaptive filters miss values"
	}
	return ""
}
