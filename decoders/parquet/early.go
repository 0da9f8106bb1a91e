package parquet

import (
	"runtime"

	"strata/internal/source"
	"strata/internal/table"
)

// earlyPages decompresses a chunk's next pages on other cores. Where one column is much of the work,
// as the text of documents is, those would have nothing else to do.
type earlyPages struct {
	wanted bool
	// inTurn counts the pages read one after another. A glance at a few rows reads none early.
	inTurn  int
	headers source.Window
	// queue is in order, and next is the offset after it. The reader is still using current's buffers.
	queue   []*earlyPage
	next    int64
	current *earlyPage
	spare   []*earlyPage
}

type earlyPage struct {
	pageBuffers
	offset          int64
	stored, payload []byte
	done            chan error
}

// heavyChunks is the decoded sizes from which a row group's chunks keep other workers waiting. If they are 0, none does.
type heavyChunks struct{ flat, repeated int64 }

// heavyAlone takes the size of all that is read, where each chunk is a task of its own.
func heavyAlone(decoded int64) heavyChunks { return heavyChunks{decoded / 3 * 2, decoded / 3 * 2} }

// In a wave a smaller share is heavy, if it is flat: each page serves several jobs, and the one that decompresses it falls behind.
func heavyInWave(decoded int64) heavyChunks {
	return heavyChunks{decoded / 8, heavyAlone(decoded).repeated}
}

func (h heavyChunks) include(c *chunk) bool {
	least := h.flat
	if c.leaf.rep > 0 {
		least = h.repeated
	}
	return least > 0 && c.encoded > max(least, 4<<20) && runtime.GOMAXPROCS(0) > 1
}

// forget leaves pages under way to finish unseen.
func (e *earlyPages) forget() { e.inTurn, e.queue = 0, nil }

// body returns the open page's stored bytes and their payload.
func (r *leafReader) body() (stored, payload []byte, err error) {
	e, h := &r.early, &r.page.header
	if e.current != nil {
		e.spare, e.current = append(e.spare, e.current), nil
	}
	if len(e.queue) > 0 && e.queue[0].offset == h.offset {
		e.current, e.queue = e.queue[0], e.queue[1:]
	} else {
		e.queue, e.next = nil, h.end()
	}
	const glance = 2
	if e.inTurn++; e.wanted && e.inTurn > glance && r.seal == nil && r.codec != codecNone {
		r.startEarlyPages()
	}
	if e.current != nil {
		err = <-e.current.done
		return e.current.stored, e.current.payload, err
	}
	return r.decodedBody(r.fetch, h, &r.scratch)
}

func (c *chunk) decodedBody(fetch fetcher, h *pageHeader, scratch *[]byte) (stored, payload []byte, err error) {
	if stored, err = storedBody(fetch, h); err == nil {
		payload, err = c.payload(h, stored, scratch)
	}
	return stored, payload, err
}

func (r *leafReader) startEarlyPages() {
	const mostPages, leastPage, usualPage, largestPage = 4, 64 << 10, 2 << 20, 16 << 20
	e := &r.early
	for e.headers.Source = r.file.source; len(e.queue) < min(runtime.GOMAXPROCS(0), mostPages) && e.next < r.limit(); {
		h, err := r.pageHeader(exactly(&e.headers), e.next)
		if err != nil || !h.holdsData() || h.decoded < leastPage || max(h.decoded, h.stored) > largestPage || h.decoded > usualPage && len(e.queue) == runtime.GOMAXPROCS(0)-1 {
			return // the reader will see to it
		}
		page, c := &earlyPage{done: make(chan error, 1)}, r.chunk
		if last := len(e.spare) - 1; last >= 0 {
			page, e.spare = e.spare[last], e.spare[:last]
		}
		page.window.Reset(c.file.source)
		page.offset, e.next, e.queue = h.offset, h.end(), append(e.queue, page)
		go func() {
			page.done <- table.Guard(func() (err error) {
				page.stored, page.payload, err = c.decodedBody(exactly(&page.window), &h, &page.scratch)
				return err
			})
		}()
	}
}

func exactly(w *source.Window) fetcher {
	return func(offset, length int64) ([]byte, error) { return w.Bytes(offset, length, 0) }
}
