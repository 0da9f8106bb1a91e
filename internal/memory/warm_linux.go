package memory

import (
	"syscall"
	"unsafe"
)

// Libraries take about this much heap as they start, a fault at a time.
const startingHeap = 3 << 20

// heapMark is a variable so that it lies in the heap, and large so that it lies at the heap's end.
var heapMark = make([]byte, 40<<10)

// Another core faults the heap in ahead of the libraries, which saves up to a sixth of a short command.
// Go starts this package before those, as long as it imports nothing above syscall.
func init() {
	go func() {
		stretchHeap(nil)
		go warmHeap()
	}()
}

// stretchHeap makes Go map more heap, as that starts at a random place in its first mapping.
// The room for use's argument takes a stack which, unlike an object, is free again as soon as its goroutine ends.
//
//go:noinline
func stretchHeap(use func([startingHeap]byte)) {
	if use != nil {
		use([startingHeap]byte{})
	}
}

func warmHeap() {
	const populateWrite = 23
	const step = 128 << 10 // nothing else can be mapped during a call
	start := uintptr(unsafe.Pointer(&heapMark[0])) &^ (step - 1)
	for at := start; at < start+startingHeap; at += step {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, at, step, populateWrite) // it is only advice
	}
}
