package memory

import (
	"syscall"
	"unsafe"
)

// Libraries take about this much heap as they start, a fault at a time.
const startingHeap = 3 << 20

// heapMark is a variable so that it lies in the heap, and large so that it lies at the heap's end.
var heapMark = make([]byte, 40<<10)

// Another core faults the heap in ahead of the libraries, which saves a sixth of a short command.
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
	const populateWrite, hugePage = 23, 2 << 20
	const step = 128 << 10 // nothing else can be mapped during a call
	advise := func(at, length, advice uintptr) {
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, at, length, advice) // it is only advice
	}
	start := uintptr(unsafe.Pointer(&heapMark[0])) &^ (step - 1)
	advise((start+hugePage-1)&^(hugePage-1), 2*hugePage, syscall.MADV_HUGEPAGE)
	for at := start; at < start+startingHeap; at += step {
		advise(at, step, populateWrite)
	}
}
