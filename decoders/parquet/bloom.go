package parquet

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/cespare/xxhash/v2"

	"strata/decoders/thrift"
	"strata/internal/table"
)

// bloomBlockSize is the size of a block: eight 32-bit words, in each of which a value sets one bit.
const bloomBlockSize = 32

// parseBloomHeader returns the header's length, and the size of the bitset after it.
func parseBloomHeader(data []byte) (length, size int, err error) {
	r := thrift.Reader{Data: data}
	for f := (thrift.Field{}); r.Next(&f); {
		if f.ID == 1 {
			size = r.Size(f.Type)
		} else {
			r.Skip(f.Type)
		}
	}
	if r.Err != nil {
		return 0, 0, fmt.Errorf("the bloom filter's header is damaged: %w", r.Err)
	}
	return r.At, size, nil
}

func (c *chunk) bloomBitset() ([]byte, error) {
	src, at := c.file.source, c.bloom.offset
	if c.seal != nil {
		var plain []byte
		for _, kind := range []moduleType{moduleBloomHeader, moduleBloomBitset} {
			m := c.seal.module(kind, 0)
			data, err := m.fetch(src.Bytes, at, max(src.Size()-at, 1))
			if err == nil {
				plain, err = m.open(data)
			}
			if at += int64(len(data)); err != nil {
				return nil, err
			}
		}
		return plain, nil
	}
	head, err := src.Bytes(at, min(usualHeaderSize, max(src.Size()-at, 1)))
	if err != nil {
		return nil, err
	}
	length, size, err := parseBloomHeader(head)
	if err != nil {
		return nil, err
	}
	return src.Bytes(at+int64(length), int64(size))
}

var bloomSalts = [8]uint32{0x47b6137b, 0x44974d91, 0x8824ad5b, 0xa2b7289d, 0x705495c7, 0x2df1424b, 0x9efc4947, 0x5c6bfb31}

// bloomFilter returns the chunk's filter, or nil if it has none that can be probed: a value that
// was converted on reading no longer has the bytes that were hashed.
func (c *chunk) bloomFilter() (table.Bloom, error) {
	l := c.leaf
	if c.bloom.offset <= 0 || l.physical > typeFixed || l.rebase != nil || l.physical == typeInt96 || l.physical == typeBoolean || l.field.Kind == table.Float && l.field.Bits == 16 {
		return nil, nil
	}
	bitset, err := c.bloomBitset()
	size := len(bitset)
	if err != nil || size == 0 || size%bloomBlockSize != 0 {
		return nil, cmp.Or(err, fmt.Errorf("the bloom filter claims %d bytes, which are no whole blocks", size))
	}
	holds := func(plain []byte) bool {
		hash := xxhash.Sum64(plain)
		block := bitset[hash>>32*uint64(size/bloomBlockSize)>>32*bloomBlockSize:]
		for i, salt := range bloomSalts {
			if binary.LittleEndian.Uint32(block[4*i:])>>(uint32(hash)*salt>>27)&1 == 0 {
				return false
			}
		}
		return true
	}
	holdsWord := func(word uint64) bool {
		var plain [8]byte
		binary.LittleEndian.PutUint64(plain[:], word)
		return holds(plain[:l.width()])
	}
	return func(v table.Value) bool {
		switch {
		case !l.isWord():
			return holds(v.Bytes.At(v.At))
		case l.field.Kind != table.Float:
			return holdsWord(uint64(v.Ints[v.At]))
		}
		x := v.Floats[v.At]
		word := l.floatWord(x)
		// NaN has many spellings, and zero has two.
		return math.IsNaN(x) || holdsWord(word) || x == 0 && holdsWord(word^1<<(8*l.width()-1))
	}, nil
}
