// Package learn holds the built-in samples and the guided tours, which are data files.
//
// A tour's text has no numbers of its own: loading it reads them from the files that it shows.
package learn

import (
	"embed"
	"io"
	"path"
	"strings"

	"strata/internal/source"
)

// SamplePrefix makes a path of a sample's name. On its own it is the folder of them all.
const SamplePrefix = "sample:"

//go:embed samples tours
var builtIn embed.FS

// hiveColumns is the schema of the samples that do not carry their own.
const hiveColumns = "order_id bigint, placed_at timestamp, status string, city string, price decimal(9,2), weight_kg float, " +
	"points int, gift boolean, tracking string, note string, items array<struct<sku:string,quantity:int>>"

// FirstSample is the one to show first.
const FirstSample = "orders.parquet"

// Samples lists the samples' names.
func Samples() (names []string) {
	entries, _ := builtIn.ReadDir("samples") // the compiler has checked that it is there
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// OpenSample opens the sample at a path, and gives the Hive schema that it needs, if any. src is nil
// if the path is no sample's.
func OpenSample(at string) (src *source.Source, schema string) {
	name, isSample := strings.CutPrefix(at, SamplePrefix)
	file, err := builtIn.Open("samples/" + name)
	if !isSample || err != nil {
		return nil, ""
	}
	info, err := file.Stat()
	if err != nil {
		return nil, ""
	}
	src = source.New(at, file.(io.ReaderAt), info.Size())
	if extension := path.Ext(name); extension == ".seq" || extension == ".rc" || extension == ".txt" {
		schema = hiveColumns
	}
	src.Location = at
	return src, schema
}
