package textfile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sort"
	"sync"

	"golang.org/x/sync/errgroup"

	"strata/decoders/stream"
	"strata/internal/source"
	"strata/internal/table"
	"strata/internal/text"
	"strata/layout"
)

// A chunk ends with the first row that reaches chunkSize, so it is the same wherever a scan started.
const chunkSize, longestRow = 256 << 10, 128 << 20

// mark is the start of a row.
type mark struct {
	offset, row int64
	// line counts from 1, and starts at lineStart.
	line, lineStart int64
	// stored is about how far into the file it lies.
	stored int64
}

// after is the mark that follows some text.
func (m mark) after(data []byte, rows int) mark {
	end := []byte("\n")
	if bytes.IndexByte(data, '\n') < 0 {
		end = []byte("\r")
	}
	if lines := bytes.Count(data, end); lines > 0 {
		m.line, m.lineStart = m.line+int64(lines), m.offset+int64(bytes.LastIndexByte(data, end[0]))+1
	}
	m.offset, m.row = m.offset+int64(len(data)), m.row+int64(rows)
	return m
}

// chunk is consecutive rows. ends has the position after each.
type chunk struct {
	mark
	data []byte
	ends []int32
}

func (c *chunk) start(row int) int {
	if row == 0 {
		return 0
	}
	return int(c.ends[row-1])
}

// scanner cuts the text into chunks, from a mark on.
type scanner struct {
	*file
	at     mark
	reader io.Reader
	// ahead is text that has been read past the mark, and stop is what ended the reading.
	ahead []byte
	stop  error
}

func (f *file) scanFrom(m mark, glance bool) *scanner {
	return &scanner{file: f, at: m, reader: f.content.Reader(m.offset, glance)}
}

// next fills a chunk. The last one comes with io.EOF, or with the damage that follows its rows.
func (s *scanner) next(c *chunk) (err error) {
	c.mark, c.ends = s.at, c.ends[:0]
	c.data = append(c.data[:0], s.ahead...)
	data, at := c.data, 0
	last, knownEnd := s.index.furthest()
	for err == nil && at < chunkSize {
		if knownEnd != nil && s.at.offset+int64(at) == last.offset {
			break // damage can take long to find, and once is enough
		}
		var length int
		if length, err = s.cutRow(data[at:], s.at.row == 0 && at == 0, errors.Is(s.stop, io.EOF)); err == nil {
			at += length
			c.ends = append(c.ends, int32(at))
		} else if errors.Is(err, errMore) {
			data, err = s.readMore(data, at)
		}
	}
	if source.Transient(err) {
		return err
	}
	if err == nil && at < chunkSize {
		err = knownEnd
	} else if err != nil && !errors.Is(err, io.EOF) {
		fault := s.fault(s.at, data, at, err, layout.KindError)
		if stopped, _ := errors.AsType[*slip](err); stopped != nil && errors.Is(stopped.err, s.stop) {
			fault.Offset = s.content.Stored(s.at.offset) // where decoding came to a stop
		}
		err = fault
	}
	c.data, s.ahead, s.at = data[:at], append(s.ahead[:0], data[at:]...), s.at.after(data[:at], len(c.ends))
	s.at.stored = s.content.Stored(s.at.offset)
	return err
}

// cutRow takes a line for a row only if there are enough after it for the footer.
func (f *file) cutRow(data []byte, first, atEnd bool) (int, error) {
	length, err := f.syntax.cut(data, first, atEnd)
	for at, left := length, f.footerLines; err == nil && left > 0; left-- {
		more, later := f.syntax.cut(data[at:], false, atEnd)
		if errors.Is(later, errMore) || errors.Is(later, io.EOF) {
			return 0, later
		}
		at += more
	}
	return length, err
}

func (s *scanner) readMore(data []byte, rowStart int) ([]byte, error) {
	const spare = 4 << 10
	switch pending := len(data) - rowStart; {
	case s.stop != nil:
		return data, &slip{pending, s.stop}
	case pending >= longestRow:
		return data, errors.New("this row passes the limit of 128 MiB; is a quote or a bracket left open?")
	default:
		if data, s.stop = stream.ReadMore(s.reader, data, min(max(chunkSize+spare-len(data), pending, spare), longestRow-pending)); source.Transient(s.stop) {
			return data, s.stop
		}
		return data, nil
	}
}

// fault places an error about the row at a position of the text that follows a mark.
func (f *file) fault(m mark, data []byte, at int, err error, node string) *layout.Fault {
	if s, isSlip := errors.AsType[*slip](err); isSlip {
		at = min(at+s.at, len(data))
	}
	m = m.after(data[:at], 0)
	fault, place := &layout.Fault{Offset: m.offset}, fmt.Sprintf("line %s, column %s", text.Number(m.line), text.Number(m.offset-m.lineStart+1))
	if len(f.layers) > 0 {
		fault.Offset, place = 0, place+", byte "+text.Number(m.offset)+" of the decoded text"
	}
	if fault.Err = fmt.Errorf("%s: %w", place, err); node != "" {
		fault.Path = f.rowsPath() + "/" + node
	}
	return fault
}

