//go:build !amd64

package table

import "strata/decoders/encodings"

var hasKernels = false

func intsBetweenKernel([]int64, int64, uint64) int { return 0 }

func floatsBetweenKernel([]float64, float64, float64) int { return 0 }

func stringsBetweenKernel([]byte, []encodings.Ref, *bound, *bound) int { return 0 }

func spreadDigitsKernel([]byte, *slot, *marks) int { return 0 }

func shortestKernel([]byte, *[stretch]int32, []float64, *scalings) int { return 0 }

func punctuateKernel([]byte, int, []encodings.Ref, []float64, *[stretch]int32, *marks, *[stretch / 8]byte) {
}

func spreadKernel(_, _ []encodings.Ref, _ []byte, _ encodings.Ref) (done, used int) { return 0, 0 }

func joinKernel(_ []byte, at int, _ []encodings.Ref, row int, _ []encodings.Strings, _ *encodings.Strings) (nextRow, end int) {
	return row, at
}

func quoteJSONKernel(out []byte, _ []encodings.Ref, _ []byte, _ []encodings.Ref, _ *[256]byte) (count, end int) {
	return 0, len(out)
}

func quoteCSVKernel(out []byte, _ []encodings.Ref, _ []byte, _ []encodings.Ref) (count, end int) {
	return 0, len(out)
}
