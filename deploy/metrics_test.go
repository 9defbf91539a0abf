package deploy_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"testing"
	"time"

	"batchwell/metrics"
)

var metricName = regexp.MustCompile(`\b(batchwell|process|go)_[a-z_]+`)

// exposition is the /metrics page of a server that has counted one of everything.
func exposition() string {
	m := metrics.New()
	m.SetBuild("version", "decoder", "cpu")
	m.AddRequest(http.MethodGet, "/healthz", http.StatusOK, time.Millisecond)
	m.AddSkipped("code")
	m.Watch(func() metrics.EngineStats {
		return metrics.EngineStats{
			Memory: map[string]int64{"streams": 1}, CacheUses: map[string]metrics.CacheUse{"id": {}},
		}
	})
	page := httptest.NewRecorder()
	m.Handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/metrics", nil))
	return page.Body.String()
}

func TestEveryMetricNamedExists(t *testing.T) {
	page := exposition()
	for _, file := range []string{"grafana/batchwell.json", "prometheus/alerts.yml"} {
		content, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		names := metricName.FindAllString(string(content), -1)
		if len(names) == 0 {
			t.Errorf("%s names no metric", file)
		}
		for _, name := range names {
			if !regexp.MustCompile(`(?m)^` + name + `[ {]`).MatchString(page) {
				t.Errorf("%s names %s, which the server does not export", file, name)
			}
		}
	}
}
