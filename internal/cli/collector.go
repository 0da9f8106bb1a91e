package cli

import (
	"runtime"
	"runtime/debug"
	"sync"
)

// ballast counts as live, but is never touched and so takes no memory. It spaces collections out.
var ballast struct {
	sync.Once
	block []byte
}

// calmCollector spares short commands any garbage collection. From the first on, it keeps a large heap close to what is live.
func calmCollector() {
	const untilFirst, after = 600, 25 // the former is of the 4 MiB at which Go would start
	debug.SetGCPercent(untilFirst)
	runtime.AddCleanup(new([32]byte), settleCollector, after)
}

func settleCollector(percent int) {
	ballast.Do(func() {
		ballast.block = make([]byte, 32<<20)
		debug.SetGCPercent(percent)
	})
}
