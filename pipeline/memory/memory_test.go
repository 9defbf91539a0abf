package memory

import (
	"errors"
	"testing"
	"unsafe"

	"batchwell/pipeline/fault"
)

func TestPooledBuffersAreAlignedAndWasteLittle(t *testing.T) {
	for n := 1; n < 8<<20; n += n/7 + 1 {
		buffer := Get(n)
		if len(buffer) != n || int64(cap(buffer)) != Footprint(n) || cap(buffer) > max(256, n+n/8+1) ||
			uintptr(unsafe.Pointer(&buffer[0]))%alignment != 0 {
			t.Fatalf("Get(%d) has length %d and capacity %d at %p", n, len(buffer), cap(buffer), buffer)
		}
		Put(buffer)
	}
}

func TestTheLastTenthIsKeptForRunningStreams(t *testing.T) {
	budget := NewBudget(1000)
	running, newcomer := budget.NewAccount(), budget.NewAccount()
	if err := running.Charge(850); err != nil {
		t.Fatal(err)
	}
	running.Admit()
	if err := newcomer.Charge(100); !errors.Is(err, ErrExhausted) || fault.From(err).Kind != fault.Overloaded {
		t.Errorf("newcomer: %v", err)
	}
	if err := running.Charge(150); err != nil {
		t.Errorf("running: %v", err)
	}
	if err := running.Charge(1); err == nil || fault.From(err).Kind != fault.TooLarge {
		t.Errorf("past the whole budget: %v", err)
	}
	running.Refund(1000)
	running.Shrink()
	if budget.Used() != 0 {
		t.Errorf("%d bytes are left out", budget.Used())
	}
}

func TestArenaBuffersDoNotOverlap(t *testing.T) {
	budget := NewBudget(8 << 20)
	arena := budget.NewArena()
	var buffers [][]byte
	for i := range 200 {
		buffer, err := arena.Alloc(i * 37)
		if err != nil {
			t.Fatal(err)
		}
		for j := range buffer[:cap(buffer)] {
			buffer[j] = byte(i)
		}
		buffers = append(buffers, buffer)
	}
	for i, buffer := range buffers[1:] {
		if buffer[0] != byte(i+1) || buffer[len(buffer)-1] != byte(i+1) {
			t.Fatalf("buffer %d was overwritten", i+1)
		}
	}
	if arena.Close(); budget.Used() != 0 {
		t.Errorf("%d bytes are left out", budget.Used())
	}
}
