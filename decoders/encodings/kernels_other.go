//go:build !amd64

package encodings

var hasKernels = false

func unpackKernel([]int64, []byte, int, bool) int { return 0 }

func zigzagsKernel([]int64, []byte) (count, used int) { return 0, 0 }
