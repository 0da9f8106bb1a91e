package parquet

import (
	"encoding/binary"
	"fmt"
	"math"

	"strata/decoders/encodings"
	"strata/internal/table"
	"strata/layout"
)

// valueDecoder appends a page's next n physical values: to Ints or Floats if they are words, to Indices if
// they refer to a dictionary, and otherwise to Bytes. Where the leaf canPass the encoding, dst may be nil.
type valueDecoder func(dst *table.Vector, n int) error

// canPass reports whether values can be passed over without decoding them.
func (l *leaf) canPass(enc encoding) bool {
	return enc.usesDictionary() || enc == encPlain && l.width() > 0
}

// suits reports whether an encoding is defined for the leaf's physical type.
func (l *leaf) suits(enc encoding) error {
	var ok bool
	switch enc {
	case encPlain, encDictionary, encPlainDictionary:
		ok = true
	case encRLE:
		ok = l.physical == typeBoolean
	case encDelta:
		ok = l.physical == typeInt32 || l.physical == typeInt64
	case encDeltaLengths:
		ok = l.physical == typeByteArray
	case encDeltaStrings:
		ok = l.physical == typeByteArray || l.physical == typeFixed
	case encSplit:
		ok = l.width() > 0
	default:
		return layout.Unsupported("encoding %s is not supported", enc)
	}
	if !ok {
		return fmt.Errorf("encoding %s is not defined for %s", enc, l.physical)
	}
	return nil
}

// valueDecoder opens a page's values, of which there must be at least one.
func (c *chunk) valueDecoder(h *pageHeader, parts *pageParts, previous func() ([]byte, error)) (valueDecoder, error) {
	l, data := c.leaf, parts.values
	if err := l.suits(h.encoding); err != nil {
		return nil, err
	}
	switch h.encoding {
	case encDictionary, encPlainDictionary:
		return indexDecoder(data)
	case encRLE:
		return booleanDecoder(data)
	case encDelta:
		return deltaDecoder(data, l.width())
	case encDeltaLengths:
		strings, err := encodings.NewDeltaLengths(data)
		return func(dst *table.Vector, n int) error { return strings.Read(&dst.Bytes, n) }, err
	case encDeltaStrings:
		return c.frontCodedDecoder(data, previous)
	case encSplit:
		defs := parts.def.decoder()
		count, err := defs.count(h.values, l.def)
		if err != nil {
			return nil, err
		}
		return l.splitDecoder(data, count)
	default:
		return l.plainDecoder(data), nil
	}
}

func (l *leaf) plainDecoder(data []byte) valueDecoder {
	at := 0 // in bits for booleans, else in bytes
	return func(dst *table.Vector, n int) error {
		switch l.physical {
		case typeBoolean:
			if at+n > 8*len(data) {
				return encodings.ErrShort
			}
			encodings.Unpack(dst.ExtendInts(n), data, 1, at)
			at += n
			return nil
		case typeByteArray:
			used, err := dst.Bytes.AddPrefixed(data[at:], n)
			at += used
			return err
		default:
			rest := data[at:]
			if at = min(at+n*l.width(), len(data)); dst == nil {
				return nil
			}
			return l.appendFixed(dst, rest, n)
		}
	}
}

func (l *leaf) appendFixed(dst *table.Vector, data []byte, n int) error {
	switch {
	case !l.isWord():
		return dst.Bytes.AddFixed(data, n, l.width())
	case n*l.width() > len(data):
		return encodings.ErrShort
	case l.field.Kind == table.Float:
		encodings.Floats(dst.ExtendFloats(n), data, l.width())
	default:
		encodings.LittleEndian(dst.ExtendInts(n), data, l.width())
	}
	return nil
}

// indexWidth reads the byte that precedes dictionary indices.
func indexWidth(data []byte) (int, error) {
	if len(data) == 0 {
		return 0, encodings.ErrShort
	}
	if data[0] > 32 {
		return 0, fmt.Errorf("dictionary indices claim %d bits each", data[0])
	}
	return int(data[0]), nil
}

func indexDecoder(data []byte) (valueDecoder, error) {
	width, err := indexWidth(data)
	if err != nil {
		return nil, err
	}
	if data = data[1:]; width == 0 && len(data) == 0 {
		// With one entry there is nothing to say, and some writers say nothing.
		data = binary.AppendUvarint(nil, math.MaxInt32<<1)
	}
	runs := encodings.NewHybrid(data, width)
	return func(dst *table.Vector, n int) (err error) {
		if dst == nil {
			_, err = runs.Pass(n)
			return err
		}
		var added []uint32
		dst.Indices, added = encodings.Extend(dst.Indices, n)
		return runs.Read(added)
	}, nil
}

func checkIndices(indices []uint32, dictionary *table.Dictionary) error {
	if greatest := encodings.Greatest(indices); len(indices) > 0 && int(greatest) >= dictionary.Values.Len {
		return table.BadIndex.Errorf("a value refers to entry %d of a dictionary of %d", greatest, dictionary.Values.Len)
	}
	return nil
}

// booleanRuns finds RLE booleans, which are laid out like one-bit levels of a version 1 page.
func booleanRuns(data []byte) (levelSection, error) { return cutLevels(&data, encRLE, 1, 1) }

func booleanDecoder(data []byte) (valueDecoder, error) {
	section, err := booleanRuns(data)
	runs := section.decoder().hybrid
	return func(dst *table.Vector, n int) error { return runs.Read(dst.ExtendInts(n)) }, err
}

func deltaDecoder(data []byte, width int) (valueDecoder, error) {
	delta, err := encodings.NewDelta(data)
	return func(dst *table.Vector, n int) error {
		added := dst.ExtendInts(n)
		err := delta.Read(added)
		for i := 0; width == 4 && i < len(added); i++ {
			added[i] = int64(int32(added[i]))
		}
		return err
	}, err
}

func (c *chunk) frontCodedDecoder(data []byte, previous func() ([]byte, error)) (valueDecoder, error) {
	strings, err := encodings.NewDeltaStrings(data)
	if err == nil && strings.NeedsPrevious() && c.footer.writer.carriesPrefixes() {
		strings.Previous, err = previous()
	}
	return func(dst *table.Vector, n int) error {
		if err := strings.Read(&dst.Bytes, n); err != nil || c.leaf.physical != typeFixed {
			return err
		}
		for _, ref := range dst.Bytes.Refs[len(dst.Bytes.Refs)-n:] {
			if int(ref.Length) != c.leaf.length {
				return fmt.Errorf("a value has %d bytes in a column of %d each", ref.Length, c.leaf.length)
			}
		}
		return nil
	}, err
}

// checkSplit matters because the streams' length decides which bytes make up every value.
func (l *leaf) checkSplit(data []byte, count int) error {
	if len(data) != count*l.width() {
		return fmt.Errorf("the split streams have %d bytes for %d values of %d each", len(data), count, l.width())
	}
	return nil
}

func (l *leaf) splitDecoder(data []byte, count int) (valueDecoder, error) {
	var joined []byte
	done := 0
	return func(dst *table.Vector, n int) error {
		joined, _ = encodings.Extend(joined[:0], n*l.width())
		encodings.Unsplit(joined, data, l.width(), done)
		done += n
		return l.appendFixed(dst, joined, n)
	}, l.checkSplit(data, count)
}
