package encodings

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"os"
	"slices"
	"testing"

	"flag"

	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// Seeded, so that every run tries the same cases. -rapid.seed overrides it.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// The encoders here follow the specification's wording a bit at a time, and share nothing with the decoders.

func pack(values []uint64, width int, msb bool) []byte {
	out := make([]byte, (len(values)*width+7)/8)
	for i, value := range values {
		for b := range width {
			if at := i*width + b; msb {
				out[at/8] |= byte(value>>(width-1-b)&1) << (7 - at%8)
			} else {
				out[at/8] |= byte(value>>b&1) << (at % 8)
			}
		}
	}
	return out
}

func numbers(width, least, most int) *rapid.Generator[[]uint64] {
	return rapid.SliceOfN(rapid.Uint64Max(1<<width-1), least, most)
}

func signed(values []uint64) (out []int64) {
	for _, value := range values {
		out = append(out, int64(value))
	}
	return out
}

// inPieces reads n values in random steps, as batches do.
func inPieces(t *rapid.T, n int, read func(from, to int) error) {
	for at := 0; at < n; {
		end := at + rapid.IntRange(1, n-at).Draw(t, "piece")
		if err := read(at, end); err != nil {
			t.Fatal(err)
		}
		at = end
	}
}

func TestSpecificationExamples(t *testing.T) {
	want, got := []uint8{0, 1, 2, 3, 4, 5, 6, 7}, make([]uint8, 8)
	if Unpack(got, []byte{0b10001000, 0b11000110, 0b11111010}, 3, 0); !slices.Equal(got, want) {
		t.Errorf("lowest bit first: %v", got)
	}
	if UnpackMSB(got, []byte{0b00000101, 0b00111001, 0b01110111}, 3, 0); !slices.Equal(got, want) {
		t.Errorf("highest bit first: %v", got)
	}
	joined := make([]byte, 12)
	Unsplit(joined, []byte{0xaa, 0x00, 0xa3, 0xbb, 0x11, 0xb4, 0xcc, 0x22, 0xc5, 0xdd, 0x33, 0xd6}, 4, 0)
	if !bytes.Equal(joined, []byte{0xaa, 0xbb, 0xcc, 0xdd, 0x00, 0x11, 0x22, 0x33, 0xa3, 0xb4, 0xc5, 0xd6}) {
		t.Errorf("byte-stream-split: % x", joined)
	}
	// 7, 5, 3, 1, 2, 3, 4, 5: least delta -2, then 0, 0, 0, 3, 3, 3, 3 in two bits each.
	delta, err := NewDelta([]byte{8, 1, 8, 14, 3, 2, 0b11000000, 0b00111111})
	values := make([]int64, 8)
	if err != nil || delta.Read(values) != nil || !slices.Equal(values, []int64{7, 5, 3, 1, 2, 3, 4, 5}) {
		t.Errorf("delta: %v, %v", values, err)
	}
}

func TestBitPacking(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for width := range 65 {
			values, msb := numbers(width, 1, 40).Draw(t, "values"), rapid.Bool().Draw(t, "msb")
			data, got := pack(values, width, msb), make([]int64, len(values))
			inPieces(t, len(values), func(from, to int) error {
				map[bool]func([]int64, []byte, int, int){false: Unpack[int64], true: UnpackMSB[int64]}[msb](got[from:to], data, width, from)
				return nil
			})
			if !slices.Equal(got, signed(values)) {
				t.Fatalf("width %d: got %v, want %v", width, got, values)
			}
		}
	})
}

func TestHybrid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width := rapid.OneOf(rapid.Just(1), rapid.IntRange(0, 32)).Draw(t, "width")
		var data []byte
		var want []uint64
		for range rapid.IntRange(1, 6).Draw(t, "runs") {
			if count := rapid.IntRange(1, 200).Draw(t, "count"); rapid.Bool().Draw(t, "packed") {
				groups := (count + 7) / 8
				values := numbers(width, 8*groups, 8*groups).Draw(t, "values")
				data, want = append(binary.AppendUvarint(data, uint64(groups<<1|1)), pack(values, width, false)...), append(want, values...)
			} else {
				value := numbers(width, 1, 1).Draw(t, "value")
				data, want = append(binary.AppendUvarint(data, uint64(count<<1)), pack(value, width, false)...), append(want, slices.Repeat(value, count)...)
			}
		}
		runs, got := NewHybrid(data, width), make([]int64, len(want))
		inPieces(t, len(want), func(from, to int) error { return runs.Read(got[from:to]) })
		if !slices.Equal(got, signed(want)) {
			t.Fatalf("got %v, want %v", got, want)
		}
		if runs.Read(got[:1]) == nil {
			t.Fatal("read a value past the last run")
		}
		runs, levels := NewHybrid(data, width), make([]uint8, len(want))
		inPieces(t, len(want), func(from, to int) error {
			if rapid.Bool().Draw(t, "read") {
				err := runs.Read(levels[from:to])
				if !slices.EqualFunc(levels[from:to], want[from:to], func(got uint8, want uint64) bool { return got == uint8(want) }) {
					t.Fatalf("from %d, got %v of %v", from, levels[from:to], want)
				}
				return err
			}
			set, err := runs.Pass(to - from)
			if width == 1 && set != len(slices.DeleteFunc(slices.Clone(want[from:to]), func(n uint64) bool { return n == 0 })) {
				t.Fatalf("%d are set in %v", set, want[from:to])
			}
			return err
		})
		if _, err := runs.Pass(1); err == nil {
			t.Fatal("passed a value past the last run")
		}
	})
}

