package parquet

import "strata/layout"

var glossary = layout.Glossary{
	"parquet":          "Parquet stores a table column by column, so a query reads only the columns that it needs. A reader starts at the end, where the footer says what lies where.",
	"magic":            "A magic number is a few fixed bytes by which programs recognise a format.",
	"footer":           "The footer holds the schema and the place and statistics of every column chunk. It comes last because the writer knows these only once the data is written.",
	"row group":        "A row group is a horizontal slice of the table. It can be read, or skipped, without touching the others.",
	"column chunk":     "A column chunk is one column's values for one row group, stored as consecutive pages.",
	"page":             "A page is the unit of encoding and compression: to get at one value, a reader decodes its page.",
	"compression":      "A codec compresses each page on its own, after encoding. Page headers stay uncompressed.",
	"dictionary":       "A dictionary stores each different value once. Data pages then hold small indices into it, until it grows too large and the writer falls back to another encoding.",
	"index":            "An index stands for a dictionary entry, in just as many bits as the largest one needs.",
	"bit":              "A boolean takes one bit, starting from the lowest bit of each byte.",
	"definition level": "A definition level counts how many of the optional and repeated fields on a column's path are there. Nulls are stored only this way.",
	"repetition level": "A repetition level says which list on a column's path continues with this value. 0 starts a new row.",
	"hybrid":           "The RLE/bit-packed hybrid cuts small numbers into runs: one number repeated, or groups of eight packed into as few bits as they need.",
	"statistics":       "Statistics bound a chunk's or page's values, so a reader can skip what cannot match a filter.",
	"column index":     "A column index gathers the statistics of a chunk's pages near the footer, so single pages can be skipped.",
	"offset index":     "An offset index lists a chunk's pages, so a reader can jump to a row without walking their headers.",
	"bloom filter":     "A bloom filter answers \"certainly absent\" or \"perhaps present\" for a value. It helps where min and max cannot, as with random ids.",
	"thrift":           "Metadata is in Thrift's compact protocol. A field's first byte holds the step from the previous field's id, and its type; integers are zigzag varints.",
	"encryption":       "Modular encryption protects each page, index and the footer separately, with AES.",

	"PLAIN":                   "PLAIN stores values back to back: numbers with their lowest byte first, strings after a four-byte length.",
	"DELTA_BINARY_PACKED":     "Delta encoding stores the difference between neighbours, which takes few bits when values rise steadily.",
	"DELTA_LENGTH_BYTE_ARRAY": "This encoding stores all the lengths first, delta-packed, and then all the bytes, which compress better without lengths between them.",
	"DELTA_BYTE_ARRAY":        "Front coding stores how many leading bytes a string shares with the one before, and then only the rest. It suits sorted strings.",
	"BYTE_STREAM_SPLIT":       "Byte-stream-split groups the first bytes of all values, then the second bytes, and so on. It saves nothing itself, but similar bytes then compress better.",
}
