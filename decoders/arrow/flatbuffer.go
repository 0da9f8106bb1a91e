package arrow

import "errors"

var errMalformed = errors.New("not a well-formed Arrow schema")

// flatBuffer reads FlatBuffers tables. Google's Go library has no verifier and panics on bad
// offsets, which is no way to read a file that may be damaged.
type flatBuffer struct {
	data []byte
	err  error
	// visits bounds the work, since offsets may share or loop.
	visits int
}

// int reads a signed little-endian integer, or returns 0 and records an error.
func (b *flatBuffer) int(at, size int) (n int) {
	if b.visits++; at < 0 || at+size > len(b.data) || b.visits > 64*len(b.data) {
		b.err = errMalformed
	}
	if b.err != nil {
		return 0
	}
	n = int(int8(b.data[at+size-1]))
	for i := size - 2; i >= 0; i-- {
		n = n<<8 | int(b.data[at+i])
	}
	return n
}

func (b *flatBuffer) follow(at int) int { return at + b.int(at, 4) }

// table is a position in the buffer; 0 for one that is absent.
type table struct {
	*flatBuffer
	at int
}

func (t table) present() bool { return t.at != 0 }

// field returns the position of a slot's value, or 0 if it is absent.
func (t table) field(slot int) int {
	if !t.present() {
		return 0
	}
	vtable, entry := t.at-t.flatBuffer.int(t.at, 4), 4+2*slot
	if entry >= t.flatBuffer.int(vtable, 2) || t.flatBuffer.int(vtable+entry, 2) == 0 {
		return 0
	}
	return t.at + t.flatBuffer.int(vtable+entry, 2)
}

func (t table) int(slot, size, fallback int) int {
	if at := t.field(slot); at != 0 {
		return t.flatBuffer.int(at, size)
	}
	return fallback
}

func (t table) table(slot int) table {
	if at := t.field(slot); at != 0 {
		return table{t.flatBuffer, t.follow(at)}
	}
	return table{t.flatBuffer, 0}
}

// vector returns where a slot's elements of a size start, and their number.
func (t table) vector(slot, size int) (start, count int) {
	vector := t.table(slot)
	if !vector.present() {
		return 0, 0
	}
	start, count = vector.at+4, t.flatBuffer.int(vector.at, 4)
	if count < 0 || start+count*size > len(t.data) {
		t.err = errMalformed
	}
	if t.visits += count / 16; t.err != nil {
		return 0, 0
	}
	return start, count
}

func (t table) string(slot int) string {
	start, length := t.vector(slot, 1)
	return string(t.data[start : start+length])
}

func (t table) tables(slot int) []table {
	start, count := t.vector(slot, 4)
	tables := make([]table, count)
	for i := range tables {
		tables[i] = table{t.flatBuffer, t.follow(start + 4*i)}
	}
	return tables
}
