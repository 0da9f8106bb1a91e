package orc

import (
	"cmp"
	"slices"
)

// trail remembers where a cursor has met chunks and runs, to hold the row index's positions to.
type trail struct {
	// chunks has the decoded offset of each, by its offset in the stream.
	chunks map[int64]int64
	runs   []runStart
	// decoded counts the bytes that chunks have yielded, and items the numbers that runs have.
	decoded, items int64
}

type runStart struct{ offset, items int64 }

func (c *cursor) noteChunk(size int) {
	c.trail.chunks[c.latest-c.stream.offset], c.trail.decoded = c.trail.decoded, c.trail.decoded+int64(size)
}

func (c *cursor) noteRun(count int) {
	// No writer points further back than a few runs.
	const kept = 1024
	t := c.trail
	if len(t.runs) == 2*kept {
		t.runs = slices.Delete(t.runs, 0, kept)
	}
	t.runs, t.items = append(t.runs, runStart{t.decoded - int64(len(c.unread)), t.items}), t.items+int64(count)
}

// isAt reports whether seeking to a position would lead to where the cursor is.
func (c *cursor) isAt(p position) bool {
	t := c.trail
	start, known := t.chunks[p.chunk]
	switch {
	case c.stripe.file.script.codec == codecNone:
		start = p.chunk
	case !known && p.chunk == c.next-c.stream.offset:
		start = t.decoded
	case !known:
		return false
	}
	here := runStart{t.decoded - int64(len(c.unread)), t.items}
	run := here
	if at, found := slices.BinarySearchFunc(t.runs, start+p.inside, func(r runStart, offset int64) int { return cmp.Compare(r.offset, offset) }); found {
		run = t.runs[at]
	}
	return run.offset == start+p.inside && 8*(run.items+p.values)+p.bits == 8*(here.items-int64(len(c.pending)))-c.bitsLeft
}

// spent reports whether the cursor has come to the end of its stream.
func (c *cursor) spent() (bool, error) {
	for len(c.unread) == 0 && c.next < c.stream.end() {
		if err := c.more(); err != nil {
			return false, c.fail(err)
		}
	}
	return len(c.unread) == 0 && len(c.pending) == 0, nil
}
