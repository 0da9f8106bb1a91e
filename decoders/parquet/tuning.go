package parquet

import (
	"encoding/binary"
	"fmt"
	"math"

	"strata/decoders/encodings"
	"strata/internal/table"
)

var settings = table.Settings{
	Codec:       "pyarrow: compression='{codec}'; Spark: spark.sql.parquet.compression.codec={codec}; Hive: parquet.compression={codec}",
	NoCodec:     "pyarrow: compression={column: 'none', …}; Spark and Hive have one codec for all columns",
	UnitSize:    "pyarrow: row_group_size, in rows; Spark and Hive: parquet.block.size, in bytes",
	Statistics:  "pyarrow: write_statistics=True; Spark and Hive: parquet.column.statistics.enabled=true",
	NoOwnSchema: "pyarrow: store_schema=False",
}

var evolution = table.Evolution{
	Rules:      "Iceberg's, as Parquet has none of its own: columns match by field id or else by name, and types only widen",
	ByIdentity: true,
	Converts: func(written, read *table.Field) bool {
		switch written.Kind {
		case table.Int, table.Uint, table.Float:
			return read.Kind == written.Kind && read.Bits >= written.Bits
		case table.Decimal:
			return read.Kind == table.Decimal && read.Scale == written.Scale && read.Precision >= written.Precision
		default:
			return written.Kind == table.String && read.Kind == table.String || written.Kind == table.Null
		}
	},
}

func (f *file) Encoders(column int) (encoders []table.Encoder) {
	s, err := f.schema()
	if err != nil {
		return nil
	}
	l := s.leaves[column]
	if l.physical > typeFixed || l.physical == typeInt96 || l.physical == typeBoolean || l.field.Kind == table.Null || l.field.Kind == table.Float && !l.isWord() {
		return nil
	}
	add := func(enc encoding, java string, encode func([]byte, *table.Vector) []byte) {
		setting := fmt.Sprintf("pyarrow: column_encoding={'%s': '%s'}, and leave it out of use_dictionary", l.path(), enc)
		if java != "-" {
			setting += fmt.Sprintf("; Spark and Hive: parquet.enable.dictionary#%s=false%s", l.path(), java)
		}
		encoders = append(encoders, table.Encoder{Name: enc.String(), Setting: setting, Append: encode, Ordered: enc == encDelta || enc == encDeltaStrings})
	}
	ofBytes := func(encode func([]byte, [][]byte) []byte) func([]byte, *table.Vector) []byte {
		return func(dst []byte, v *table.Vector) []byte { return encode(dst, v.Bytes.All()) }
	}
	const version2 = " and parquet.writer.version=v2"
	add(encPlain, "", l.appendPlain)
	encoders = append(encoders, table.Encoder{
		Name: encDictionary.String(), Append: l.appendPlain, Indices: encodings.AppendIndices, Limit: 1 << 20,
		Setting: fmt.Sprintf("pyarrow: put '%s' in use_dictionary; Spark and Hive: parquet.enable.dictionary#%[1]s=true", l.path()),
	})
	if l.suits(encDelta) == nil {
		add(encDelta, version2, func(dst []byte, v *table.Vector) []byte { return encodings.AppendDelta(dst, v.Ints, 8*l.width()) })
	}
	if l.suits(encDeltaLengths) == nil {
		add(encDeltaLengths, "-", ofBytes(encodings.AppendDeltaLengths))
	}
	if l.suits(encDeltaStrings) == nil {
		add(encDeltaStrings, version2, ofBytes(encodings.AppendDeltaStrings))
	}
	// Readers older than version 2.11 of the format take split streams of nothing but floats.
	if l.field.Kind == table.Float {
		add(encSplit, "-", func(dst []byte, v *table.Vector) []byte {
			return encodings.AppendSplit(dst, l.appendPlain(nil, v), l.width())
		})
	}
	return encoders
}

func (l *leaf) appendPlain(dst []byte, v *table.Vector) []byte {
	if l.physical == typeByteArray {
		return encodings.AppendPrefixed(dst, v.Bytes.All())
	}
	for i := range v.Bytes.Refs {
		dst = append(dst, v.Bytes.At(i)...)
	}
	for _, n := range v.Ints {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(n))[:len(dst)+l.width()]
	}
	for _, x := range v.Floats {
		dst = binary.LittleEndian.AppendUint64(dst, l.floatWord(x))[:len(dst)+l.width()]
	}
	return dst
}

func (l *leaf) floatWord(x float64) uint64 {
	if l.physical == typeFloat {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}
