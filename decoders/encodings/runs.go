package encodings

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// RunScheme is one of the three run-length encodings that ORC defines.
type RunScheme uint8

// The schemes.
const (
	ByteRLE RunScheme = iota + 1
	RLEv1
	RLEv2
)

// RunKind is how one run is laid out. Packed numbers start at each byte's highest bit.
type RunKind uint8

// The kinds of run.
const (
	ByteRepeat   RunKind = iota // count-3, byte
	ByteLiterals                // -count, bytes
	Stepped                     // count-3, signed step byte, varint base
	Literals                    // -count, varints
	ShortRepeat                 // 00 bytes-1:3 count-3:3, big-endian value
	Direct                      // 01 width:5 count-1:9, packed values
	PatchedBase                 // 10 width:5 count-1:9 base bytes-1:3 patch width:5 gap width-1:3 patches:5, base, packed values, packed patches
	DeltaRun                    // 11 width:5 count-1:9, varint base, zigzag first step, packed magnitudes of the other steps
)

// The most values, and bytes, that any run has.
const (
	MaxRunLength = 512
	MaxRunSize   = 4 + 20 + 512*8 + 31*8
)

// Run says where the parts of a run lie, counted from its first byte.
type Run struct {
	Kind         RunKind
	Count, Width int
	// The header ends at Header. Base and Step are where those parts end, if the kind has them.
	// The values lie from Body to Patches, and the patches from there to End.
	Header, Base, Step, Body, Patches, End int

	// First is the repeated value or the base, as stored; a patched base's has its sign applied.
	First uint64
	Delta int64

	PatchCount, PatchWidth, GapWidth int
}

// RunTrail remembers where the latest runs of a stream started.
type RunTrail struct {
	// Latest is a ring.
	Latest [256]RunStart
	// Count counts the runs, and Items their numbers.
	Count uint
	Items int64
}

// RunStart is how many bytes and numbers come before a run.
type RunStart struct{ Offset, Items int64 }

// Note adds a run, unless t is nil.
func (t *RunTrail) Note(offset int64, count int) {
	if t != nil {
		t.Latest[t.Count%uint(len(t.Latest))] = RunStart{offset, t.Items}
		t.Count, t.Items = t.Count+1, t.Items+int64(count)
	}
}

// Patch is an entry of a patch list: high bits for the value at a position.
type Patch struct {
	Gap, Position int
	Bits          uint64
}

var runWidths = [32]int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 26, 28, 30, 32, 40, 48, 56, 64}

// EntryWidth is the width of a patch list's entries: gap and patch, rounded up to a width that has a code.
func (r *Run) EntryWidth() int {
	for _, width := range runWidths {
		if width >= r.GapWidth+r.PatchWidth {
			return width
		}
	}
	return 0
}

// Scan makes r the run at the start of data, and checks that all of it is there.
func (r *Run) Scan(s RunScheme, data []byte) (err error) {
	if *r = (Run{}); len(data) == 0 {
		return ErrShort
	}
	if s == RLEv2 {
		err = r.scanV2(data)
	} else {
		err = r.scanV1(data, s == ByteRLE)
	}
	if r.End = max(r.End, r.Patches); err == nil && r.End > len(data) {
		err = ErrShort
	}
	return err
}

func (r *Run) scanV1(data []byte, ofBytes bool) (err error) {
	r.Header, r.Body = 1, 1
	if control := int(int8(data[0])); control < 0 {
		r.Kind, r.Count, r.Patches = Literals, -control, 1
		if ofBytes {
			r.Kind, r.Width, r.Patches = ByteLiterals, 8, 1+r.Count
		}
		for i := 0; !ofBytes && i < r.Count && err == nil; i++ {
			_, r.Patches, err = Uvarint(data, r.Patches)
		}
		return err
	}
	if r.Count = int(data[0]) + 3; len(data) < 2 {
		return ErrShort
	}
	if ofBytes {
		r.Kind, r.First, r.Base = ByteRepeat, uint64(data[1]), 2
	} else {
		r.Kind, r.Delta, r.Step = Stepped, int64(int8(data[1])), 2
		r.First, r.Base, err = Uvarint(data, 2)
	}
	r.Body, r.Patches = r.Base, r.Base
	return err
}

