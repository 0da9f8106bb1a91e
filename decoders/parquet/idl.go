package parquet

import (
	"strata/decoders/thrift"
	"strata/internal/text"
)

// The enums and structs of parquet.thrift, for naming and explaining the fields of the tree.

type physicalType int32

const (
	typeBoolean physicalType = iota
	typeInt32
	typeInt64
	typeInt96
	typeFloat
	typeDouble
	typeByteArray
	typeFixed
)

type encoding int32

const (
	encPlain encoding = iota
	_
	encPlainDictionary
	encRLE
	encBitPacked
	encDelta
	encDeltaLengths
	encDeltaStrings
	encDictionary
	encSplit
)

type codecID int32

const (
	codecNone codecID = iota
	codecSnappy
	codecGzip
	codecLZO
	codecBrotli
	codecLZ4
	codecZstd
	codecLZ4Raw
)

type pageType int32

const (
	pageV1 pageType = iota
	pageIndex
	pageDictionary
	pageV2
)

var (
	physicalNames = []string{"BOOLEAN", "INT32", "INT64", "INT96", "FLOAT", "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"}
	encodingNames = []string{
		"PLAIN", "", "PLAIN_DICTIONARY", "RLE", "BIT_PACKED", "DELTA_BINARY_PACKED", "DELTA_LENGTH_BYTE_ARRAY",
		"DELTA_BYTE_ARRAY", "RLE_DICTIONARY", "BYTE_STREAM_SPLIT", "ALP",
	}
	codecNames     = []string{"UNCOMPRESSED", "SNAPPY", "GZIP", "LZO", "BROTLI", "LZ4", "ZSTD", "LZ4_RAW"}
	pageTypeNames  = []string{"DATA_PAGE", "INDEX_PAGE", "DICTIONARY_PAGE", "DATA_PAGE_V2"}
	edgeNames      = []string{"SPHERICAL", "VINCENTY", "THOMAS", "ANDOYER", "KARNEY"}
	repetitions    = []string{"REQUIRED", "OPTIONAL", "REPEATED"}
	convertedNames = []string{
		"UTF8", "MAP", "MAP_KEY_VALUE", "LIST", "ENUM", "DECIMAL", "DATE", "TIME_MILLIS", "TIME_MICROS",
		"TIMESTAMP_MILLIS", "TIMESTAMP_MICROS", "UINT_8", "UINT_16", "UINT_32", "UINT_64",
		"INT_8", "INT_16", "INT_32", "INT_64", "JSON", "BSON", "INTERVAL",
	}
)

func (t physicalType) String() string { return text.EnumName(physicalNames, t) }
func (e encoding) String() string     { return text.EnumName(encodingNames, e) }
func (t pageType) String() string     { return text.EnumName(pageTypeNames, t) }

func (e encoding) usesDictionary() bool { return e == encDictionary || e == encPlainDictionary }

type (
	structType = thrift.StructType
	fields     = []thrift.FieldType
)