// encodeDelta fills padding and unused widths with ones, which readers must ignore.
func encodeDelta(values []int64, blockSize, miniblocks int) []byte {
	out := binary.AppendUvarint(binary.AppendUvarint(binary.AppendUvarint(nil, uint64(blockSize)), uint64(miniblocks)), uint64(len(values)))
	out = binary.AppendVarint(out, values[0])
	var deltas []int64
	for i := 1; i < len(values); i++ {
		deltas = append(deltas, values[i]-values[i-1])
	}
	for block := range slices.Chunk(deltas, blockSize) {
		least, widths, bodies := slices.Min(block), bytes.Repeat([]byte{0xff}, miniblocks), []byte{}
		for i, part := range slices.Collect(slices.Chunk(block, blockSize/miniblocks)) {
			packed, width := slices.Repeat([]uint64{1<<64 - 1}, blockSize/miniblocks), 0
			for j, delta := range part {
				packed[j] = uint64(delta - least)
				width = max(width, bits.Len64(packed[j]))
			}
			widths[i], bodies = byte(width), append(bodies, pack(packed, width, false)...)
		}
		out = slices.Concat(binary.AppendVarint(out, least), widths, bodies)
	}
	return out
}

func TestDelta(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := signed(numbers(rapid.IntRange(0, 64).Draw(t, "width"), 1, 700).Draw(t, "values"))
		data := encodeDelta(want, 128*rapid.IntRange(1, 2).Draw(t, "size"), 1<<rapid.IntRange(0, 2).Draw(t, "miniblocks"))
		delta, err := NewDelta(append(data, "what follows"...))
		if end, endErr := delta.End(); err != nil || endErr != nil || end != len(data) {
			t.Fatalf("ends at %d of %d: %v, %v", end, len(data), err, endErr)
		}
		got := make([]int64, len(want))
		if inPieces(t, len(want), func(from, to int) error { return delta.Read(got[from:to]) }); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func encodeLengths(strings [][]byte) []byte {
	var lengths []int64
	for _, s := range strings {
		lengths = append(lengths, int64(len(s)))
	}
	return append(encodeDelta(lengths, 128, 4), bytes.Join(strings, nil)...)
}

func TestStringEncodings(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.SliceOfN(rapid.ByteMax(2), 0, 9), 1, 300).Draw(t, "strings")
		var plain, previous []byte
		var shared []int64
		var suffixes [][]byte
		for _, s := range want {
			n := 0
			for n < min(len(s), len(previous)) && s[n] == previous[n] {
				n++
			}
			plain = append(binary.LittleEndian.AppendUint32(plain, uint32(len(s))), s...)
			shared, suffixes, previous = append(shared, int64(n)), append(suffixes, s[n:]), s
		}
		lengths, err1 := NewDeltaLengths(encodeLengths(want))
		fronts, err2 := NewDeltaStrings(append(encodeDelta(shared, 128, 4), encodeLengths(suffixes)...))
		if err1 != nil || err2 != nil {
			t.Fatal(err1, err2)
		}
		readPlain := func(dst *Strings, n int) error {
			used, err := dst.AddPrefixed(plain, n)
			plain = plain[used:]
			return err
		}
		for i, read := range []func(*Strings, int) error{readPlain, lengths.Read, fronts.Read} {
			var got Strings
			inPieces(t, len(want), func(from, to int) error { return read(&got, to-from) })
			for j := range want {
				if !bytes.Equal(got.At(j), want[j]) {
					t.Fatalf("encoding %d, string %d: got %v, want %v", i, j, got.At(j), want[j])
				}
			}
		}
	})
}

func TestByteStreamSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		width, count := rapid.IntRange(1, 16).Draw(t, "width"), rapid.IntRange(1, 50).Draw(t, "count")
		want, split := rapid.SliceOfN(rapid.Byte(), width*count, width*count).Draw(t, "bytes"), make([]byte, width*count)
		for i, b := range want {
			split[i%width*count+i/width] = b
		}
		got := make([]byte, len(want))
		inPieces(t, count, func(from, to int) error {
			Unsplit(got[from*width:to*width], split, width, from)
			return nil
		})
		if !bytes.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestVarintsAgreeWithTheStandardLibrary(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Int64().Draw(t, "n")
		data := binary.AppendVarint([]byte{0xff}, n)
		if u, end, err := Uvarint(data, 1); err != nil || end != len(data) || Unzigzag(u) != n || Zigzag(n) != u {
			t.Fatalf("%d reads as %d, to %d: %v", n, u, end, err)
		}
		if _, _, err := Uvarint(data[:len(data)-1], 1); err == nil {
			t.Fatal("read a varint that was cut short")
		}
	})
}
