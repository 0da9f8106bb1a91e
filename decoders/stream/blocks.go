package stream

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/adler32"
	"hash/crc32"
	"io"

	"strata/decoders/codecs"
	"strata/layout"
)

// largestBlock is far above Hadoop's 256 KiB, and is lzop's own limit.
const largestBlock = 64 << 20

// blockReader reads a stream of blocks that each decode on their own.
type blockReader struct {
	in *input
	// next reads a member's header and body.
	next          func(*member) error
	stored, plain []byte
	unread        []byte
	at            int64
}

func (r *blockReader) Read(dst []byte) (int, error) {
	for len(r.unread) == 0 {
		m := member{start: r.in.offset()}
		if err := r.next(&m); err != nil {
			return 0, err
		}
		m.trailer, m.end, r.at = r.in.offset(), r.in.offset(), r.at+int64(len(r.unread))
		r.in.layer.found(m)
	}
	n := copy(dst, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

func (r *blockReader) word() (uint32, error) {
	data, err := r.in.take(nil, 4)
	return binary.BigEndian.Uint32(data), err
}

func (r *blockReader) size() (int, error) {
	n, err := r.word()
	if n > largestBlock {
		return 0, fmt.Errorf("a block claims %d bytes, past the limit of 64 MiB", n)
	}
	return int(n), err
}

func openHadoop(bare codecs.Codec) func(*input, checkpoint) (io.Reader, error) {
	return func(in *input, from checkpoint) (io.Reader, error) {
		r, left := &blockReader{in: in, at: from.plain}, 0
		r.next = func(m *member) (err error) {
			if left == 0 && in.ended() {
				return io.EOF
			} else if left == 0 {
				in.layer.keep(checkpoint{stored: m.start, plain: r.at})
				if left, err = r.size(); err != nil || left == 0 {
					m.body = in.offset()
					if err == nil && m.start == 0 && !in.ended() {
						return errHeader // zeros alone make no stream
					}
					return err
				}
			}
			stored, err := r.size()
			if m.body = in.offset(); err == nil {
				r.stored, err = in.take(r.stored, stored)
			}
			if err == nil {
				r.plain, err = bare(r.plain, r.stored, left)
			}
			if err == nil && len(r.plain) == 0 {
				return errors.New("a chunk yields nothing")
			} else if err == nil {
				r.unread, left = r.plain, left-len(r.plain)
			}
			return err
		}
		return r, nil
	}
}

// lzop's flags.
const plainAdler, storedAdler, plainCRC, storedCRC, hasExtraField, hasFilter = 1, 2, 0x100, 0x200, 0x40, 0x800

func readLzopHeader(in *input) (flags uint32, err error) {
	// The magic, three versions, the method and the level; then flags, mode, time and the name's length.
	const flagsAt, fixedSize, checksumSize = 17, 34, 4
	h, err := in.take(nil, fixedSize)
	if err != nil {
		return 0, err
	}
	if flags = binary.BigEndian.Uint32(h[flagsAt:]); binary.BigEndian.Uint16(h[9:]) < 0x940 || flags&(hasExtraField|hasFilter) != 0 {
		return 0, layout.Unsupported("filters, extra fields and versions before 0.94 are not supported")
	}
	_, err = in.take(nil, int(h[fixedSize-1])+checksumSize)
	return flags, err
}

func openLzop(in *input, from checkpoint) (io.Reader, error) {
	r := &blockReader{in: in, at: from.plain}
	flags, inFile := from.state.(uint32)
	r.next = func(m *member) (err error) {
		switch {
		case inFile:
			in.layer.keep(checkpoint{m.start, r.at, flags})
		case in.ended():
			return io.EOF
		default:
			flags, err = readLzopHeader(in)
		}
		if err != nil {
			return err
		}
		plain, err := r.size()
		if m.body, inFile = in.offset(), plain > 0; err != nil || plain == 0 {
			return err
		}
		return r.lzopBlock(m, flags, plain)
	}
	return r, nil
}

func (r *blockReader) lzopBlock(m *member, flags uint32, plain int) error {
	stored, err := r.size()
	sums := map[uint32]uint32{}
	for _, flag := range []uint32{plainAdler, plainCRC, storedAdler, storedCRC} {
		if err == nil && flags&flag != 0 && (stored < plain || flag == plainAdler || flag == plainCRC) {
			sums[flag], err = r.word()
		}
	}
	if m.body = r.in.offset(); err == nil {
		r.stored, err = r.in.take(r.stored, stored)
	}
	data := r.stored
	if err == nil && stored != plain {
		r.plain, err = codecs.Codec(codecs.LZO).Exactly(r.plain, r.stored, plain)
		data = r.plain
	}
	if err != nil {
		return err
	}
	if flags&plainAdler != 0 && sums[plainAdler] != adler32.Checksum(data) || flags&plainCRC != 0 && sums[plainCRC] != crc32.ChecksumIEEE(data) {
		return errChecksum
	}
	r.unread = data
	return nil
}
