package hadoop

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"strata/decoders/blocks"
	"strata/decoders/encodings"
	"strata/decoders/record"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// Fields reads the framing of a header or block. With a Tile it also claims a node for each field,
// so that one function both parses and explains.
type Fields struct {
	Cursor
	// Tile is nil when only parsing. Otherwise the cursor's data starts where its span does.
	Tile *layout.Tile
}

// FieldsOf loads a tile's bytes, up to a limit, to claim fields in them.
func FieldsOf(t *layout.Tile, limit int64) (*Fields, error) {
	data, err := t.Span().Head(limit)
	return &Fields{Cursor{Data: data}, t}, err
}

func (f *Fields) since(start int) layout.Buffer {
	span := f.Tile.Span()
	return layout.Buffer{Space: span.Space, Base: span.Offset(), Data: f.Data}.Slice(start, f.At)
}

func (f *Fields) claiming() bool { return f.Tile != nil && f.Err == nil }

// Number reads an integer of a size in bytes, or a VInt if that is 0. says is a format for it.
func (f *Fields) Number(name string, size int, says string) (n int64) {
	start, draw := f.At, record.BigEndian
	if size == 0 {
		n, draw = f.VInt(), DrawVInt
	} else {
		n = f.Int(size)
	}
	if f.claiming() {
		f.Tile.Add(record.Field(name, f.since(start), fmt.Sprint(n), fmt.Sprintf(says, text.Number(n)), draw))
	}
	return n
}

// Name reads a string after its length: a VInt or, in the oldest headers, two bytes.
func (f *Fields) Name(name string, shortLength bool, says string) string {
	start := f.At
	var data []byte
	if shortLength {
		data = f.Take(f.Int(2) & 0xffff)
	} else {
		data = f.Text()
	}
	if f.claiming() {
		n := record.Field(name, f.since(start), table.Quote(string(data)), says+": "+text.Brief(string(data), 200)+". Its length comes first.", nil)
		n.Class, n.Term = layout.Metadata, "header"
		f.Tile.Add(n)
	}
	return string(data)
}

// Magic reads three letters and a version.
func (f *Fields) Magic() (letters string, version int64) {
	if letters = string(f.Take(3)); f.claiming() {
		n := record.Field("magic", f.since(f.At-3), table.Quote(letters), "The three letters that every such file opens with.", record.Letters)
		n.Kind, n.Term = "magic", "magic"
		f.Tile.Add(n)
	}
	return letters, f.Number("version", 1, "This is version %s of the header.")
}

// Metadata reads a count and as many pairs of strings.
func (f *Fields) Metadata() (properties []table.Property) {
	for count := f.Number("metadata_count", 4, "%s pairs of a name and a value follow."); count > 0 && f.Err == nil; count-- {
		number := fmt.Sprint(len(properties))
		key := f.Name("metadata_key_"+number, false, "The name of a note that the writer added")
		properties = append(properties, table.NewProperty(key, f.Name("metadata_value_"+number, false, "The value of `"+key+"`")))
	}
	return properties
}

// Marker reads the header's sync marker.
func (f *Fields) Marker() []byte {
	marker := f.Take(blocks.MarkerSize)
	if f.claiming() {
		f.Tile.Add(blocks.MarkerNode(f.since(f.At-blocks.MarkerSize).Whole(), marker, true))
	}
	return marker
}

// SyncSize is that of a sync between blocks: a length of -1, then the marker.
const SyncSize = 4 + blocks.MarkerSize

// IsSync reports whether data starts with the length that announces a marker.
func IsSync(data []byte) bool { return bytes.HasPrefix(data, []byte{0xff, 0xff, 0xff, 0xff}) }

