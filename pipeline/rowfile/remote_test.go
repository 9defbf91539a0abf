package rowfile_test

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

	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/storage"
)

// mountStore replaces the data folder by a store on loopback, named s, and
// returns its count of reads.
func mountStore(w *formattest.World, objects map[string][]byte) *atomic.Int64 {
	for name, value := range map[string]string{
		"AWS_ACCESS_KEY_ID": "key", "AWS_SECRET_ACCESS_KEY": "secret",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
	} {
		w.T.Setenv(name, value)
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
	w.T.Cleanup(server.Close)
	options := storage.Options{Files: w.Config.Limits.Files, Endpoint: server.URL}
	tree, err := storage.Open([]string{"s=s3://bucket"}, options)
	w.Must(err)
	w.T.Cleanup(func() { tree.Close() })
	w.Config.Tree = tree
	w.Restart()
	return reads
}

func TestAStoreIsReadInFewRequests(t *testing.T) {
	w := formattest.NewWorld(t)
	reads := mountStore(w, map[string][]byte{
		"small": formattest.Numbered(0, 5000, 100),
		"large": formattest.Numbered(5000, 100, 50_000),
		"gzip":  formattest.WithGzip(formattest.Numbered(5100, 100, 10)),
		"tar":   w.Shard(0, "1.big", strings.Repeat("x", 400_000), "2.txt", "y"),
	})
	d := w.Open("s/small", "s/large", "s/gzip")
	if count := reads.Swap(0); !d.Describe().Remote || count > 15 {
		t.Errorf("%d requests to index three objects", count)
	}
	w.ExpectIDs(d, 4999, 5050, 0, 5150, 2500, 5000)
	reads.Store(0)
	w.ExpectIDs(d, formattest.UpTo(5000)...)
	if reads.Load() != 0 {
		t.Errorf("%d requests for records whose blocks were read", reads.Load())
	}
	if got := w.Texts(w.Open("s/tar"), "txt"); got != "- y" {
		t.Error(got)
	}
}
