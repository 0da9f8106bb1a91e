package source

import (
	"context"
	"slices"
	"sync"
)

// Fetch fills dst from a distant file. It is called by many goroutines at once.
type Fetch func(ctx context.Context, dst []byte, offset int64) error

const (
	// RemoteBlock is the least that is fetched: a round trip takes as long as this much does to arrive.
	RemoteBlock = 256 << 10
	// Lead is how far a scan should ask ahead. It leaves room in the budget for what is being read.
	Lead = 24 << 20

	keptBlocks, requestBlocks, mostUnasked = 56 << 20 / RemoteBlock, 2 << 20 / RemoteBlock, 16
)

// Stretch is some bytes of a file.
type Stretch struct{ Offset, Length int64 }

// remote turns small reads into few requests. Its blocks are counted so that the last is whole, since
// that one arrives with the file's size.
type remote struct {
	*Source
	fetch Fetch
	ctx   context.Context
	// lack is how much the first block is short.
	lack int64
	// unasked limits the requests that no reader is waiting for.
	unasked chan struct{}

	mu     sync.Mutex
	blocks map[int64]*block
	// arrivals has the blocks' numbers, oldest first.
	arrivals []int64
}

type block struct {
	*request
	data []byte
	// run counts the reads that have led here, one block to the next. It is -1 where a scan said what it wants.
	run int
}

// request fetches neighbouring blocks. Whoever first needs it, or has room for it, sends it.
type request struct {
	send func() error
}

// NewRemote wraps a distant file, whose last RemoteBlock bytes have taken some requests to get.
func NewRemote(name string, size int64, tail []byte, requests int, fetch Fetch) *Source {
	s := New(name, nil, size)
	ctx, cancel := context.WithCancel(context.Background())
	r := &remote{Source: s, fetch: fetch, ctx: ctx, lack: -size & (RemoteBlock - 1), blocks: map[int64]*block{}, unasked: make(chan struct{}, mostUnasked)}
	s.remote, s.close = r, func() error { cancel(); return nil }
	if s.note(size-int64(len(tail)), len(tail), requests); size > 0 {
		r.blocks[r.number(size-1)] = &block{request: &request{func() error { return nil }}, data: tail}
	}
	return s
}

func (r *remote) number(offset int64) int64 { return (offset + r.lack) / RemoteBlock }

func (r *remote) start(number int64) int64 { return min(max(number*RemoteBlock-r.lack, 0), r.size) }

// want makes requests for those of some blocks that are missing. The numbers ascend.
func (r *remote) want(numbers []int64, run int) (made []*request) {
	numbers = slices.DeleteFunc(numbers, func(n int64) bool { return r.blocks[n] != nil || r.start(n) == r.size })
	for len(numbers) > 0 {
		first, count := numbers[0], int64(1)
		for count < min(int64(len(numbers)), requestBlocks) && numbers[count] == first+count {
			count++
		}
		q, offset := new(request), r.start(first)
		data := make([]byte, r.start(first+count)-offset)
		q.send = sync.OnceValue(func() error { return r.send(q, data, offset) })
		for _, n := range numbers[:count] {
			r.blocks[n], r.arrivals = &block{q, data[r.start(n)-offset : r.start(n+1)-offset], run}, append(r.arrivals, n)
		}
		made, numbers = append(made, q), numbers[count:]
	}
	return made
}

func (r *remote) send(q *request, data []byte, offset int64) error {
	err := r.fetch(r.ctx, data, offset)
	if err == nil {
		r.note(offset, len(data), 1)
		return nil
	}
	// A failure is not kept, so that the next read tries again.
	r.mu.Lock()
	defer r.mu.Unlock()
	for n := r.number(offset); r.start(n) < offset+int64(len(data)); n++ {
		if b := r.blocks[n]; b != nil && b.request == q {
			delete(r.blocks, n)
		}
	}
	return err
}

// launch sends requests in the background, in order, and makes room for them.
func (r *remote) launch(requests []*request) {
	for ; len(r.arrivals) > keptBlocks; r.arrivals = r.arrivals[1:] {
		delete(r.blocks, r.arrivals[0])
	}
	if requests == nil {
		return
	}
	go func() {
		for _, q := range requests {
			r.unasked <- struct{}{}
			go func() {
				_ = q.send() // whoever reads the blocks gets the error
				<-r.unasked
			}()
		}
	}()
}

func numbersFrom(first, last int64) (numbers []int64) {
	for n := first; n <= last; n++ {
		numbers = append(numbers, n)
	}
	return numbers
}

// claim returns the blocks of a range. Once reads have gone on from block to block, it also asks for more.
func (r *remote) claim(first, last int64) (blocks []*block) {
	const steady = 3
	r.mu.Lock()
	defer r.mu.Unlock()
	run := 0
	for _, before := range []*block{r.blocks[first-1], r.blocks[first]} {
		if before != nil {
			run = max(run, before.run)
		}
	}
	requests := r.want(numbersFrom(first, last), 0)
	for n := first; n <= last; n++ {
		blocks = append(blocks, r.blocks[n])
	}
	if end := blocks[len(blocks)-1]; end.run == 0 {
		end.run = run + 1
		// Several readers share the budget, and none asks again before half of what it asked for is used.
		if ahead := min(int64(1)<<min(end.run, 8), Lead/RemoteBlock/2); end.run > steady && r.blocks[last+ahead/2] == nil {
			requests = append(requests, r.want(numbersFrom(last+1, last+ahead), 0)...)
		}
	}
	r.launch(requests)
	return blocks
}

func (r *remote) fill(dst []byte, offset int64) error {
	for len(dst) > 0 {
		first := r.number(offset)
		for i, b := range r.claim(first, r.number(offset+min(int64(len(dst)), Lead)-1)) {
			if err := b.send(); err != nil {
				return &ReadError{Offset: offset, Err: err}
			}
			n := copy(dst, b.data[offset-r.start(first+int64(i)):])
			dst, offset = dst[n:], offset+int64(n)
		}
	}
	return nil
}

// Remote reports whether each read may take a round trip.
func (s *Source) Remote() bool { return s.remote != nil }

// Foresee says that some bytes will soon be read, so that a remote file can fetch them meanwhile.
func (s *Source) Foresee(stretches ...Stretch) {
	r := s.remote
	if r == nil {
		return
	}
	var numbers []int64
	for _, at := range stretches {
		if length := min(at.Length, Lead); length > 0 && s.Check(at.Offset, length) == nil && len(numbers) < 2*Lead/RemoteBlock {
			numbers = slices.Compact(append(numbers, numbersFrom(r.number(at.Offset), r.number(at.Offset+length-1))...))
		}
	}
	slices.Sort(numbers)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.launch(r.want(slices.Compact(numbers), -1))
}
