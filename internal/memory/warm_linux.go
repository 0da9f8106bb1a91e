package memory

import (
	"syscall"
	"unsafe"
)

// heapMark is a variable so that it lies in the heap, and large so that it lies at the heap's end.
var heapMark = make([]byte, 40<<10)

// Libraries take about 3 MiB of heap as they start, a fault at a time; another core can fault it in
// ahead of them. Go starts this package before those, as long as it imports nothing above syscall.
func init() {
	const populateWrite, length = 23, 3 << 20
	start := uintptr(unsafe.Pointer(&heapMark[0])) &^ uintptr(syscall.Getpagesize()-1)
	go syscall.Syscall(syscall.SYS_MADVISE, start, length, populateWrite) //nolint:errcheck // it is only advice
}
