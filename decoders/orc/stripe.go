package orc

import (
	"cmp"
	"fmt"
	"iter"

	"strata/decoders/encodings"
	"strata/decoders/protobuf"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// stripe is a stripe with its footer read.
type stripe struct {
	lazyStatistics source.Lazy[[][]byte]
	file           *file
	tail           *footer
	number         int
	*stripeInfo

	// streams are in file order.
	streams   []stream
	byKey     map[streamKey]*stream
	encodings []columnEncoding
	zone      string
	lazyClock source.Lazy[*clock]
}

type streamKey struct {
	column int
	kind   streamKind
}

type stream struct {
	streamKey
	extent
}

type columnEncoding struct {
	kind                          encodingKind
	dictionarySize, bloomEncoding int64
}

func (f *file) readStripe(ft *footer, number int) (*stripe, error) {
	s := &stripe{file: f, tail: ft, number: number, stripeInfo: &ft.stripes[number]}
	if whole := s.whole(); whole.end() > f.script.encryptedStats.offset {
		return nil, &layout.Fault{Path: "/footer", Offset: f.script.footer.offset, Err: table.BadOffset.Errorf(
			"stripe %d claims %d bytes at offset %d, but the data ends at %d", number, whole.length, whole.offset, f.script.encryptedStats.offset)}
	}
	data, err := f.script.readWhole(f.source, s.footer)
	if err == nil {
		err = s.parseFooter(data)
	}
	if err != nil && !source.Transient(err) {
		return nil, &layout.Fault{Path: fmt.Sprintf("/stripe_%d/footer", number), Offset: s.footer.offset, Err: err}
	} else if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *stripe) parseFooter(data []byte) error {
	var r protobuf.Reader
	next, columns := s.index.offset, min(len(s.tail.columns), len(data))
	s.streams, s.encodings = make([]stream, 0, 2*columns), make([]columnEncoding, 0, columns)
	for f := range r.Fields(data) {
		switch f.Number {
		case 1:
			st := parseStream(&r, f.Bytes)
			if st.offset = next; st.length < 0 || st.length > s.footer.offset-next {
				return fmt.Errorf("stream %d claims %d bytes, but the stripe has only %d left", len(s.streams), st.length, s.footer.offset-next)
			}
			s.streams, next = append(s.streams, st), st.end()
		case 2:
			s.encodings = append(s.encodings, columnEncoding{encodingKind(r.Find(f.Bytes, 1).Uint), r.Find(f.Bytes, 2).Int(), r.Find(f.Bytes, 3).Int()})
		case 3:
			s.zone = string(f.Bytes)
		}
	}
	s.byKey = make(map[streamKey]*stream, len(s.streams))
	for i := range s.streams {
		s.byKey[s.streams[i].streamKey] = &s.streams[i]
	}
	if r.Err == nil && len(s.encodings) < len(s.tail.columns) {
		return fmt.Errorf("the stripe's footer has %d encodings for %d columns", len(s.encodings), len(s.tail.columns))
	}
	return r.Err
}

func parseStream(r *protobuf.Reader, data []byte) (st stream) {
	for f := range r.Fields(data) {
		switch f.Number {
		case 1:
			st.kind = streamKind(f.Uint)
		case 2:
			st.column = int(f.Uint)
		case 3:
			st.length = f.Int()
		}
	}
	return st
}

// find returns where a stream lies. One that is missing reads as empty.
func (s *stripe) find(c *column, kind streamKind) extent {
	if st := s.byKey[streamKey{c.id, kind}]; st != nil {
		return st.extent
	}
	return extent{offset: s.footer.offset}
}

// hasNulls reports whether the column has a PRESENT stream here.
func (s *stripe) hasNulls(c *column) bool { return s.find(c, streamPresent).length > 0 }

// streamPlan says how one of a column's streams is encoded.
type streamPlan struct {
	kind streamKind
	// scheme is 0 for a stream that is not in runs.
	scheme encodings.RunScheme
	signed bool
	// bits says that each byte of the runs holds eight booleans.
	bits bool
	// unindexed streams, those of a dictionary, have no positions in the row index.
	unindexed bool
}

var presentPlan = streamPlan{kind: streamPresent, scheme: encodings.ByteRLE, bits: true}

// plans lists a column's streams, in the order of their positions in the row index.
func (s *stripe) plans(c *column) (plans []streamPlan, err error) {
	encoding, runs := s.encodings[c.id].kind, encodings.RLEv1
	switch {
	case c.kind < 0 || c.kind > typeGeography:
		return nil, layout.Unsupported("column %q is of type %d, which is newer than strata; --columns reads the others", c.shown.Name, int(c.kind))
	case encoding < 0 || encoding > encDictionaryV2 || encoding.usesDictionary() && !c.holdsBytes():
		return nil, layout.Unsupported("column %q is in encoding %s, which is not supported for %s", c.shown.Name, encoding, c.kind)
	case encoding >= encDirectV2:
		runs = encodings.RLEv2
	}
	if s.hasNulls(c) {
		plans = append(plans, presentPlan)
	}
	data, lengths := streamPlan{kind: streamData}, streamPlan{kind: streamLength, scheme: runs}
	switch c.kind {
	case typeStruct:
		return plans, nil
	case typeList, typeMap:
		return append(plans, lengths), nil
	case typeFloat, typeDouble:
	case typeBoolean, typeByte, typeUnion:
		data.scheme, data.bits = encodings.ByteRLE, c.kind == typeBoolean
	case typeShort, typeInt, typeLong, typeDate:
		data.scheme, data.signed = runs, true
	case typeTimestamp, typeInstant:
		return append(plans, streamPlan{kind: streamData, scheme: runs, signed: true}, streamPlan{kind: streamSecondary, scheme: runs}), nil
	case typeDecimal:
		if !s.decimalsInRuns(c) {
			return append(plans, data, streamPlan{kind: streamSecondary, scheme: runs, signed: true}), nil
		}
		data.scheme, data.signed = encodings.RLEv2, true
	default:
		if !encoding.usesDictionary() {
			return append(plans, data, lengths), nil
		}
		data.scheme, lengths.unindexed = runs, true
		return append(plans, data, lengths, streamPlan{kind: streamDictionary, unindexed: true}), nil
	}
	return append(plans, data), nil
}

func (s *stripe) decimalsInRuns(c *column) bool {
	return s.file.script.isVersion2() && c.precision > 0 && c.precision <= 18
}

func (c *column) holdsBytes() bool {
	return c.field != nil && (c.field.Kind == table.String || c.field.Kind == table.Binary)
}

// position is where a row group starts in a stream.
type position struct {
	// chunk counts stored bytes of the stream, and inside counts decoded bytes from there.
	chunk, inside int64
	// values are then skipped, and in a stream of booleans, bits after them.
	values, bits int64
}

// slots names the parts of a position that a row index stores for a stream, in order.
func (s *stripe) slots(plan streamPlan, p *position) iter.Seq2[string, *int64] {
	return func(yield func(string, *int64) bool) {
		compressed := s.file.script.codec != codecNone
		for _, slot := range [...]struct {
			stored bool
			name   string
			number *int64
		}{
			{compressed, "chunk", &p.chunk},
			{!compressed, "offset", &p.chunk},
			{compressed, "offset", &p.inside},
			{plan.scheme != 0, "skip", &p.values},
			{plan.bits, "bit", &p.bits},
		} {
			if slot.stored && !plan.unindexed && !yield(slot.name, slot.number) {
				return
			}
		}
	}
}

// positions shares out an entry's numbers among a column's streams. ok is false if they do not fit.
func (s *stripe) positions(c *column, plans []streamPlan, numbers []int64) (positions []position, ok bool) {
	positions = make([]position, len(plans))
	for i, plan := range plans {
		p := &positions[i]
		for _, number := range s.slots(plan, p) {
			if len(numbers) == 0 {
				return nil, false
			}
			*number, numbers = numbers[0], numbers[1:]
		}
		if min(p.chunk, p.inside, p.values, p.bits) < 0 || p.chunk > s.find(c, plan.kind).length || p.bits > 8 || p.values > 1<<31 {
			return nil, false
		}
	}
	return positions, len(numbers) == 0
}

// rowIndex returns a column's RowIndexEntry messages, still encoded.
func (s *stripe) rowIndex(c *column) ([][]byte, error) {
	at := s.find(c, streamRowIndex)
	data, err := s.file.script.readWhole(s.file.source, at)
	var r protobuf.Reader
	entries := r.All(data, 1)
	return entries, s.file.fault(at.offset, cmp.Or(err, r.Err))
}

func entryPositions(entry []byte) []int64 {
	var r protobuf.Reader
	numbers := make([]int64, 0, 10)
	for f := range r.Fields(entry) {
		if f.Number == 1 {
			numbers = r.Ints(numbers, f)
		}
	}
	return numbers
}

// groupRows is the rows of the row group that an index entry describes.
func (s *stripe) groupRows(group int) layout.Rows {
	if s.tail.stride <= 0 || int64(group) > s.rows.Count/s.tail.stride {
		return layout.Rows{}
	}
	first := int64(group) * s.tail.stride
	return layout.Rows{First: s.rows.First + first, Count: min(s.tail.stride, s.rows.Count-first)}
}
