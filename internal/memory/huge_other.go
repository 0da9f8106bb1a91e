//go:build !linux

package memory

func mapHuge(int) []byte { return nil }

func adviseHuge([]byte) {}
