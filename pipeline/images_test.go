package pipeline

import (
	"archive/tar"
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"testing"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/order"
)

func TestImageShapesAndLayouts(t *testing.T) {
	w := newWorld(t)
	wide, tall := greyPNG([]byte{0, 255}), greyPNG([]byte{51}, []byte{102})
	w.examples("d", fields{"v": [][]byte{wide}, "list": [][]byte{wide, tall}}, fields{"v": [][]byte{tall}})
	const grey = `"image": {"channels": 1}`
	w.expect(one(grey+`, "pad": 7`), "v=[[[[0] [255]] [[7] [7]]] [[[51] [7]] [[102] [7]]]] lengths=[[1 2] [2 1]]")
	w.expect(one(grey, ragged), "v=[[0] [255] [51] [102]] lengths=[[1 2] [2 1]]")
	w.expect(one(`"image": {"layout": "chw"}`, `"batch": {"size": 1}`),
		"v=[[[[0 255]] [[0 255]] [[0 255]]]] lengths=[[1 2]] | v=[[[[51] [102]] [[51] [102]] [[51] [102]]]] "+
			"lengths=[[2 1]]")
	w.expect(one(`"dtype": "float16", "image": {"channels": 1, "mean": 0.2, "std": 0.2}`, ragged),
		"v=[[-1] [4] [0] [1]] lengths=[[1 2] [2 1]]")
	w.expect(one(`"from": "list", "shape": [-1], `+grey, ragged),
		"v=[[0] [255] [51] [102]] lengths=[[2 2 2] [0 0 0]] items=[[1 2] [2 1]]")
	w.expect(one(`"from": ["v", "v"], `+grey, ragged),
		"v=[[[0 0]] [[255 255]] [[51 51]] [[102 102]]] lengths=[[1 2] [2 1]]")
	w.refuse(one(`"from": "list", `+grey), "wrong_count", "number of images")
	w.refuse(one(`"dtype": "string"`), "not_utf8", "encoded image")
}

func TestBoxesMasksAndGeometryFollowTheirImage(t *testing.T) {
	w := newWorld(t)
	w.examples("d", fields{
		"image":  [][]byte{greyPNG([]byte{10, 20, 30, 40}, []byte{50, 60, 70, 80})},
		"mask":   [][]byte{greyPNG([]byte{1, 2, 3, 4}, []byte{5, 6, 7, 8})},
		"boxes":  []float32{0, 0, 1, 2, 0, 0, 2, 1, 2, 1, 4, 2},
		"labels": texts("gone", "left", "right"),
	})
	withBoxes := func(boxes string) string {
		return `{"files": "d", "features": {
			"image": {"image": {"channels": 1, "transforms": [{"center_crop": {"height": 2, "width": 2}}, ` +
			`{"random_flip": {"p": 1}}]}},
			"mask": {"mask": {"image": "image"}}, "place": {"geometry": "image"}, "labels": {"dtype": "string", ` +
			`"shape": [-1]},
			"boxes": {"shape": [-1, 4], "boxes": {"image": "image", "format": "xyxy", ` + boxes + `}}}}`
	}
	w.expect(withBoxes(`"normalized": false, "with": ["labels"]`),
		`boxes=[[[1 0 2 1] [0 1 1 2]]] lengths=[2] image=[[[[30] [20]] [[70] [60]]]] labels=[["left" "right"]] `+
			`lengths=[2] mask=[[[3 2] [7 6]]] place=[[2 4 1 -1 0 3]]`)
	w.refuse(withBoxes(`"normalized": false`), "invalid_spec", "boxes.with is required")
}

func TestBoxesThatCannotBeRight(t *testing.T) {
	w := newWorld(t)
	w.examples("d", fields{"image": [][]byte{photo(40, 40, 1)}, "boxes": []float32{1, 2, 30, 30},
		"labels": []int64{1, 2}})
	withBoxes := func(boxes string) string {
		return `{"files": "d", "features": {"image": {"image": {}}, "labels": {"dtype": "int64", "shape": [-1]},
			"boxes": {"shape": [-1, 4], "boxes": {"image": "image", "format": "xyxy", ` + boxes + `}}}}`
	}
	w.refuse(withBoxes(`"normalized": true`), "bad_box", `"normalized": false`)
	w.refuse(withBoxes(`"normalized": false, "with": ["labels"]`), "wrong_count", "1 boxes", "2 rows")
}

