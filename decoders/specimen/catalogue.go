package specimen

import (
	"cmp"
	_ "embed" // for the glossary
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"

	"strata/decoders/encodings"
	"strata/decoders/hadoop"
	"strata/decoders/orc"
	"strata/decoders/parquet"
	"strata/internal/table"
	"strata/layout"
)

type encoding struct {
	name     string
	takes    family
	glossary layout.Glossary
	term     string
	// encode sets the specimen's bytes. It may amend the values' options, which read then gets.
	encode func(*table.Specimen, *values) error
	// read decodes the specimen's bytes, and sets its values and root.
	read func(*table.Specimen, Options) error
}

// family is the values that an encoding takes.
type family string

const (
	integers family = "integers"
	numbers  family = "numbers"
	texts    family = "text"
	scalars  family = "numbers or text"
	records  family = "JSON records"
)

// types are in the order that decoding tries them.
func (f family) types() []string {
	return map[family][]string{
		integers: {"int64", "int32"}, numbers: {"float", "double", "int32", "int64"}, texts: {"string"},
		scalars: {"string", "int32", "int64", "float", "double"}, records: {"record"},
	}[f]
}

//go:embed glossary.txt
var ownEntries string

func catalogue() []encoding {
	own, inParquet, inORC := layout.Glossary{ownEntries}, parquet.Format.Glossary, orc.Format.Glossary
	return []encoding{
		{"plain", scalars, inParquet, "PLAIN", just(func(v *values) []byte { return v.plainBytes(v.plain) }), readFixed("PLAIN")},
		{"varint", integers, own, "varint", just(encodeVarints), readVarints},
		{"zigzag", integers, own, "zigzag", just(func(v *values) []byte { v.Signed = true; return encodeVarints(v) }), readZigzag},
		{"hadoop-vint", integers, own, "VInt", just(encodeVInts), readVInts},
		{"rle", texts, own, "run-length encoding", encodeLetters, readLetters},
		{"bit-packing", integers, inParquet, "bit-packing", encodePacked(false), readPacked(false)},
		{"dictionary", scalars, inParquet, "dictionary", encodeDictionary, readDictionary},
		{"parquet-rle", integers, inParquet, "hybrid", encodePacked(true), readPacked(true)},
		{"delta", integers, inParquet, "DELTA_BINARY_PACKED",
			just(func(v *values) []byte { return encodings.AppendDelta(nil, v.ints, 8*sizeOf(v.Type)) }), readDeltas("DELTA_BINARY_PACKED")},
		{"delta-length", texts, inParquet, "DELTA_LENGTH_BYTE_ARRAY",
			just(func(v *values) []byte { return encodings.AppendDeltaLengths(nil, v.plain) }), readDeltas("DELTA_LENGTH_BYTE_ARRAY")},
		{"delta-strings", texts, inParquet, "DELTA_BYTE_ARRAY",
			just(func(v *values) []byte { return encodings.AppendDeltaStrings(nil, v.plain) }), readDeltas("DELTA_BYTE_ARRAY")},
		{"byte-stream-split", numbers, inParquet, "BYTE_STREAM_SPLIT",
			just(func(v *values) []byte { return encodings.AppendSplit(nil, slices.Concat(v.plain...), sizeOf(v.Type)) }), readFixed("BYTE_STREAM_SPLIT")},
		{"orc-byte-rle", integers, inORC, "byte RLE", encodeRuns(encodings.ByteRLE), readRuns(encodings.ByteRLE)},
		{"orc-rle1", integers, inORC, "RLE v1", encodeRuns(encodings.RLEv1), readRuns(encodings.RLEv1)},
		{"orc-rle2", integers, inORC, "RLE v2", encodeRuns(encodings.RLEv2), readRuns(encodings.RLEv2)},
		{"dremel", records, inParquet, "levels", encodeRecords, func(*table.Specimen, Options) error {
			return Missing("levels mean nothing without their schema, which the bytes do not hold; give JSON records instead")
		}},
	}
}

// just adapts an encoder that suits all the values of its family.
func just(encode func(*values) []byte) func(*table.Specimen, *values) error {
	return func(s *table.Specimen, v *values) error {
		s.Bytes = encode(v)
		return nil
	}
}

func encodeVarints(v *values) (out []byte) {
	for _, n := range v.ints {
		if v.Signed {
			n = int64(encodings.Zigzag(n))
		}
		out = binary.AppendUvarint(out, uint64(n))
	}
	return out
}

func encodeVInts(v *values) (out []byte) {
	for _, n := range v.ints {
		out = hadoop.AppendVInt(out, n)
	}
	return out
}

func encodeRecords(s *table.Specimen, v *values) error {
	json := strings.Join(v.words, "\n")
	if s.Plain = len(json); len(json) > 8*Most {
		return errTooMany
	}
	return parquet.Shred(s, json)
}

const widestPacked = 32

