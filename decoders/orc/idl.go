package orc

import (
	"strata/decoders/protobuf"
	"strata/internal/text"
)

// The enums and messages of orc_proto.proto, for naming and explaining the fields of the tree.

type typeKind int64

const (
	typeBoolean typeKind = iota
	typeByte
	typeShort
	typeInt
	typeLong
	typeFloat
	typeDouble
	typeString
	typeBinary
	typeTimestamp
	typeList
	typeMap
	typeStruct
	typeUnion
	typeDecimal
	typeDate
	typeVarchar
	typeChar
	typeInstant
	typeGeometry
	typeGeography
)

type streamKind int64

const (
	streamPresent streamKind = iota
	streamData
	streamLength
	streamDictionary
	streamDictionaryCount
	streamSecondary
	streamRowIndex
	streamBloom
	streamBloomUTF8
	streamEncryptedIndex
	streamEncryptedData
)

type encodingKind int64

const (
	encDirect encodingKind = iota
	encDictionary
	encDirectV2
	encDictionaryV2
)

var (
	typeNames = []string{
		"BOOLEAN", "BYTE", "SHORT", "INT", "LONG", "FLOAT", "DOUBLE", "STRING", "BINARY", "TIMESTAMP", "LIST", "MAP",
		"STRUCT", "UNION", "DECIMAL", "DATE", "VARCHAR", "CHAR", "TIMESTAMP_INSTANT", "GEOMETRY", "GEOGRAPHY",
	}
	streamNames = []string{
		"PRESENT", "DATA", "LENGTH", "DICTIONARY_DATA", "DICTIONARY_COUNT", "SECONDARY", "ROW_INDEX", "BLOOM_FILTER",
		"BLOOM_FILTER_UTF8", "ENCRYPTED_INDEX", "ENCRYPTED_DATA", 100: "STRIPE_STATISTICS", 101: "FILE_STATISTICS",
	}
	encodingNames = []string{"DIRECT", "DICTIONARY", "DIRECT_V2", "DICTIONARY_V2"}
	codecNames    = []string{"NONE", "ZLIB", "SNAPPY", "LZO", "LZ4", "ZSTD", "BROTLI"}
	writerNames   = []string{"ORC Java", "ORC C++", "Presto", "Scritchley Go", "Trino", "cuDF"}
	// javaVersions names the fix that each writerVersion of the Java writer marks.
	javaVersions = []string{
		"ORIGINAL", "HIVE-8732", "HIVE-4243", "HIVE-12055", "HIVE-13083", "ORC-101", "ORC-135", "ORC-517", "ORC-203", "ORC-14",
	}
)

func (k typeKind) String() string     { return text.EnumName(typeNames, k) }
func (k streamKind) String() string   { return text.EnumName(streamNames, k) }
func (k encodingKind) String() string { return text.EnumName(encodingNames, k) }

func (k encodingKind) usesDictionary() bool { return k == encDictionary || k == encDictionaryV2 }

type (
	message = protobuf.MessageType
	fields  = []protobuf.FieldType
)

func bounds(form protobuf.Form, more ...protobuf.FieldType) fields {
	return append(fields{
		{Number: 1, Name: "minimum", Doc: "the least value", Form: form},
		{Number: 2, Name: "maximum", Doc: "the greatest value", Form: form},
	}, more...)
}

func sumField(form protobuf.Form, doc string) protobuf.FieldType {
	return protobuf.FieldType{Number: 3, Name: "sum", Doc: doc, Form: form}
}

