package orc

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"strata/decoders/protobuf"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

// The numbers in these parsers are the field numbers of idl.go.

type extent struct{ offset, length int64 }

func (e extent) end() int64 { return e.offset + e.length }

// postscript also says where the parts of its tail lie.
type postscript struct {
	compression
	self, footer, metadata, encryptedStats extent

	version       []int64
	writerVersion int64
	hasMagic      bool
}

const (
	defaultBlockSize = 256 << 10
	// A chunk header has 23 bits for the size of a chunk that is stored as it is.
	maxBlockSize = 1 << 26
	// maxMetadataSize bounds a footer or index once decompressed.
	maxMetadataSize = 1 << 30
)

var errNoPostscript = table.Truncated.Errorf("the file starts like ORC but does not end with a postscript: it was cut short, or is still being written")

// parsePostscript reads the postscript that ends tail, which ends at an offset of the file.
func parsePostscript(tail []byte, end int64) (s postscript, err error) {
	if len(tail) == 0 || int(tail[len(tail)-1]) >= len(tail) {
		return s, errNoPostscript
	}
	length := int(tail[len(tail)-1])
	s.self, s.blockSize = extent{end - 1 - int64(length), int64(length)}, defaultBlockSize
	var r protobuf.Reader
	for f := range r.Fields(tail[len(tail)-1-length : len(tail)-1]) {
		switch f.Number {
		case 1:
			s.footer.length = f.Int()
		case 2:
			s.codec = f.Int()
		case 3:
			s.blockSize = f.Int()
		case 4:
			s.version = r.Ints(s.version, f)
		case 5:
			s.metadata.length = f.Int()
		case 6:
			s.writerVersion = f.Int()
		case 7:
			s.encryptedStats.length = f.Int()
		case 8000:
			s.hasMagic = string(f.Bytes) == magic
		}
	}
	if r.Err != nil || s.footer.length == 0 {
		return s, errNoPostscript
	}
	s.footer.offset = s.self.offset - s.footer.length
	s.metadata.offset = s.footer.offset - s.metadata.length
	s.encryptedStats.offset = s.metadata.offset - s.encryptedStats.length
	return s, nil
}

// fits checks the postscript's claims against the room before it.
func (s *postscript) fits() error {
	for _, part := range []extent{s.footer, s.metadata, s.encryptedStats} {
		if part.length >= 0 && part.offset >= 0 && part.offset <= s.self.offset {
			continue
		}
		if !s.hasMagic {
			return errNoPostscript
		}
		return fmt.Errorf("the postscript claims a footer of %d bytes and statistics of %d, but only %d lie before it",
			s.footer.length, s.metadata.length, s.self.offset)
	}
	if s.codec != codecNone && (s.blockSize <= 0 || s.blockSize > maxBlockSize) {
		return fmt.Errorf("the compression block size is %d, outside the limit of 64 MiB", s.blockSize)
	}
	return nil
}

// isVersion2 says that the file is in the draft of the next format, where short decimals are plain runs.
func (s *postscript) isVersion2() bool { return slices.Equal(s.version, []int64{1, 9999}) }

type footer struct {
	// columns is indexed by column id, and leaves are those without children.
	columns, leaves []*column
	schema          *table.Field
	stripes         []stripeInfo
	rows            int64
	// declaredRows is -1 if the footer does not say.
	declaredRows int64
	stride       int64
	// statistics has each column's, still encoded.
	statistics [][]byte
	properties []table.Property

	writer   int64
	software string
	calendar int64
	// encrypted has the ids of the columns that are encrypted, with all below them.
	encrypted []int64
	// transactional says that the rows are Hive's ACID events.
	transactional bool
	// rebuilt says that the stripes were searched for. Without a sibling there are then no columns.
	rebuilt bool
}

const writerJava, writerCpp, writerCuDF, calendarHybrid = 0, 1, 5, 1

type stripeInfo struct {
	index, data, footer extent
	rows                layout.Rows
}