func (r *Run) scanV2(data []byte) (err error) {
	if r.Kind = ShortRepeat + RunKind(data[0]>>6); r.Kind == ShortRepeat {
		r.Header, r.Count = 1, int(data[0]&7)+3
		return r.readBigEndian(data, int(data[0]>>3&7)+1)
	}
	if r.Header = 2; r.Kind == PatchedBase {
		r.Header = 4
	}
	if len(data) < r.Header {
		return ErrShort
	}
	code := data[0] >> 1 & 31
	r.Width, r.Count, r.Body = runWidths[code], int(data[0]&1)<<8+int(data[1])+1, r.Header
	packed := r.Count
	switch r.Kind {
	case PatchedBase:
		size := int(data[2]>>5) + 1
		r.PatchWidth, r.GapWidth, r.PatchCount = runWidths[data[2]&31], int(data[3]>>5)+1, int(data[3]&31)
		if err = r.readBigEndian(data, size); r.EntryWidth() == 0 {
			return fmt.Errorf("a patch and its gap claim %d bits", r.GapWidth+r.PatchWidth)
		}
		if sign := uint64(1) << (8*size - 1); r.First&sign != 0 {
			r.First = -(r.First &^ sign)
		}
	case DeltaRun:
		var step uint64
		if r.First, r.Base, err = Uvarint(data, r.Header); err == nil {
			step, r.Step, err = Uvarint(data, r.Base)
		}
		if r.Delta, r.Body, packed = Unzigzag(step), r.Step, max(r.Count-2, 0); code == 0 {
			r.Width = 0
		}
	default:
	}
	r.Patches = r.Body + (packed*r.Width+7)/8
	if r.End = r.Patches; r.PatchCount > 0 {
		r.End += (r.PatchCount*r.EntryWidth() + 7) / 8
	}
	return err
}

func (r *Run) readBigEndian(data []byte, size int) error {
	if r.Base = r.Header + size; r.Base > len(data) {
		return ErrShort
	}
	r.First = binary.BigEndian.Uint64(eightBytes(data, uint(r.Header))) >> ((64 - 8*size) & 63)
	r.Body, r.Patches = r.Base, r.Base
	return nil
}

var errPatch = errors.New("a patch lies past the end of its run")

// PatchList appends the run's patches to list. An entry with no bits only bridges a long gap.
func (r *Run) PatchList(list []Patch, data []byte) ([]Patch, error) {
	var entries [31]int64
	UnpackMSB(entries[:r.PatchCount], data[r.Patches:], r.EntryWidth(), 0)
	position := 0
	for _, entry := range entries[:r.PatchCount] {
		gap := int(uint64(entry) >> r.PatchWidth)
		if position += gap; gap < 0 || position < 0 || position >= r.Count {
			return list, errPatch
		}
		list = append(list, Patch{gap, position, uint64(entry) & (1<<r.PatchWidth - 1)})
	}
	return list, nil
}

// Decode expands the run that was scanned from data into dst[:r.Count]. Sums wrap at 64 bits.
// Bytes come out as 0 to 255, whatever signed says. It may write over the rest of dst: for short
// runs a fixed amount of work is faster than a loop whose end the processor cannot foresee.
func (r *Run) Decode(dst []int64, data []byte, signed bool) error {
	first, count := int64(r.First), r.Count
	if signed && r.Kind != ByteRepeat && r.Kind != PatchedBase {
		first = Unzigzag(r.First)
	}
	if r.Kind == ShortRepeat && len(dst) >= 10 {
		out := (*[10]int64)(dst)
		out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7], out[8], out[9] = first, first, first, first, first, first, first, first, first, first
		return nil
	}
	if whole := (count + 7) &^ 7; r.Kind == Direct && whole <= len(dst) && r.End+r.Width <= len(data) {
		count = whole
	}
	dst = dst[:count]
	switch r.Kind {
	case Literals:
		for i, at := 0, r.Body; i < len(dst); i++ {
			value, end, _ := Uvarint(data, at) // the scan has read each one
			if dst[i], at = int64(value), end; signed {
				dst[i] = Unzigzag(value)
			}
		}
	case ByteLiterals, Direct, PatchedBase:
		unpackRun(dst, data[r.Body:], r.Width, signed && r.Kind == Direct)
	default:
		r.accumulate(dst, data, first)
	}
	if r.Kind == PatchedBase {
		return r.patch(dst, data, first)
	}
	return nil
}

func (r *Run) accumulate(dst []int64, data []byte, value int64) {
	if r.Width == 0 || len(dst) <= 2 {
		progression(dst, value, r.Delta)
		return
	}
	dst[0], dst[1] = value, value+r.Delta
	unpackRun(dst[2:], data[r.Body:], r.Width, false)
	sign, value := r.Delta>>63|1, dst[1]
	for i := 2; i < len(dst); i++ {
		value += sign * dst[i]
		dst[i] = value
	}
}

func (r *Run) patch(dst []int64, data []byte, base int64) error {
	patches, err := r.PatchList(make([]Patch, 0, 31), data)
	for _, p := range patches {
		dst[p.Position] |= int64(p.Bits << r.Width)
	}
	for i := range dst {
		dst[i] += base
	}
	return err
}
