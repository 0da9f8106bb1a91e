package orc

import (
	"errors"

	"strata/decoders/encodings"
	"strata/internal/memory"
	"strata/internal/source"
)

// cursor decodes one stream from front to back, reusing its buffers from stripe to stripe.
type cursor struct {
	streamPlan
	stripe *stripe
	window source.Window
	stream extent
	// next is the offset of the next chunk, and latest that of the one before it.
	next, latest int64
	// unread is the decoded bytes that have not been used. It lies in buffer.
	unread, buffer []byte

	// pending is what is left of the last run, and lies in run.
	pending, run []int64
	// bitsLeft bits of the byte bitByte are still to be used.
	bitByte, bitsLeft int64
	scratch           []int64
	// trail is nil except when checking.
	trail *trail
}

func (c *cursor) open(s *stripe, shared source.Range, at extent, plan streamPlan) {
	c.streamPlan, c.stripe, c.stream, c.window.Source, c.window.Shared = plan, s, at, s.file.source, shared
	c.next, c.latest, c.unread, c.pending, c.bitsLeft, c.trail = at.offset, at.offset, nil, nil, 0, nil
}

// fail places an error at the chunk that was being used.
func (c *cursor) fail(err error) error {
	return c.stripe.file.fault(min(c.latest, max(c.stream.end()-1, c.stream.offset)), err)
}

// Tiny chunks are fetched this many bytes at a time.
const readAhead = 16 << 10

func (c *cursor) fetch(offset, length int64) ([]byte, error) {
	return c.window.Bytes(offset, length, min(readAhead, c.stream.end()-offset-length))
}

// more appends the next chunk to the unread bytes. It returns ErrShort at the end of the stream.
func (c *cursor) more() (err error) {
	if c.next >= c.stream.end() {
		return encodings.ErrShort
	}
	if len(c.unread) < len(c.buffer) {
		c.buffer = append(c.buffer[:0], c.unread...)
	}
	c.buffer, err = c.appendChunk(c.buffer)
	c.unread = c.buffer
	return err
}

// appendChunk appends the next chunk to a buffer that nothing else refers to.
func (c *cursor) appendChunk(dst []byte) ([]byte, error) {
	codec, before := c.stripe.file.script.compression, len(dst)
	ch, err := codec.chunkAt(c.fetch, c.next, c.stream.end())
	if c.latest, c.next = c.next, ch.body.end(); err != nil {
		return dst, err
	}
	dst, err = codec.appendChunk(dst, c.fetch, ch)
	if c.next >= c.stream.end() && c.stream.length <= 4*readAhead {
		c.window.Free() // thousands of columns may be open at once
	}
	if c.trail != nil {
		c.noteChunk(len(dst) - before)
	}
	return dst, err
}

// take returns the next n bytes, which stay valid until the next call.
func (c *cursor) take(n int) ([]byte, error) {
	for len(c.unread) < n {
		if err := c.more(); err != nil {
			return nil, c.fail(err)
		}
	}
	data := c.unread[:n]
	c.unread = c.unread[n:]
	return data, nil
}

// appendBytes appends the next n bytes, growing only as fast as the stream really yields them.
func (c *cursor) appendBytes(dst []byte, n int) ([]byte, error) {
	for {
		part := min(n, len(c.unread))
		if dst, c.unread, n = append(memory.Regrow(dst, part), c.unread[:part]...), c.unread[part:], n-part; n == 0 {
			return dst, nil
		}
		var err error
		if end := len(dst) + n; int64(n) < c.stripe.file.script.blockSize || c.next >= c.stream.end() {
			err = c.more()
		} else { // the whole chunk is wanted, so it skips the buffer, unless it is longer than it should be
			dst, err = c.appendChunk(dst)
			kept := min(len(dst), end)
			c.buffer = append(c.buffer[:0], dst[kept:]...)
			dst, c.unread, n = dst[:kept], c.buffer, end-kept
		}
		if err != nil {
			return dst, c.fail(err)
		}
	}
}

// varint returns the bytes of the next unbounded varint.
func (c *cursor) varint() ([]byte, error) {
	for {
		size, err := encodings.VarintEnd(c.unread)
		if err == nil {
			return c.take(size)
		}
		if errors.Is(err, encodings.ErrShort) {
			err = c.more()
		}
		if err != nil {
			return nil, c.fail(err)
		}
	}
}

// wholeRun scans a run, fetching chunks until all of it is there.
func (c *cursor) wholeRun(run *encodings.Run) error {
	for {
		err := run.Scan(c.scheme, c.unread)
		if err == nil {
			return nil
		} else if errors.Is(err, encodings.ErrShort) {
			err = c.more()
		}
		if err != nil {
			return c.fail(err)
		}
	}
}

// numbers fills dst from the runs.
func (c *cursor) numbers(dst []int64) error {
	var run encodings.Run
	n := copy(dst, c.pending)
	for dst, c.pending = dst[n:], c.pending[n:]; len(dst) > 0; {
		trail, offset := c.runTrail()
		count, used := encodings.NarrowRuns(c.scheme, dst, c.unread, c.signed, trail, offset)
		if dst, c.unread = dst[count:], c.unread[used:]; run.Scan(c.scheme, c.unread) != nil {
			if err := c.wholeRun(&run); err != nil {
				return err
			}
		}
		trail.Note(offset+int64(used), run.Count)
		into := dst
		if run.Count > len(dst) {
			c.run, into = encodings.Extend(c.run[:0], run.Count)
		}
		if err := run.Decode(into, c.unread, c.signed); err != nil {
			return c.fail(err)
		}
		if c.unread = c.unread[run.End:]; run.Count > len(dst) {
			c.pending = into[copy(dst, into):]
			break
		}
		dst = dst[run.Count:]
	}
	return nil
}

// some reads n numbers into the cursor's own memory.
func (c *cursor) some(n int) ([]int64, error) {
	c.scratch, _ = encodings.Extend(c.scratch[:0], n)
	return c.scratch, c.numbers(c.scratch)
}

// readBits fills dst with booleans, which start at each byte's highest bit.
func (c *cursor) readBits[T byte | int64](dst []T) error {
	drain := func() {
		for ; c.bitsLeft > 0 && len(dst) > 0; dst = dst[1:] {
			c.bitsLeft--
			dst[0] = T(c.bitByte >> c.bitsLeft & 1)
		}
	}
	drain()
	bytes, err := c.some((len(dst) + 7) / 8)
	if err != nil {
		return err
	}
	for _, b := range bytes {
		if len(dst) < 8 {
			c.bitByte, c.bitsLeft = b, 8
			drain()
			break
		}
		out := (*[8]T)(dst)
		out[0], out[1], out[2], out[3] = T(b>>7&1), T(b>>6&1), T(b>>5&1), T(b>>4&1)
		out[4], out[5], out[6], out[7] = T(b>>3&1), T(b>>2&1), T(b>>1&1), T(b&1)
		dst = dst[8:]
	}
	return nil
}

// seek moves to a position from the row index.
func (c *cursor) seek(p position) error {
	c.next, c.unread, c.pending, c.bitsLeft = c.stream.offset+p.chunk, nil, nil, 0
	_, err := c.take(int(min(p.inside, maxBlockSize)))
	for left := p.values; left > 0 && err == nil; left -= encodings.MaxRunLength {
		_, err = c.some(int(min(left, encodings.MaxRunLength)))
	}
	if err != nil || p.bits == 0 {
		return err
	}
	return c.readBits(make([]byte, p.bits))
}
