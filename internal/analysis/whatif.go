package analysis

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"strata/decoders/codecs"
	"strata/internal/table"
)

// Trial is an estimate of a size under some codec or encoding.
type Trial struct {
	Name  string
	Bytes int64
	// Current says that the file uses it.
	Current bool
	// Packing and Unpacking are plain bytes a second, with this program's own libraries; 0 if not measured.
	Packing, Unpacking float64

	encoder table.Encoder
}

type stopwatch struct {
	bytes int
	spent time.Duration
}

func (w *stopwatch) time(bytes int, work func()) {
	start := time.Now()
	work()
	w.bytes, w.spent = w.bytes+bytes, w.spent+time.Since(start)
}

func (w *stopwatch) speed() float64 { return float64(w.bytes) / max(w.spent.Seconds(), 1e-9) }

// load returns a stretch of a payload's plain bytes, and how many of those the draw stands for.
func (d draw) load() (data []byte, plain float64, err error) {
	const window = 512 << 10
	span := d.Span
	if d.Opens != nil && d.Opens.Declared > longestSampled {
		return nil, 0, nil
	} else if d.Opens != nil {
		if span, err = d.ContentSpan(); err != nil {
			return nil, 0, err
		}
	}
	length := min(span.Length(), window)
	data, err = span.Space.Read(span.Offset()+int64(d.where*float64(span.Length()-length)), length)
	return data, d.weight * float64(span.Length()) / float64(max(d.Span.Length(), 1)), err
}

// tryCodec recompresses the sampled payloads of some heaps, and returns by how much their size changes.
func (s *sizer) tryCodec(codec codecs.Compressor, heaps []*heap) (trial Trial, err error) {
	var packing, unpacking stopwatch
	var packed, unpacked []byte
	var change float64
	for _, h := range heaps {
		for _, d := range h.payloads {
			data, plain, err := d.load()
			if failure := cmp.Or(onlyTransient(err), s.ctx.Err()); failure != nil {
				return trial, failure
			} else if len(data) == 0 {
				continue
			}
			if packed = data; codec.Decompress != nil {
				packing.time(len(data), func() { packed = codec.Compress(nil, data) })
				unpacking.time(len(data), func() { unpacked, _ = codec.Decompress(unpacked, packed, len(data)) })
			}
			change += plain*float64(len(packed))/float64(len(data)) - d.weight
		}
	}
	return Trial{Name: codec.Name, Bytes: int64(change), Packing: packing.speed(), Unpacking: unpacking.speed()}, nil
}

func (s *sizer) tryCodecs() error {
	candidates := append(codecs.Usual(), codecs.Like("uncompressed"))
	s.Codecs = make([]Trial, len(candidates))
	Expect(s.ctx, int64(len(candidates)))
	// One at a time, since they are timed.
	for i, codec := range candidates {
		trial, err := s.tryCodec(codec, s.heaps)
		if err != nil {
			return err
		}
		trial.Bytes += s.Size
		trial.Current = len(s.summary.Codecs) == 1 && codecs.Named(s.summary.Codecs[0]) == codec.Name
		s.Codecs[i] = trial
		Advance(s.ctx, 1)
	}
	return nil
}

// encodingTrial takes batches for pages.
type encodingTrial struct {
	table.Encoder
	codec codecs.Compressor
	watch stopwatch
	// packed counts the bytes of some of the values that went through Append, and direct counts all those values.
	packed, packedValues, direct float64
	// indexed counts the bytes of indices and dictionaries.
	indexed float64

	numbers         map[string]int64
	entries         table.Vector
	entryBytes      int
	indices         []int64
	encoded, stored []byte
}

func (t *encodingTrial) pack(encode func(dst []byte) []byte, plain int) float64 {
	t.watch.time(plain, func() {
		t.encoded = encode(t.encoded[:0])
		t.stored = t.codec.Compress(t.stored, t.encoded)
	})
	return float64(len(t.stored))
}

