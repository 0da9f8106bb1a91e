package source

import (
	"container/list"
	"errors"
	"sync"
)

// Cache holds immutable blocks, raw or decoded, and drops the least recently used past its budget.
type Cache struct {
	mu      sync.Mutex
	budget  int64
	used    int64
	entries map[any]*entry
	recent  list.List
}

type entry struct {
	key     any
	value   any
	size    int64
	err     error
	ready   chan struct{}
	element *list.Element
}

// entryOverhead stops a flood of tiny blocks from escaping the budget.
const entryOverhead = 256

var errAbandoned = errors.New("internal error: a shared load did not finish")

// newCache makes a cache of budget bytes.
func newCache(budget int64) *Cache {
	return &Cache{budget: budget, entries: map[any]*entry{}}
}

// Load returns the value under key. Concurrent misses share one call of load, which also reports
// the value's size. Failures are not kept.
func (c *Cache) Load[T any](key any, load func() (T, int64, error)) (T, error) {
	e, found := c.claim(key)
	if found {
		<-e.ready
	} else {
		func() {
			defer c.settle(e)
			e.value, e.size, e.err = load()
		}()
	}
	value, _ := e.value.(T)
	return value, e.err
}

// LoadBytes is Load for a block of bytes.
func (c *Cache) LoadBytes(key any, load func() ([]byte, error)) ([]byte, error) {
	return c.Load(key, func() ([]byte, int64, error) {
		data, err := load()
		return data, int64(cap(data)), err
	})
}

// Peek returns the value under key if it has been loaded, and otherwise nil.
func (c *Cache) Peek(key any) any {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.entries[key]; e != nil && e.element != nil {
		return e.value
	}
	return nil
}

func (c *Cache) claim(key any) (e *entry, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e, found = c.entries[key]; !found {
		e = &entry{key: key, ready: make(chan struct{}), err: errAbandoned}
		c.entries[key] = e
	} else if e.element != nil {
		c.recent.MoveToFront(e.element)
	}
	return e, found
}

func (c *Cache) settle(e *entry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer close(e.ready)
	if e.err != nil {
		delete(c.entries, e.key)
		return
	}
	e.element = c.recent.PushFront(e)
	c.used += e.size + entryOverhead
	// The newest entry stays even if it is over budget alone: its caller is about to use it again.
	for c.used > c.budget && c.recent.Len() > 1 {
		oldest := c.recent.Remove(c.recent.Back()).(*entry)
		delete(c.entries, oldest.key)
		c.used -= oldest.size + entryOverhead
	}
}