var (
	emptyIDL = structType{Name: "empty struct"}

	fileMetaDataIDL = structType{Name: "FileMetaData", Fields: fields{
		1: {Name: "version", Doc: "the version of the format"},
		2: {Name: "schema", Doc: "the schema's tree, flattened depth first", Struct: &schemaElementIDL},
		3: {Name: "num_rows", Doc: "the number of rows in the file"},
		4: {Name: "row_groups", Doc: "where each row group's chunks lie", Struct: &rowGroupIDL},
		5: {Name: "key_value_metadata", Doc: "whatever else the writer wanted to record", Struct: &keyValueIDL},
		6: {Name: "created_by", Doc: "the program that wrote the file", Text: true},
		7: {Name: "column_orders", Doc: "how each column's min and max were compared", Struct: &columnOrderIDL},
		8: {Name: "encryption_algorithm", Doc: "how the encrypted columns are encrypted", Struct: &encryptionIDL},
		9: {Name: "footer_signing_key_metadata", Doc: "how to find the key that signed the footer"},
	}}
	schemaElementIDL = structType{Name: "SchemaElement", Fields: fields{
		1:  {Name: "type", Doc: "the physical type that values are stored as", Enum: physicalNames},
		2:  {Name: "type_length", Doc: "the length of each value in bytes"},
		3:  {Name: "repetition_type", Doc: "whether the field may be missing or repeat", Enum: repetitions},
		4:  {Name: "name", Doc: "the field's name", Text: true},
		5:  {Name: "num_children", Doc: "how many of the following elements are this group's fields"},
		6:  {Name: "converted_type", Doc: "the older way to say what the values mean", Enum: convertedNames},
		7:  {Name: "scale", Doc: "the number of digits after the point"},
		8:  {Name: "precision", Doc: "the greatest number of digits"},
		9:  {Name: "field_id", Doc: "an id that survives renaming"},
		10: {Name: "logicalType", Doc: "what the stored values mean", Struct: &logicalTypeIDL},
	}}
	logicalTypeIDL = structType{Name: "LogicalType", Fields: fields{
		1: {Name: "STRING", Struct: &emptyIDL},
		2: {Name: "MAP", Struct: &emptyIDL},
		3: {Name: "LIST", Struct: &emptyIDL},
		4: {Name: "ENUM", Struct: &emptyIDL},
		5: {Name: "DECIMAL", Struct: &structType{Name: "DecimalType", Fields: fields{
			1: {Name: "scale", Doc: "the number of digits after the point"},
			2: {Name: "precision", Doc: "the greatest number of digits"},
		}}},
		6: {Name: "DATE", Struct: &emptyIDL},
		7: {Name: "TIME", Struct: &structType{Name: "TimeType", Fields: timeFields}},
		8: {Name: "TIMESTAMP", Struct: &structType{Name: "TimestampType", Fields: timeFields}},
		10: {Name: "INTEGER", Struct: &structType{Name: "IntType", Fields: fields{
			1: {Name: "bitWidth", Doc: "the integer's width"},
			2: {Name: "isSigned", Doc: "whether it can be negative"},
		}}},
		11: {Name: "UNKNOWN", Doc: "the type of a column that is always null", Struct: &emptyIDL},
		12: {Name: "JSON", Struct: &emptyIDL},
		13: {Name: "BSON", Struct: &emptyIDL},
		14: {Name: "UUID", Struct: &emptyIDL},
		15: {Name: "FLOAT16", Struct: &emptyIDL},
		16: {Name: "VARIANT", Struct: &structType{Name: "VariantType", Fields: fields{1: {Name: "specification_version"}}}},
		17: {Name: "GEOMETRY", Struct: &structType{Name: "GeometryType", Fields: fields{1: crsField}}},
		18: {Name: "GEOGRAPHY", Struct: &structType{Name: "GeographyType", Fields: fields{
			1: crsField,
			2: {Name: "algorithm", Doc: "how edges follow the globe", Enum: edgeNames},
		}}},
		19: {Name: "FILE", Struct: &emptyIDL},
	}}
	crsField   = thrift.FieldType{Name: "crs", Doc: "the coordinate reference system", Text: true}
	timeFields = fields{
		1: {Name: "isAdjustedToUTC", Doc: "whether values are in UTC rather than on a wall clock"},
		2: {Name: "unit", Doc: "what one tick is", Struct: &structType{Name: "TimeUnit", Fields: fields{
			1: {Name: "MILLIS", Struct: &emptyIDL}, 2: {Name: "MICROS", Struct: &emptyIDL}, 3: {Name: "NANOS", Struct: &emptyIDL},
		}}},
	}
	rowGroupIDL = structType{Name: "RowGroup", Fields: fields{
		1: {Name: "columns", Doc: "a chunk for each leaf column, in schema order", Struct: &columnChunkIDL},
		2: {Name: "total_byte_size", Doc: "the size of all its chunks before compression"},
		3: {Name: "num_rows", Doc: "the number of rows in this row group"},
		4: {Name: "sorting_columns", Doc: "the order that its rows are said to be in", Struct: &structType{Name: "SortingColumn", Fields: fields{
			1: {Name: "column_idx", Doc: "the number of the leaf column"}, 2: {Name: "descending"}, 3: {Name: "nulls_first"},
		}}},
		5: {Name: "file_offset", Doc: "meant to be where its first page starts, but writers get it wrong, so readers ignore it"},
		6: {Name: "total_compressed_size", Doc: "the size of all its chunks in the file"},
		7: {Name: "ordinal", Doc: "its number in the file"},
	}}
	columnChunkIDL = structType{Name: "ColumnChunk", Fields: fields{
		1: {Name: "file_path", Doc: "the other file that holds this chunk", Text: true},
		2: {Name: "file_offset", Doc: "an offset that writers disagree about, so readers ignore it"},
		3: {Name: "meta_data", Doc: "how the chunk is stored, and where", Struct: &columnMetaDataIDL},
		4: {Name: "offset_index_offset", Doc: "where the list of its pages starts"},
		5: {Name: "offset_index_length", Doc: "the size of the list of its pages"},
		6: {Name: "column_index_offset", Doc: "where its pages' statistics start"},
		7: {Name: "column_index_length", Doc: "the size of its pages' statistics"},
		8: {Name: "crypto_metadata", Doc: "which key encrypts the chunk", Struct: &structType{Name: "ColumnCryptoMetaData", Fields: fields{
			1: {Name: "ENCRYPTION_WITH_FOOTER_KEY", Struct: &emptyIDL},
			2: {Name: "ENCRYPTION_WITH_COLUMN_KEY", Struct: &structType{Name: "EncryptionWithColumnKey", Fields: fields{
				1: {Name: "path_in_schema", Text: true}, 2: {Name: "key_metadata", Doc: "how to find the key"},
			}}},
		}}},
		9: {Name: "encrypted_column_metadata", Doc: "the chunk's full metadata, encrypted"},
	}}
	columnMetaDataIDL = structType{Name: "ColumnMetaData", Fields: fields{
		1:  {Name: "type", Doc: "the physical type that values are stored as", Enum: physicalNames},
		2:  {Name: "encodings", Doc: "the encodings that its pages use, for levels too", Enum: encodingNames},
		3:  {Name: "path_in_schema", Doc: "the names that lead to the column", Text: true},
		4:  {Name: "codec", Doc: "how its pages are compressed", Enum: codecNames},
		5:  {Name: "num_values", Doc: "the number of values, nulls included"},
		6:  {Name: "total_uncompressed_size", Doc: "the size of its pages before compression, headers included"},
		7:  {Name: "total_compressed_size", Doc: "the size of its pages in the file, headers included"},
		8:  {Name: "key_value_metadata", Doc: "whatever else the writer wanted to record", Struct: &keyValueIDL},
		9:  {Name: "data_page_offset", Doc: "where its first data page starts"},
		10: {Name: "index_page_offset", Doc: "where its index page starts"},
		11: {Name: "dictionary_page_offset", Doc: "where its dictionary starts"},
		12: {Name: "statistics", Doc: "what lets a reader skip this chunk", Struct: &statisticsIDL},
		13: {Name: "encoding_stats", Doc: "how many pages use each encoding", Struct: &structType{Name: "PageEncodingStats", Fields: fields{
			1: {Name: "page_type", Enum: pageTypeNames}, 2: {Name: "encoding", Enum: encodingNames}, 3: {Name: "count", Doc: "the number of such pages"},
		}}},
		14: {Name: "bloom_filter_offset", Doc: "where its bloom filter starts"},
		15: {Name: "bloom_filter_length", Doc: "the size of its bloom filter, header included"},
		16: {Name: "size_statistics", Doc: "what a reader needs to size its buffers", Struct: &structType{Name: "SizeStatistics", Fields: fields{
			1: {Name: "unencoded_byte_array_data_bytes", Doc: "the total length of the decoded strings"},
			2: {Name: "repetition_level_histogram", Doc: "how often each repetition level occurs"},
			3: {Name: "definition_level_histogram", Doc: "how often each definition level occurs"},
		}}},
		17: {Name: "geospatial_statistics", Doc: "what lets a spatial query skip this chunk", Struct: &structType{Name: "GeospatialStatistics", Fields: fields{
			1: {Name: "bbox", Doc: "the box around all shapes", Struct: &structType{Name: "BoundingBox", Fields: fields{
				1: {Name: "xmin"}, 2: {Name: "xmax"}, 3: {Name: "ymin"}, 4: {Name: "ymax"},
				5: {Name: "zmin"}, 6: {Name: "zmax"}, 7: {Name: "mmin"}, 8: {Name: "mmax"},
			}}},
			2: {Name: "geospatial_types", Doc: "the WKB codes of the shapes that occur"},
		}}},
	}}
	statisticsIDL = structType{Name: "Statistics", Fields: fields{
		1: {Name: "max", Doc: "the greatest value by the deprecated signed comparison"},
		2: {Name: "min", Doc: "the least value by the deprecated signed comparison"},
		3: {Name: "null_count", Doc: "the number of nulls"},
		4: {Name: "distinct_count", Doc: "the number of different values"},
		5: {Name: "max_value", Doc: "a bound that no value is above"},
		6: {Name: "min_value", Doc: "a bound that no value is below"},
		7: {Name: "is_max_value_exact", Doc: "whether the upper bound is a value that occurs"},
		8: {Name: "is_min_value_exact", Doc: "whether the lower bound is a value that occurs"},
		9: {Name: "nan_count", Doc: "the number of NaNs"},
	}}
	keyValueIDL    = structType{Name: "KeyValue", Fields: fields{1: {Name: "key", Text: true}, 2: {Name: "value", Text: true}}}
	columnOrderIDL = structType{Name: "ColumnOrder", Fields: fields{
		1: {Name: "TYPE_ORDER", Struct: &emptyIDL},
		2: {Name: "IEEE_754_TOTAL_ORDER", Struct: &emptyIDL},
		3: {Name: "INT96_TIMESTAMP_ORDER", Struct: &emptyIDL},
	}}
	aesFields = fields{
		1: {Name: "aad_prefix", Doc: "the name that every module is bound to, so that no file can pass for another"},
		2: {Name: "aad_file_unique", Doc: "a random id that every module is bound to as well"},
		3: {Name: "supply_aad_prefix", Doc: "whether the reader must know the prefix, as it is not stored"},
	}
	encryptionIDL = structType{Name: "EncryptionAlgorithm", Fields: fields{
		1: {Name: "AES_GCM_V1", Struct: &structType{Name: "AesGcmV1", Fields: aesFields}},
		2: {Name: "AES_GCM_CTR_V1", Struct: &structType{Name: "AesGcmCtrV1", Fields: aesFields}},
	}}
	fileCryptoIDL = structType{Name: "FileCryptoMetaData", Fields: fields{
		1: {Name: "encryption_algorithm", Doc: "how the file is encrypted", Struct: &encryptionIDL},
		2: {Name: "key_metadata", Doc: "how to find the footer's key"},
	}}

	pageHeaderIDL = structType{Name: "PageHeader", Fields: fields{
		1: {Name: "type", Doc: "the kind of page", Enum: pageTypeNames},
		2: {Name: "uncompressed_page_size", Doc: "the body's size after decompression"},
		3: {Name: "compressed_page_size", Doc: "the body's size in the file, and so the distance to the next page"},
		4: {Name: "crc", Doc: "the CRC-32 of the stored body"},
		5: {Name: "data_page_header", Struct: &structType{Name: "DataPageHeader", Fields: fields{
			1: pageValuesField,
			2: pageEncodingField,
			3: {Name: "definition_level_encoding", Enum: encodingNames},
			4: {Name: "repetition_level_encoding", Enum: encodingNames},
			5: pageStatisticsField,
		}}},
		6: {Name: "index_page_header", Struct: &emptyIDL},
		7: {Name: "dictionary_page_header", Struct: &structType{Name: "DictionaryPageHeader", Fields: fields{
			1: {Name: "num_values", Doc: "the number of entries"},
			2: pageEncodingField,
			3: {Name: "is_sorted", Doc: "whether the entries are in order"},
		}}},
		8: {Name: "data_page_header_v2", Struct: &structType{Name: "DataPageHeaderV2", Fields: fields{
			1: pageValuesField,
			2: {Name: "num_nulls", Doc: "the number of nulls"},
			3: {Name: "num_rows", Doc: "the number of rows"},
			4: pageEncodingField,
			5: {Name: "definition_levels_byte_length", Doc: "the size of the definition levels"},
			6: {Name: "repetition_levels_byte_length", Doc: "the size of the repetition levels"},
			7: {Name: "is_compressed", Doc: "whether the values are compressed; the levels never are"},
			8: pageStatisticsField,
		}}},
	}}
	pageValuesField     = thrift.FieldType{Name: "num_values", Doc: "the number of values, nulls included"}
	pageEncodingField   = thrift.FieldType{Name: "encoding", Doc: "how the values are encoded", Enum: encodingNames}
	pageStatisticsField = thrift.FieldType{Name: "statistics", Doc: "the range of this page's values", Struct: &statisticsIDL}

	columnIndexIDL = structType{Name: "ColumnIndex", Fields: fields{
		1: {Name: "null_pages", Doc: "whether each page holds only nulls"},
		2: {Name: "min_values", Doc: "a lower bound for each page"},
		3: {Name: "max_values", Doc: "an upper bound for each page"},
		4: {Name: "boundary_order", Doc: "whether the bounds are sorted, which allows a binary search", Enum: []string{"UNORDERED", "ASCENDING", "DESCENDING"}},
		5: {Name: "null_counts", Doc: "the number of nulls in each page"},
		6: {Name: "repetition_level_histograms", Doc: "how often each repetition level occurs, page after page"},
		7: {Name: "definition_level_histograms", Doc: "how often each definition level occurs, page after page"},
		8: {Name: "nan_counts", Doc: "the number of NaNs in each page"},
	}}
	offsetIndexIDL = structType{Name: "OffsetIndex", Fields: fields{
		1: {Name: "page_locations", Doc: "the place and first row of each data page", Struct: &pageLocationIDL},
		2: {Name: "unencoded_byte_array_data_bytes", Doc: "the total length of each page's decoded strings"},
	}}
	pageLocationIDL = structType{Name: "PageLocation", Fields: fields{
		1: {Name: "offset", Doc: "where the page starts"},
		2: {Name: "compressed_page_size", Doc: "its size in the file, header included"},
		3: {Name: "first_row_index", Doc: "its first row, counted within the row group"},
	}}
	bloomHeaderIDL = structType{Name: "BloomFilterHeader", Fields: fields{
		1: {Name: "numBytes", Doc: "the size of the bitset"},
		2: {Name: "algorithm", Struct: &structType{Name: "BloomFilterAlgorithm", Fields: fields{1: {Name: "BLOCK", Struct: &emptyIDL}}}},
		3: {Name: "hash", Struct: &structType{Name: "BloomFilterHash", Fields: fields{1: {Name: "XXHASH", Struct: &emptyIDL}}}},
		4: {Name: "compression", Struct: &structType{Name: "BloomFilterCompression", Fields: fields{1: {Name: "UNCOMPRESSED", Struct: &emptyIDL}}}},
	}}
)
