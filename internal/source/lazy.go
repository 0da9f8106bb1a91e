package source

import "sync"

// Lazy is a value worked out once. Unlike sync.OnceValues, it tries again after a transient error.
type Lazy[T any] struct {
	mu    sync.Mutex
	done  bool
	value T
	err   error
}

// Get returns the value, calling load if it is not known yet.
func (l *Lazy[T]) Get(load func() (T, error)) (T, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.done {
		l.value, l.err = load()
		l.done = !Transient(l.err)
	}
	return l.value, l.err
}
