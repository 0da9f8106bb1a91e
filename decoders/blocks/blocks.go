// Package blocks is what the row formats share: a header, then blocks of rows that a 16-byte marker
// lets a reader find from anywhere.
//
// Nothing says where the blocks are or how many rows they hold, so a large file is cut into splits,
// as Hadoop does: split k starts at the first marker from byte k × splitSize. Any split can be shown
// or read without touching the rest, and counting remembers one number for each.
package blocks

import (
	"fmt"
	"slices"
	"sync"

	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// MarkerSize is the length of a sync marker.
const MarkerSize = 16

const (
	kindBlock = "block"
	splitSize = 8 << 20
	// maxRows bounds a block, whose rows may take no bytes at all.
	maxRows = 1 << 26
)

// Fetcher returns a range of the file, valid until its next call.
type Fetcher func(offset, length int64) ([]byte, error)

// Block is some rows, with the marker that belongs to them.
type Block struct {
	Offset, End int64
	Rows        int
	// Columns has each column's stored and plain size, if the format keeps them apart.
	Columns [][2]int64
	// Synced says that its marker has been checked, and Cut that Rows are only those before the file ends.
	Synced, Cut bool
	// Through says that no row will be trusted before Finish, so that the codec's verdict can wait until then.
	Through bool
	// Quirk tells of a writer's mistake that was allowed for.
	Quirk string
}

// Codec is what a format knows about its own blocks.
type Codec interface {
	// Scan finds the end of the block at an offset, and its number of rows, as cheaply as it can.
	Scan(fetch Fetcher, offset int64) (Block, error)
	// NewReader makes a reader for one goroutine. wanted says which of the schema's columns to decode.
	NewReader(wanted []bool) Reader
	// Describe gives a block's node its children.
	Describe(n *layout.Node, b Block, rows RowsOf) error
	// RowPaths lists the nodes below a block's that hold a row's value for a column.
	RowPaths(b Block, row, column int) []string
}

// RowsOf makes the Node.Rows for some of a block's rows.
type RowsOf func(first, count int) func() (layout.Rows, error)

// Reader decodes blocks.
type Reader interface {
	Open(fetch Fetcher, b Block) error
	// Read appends rows to the children of v, which has the schema's shape.
	Read(v *table.Vector, rows int) error
	// Finish checks, after a block's last row, that nothing is left over.
	Finish() error
}

// Header is what a format's header says.
type Header struct {
	Format *table.Format
	// Fill claims the header's fields, which end at End.
	Fill func(*layout.Tile) error
	End  int64
	// Err is set if the header is damaged. The fields below then are not.
	Err error

	Schema *table.Field
	Native string
	// Summary lacks its rows, units and columns.
	Summary table.Summary
	Marker  []byte
	// MarkerLead is the distance from a marker to the start of the next block.
	MarkerLead int64
	Codec      Codec
	// Unreadable, if set, is why no rows can be decoded although the blocks can be found.
	Unreadable error
	// Checksummed says that decoding a block verifies a checksum.
	Checksummed bool
	// Damage is set if the header is a sibling's.
	Damage error
}

// Caution puts a caveat, unless it is empty, on one of the schema's columns.
func (h *Header) Caution(column int, caveat string) {
	if caveat != "" {
		field := h.Schema.Children[column]
		field.Caveat, h.Summary.Notes = caveat, append(h.Summary.Notes, field.Name+" "+caveat)
	}
}

// Sample decodes a few rows of the block at an offset, to judge what they are. Damage just yields fewer.
func Sample(src *source.Source, codec Codec, schema *table.Field, offset int64) (*table.Vector, error) {
	const mostRows = 32
	v, fetch := new(table.Vector), Cached(src)
	v.Prepare(schema)
	reader := codec.NewReader(slices.Repeat([]bool{true}, len(schema.Children)))
	b, err := (&shared{Codec: codec, source: src}).scan(fetch, offset)
	if err == nil && b.Rows > 0 {
		if err = reader.Open(fetch, b); err == nil {
			err = reader.Read(v, min(b.Rows, mostRows))
		}
	}
	if source.Transient(err) {
		return v, err
	}
	return v, nil
}

// File is a file of blocks, or a view of one of its splits.
type File struct {
	*shared
	// Its rows are those of the splits from first up to end.
	first, end int
	// from, unless it is 0, is the block that its rows start at instead. last may be a block that was cut.
	from int64
	last *Block
}

type shared struct {
	Header
	source *source.Source
	root   *layout.Node
	// splitSize is a field so that tests can have many splits in a small file.
	splitSize int64

	mu      sync.Mutex
	splits  map[int]*split
	counted []int64 // the first row of each split, as far as counting has come
	// searched is the last search for a split's start, which also serves the splits that it passed over.
	searched struct{ from, found int64 }
}

// Open makes a file of a header.
func Open(src *source.Source, header Header) (*File, error) {
	f := &File{shared: &shared{Header: header, source: src, root: layout.NewRoot(src), splits: map[int]*split{}, counted: []int64{0}}}
	if header.Err != nil {
		f.Err = &layout.Fault{Path: "/header", Offset: header.End, Err: header.Err}
	}
	f.SetSplitSize(splitSize)
	if f.describeRoot(); header.Damage != nil {
		return f, f.checkFit()
	}
	return f, nil
}

// SetSplitSize changes the size of splits. It must be called before anything else.
func (f *File) SetSplitSize(size int64) {
	f.splitSize, f.end = size, int(max(f.source.Size()-1, 0)/size)+1
}

// Format implements table.File.
func (f *File) Format() *table.Format { return f.Header.Format }

// Root implements table.File.
func (f *File) Root() *layout.Node { return f.root }

// Schema implements table.File.
func (f *File) Schema() (*table.Field, error) { return f.Header.Schema, f.Err }

// NativeSchema implements table.File.
func (f *File) NativeSchema() (string, error) { return f.Native, f.Err }

func (f *shared) fault(offset int64, err error) error {
	if err == nil || source.Transient(err) {
		return err
	}
	n, _ := f.root.Descend(f.root.Span.Space, 8*offset, func(n *layout.Node) bool { return n.Kind == kindBlock })
	return &layout.Fault{Path: n.Path(), Offset: offset, Err: err}
}

// ErrCut is the error for a block that the file ends inside.
var ErrCut = table.Truncated.Errorf("the file ends inside this block: it was cut short, or is still being written")

// bounded makes a fetcher report a range past the end of the file as a cut.
func bounded(size int64, fetch Fetcher) Fetcher {
	return func(offset, length int64) ([]byte, error) {
		if length < 0 {
			return nil, fmt.Errorf("a length is %d", length)
		}
		if offset > size || length > size-offset {
			return nil, ErrCut
		}
		return fetch(offset, length)
	}
}

// Cached returns a fetcher that reads through the cache, for the tree.
func Cached(src *source.Source) Fetcher { return bounded(src.Size(), src.Bytes) }

// walker steps from block to block, bypassing the cache.
type walker struct {
	*shared
	window source.Window
	fetch  Fetcher
	ahead  int64
	next   int64
	last   *Block
}

func (f *shared) newWalker(offset int64) *walker {
	w := &walker{shared: f, window: source.Window{Source: f.source}, next: offset}
	// Reading ahead doubles while requests lie close together, and stops when they leap.
	last := offset
	w.fetch = bounded(f.source.Size(), func(offset, length int64) ([]byte, error) {
		if w.ahead = min(2*w.ahead+64, 256<<10); offset-last > 8<<10 {
			w.ahead = 64
		}
		last = offset + length
		return w.window.Bytes(offset, length, w.ahead)
	})
	return w
}

func (f *shared) scan(fetch Fetcher, offset int64) (Block, error) {
	b, err := f.Codec.Scan(fetch, offset)
	switch b.Offset = offset; {
	case err != nil:
	case b.Rows < 0 || b.Rows > maxRows:
		err = fmt.Errorf("the block claims %d rows, outside the limit of %d", b.Rows, maxRows)
	case b.End > f.source.Size() || b.End <= offset:
		err = ErrCut
	}
	return b, err
}

func (w *walker) step() (Block, error) {
	if w.last != nil && w.next == w.last.Offset {
		w.next = w.last.End
		return *w.last, nil
	}
	b, err := w.scan(w.fetch, w.next)
	if err != nil {
		return b, w.fault(w.next, err)
	}
	w.next = b.End
	return b, nil
}

// resync returns the start of the first block that a marker leads to, from an offset on. It is the
// file's size if there is none.
func (f *shared) resync(from int64) (int64, error) {
	if f.Marker == nil {
		return f.source.Size(), nil
	}
	// Some writers keep a copy of the marker in the header, so the search starts after it.
	found, err := f.source.Index(f.Marker, max(from-f.MarkerLead, f.End), f.source.Size())
	if found < 0 {
		return f.source.Size(), err
	}
	return max(found+f.MarkerLead, f.End), nil
}
