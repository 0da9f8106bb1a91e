package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

// calmCollector spares short commands any garbage collection. From the first on, it keeps the heap close to what is live.
var calmCollector = sync.OnceFunc(func() {
	const untilFirst = 600 // percent of the 4 MiB at which Go would start
	paceCollector(untilFirst)
})

// paceCollector comes again after each collection.
func paceCollector(percent uint64) {
	const leastGarbage, leastPercent = 6 << 20, 20
	debug.SetGCPercent(int(percent))
	runtime.AddCleanup(new([32]byte), func(struct{}) {
		live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(live)
		paceCollector(leastPercent + 100*leastGarbage/max(live[0].Value.Uint64(), 4<<20))
	}, struct{}{})
}
