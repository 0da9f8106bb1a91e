package encodings

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
)

// HybridRun is one run of the RLE/bit-packed hybrid. Its varint header's lowest bit picks the kind:
//
//	(count << 1) | 0   then one value in whole bytes, little-endian, to repeat count times
//	(groups << 1) | 1  then groups × 8 values, bit-packed from the lowest bit
type HybridRun struct {
	// Header, Body and End are positions in the data.
	Header, Body, End int
	// Count may include values that only pad the last group.
	Count  int
	Value  uint32
	Packed bool
}

// ScanHybridRun reads the run at a position. Writers cut the last packed run short, so that is allowed.
func ScanHybridRun(data []byte, at, width int) (run HybridRun, err error) {
	err = run.scan(data, at, width)
	return run, err
}

// scan leaves a run of nothing after an error.
func (run *HybridRun) scan(data []byte, at, width int) error {
	*run = HybridRun{Header: at, Body: at, End: at}
	header, body, err := Uvarint(data, at)
	if err != nil {
		return err
	}
	if header>>1 > math.MaxInt32 {
		return fmt.Errorf("a run claims a length of %d", header>>1)
	}
	count := int(header >> 1)
	if header&1 == 1 {
		if run.Packed, run.Body, run.End, run.Count = true, body, body+count*width, 8*count; run.End > len(data) {
			run.End, run.Count = len(data), 8*(len(data)-body)/width
		}
		return nil
	}
	end, value := body+(width+7)/8, uint32(0)
	if end > len(data) {
		return ErrShort
	}
	for i, b := range data[body:end] {
		value |= uint32(b) << (8 * i)
	}
	if uint64(value)>>width != 0 {
		return fmt.Errorf("a run repeats %d, which does not fit in %d bits", value, width)
	}
	run.Body, run.End, run.Count, run.Value = body, end, count, value
	return nil
}

// Hybrid is a cursor over the values of the hybrid encoding.
type Hybrid struct {
	data  []byte
	width int
	run   HybridRun
	used  int
}

// NewHybrid reads values of up to 32 bits.
func NewHybrid(data []byte, width int) Hybrid { return Hybrid{data: data, width: width} }

// take moves past as many as it can of n values within one run, and returns where in the run those start.
func (h *Hybrid) take(n int) (first, count int, err error) {
	if h.used == h.run.Count {
		h.used = 0
		err = h.run.scan(h.data, h.run.End, h.width)
	}
	first, count = h.used, min(n, h.run.Count-h.used)
	h.used += count
	return first, count, err
}

// Read fills dst with the next values.
func (h *Hybrid) Read[T Unsigned](dst []T) error {
	levels, isLevels := any(dst).([]uint8)
	for at := 0; at < len(dst); {
		first, n, err := h.take(len(dst) - at)
		const short = 32
		switch {
		case err != nil:
			return err
		case h.run.Packed:
			Unpack(dst[at:at+n], h.data[h.run.Body:], h.width, first)
		case isLevels && n <= short && at+short <= len(levels): // the next runs write over the excess
			word, out := uint64(uint8(h.run.Value))*0x0101010101010101, levels[at:at+short]
			binary.LittleEndian.PutUint64(out, word)
			binary.LittleEndian.PutUint64(out[8:], word)
			binary.LittleEndian.PutUint64(out[16:], word)
			binary.LittleEndian.PutUint64(out[24:], word)
		case h.run.Value == 0:
			clear(dst[at : at+n])
		default:
			Fill(dst[at:at+n], T(h.run.Value))
		}
		at += n
	}
	return nil
}

// Pass moves past n values. It counts those that are set, which means something only at a width of one bit.
func (h *Hybrid) Pass(n int) (set int, err error) {
	for n > 0 && err == nil {
		var first, count int
		if first, count, err = h.take(n); !h.run.Packed {
			set += count * int(h.run.Value&1)
		} else if h.width == 1 {
			set += countBits(h.data[h.run.Body:], first, count)
		}
		n -= count
	}
	return set, err
}

func countBits(src []byte, first, count int) (set int) {
	const step = 56
	for at, end := uint(first), uint(first+count); at < end; at += step {
		word := binary.LittleEndian.Uint64(eightBytes(src, at>>3)) >> (at & 7)
		set += bits.OnesCount64(word & (1<<min(end-at, step) - 1))
	}
	return set
}
