package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"strata/decoders/codecs"
	"strata/decoders/encodings"
	"strata/decoders/record"
	"strata/internal/memory"
	"strata/internal/table"
)

// Items that take no bytes cannot be bounded by the bytes that are left, so they have a limit of their own.
const maxEmptyItems, maxNesting = 1 << 24, 10_000

// decoder is a cursor over encoded values that remembers its first error.
type decoder struct {
	data []byte
	at   int
	err  error
	// more, if set, has the bytes that follow data. passed counts those that went before.
	more               io.Reader
	passed, batchStart int64
	// recorder is nil in bulk.
	recorder *record.Recorder

	emptyItems, nesting int
	// scratch holds what is decoded only to be dropped or spelled.
	scratch map[scratchKey]*scratch
}

type scratchKey struct {
	field   *table.Field
	nesting int
}

type scratch struct {
	vector  table.Vector
	speller *table.Speller
}

func (d *decoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
	d.at = len(d.data)
}

func (d *decoder) position() int64 { return d.passed + int64(d.at) }

// refill reports whether it could make data hold so many bytes from the cursor on.
func (d *decoder) refill(n int64) bool {
	const leastRoom = 2 << 10
	if d.more == nil || d.err != nil || n < 0 {
		return false
	} else if n > codecs.MaxBlock-(d.position()-d.batchStart) {
		d.fail(errors.New("a few records claim more than the limit of 1 GiB"))
		return false
	}
	for d.passed, d.data, d.at = d.position(), append(d.data[:0], d.data[d.at:]...), 0; int64(len(d.data)) < n; {
		d.data = memory.Grow(d.data, leastRoom)
		got, err := d.more.Read(d.data[len(d.data):cap(d.data)])
		if d.data = d.data[:len(d.data)+got]; err != nil {
			break
		}
	}
	return int64(len(d.data)) >= n
}

func (d *decoder) long() int64 {
	if len(d.data)-d.at < binary.MaxVarintLen64 {
		d.refill(binary.MaxVarintLen64)
	}
	var stored uint64
	for at, shift := uint(d.at), uint(0); at < uint(len(d.data)) && shift < 64; at, shift = at+1, shift+7 {
		b := d.data[at]
		if stored |= uint64(b&0x7f) << (shift & 63); b < 0x80 {
			d.at = int(at) + 1
			return encodings.Unzigzag(stored)
		}
	}
	_, _, err := encodings.Uvarint(d.data, d.at)
	d.fail(err)
	return 0
}

func (d *decoder) take(n int64) []byte {
	if uint64(n) > uint64(len(d.data)-d.at) && !d.refill(n) {
		if d.err == nil && n < 0 {
			d.err = fmt.Errorf("a length is %d", n)
		}
		d.fail(encodings.ErrShort)
		return nil
	}
	d.at += int(n)
	return d.data[d.at-int(n) : d.at]
}

func (d *decoder) sized() []byte { return d.take(d.long()) }

// value reads one value into v.
func (d *decoder) value(s *step, v *table.Vector) { d.values([]*step{s}, []*table.Vector{v}) }

