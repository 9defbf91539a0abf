package cache

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"batchwell/pipeline/memory"
)

const imageSize = 20_000

func keyOf(id int) (key Key) {
	binary.LittleEndian.PutUint64(key[:], uint64(id))
	return key
}

func valueOf(id int) []byte {
	return bytes.Repeat([]byte{byte(id), byte(id >> 8), byte(id >> 16), 1}, imageSize/4+id%7)
}

// open returns a cache and the function that moves its clock on.
func open(t testing.TB, size int64, dir string) (*Cache, func(time.Duration)) {
	t.Helper()
	c, err := New(size, dir, size)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close() })
	var ahead atomic.Int64
	c.now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	return c, func(d time.Duration) { ahead.Add(int64(d)) }
}

func eachKind(t *testing.T, test func(t *testing.T, dir string)) {
	t.Run("memory", func(t *testing.T) { test(t, "") })
	t.Run("disk", func(t *testing.T) { test(t, t.TempDir()) })
}

// get uses the cache as the pipeline does, and checks what it serves.
func get(t testing.TB, v *View, id int) (hit bool) {
	entry, claim, err := v.Fetch(context.Background(), keyOf(id), memory.Heap{})
	if err != nil {
		t.Error(err)
		return false
	}
	want := valueOf(id)
	if claim != nil {
		defer claim.Abandon()
		if copy(claim.Reserve(len(want)), want) == 0 {
			return false
		}
		entry = claim.Commit(keyOf(-id))
	}
	defer entry.Release()
	if !bytes.Equal(entry.Data, want) || entry.Meta != keyOf(-id) {
		t.Errorf("entry %d has the wrong bytes", id)
	}
	return claim == nil
}

// epoch reads n ids from first in a shuffled order, and counts the hits.
func epoch(t testing.TB, v *View, first, n int, seed uint64) (hits int) {
	for _, i := range rand.New(rand.NewPCG(seed, 0)).Perm(n) {
		if get(t, v, first+i) {
			hits++
		}
	}
	return hits
}

func TestHalfCachedHitsHalfOfEveryEpoch(t *testing.T) {
	eachKind(t, func(t *testing.T, dir string) {
		c, wait := open(t, 200*imageSize, dir)
		v := c.View("test", 1)
		epoch(t, v, 0, 400, 0)
		kept := int(c.Stats().Entries)
		for seed := range uint64(3) {
			wait(time.Hour)
			if hits := epoch(t, v, 0, 400, seed+1); hits != kept || hits < 190 {
				t.Errorf("%d hits with %d entries", hits, kept)
			}
		}
		s := c.Stats()
		if s.Bytes > s.Capacity || s.Evictions > 0 || s.Hits != int64(3*kept) || s.Hits+s.Misses != 1600 {
			t.Errorf("%+v", s)
		}
	})
}

func TestOnlyIdleDatasetsAreEvicted(t *testing.T) {
	eachKind(t, func(t *testing.T, dir string) {
		c, wait := open(t, 200*imageSize, dir)
		first := c.View("test", 1)
		busy := c.View("test", 1)
		idle := c.View("test", 1)
		late := c.View("test", 1)
		epoch(t, first, 0, 90, 0)
		epoch(t, busy, 0, 90, 0)
		epoch(t, idle, 1000, 200, 0)
		epoch(t, late, 2000, 80, 0)
		if c.Stats().Evictions > 0 {
			t.Fatal("evicted from a dataset in use")
		}
		wait(2 * idleAfter)
		get(t, busy, 0)
		epoch(t, late, 2000, 200, 0)
		kept := epoch(t, busy, 0, 90, 1)
		gained := epoch(t, late, 2000, 200, 1)
		if kept != 90 || gained < 95 {
			t.Errorf("the busy dataset kept %d entries and the new one gained %d", kept, gained)
		}
	})
}

func TestAnEntryInUseOutlivesEvictionAndClose(t *testing.T) {
	c, wait := open(t, 50*imageSize, "")
	v := c.View("test", 1)
	epoch(t, v, 0, 40, 0)
	held, _, _ := v.Fetch(t.Context(), keyOf(7), nil)
	wait(2 * idleAfter)
	epoch(t, c.View("test", 1), 1000, 100, 0)
	evictions := c.Stats().Evictions
	c.Close()
	if evictions == 0 || !bytes.Equal(held.Data, valueOf(7)) {
		t.Errorf("the entry changed, or nothing was evicted (%d)", evictions)
	}
	held.Release()
	if held.spot.segment.whole != nil || get(t, v, 7) {
		t.Error("a closed cache holds memory")
	}
}

