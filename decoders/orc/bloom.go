package orc

import (
	"cmp"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strings"

	"strata/decoders/protobuf"
	"strata/internal/table"
	"strata/internal/text"
)

// bloomFilters are a column's filters in one stripe, one for each row group.
type bloomFilters struct {
	filters []table.Bloom
	offset  int64
	// doubt says why readers do not rely on them, if they do not.
	doubt string
}

func (s *stripe) bloomFilters(c *column) (b bloomFilters, err error) {
	kind := streamBloomUTF8
	if s.find(c, kind).length == 0 {
		kind = streamBloom
	}
	at, hash := s.find(c, kind), c.hasher()
	if b.offset, b.doubt = at.offset, s.bloomDoubt(c, kind); at.length == 0 || hash == nil {
		return b, nil
	}
	data, err := s.file.script.readWhole(s.file.source, at)
	var r protobuf.Reader
	for _, message := range r.All(data, 1) {
		hashes, bitset := parseBloom(message)
		if len(bitset) == 0 || hashes < 1 || hashes > 64 {
			return bloomFilters{}, nil // a layout from before the release
		}
		b.filters = append(b.filters, func(v table.Value) bool {
			if s.hashesOtherwise(c, v) {
				return true
			}
			both := hash(v)
			for i := range int32(hashes) {
				combined := int32(both) + (i+1)*int32(both>>32)
				if bit := int(combined^combined>>31) % (8 * len(bitset)); bitset[bit/8]>>(bit%8)&1 == 0 {
					return false
				}
			}
			return true
		})
	}
	return b, s.file.fault(at.offset, cmp.Or(err, r.Err))
}

// hashesOtherwise reports whether a value may have been hashed in another form. Zero has two spellings and
// NaN many. Writers round times before 1970 differently, and early days depend on the calendar.
func (s *stripe) hashesOtherwise(c *column, v table.Value) bool {
	const day = 86400
	if c.field.Kind == table.Float {
		return v.Floats[v.At] == 0 || math.IsNaN(v.Floats[v.At])
	}
	return c.field.Kind == table.Timestamp && v.Ints[v.At] < day || s.tail.rebases(c) && v.Ints[v.At] < 0
}

func parseBloom(message []byte) (hashes int64, bitset []byte) {
	for f := range new(protobuf.Reader).Fields(message) {
		switch {
		case f.Number == 1:
			hashes = f.Int()
		case f.Bytes != nil:
			bitset = append(bitset, f.Bytes...)
		case f.End-f.Body == 8 && f.Number == 2:
			bitset = binary.LittleEndian.AppendUint64(bitset, f.Uint)
		}
	}
	return hashes, bitset
}

func (s *stripe) bloomDoubt(c *column, kind streamKind) string {
	ft, version := s.tail, s.file.script.writerVersion
	software, isTime := text.Version(ft.software), c.field.Kind == table.Timestamp
	switch isOld := kind == streamBloom; {
	case ft.masked(c):
		return "they are those of the masked copy"
	case ft.writer == writerCpp && (slices.Compare(software, []int{1, 6, 12}) < 0 || slices.Equal(software, []int{1, 7, 0})):
		return "this version hashed numbers wrongly (ORC-1024)"
	case ft.writer == writerCpp && (c.kind == typeByte || c.kind == typeBoolean):
		return "this writer hashes tinyints and booleans wrongly"
	case isOld && (c.kind == typeDecimal || c.holdsBytes() && version < 3 || isTime && version < 6):
		return "the old kind of filter depended on the writer's character set or zone"
	case isTime && !isOld && s.encodings[c.id].bloomEncoding != 1:
		return "it does not say that it hashed timestamps in UTC"
	}
	return ""
}

// hasher returns how a column's values are hashed, or nil if they never are.
func (c *column) hasher() func(table.Value) uint64 {
	switch c.field.Kind {
	case table.Int, table.Bool, table.Date:
		return func(v table.Value) uint64 { return wangHash(v.Ints[v.At]) }
	case table.Float:
		return func(v table.Value) uint64 { return wangHash(int64(math.Float64bits(v.Floats[v.At]))) }
	case table.Timestamp:
		return func(v table.Value) uint64 { return wangHash(1000*v.Ints[v.At] + int64(v.Nanos[v.At])/1e6) }
	case table.String, table.Binary:
		return func(v table.Value) uint64 { return murmurHash(v.Bytes.At(v.At)) }
	case table.Decimal:
		return func(v table.Value) uint64 {
			digits := c.field.Spell(v, table.Style{Bare: true})
			if strings.Contains(digits, ".") {
				digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
			}
			return murmurHash([]byte(digits))
		}
	default:
		return nil
	}
}

// rebases reports whether reading may change a column's values from those that were hashed.
func (ft *footer) rebases(c *column) bool {
	return ft.calendar == calendarHybrid && (c.field.Kind == table.Date || c.field.Kind == table.Timestamp)
}

// wangHash is Thomas Wang's, with the signed shifts that ORC's has.
func wangHash(key int64) uint64 {
	key = ^key + key<<21
	key = (key ^ key>>24) * 265
	key = (key ^ key>>14) * 21
	key ^= key >> 28
	return uint64(key + key<<31)
}

// murmurHash is one lane of Murmur3. No library has it: it is not half of the usual 128-bit hash.
func murmurHash(data []byte) uint64 {
	const seed = 104729
	mix := func(word uint64) uint64 { return bits.RotateLeft64(word*0x87c37b91114253d5, 31) * 0x4cf5ad432745937f }
	hash, length := uint64(seed), uint64(len(data))
	for ; len(data) >= 8; data = data[8:] {
		hash = bits.RotateLeft64(hash^mix(binary.LittleEndian.Uint64(data)), 27)*5 + 0x52dce729
	}
	var tail [8]byte
	copy(tail[:], data)
	hash ^= mix(binary.LittleEndian.Uint64(tail[:])) ^ length
	hash = (hash ^ hash>>33) * 0xff51afd7ed558ccd
	hash = (hash ^ hash>>33) * 0xc4ceb9fe1a85ec53
	return hash ^ hash>>33
}
