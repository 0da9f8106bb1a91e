package orc

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/golang/snappy"

	"strata/internal/source"
	"strata/layout"
)

func TestStringBytesComeWholeFromChunksOfAnySize(t *testing.T) {
	const codecSnappy, blockSize = 2, 50
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var stored, want []byte
		for range 1 + random.IntN(12) {
			body := make([]byte, random.IntN(3*blockSize))
			for i := range body {
				body[i] = byte(random.Uint32())
			}
			want = append(want, body...)
			header := len(body)<<1 | 1 // nothing holds an original chunk to the block size
			if len(body) <= blockSize {
				body = snappy.Encode(nil, body)
				header = len(body) << 1
			}
			stored = append(append(stored, byte(header), byte(header>>8), 0), body...)
		}
		f := &file{source: source.FromBytes("stream", stored), root: new(layout.Node)}
		f.script.compression = compression{codecSnappy, blockSize}
		var c cursor
		c.open(&stripe{file: f}, source.Range{}, extent{0, int64(len(stored))}, streamPlan{})
		var got []byte
		for len(got) < len(want) {
			var err error
			end := len(got) + 1 + random.IntN(min(len(want)-len(got), 4*blockSize))
			if got, err = c.appendBytes(got, end-len(got)); err != nil || !bytes.Equal(got, want[:end]) {
				t.Fatalf("%v:\n got %x\nwant %x", err, got, want[:end])
			}
		}
		if _, err := c.appendBytes(nil, blockSize); err == nil {
			t.Fatal("the stream went on past its end")
		}
	}
}
