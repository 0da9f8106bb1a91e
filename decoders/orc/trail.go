package orc

import "strata/decoders/encodings"

// trail remembers where a cursor has met chunks and runs, to hold the row index's positions to.
type trail struct {
	// chunks has the decoded offset of each, by its offset in the stream.
	chunks map[int64]int64
	// runs has only the latest. No writer points further back than a few.
	runs encodings.RunTrail
	// decoded counts the bytes that chunks have yielded.
	decoded int64
}

func (c *cursor) noteChunk(size int) {
	c.trail.chunks[c.latest-c.stream.offset], c.trail.decoded = c.trail.decoded, c.trail.decoded+int64(size)
}

// runTrail returns where to note runs, if anywhere, and the decoded offset of the next.
func (c *cursor) runTrail() (*encodings.RunTrail, int64) {
	if c.trail == nil {
		return nil, 0
	}
	return &c.trail.runs, c.trail.decoded - int64(len(c.unread))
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
	runs, offset := c.runTrail()
	run := encodings.RunStart{Offset: offset, Items: runs.Items}
	for back := uint(1); run.Offset > start+p.inside && back <= min(runs.Count, uint(len(runs.Latest))); back++ {
		run = runs.Latest[(runs.Count-back)%uint(len(runs.Latest))]
	}
	return run.Offset == start+p.inside && 8*(run.Items+p.values)+p.bits == 8*(runs.Items-int64(len(c.pending)))-c.bitsLeft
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
