//go:build !race

package memory

import (
	"runtime"
	"unsafe"
)

// Libraries take about 2 MiB of heap as they start, a fault at a time. Giving them one huge page saves about a tenth of a short command.
// Go starts this package before those, as long as it imports nothing above syscall.
//
// Go starts the heap at a random place, and a huge page cannot go where anything has been touched.
// So an object that is never touched takes up the room before the next one.
func init() {
	const hugePage = 2 << 20
	const probe = 128 << 10        // large enough to come from the heap's end
	const mostSkipped = 1300 << 10 // more would set off a collection, and is most of what the libraries need anyway
	end := uintptr(unsafe.Pointer(unsafe.SliceData(reserve(probe)))) + probe
	if room := int(-end % hugePage); room <= mostSkipped {
		runtime.KeepAlive(reserve(room + 1)) // the byte beyond makes Go map the next page
		adviseHugeAt(end+uintptr(room), hugePage)
	}
}

// reserve takes heap. Where that is fresh from the system, Go does not touch it.
//
//go:noinline
func reserve(size int) []byte { return make([]byte, size) }
