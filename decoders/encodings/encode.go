package encodings

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// The encoders are for teaching and for estimates. They make the choices that real writers make, but are not tuned.

// Pack appends integers of a width, from each byte's lowest bit or its highest, and completes the last byte with zeros.
func Pack(dst []byte, values []int64, width int, msb bool) []byte {
	dst, packed := Extend(dst, (len(values)*width+7)/8)
	clear(packed)
	for i, value := range values {
		for done := 0; done < width; {
			at := i*width + done
			take := min(8-at%8, width-done)
			if mask := uint64(1)<<take - 1; msb {
				packed[at/8] |= byte(uint64(value) >> (width - done - take) & mask << (8 - at%8 - take))
			} else {
				packed[at/8] |= byte(uint64(value) >> done & mask << (at % 8))
			}
			done += take
		}
	}
	return dst
}

// Width is the number of bits that the largest of some integers takes, read as unsigned.
func Width(values []int64) int {
	var all uint64
	for _, value := range values {
		all |= uint64(value)
	}
	return bits.Len64(all)
}

// repeats counts the leading values that are equal.
func repeats(values []int64) (count int) {
	for count < len(values) && values[count] == values[0] {
		count++
	}
	return count
}

// AppendHybrid appends runs of the RLE/bit-packed hybrid. It repeats a value that comes eight times
// or more, once the packed group before it is full.
func AppendHybrid(dst []byte, values []int64, width int) []byte {
	for len(values) > 0 {
		if count := repeats(values); count >= 8 || count == len(values) {
			dst = binary.AppendUvarint(dst, uint64(count)<<1)
			dst, values = Pack(dst, values[:1], (width+7)&^7, false), values[count:]
			continue
		}
		count := 8
		for count < len(values) && repeats(values[count:min(count+8, len(values))]) < 8 {
			count += 8
		}
		groups := make([]int64, count)
		values = values[copy(groups, values):]
		dst = Pack(binary.AppendUvarint(dst, uint64(count/8)<<1|1), groups, width, false)
	}
	return dst
}

// AppendDelta appends a delta-binary-packed series. Its differences wrap at a width of 32 or 64 bits.
func AppendDelta(dst []byte, values []int64, width int) []byte {
	const blockSize, miniblocks = 128, 4
	for _, field := range []int{blockSize, miniblocks, len(values)} {
		dst = binary.AppendUvarint(dst, uint64(field))
	}
	if len(values) == 0 {
		return append(dst, 0)
	}
	dst = binary.AppendVarint(dst, values[0])
	for spare := 64 - width; len(values) > 1; {
		var block [blockSize]int64
		deltas := block[:min(blockSize, len(values)-1)]
		for i := range deltas {
			deltas[i] = (values[i+1] - values[i]) << spare >> spare
		}
		least := slices.Min(deltas)
		for i := range deltas {
			deltas[i] -= least
		}
		dst = binary.AppendVarint(dst, least)
		for part := range slices.Chunk(block[:], blockSize/miniblocks) {
			dst = append(dst, byte(Width(part)))
		}
		for part := range slices.Chunk(block[:], blockSize/miniblocks) {
			dst = Pack(dst, part, Width(part), false)
		}
		values = values[len(deltas):]
	}
	return dst
}

// AppendPrefixed appends strings, each after its four-byte length.
func AppendPrefixed(dst []byte, values [][]byte) []byte {
	for _, value := range values {
		dst = append(binary.LittleEndian.AppendUint32(dst, uint32(len(value))), value...)
	}
	return dst
}

// AppendDeltaLengths appends the strings' lengths as deltas, and then their bytes.
func AppendDeltaLengths(dst []byte, values [][]byte) []byte {
	lengths := make([]int64, len(values))
	for i, value := range values {
		lengths[i] = int64(len(value))
	}
	return append(AppendDelta(dst, lengths, 32), slices.Concat(values...)...)
}

// AppendDeltaStrings appends front-coded strings.
func AppendDeltaStrings(dst []byte, values [][]byte) []byte {
	prefixes, suffixes := make([]int64, len(values)), make([][]byte, len(values))
	var previous []byte
	for i, value := range values {
		shared := 0
		for shared < min(len(previous), len(value)) && previous[shared] == value[shared] {
			shared++
		}
		prefixes[i], suffixes[i], previous = int64(shared), value[shared:], value
	}
	return AppendDeltaLengths(AppendDelta(dst, prefixes, 32), suffixes)
}

// AppendSplit appends values of a width in bytes as that many streams.
func AppendSplit(dst, plain []byte, width int) []byte {
	for stream := range width {
		for at := stream; at < len(plain); at += width {
			dst = append(dst, plain[at])
		}
	}
	return dst
}

// Dictionary returns the different values in the order that they first come, and each value's index among them.
func Dictionary(values [][]byte) (entries [][]byte, indices []int64) {
	numbers := map[string]int64{}
	for _, value := range values {
		number, known := numbers[string(value)]
		if !known {
			number = int64(len(entries))
			numbers[string(value)], entries = number, append(entries, value)
		}
		indices = append(indices, number)
	}
	return entries, indices
}

// AppendIndices appends dictionary indices: a byte for their width, then hybrid runs.
func AppendIndices(dst []byte, indices []int64) []byte {
	width := max(Width(indices), 1)
	return AppendHybrid(append(dst, byte(width)), indices, width)
}
