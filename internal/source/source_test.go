package source

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
)

func TestRangesAreExactAndCached(t *testing.T) {
	random, data := rand.New(rand.NewPCG(1, 1)), make([]byte, 5*blockSize+7)
	for i := range data {
		data[i] = byte(random.Int())
	}
	s := FromBytes("test", data)
	window := Window{Source: FromBytes("test", data)}
	for range 500 {
		offset := random.Int64N(s.Size())
		length := random.Int64N(min(s.Size()-offset, blockSize) + 1)
		cached, err1 := s.Bytes(offset, length)
		direct, err2 := window.Bytes(offset, length, random.Int64N(3*blockSize))
		if want := data[offset : offset+length]; err1 != nil || err2 != nil || !bytes.Equal(cached, want) || !bytes.Equal(direct, want) {
			t.Fatalf("%d bytes at %d are wrong: %v, %v", length, offset, err1, err2)
		}
	}
	if read, _ := s.Usage(); read > s.Size() {
		t.Errorf("read %d bytes of a file of %d", read, s.Size())
	}
}

func TestOnlyAFailedFetchIsTransient(t *testing.T) {
	shrunk := New("test", bytes.NewReader(make([]byte, 10)), 100)
	if _, err := shrunk.Bytes(50, 10); !Transient(err) {
		t.Errorf("a short read gave %v", err)
	}
	if _, err := shrunk.Bytes(95, 10); err == nil || Transient(err) {
		t.Errorf("a range outside the file gave %v", err)
	}
}

func TestCacheSharesLoadsAndKeepsToItsBudget(t *testing.T) {
	cache := newCache(10_000)
	var loads atomic.Int64
	get := func(key int) {
		if _, err := cache.LoadBytes(key, func() ([]byte, error) { loads.Add(1); return make([]byte, 4000), nil }); err != nil {
			t.Error(err)
		}
	}
	var all sync.WaitGroup
	for range 20 {
		all.Go(func() { get(1) })
	}
	all.Wait()
	for _, key := range []int{2, 1, 3, 1, 2} { // 3 pushes out 2, as 1 was used later
		get(key)
	}
	if loads.Load() != 4 || cache.used > cache.budget {
		t.Errorf("%d loads, %d bytes held", loads.Load(), cache.used)
	}
	if _, err := cache.LoadBytes(9, func() ([]byte, error) { return nil, errors.New("no") }); err == nil {
		t.Error("a failure was lost")
	}
	if get(9); loads.Load() != 5 {
		t.Error("a failure was kept")
	}
}
