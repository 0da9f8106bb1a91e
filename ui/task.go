package ui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"strata/internal/analysis"
	"strata/internal/table"
)

// task is a slot for one piece of background work. Starting another cancels the one before, whose
// result is then dropped. Work must not touch the model: it returns a value, which done applies.
type task struct {
	// what says what the work is, for the status line.
	what     string
	started  time.Time
	cancel   context.CancelFunc
	serial   int
	progress *analysis.Progress
}

// applyMsg carries a result back to Update.
type applyMsg func() tea.Cmd

func (t *task) start[T any](what string, work func(context.Context) (T, error), done func(T, error) tea.Cmd) tea.Cmd {
	t.stop()
	ctx, cancel := context.WithCancel(context.Background())
	t.what, t.started, t.cancel, t.progress = what, time.Now(), cancel, new(analysis.Progress)
	ctx = analysis.WithProgress(ctx, t.progress)
	serial := t.serial
	return func() tea.Msg {
		var result T
		err := table.Guard(func() (err error) {
			result, err = work(ctx)
			return err
		})
		return applyMsg(func() tea.Cmd {
			if t.serial != serial {
				return nil
			}
			t.stop()
			return done(result, err)
		})
	}
}

func (t *task) running() bool { return t.cancel != nil }

// slow reports whether the work has gone on long enough to be worth showing.
func (t *task) slow() bool { return t.running() && time.Since(t.started) > noticeable }

const noticeable = 50 * time.Millisecond

func (t *task) stop() {
	if t.running() {
		t.cancel()
		t.cancel = nil
		t.serial++
	}
}