// index remembers where each chunk starts, as far as the text has been scanned.
type index struct {
	scanning sync.Mutex
	scanner  *scanner

	mu    sync.Mutex
	marks []mark
	// end is what follows the last mark, once that is known: io.EOF, or damage.
	end error
}

func (x *index) state() ([]mark, error) {
	x.mu.Lock()
	defer x.mu.Unlock()
	return x.marks, x.end
}

func (x *index) furthest() (mark, error) {
	marks, end := x.state()
	return marks[len(marks)-1], end
}

// reach scans until some mark is beyond, or to the end. It returns the marks up to that one.
func (f *file) reach(ctx context.Context, beyond func(m mark, number int) bool) ([]mark, error) {
	for {
		marks, end := f.index.state()
		if last := len(marks) - 1; end != nil || beyond(marks[last], last) {
			return marks[:sort.Search(last, func(i int) bool { return beyond(marks[i], i) })+1], nil
		}
		if err := errors.Join(ctx.Err(), f.extend(len(marks))); err != nil {
			return nil, err
		}
	}
}

// extend scans some more chunks, unless another goroutine has got past a number of marks meanwhile.
// The further it has come the more it takes at once, and other cores survey them as it goes.
func (f *file) extend(known int) error {
	const mostAtOnce = 16
	x := &f.index
	x.scanning.Lock()
	defer x.scanning.Unlock()
	marks, end := x.state()
	if len(marks) > known || end != nil {
		return nil
	}
	if x.scanner == nil {
		x.scanner = f.scanFrom(marks[known-1], false)
	}
	var surveys errgroup.Group
	var found []mark
	seen := make([]columnSet, min(known/(sampleChunks+1)+1, mostAtOnce))
	for i := 0; i < len(seen) && end == nil; i++ {
		c := chunks.Get().(*chunk)
		if end = x.scanner.next(c); len(c.ends) > 0 {
			found = append(found, x.scanner.at)
		}
		surveys.Go(func() error {
			defer chunks.Put(c)
			return table.Guard(func() error { f.survey(c, &seen[i]); return nil })
		})
	}
	if err := surveys.Wait(); err != nil || source.Transient(end) {
		x.scanner = nil
		return cmp.Or(err, end)
	}
	for i := range seen {
		f.columns.join(&seen[i])
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if x.end, x.marks = end, append(x.marks, found...); end != nil {
		x.scanner = nil
	}
	return nil
}

func (f *file) survey(c *chunk, seen *columnSet) {
	for row := 0; row < len(c.ends) && !f.columns.fixed; row++ {
		f.syntax.survey(c.data[c.start(row):c.ends[row]], seen)
	}
}

// chunkWith returns the marks around the first chunk whose end is beyond. They are equal if there is none.
func (f *file) chunkWith(ctx context.Context, beyond func(mark) bool) (start, end mark, err error) {
	marks, err := f.reach(ctx, func(m mark, number int) bool { return number > 0 && beyond(m) })
	if err != nil {
		return start, end, err
	}
	if end = marks[len(marks)-1]; len(marks) == 1 || !beyond(end) {
		return end, end, nil
	}
	return marks[len(marks)-2], end, nil
}

// Count implements table.Uncounted.
func (f *file) Count(ctx context.Context, report func(rows, bytes int64)) (*table.Summary, error) {
	if f.unclear != nil {
		return nil, f.unclear
	}
	if _, err := f.reach(ctx, func(m mark, _ int) bool { report(m.row, m.stored); return false }); err != nil {
		return nil, err
	}
	s, err := f.Summary()
	if last, end := f.index.furthest(); err == nil && !errors.Is(end, io.EOF) {
		s.Rows, err = last.row, end
	}
	return s, err
}

// Split implements table.Uncounted. Text has no markers, so it counts the rows up to the offset after all.
func (f *file) Split(ctx context.Context, offset int64) (*table.Split, error) {
	if f.unclear != nil {
		return nil, f.unclear
	}
	toEnd := offset >= f.source.Size()-1
	start, end, err := f.chunkWith(ctx, func(m mark) bool { return m.stored > offset && !toEnd })
	if marks, _ := f.index.state(); start == end && len(marks) > 1 {
		start, end.stored = marks[len(marks)-2], f.source.Size()
	}
	if err != nil {
		return nil, err
	}
	return &table.Split{
		File: part{f, start.row, end.row - start.row}, Start: start.stored, End: max(end.stored, start.stored+1), Rows: end.row - start.row,
		FirstRow: func() int64 { return start.row },
	}, nil
}

// part is some of a file's rows.
type part struct {
	*file
	first, count int64
}

func (p part) Read(request table.Request) (table.Batches, error) {
	if left := max(p.count-request.First, 0); request.Count < 0 || request.Count > left {
		request.Count = left
	}
	request.First += p.first
	return p.file.Read(request)
}

func (p part) Locate(row int64, path []table.Part, limit int) ([]layout.Step, bool, error) {
	return p.file.Locate(p.first+row, path, limit)
}
