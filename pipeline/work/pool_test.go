package work

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func TestNoMoreTasksRunThanWorkers(t *testing.T) {
	pool := New(3)
	shares := []*Share{pool.NewShare(), pool.NewShare()}
	var running atomic.Int32
	task := func() error {
		defer running.Add(-1)
		if running.Add(1) > 3 {
			return errors.New("four tasks at once")
		}
		runtime.Gosched()
		return nil
	}
	var callers sync.WaitGroup
	for i := range 20 {
		callers.Go(func() {
			for range 100 {
				if err := shares[i%2].Do(t.Context(), task); err != nil {
					t.Error(err)
				}
			}
		})
	}
	callers.Wait()
	if pool.Busy() != 0 {
		t.Errorf("%d workers were not given back", pool.Busy())
	}
}

func TestTheShareThatUsedLeastGoesFirst(t *testing.T) {
	pool := New(1)
	holder := pool.NewShare()
	holder.acquire()
	var served []time.Duration
	var callers sync.WaitGroup
	for _, used := range []time.Duration{3 * time.Second, time.Second, 2 * time.Second} {
		share := &Share{pool: pool, used: used}
		callers.Go(func() {
			_ = share.Do(t.Context(), func() error {
				served = append(served, used)
				return nil
			})
		})
	}
	for waiting := 0; waiting < 3; runtime.Gosched() {
		pool.mu.Lock()
		waiting = len(pool.waiting)
		pool.mu.Unlock()
	}
	holder.release(time.Now())
	callers.Wait()
	if len(served) != 3 || !slices.IsSorted(served) {
		t.Errorf("served %v", served)
	}
}

func TestACancelledTaskDoesNotRun(t *testing.T) {
	pool := New(1)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err := pool.NewShare().Do(ctx, func() error { return errors.New("it ran") })
	if !errors.Is(err, context.Canceled) || pool.Busy() != 0 {
		t.Errorf("got %v with %d workers busy", err, pool.Busy())
	}
}
