package memory

import (
	"runtime"
	"runtime/metrics"
	"sync"
)

const (
	// The collector keeps pace with buffers smaller than this.
	largeBuffer = 1 << 20
	// From this size, huge pages save most of the page faults and waste little.
	hugeBuffer = 4 << 20
)

// growing makes large allocations take turns, so that each sees the one before.
var growing sync.Mutex

// allocate makes a large buffer within the runtime's memory limit. That limit is
// soft, and buffers of other sizes that were given back still lie in the pools.
func allocate(size int) []byte {
	growing.Lock()
	defer growing.Unlock()
	// A sync.Pool is emptied by the second collection.
	for collections := 0; collections < 2 && int64(size) > headroom(); collections++ {
		DropSpares()
		runtime.GC()
	}
	buffer := make([]byte, size)
	if size >= hugeBuffer {
		AdviseHugePages(buffer)
	}
	return buffer
}

func headroom() int64 {
	samples := []metrics.Sample{
		{Name: "/gc/gomemlimit:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(samples)
	value := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	return value(0) - (value(1) - value(2) - value(3))
}
