package api

import (
	"net/http"
	"strings"
	"testing"
)

func TestTheLogSaysOnceThatACacheIsTooSmall(t *testing.T) {
	r := startWithCache(t, t.TempDir(), 1<<20)
	for range 2 {
		r.expect(http.StatusOK, "POST /v1/batches?format=msgpack", exampleSpec("manifest"))
	}
	r.eventually("both streams are logged", func() bool { return strings.Count(r.log.String(), "cache_share") == 2 })
	same(t, "the times advised", strings.Count(r.log.String(), "--cache-size"), 1)
}