func TestManifestsAndFolders(t *testing.T) {
	w := newWorld(t)
	w.write("pets/dog/b.png", greyPNG([]byte{2}))
	w.write("pets/cat/a.png", greyPNG([]byte{1}))
	w.write("pets/cat/.DS_Store", []byte("stray"))
	w.write("d", []byte("file,label\ndog/b.png,7\ncat\\a,8\n"))
	w.expect(one(`"from": "file", "image": {"dir": "pets", "channels": 1}`, ragged),
		"v=[[2] [1]] lengths=[[1 1] [1 1]]")
	w.expect(`{"files": "pets", "features": {"image": {"image": {"channels": 1}}, "label": {}}, `+ragged+`}`,
		"image=[[1] [2]] lengths=[[1 1] [1 1]] label=[0 1]")
	w.refuse(one(`"from": "file", "image": {}`), "not_an_image", "dir")
	if _, err := w.shown(one(`"from": "file", "image": {"dir": "../"}`)); err == nil {
		t.Error("an image folder outside the data was accepted")
	}
}

const augmented = `{"files": "d", "on_error": "skip", "batch": {"size": 5}, "features": {
	"image": {"dtype": "float32", "image": {"transforms": [{"resize": {"short_side": 40}}, ` +
	`{"random_resized_crop": {"height": 16, "width": 24}}, {"random_flip": {}}]}},
	"crop": {"from": "image", "image": {"transforms": [{"random_crop": {"height": 9, "width": 9}}]}},
	"n": {"dtype": "int64", "shape": [-1]}}}`

const photoCount = 23

func (w *world) writePhotos() {
	var records []fields
	for i := range photoCount {
		records = append(records, fields{"image": [][]byte{photo(30+i, 70-i, i)}, "n": make([]int64, i%4)})
	}
	cut := photo(64, 64, 1)
	w.examples("d", append(records, fields{"image": [][]byte{cut[:len(cut)-200]}})...)
}

func cached(size int64, dir string) func(*Config) {
	return func(c *Config) { c.CacheSize, c.CacheDir = size, dir }
}

func TestBytesDependOnNeitherWorkersNorCache(t *testing.T) {
	w := newWorld(t, func(c *Config) { c.Workers = 1 })
	w.writePhotos()
	params := order.Params{Shuffle: new(true), Seed: new(int64(3)), Epochs: new(int64(3))}
	want, disk := w.digest(augmented, params), t.TempDir()
	for name, change := range map[string]func(*Config){
		"8 workers": func(c *Config) { c.Workers = 8 }, "cache": cached(64<<20, ""), "small cache": cached(100<<10,
			""), "disk cache": cached(64<<20, disk),
	} {
		other := w.with(change)
		for _, pass := range []string{"cold", "warm"} {
			if other.digest(augmented, params) != want {
				t.Errorf("%s, %s: the bytes differ", name, pass)
			}
		}
		if stats := other.engine.Stats(); stats.CacheCapacity > 1<<20 && stats.CacheHits == 0 {
			t.Errorf("%s was never hit", name)
		}
	}
	params.Seed = new(int64(4))
	if w.digest(augmented, params) == want {
		t.Error("another seed gave the same bytes")
	}
}

func TestTrainersThatStartTogetherDecodeOnce(t *testing.T) {
	w := newWorld(t, cached(64<<20, ""))
	for i := range photoCount {
		w.write(fmt.Sprintf("d/class/%d.jpg", i), photo(50, 50, i))
	}
	var trainers sync.WaitGroup
	for range 4 {
		trainers.Go(func() { w.served(one(`"from": "image", "image": {}`), order.Params{}) })
	}
	trainers.Wait()
	if stats := w.engine.Stats(); stats.CacheMisses != photoCount || stats.CacheHits != 3*photoCount {
		t.Errorf("%d misses and %d hits for 4 passes over %d photos", stats.CacheMisses, stats.CacheHits, photoCount)
	}
}

