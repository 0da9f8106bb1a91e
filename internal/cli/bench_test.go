package cli

import (
	"flag"
	"os"
	"testing"
)

// BenchmarkCommand runs a command line with its output discarded, for profiling:
//
//	go test ./internal/cli -run '^$' -bench Command -cpuprofile cpu.prof -args cat FILE
func BenchmarkCommand(b *testing.B) {
	args := flag.Args()
	if len(args) == 0 {
		args = []string{"cat", "../../testdata/orders.parquet"}
	}
	discard, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		b.Fatal(err)
	}
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = discard
	for b.Loop() {
		if status := Main(args); status != exitDone {
			b.Fatalf("exit status %d", status)
		}
	}
}
