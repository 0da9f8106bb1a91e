package orc

import "strata/layout"

var glossary = layout.Glossary{
	"orc":           "ORC stores a table column by column, in stripes. A reader starts at the last byte, which leads to the postscript, and that to the footer.",
	"magic":         "A magic number is a few fixed bytes by which programs recognise a format.",
	"stripe":        "A stripe is a horizontal slice of the table, with its own indexes and footer. It can be read, or skipped, on its own.",
	"stripe footer": "A stripe's footer lists its streams. They have no headers, so this list is the only way to tell them apart.",
	"footer":        "The file's footer holds the types, the place of each stripe, and statistics for the whole file.",
	"metadata":      "The metadata section holds each stripe's statistics, so that whole stripes can be skipped without reading any of them.",
	"postscript":    "The postscript is the one part that is never compressed. It names the codec and says where the footer is.",
	"dead footer":   "A streaming writer adds a whole tail now and then, so that readers can use the file while it grows.",
	"stream":        "A column is split into streams by purpose: PRESENT for nulls, DATA for values, LENGTH for sizes.",
	"chunk":         "A codec compresses each stream in chunks, so that a reader can start in the middle. Runs carry on from one chunk to the next.",
	"row index":     "A row index divides a stripe into row groups. For each it has statistics, to skip it, and positions, to jump to it.",
	"bloom filter":  "A bloom filter answers \"certainly absent\" or \"perhaps present\" for a value. It helps where min and max cannot, as with random ids.",
	"statistics":    "Statistics bound the values of the file, a stripe or a row group, so a reader can skip what cannot match a filter.",
	"protobuf":      "Metadata is in Protocol Buffers. A field's tag holds its number and wire type; integers are varints.",
	"encryption":    "An encrypted column is stored twice: encrypted, and as a masked copy for readers without the key.",

	"PRESENT":         "PRESENT has a bit for each value. Nulls take no room in the other streams, and a column with none leaves it out.",
	"DATA":            "DATA holds a column's values, or their numbers in the dictionary. Nulls are left out.",
	"LENGTH":          "LENGTH holds the size of each string, list or map. Adding up those before one finds where it starts.",
	"SECONDARY":       "SECONDARY completes DATA: the nanoseconds of a timestamp, or the scale of a decimal.",
	"DICTIONARY_DATA": "A dictionary stores each different string of a stripe once. DATA then holds small numbers in their place.",

	"boolean RLE":  "Booleans are packed eight to a byte, highest bit first, and the bytes are then run-length encoded.",
	"byte RLE":     "Byte RLE has two kinds of run: one byte repeated 3 to 130 times, or up to 128 bytes as they are.",
	"RLE v1":       "RLE v1 has two kinds of run: 3 to 130 numbers with an equal small step, or up to 128 varints.",
	"short repeat": "A short repeat stores a number that comes 3 to 10 times in a row.",
	"direct":       "A direct run packs up to 512 numbers, all as wide as the largest. Signed ones are zigzagged first.",
	"patched base": "Patched base keeps a few large numbers from widening all the others.",
	"delta":        "A delta run stores numbers that only rise, or only fall, as the steps between them. Equal steps take no bits at all.",
}