var (
	postscriptIDL = message{Name: "PostScript", Fields: fields{
		{Number: 1, Name: "footer_length", Doc: "the stored size of the footer, which ends where the postscript starts"},
		{Number: 2, Name: "compression", Doc: "the codec of everything but the postscript", Enum: codecNames},
		{Number: 3, Name: "compression_block_size", Doc: "the most that one chunk decompresses to"},
		{Number: 4, Name: "version", Doc: "the version of the format", Form: protobuf.Packed},
		{Number: 5, Name: "metadata_length", Doc: "the stored size of the stripes' statistics, which end where the footer starts"},
		{Number: 6, Name: "writer_version", Doc: "which known bugs the writer had fixed"},
		{Number: 7, Name: "stripe_statistics_length", Doc: "the size of the encrypted columns' statistics"},
		{Number: 8000, Name: "magic", Doc: "what lets a reader recognise the file from its end", Form: protobuf.Text},
	}}
	footerIDL = message{Name: "Footer", Fields: fields{
		{Number: 1, Name: "header_length", Doc: "the size of the file's header"},
		{Number: 2, Name: "content_length", Doc: "the size of the header and all stripes"},
		{Number: 3, Name: "stripes", Doc: "where each stripe lies", Message: &stripeInformationIDL, Repeated: true},
		{Number: 4, Name: "types", Doc: "the schema's tree, flattened depth first; a type's position is its column id", Message: &typeIDL, Repeated: true},
		{Number: 5, Name: "metadata", Doc: "whatever else the writer wanted to record", Message: &userMetadataIDL, Repeated: true},
		{Number: 6, Name: "number_of_rows", Doc: "the number of rows in the file"},
		{Number: 7, Name: "statistics", Doc: "each column's statistics over the whole file", Message: &statisticsIDL, Repeated: true},
		{Number: 8, Name: "row_index_stride", Doc: "the number of rows between entries of a row index"},
		{Number: 9, Name: "writer", Doc: "the library that wrote the file", Enum: writerNames},
		{Number: 10, Name: "encryption", Doc: "which columns are encrypted, and how", Message: &encryptionIDL},
		{Number: 11, Name: "calendar", Doc: "how days before 1582 are counted", Enum: []string{"UNKNOWN_CALENDAR", "JULIAN_GREGORIAN", "PROLEPTIC_GREGORIAN"}},
		{Number: 12, Name: "software_version", Doc: "the version of the writing library", Form: protobuf.Text},
	}}
	stripeInformationIDL = message{Name: "StripeInformation", Fields: fields{
		{Number: 1, Name: "offset", Doc: "where the stripe starts"},
		{Number: 2, Name: "index_length", Doc: "the size of its indexes"},
		{Number: 3, Name: "data_length", Doc: "the size of its row data"},
		{Number: 4, Name: "footer_length", Doc: "the size of its footer"},
		{Number: 5, Name: "number_of_rows", Doc: "the number of rows in it"},
		{Number: 6, Name: "encrypt_stripe_id"},
		{Number: 7, Name: "encrypted_local_keys", Repeated: true},
	}}
	typeIDL = message{Name: "Type", Fields: fields{
		{Number: 1, Name: "kind", Doc: "the type", Enum: typeNames},
		{Number: 2, Name: "subtypes", Doc: "the column ids of its children", Form: protobuf.Packed},
		{Number: 3, Name: "field_names", Doc: "the names of its children", Form: protobuf.Text, Repeated: true},
		{Number: 4, Name: "maximum_length", Doc: "the most characters that a value has"},
		{Number: 5, Name: "precision", Doc: "the greatest number of digits"},
		{Number: 6, Name: "scale", Doc: "the number of digits after the point"},
		{Number: 7, Name: "attributes", Repeated: true, Message: &message{Name: "StringPair", Fields: fields{
			{Number: 1, Name: "key", Form: protobuf.Text}, {Number: 2, Name: "value", Form: protobuf.Text},
		}}},
		{Number: 8, Name: "crs", Doc: "the coordinate reference system", Form: protobuf.Text},
		{Number: 9, Name: "algorithm", Enum: []string{"SPHERICAL", "VINCENTY", "THOMAS", "ANDOYER", "KARNEY"}},
	}}
	userMetadataIDL = message{Name: "UserMetadataItem", Fields: fields{{Number: 1, Name: "name", Form: protobuf.Text}, {Number: 2, Name: "value"}}}
	encryptionIDL   = message{Name: "Encryption", Fields: fields{
		{Number: 1, Name: "mask", Doc: "what stands in for the encrypted values", Repeated: true, Message: &message{Name: "DataMask", Fields: fields{
			{Number: 1, Name: "name", Form: protobuf.Text},
			{Number: 2, Name: "mask_parameters", Form: protobuf.Text, Repeated: true},
			{Number: 3, Name: "columns", Form: protobuf.Packed},
		}}},
		{Number: 2, Name: "key", Repeated: true, Message: &message{Name: "EncryptionKey", Fields: fields{
			{Number: 1, Name: "key_name", Form: protobuf.Text},
			{Number: 2, Name: "key_version"},
			{Number: 3, Name: "algorithm", Enum: []string{"UNKNOWN_ENCRYPTION", "AES_CTR_128", "AES_CTR_256"}},
		}}},
		{Number: 3, Name: "variants", Repeated: true, Message: &message{Name: "EncryptionVariant", Fields: fields{
			{Number: 1, Name: "root", Doc: "the id of the encrypted column"},
			{Number: 2, Name: "key"},
			{Number: 3, Name: "encrypted_key"},
			{Number: 4, Name: "stripe_statistics", Message: &streamIDL, Repeated: true},
			{Number: 5, Name: "file_statistics"},
		}}},
		{Number: 4, Name: "key_provider", Enum: []string{"UNKNOWN", "HADOOP", "AWS", "GCP", "AZURE"}},
	}}

	metadataIDL = message{Name: "Metadata", Fields: fields{
		{Number: 1, Name: "stripe_stats", Doc: "the statistics of each stripe", Repeated: true, Message: &stripeStatisticsIDL},
	}}
	stripeStatisticsIDL = message{Name: "StripeStatistics", Fields: fields{
		{Number: 1, Name: "col_stats", Doc: "each column's statistics over this stripe", Message: &statisticsIDL, Repeated: true},
	}}
	statisticsIDL = message{Name: "ColumnStatistics", Fields: fields{
		{Number: 1, Name: "number_of_values", Doc: "the number of values that are not null"},
		{Number: 2, Name: "int_statistics", Message: &message{Name: "IntegerStatistics", Fields: bounds(protobuf.Sint, sumField(protobuf.Sint, "the sum, left out if it overflowed"))}},
		{Number: 3, Name: "double_statistics", Message: &message{Name: "DoubleStatistics", Fields: bounds(protobuf.Double, sumField(protobuf.Double, "the sum"))}},
		{Number: 4, Name: "string_statistics", Message: &message{Name: "StringStatistics", Fields: bounds(protobuf.Text, sumField(protobuf.Sint, "the total length"),
			protobuf.FieldType{Number: 4, Name: "lower_bound", Doc: "what stands in for a very long minimum", Form: protobuf.Text},
			protobuf.FieldType{Number: 5, Name: "upper_bound", Doc: "what stands in for a very long maximum", Form: protobuf.Text})}},
		{Number: 5, Name: "bucket_statistics", Message: &message{Name: "BucketStatistics", Fields: fields{
			{Number: 1, Name: "count", Doc: "the number of true values", Form: protobuf.Packed},
		}}},
		{Number: 6, Name: "decimal_statistics", Message: &message{Name: "DecimalStatistics", Fields: bounds(protobuf.Text, sumField(protobuf.Text, "the sum"))}},
		{Number: 7, Name: "date_statistics", Message: &dateStatisticsIDL},
		{Number: 8, Name: "binary_statistics", Message: &message{Name: "BinaryStatistics", Fields: fields{{Number: 1, Name: "sum", Doc: "the total length", Form: protobuf.Sint}}}},
		{Number: 9, Name: "timestamp_statistics", Message: &timestampStatisticsIDL},
		{Number: 10, Name: "has_null", Doc: "whether any value is null", Form: protobuf.Bool},
		{Number: 11, Name: "bytes_on_disk", Doc: "the size of the column's streams"},
		{Number: 12, Name: "collection_statistics", Message: &message{Name: "CollectionStatistics", Fields: fields{
			{Number: 1, Name: "min_children"}, {Number: 2, Name: "max_children"}, {Number: 3, Name: "total_children"},
		}}},
		{Number: 13, Name: "geospatial_statistics", Message: &message{Name: "GeospatialStatistics", Fields: fields{
			{Number: 1, Name: "bbox", Message: &message{Name: "BoundingBox", Fields: boundingBoxFields()}},
			{Number: 2, Name: "geospatial_types", Repeated: true},
		}}},
	}}
	dateStatisticsIDL      = message{Name: "DateStatistics", Fields: bounds(protobuf.Sint)}
	timestampStatisticsIDL = message{Name: "TimestampStatistics", Fields: fields{
		{Number: 1, Name: "minimum", Doc: "the least value in the writer's zone, which readers cannot rely on", Form: protobuf.Sint},
		{Number: 2, Name: "maximum", Doc: "the greatest value in the writer's zone, which readers cannot rely on", Form: protobuf.Sint},
		{Number: 3, Name: "minimum_utc", Doc: "the least value, to the millisecond", Form: protobuf.Sint},
		{Number: 4, Name: "maximum_utc", Doc: "the greatest value, to the millisecond", Form: protobuf.Sint},
		{Number: 5, Name: "minimum_nanos", Doc: "one more than the least value's nanoseconds within its millisecond", Form: protobuf.Int},
		{Number: 6, Name: "maximum_nanos", Doc: "one more than the greatest value's nanoseconds within its millisecond", Form: protobuf.Int},
	}}

	stripeFooterIDL = message{Name: "StripeFooter", Fields: fields{
		{Number: 1, Name: "streams", Doc: "the stripe's streams in file order; adding up their lengths finds each one", Message: &streamIDL, Repeated: true},
		{Number: 2, Name: "columns", Doc: "how each column is encoded in this stripe", Message: &encodingIDL, Repeated: true},
		{Number: 3, Name: "writer_timezone", Doc: "the zone whose wall clock the timestamps show", Form: protobuf.Text},
		{Number: 4, Name: "encryption", Repeated: true, Message: &message{Name: "StripeEncryptionVariant", Fields: fields{
			{Number: 1, Name: "streams", Message: &streamIDL, Repeated: true}, {Number: 2, Name: "encoding", Message: &encodingIDL, Repeated: true},
		}}},
	}}
	streamIDL = message{Name: "Stream", Fields: fields{
		{Number: 1, Name: "kind", Doc: "what the stream holds", Enum: streamNames},
		{Number: 2, Name: "column", Doc: "the id of its column"},
		{Number: 3, Name: "length", Doc: "its size in the file"},
	}}
	encodingIDL = message{Name: "ColumnEncoding", Fields: fields{
		{Number: 1, Name: "kind", Doc: "whether there is a dictionary, and which version of run-length encoding is used", Enum: encodingNames},
		{Number: 2, Name: "dictionary_size", Doc: "the number of entries in the dictionary"},
		{Number: 3, Name: "bloom_encoding", Doc: "how timestamps went into the bloom filter"},
	}}
	rowIndexIDL = message{Name: "RowIndex", Fields: fields{
		{Number: 1, Name: "entry", Doc: "one entry for each row group", Message: &rowIndexEntryIDL, Repeated: true},
	}}
	rowIndexEntryIDL = message{Name: "RowIndexEntry", Fields: fields{
		{Number: 1, Name: "positions", Doc: "where the row group starts in each of the column's streams", Form: protobuf.Packed},
		{Number: 2, Name: "statistics", Doc: "what lets a reader skip this row group", Message: &statisticsIDL},
	}}
	bloomIndexIDL = message{Name: "BloomFilterIndex", Fields: fields{
		{Number: 1, Name: "bloom_filter", Doc: "one filter for each row group", Message: &bloomIDL, Repeated: true},
	}}
	bloomIDL = message{Name: "BloomFilter", Fields: fields{
		{Number: 1, Name: "num_hash_functions", Doc: "the number of bits that each value sets"},
		{Number: 2, Name: "bitset", Form: protobuf.Bitset},
		{Number: 3, Name: "utf8bitset", Form: protobuf.Bitset},
	}}
)

func boundingBoxFields() (box fields) {
	for i, name := range []string{"xmin", "xmax", "ymin", "ymax", "zmin", "zmax", "mmin", "mmax"} {
		box = append(box, protobuf.FieldType{Number: i + 1, Name: name, Form: protobuf.Double})
	}
	return box
}
