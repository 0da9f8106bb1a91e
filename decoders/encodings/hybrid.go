package encodings

import (
	"fmt"
	"math"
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
func ScanHybridRun(data []byte, at, width int) (HybridRun, error) {
	header, body, err := Uvarint(data, at)
	if err != nil {
		return HybridRun{}, err
	}
	if header>>1 > math.MaxInt32 {
		return HybridRun{}, fmt.Errorf("a run claims a length of %d", header>>1)
	}
	run := HybridRun{Header: at, Body: body, Count: int(header >> 1), Packed: header&1 == 1}
	if run.Packed {
		run.End = body + run.Count*width
		run.Count *= 8
		if run.End > len(data) {
			run.End, run.Count = len(data), 8*(len(data)-body)/width
		}
		return run, nil
	}
	if run.End = body + (width+7)/8; run.End > len(data) {
		return run, ErrShort
	}
	for i, b := range data[body:run.End] {
		run.Value |= uint32(b) << (8 * i)
	}
	if uint64(run.Value)>>width != 0 {
		return run, fmt.Errorf("a run repeats %d, which does not fit in %d bits", run.Value, width)
	}
	return run, nil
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

// Read fills dst with the next values.
func (h *Hybrid) Read[T Unsigned](dst []T) error {
	for len(dst) > 0 {
		if h.used == h.run.Count {
			run, err := ScanHybridRun(h.data, h.run.End, h.width)
			if err != nil {
				return err
			}
			h.run, h.used = run, 0
		}
		n := min(len(dst), h.run.Count-h.used)
		switch {
		case h.run.Packed:
			Unpack(dst[:n], h.data[h.run.Body:], h.width, h.used)
		case h.run.Value == 0:
			clear(dst[:n])
		default:
			Fill(dst[:n], T(h.run.Value))
		}
		dst, h.used = dst[n:], h.used+n
	}
	return nil
}
