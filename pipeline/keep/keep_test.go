package keep

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
)

// shelf keeps values that take as many bytes as their key says.
type shelf struct {
	*testing.T
	store  *Store
	values *Map[int64, int64]
	builds atomic.Int64
	closed []int64
}

func newShelf(t *testing.T, store *Store) *shelf {
	t.Cleanup(func() {
		store.Close()
		if store.Used() != 0 {
			t.Errorf("%d bytes were not given back", store.Used())
		}
	})
	return &shelf{T: t, store: store, values: NewMap[int64, int64](store)}
}

func (s *shelf) get(size int64) (*Hold[int64], error) {
	return s.values.Get(s.Context(), size, func(_ context.Context, b *Build) (int64, error) {
		if err := b.Charge("the value", size); err != nil {
			return 0, err
		}
		b.OnClose(func() { s.closed = append(s.closed, size) })
		return s.builds.Add(1), nil
	})
}

func (s *shelf) hold(size int64) *Hold[int64] {
	s.Helper()
	hold, err := s.get(size)
	if err != nil {
		s.Fatal(err)
	}
	return hold
}

func TestCallersShareOneBuild(t *testing.T) {
	s := newShelf(t, NewStore(100))
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() { s.hold(10).Release() })
	}
	group.Wait()
	if s.builds.Load() != 1 || s.store.Used() != 10 {
		t.Errorf("%d builds took %d bytes", s.builds.Load(), s.store.Used())
	}
}

func TestTheLongestIdleGoesFirstAndWhatIsHeldStays(t *testing.T) {
	s := newShelf(t, NewStore(100))
	held := s.hold(20)
	defer held.Release()
	for _, size := range []int64{30, 31, 30, 40} {
		s.hold(size).Release()
	}
	if !slices.Equal(s.closed, []int64{31}) {
		t.Errorf("evicted %v", s.closed)
	}
	for size, want := range map[int64]fault.Kind{90: fault.Overloaded, 101: fault.TooLarge} {
		if _, err := s.get(size); !errors.Is(err, memory.ErrExhausted) || fault.From(err).Kind != want {
			t.Errorf("%d bytes gave %v", size, err)
		}
	}
}

func TestADiscardedValueLastsUntilItsLastHolderLeaves(t *testing.T) {
	s := newShelf(t, NewStore(100))
	old := s.hold(10)
	s.hold(10).Discard()
	fresh := s.hold(10)
	defer fresh.Release()
	if fresh.Value == old.Value || len(s.closed) > 0 {
		t.Fatalf("got %d after %d, and closed %v", fresh.Value, old.Value, s.closed)
	}
	old.Release()
	old.Release()
	if len(s.closed) != 1 || s.store.Used() != 10 {
		t.Errorf("closed %v, and %d bytes are used", s.closed, s.store.Used())
	}
}

func TestABuildOutlivesItsCallerAndShowsTheProgressOfWhatItAwaits(t *testing.T) {
	s := newShelf(t, NewStore(100))
	reported := make(chan struct{})
	finish := make(chan struct{})
	failure := errors.New("no")
	inner := func(_ context.Context, b *Build) (int64, error) {
		b.Report(3, 7, "files")
		close(reported)
		<-finish
		return 0, failure
	}
	outer := func(ctx context.Context, _ *Build) (int64, error) {
		_, err := s.values.Get(ctx, 2, inner)
		return 0, err
	}
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	var problem *fault.Error
	for problem == nil || problem.Progress.Done == 0 {
		_, err := s.values.Get(late, 1, outer)
		problem = fault.From(err)
		<-reported
	}
	if problem.Code != "indexing" || *problem.Progress != (fault.Progress{Done: 3, Total: 7, Unit: "files"}) {
		t.Errorf("got %v", problem)
	}

	close(finish)
	s.store.building.Wait()
	if _, err := s.get(1); !errors.Is(err, failure) {
		t.Errorf("a caller that polls got %v", err)
	}
	s.hold(1).Release()
}

func TestAPanicFailsOnlyItsBuild(t *testing.T) {
	s := newShelf(t, NewStore(100))
	_, err := s.values.Get(t.Context(), 1, func(_ context.Context, b *Build) (int64, error) {
		panic(b.Charge("the value", 50))
	})
	if fault.From(err).Kind != fault.Internal || s.store.Used() != 0 {
		t.Errorf("got %v, with %d bytes used", err, s.store.Used())
	}
}

func TestSpareBytesLeaveRoomForNeededOnes(t *testing.T) {
	s := newShelf(t, NewStore(100))
	account := s.store.NewAccount()
	defer account.Close()
	if !account.ChargeSpare(75) || account.ChargeSpare(1) {
		t.Errorf("%d spare bytes were taken", s.store.Used())
	}
	s.hold(25).Release()
}

func TestALenderGetsBackWhatIsIdle(t *testing.T) {
	lender := memory.NewBudget(1000)
	s := newShelf(t, Borrow(lender, 400))
	held := s.hold(100)
	defer held.Release()
	s.hold(300).Release()
	arena := lender.NewArena()
	defer arena.Close()
	if err := arena.Charge(800); err != nil || lender.Size() != 900 {
		t.Errorf("the lender has %d bytes: %v", lender.Size(), err)
	}
	if _, err := s.get(200); fault.From(err).Kind != fault.Overloaded {
		t.Errorf("borrowing what is in use gave %v", err)
	}
}

func TestSweepSparesWhatWasJustUsed(t *testing.T) {
	s := newShelf(t, NewStore(100))
	s.hold(10).Release()
	if s.store.Sweep(time.Hour) || !s.store.Sweep(0) {
		t.Errorf("evicted %v", s.closed)
	}
}
