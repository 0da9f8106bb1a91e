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
	start := sync.OnceFunc(func() { paceCollector(time.Now().Add(-short), 0) })
	afterCollection(start)
	time.AfterFunc(short, start)
})

func afterCollection(do func()) {
	runtime.AddCleanup(new([32]byte), func(struct{}) { do() }, struct{}{})
}

// paceCollector comes again after each collection. It allows as much garbage as has lately been made in a pause, within bounds,
// so that a scan which makes little does not pile it up just by being long.
func paceCollector(last time.Time, madeBefore uint64) {
	const pause, leastGarbage, ampleGarbage, leastHeap = 100 * time.Millisecond, 1 << 20, 4 << 20, 4 << 20
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	now, live, made := time.Now(), float64(max(samples[0].Value.Uint64(), leastHeap)), samples[1].Value.Uint64()
	garbage := float64(made-madeBefore) * float64(pause) / float64(now.Sub(last)+1)
	debug.SetGCPercent(int(100*min(max(garbage, leastGarbage), ampleGarbage+live/5)/live) + 1)
	afterCollection(func() { paceCollector(now, made) })
}
