package codecs

import (
	"encoding/binary"
	"errors"
	"slices"
)

var errFraming = errors.New("its block framing does not add up")

// HadoopChunk is one bare block within Hadoop's framing. A block is its plain size, then chunks until
// they yield that much; a chunk is its stored size and a bare block. Sizes are 32-bit big-endian.
type HadoopChunk struct {
	// Plain is the position of the block's plain size if this is its first chunk, and otherwise -1.
	Plain int
	// Body and End are the positions of the bare block. They are equal for a block of no chunks.
	Body, End int
}

// WalkHadoopBlocks decodes Hadoop's framing around a bare codec. see, if not nil, is shown each chunk.
func WalkHadoopBlocks(bare Codec, dst, src []byte, limit int, see func(HadoopChunk)) ([]byte, error) {
	at := 0
	size := func(most int) (int, bool) {
		if at += 4; at > len(src) {
			return 0, false
		}
		n := int(binary.BigEndian.Uint32(src[at-4:]))
		return n, n <= most
	}
	for dst = dst[:0]; at < len(src); {
		chunk := HadoopChunk{Plain: at, Body: at + 4, End: at + 4}
		plain, ok := size(limit - len(dst))
		if !ok {
			return nil, errFraming
		}
		dst = slices.Grow(dst, min(plain, bestByteRatio*len(src), trustedSize))
		for end := len(dst) + plain; len(dst) < end || chunk.Plain >= 0; chunk.Plain = -1 {
			if plain > 0 {
				stored, ok := size(len(src) - at - 4)
				if !ok {
					return nil, errFraming
				}
				decoded, err := bare(dst[len(dst):], src[at:at+stored], end-len(dst))
				if err != nil {
					return nil, err
				}
				dst, chunk.Body, chunk.End, at = append(dst, decoded...), at, at+stored, at+stored
			}
			if see != nil {
				see(chunk)
			}
		}
	}
	return dst, nil
}

// HadoopBlocks wraps a bare codec in Hadoop's framing.
func HadoopBlocks(bare Codec) Codec {
	return func(dst, src []byte, limit int) ([]byte, error) { return WalkHadoopBlocks(bare, dst, src, limit, nil) }
}

// FirstOf serves a codec name that writers have used for several framings. It takes the first that
// yields exactly limit bytes, and otherwise reports how the first of them failed.
func FirstOf(framings ...Codec) Codec {
	return func(dst, src []byte, limit int) ([]byte, error) {
		var first error
		for _, framing := range framings {
			out, err := framing.Exactly(dst, src, limit)
			if err == nil {
				return out, nil
			}
			if first == nil {
				first = err
			}
		}
		return nil, first
	}
}
