package thrift

import (
	"encoding/binary"

	"strata/decoders/encodings"
)

// Pattern is a struct that has been read, with holes where the next of its kind may differ. If all else is the same,
// a parser would take the same turns, so it is enough to read the numbers in the holes.
type Pattern struct {
	steps []patternStep
	// at is how far the steps have come while they are made. spoilt says that a hole is of a kind that Fits cannot read.
	at     int
	spoilt bool
	unused int64
}

// patternStep is up to a word of bytes, of which the masked bits must recur, and then perhaps a hole.
type patternStep struct {
	bytes, mask uint64
	length      int
	// number is where a hole's integer goes. A hole that has none is a string.
	number *int64
	hole   bool
}

// Trace makes p the pattern of what read reads. What it skips or reads loosely becomes a hole.
func (r *Reader) Trace(p *Pattern, read func()) (usable bool) {
	*p, r.tracing = Pattern{at: r.At}, p
	read()
	r.tracing = nil
	if r.Err != nil || p.spoilt {
		return false
	}
	p.keep(r.Data[:r.At], 0xff)
	return true
}

// keep adds the rest of data, masked.
func (p *Pattern) keep(data []byte, mask uint64) {
	for ; p.at < len(data); p.at++ {
		if last := len(p.steps) - 1; last < 0 || p.steps[last].hole || p.steps[last].length == 8 {
			p.steps = append(p.steps, patternStep{})
		}
		s := &p.steps[len(p.steps)-1]
		s.bytes, s.mask, s.length = s.bytes|uint64(data[p.at])<<(8*s.length), s.mask|mask<<(8*s.length), s.length+1
	}
}

// hole makes one of what has been read since a position.
func (r *Reader) hole(from int, number *int64) {
	p := r.tracing
	if p == nil || r.Err != nil {
		return
	}
	if p.keep(r.Data[:from], 0xff); number == &p.unused && r.At == from+1 {
		p.keep(r.Data[:r.At], 0x80) // any number of one byte will do, which saves a step
		return
	} else if len(p.steps) == 0 || p.steps[len(p.steps)-1].hole {
		p.steps = append(p.steps, patternStep{})
	}
	s := &p.steps[len(p.steps)-1]
	s.hole, s.number, p.at = true, number, r.At
}

func (r *Reader) skipInt() {
	from := r.At
	if r.uvarint(); r.tracing != nil {
		r.hole(from, &r.tracing.unused)
	}
}

// LooseInt reads an integer that nothing else depends on. Fits puts later ones in the same place.
func (r *Reader) LooseInt(t Type, into *int64) {
	from := r.At
	if *into = r.Int(t); r.tracing != nil {
		r.tracing.spoilt = r.tracing.spoilt || t == I8
		r.hole(from, into)
	}
}

// LooseBytes reads a string that Fits may pass over.
func (r *Reader) LooseBytes(t Type) []byte {
	from := r.At
	data := r.Bytes(t)
	r.hole(from, nil)
	return data
}

// Fits reads the next struct if it has a pattern. Even if not, it may have written some of the pattern's numbers.
func (r *Reader) Fits(p *Pattern) bool {
	data, at := r.Data, uint64(r.At)
	for i := range p.steps {
		if at+16 > uint64(len(data)) {
			return false
		}
		s, ahead := &p.steps[i], (*[16]byte)(data[at:at+16])
		if at += uint64(s.length); (binary.LittleEndian.Uint64(ahead[:])^s.bytes)&s.mask != 0 {
			return false
		} else if !s.hole {
			continue
		}
		word := binary.LittleEndian.Uint64(ahead[min(uint(s.length), 8):])
		value, size := word&0xff, 1
		if value >= 0x80 {
			if value, size = encodings.VarintValue(word), encodings.VarintSize(word); size > 8 {
				return false
			}
		}
		if at += uint64(size); s.number == nil {
			at += value
		} else {
			*s.number = encodings.Unzigzag(value)
		}
	}
	r.At = int(at) // a struct ends in a byte that is no hole, so this lies within the data
	return true
}
