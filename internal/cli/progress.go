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
		for ticks, erase := time.Tick(interval), ""; ; erase = "\r" + ansi.EraseEntireLine {
			select {
			case <-done:
				fmt.Fprint(os.Stderr, erase)
				return
			case <-ticks:
				so, total := progress.Done.Load(), progress.Total.Load()
				reached := text.Percent(min(so, total), total)
				if total <= 0 {
					reached = text.Either(total < 0, text.Size(so), "")
				}
				fmt.Fprintf(os.Stderr, "%s%s… %s", erase, what, reached)
			}
		}
	})
	return analysis.WithProgress(ctx, progress), func() {
		close(done)
		showing.Wait()
	}
}
