package pipeline

import (
	"archive/tar"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"batchwell/pipeline/example/exampletest"
	"batchwell/pipeline/format/formattest"
	"batchwell/pipeline/format/tfrecord"
	"batchwell/pipeline/order"
	"batchwell/pipeline/storage"
	"batchwell/pipeline/storage/storagetest"
)

// A storeFront stands before a store.
type storeFront func(w http.ResponseWriter, r *http.Request, store http.Handler)

// newStoreWorld mounts a store as "d".
func newStoreWorld(t *testing.T, front storeFront) (*world, *storagetest.Store) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	store := storagetest.New(t)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		front(w, r, store)
	}))
	t.Cleanup(server.Close)
	tree, err := storage.Open([]string{"d=s3://bucket"}, storage.Options{Endpoint: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tree.Close() })
	return newWorld(t, func(c *Config) { c.Tree = tree }, func(c *Config) { c.CacheSize = 64 << 20 }), store
}

// storePhotos stores the same photos in each format. They are too large to be held as small records are.
func (w *world) storePhotos(store *storagetest.Store, count int) {
	var records []byte
	var shard bytes.Buffer
	members := tar.NewWriter(&shard)
	addMember := func(name string, content []byte) {
		w.must(members.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
		_, err := members.Write(content)
		w.must(err)
	}
	manifest := []byte("image,label\n")
	for i := range count {
		encoded := slices.Concat(photo(48, 40, i), make([]byte, 60_000))
		name := fmt.Sprintf("%d/%d.jpg", i%2, i)
		store.Put("photos/"+name, encoded)
		manifest = fmt.Appendf(manifest, "%s,%d\n", name, i%2)
		record := fields{"image": [][]byte{encoded}, "label": []int64{int64(i % 2)}}
		records = tfrecord.Append(records, exampletest.MarshalSequence(record, nil))
		addMember(fmt.Sprintf("%d.image", i), encoded)
		addMember(fmt.Sprintf("%d.label", i), fmt.Append(nil, i%2))
	}
	w.must(members.Close())
	store.Put("photos.tfrecord", records)
	store.Put("photos.tar", shard.Bytes())
	store.Put("photos.csv", manifest)
}

func TestASecondEpochWithinTheCacheReadsNothingFromTheStore(t *testing.T) {
	const photos, batchSize = 40, 8
	for files, dir := range map[string]string{
		"photos.tfrecord": "", "photos.tar": "", "photos.csv": `"dir": "d/photos",`, "photos": "",
	} {
		for name, transform := range map[string]string{"resized": "resize", "augmented": "random_resized_crop"} {
			t.Run(files+" "+name, func(t *testing.T) {
				var reads atomic.Int64
				w, store := newStoreWorld(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
					if r.Method == http.MethodGet && r.URL.RawQuery == "" {
						reads.Add(1)
					}
					store.ServeHTTP(w, r)
				})
				w.storePhotos(store, photos)
				text := fmt.Sprintf(`{"files": "d/%s", "batch": {"size": %d}, "features": {"label": {"dtype": "int64"},
					"image": {"image": {%s "transforms": [{%q: {"height": 16, "width": 16}}]}}}}`,
					files, batchSize, dir, transform)
				opened, err := w.open(text)
				w.must(err)
				defer opened.Close()
				reads.Store(0)
				epoch := func(seed int64) (served int, requests int64) {
					params := order.Params{Shuffle: new(true), Seed: &seed}
					return len(slices.Concat(w.served(text, params)...)), reads.Swap(0)
				}
				served, requests := epoch(1)
				// The records of the first batch may each ask for the manifest.
				if served != photos || requests == 0 || requests > photos+batchSize {
					t.Errorf("the first epoch served %d photos in %d reads", served, requests)
				}
				served, requests = epoch(2)
				if served != photos || requests != 0 {
					t.Errorf("the second epoch served %d photos in %d reads", served, requests)
				}
			})
		}
	}
}

func TestANewStreamHasTheNewPixelsOfAReplacedObjectHoweverSlowTheListing(t *testing.T) {
	const text = `{"files": "d/photos", "batch": {"size": 2}, "features": {"image": {"image": {}}}}`
	w, store := newStoreWorld(t, func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.FormValue("prefix") == "photos/" && r.FormValue("delimiter") == "" {
			time.Sleep(time.Second)
		}
		store.ServeHTTP(w, r)
	})
	store.Put("photos/cat/1.jpg", photo(48, 40, 1))
	old := w.digest(text, order.Params{})
	store.Put("photos/cat/1.jpg", photo(48, 40, 2))
	uncached := w.with(func(c *Config) { c.Tree = store.Tree })
	got := w.digest(text, order.Params{})
	if got == old || got != uncached.digest(text, order.Params{}) {
		t.Error("the batch depends on what the cache holds")
	}
}

func TestATableThatGoogleWouldInflateIsServed(t *testing.T) {
	const rows = "n,m\n4,5\n7,8\n"
	stored := formattest.WithGzip([]byte(rows))
	google := func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.URL.Path != "/bucket/rows.csv" {
			store.ServeHTTP(w, r)
			return
		}
		w.Header().Set("X-Goog-Stored-Content-Encoding", "gzip")
		w.Header().Set("X-Goog-Stored-Content-Length", fmt.Sprint(len(stored)))
		if r.Header.Get("Accept-Encoding") == "gzip" {
			w.Header().Set("Content-Encoding", "gzip")
			store.ServeHTTP(w, r)
			return
		}
		w.Header().Set("ETag", `W/"1"`)
		w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
		w.(http.Flusher).Flush()
		fmt.Fprint(w, rows)
	}
	for _, files := range []string{"rows.csv", "*.csv"} {
		w, store := newStoreWorld(t, google)
		store.Put("rows.csv", stored)
		w.expect(`{"files": "d/`+files+`", "batch": {"size": 2}, "features": {"n": {"dtype": "int64"}}}`, "n=[4 7]")
	}
}
