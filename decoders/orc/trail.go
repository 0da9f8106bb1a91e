package orc

// trail remembers where a cursor has met chunks and runs, to hold the row index's positions to.
type trail struct {
	// chunks has the decoded offset of each, by its offset in the stream.
	chunks map[int64]int64
	// runs has the latest, as a ring. No writer points further back than a few.
	runs  [256]runStart
	count uint
	// decoded counts the bytes that chunks have yielded, and items the numbers that runs have.
	decoded, items int64
}

type runStart struct{ offset, items int64 }

func (c *cursor) noteChunk(size int) {
	c.trail.chunks[c.latest-c.stream.offset], c.trail.decoded = c.trail.decoded, c.trail.decoded+int64(size)
}

func (c *cursor) noteRun(count int) {
	t := c.trail
	t.runs[t.count%uint(len(t.runs))] = runStart{t.decoded - int64(len(c.unread)), t.items}
	t.count, t.items = t.count+1, t.items+int64(count)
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
	for back := uint(1); run.offset > start+p.inside && back <= min(t.count, uint(len(t.runs))); back++ {
		run = t.runs[(t.count-back)%uint(len(t.runs))]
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
