package codecs

import (
	"encoding/binary"
	"errors"
	"slices"
)

var errFraming = errors.New("its block framing does not add up")

// HadoopBlocks wraps a bare codec in Hadoop's framing. A block is its plain size, then chunks
// until they yield that much; a chunk is its stored size and a bare block. Sizes are 32-bit big-endian.
func HadoopBlocks(bare Codec) Codec {
	return func(dst, src []byte, limit int) ([]byte, error) {
		size := func(most int) (int, bool) {
			if len(src) < 4 {
				return 0, false
			}
			n := int(binary.BigEndian.Uint32(src))
			src = src[4:]
			return n, n <= most
		}
		dst = slices.Grow(dst[:0], min(limit, trustedSize))
		for len(src) > 0 {
			plain, ok := size(limit - len(dst))
			if !ok {
				return nil, errFraming
			}
			for end := len(dst) + plain; len(dst) < end; {
				stored, ok := size(len(src) - 4)
				if !ok {
					return nil, errFraming
				}
				chunk, err := bare(dst[len(dst):], src[:stored], end-len(dst))
				if err != nil {
					return nil, err
				}
				dst, src = append(dst, chunk...), src[stored:]
			}
		}
		return dst, nil
	}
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
