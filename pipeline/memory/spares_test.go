package memory

import (
	"runtime"
	"testing"
	"time"
)

func TestALargerSpareIsLentWithinTheBudgetsExcessAndNotCharged(t *testing.T) {
	const asked, spareSize = 2 << 20, 3 << 20
	for budgetSize, want := range map[int64]int{excessShare << 20: spareSize, excessShare<<20 - excessShare: asked} {
		DropSpares()
		Put(Get(spareSize))
		budget := NewBudget(budgetSize)
		arena := budget.NewArena()
		if _, err := arena.Alloc(asked); err != nil {
			t.Fatal(err)
		}
		if held := cap(arena.buffers[0]); held != want || arena.Size() != asked {
			t.Errorf("a budget of %d lent %d bytes and charged %d", budgetSize, held, arena.Size())
		}
		arena.Close()
		if budget.excess.Load() != 0 {
			t.Errorf("%d bytes of excess are left", budget.excess.Load())
		}
	}
}

func idleSpares() int {
	spares.mu.Lock()
	defer spares.mu.Unlock()
	return len(spares.idle)
}

func TestGrowingSizesLeaveOneSpare(t *testing.T) {
	DropSpares()
	arena := NewBudget(1 << 30).NewArena()
	for size := largeBuffer; size < 8*largeBuffer; size += size / 4 {
		if _, err := arena.Alloc(size); err != nil {
			t.Fatal(err)
		}
		arena.Close()
	}
	if idleSpares() > 1 {
		t.Errorf("%d buffers are idle", idleSpares())
	}
}

func TestIdleSparesGoWithTheCollections(t *testing.T) {
	Put(Get(largeBuffer))
	for range 1000 {
		if idleSpares() == 0 {
			return
		}
		runtime.GC()
		time.Sleep(time.Millisecond)
	}
	t.Errorf("%d buffers are still idle", idleSpares())
}