// values reads a value into each vector. Nearly all of a scan is spent here, so the usual types take no call.
func (d *decoder) values(steps []*step, into []*table.Vector) {
	into = into[:len(steps)]
fields:
	for i, s := range steps {
		v := into[i]
		for s.op == kindUnion {
			start, branch := d.at, int64(0)
			if uint(start) < uint(len(d.data)) && d.data[start]&0x81 == 0 {
				branch, d.at = int64(d.data[start]>>1), start+1
			} else {
				branch = d.long()
			}
			if uint64(branch) >= uint64(len(s.children)) {
				d.fail(fmt.Errorf("a value takes branch %d of a union of %d", branch, len(s.children)))
			}
			if d.err != nil {
				continue fields
			} else if d.recorder != nil {
				d.noteBranch(s, start, int(branch))
			}
			// Nulls are hard to foresee, and a wrong guess costs less here than at the switch.
			if branch == s.nullBranch {
				v.AddNull()
				continue fields
			}
			s = s.children[branch]
		}
		start, number := d.at, int64(0)
		if s.op.startsWithNumber() {
			if word := d.peek(); word&0x8080 != 0x8080 { // one byte or two, with no branch between them
				more := word >> 7 & 1
				number, d.at = encodings.Unzigzag(word&0x7f|word>>1&0x3f80&-more), start+1+int(more)
			} else if size := encodings.VarintSize(word); size <= 8 {
				number, d.at = encodings.Unzigzag(encodings.VarintValue(word)), start+size
			} else {
				number = d.long()
			}
		}
		switch s.op {
		case kindNull:
			v.AddNull()
			continue
		case kindInt, kindLong:
			if v.AddSlot(); s.converts {
				s.addConverted(v, number)
			} else {
				v.Ints = append(v.Ints, number)
			}
		case kindString, kindBytes:
			v.AddSlot()
			data := d.take(number)
			if d.recorder != nil && d.err == nil {
				d.noteLength(start, len(data))
				start = d.at - len(data)
			}
			if s.converts {
				d.bigDecimal(data, v)
				continue
			}
			v.Bytes.AddPadded(data)
		case kindFixed:
			v.AddSlot()
			v.Bytes.AddPadded(d.take(int64(s.writer.size)))
		case kindDouble:
			v.AddSlot()
			if data := d.take(8); len(data) == 8 {
				v.Floats = append(v.Floats, math.Float64frombits(binary.LittleEndian.Uint64(data)))
			}
		case kindFloat:
			v.AddSlot()
			if data := d.take(4); len(data) == 4 {
				v.Floats = append(v.Floats, float64(math.Float32frombits(binary.LittleEndian.Uint32(data))))
			}
		case kindBoolean:
			v.AddSlot()
			if data := d.take(1); len(data) == 1 && data[0] > 1 {
				d.fail(fmt.Errorf("a boolean is %d", data[0]))
			} else if len(data) == 1 {
				v.Ints = append(v.Ints, int64(data[0]))
			}
		case kindEnum:
			v.AddSlot()
			d.symbol(s, v, number)
		case opFail:
			d.fail(s.failure)
		default:
			v.AddSlot()
			d.composite(s, v)
			continue
		}
		if d.recorder != nil && d.err == nil {
			d.noteValue(s, start)
		}
	}
}

func (k kind) startsWithNumber() bool {
	return (1<<kindInt|1<<kindLong|1<<kindBytes|1<<kindString|1<<kindEnum)>>(k&31)&uint32(1) != 0
}

// peek returns the next eight bytes or, near the end, ones that end no varint.
func (d *decoder) peek() uint64 {
	if d.at+8 > len(d.data) {
		return math.MaxUint64
	}
	return binary.LittleEndian.Uint64(d.data[d.at : d.at+8])
}

func (s *step) addConverted(v *table.Vector, n int64) {
	switch f := s.field; {
	case f.Kind == table.Float && f.Bits == 32:
		v.Floats = append(v.Floats, float64(float32(n)))
	case f.Kind == table.Float:
		v.Floats = append(v.Floats, float64(n))
	default:
		v.Ints = append(v.Ints, f.Rebase(n, s.rebase))
	}
}

// bigDecimal unwraps bytes that hold an unscaled value and then its scale.
func (d *decoder) bigDecimal(wrapped []byte, v *table.Vector) {
	inner := decoder{data: wrapped}
	digits := inner.sized()
	afterDigits, scale := inner.at, inner.long()
	v.Bytes.Add(digits)
	if v.Scales = append(v.Scales, int32(scale)); inner.err != nil || scale < -maxScale || scale > maxScale {
		d.fail(fmt.Errorf("a big-decimal is malformed, or its scale of %d is past the limit of %d", scale, maxScale))
	} else if start := d.at - len(wrapped); d.recorder != nil {
		d.noteBigDecimal(start, start+afterDigits, len(digits), scale)
	}
}

