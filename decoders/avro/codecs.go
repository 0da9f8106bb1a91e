package avro

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"strata/decoders/codecs"
	"strata/internal/source"
	"strata/internal/table"
	"strata/layout"
)

const crcSize = 4

var codecTable = map[string]struct {
	whole codecs.Codec
	open  codecs.Opener
}{
	"null": {}, "deflate": {inflate, codecs.OpenDeflate}, "snappy": {whole: snappyWithCRC},
	"zstandard": {codecs.Zstd, codecs.OpenZstd}, "bzip2": {codecs.Bzip2, codecs.OpenBzip2}, "xz": {codecs.XZ, codecs.OpenXZ},
}

// failsAs blames the codec for an error, unless it is a failure to read.
func (c *container) failsAs(err error) error {
	if err == nil || source.Transient(err) {
		return err
	}
	return table.BadCompression.Wrap(fmt.Errorf("the block fails as %s: %w", c.codec, err))
}

func (c *container) codecName() string {
	if c.codec == "null" {
		return "uncompressed"
	}
	return c.codec
}

func (c *container) checkCodec() error {
	if _, known := codecTable[c.codec]; !known {
		return layout.Unsupported("codec %q is not in Avro's specification, and is not supported", c.codec)
	}
	return nil
}

func inflate(dst, src []byte, limit int) ([]byte, error) {
	out, err := codecs.Deflate(dst, src, limit)
	return out, unterminated(err)
}

// unterminated accepts a deflate stream as some writers leave it. The records still have to fill it exactly.
func unterminated(err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return nil
	}
	return err
}

func snappyWithCRC(dst, src []byte, limit int) ([]byte, error) {
	out, _, err := decodeSnappy(dst, src, limit)
	return out, err
}

func decodeSnappy(dst, src []byte, limit int) (out []byte, hasCRC bool, err error) {
	body := src[:max(len(src)-crcSize, 0)]
	if out, err = codecs.Snappy(dst, body, limit); err != nil {
		out, err = codecs.Snappy(dst, src, limit) // old writers leave the CRC out
		return out, false, err
	} else if err = checkCRC(crc32.ChecksumIEEE(out), src[len(body):]); err != nil {
		return nil, true, err
	}
	return out, true, nil
}

func checkCRC(actual uint32, stored []byte) error {
	if len(stored) == crcSize && binary.BigEndian.Uint32(stored) != actual {
		return table.CRCMismatch.Mismatch("CRC mismatch: the block says %s, but its records give %s", fmt.Sprintf("%x", stored), fmt.Sprintf("%08x", actual))
	}
	return nil
}
