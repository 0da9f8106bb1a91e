package encodings

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

const shortestRun = 3

// Append encodes values as runs. Those of ByteRLE must be bytes.
func (s RunScheme) Append(dst []byte, values []int64, signed bool) []byte {
	w := runWriter{scheme: s, signed: signed, out: dst}
	longest, mostLiterals := 130, 128
	if s == RLEv2 {
		longest, mostLiterals = MaxRunLength, MaxRunLength
	}
	for len(values) > 0 {
		count := w.runLength(values[:min(len(values), longest)])
		if count >= shortestRun {
			w.run(values[:count])
		} else {
			for count = 1; count < min(len(values), mostLiterals) && w.runLength(values[count:min(count+shortestRun, len(values))]) < shortestRun; {
				count++
			}
			w.literals(values[:count])
		}
		values = values[count:]
	}
	return w.out
}

type runWriter struct {
	scheme RunScheme
	signed bool
	out    []byte
}

func (w *runWriter) stored(value int64) int64 {
	if w.signed {
		return int64(Zigzag(value))
	}
	return value
}

func (w *runWriter) varint(value int64) { w.out = binary.AppendUvarint(w.out, uint64(w.stored(value))) }

// runLength counts the leading values that repeat or, in version 1, that take equal small steps.
func (w *runWriter) runLength(values []int64) (count int) {
	if w.scheme != RLEv1 || len(values) < 2 {
		return repeats(values)
	}
	step := values[1] - values[0]
	for count = 1; count < len(values) && step == int64(int8(step)) && values[count]-values[count-1] == step; {
		count++
	}
	return count
}

func (w *runWriter) run(values []int64) {
	const longestShortRepeat = 10
	switch count := byte(len(values) - shortestRun); {
	case w.scheme == ByteRLE:
		w.out = append(w.out, count, byte(values[0]))
	case w.scheme == RLEv1:
		w.out = append(w.out, count, byte(values[1]-values[0]))
		w.varint(values[0])
	case len(values) <= longestShortRepeat:
		value := []int64{w.stored(values[0])}
		size := max((Width(value)+7)/8, 1)
		w.out = Pack(append(w.out, byte(size-1)<<3|count), value, 8*size, true)
	default:
		w.delta(values)
	}
}

func (w *runWriter) literals(values []int64) {
	if w.scheme != RLEv2 {
		w.out = append(w.out, byte(-len(values)))
		for _, value := range values {
			if w.scheme == ByteRLE {
				w.out = append(w.out, byte(value))
			} else {
				w.varint(value)
			}
		}
		return
	}
	stored := make([]int64, len(values))
	for i, value := range values {
		stored[i] = w.stored(value)
	}
	spreadFits := slices.Max(values)-slices.Min(values) >= 0
	if len(values) > shortestRun && spreadFits && (w.delta(values) || widthWithout(stored, 0) > widthWithout(stored, len(values)/10)+1 && w.patched(values)) {
		return
	}
	width := alignedWidth(Width(stored))
	w.header(Direct, width, len(values))
	w.out = Pack(w.out, stored, width, true)
}

func widthCode(width int) byte {
	code, _ := slices.BinarySearch(runWidths[:], width)
	return byte(code)
}

// codedWidth rounds a width up to one that has a code.
func codedWidth(width int) int { return runWidths[widthCode(width)] }

// alignedWidth rounds a width up to one that the specification has not deprecated.
func alignedWidth(width int) int {
	if width <= 4 {
		return [...]int{1, 1, 2, 4, 4}[width]
	}
	return (width + 7) &^ 7
}

// widthWithout is the width that suffices once some of the widest values are left out.
func widthWithout(values []int64, widest int) int {
	widths := make([]int, len(values))
	for i, value := range values {
		widths[i] = bits.Len64(uint64(value))
	}
	slices.Sort(widths)
	return codedWidth(widths[len(widths)-1-widest])
}

func (w *runWriter) header(kind RunKind, width, count int) {
	w.out = binary.BigEndian.AppendUint16(w.out, uint16(kind-ShortRepeat)<<14|uint16(widthCode(width))<<9|uint16(count-1))
}

// delta writes a delta run, if the values go only one way and the first step says which.
func (w *runWriter) delta(values []int64) bool {
	first, fixed := values[1]-values[0], true
	var sizes []int64
	for i := 2; i < len(values); i++ {
		step := values[i] - values[i-1]
		if step != 0 && (first == 0 || step < 0 != (first < 0)) {
			return false
		}
		sizes, fixed = append(sizes, max(step, -step)), fixed && step == first
	}
	width := 0
	if !fixed {
		width = max(alignedWidth(Width(sizes)), 2) // the code of one bit stands for none
	}
	w.header(DeltaRun, width, len(values))
	w.varint(values[0])
	w.out = Pack(binary.AppendVarint(w.out, first), sizes, width, true)
	return true
}

// patched writes a patched-base run, if up to one value in twenty is an outlier.
func (w *runWriter) patched(values []int64) bool {
	const longestGap, widestPatch = 255, 56
	base, above := slices.Min(values), make([]int64, len(values))
	for i, value := range values {
		above[i] = value - base
	}
	width, size := widthWithout(above, len(values)/20), uint64(max(base, -base))
	patchWidth := codedWidth(widthWithout(above, 0) - width)
	if Width(above) <= width || size >= 1<<56 || patchWidth > widestPatch {
		return false
	}
	var patches []int64
	gapWidth, last := 1, 0
	for i, value := range above {
		if value>>width == 0 {
			continue
		}
		for ; i-last > longestGap; last += longestGap {
			patches, gapWidth = append(patches, longestGap<<patchWidth), 8
		}
		patches = append(patches, int64(i-last)<<patchWidth|value>>width)
		gapWidth, last = max(gapWidth, bits.Len(uint(i-last))), i
	}
	baseBytes := bits.Len64(size)/8 + 1
	if base < 0 {
		size |= 1 << (8*baseBytes - 1)
	}
	w.header(PatchedBase, width, len(values))
	w.out = append(w.out, byte(baseBytes-1)<<5|widthCode(patchWidth), byte(gapWidth-1)<<5|byte(len(patches)))
	w.out = Pack(Pack(w.out, []int64{int64(size)}, 8*baseBytes, true), above, width, true)
	w.out = Pack(w.out, patches, codedWidth(gapWidth+patchWidth), true)
	return true
}