func TestTrainersThatStartTogetherDecodeOnce(t *testing.T) {
	eachKind(t, func(t *testing.T, dir string) {
		c, _ := open(t, 1<<30, dir)
		var trainers sync.WaitGroup
		for range 8 {
			trainers.Go(func() { epoch(t, c.View("test", 1), 0, 200, 0) })
		}
		trainers.Wait()
		if s := c.Stats(); s.Misses != 200 || s.Hits != 1400 {
			t.Errorf("%+v", s)
		}
	})
}

func TestChurnStaysWithinTheSize(t *testing.T) {
	eachKind(t, func(t *testing.T, dir string) {
		c, wait := open(t, 60*imageSize, dir)
		var trainers sync.WaitGroup
		for trainer := range 4 {
			trainers.Go(func() {
				for round := range 30 {
					epoch(t, c.View("test", 1), 20*(round+trainer), 40, 0)
					wait(idleAfter)
					if c.Stats().Bytes > c.size {
						t.Errorf("%+v", c.Stats())
					}
				}
			})
		}
		trainers.Wait()
		c.Close()
		if c.Stats().Evictions == 0 || c.Stats().Bytes != 0 {
			t.Errorf("%+v", c.Stats())
		}
	})
}

func TestAbandonedRoomIsUsedAgainAndWaitersGoOn(t *testing.T) {
	eachKind(t, func(t *testing.T, dir string) {
		c, _ := open(t, 10*imageSize, dir)
		v := c.View("test", 1)
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		for range 50 {
			_, claim, _ := v.Fetch(t.Context(), keyOf(0), memory.Heap{})
			if claim.Reserve(imageSize) == nil {
				t.Fatal("abandoned claims filled the cache")
			}
			if _, _, err := v.Fetch(cancelled, keyOf(0), nil); !errors.Is(err, context.Canceled) {
				t.Fatalf("a second fetch did not wait: %v", err)
			}
			claim.Abandon()
		}
	})
}

func TestAHitInMemoryAllocatesNothing(t *testing.T) {
	c, _ := open(t, 1<<20, "")
	v := c.View("test", 1)
	get(t, v, 1)
	if allocations := testing.AllocsPerRun(100, func() {
		entry, _, _ := v.Fetch(t.Context(), keyOf(1), nil)
		entry.Release()
	}); allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func TestTheIndexTakesNoMoreThanItIsCharged(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const indexBytes = 60_000 * entryOverhead
	before := heap()
	c, _ := New(1<<30, "", indexBytes)
	defer c.Close()
	v := c.View("test", 1)
	for id := range 100_000 {
		if _, claim, _ := v.Fetch(t.Context(), keyOf(id), nil); claim.Reserve(1) != nil {
			claim.Commit([16]byte{}).Release()
		}
	}
	if grown := heap() - before; grown > indexBytes || c.Stats().IndexBytes != indexBytes {
		t.Errorf("the heap grew by %d with %+v", grown, c.Stats())
	}
}

// Run with -benchtime 1000x, so that each fill is of a new entry.
func BenchmarkFillThenHit(b *testing.B) {
	const entries, size = 1000, 600_000
	pixels := make([]byte, size)
	for name, dir := range map[string]string{"memory": "", "disk": b.TempDir()} {
		c, _ := open(b, 1<<30, dir)
		v := c.View("test", 1)
		for _, pass := range []string{"fill", "hit"} {
			b.Run(name+"/"+pass, func(b *testing.B) {
				for id := 0; b.Loop(); id++ {
					entry, claim, _ := v.Fetch(b.Context(), keyOf(id%entries), reused(pixels))
					if claim != nil {
						copy(claim.Reserve(size), pixels)
						entry = claim.Commit([16]byte{})
					}
					entry.Release()
				}
			})
		}
	}
}

type reused []byte

func (r reused) Alloc(n int) ([]byte, error) { return r[:n], nil }