func (t *encodingTrial) page(field *table.Field, v *table.Vector, sampled bool) {
	plain := int(countPlainBits(field, v) / 8)
	if t.Indices == nil || t.entryBytes >= t.Limit {
		if t.direct += float64(v.Len); sampled || t.packedValues == 0 {
			t.packed, t.packedValues = t.packed+t.pack(func(dst []byte) []byte { return t.Append(dst, v) }, plain), t.packedValues+float64(v.Len)
		}
		return
	}
	t.indexed += t.pack(func(dst []byte) []byte {
		var word [8]byte
		t.indices = t.indices[:0]
		for at := range v.Len {
			key := word[:]
			switch {
			case len(v.Ints) > 0:
				binary.LittleEndian.PutUint64(key, uint64(v.Ints[at]))
			case len(v.Floats) > 0:
				binary.LittleEndian.PutUint64(key, math.Float64bits(v.Floats[at]))
			default:
				key = v.Bytes.At(at)
			}
			number, known := t.numbers[string(key)]
			if !known {
				number = int64(len(t.numbers))
				t.numbers[string(key)], t.entryBytes = number, t.entryBytes+plain/v.Len
				t.entries.AppendValue(table.Value{Vector: v, At: at})
			}
			t.indices = append(t.indices, number)
		}
		return t.Indices(dst, t.indices)
	}, plain)
}

func (t *encodingTrial) endUnit() {
	if t.entries.Len > 0 {
		t.indexed += t.pack(func(dst []byte) []byte { return t.Append(dst, &t.entries) }, 0)
	}
	t.entries.Reset()
	t.numbers, t.entryBytes = map[string]int64{}, 0
}

var errEnough = errors.New("enough")

// tryEncodings encodes a few units of a column in each way, and compresses them with its own codec.
func (s *sizer) tryEncodings(part *Part) error {
	const enoughRows, mostUnits, mostRows, mostBits, timedRows = 100_000, 8, 1 << 20, 8 * 64 << 20, 128 << 10
	tunable, tunes := s.file.(table.Tunable)
	store, skips := s.file.(table.Skipper)
	if !tunes || !skips || part.path == nil || s.summary.Rows == 0 || s.unwieldy(part) {
		return nil
	}
	column, field := &s.summary.Columns[part.Column], table.Narrow(part.path)
	var trials []*encodingTrial
	for _, encoder := range tunable.Encoders(part.Column) {
		trials = append(trials, &encodingTrial{Encoder: encoder, codec: codecs.Like(slices.Max(append(column.Codecs, ""))), numbers: map[string]int64{}})
	}
	units := int(min(int64(s.summary.Units), mostUnits, enoughRows*int64(s.summary.Units)/s.summary.Rows+1))
	var flat table.Vector
	var read, bits int64
	for i := 0; i < units && trials != nil; i++ {
		rows, pages := store.UnitRows((2*i+1)*(s.summary.Units-1)/(2*units)), int64(0)
		if units == s.summary.Units {
			rows = store.UnitRows(i)
		}
		if rows.Count = min(rows.Count, mostRows); !s.whatIf {
			rows.Count = min(rows.Count, mostRows/4)
		}
		err := table.EachBatch(s.file, table.Request{Fields: []*table.Field{field}, First: rows.First, Count: rows.Count}, func(batch *table.Batch) error {
			v := bareValues(&flat, leafVector(field, batch.Children[0], column.Field.ID))
			for j := 0; j < len(trials) && v.Len > 0; j++ {
				trials[j].page(column.Field, v, pages%(rows.Count/timedRows+1) == 0)
			}
			if read, pages, bits = read+int64(batch.Len), pages+1, bits+countPlainBits(column.Field, v); bits > mostBits {
				return errEnough
			}
			return s.ctx.Err()
		})
		if err != nil && !errors.Is(err, errEnough) {
			return onlyTransient(err)
		}
		for _, t := range trials {
			t.endUnit()
		}
	}
	for _, t := range trials {
		values := (t.indexed + t.direct*t.packed/max(t.packedValues, 1)) * float64(s.summary.Rows) / float64(max(read, 1))
		current := len(column.Encodings) > 0 && (column.Encodings[0] == t.Name || t.Indices != nil && part.Pieces[dictionaryPiece] > 0)
		part.Encodings = append(part.Encodings, Trial{
			Name: t.Name, Bytes: int64(values) + part.Pieces[levelsPiece] + part.Pieces[headersPiece], Current: current, Packing: t.watch.speed(), encoder: t.Encoder,
		})
	}
	slices.SortStableFunc(part.Encodings, func(a, b Trial) int { return cmp.Compare(a.Bytes, b.Bytes) })
	return nil
}

// bareValues returns a leaf's values without nulls or a dictionary, in a vector that shares their memory.
func bareValues(flat, v *table.Vector) *table.Vector {
	if v.Dictionary == nil {
		return &table.Vector{Len: v.Filled(0, v.Len), Ints: v.Ints, Floats: v.Floats, Bytes: v.Bytes}
	}
	flat.Reset()
	flat.Gather(&v.Dictionary.Values, v.Indices)
	flat.Len, flat.Bytes.Data = len(v.Indices), v.Dictionary.Values.Bytes.Data
	return flat
}
