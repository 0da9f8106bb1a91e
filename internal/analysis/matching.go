package analysis

import (
	"bytes"
	"slices"
	"sort"
	"sync/atomic"

	"strata/decoders/encodings"
	"strata/internal/predicate"
	"strata/internal/table"
)

// matching turns the jobs of a read into jobs of just its matches.
type matching struct {
	*predicate.Predicate
	request table.Request
	batches table.Batches
	// columns has each requested field's place among those that are read. A tested one is read just once.
	columns []int
	// end is the match after the last that is wanted.
	end int64
	// before brings the next job the number of matches before it, which it needs to apply a limit.
	before chan int64
	ended  atomic.Bool
}

// sifter is what a goroutine keeps between its jobs.
type sifter struct {
	table.Batch
	matcher *predicate.Matcher
	// finds, unless nil, has the matches already, and the batch lacks the tested fields. found is the one for its rows.
	finds []find
	found find
	// whole has a verdict for each row, and mask is its part from the row Batch.First + from.
	whole, mask []byte
	from        int
	scratch     []byte
}

func (m *matching) Next() (table.Job, error) {
	if m.ended.Load() {
		return nil, nil
	}
	job, err := m.batches.Next()
	if err != nil {
		// It does not matter if the jobs under way reach the limit.
		m.ended.Store(true)
		job = func(*table.Batch) error { return err }
	} else if job == nil {
		return nil, nil
	}
	var finds []find
	if sifted, is := m.batches.(*sifting); is {
		finds = sifted.finds
	}
	before, after := m.before, make(chan int64, 1)
	m.before = after
	return func(batch *table.Batch) error {
		s, reused := batch.Scratch.(*sifter)
		if !reused || (s.finds == nil) != (finds == nil) { // a vector may be a view, and so serves only one field
			s = &sifter{matcher: m.Root.NewMatcher()}
			batch.Scratch, s.Narrow = s, s.narrow
		}
		s.finds = finds
		err := table.Guard(func() error { return s.run(job) })
		first := <-before
		reached := first + int64(bytes.Count(s.mask, []byte{1}))
		if after <- reached; reached >= m.end {
			m.ended.Store(true)
		}
		if err != nil && first < m.end {
			return final(err)
		}
		m.fill(batch, s, first)
		return nil
	}, nil
}

// match gives each of the batch's rows its verdict.
func (s *sifter) match() []byte {
	if s.finds == nil {
		return s.matcher.Match(s.Children, s.Len)
	}
	s.found = s.finds[sort.Search(len(s.finds), func(i int) bool { return s.finds[i].span().End() > s.First })]
	s.scratch, _ = encodings.Extend(s.scratch[:0], s.Len)
	clear(s.scratch)
	from, _ := slices.BinarySearch(s.found.rows, s.First)
	to, _ := slices.BinarySearch(s.found.rows, s.First+int64(s.Len))
	for _, row := range s.found.rows[from:to] {
		s.scratch[row-s.First] = 1
	}
	return s.scratch
}

func (s *sifter) narrow() (from int, mask []byte) {
	s.whole, s.from = s.match(), 0
	if first := bytes.IndexByte(s.whole, 1); first >= 0 {
		s.mask, s.from = s.whole[first:bytes.LastIndexByte(s.whole, 1)+1], first
	}
	return s.from, s.mask
}

func (s *sifter) run(job table.Job) error {
	s.mask, s.from = nil, -1
	if err := job(&s.Batch); err != nil {
		s.mask = nil
		return err
	}
	if s.from < 0 {
		s.whole = s.match()
		s.mask, s.from = s.whole, 0
	}
	return nil
}

// fill makes a batch of the matches that are wanted. The sifter's first is the match of a number.
func (m *matching) fill(batch *table.Batch, s *sifter, match int64) {
	batch.First, batch.Numbers = max(match, m.request.First), batch.Numbers[:0]
	for row, keep := range s.mask {
		if keep == 0 {
			continue
		}
		if match++; match <= m.request.First || match > m.end {
			s.mask[row] = 0
		} else {
			batch.Numbers = append(batch.Numbers, s.First+int64(s.from+row))
		}
	}
	if batch.Len = len(batch.Numbers); batch.Len == 0 {
		for i, field := range m.request.Fields {
			batch.Child(i).Prepare(field)
		}
		return
	}
	tested, wanted, others := s.parts(len(m.Fields), batch.Numbers)
	for i, field := range m.request.Fields {
		if at := m.columns[i]; at < len(tested) {
			batch.Child(i).Pick(field, tested[at], wanted)
		} else {
			batch.Child(i).Pick(field, others[at-len(tested)], s.mask)
		}
	}
}

// parts returns the vectors of the tested fields, which of their slots are some consecutive matches, and the other vectors.
func (s *sifter) parts(leading int, matches []int64) (tested []*table.Vector, wanted []byte, others []*table.Vector) {
	if s.finds == nil {
		return s.Children[:leading], s.whole, s.Children[leading:]
	}
	wanted = make([]byte, len(s.found.rows))
	first, _ := slices.BinarySearch(s.found.rows, matches[0])
	encodings.Fill(wanted[first:first+len(matches)], 1)
	return s.found.values.Children, wanted, s.Children
}
