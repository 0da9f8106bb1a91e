package stream

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"regexp"

	"github.com/klauspost/compress/zstd"

	"strata/layout"
)

// These find the members of streams whose libraries do not report them.

func oneMember(headerSize int64) func(layout.Span) ([]member, error) {
	return func(span layout.Span) ([]member, error) {
		return []member{{0, min(headerSize, span.Length()), span.Length(), span.Length()}}, nil
	}
}

func bzip2Streams(span layout.Span) (members []member, err error) {
	const headerSize, signatureSize = 4, 10
	signature, size := regexp.MustCompile(`BZh[1-9]1AY&SY`), span.Length()
	members = []member{{0, headerSize, size, size}}
	const step = 1 << 20
	for at := int64(1); at < size; at += step {
		data, err := span.Space.Read(at, min(step+signatureSize-1, size-at))
		if err != nil {
			return nil, err
		}
		for _, match := range signature.FindAllIndex(data, -1) {
			start, last := at+int64(match[0]), &members[len(members)-1]
			last.trailer, last.end = start, start
			members = append(members, member{start, start + headerSize, size, size})
		}
	}
	return members, nil
}

// zstdFrames steps over the blocks of each frame by their 3-byte headers.
func zstdFrames(span layout.Span) (members []member, err error) {
	const blockHeaderSize, checksumSize, repeatedByte = 3, 4, 1
	for at, size := int64(0), span.Length(); at < size; {
		var frame zstd.Header
		data, err := span.Space.Read(at, min(zstd.HeaderMaxSize, size-at))
		if err := cmp.Or(err, frame.Decode(data)); err != nil {
			return members, err
		}
		m := member{start: at, body: at + int64(frame.HeaderSize)}
		m.trailer = m.body + int64(frame.SkippableSize)
		for last := frame.Skippable; !last; {
			if data, err = span.Space.Read(m.trailer, blockHeaderSize); err != nil {
				return members, err
			}
			length := int64(data[0])>>3 | int64(data[1])<<5 | int64(data[2])<<13
			if last = data[0]&1 != 0; data[0]>>1&3 == repeatedByte {
				length = 1
			}
			m.trailer += blockHeaderSize + length
		}
		if m.end = m.trailer; frame.HasCheckSum {
			m.end += checksumSize
		}
		if at = m.end; at <= size {
			members = append(members, m)
		}
	}
	return members, nil
}

const lz4Magic = "\x04\x22\x4d\x18"

// lz4's flags.
const lz4Dictionary, lz4ContentSum, lz4ContentSize, lz4BlockSums = 1, 4, 8, 16

func lz4Blocks(span layout.Span) (members []member, err error) {
	const word, longestHeader = 4, 23
	var flags byte
	for at, size, inFrame := int64(0), span.Length(), false; at < size; {
		data, err := span.Space.Read(at, min(longestHeader, size-at))
		if err != nil {
			return members, err
		}
		length := word
		if !inFrame && bytes.HasPrefix(data, []byte(lz4Magic)) && len(data) > word {
			flags, length = data[word], fieldsSize(lz4Fields(data))
		} else if !inFrame {
			return append(members, member{at, at, size, size}), nil // such as a skippable frame
		}
		if length > len(data) {
			break
		}
		stored := binary.LittleEndian.Uint32(data[length-word:])
		m := member{start: at, body: at + int64(length)}
		m.trailer = m.body + int64(stored&(1<<31-1))
		if m.end, inFrame = m.trailer, stored != 0; inFrame && flags&lz4BlockSums != 0 || !inFrame && flags&lz4ContentSum != 0 {
			m.end += word
		}
		if at = m.end; at <= size {
			members = append(members, m)
		}
	}
	return members, nil
}