func (d *decoder) symbol(s *step, v *table.Vector, n int64) {
	switch {
	case uint64(n) >= uint64(len(s.renumber)):
		d.fail(fmt.Errorf("a value is symbol %d of an enum of %d", n, len(s.renumber)))
	case s.renumber[n] < 0:
		d.fail(s.failure)
	default:
		v.Dictionary, v.Indices = s.symbols, append(v.Indices, uint32(s.renumber[n]))
	}
}

// part reads a field or item, which the tree shows as a value of its own.
func (d *decoder) part(s *step, v *table.Vector, name string, index int) {
	if d.recorder == nil {
		d.value(s, v)
		return
	}
	if d.err != nil {
		return
	}
	if index >= 0 {
		name = strconv.Itoa(index) + name
	}
	d.recorder.Begin(name, s.field, index, v, d.at)
	if d.value(s, v); d.err == nil {
		d.recorder.End(d.at)
	}
}

func (d *decoder) composite(s *step, v *table.Vector) {
	switch s.op {
	case kindRecord:
		d.fields(s, v)
	case opBranch:
		branch := s.children[0]
		v.Ints = append(v.Ints, int64(branch.into))
		d.part(branch, v.Children[branch.into], branch.field.Name, -1)
	case opNested:
		d.nested(s.nested.root, v)
	default:
		d.items(s, v)
	}
}

// fields reads a record's fields into v's children.
func (d *decoder) fields(s *step, v *table.Vector) {
	if s.inOrder && d.recorder == nil {
		d.values(s.children, v.Children)
		return
	}
	for _, child := range s.children {
		switch {
		case child.preset != nil:
			preset := decoder{data: child.preset}
			preset.value(child, v.Children[child.into])
		case child.into < 0:
			d.value(child, &d.scratchFor(child.field).vector)
		default:
			d.part(child, v.Children[child.into], child.name, -1)
		}
	}
}

func (d *decoder) scratchFor(field *table.Field) *scratch {
	key := scratchKey{field, d.nesting}
	if d.scratch == nil {
		d.scratch = map[scratchKey]*scratch{}
	}
	// A recorder keeps the vectors that it is shown.
	if d.scratch[key] == nil || d.recorder != nil {
		d.scratch[key] = &scratch{speller: table.NewSpeller(field, table.Style{})}
	}
	d.scratch[key].vector.Prepare(field)
	return d.scratch[key]
}

// nested reads a record that lies within itself. No vector has that shape, so it is spelled at once.
func (d *decoder) nested(root *step, v *table.Vector) {
	if d.nesting++; d.nesting > maxNesting {
		d.fail(fmt.Errorf("a record is nested within itself past the limit of %d levels", maxNesting))
	}
	if d.err == nil {
		inner := d.scratchFor(root.field)
		if d.value(root, &inner.vector); d.err == nil {
			inner.speller.Start(&inner.vector)
			cells := inner.speller.Next(1)
			v.Bytes.Add(cells.At(0))
		}
	}
	d.nesting--
}

// items reads an array or map: blocks of items, each after its count, until a count of 0.
func (d *decoder) items(s *step, v *table.Vector) {
	item, total := s.children[0], 0
	key := step{op: kindString, field: s.field.Children[0]}
	for count := d.count(); count > 0 && d.err == nil; count = d.count() {
		for ; count > 0 && d.err == nil; count, total = count-1, total+1 {
			start := d.position()
			if s.op == kindMap {
				d.part(&key, v.Children[0], ".key", total)
				d.part(item, v.Children[1], ".value", total)
			} else {
				d.part(item, v.Children[0], "", total)
			}
			if d.position() > start {
				continue
			}
			if d.emptyItems++; d.emptyItems > maxEmptyItems {
				d.fail(fmt.Errorf("arrays claim more than the limit of %d items that take no bytes", maxEmptyItems))
			}
		}
	}
	v.Ints = append(v.Ints, int64(total))
}

// count reads the length of a block of items. A negative one is followed by the block's size in bytes.
func (d *decoder) count() uint64 {
	start := d.at
	count := d.long()
	middle, size := d.at, int64(0)
	if count < 0 {
		size = d.long()
	}
	if d.recorder != nil && d.err == nil {
		d.noteCount(start, middle, count, size)
	}
	return uint64(max(count, -count))
}
