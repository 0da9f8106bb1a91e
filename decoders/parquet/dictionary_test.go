package parquet

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/golang/snappy"

	"strata/internal/source"
	"strata/internal/table"
)

func appendDictionaryPage(file, plain []byte, entries int) []byte {
	const nextInt, headerStruct, stop = 0x15, 0x4c, 0 // in Thrift's compact protocol
	body := snappy.Encode(nil, plain)
	for _, number := range []int{int(pageDictionary), len(plain), len(body)} {
		file = binary.AppendVarint(append(file, nextInt), int64(number))
	}
	file = binary.AppendVarint(append(file, headerStruct, nextInt), int64(entries))
	return append(append(file, nextInt, 0, stop, stop), body...)
}

func TestLargeDictionariesOutliveTheirPages(t *testing.T) {
	const entries = 40_000
	order := binary.LittleEndian
	for _, c := range []struct {
		physical physicalType
		kind     table.Kind
		encode   func(plain []byte, n uint32) []byte
		decode   func(v *table.Vector, at int) uint32
	}{
		{typeInt32, table.Int, order.AppendUint32, func(v *table.Vector, at int) uint32 { return uint32(v.Ints[at]) }},
		{typeInt64, table.Int,
			func(plain []byte, n uint32) []byte { return order.AppendUint64(plain, uint64(n)) },
			func(v *table.Vector, at int) uint32 { return uint32(v.Ints[at]) }},
		{typeDouble, table.Float,
			func(plain []byte, n uint32) []byte { return order.AppendUint64(plain, math.Float64bits(float64(n))) },
			func(v *table.Vector, at int) uint32 { return uint32(v.Floats[at]) }},
		{typeByteArray, table.Binary,
			func(plain []byte, n uint32) []byte { return order.AppendUint32(order.AppendUint32(plain, 4), n) },
			func(v *table.Vector, at int) uint32 { return order.Uint32(v.Bytes.At(at)) }},
	} {
		var dictionaries []*table.Dictionary
		for page := range uint32(3) {
			var plain []byte
			for n := range uint32(entries) {
				plain = c.encode(plain, page*entries+n)
			}
			data := appendDictionaryPage([]byte("PAR1"), plain, entries)
			k := chunk{
				file: &file{source: source.FromBytes("page", data), footerOffset: int64(len(data))}, footer: new(footer),
				leaf:      &leaf{element: &element{physical: c.physical}, field: &table.Field{Kind: c.kind}},
				chunkMeta: chunkMeta{codec: codecSnappy, dictionaryOffset: magicSize, stored: int64(len(data) - magicSize)},
			}
			dictionary, err := k.readLargeDictionary(magicSize)
			if err != nil {
				t.Fatal(err)
			}
			dictionaries = append(dictionaries, dictionary)
		}
		for n := range entries * len(dictionaries) {
			if got := c.decode(&dictionaries[n/entries].Values, n%entries); got != uint32(n) {
				t.Fatalf("%s: entry %d is %d", c.physical, n, got)
			}
		}
	}
}
