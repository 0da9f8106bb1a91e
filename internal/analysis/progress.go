package analysis

import (
	"context"
	"sync/atomic"
)

// Progress is how far some long work has come, in units of the work's own choosing.
type Progress struct{ Done, Total atomic.Int64 }

type progressKey struct{}

// WithProgress makes the work under a context report to p.
func WithProgress(ctx context.Context, p *Progress) context.Context {
	return context.WithValue(ctx, progressKey{}, p)
}

// Expect starts counting towards a total.
func Expect(ctx context.Context, total int64) {
	if p, ok := ctx.Value(progressKey{}).(*Progress); ok {
		p.Done.Store(0)
		p.Total.Store(total)
	}
}

// Advance counts some work as done. A Scan does so for its rows.
func Advance(ctx context.Context, by int64) {
	if p, ok := ctx.Value(progressKey{}).(*Progress); ok {
		p.Done.Add(by)
	}
}
