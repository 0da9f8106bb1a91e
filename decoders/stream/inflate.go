package stream

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash"
	"hash/adler32"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/flate"
)

// framing is what gzip or zlib puts around deflate. Reading it here, rather than through those
// libraries, gives the members' positions and lets decoding resume in the middle of one.
type framing struct {
	skipHeader func(*input) error
	newSum     func() hash.Hash32
	// closing is what must follow a member of some checksum and size.
	closing func(sum uint32, size int64) []byte
}

var errHeader = errors.New("a header is not where one should be")

var gzipFraming = framing{skipGzipHeader, crc32.NewIEEE, func(sum uint32, size int64) []byte {
	return binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(nil, sum), uint32(size))
}}

var zlibFraming = framing{skipZlibHeader, adler32.New, func(sum uint32, _ int64) []byte { return binary.BigEndian.AppendUint32(nil, sum) }}

// take reads bytes that must be there.
func (in *input) take(dst []byte, n int) ([]byte, error) {
	data, err := ReadMore(in, dst[:0], n)
	if len(data) == n {
		return data, nil
	}
	return make([]byte, min(n, 64)), mustGoOn(err)
}

func mustGoOn(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func skipZlibHeader(in *input) error {
	const deflate, presetDictionary = 8, 0x20
	h, err := in.take(nil, 2)
	if err == nil && (h[0]&0x8f != deflate || h[1]&presetDictionary != 0 || binary.BigEndian.Uint16(h)%31 != 0) {
		return errHeader
	}
	return err
}

func skipGzipHeader(in *input) error {
	const magic = "\x1f\x8b\x08"
	const hasCRC, hasExtra, hasName, hasComment = 2, 4, 8, 16
	if start, _ := in.Peek(len(magic)); string(start) != magic[:len(start)] {
		return errors.New("what follows the last member is not gzip")
	}
	h, err := in.take(nil, 10)
	if err == nil && h[3]&hasExtra != 0 {
		var size []byte
		if size, err = in.take(nil, 2); err == nil {
			_, err = in.Discard(int(binary.LittleEndian.Uint16(size)))
		}
	}
	for _, flag := range []byte{hasName, hasComment} {
		if err == nil && h[3]&flag != 0 {
			_, err = in.ReadSlice(0)
		}
	}
	if err == nil && h[3]&hasCRC != 0 {
		_, err = in.Discard(2)
	}
	return mustGoOn(err)
}

// inflateState is what it takes to go on from the end of a deflate block.
type inflateState struct {
	member
	// firstPlain is the offset of the member's first plain byte.
	firstPlain int64
	sum        hash.Hash32
	point      flate.InflateCheckpoint
}

type inflater struct {
	framing
	inflateState
	in      *input
	decoder io.Reader
	plain   int64
	// pending is a checkpoint that lacks its checksum, as the bytes before it have not all been handed out.
	pending *flate.InflateCheckpoint
}

func openInflate(f framing) func(*input, checkpoint) (io.Reader, error) {
	return func(in *input, from checkpoint) (_ io.Reader, err error) {
		r := &inflater{framing: f, in: in, plain: from.plain}
		if state, inMember := from.state.(inflateState); inMember {
			r.inflateState, r.decoder = state, flate.NewReaderOpts(in.Reader, flate.WithResumeFrom(state.point), flate.WithEobCallback(r.blockEnded))
			r.sum, err = cloneSum(state.sum)
		}
		return r, err
	}
}

func cloneSum(sum hash.Hash32) (hash.Hash32, error) {
	clone, err := sum.(hash.Cloner).Clone()
	if err != nil {
		return nil, err
	}
	return clone.(hash.Hash32), nil
}

func (r *inflater) blockEnded(point flate.InflateCheckpoint) {
	if r.pending == nil && !point.Final && r.in.layer.wantsCheckpoint(r.firstPlain+point.UncompressedOffset) {
		point.Window = bytes.Clone(point.Window)
		r.pending = &point
	}
}

func (r *inflater) Read(dst []byte) (n int, err error) {
	if r.decoder == nil {
		if err := r.startMember(); err != nil {
			return 0, err
		}
	}
	n, err = r.decoder.Read(dst)
	if sumErr := r.add(dst[:n]); errors.Is(err, io.EOF) {
		return n, errors.Join(sumErr, r.endMember())
	} else if sumErr != nil {
		return n, sumErr
	}
	return n, err
}

func (r *inflater) startMember() error {
	// Tapes and some tools pad a file with zeros.
	r.member = member{start: r.in.offset()}
	for next, _ := r.in.Peek(1); r.start > 0 && len(next) == 1 && next[0] == 0; next, _ = r.in.Peek(1) {
		_, _ = r.in.Discard(1) // it is buffered
	}
	if r.in.ended() {
		return io.EOF
	}
	r.in.layer.keep(checkpoint{stored: r.start, plain: r.plain})
	if err := r.skipHeader(r.in); err != nil {
		return err
	}
	r.body, r.firstPlain, r.sum, r.pending = r.in.offset(), r.plain, r.newSum(), nil
	r.decoder = flate.NewReaderOpts(r.in.Reader, flate.WithEobCallback(r.blockEnded))
	return nil
}

func (r *inflater) add(data []byte) (err error) {
	if p := r.pending; p != nil && r.firstPlain+p.UncompressedOffset <= r.plain+int64(len(data)) {
		before := r.firstPlain + p.UncompressedOffset - r.plain
		r.sum.Write(data[:before])
		data, r.plain, r.pending = data[before:], r.plain+before, nil
		state := r.inflateState
		state.point = *p
		if state.sum, err = cloneSum(r.sum); err == nil {
			r.in.layer.keep(checkpoint{r.body + p.CompressedOffset, r.plain, state})
		}
	}
	r.sum.Write(data)
	r.plain += int64(len(data))
	return err
}

func (r *inflater) endMember() error {
	r.decoder, r.trailer = nil, r.in.offset()
	want := r.closing(r.sum.Sum32(), r.plain-r.firstPlain)
	got, err := r.in.take(nil, len(want))
	if err == nil && !bytes.Equal(got, want) {
		return errChecksum
	} else if err == nil {
		r.end = r.in.offset()
		r.in.layer.found(r.member)
	}
	return err
}

var errChecksum = errors.New("its checksum does not match")
