package encodings

import "fmt"

// DeltaLengths is a cursor over strings stored as delta-packed lengths, then all their bytes.
type DeltaLengths struct {
	// Body is the position of the first string.
	Body int

	lengths Delta
	rest    []byte
	scratch []int64
}

// NewDeltaLengths reads the strings at the start of data.
func NewDeltaLengths(data []byte) (*DeltaLengths, error) {
	lengths, err := NewDelta(data)
	if err != nil {
		return nil, err
	}
	body, err := lengths.End()
	return &DeltaLengths{Body: body, lengths: lengths, rest: data[body:]}, err
}

// Read appends the next n strings.
func (d *DeltaLengths) Read(dst *Strings, n int) (err error) {
	if d.scratch, err = readLengths(&d.lengths, d.scratch, n); err != nil {
		return err
	}
	used, err := dst.addSized(d.rest, d.scratch)
	d.rest = d.rest[used:]
	return err
}

// readLengths reads n lengths, which are 32-bit integers.
func readLengths(d *Delta, scratch []int64, n int) ([]int64, error) {
	scratch, _ = Extend(scratch[:0], n)
	err := d.Read(scratch)
	for i, length := range scratch {
		scratch[i] = int64(int32(length))
	}
	return scratch, err
}

// DeltaStrings is a cursor over front-coded strings: delta-packed lengths of the prefix that each
// shares with the one before, then the suffixes as DeltaLengths.
type DeltaStrings struct {
	// Previous is the string before the next one.
	Previous []byte

	prefixes Delta
	suffixes *DeltaLengths
	lengths  []int64
	scratch  Strings
}

// NewDeltaStrings reads the strings at the start of data.
func NewDeltaStrings(data []byte) (*DeltaStrings, error) {
	prefixes, err := NewDelta(data)
	if err != nil {
		return nil, err
	}
	end, err := prefixes.End()
	if err != nil {
		return nil, err
	}
	suffixes, err := NewDeltaLengths(data[end:])
	return &DeltaStrings{prefixes: prefixes, suffixes: suffixes}, err
}

// NeedsPrevious reports whether the very first string claims a prefix, which it can only have
// from a string stored elsewhere.
func (d *DeltaStrings) NeedsPrevious() bool {
	return d.prefixes.Header.Count > 0 && d.prefixes.Header.First != 0
}

// Read appends the next n strings.
func (d *DeltaStrings) Read(dst *Strings, n int) (err error) {
	if d.lengths, err = readLengths(&d.prefixes, d.lengths, n); err != nil {
		return err
	}
	d.scratch.Reset()
	if err := d.suffixes.Read(&d.scratch, n); err != nil {
		return err
	}
	previous := d.Previous
	for i, shared := range d.lengths {
		if uint64(shared) > uint64(len(previous)) {
			return fmt.Errorf("a value shares %d bytes with one of %d", shared, len(previous))
		}
		start := len(dst.Data)
		dst.Data = append(dst.Data, previous[:shared]...)
		if err := dst.Store(d.scratch.At(i)); err != nil {
			return err
		}
		dst.Close(start)
		previous = dst.Data[start:]
	}
	d.Previous = append(d.Previous[:0], previous...)
	return nil
}
