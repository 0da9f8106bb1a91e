package encodings

import (
	"encoding/binary"
	"errors"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// decodeRun also checks that the run ends with the data, and that any shorter data is refused.
func decodeRun(t interface{ Fatalf(string, ...any) }, scheme RunScheme, data []byte, signed bool) []int64 {
	var run Run
	err := run.Scan(scheme, data)
	values := make([]int64, run.Count)
	if err != nil || run.End != len(data) || run.End > MaxRunSize || run.Decode(values, data, signed) != nil {
		t.Fatalf("% x scans as %+v: %v", data, run, err)
	}
	for cut := 0; cut < len(data); cut += 1 + len(data)/20 {
		if err := new(Run).Scan(scheme, data[:cut]); !errors.Is(err, ErrShort) {
			t.Fatalf("% x, cut to %d bytes: %v", data, cut, err)
		}
	}
	return values
}

func TestRunsOfTheSpecification(t *testing.T) {
	countdown := make([]int64, 100)
	for i := range countdown {
		countdown[i] = int64(100 - i)
	}
	for _, example := range []struct {
		scheme RunScheme
		data   string
		want   []int64
	}{
		{ByteRLE, "\x61\x00", make([]int64, 100)},
		{ByteRLE, "\xfe\x44\x45", []int64{0x44, 0x45}},
		{RLEv1, "\x61\xff\x64", countdown},
		{RLEv1, "\xfb\x02\x03\x06\x07\x0b", []int64{2, 3, 6, 7, 11}},
		{RLEv2, "\x0a\x27\x10", slices.Repeat([]int64{10000}, 5)},
		{RLEv2, "\x5e\x03\x5c\xa1\xab\x1e\xde\xad\xbe\xef", []int64{23713, 43806, 57005, 48879}},
		{RLEv2, "\xc6\x09\x02\x02\x22\x42\x42\x46", []int64{2, 3, 5, 7, 11, 13, 17, 19, 23, 29}},
		{RLEv2, "\x8e\x13\x2b\x21\x07\xd0\x1e\x00\x14\x70\x28\x32\x3c\x46\x50\x5a\x64\x6e\x78\x82\x8c\x96\xa0\xaa\xb4\xbe\xfc\xe8", []int64{
			2030, 2000, 2020, 1000000, 2040, 2050, 2060, 2070, 2080, 2090, 2100, 2110, 2120, 2130, 2140, 2150, 2160, 2170, 2180, 2190,
		}},
	} {
		if got := decodeRun(t, example.scheme, []byte(example.data), false); !slices.Equal(got, example.want) {
			t.Errorf("% x: got %v, want %v", example.data, got, example.want)
		}
	}
}

func runHeader(kind, widthCode, count int) []byte {
	return binary.BigEndian.AppendUint16(nil, uint16(kind<<14|widthCode<<9|(count-1)))
}

func TestDirectAndDeltaRuns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		code := rapid.IntRange(1, 31).Draw(t, "width code")
		stored := numbers(runWidths[code], 1, MaxRunLength-2).Draw(t, "stored")
		packed := pack(stored, runWidths[code], true)
		for i, got := range decodeRun(t, RLEv2, append(runHeader(1, code, len(stored)), packed...), true) {
			if want, _ := binary.Varint(binary.AppendUvarint(nil, stored[i])); got != want {
				t.Fatalf("direct value %d: got %d, want %d", i, got, want)
			}
		}
		base, step := rapid.Int64().Draw(t, "base"), rapid.Int64().Draw(t, "step")
		want := []int64{base, base + step}
		for _, magnitude := range signed(stored) {
			if step < 0 {
				magnitude = -magnitude
			}
			want = append(want, want[len(want)-1]+magnitude)
		}
		data := append(binary.AppendVarint(binary.AppendVarint(runHeader(3, code, len(want)), base), step), packed...)
		if got := decodeRun(t, RLEv2, data, true); !slices.Equal(got, want) {
			t.Fatalf("delta: got %v, want %v", got, want)
		}
	})
}

func TestPatchedBaseRuns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		code, patchCode := rapid.IntRange(0, 27).Draw(t, "width code"), rapid.IntRange(0, 27).Draw(t, "patch code")
		width, patchWidth := runWidths[code], runWidths[patchCode]
		low, base := numbers(width, 300, MaxRunLength).Draw(t, "low bits"), rapid.Int64Range(-0x7fff, 0x7fff).Draw(t, "base")
		want, last := signed(low), 0
		var entries []uint64
		for _, at := range slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.IntRange(0, len(low)-1), 1, 20, rapid.ID).Draw(t, "outliers"))) {
			for ; at-last > 255; last += 255 {
				entries = append(entries, 255<<patchWidth)
			}
			high := rapid.Uint64Range(1, 1<<patchWidth-1).Draw(t, "high bits")
			entries, want[at], last = append(entries, uint64(at-last)<<patchWidth|high), want[at]|int64(high<<width), at
		}
		signAndMagnitude := uint16(max(base, -base)) | uint16(base>>63)&0x8000
		data := binary.BigEndian.AppendUint16(append(runHeader(2, code, len(low)), byte(1<<5|patchCode), byte(7<<5|len(entries))), signAndMagnitude)
		entryWidth := runWidths[slices.IndexFunc(runWidths[:], func(w int) bool { return w >= 8+patchWidth })]
		for i, got := range decodeRun(t, RLEv2, slices.Concat(data, pack(low, width, true), pack(entries, entryWidth, true)), true) {
			if got != want[i]+base {
				t.Fatalf("value %d: got %d, want %d", i, got, want[i]+base)
			}
		}
	})
}

func TestBigVarints(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.Int64().Draw(t, "n")
		if got := BigVarint(binary.AppendVarint(nil, n)); !got.IsInt64() || got.Int64() != n {
			t.Fatalf("got %v, want %d", got, n)
		}
	})
}