func TestAChangedImageIsNeverServedStale(t *testing.T) {
	w := newWorld(t, cached(64<<20, ""))
	w.write("d", []byte("file,label\na.png,1\n"))
	manifest := one(`"from": "file", "image": {"dir": "images", "channels": 1}`, ragged)
	for _, level := range []byte{1, 2} {
		w.write("images/new", greyPNG([]byte{level}))
		w.must(os.Rename(filepath.Join(w.dir, "images/new"), filepath.Join(w.dir, "images/a.png")))
		w.expect(manifest, fmt.Sprintf("v=[[%d]] lengths=[[1 1]]", level))
	}
}

func TestPixelLimit(t *testing.T) {
	w := newWorld(t, func(c *Config) { c.Limits.Pixels.Max = 1000 })
	w.examples("d", fields{"v": [][]byte{photo(40, 40, 1)}})
	w.refuse(one(`"image": {}`), "limit_exceeded", "1,600", "--max-pixels", "record 0")
}

func TestBucketsCountAMissingListOfImagesAsEmpty(t *testing.T) {
	w := newWorld(t)
	var shard bytes.Buffer
	archive := tar.NewWriter(&shard)
	for _, name := range []string{"0.png", "1.txt", "2.png", "3.txt"} {
		content := greyPNG([]byte{1})
		w.must(archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(content))}))
		_, err := archive.Write(content)
		w.must(err)
	}
	w.must(archive.Close())
	w.write("d", shard.Bytes())
	got := w.served(one(`"from": "png", "shape": [-1], "image": {}`,
		`"batch": {"size": 2, "mode": "bucketed", "by": "v"}`), order.Params{})
	if !slices.ContainsFunc(got, func(batch []int64) bool { return slices.Equal(batch, []int64{1, 3}) }) {
		t.Errorf("got %v", got)
	}
	const members = `{"files": "d", "features": {"png": {"shape": [-1], "image": {}}, "__key__": {"dtype": "int64"}}}`
	if twice := (order.Params{Epochs: new(int64(2))}); w.with(cached(1<<20, t.TempDir())).digest(members,
		twice) != w.digest(members, twice) {
		t.Error("a tar's bytes depend on the cache")
	}
}

func TestAManifestFollowsAnImageToAnotherExtension(t *testing.T) {
	w := newWorld(t)
	w.write("d", []byte("file,label\na,1\n"))
	w.write("images/a.png", greyPNG([]byte{1}))
	manifest := one(`"from": "file", "image": {"dir": "images", "channels": 1}`, ragged)
	w.expect(manifest, "v=[[1]] lengths=[[1 1]]")
	w.must(os.Rename(filepath.Join(w.dir, "images/a.png"), filepath.Join(w.dir, "images/a.jpg")))
	w.expect(manifest, "v=[[1]] lengths=[[1 1]]")
}

func TestALaterEpochReadsNoRecordYetNoticesAChange(t *testing.T) {
	w := newWorld(t, cached(64<<20, ""))
	w.examples("d", fields{"v": [][]byte{photo(200, 200, 1)}, "name": texts("a", ""), "none": []int64{},
		"@steps": []any{[]float32{1}, []float32{}, []float32{2, 3}}})
	const mixed = `{"files": "d", "features": {"v": {"image": {"transforms": [{"resize": {"height": 1, "width": 1}}]}},
		"name": {"dtype": "string", "shape": [2]}, "none": {"dtype": "int64", "shape": [-1], "default": 7}, ` +
		`"steps": {"dtype": "float32", "shape": [-1, -1]}}}`
	cold, err := w.shown(mixed)
	w.must(err)
	read := w.stageSeconds("read")
	w.expect(mixed, cold)
	if again := w.stageSeconds("read"); again != read {
		t.Errorf("the record was read again: %s, then %s", read, again)
	}
	err = w.each(mixed, order.Params{Epochs: new(int64(1000))}, func(*batch.Batch) {
		w.must(os.Truncate(filepath.Join(w.dir, "d"), 0))
	})
	if err == nil || fault.From(err).Kind != fault.Changed {
		t.Errorf("got %v", err)
	}
}

func (w *world) stageSeconds(stage string) string {
	page := httptest.NewRecorder()
	w.engine.config.Metrics.Handler().ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/", nil))
	return regexp.MustCompile(`stage="` + stage + `"} .*`).FindStringSubmatch(page.Body.String())[0]
}
