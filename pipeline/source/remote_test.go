package source

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"batchwell/pipeline/storage"
)

// mountStore replaces the data folder by a store on loopback, named s, and
// returns its count of reads.
func (w *world) mountStore(objects map[string][]byte) *atomic.Int64 {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret", "AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		w.t.Setenv(name, value)
	}
	reads := new(atomic.Int64)
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			reads.Add(1)
		}
		object := objects[strings.TrimPrefix(r.URL.Path, "/bucket/")]
		out.Header().Set("ETag", fmt.Sprintf(`"%d"`, len(object)))
		http.ServeContent(out, r, "", time.Unix(1e9, 0), bytes.NewReader(object))
	}))
	w.t.Cleanup(server.Close)
	tree, err := storage.Open([]string{"s=s3://bucket"}, storage.Options{Files: w.config.Limits.Files, Endpoint: server.URL})
	w.must(err)
	w.t.Cleanup(func() { tree.Close() })
	w.config.Tree = tree
	w.restart()
	return reads
}

func TestAStoreIsReadInFewRequests(t *testing.T) {
	w := newWorld(t)
	reads := w.mountStore(map[string][]byte{
		"small": numbered(0, 5000, 100), "large": numbered(5000, 100, 50_000), "gzip": withGzip(numbered(5100, 100, 10)),
		"tar": w.shard(0, "1.big", strings.Repeat("x", 400_000), "2.txt", "y"),
	})
	d := w.open("s/small", "s/large", "s/gzip")
	if count := reads.Swap(0); !d.Describe().Remote || count > 15 {
		t.Errorf("%d requests to index three objects", count)
	}
	w.expectIDs(d, 4999, 5050, 0, 5150, 2500, 5000)
	reads.Store(0)
	if w.expectIDs(d, upTo(5000)...); reads.Load() != 0 {
		t.Errorf("%d requests for records whose blocks were read", reads.Load())
	}
	if got := w.texts(w.open("s/tar"), "txt"); got != "- y" {
		t.Error(got)
	}
}
