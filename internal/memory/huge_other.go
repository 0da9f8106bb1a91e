// The race detector does not see mapped memory.
//go:build !linux || race

package memory

func mapHuge(int) []byte { return nil }

func adviseHuge([]byte) {}
