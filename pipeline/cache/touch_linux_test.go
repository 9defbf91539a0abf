package cache

import (
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// BenchmarkFirstTouch shows what filling a cache costs beyond decoding: the processor time of
// a first write to memory, against a second. A virtual machine whose host lends it
// pages as they are touched pays most. Run it with -benchtime 8x, which takes 2 GiB in all.
func BenchmarkFirstTouch(all *testing.B) {
	for _, way := range []struct {
		name     string
		page     int64
		prefault bool
	}{
		{"small pages", smallPage, false},
		{"huge pages", hugePage, false},
		{"small pages prefaulted", smallPage, true},
		{"huge pages prefaulted", hugePage, true},
	} {
		all.Run(way.name, func(b *testing.B) {
			var first, second time.Duration
			for b.Loop() {
				var m mapping
				if err := m.mapPages(largestSegment, way.page); err != nil {
					b.Fatal(err)
				}
				all.Cleanup(m.unmap) // Not sooner, or the next one would get these pages.
				first += timeToWrite(b, m.memory, way.prefault)
				second += timeToWrite(b, m.memory, false)
			}
			megabytes := float64(b.N) * largestSegment / 1e6
			b.ReportMetric(first.Seconds()*1e3/megabytes, "first-ms/MB")
			b.ReportMetric(second.Seconds()*1e3/megabytes, "second-ms/MB")
		})
	}
}

func timeToWrite(b *testing.B, memory []byte, prefault bool) time.Duration {
	start := processorTime(b)
	if prefault && unix.Madvise(memory, unix.MADV_POPULATE_WRITE) != nil {
		b.Skip("this kernel cannot prefault")
	}
	clear(memory)
	return processorTime(b) - start
}

func processorTime(b *testing.B) time.Duration {
	var now unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_PROCESS_CPUTIME_ID, &now); err != nil {
		b.Fatal(err)
	}
	return time.Duration(now.Nano())
}
