package cache

import (
	"testing"

	"golang.org/x/sys/unix"
)

// BenchmarkFirstTouch shows what filling a cache costs before any decoding: a
// write to memory that the process has not had yet, against one to memory that it has.
// Run it with -benchtime 4x. A virtual machine whose host lends it pages lazily pays most.
func BenchmarkFirstTouch(b *testing.B) {
	ways := []struct {
		name    string
		page    int64
		prepare func(b *testing.B, memory []byte)
	}{
		{"small pages", smallPage, func(*testing.B, []byte) {}},
		{"huge pages", hugePage, func(*testing.B, []byte) {}},
		{"small pages, prefaulted", smallPage, prefault},
		{"huge pages, prefaulted", hugePage, prefault},
		{"touched before", hugePage, func(b *testing.B, memory []byte) {
			b.StopTimer()
			clear(memory)
			b.StartTimer()
		}},
	}
	for _, way := range ways {
		b.Run(way.name, func(run *testing.B) {
			for run.Loop() {
				var m mapping
				if err := m.mapPages(largestSegment, way.page); err != nil {
					run.Fatal(err)
				}
				b.Cleanup(m.unmap) // Not sooner, or the next one would get these pages.
				way.prepare(run, m.memory)
				clear(m.memory)
			}
			run.ReportMetric(run.Elapsed().Seconds()*1e9/float64(run.N*largestSegment), "ms/MB")
		})
	}
}

func prefault(b *testing.B, memory []byte) {
	if err := unix.Madvise(memory, unix.MADV_POPULATE_WRITE); err != nil {
		b.Skip("this kernel cannot prefault: ", err)
	}
}
