//go:build !race

package memory

import (
	"syscall"
	"unsafe"
)

// mapHuge returns nothing if it fails.
func mapHuge(size int) []byte {
	data, _ := syscall.Mmap(-1, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
	adviseHuge(data)
	return data
}

func adviseHuge(data []byte) {
	adviseHugeAt(uintptr(unsafe.Pointer(unsafe.SliceData(data))), uintptr(len(data)))
}

func adviseHugeAt(address, size uintptr) {
	toPage := min(-address&uintptr(syscall.Getpagesize()-1), size)
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, address+toPage, size-toPage, syscall.MADV_HUGEPAGE) // it is only advice
}