// Sync reads a sync if one is next, and reports whether it was.
func (f *Fields) Sync(marker []byte) bool {
	if marker == nil || !IsSync(f.Data[f.At:]) {
		return false
	}
	f.Number("escape", 4, "A length of %s cannot be a real one: it says that a sync marker follows.")
	if found := f.Take(blocks.MarkerSize); f.Err == nil && !bytes.Equal(found, marker) {
		f.Fail(blocks.ErrMarker)
	} else if f.claiming() {
		f.Tile.Add(blocks.MarkerNode(f.since(f.At-blocks.MarkerSize).Whole(), marker, false))
	}
	return true
}

// Ended returns the cursor's error, with another in place of running out of bytes.
func (c *Cursor) Ended(instead error) error {
	if errors.Is(c.Err, encodings.ErrShort) {
		return instead
	}
	return c.Err
}

// SequenceHeader is that of a SequenceFile, and of an old RCFile.
type SequenceHeader struct {
	Version              int64
	KeyClass, ValueClass string
	// Codec is nil if nothing is compressed.
	Codec           *Codec
	BlockCompressed bool
	Metadata        []table.Property
	Marker          []byte
}

// SequenceHeader reads what follows the magic, in any version from 1 to 6.
func (f *Fields) SequenceHeader(version int64) (h SequenceHeader) {
	if h.Version = version; f.Err == nil && (version < 1 || version > 6) {
		f.Fail(layout.Unsupported("SequenceFile version %d is not supported", version))
	}
	h.KeyClass = f.Name("key_class", version < 4, "The Java class of the keys")
	h.ValueClass = f.Name("value_class", version < 4, "The Java class of the values")
	compressed := version >= 3 && f.Number("compressed", 1, "%s, where 1 says that values are compressed.") != 0
	h.BlockCompressed = version >= 4 && f.Number("block_compressed", 1, "%s, where 1 says that keys and values are gathered into blocks and compressed together.") != 0
	if compressed && version >= 5 {
		h.Codec = f.Codec()
	} else if compressed {
		h.Codec = codecOf("DefaultCodec")
	}
	if version >= 6 {
		h.Metadata = f.Metadata()
	}
	if version >= 2 {
		h.Marker = f.Marker()
	}
	return h
}

// Codec reads the class name of a codec.
func (f *Fields) Codec() *Codec {
	return codecOf(f.Name("codec", false, "The Java class of the codec"))
}

func readHeader(src *source.Source, h *blocks.Header, parse func(*Fields) SequenceHeader) (parsed SequenceHeader) {
	h.MarkerLead = -4
	h.Err = blocks.ReadHeader(src, func(prefix []byte) error {
		f := &Fields{Data: prefix}
		parsed = parse(f)
		// Of a damaged header, the tree shows as much as can be loaded at once.
		if h.End = int64(f.At); f.Err != nil {
			h.End = min(h.End, 16<<10)
		}
		return f.Ended(blocks.ErrShort)
	})
	h.Fill = func(t *layout.Tile) error {
		f, err := FieldsOf(t, blocks.MaxHeaderSize)
		if err != nil {
			return err
		}
		parse(f)
		return f.Ended(blocks.ErrShort)
	}
	return parsed
}

// ReadHeader returns what parse makes of a file's header, and gives h its extent and nodes. sibling,
// if not nil, is a file to read the header of instead.
func ReadHeader(src, sibling *source.Source, h *blocks.Header, parse func(*Fields) SequenceHeader) (parsed SequenceHeader, err error) {
	if parsed = readHeader(cmp.Or(sibling, src), h, parse); sibling == nil {
		return parsed, nil
	}
	// A sync is an escape and the marker, and one that is real comes again. Failed candidates are costly, so few are tried.
	tries := 64
	err = h.Borrow(src, func(data []byte, at int) bool {
		if at < 4 || !IsSync(data[at-4:]) || tries == 0 {
			return false
		}
		tries--
		return bytes.Contains(data[at:], data[at-4:at+blocks.MarkerSize]) || bytes.Contains(data[:at], data[at:at+blocks.MarkerSize])
	})
	parsed.Marker = h.Marker
	return parsed, err
}
