package parquet

import (
	"errors"
	"fmt"
	"sync"

	"strata/internal/memory"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// readDictionary decodes the dictionary page at an offset.
func (c *chunk) readDictionary(fetch fetcher, offset int64, scratch *[]byte) (*table.Dictionary, error) {
	h, err := c.pageHeader(fetch, offset)
	if err != nil {
		return nil, err
	}
	if h.kind != pageDictionary {
		return nil, errors.New("a page refers to a dictionary, but its chunk starts without one")
	}
	_, data, err := c.decodedBody(fetch, &h, scratch)
	if err != nil {
		return nil, err
	}
	if h.encoding != encPlain && !h.encoding.usesDictionary() {
		return nil, layout.Unsupported("a dictionary in encoding %s is not supported", h.encoding)
	}
	if h.values > 8*len(data)+1 {
		return nil, fmt.Errorf("the dictionary claims %d entries in %d bytes", h.values, len(data))
	}
	dictionary := &table.Dictionary{Values: table.Vector{Len: h.values}}
	if c.compressed(&h) && len(data) > smallChunk && c.leaf.inherit(&dictionary.Values, data) {
		*scratch = nil
	}
	if err := c.leaf.plainDecoder(data)(&dictionary.Values, h.values); err != nil {
		return nil, err
	}
	c.leaf.convert(&dictionary.Values, 0)
	return dictionary, nil
}

// inherit gives a page's memory to an empty vector, if plain values would be decoded to just where they lie.
func (l *leaf) inherit(v *table.Vector, page []byte) bool {
	switch l.physical {
	case typeByteArray, typeFixed:
		v.Bytes.Data = page[:0]
	case typeInt64:
		v.Ints = memory.Recast[int64](page)
	case typeDouble:
		v.Floats = memory.Recast[float64](page)
	default:
	}
	return cap(v.Bytes.Data)+cap(v.Ints)+cap(v.Floats) > 0
}

type pageBuffers struct {
	window  source.Window
	scratch []byte
}

func (b *pageBuffers) free() {
	b.window.Free()
	memory.Free(b.scratch)
	b.scratch = nil
}

// A dictionary page is needed only for a moment, so thousands of columns can share a few buffers.
var smallDictionaryPages = sync.Pool{New: func() any { return new([]byte) }}

func (c *chunk) readLargeDictionary(offset int64) (*table.Dictionary, error) {
	buffers := pageBuffers{window: source.Window{Source: c.file.source}}
	defer buffers.free()
	return c.readDictionary(exactly(&buffers.window), offset, &buffers.scratch)
}

type dictionaryKey struct {
	offset int64
	leaf   *leaf
}

// loadDictionary takes a large dictionary from the cache if a plan has left it there, but adds none.
func (r *leafReader) loadDictionary() (*table.Dictionary, error) {
	if r.stored <= smallChunk {
		scratch := smallDictionaryPages.Get().(*[]byte)
		defer smallDictionaryPages.Put(scratch)
		return r.readDictionary(r.fetch, r.dictionaryOffset, scratch)
	}
	if dictionary, cached := r.file.source.Cache.Peek(dictionaryKey{r.dictionaryOffset, r.leaf}).(*table.Dictionary); cached {
		return dictionary.Hold(), nil
	}
	return r.readLargeDictionary(r.dictionaryOffset)
}

// dictionary returns the chunk's decoded dictionary, through the cache.
func (c *chunkView) dictionary() (*table.Dictionary, error) {
	return c.file.source.Cache.Load(dictionaryKey{c.start(), c.leaf}, func() (*table.Dictionary, int64, error) {
		dictionary, err := c.readLargeDictionary(c.start())
		if err != nil {
			return nil, 0, inDictionary(err)
		}
		return dictionary, dictionary.Values.Size(), nil
	})
}

func inDictionary(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("in the dictionary, %w", err)
}
