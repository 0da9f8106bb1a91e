package cli

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"

	"strata/internal/analysis"
	"strata/internal/text"
)

// showProgress keeps a line on standard error up to date with long work, if that is a terminal.
func showProgress(ctx context.Context, what string) (_ context.Context, stop func()) {
	const interval = 300 * time.Millisecond
	if !term.IsTerminal(os.Stderr.Fd()) {
		return ctx, func() {}
	}
	progress, done := new(analysis.Progress), make(chan struct{})
	var showing sync.WaitGroup
	showing.Go(func() {
		defer fmt.Fprint(os.Stderr, "\r"+ansi.EraseEntireLine)
		for ticks := time.Tick(interval); ; {
			select {
			case <-done:
				return
			case <-ticks:
				total := progress.Total.Load()
				fmt.Fprintf(os.Stderr, "\r%s%s… %s", ansi.EraseEntireLine, what, text.Percent(min(progress.Done.Load(), total), total))
			}
		}
	})
	return analysis.WithProgress(ctx, progress), func() {
		close(done)
		showing.Wait()
	}
}
