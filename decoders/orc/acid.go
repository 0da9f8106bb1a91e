package orc

import (
	"fmt"
	"slices"
	"strings"

	"strata/internal/table"
	"strata/internal/text"
)

var (
	acidColumns    = []string{"operation", "originalTransaction", "bucket", "rowId", "currentTransaction", "row"}
	acidOperations = []string{"insert", "update", "delete"}
)

// recogniseACID looks for the columns in which Hive's transactional tables wrap each row.
func (ft *footer) recogniseACID() {
	root := ft.columns[0]
	ft.transactional = root.kind == typeStruct && slices.EqualFunc(root.names, acidColumns, strings.EqualFold) && root.children[0].kind == typeInt
	if !ft.transactional {
		return
	}
	says := func(sentence string) func(int64) string { return func(int64) string { return sentence } }
	for i, explain := range []func(int64) string{
		func(n int64) string { return "this event is of kind " + text.EnumName(acidOperations, n) },
		says("the write that first made the row"),
		explainBucket,
		says("the row's number within its bucket and original transaction"),
		says("the write that made this event"),
	} {
		root.children[i].explain = explain
	}
}

// explainBucket unpacks Hive 3's bucket property. Older files have the bare id, which reads as version 0.
func explainBucket(n int64) string {
	if version := n >> 29 & 7; version > 0 {
		return fmt.Sprintf("bucket %d (bits 16–27), statement %d (bits 0–11), packed by version %d (bits 29–31)", n>>16&0xfff, n&0xfff, version)
	}
	return fmt.Sprint("bucket ", n)
}

// countEvents decodes the operation column, which is nearly all runs and so costs little.
func (f *file) countEvents(ft *footer) (string, error) {
	counts := make([]int64, len(acidOperations))
	err := table.EachBatch(f, table.Request{Fields: ft.schema.Children[:1], Count: -1}, func(batch *table.Batch) error {
		for _, operation := range batch.Children[0].Ints {
			if operation >= 0 && operation < int64(len(counts)) {
				counts[operation]++
			}
		}
		return nil
	})
	var parts []string
	for operation, count := range counts {
		parts = append(parts, text.Count(count, acidOperations[operation]))
	}
	return strings.Join(parts, ", "), err
}
