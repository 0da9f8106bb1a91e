//go:build !amd64

package textfile

var hasKernel = false

func rowKernel([]byte, int, byte, int, []field) (end, count int, doubled bool) { return -1, 0, false }
