package cli

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

// calmCollector spares short commands any garbage collection. After that, it keeps the heap close to what is live.
var calmCollector = sync.OnceFunc(func() {
	const untilFirst = 600 // percent of the 4 MiB at which Go would start
	const short = 80 * time.Millisecond
	debug.SetGCPercent(untilFirst)
	start := sync.OnceFunc(paceCollector)
	afterCollection(start)
	time.AfterFunc(short, start)
})

func afterCollection(do func()) {
	runtime.AddCleanup(new([32]byte), func(struct{}) { do() }, struct{}{})
}

// paceCollector comes again after each collection.
func paceCollector() {
	const leastGarbage, leastPercent = 4 << 20, 20
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(leastPercent + 100*leastGarbage/max(live[0].Value.Uint64(), 4<<20)))
	afterCollection(paceCollector)
}
