package parquet

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"

	"strata/decoders/encodings"
	"strata/internal/table"
)

// prefixSize is the length that precedes hybrid runs where nothing else gives their size.
const prefixSize = 4

// levelSection is the repetition or definition levels of a page.
type levelSection struct {
	// data includes the length prefix, if there is one.
	data     []byte
	prefixed bool
	encoding encoding
	max      uint8
}

func (s *levelSection) width() int { return bits.Len8(s.max) }

// pageParts is a data page's body, taken apart.
type pageParts struct {
	rep, def levelSection
	values   []byte
}

// splitV2 finds the levels of a version 2 page, which lie outside the compressed payload.
func (l *leaf) splitV2(h *pageHeader, stored []byte) pageParts {
	return pageParts{
		rep: levelSection{data: stored[:h.repLength], encoding: encRLE, max: l.rep},
		def: levelSection{data: stored[h.repLength:h.levelsLength()], encoding: encRLE, max: l.def},
	}
}

// split takes a data page apart, given its stored body and decoded payload.
func (l *leaf) split(h *pageHeader, stored, payload []byte) (parts pageParts, err error) {
	if h.kind == pageV2 {
		parts = l.splitV2(h, stored)
	} else if parts.rep, err = cutLevels(&payload, h.repEncoding, l.rep, h.values); err == nil {
		parts.def, err = cutLevels(&payload, h.defEncoding, l.def, h.values)
	}
	parts.values = payload
	return parts, err
}

// cutLevels takes a version 1 level section off the front of a payload.
func cutLevels(payload *[]byte, enc encoding, maxLevel uint8, count int) (levelSection, error) {
	section, size := levelSection{encoding: enc, max: maxLevel}, 0
	switch {
	case maxLevel == 0 || count == 0 && len(*payload) == 0:
	case enc == encBitPacked:
		size = (count*section.width() + 7) / 8
	case enc != encRLE:
		return section, table.BadLevels.Errorf("levels cannot be in encoding %s", enc)
	case len(*payload) < prefixSize:
		size = prefixSize
	default:
		size = prefixSize + int(binary.LittleEndian.Uint32(*payload))
	}
	if size > len(*payload) {
		return section, table.BadLevels.Errorf("the levels claim %d bytes where %d are left", size, len(*payload))
	}
	section.data, section.prefixed, *payload = (*payload)[:size], enc == encRLE && size > 0, (*payload)[size:]
	return section, nil
}

// levelDecoder is a cursor over a section. A copy of it resumes from the same place.
type levelDecoder struct {
	section levelSection
	hybrid  encodings.Hybrid
	done    int
}

func (s *levelSection) decoder() levelDecoder {
	runs := s.data
	if s.prefixed {
		runs = runs[prefixSize:]
	}
	return levelDecoder{section: *s, hybrid: encodings.NewHybrid(runs, s.width())}
}

// read fills dst with the next levels. The caller keeps within the page's count.
func (d *levelDecoder) read(dst []uint8) error {
	s := &d.section
	switch {
	case s.max == 0:
		clear(dst)
	case s.encoding == encBitPacked:
		encodings.UnpackMSB(dst, s.data, s.width(), d.done)
	default:
		if err := d.hybrid.Read(dst); err != nil {
			return inLevels(err)
		}
	}
	d.done += len(dst)
	for level := int(s.max) + 1; level < 1<<s.width(); level++ {
		if bytes.IndexByte(dst, byte(level)) >= 0 {
			return s.check(uint32(slices.Max(dst)))
		}
	}
	return nil
}

func inLevels(err error) error {
	if err == nil {
		return nil
	}
	return table.BadLevels.Errorf("in the levels, %w", err)
}

func (s *levelSection) check(level uint32) error {
	if level > uint32(s.max) {
		return table.BadLevels.Errorf("a level is %d, but this column's go up to %d", level, s.max)
	}
	return nil
}

// levelWindow is how many levels are decoded at a time where they are only counted or scanned.
const levelWindow = 4096

// count reads n levels and tells how many are at a level.
func (d *levelDecoder) count(n int, level uint8) (total int, err error) {
	if s := &d.section; s.max == 1 && s.encoding == encRLE {
		if total, err = d.hybrid.Pass(n); level == 0 {
			total = n - total
		}
		return total, inLevels(err)
	}
	var window [levelWindow]uint8
	for ; n > 0 && err == nil; n -= len(window) {
		part := window[:min(n, len(window))]
		err = d.read(part)
		total += countLevel(part, level)
	}
	return total, err
}

func countLevel(levels []uint8, level uint8) int { return bytes.Count(levels, []byte{level}) }

// rowsStarted counts the rows that start in a page of a repeated column.
func (c *chunk) rowsStarted(fetch fetcher, h *pageHeader, scratch *[]byte) (int, error) {
	stored, err := storedBody(fetch, h)
	if err != nil {
		return 0, err
	}
	var payload []byte
	if h.kind != pageV2 {
		if payload, err = c.payload(h, stored, scratch); err != nil {
			return 0, err
		}
	}
	parts, err := c.leaf.split(h, stored, payload)
	if err != nil {
		return 0, err
	}
	decoder := parts.rep.decoder()
	return decoder.count(h.values, 0)
}
