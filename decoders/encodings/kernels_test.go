package encodings

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
)

func TestKernelsAgreeWithTheirPortableForms(t *testing.T) {
	defer func(usual bool) { hasKernels = usual }(hasKernels)
	usual, random := hasKernels, rand.New(rand.NewPCG(7, 8))
	for round := range 4000 {
		width, count, widest := round%65, random.IntN(120), 1+random.IntN(64)
		packed := make([]byte, (count*width+7)/8+random.IntN(12))
		for i := range packed {
			packed[i] = byte(random.Uint32())
		}
		var varints []byte
		for range random.IntN(150) {
			varints = binary.AppendVarint(varints, int64(random.Uint64())>>(64-1-random.IntN(widest)))
		}
		fractions := make([]int64, count)
		for i := range fractions {
			zeros := random.IntN(8)
			if fractions[i] = random.Int64N(1e9/int64(droppedZeros[zeros]))<<3 | int64(zeros); random.IntN(100) == 0 {
				fractions[i] = int64(random.Uint64()) >> random.IntN(64)
			}
		}
		run := func(withKernels bool) []any {
			hasKernels = withKernels
			unpacked, read := make([]int64, count), make([]int64, count)
			unpackRun(unpacked, packed, width, round%2 == 0)
			n, used := Zigzags(read, varints)
			first := round % (count + 1) / 4
			indices := make([]uint32, count-first)
			Unpack(indices, packed, min(width, 32), first)
			ints, floats := make([]int64, len(packed)/4), make([]float64, len(packed)/4)
			LittleEndian(ints, packed, 4)
			Floats(floats, packed, 4)
			narrowed := make([]uint32, count)
			narrowed = narrowed[:Narrow(narrowed, unpacked, int64(1)<<(round/65%33)-1-int64(round%3/2))]
			seconds, nanos := make([]int64, count), make([]int32, count)
			progression(seconds, int64(round%200), int64(round%7-2)<<(round%5*15))
			Moments(seconds, nanos, fractions, int64(round%9-2))
			return []any{seconds, nanos, unpacked, read[:n], used, narrowed, indices, Greatest(indices), ints, fmt.Sprintf("%b", floats)}
		}
		if got, want := run(usual), run(false); !reflect.DeepEqual(got, want) {
			t.Fatalf("width %d:\n got %v\nwant %v", width, got, want)
		}
	}
}

func TestNarrowRunsAgreeWithScanning(t *testing.T) {
	random, total := rand.New(rand.NewPCG(9, 10)), 0
	for round := range 3000 {
		var data []byte
		var want []int64
		var ends []RunStart
		var trails []RunTrail
		signed, trail := round%2 == 0, RunTrail{Count: uint(round), Items: 5}
		got := trail
		for range random.IntN(20) {
			ends, trails = append(ends, RunStart{int64(len(data)), int64(len(want))}), append(trails, trail)
			stored := []byte{byte(random.IntN(0x54)), byte(random.IntN(1 << random.IntN(9)))}
			for range 700 / 8 {
				stored = binary.BigEndian.AppendUint64(stored, random.Uint64())
			}
			var run Run
			numbers := make([]int64, MaxRunLength)
			if err := errors.Join(run.Scan(RLEv2, stored), run.Decode(numbers, stored, signed)); err != nil {
				t.Fatal(err)
			}
			trail.Note(int64(100+len(data)), run.Count)
			data, want = append(data, stored[:run.End]...), append(want, numbers[:run.Count]...)
		}
		room := make([]int64, len(want)+1)
		dst := room[:random.IntN(len(room))]
		count, used := NarrowRuns(RLEv2, dst, data[:len(data)-random.IntN(len(data)/4+1)], signed, &got, 100)
		at := slices.Index(ends, RunStart{int64(used), int64(count)})
		if total += count; count > 0 && (at < 0 || got != trails[at] || !slices.Equal(dst[:count], want[:count])) || room[len(dst)] != 0 {
			t.Fatalf("round %d: %d bytes of %x give %v, want %v", round, used, data, dst[:count], want)
		}
	}
	if hasKernels && total == 0 {
		t.Error("nothing was decoded")
	}
}
