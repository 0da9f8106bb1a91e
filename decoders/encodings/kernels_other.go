//go:build !amd64

package encodings

import "unsafe"

var hasKernels = false

func unpackKernel([]int64, []byte, int, bool) int { return 0 }

func zigzagsKernel([]int64, []byte) (count, used int) { return 0, 0 }

func unpackIndicesKernel([]uint32, []byte, int, int) int { return 0 }

func greatestKernel([]uint32) uint32 { return 0 }

func widenKernel(unsafe.Pointer, []byte, bool) int { return 0 }

func narrowRunsKernel([]int64, []byte, bool, *RunTrail, int64) (count, used int) { return 0, 0 }

func narrowKernel([]uint32, []int64, int64) int { return 0 }

func progressionKernel([]int64, int64, int64) int { return 0 }

func momentsKernel([]int64, []int32, []int64, int64, *[8]int32) int { return 0 }
