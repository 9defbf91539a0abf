package metrics

import "github.com/prometheus/client_golang/prometheus"

// EngineStats is the state of the workers, the memory budget and the cache.
type EngineStats struct {
	Workers, BusyWorkers, Indexing int
	MemoryLimit                    int64
	// Memory gives the bytes held for each use. Its keys label a metric.
	Memory map[string]int64

	CacheHits, CacheMisses, CacheBytes, CacheCapacity, CacheEntries, CacheEvictions, CacheDamaged int64
	// CacheUses has a few dozen datasets at most, by their ids, which are hashes and label metrics.
	CacheUses map[string]CacheUse
}

// CacheUse is what the cache does for one dataset.
type CacheUse struct {
	Share                          float64
	Bytes, NeededBytes, PixelBytes int64
}

// Watch reports what stats returns at each scrape. Call it once.
func (m *Metrics) Watch(stats func() EngineStats) {
	m.registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) { stats().collect(out) }))
}

func (s EngineStats) collect(out chan<- prometheus.Metric) {
	const gauge, counter = prometheus.GaugeValue, prometheus.CounterValue
	emit := func(kind prometheus.ValueType, name, help string, value int64) {
		out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, nil), kind, float64(value))
	}
	emit(gauge, "batchwell_workers", "Workers that all streams share.", int64(s.Workers))
	emit(gauge, "batchwell_busy_workers", "Workers running a task.", int64(s.BusyWorkers))
	emit(gauge, "batchwell_indexing_datasets", "Datasets being indexed.", int64(s.Indexing))
	emit(gauge, "batchwell_memory_limit_bytes", "The budget for everything the server holds.", s.MemoryLimit)
	emit(counter, "batchwell_cache_hits_total", "Images served from the cache.", s.CacheHits)
	emit(counter, "batchwell_cache_misses_total", "Images that were not in the cache.", s.CacheMisses)
	emit(counter, "batchwell_cache_evictions_total", "Cache entries dropped to make room.", s.CacheEvictions)
	emit(counter, "batchwell_cache_damaged_total", "Cache entries found damaged and decoded again.", s.CacheDamaged)
	emit(gauge, "batchwell_cache_bytes", "Size of the cache's entries.", s.CacheBytes)
	emit(gauge, "batchwell_cache_capacity_bytes", "Size the cache may grow to.", s.CacheCapacity)
	emit(gauge, "batchwell_cache_entries", "Entries in the cache: images, and the rest of the records that hold them.",
		s.CacheEntries)

	memory := prometheus.NewDesc("batchwell_memory_used_bytes", "Bytes of the budget in use.", []string{"use"}, nil)
	for use, bytes := range s.Memory {
		out <- prometheus.MustNewConstMetric(memory, gauge, float64(bytes), use)
	}
	for id, use := range s.CacheUses {
		use.collect(out, id)
	}
}

func (u CacheUse) collect(out chan<- prometheus.Metric, id string) {
	emit := func(name, help string, value float64) {
		desc := prometheus.NewDesc(name, help, []string{"dataset"}, nil)
		out <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, value, id)
	}
	emit("batchwell_dataset_cached_ratio", "Share of a dataset's images that it has put or found in the cache.",
		u.Share)
	emit("batchwell_dataset_cached_bytes", "Size of a dataset's images in the cache.", float64(u.Bytes))
	emit("batchwell_dataset_cache_needed_bytes", "Cache size that would hold all of a dataset.", float64(u.NeededBytes))
	emit("batchwell_dataset_cache_pixel_bytes", "Cache size that would hold all of a dataset as pixels.",
		float64(u.PixelBytes))
}
