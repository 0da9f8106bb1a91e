package encodings

import (
	"fmt"
	"math"
)

// DeltaHeader opens a delta-binary-packed series:
//
//	header  block size, miniblocks a block, count, first value (zigzag)
//	block   least delta (zigzag), a width byte for each miniblock, the miniblocks
//
// A value is the one before it, plus its block's least delta, plus its packed number.
type DeltaHeader struct {
	BlockSize, Miniblocks, Count int
	First                        int64
	// Ends are the positions after each of the four varints.
	Ends [4]int
}

// MiniblockSize is the number of deltas in a full miniblock.
func (h *DeltaHeader) MiniblockSize() int { return h.BlockSize / h.Miniblocks }

// ScanDeltaHeader reads the header at the start of data.
func ScanDeltaHeader(data []byte) (DeltaHeader, error) {
	var h DeltaHeader
	var fields [4]uint64
	for i, at := 0, 0; i < len(fields); i++ {
		var err error
		if fields[i], at, err = Uvarint(data, at); err != nil {
			return h, err
		}
		h.Ends[i] = at
	}
	size, parts, count := fields[0], fields[1], fields[2]
	if size == 0 || size > math.MaxInt32 || parts == 0 || size%parts != 0 || size/parts%8 != 0 || count > math.MaxInt32 {
		return h, fmt.Errorf("a delta header claims %d values in blocks of %d with %d miniblocks", count, size, parts)
	}
	h.BlockSize, h.Miniblocks, h.Count, h.First = int(size), int(parts), int(count), Unzigzag(fields[3])
	return h, nil
}

// DeltaBlock is one block. Miniblocks that hold no delta have a width byte, of any value, and no body.
type DeltaBlock struct {
	// Start, Widths, Body and End are positions in the data.
	Start, Widths, Body, End int
	MinDelta                 int64
	// Count is the number of deltas in use.
	Count int
}

// ScanBlock reads the block at a position, when left deltas are still to come.
func (h *DeltaHeader) ScanBlock(data []byte, at, left int) (DeltaBlock, error) {
	least, widths, err := Uvarint(data, at)
	if err != nil {
		return DeltaBlock{}, err
	}
	b := DeltaBlock{Start: at, Widths: widths, Body: widths + h.Miniblocks, MinDelta: Unzigzag(least), Count: min(left, h.BlockSize)}
	if b.Body > len(data) {
		return b, ErrShort
	}
	b.End = b.Body
	size := h.MiniblockSize()
	for i := 0; i*size < b.Count; i++ {
		width := int(data[widths+i])
		if width > 64 {
			return b, fmt.Errorf("a miniblock claims %d bits a value", width)
		}
		if b.End+(min(size, b.Count-i*size)*width+7)/8 > len(data) {
			return b, ErrShort
		}
		b.End = min(b.End+size/8*width, len(data))
	}
	return b, nil
}

// Delta is a cursor over a delta-binary-packed series. Sums wrap at 64 bits, so narrower types
// are right once truncated.
type Delta struct {
	Header DeltaHeader

	data  []byte
	block DeltaBlock
	read  int   // values returned so far
	used  int   // deltas used of the block
	body  int   // where the current miniblock starts
	last  int64 // the value returned last
}

// NewDelta reads the series at the start of data.
func NewDelta(data []byte) (Delta, error) {
	header, err := ScanDeltaHeader(data)
	return Delta{Header: header, data: data, block: DeltaBlock{End: header.Ends[3]}, last: header.First}, err
}

// Read fills dst with the next values.
func (d *Delta) Read(dst []int64) error {
	if len(dst) > d.Header.Count-d.read {
		return ErrShort
	}
	if d.read == 0 && len(dst) > 0 {
		dst[0], dst, d.read = d.last, dst[1:], 1
	}
	for size := d.Header.MiniblockSize(); len(dst) > 0; {
		if d.used == d.block.Count {
			block, err := d.Header.ScanBlock(d.data, d.block.End, d.Header.Count-d.read)
			if err != nil {
				return err
			}
			d.block, d.used, d.body = block, 0, block.Body
		}
		width, inside := int(d.data[d.block.Widths+d.used/size]), d.used%size
		part := dst[:min(len(dst), size-inside)]
		Unpack(part, d.data[d.body:], width, inside)
		last, least := d.last, d.block.MinDelta
		for i, packed := range part {
			last += least + packed
			part[i] = last
		}
		if inside+len(part) == size {
			d.body += size / 8 * width
		}
		dst, d.last, d.used, d.read = dst[len(part):], last, d.used+len(part), d.read+len(part)
	}
	return nil
}

// End finds the position after the series, with its padding, from the block headers alone.
func (d *Delta) End() (int, error) {
	at := d.Header.Ends[3]
	for left := d.Header.Count - 1; left > 0; left -= d.Header.BlockSize {
		block, err := d.Header.ScanBlock(d.data, at, left)
		if err != nil {
			return at, err
		}
		at = block.End
	}
	return at, nil
}
