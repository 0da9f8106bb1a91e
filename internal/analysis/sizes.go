package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// Sizes says where a file's bytes go.
type Sizes struct {
	Size int64
	// Parts are the largest first, and add up to Size.
	Parts []*Part
	// Codecs has the whole file under each, if that was asked for.
	Codecs []Trial
	Advice []Advice
}

// The kinds of part.
const (
	ColumnPart   = "column"
	IndexPart    = "index"
	MetadataPart = "metadata"
	PaddingPart  = "padding"
	GapPart      = "gap"
)

// Part is a column, or one kind of whatever else a file holds.
type Part struct {
	Name, Kind string
	Bytes      int64

	// The rest is for columns. Column is the number of the first leaf, and Pieces add up to Bytes.
	Column int
	Pieces [len(PieceNames)]int64
	// Plain is the size of the bare values, or -1, and Encoded the size before compression.
	Plain, Encoded int64
	// Estimated says that some of these come from a sample.
	Estimated bool
	Encodings []Trial

	path  []table.Part
	share share
}

// PieceNames names a column's Pieces.
var PieceNames = [...]string{"levels", "dictionary", "values", "headers"}

const levelsPiece, dictionaryPiece, valuesPiece, headersPiece = 0, 1, 2, 3

// share is a part's bytes before they are rounded.
type share struct {
	stored  [len(PieceNames)]float64
	encoded float64
}

// sizer works sizes out. The tree's largest nodes give exact totals, and samples say what lies inside them.
type sizer struct {
	Sizes
	ctx     context.Context
	file    table.File
	schema  *table.Field
	summary *table.Summary
	// apart says that the file keeps each leaf column apart, and whole that it is small enough to read all of.
	apart, whole, whatIf bool

	columns  map[int]*Part
	others   map[[2]string]*Part
	heaps    []*heap
	offering sync.Mutex
}

// Measure assigns every byte of a file. With whatIf it also tries other codecs, and other encodings
// on every column. If the schema is lost, it returns sizes as well as that error.
func Measure(ctx context.Context, file table.File, whatIf bool) (*Sizes, error) {
	s, damage := newSizer(ctx, file)
	if s == nil {
		return nil, damage
	}
	s.whatIf = whatIf
	if err := s.assign(); err != nil {
		return nil, err
	}
	if s.summary == nil {
		return &s.Sizes, damage
	}
	err := s.measurePlain()
	if err == nil && whatIf {
		err = s.tryCodecs()
	}
	if err == nil {
		err = s.advise()
	}
	if err != nil {
		return nil, err
	}
	s.Settle()
	return &s.Sizes, damage
}

// newSizer returns nil if the file cannot be read, and otherwise any damage beside the sizer.
func newSizer(ctx context.Context, file table.File) (s *sizer, damage error) {
	const smallFile = 1 << 20
	s = &sizer{ctx: ctx, file: file, columns: map[int]*Part{}, others: map[[2]string]*Part{}}
	s.Size = file.Root().Span.Length()
	_, s.apart = file.(table.ColumnStore)
	if s.summary, damage = Counted(ctx, file); source.Transient(damage) {
		return nil, damage
	} else if s.whole = s.Size <= smallFile; s.summary != nil {
		s.schema, _ = file.Schema() // the summary was made from it
	}
	return s, damage
}

func (s *sizer) other(kind, name string) *Part {
	key := [2]string{kind, name}
	if s.others[key] == nil {
		s.others[key] = &Part{Name: name, Kind: kind}
		s.Parts = append(s.Parts, s.others[key])
	}
	return s.others[key]
}

// column returns a leaf's part or, where leaves are not kept apart, that of its whole field.
func (s *sizer) column(c *layout.Column) *Part {
	if part := s.columns[c.Number]; part != nil {
		return part
	}
	part := &Part{Name: c.Name, Kind: ColumnPart, Column: c.Number, Plain: -1}
	if s.schema != nil && c.Number < len(s.summary.Columns) {
		if part.Name, part.path = s.summary.Columns[c.Number].Path, s.schema.LeafPath(c.Number); !s.apart {
			part.path = part.path[:1]
			part.Name, part.Column = part.path[0].Field.Name, s.schema.FirstLeaf(part.path)
		}
	}
	if s.columns[part.Column] == nil {
		s.columns[part.Column], s.Parts = part, append(s.Parts, part)
	}
	s.columns[c.Number] = s.columns[part.Column]
	return s.columns[c.Number]
}

// partOf returns nil for bytes that hold values.
func (s *sizer) partOf(n *layout.Node) *Part {
	switch {
	case n.Class == layout.Damaged:
		return s.other(GapPart, text.Either(n.Kind == layout.KindGap, "unexplained", "damaged"))
	case n.Kind == layout.KindPadding:
		return s.other(PaddingPart, "padding")
	case (n.Class == layout.Unused || n.Kind == layout.KindEncrypted) && n.Column == nil:
		return s.other(MetadataPart, n.Kind)
	case n.Class == layout.Index:
		return s.other(IndexPart, cmp.Or(n.Term, n.Title()))
	case n.Class == layout.Metadata && n.Parent != nil && n.Parent.Parent == nil:
		return s.other(MetadataPart, n.Title())
	case n.Class == layout.Metadata:
		return s.other(MetadataPart, s.file.Format().Unit+" metadata")
	case n.Class == layout.Framing || n.Class == layout.Mixed:
		return s.other(MetadataPart, "framing")
	}
	return nil
}