func (s *stripeInfo) whole() extent { return extent{s.index.offset, s.footer.end() - s.index.offset} }

func (f *file) footer() (*footer, error) {
	return f.lazyFooter.Get(func() (*footer, error) {
		if f.scriptErr != nil {
			return nil, f.scriptErr
		}
		data, err := f.script.readWhole(f.source, f.script.footer)
		var ft *footer
		if err == nil {
			ft, err = parseFooter(data)
		}
		if err == nil {
			return ft, f.checkJoined(ft)
		}
		if !source.Transient(err) {
			return nil, &layout.Fault{Path: "/footer", Offset: f.script.footer.offset, Err: err}
		}
		return ft, err
	})
}

func parseFooter(data []byte) (*footer, error) {
	ft := &footer{declaredRows: -1}
	var r protobuf.Reader
	for f := range r.Fields(data) {
		switch f.Number {
		case 3:
			stripe := parseStripeInfo(&r, f.Bytes)
			if stripe.rows.First = ft.rows; stripe.rows.Count < 0 || stripe.rows.Count > math.MaxInt64-ft.rows {
				return nil, fmt.Errorf("stripe %d has no usable row count", len(ft.stripes))
			}
			ft.stripes, ft.rows = append(ft.stripes, stripe), ft.rows+stripe.rows.Count
		case 4:
			ft.columns = append(ft.columns, parseType(&r, f.Bytes, len(ft.columns)))
		case 5:
			ft.properties = append(ft.properties, parseProperty(&r, f.Bytes))
		case 6:
			ft.declaredRows = f.Int()
		case 7:
			ft.statistics = append(ft.statistics, f.Bytes)
		case 8:
			ft.stride = f.Int()
		case 9:
			ft.writer = f.Int()
		case 10:
			for variant := range r.Fields(f.Bytes) {
				if variant.Number == 3 {
					ft.encrypted = append(ft.encrypted, r.Find(variant.Bytes, 1).Int())
				}
			}
		case 11:
			ft.calendar = f.Int()
		case 12:
			ft.software = string(f.Bytes)
		}
	}
	if r.Err != nil {
		return nil, r.Err
	}
	return ft, ft.buildSchema()
}

func parseStripeInfo(r *protobuf.Reader, data []byte) (s stripeInfo) {
	// Capped, so that their sums cannot overflow. They are checked against the file before use.
	bounded := func(f protobuf.Field) int64 { return int64(min(f.Uint, 1<<56)) }
	for f := range r.Fields(data) {
		switch f.Number {
		case 1:
			s.index.offset = bounded(f)
		case 2:
			s.index.length = bounded(f)
		case 3:
			s.data.length = bounded(f)
		case 4:
			s.footer.length = bounded(f)
		case 5:
			s.rows.Count = f.Int()
		}
	}
	s.data.offset = s.index.end()
	s.footer.offset = s.data.end()
	return s
}

func parseProperty(r *protobuf.Reader, data []byte) table.Property {
	return table.NewProperty(string(r.Find(data, 1).Bytes), string(r.Find(data, 2).Bytes))
}

// stripeStatistics returns each stripe's StripeStatistics, still encoded. Old files have none.
func (f *file) stripeStatistics() ([][]byte, error) {
	return f.lazyStripeStats.Get(func() ([][]byte, error) {
		data, err := f.script.readWhole(f.source, f.script.metadata)
		var r protobuf.Reader
		stripes := r.All(data, 1)
		return stripes, f.fault(f.script.metadata.offset, cmp.Or(err, r.Err))
	})
}

// statisticsOf returns the encoded statistics of each of a stripe's columns.
func (f *file) statisticsOf(s *stripe) ([][]byte, error) {
	return s.lazyStatistics.Get(func() ([][]byte, error) {
		all, err := f.stripeStatistics()
		if s.number >= len(all) {
			return nil, err
		}
		return new(protobuf.Reader).All(all[s.number], 1), err
	})
}