func encodePacked(inRuns bool) func(*table.Specimen, *values) error {
	return func(s *table.Specimen, v *values) error {
		needed := max(encodings.Width(v.ints), 1)
		switch {
		case v.Signed:
			return fmt.Errorf("%s has no room for a sign; delta and orc-rle2 pack signed numbers", s.Encoding)
		case needed > widestPacked:
			return fmt.Errorf("%s is for small numbers, of up to %d bits, and %d takes %d", s.Encoding, widestPacked, slices.Max(v.ints), needed)
		case v.Width == 0:
			v.Width = needed
		case v.Width < needed || v.Width > widestPacked:
			return fmt.Errorf("%d takes a width from %d to %d bits, not %d", slices.Max(v.ints), needed, widestPacked, v.Width)
		}
		if s.Bytes = encodings.Pack(nil, v.ints, v.Width, false); inRuns {
			s.Bytes = encodings.AppendHybrid(nil, v.ints, v.Width)
		}
		return nil
	}
}

func readPacked(inRuns bool) func(*table.Specimen, Options) error {
	return func(s *table.Specimen, o Options) (err error) {
		if o.Width < 1 || o.Width > widestPacked {
			return Missing(fmt.Sprintf("the bytes of %s do not say how wide a number is: add --width, from 1 to %d", s.Encoding, widestPacked))
		}
		if o.Count == 0 && inRuns {
			o.Count, err = countHybrid(s.Bytes, o.Width)
		} else if o.Count == 0 {
			o.Count = max(8*len(s.Bytes)/o.Width, 1)
		}
		if o.Count > Most {
			return errTooMany
		} else if err != nil {
			return err
		}
		return parquet.ReadPacked(s, o.Width, o.Count, inRuns)
	}
}

// countHybrid counts what runs hold, with any numbers that only complete the last group.
func countHybrid(data []byte, width int) (count int, err error) {
	for run := (encodings.HybridRun{}); run.End < len(data); count += run.Count {
		if run, err = encodings.ScanHybridRun(data, run.End, width); err != nil {
			return 0, err
		} else if count+run.Count > Most {
			return 0, errTooMany
		}
	}
	return count, nil
}

// plainEnd is where the plain value at a position ends.
func plainEnd(s *table.Specimen, at int) (end int, ok bool) {
	if s.Type == "string" {
		return encodings.ScanPrefixed(s.Bytes, at)
	}
	return at + sizeOf(s.Type), at+sizeOf(s.Type) <= len(s.Bytes)
}

func readFixed(name string) func(*table.Specimen, Options) error {
	return func(s *table.Specimen, _ Options) error {
		count := 0
		for at := 0; at < len(s.Bytes); count++ {
			end, ok := plainEnd(s, at)
			if !ok {
				return fmt.Errorf("they end inside the %s that starts at byte %d", s.Type, at)
			}
			at = end
		}
		return parquet.ReadValues(s, name, count)
	}
}

func readDeltas(name string) func(*table.Specimen, Options) error {
	return func(s *table.Specimen, _ Options) error {
		header, err := encodings.ScanDeltaHeader(s.Bytes)
		if err != nil {
			return err
		}
		if header.Count > Most {
			return errTooMany
		}
		return parquet.ReadValues(s, name, header.Count)
	}
}

func encodeDictionary(s *table.Specimen, v *values) error {
	entries, indices := encodings.Dictionary(v.plain)
	s.Bytes = v.plainBytes(entries)
	size := len(s.Bytes)
	s.Bytes = encodings.AppendIndices(s.Bytes, indices)
	return parquet.ReadDictionary(s, len(entries), size, v.Count)
}

// readDictionary finds where the entries end, which in a file the page headers say: at the first
// place where indices follow that are as wide as so many entries need, and that use the last of them.
func readDictionary(s *table.Specimen, o Options) error {
	at, ok := plainEnd(s, 0)
	for entries := 1; ok && at+1 < len(s.Bytes); entries++ {
		if width := max(encodings.Width([]int64{int64(entries - 1)}), 1); int(s.Bytes[at]) == width {
			count, err := countHybrid(s.Bytes[at+1:], width)
			indices, runs := make([]int64, count), encodings.NewHybrid(s.Bytes[at+1:], width)
			if err == nil && count > 0 && runs.Read(indices) == nil && slices.Max(indices) == int64(entries-1) {
				return parquet.ReadDictionary(s, entries, at, cmp.Or(o.Count, count))
			}
		}
		at, ok = plainEnd(s, at)
	}
	return errors.New("no plain entries at their start are followed by a width and runs of indices")
}

func encodeRuns(scheme encodings.RunScheme) func(*table.Specimen, *values) error {
	return func(s *table.Specimen, v *values) error {
		least, greatest := int64(0), int64(255)
		if v.Signed {
			least, greatest = -128, 127
		}
		for _, n := range v.ints {
			if scheme == encodings.ByteRLE && (n < least || n > greatest) {
				return fmt.Errorf("%s takes bytes, from %d to %d, and %d is none", s.Encoding, least, greatest, n)
			}
		}
		s.Bytes = scheme.Append(nil, v.ints, v.Signed)
		return nil
	}
}

func readRuns(scheme encodings.RunScheme) func(*table.Specimen, Options) error {
	return func(s *table.Specimen, o Options) error { return orc.ReadRuns(s, scheme, o.Signed, Most) }
}