func (s *sizer) assign() error {
	type heapKey struct {
		part *Part
		name string
	}
	heaps := map[heapKey]*heap{}
	err := s.file.Root().EachPart(func(n *layout.Node) error {
		if n.Span.Bits() == 0 {
			return nil
		} else if part := s.partOf(n); part != nil {
			part.Bytes += n.Span.Length()
			return nil
		}
		key := heapKey{}
		if n.Column != nil {
			key = heapKey{s.column(n.Column), n.Name}
		}
		if heaps[key] == nil {
			heaps[key] = &heap{sizer: s, part: key.part}
			s.heaps = append(s.heaps, heaps[key])
		}
		heaps[key].add(n.Span)
		return s.ctx.Err()
	})
	if err != nil {
		return err
	}
	Expect(s.ctx, int64(len(s.heaps)))
	if err := inParallel(s.ctx, len(s.heaps), func(i int) error { defer Advance(s.ctx, 1); return s.heaps[i].sample() }); err != nil {
		return err
	}
	for _, h := range s.heaps {
		h.shareOut()
	}
	for _, part := range s.Parts {
		if part.Kind == ColumnPart {
			copy(part.Pieces[:], apportion(part.Bytes, part.share.stored[:]))
			if part.Encoded = int64(math.Round(part.share.encoded)); s.apart && part.path != nil && s.summary.Columns[part.Column].Encoded >= 0 {
				part.Encoded = s.summary.Columns[part.Column].Encoded
			}
		}
	}
	slices.SortStableFunc(s.Parts, func(a, b *Part) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return nil
}

// apportion divides a total by some weights, so that it still adds up.
func apportion(total int64, weights []float64) []int64 {
	var sum, reached float64
	for _, weight := range weights {
		sum += weight
	}
	shares, given := make([]int64, len(weights)), int64(0)
	for i, weight := range weights {
		through := total
		if reached += weight; reached < sum {
			through = min(int64(math.Round(float64(total)*reached/sum)), total)
		}
		shares[i], given = through-given, through
	}
	return shares
}

// plainBits is the size of one value, or 0 if that varies.
func plainBits(f *table.Field) int64 {
	switch {
	case f.Kind == table.Bool:
		return 1
	case f.Kind == table.Date || f.Kind == table.Decimal && f.Precision > 0 && f.Precision <= 9:
		return 32
	case f.Kind == table.Time || f.Kind == table.Timestamp || f.Kind == table.Decimal && f.Precision > 0 && f.Precision <= 18:
		return 64
	case f.Kind == table.Decimal || f.Kind == table.UUID:
		return 128
	case f.Kind == table.Binary:
		return 8 * int64(f.Length)
	}
	return int64(f.Bits)
}

func countPlainBits(f *table.Field, v *table.Vector) (bits int64) {
	for i, child := range f.Children {
		bits += countPlainBits(child, v.Children[i])
	}
	filled := v.Filled(0, v.Len)
	if f.Nested() || f.Kind == table.Null || plainBits(f) > 0 {
		return bits + plainBits(f)*int64(filled)
	}
	const lengthSize = 4
	for i := range filled {
		value := v.Value(i)
		bits += 8 * int64(lengthSize+value.Bytes.Refs[value.At].Length)
	}
	return bits
}

// unwieldy reports whether even a few of a column's values would take long to read.
// A map's values cannot be read without its keys, so all of the field counts.
func (s *sizer) unwieldy(part *Part) bool {
	if len(part.path) == 1 && part.Encoded <= longestSampled {
		return false
	}
	var encoded int64
	for first, i := s.schema.FirstLeaf(part.path[:1]), 0; i < part.path[0].Field.LeafCount(); i++ {
		encoded += s.summary.Columns[first+i].Encoded
	}
	return encoded > longestSampled && encoded/max(s.summary.Rows, 1) > 8<<10
}

// longestSampled is the most that is decompressed for one sample.
const longestSampled = 64 << 20

// measurePlain reads rows only for the columns whose metadata does not tell.
func (s *sizer) measurePlain() error {
	var parts []*Part
	var fields []*table.Field
	for _, part := range s.Parts {
		if part.path == nil || s.unwieldy(part) {
			continue
		}
		inList := slices.ContainsFunc(part.path, func(p table.Part) bool { return p.Field.Nested() && p.Field.Kind != table.Struct })
		if c := &s.summary.Columns[part.Column]; s.apart && !inList && c.Nulls >= 0 && plainBits(c.Field) > 0 {
			part.Plain = (plainBits(c.Field)*(s.summary.Rows-c.Nulls) + 7) / 8
		} else {
			parts, fields = append(parts, part), append(fields, table.Narrow(part.path))
		}
	}
	spots, each, rows := int64(4), int64(2048), s.summary.Rows
	if rows <= 4*spots*each {
		spots, each = 1, rows
	}
	bits := make([]int64, len(parts))
	for spot := int64(0); spot < spots && parts != nil; spot++ {
		request := table.Request{Fields: fields, First: (rows - each) / (2 * spots) * (2*spot + 1), Count: each}
		err := table.EachBatch(s.file, request, func(batch *table.Batch) error {
			for i, field := range fields {
				bits[i] += countPlainBits(field, batch.Children[i])
			}
			return s.ctx.Err()
		})
		if err != nil {
			return onlyTransient(err)
		}
	}
	for i, part := range parts {
		part.Plain, part.Estimated = int64(float64(bits[i])/8*float64(rows)/float64(max(spots*each, 1))), part.Estimated || each < rows
	}
	return nil
}

// onlyTransient drops damage, for work that can do without what it hides.
func onlyTransient(err error) error {
	if source.Transient(err) {
		return err
	}
	return nil
}
