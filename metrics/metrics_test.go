package metrics

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
)

func TestScrape(t *testing.T) {
	m := New()
	stats := EngineStats{}
	m.Watch(func() EngineStats { return stats })
	stats = EngineStats{Workers: 4, CacheHits: 7, Memory: map[string]int64{"batches": 99}}
	stats.CacheUses = map[string]CacheUse{"a1": {Share: 0.25, Bytes: 10, NeededBytes: 40, PixelBytes: 160}}
	m.SetBuild("1.0", "turbo", "avx2")
	m.AddStage(Decode, 1500*time.Millisecond)
	m.AddSkipped("bad_image")
	m.AddRequest(http.MethodPost, "/v1/batches", http.StatusOK, time.Millisecond)
	m.StreamOpened()
	m.StreamOpened()
	m.AddBatch(32, 1000)
	m.AddClientWait(2 * time.Second)
	m.StreamEnded(Stalled)

	response := httptest.NewRecorder()
	m.Handler().ServeHTTP(response, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	for _, line := range []string{
		`batchwell_workers 4`,
		`batchwell_cache_hits_total 7`,
		`batchwell_dataset_cached_ratio{dataset="a1"} 0.25`,
		`batchwell_dataset_cached_bytes{dataset="a1"} 10`,
		`batchwell_dataset_cache_needed_bytes{dataset="a1"} 40`,
		`batchwell_dataset_cache_pixel_bytes{dataset="a1"} 160`,
		`batchwell_memory_used_bytes{use="batches"} 99`,
		`batchwell_build_info{cpu="avx2",decoder="turbo",version="1.0"} 1`,
		`batchwell_stage_seconds_total{stage="decode"} 1.5`,
		`batchwell_stage_seconds_total{stage="read"} 0`,
		`batchwell_skipped_records_total{code="bad_image"} 1`,
		`batchwell_http_requests_total{method="POST",route="/v1/batches",status="200"} 1`,
		`batchwell_open_streams 1`,
		`batchwell_streams_ended_total{outcome="stalled"} 1`,
		`batchwell_records_served_total 32`,
		`batchwell_bytes_served_total 1000`,
		`batchwell_stream_wait_seconds_total{on="client"} 2`,
		`batchwell_stream_wait_seconds_total{on="workers"} 0`,
	} {
		if !strings.Contains(response.Body.String(), "\n"+line+"\n") {
			t.Errorf("the scrape lacks %s", line)
		}
	}
	if problems, err := testutil.GatherAndLint(m.registry); err != nil || len(problems) > 0 {
		t.Errorf("lint: %v %v", problems, err)
	}
}
