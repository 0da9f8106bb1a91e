package encodings

// Where the processor has AVX2, a kernel in kernels_amd64.s does what it can of each of these, and the portable loop the rest.

// unpackRun is UnpackMSB from the first number, and may undo their zigzag too.
func unpackRun(dst []int64, src []byte, width int, zigzag bool) {
	done := 0
	if hasKernels && (width <= 28 || width == 32) {
		if done = unpackKernel(dst, src, width, zigzag); done == len(dst) {
			return
		}
	}
	UnpackMSB(dst[done:], src, width, done)
	for i := done; zigzag && i < len(dst); i++ {
		dst[i] = Unzigzag(uint64(dst[i]))
	}
}

// Zigzags reads signed varints for as long as they are whole and have at most 63 bits. It returns how many, and their bytes.
func Zigzags(dst []int64, data []byte) (count, used int) {
	const longest = 9
	if hasKernels {
		count, used = zigzagsKernel(dst, data)
	}
	for ; count < len(dst); count++ {
		value, end, err := Uvarint(data, used)
		if err != nil || end-used > longest {
			break
		}
		dst[count], used = Unzigzag(value), end
	}
	return count, used
}

// Narrow copies the leading numbers that lie from 0 to most, which fits 32 bits, and counts them.
func Narrow(dst []uint32, src []int64, most int64) (count int) {
	if dst = dst[:len(src)]; hasKernels {
		count = narrowKernel(dst, src, most)
	}
	for ; count < len(src) && src[count] >= 0 && src[count] <= most; count++ {
		dst[count] = uint32(src[count])
	}
	return count
}

// progression fills dst with numbers that are a step apart.
func progression(dst []int64, first, step int64) {
	at := 0
	if hasKernels {
		at = progressionKernel(dst, first, step)
	}
	for value := first + int64(at)*step; at < len(dst); at, value = at+1, value+step {
		dst[at] = value
	}
}

// NanosOf undoes ORC's packing of trailing zeros: the low three bits, unless 0, count one fewer than were dropped.
func NanosOf(stored int64) int64 { return stored >> 3 * int64(droppedZeros[stored&7]) }

var droppedZeros = [8]int32{1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// Moments adds a base to ORC's seconds, and unpacks their stored nanoseconds.
func Moments(seconds []int64, nanos []int32, stored []int64, base int64) {
	at := 0
	if seconds, nanos = seconds[:len(stored)], nanos[:len(stored)]; hasKernels {
		at = momentsKernel(seconds, nanos, stored, base, &droppedZeros)
	}
	for ; at < len(stored); at++ {
		whole, part := seconds[at]+base, NanosOf(stored[at])
		if whole < 0 && part > 999_999 {
			whole-- // writers round towards zero (ORC-763)
		}
		if whole, part = whole+part/1e9, part%1e9; part < 0 {
			whole, part = whole-1, part+1e9
		}
		seconds[at], nanos[at] = whole, int32(part)
	}
}

// Greatest is slices.Max, and 0 for none.
func Greatest(indices []uint32) (greatest uint32) {
	if hasKernels {
		greatest, indices = greatestKernel(indices), indices[len(indices)&^7:]
	}
	for _, index := range indices {
		greatest = max(greatest, index)
	}
	return greatest
}

// NarrowRuns may decode some leading short repeats and direct runs of up to eight bits, which tend to take turns every few numbers.
// Its portable form is Run's Scan and Decode, and like that it may write over the rest of dst. It notes the runs
// in the trail, unless that is nil, as if data lay at an offset. It returns how many numbers and bytes they had, and never fills dst.
func NarrowRuns(s RunScheme, dst []int64, data []byte, signed bool, trail *RunTrail, offset int64) (count, used int) {
	if !hasKernels || s != RLEv2 {
		return 0, 0
	}
	return narrowRunsKernel(dst, data, signed, trail, offset)
}
