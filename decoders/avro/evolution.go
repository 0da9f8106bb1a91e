package avro

import (
	"slices"

	"strata/decoders/blocks"
	"strata/internal/table"
)

var (
	settings  = table.Settings{Codec: "Spark: spark.sql.avro.compression.codec; Hive: avro.output.codec. They call gzip deflate and zstd zstandard, and lack lz4"}
	evolution = table.Evolution{Rules: "those of Avro's schema resolution, which --reader-schema applies"}
)

// file adds schema resolution to a file of blocks.
type file struct{ *blocks.File }

func (f file) schema() *schema { return f.Codec.(*container).schema }

// Obstacles counts the branches and symbols that fail only once a value takes them.
func (f file) Obstacles(written table.File) (obstacles []string) {
	other, isAvro := written.(file)
	if !isAvro || f.schema() == nil || other.schema() == nil {
		return nil
	}
	p, err := compileRows(other.schema(), f.schema(), table.SparkCalendar{})
	if err != nil {
		return []string{err.Error()}
	}
	seen := map[*step]bool{}
	for queue := []*step{p.root}; len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if seen[s] {
			continue
		}
		if seen[s], queue = true, append(queue, s.children...); s.nested != nil {
			queue = append(queue, s.nested.root)
		}
		if s.failure != nil && !slices.Contains(obstacles, s.failure.Error()) {
			obstacles = append(obstacles, s.failure.Error())
		}
	}
	return obstacles
}
