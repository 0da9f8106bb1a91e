package orc

import (
	"math"

	"strata/decoders/encodings"
	"strata/internal/table"
)

var settings = table.Settings{
	Codec:      "pyarrow: compression='{codec}'; Spark: spark.sql.orc.compression.codec={codec}; Hive: orc.compress={codec} (all three call gzip zlib)",
	UnitSize:   "pyarrow: stripe_size; Spark and Hive: orc.stripe.size; both in bytes",
	Statistics: "Spark and Hive: orc.create.index=true",
}

var evolution = table.Evolution{
	Rules: "ORC's: columns match by name, and most simple types convert, with null for a value that does not fit",
	Converts: func(written, read *table.Field) bool {
		isNumber := func(f *table.Field) bool { return f.Numeric() || f.Kind == table.Bool }
		switch {
		case written.Kind == table.String || read.Kind == table.String:
			return true
		case written.Kind == table.Date:
			return read.Kind == table.Timestamp
		case written.Kind == table.Timestamp && read.Kind == table.Date:
			return true
		}
		return (isNumber(written) || written.Kind == table.Timestamp) && (isNumber(read) || read.Kind == table.Timestamp)
	},
}

// Encoders has only strings' choice, as a writer picks each run of integers by itself.
func (f *file) Encoders(leaf int) []table.Encoder {
	ft, err := f.footer()
	if err != nil || ft.leaves[leaf].field.Kind != table.String {
		return nil
	}
	runs := func(dst []byte, numbers []int64) []byte { return encodings.RLEv2.Append(dst, numbers, false) }
	direct := func(dst []byte, v *table.Vector) []byte {
		lengths := make([]int64, len(v.Bytes.Refs))
		for i := range lengths {
			dst, lengths[i] = append(dst, v.Bytes.At(i)...), int64(len(v.Bytes.At(i)))
		}
		return runs(dst, lengths)
	}
	return []table.Encoder{
		{Name: encDirectV2.String(), Append: direct,
			Setting: "pyarrow: dictionary_key_size_threshold=0; Spark and Hive: orc.column.encoding.direct=" + ft.leaves[leaf].shown.Name},
		{Name: encDictionaryV2.String(), Append: direct, Indices: runs, Limit: math.MaxInt,
			Setting: "pyarrow: dictionary_key_size_threshold=0.8; Spark and Hive: orc.dictionary.key.threshold=0.8, or more"},
	}
}
