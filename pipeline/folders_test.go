package pipeline

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/order"
)

func (w *world) writeGrey(level byte, names ...string) {
	for _, name := range names {
		w.write(name, greyPNG([]byte{level}))
	}
}

func TestASplitFolderIsNumberedAsItsTrainingFolderIs(t *testing.T) {
	w := newWorld(t)
	w.writeGrey(1, "train/a/x/1.png", "train/c/x/1.png", "train/d/x/1.png", "val/c/x/1.png", "val/d/1.png")
	w.must(os.Mkdir(filepath.Join(w.dir, "train/b"), 0o755))
	const labels = `{"files": %q, "batch": {"size": 3}, "features": {"label": {"vocabulary": {"files": %q}}}}`
	w.expect(fmt.Sprintf(labels, "train", "train"), "label=[0 2 3]")
	w.expect(fmt.Sprintf(labels, "val", "train"), "label=[2 3]")
	w.expect(fmt.Sprintf(labels, "val", "val"), "label=[2 3]")
	w.refuse(`{"files": "."}`, "split_folders", `"files": "train"`)
}

func TestStemsPairImagesWithMasks(t *testing.T) {
	w := newWorld(t)
	w.writeGrey(9, "images/007.png", "images/b.1.png")
	w.writeGrey(1, "masks/one/007.png")
	w.writeGrey(2, "masks/two/b.1.png")
	w.expect(`{"files": "images", "batch": {"size": 2}, "features": {
		"image": {"image": {"channels": 1, "transforms": [{"resize": {"height": 1, "width": 1}}]}},
		"mask": {"from": "stem", "mask": {"image": "image", "dir": "masks/*"}}}}`,
		"image=[[[[9]]] [[[9]]]] mask=[[[1]] [[2]]]")
}

func TestAFileListedTwiceIsWeightedButNotSplit(t *testing.T) {
	w := newWorld(t)
	w.write("a.csv", []byte("id\n1\n2\n"))
	w.must(os.Symlink("a.csv", filepath.Join(w.dir, "b.csv")))
	w.writeGrey(1, "pets/cat/1.png", "pets/dog/1.png")
	const ids = `"batch": {"size": 4}, "features": {"id": {"dtype": "int64"}}`
	w.expect(`{"files": ["a.csv", "a.csv"], `+ids+`}`, "id=[1 2 1 2]")
	w.expect(`{"files": "*.csv", "split": [0, 1], "split_by": "id", `+ids+`}`, "id=[1 2 1 2]")
	w.refuse(`{"files": "*.csv", "split": [0, 0.5], `+ids+`}`, "repeated_file", `"a.csv" and "b.csv"`)
	w.refuse(`{"files": ["pets", "./pets/dog/"], "split": [0, 0.5]}`, "repeated_file", "pets/dog/1.png")
}

func TestChmodEndsNoStream(t *testing.T) {
	w := newWorld(t)
	table := []byte("id\n")
	for i := range 200 {
		w.writeGrey(1, fmt.Sprintf("d/%d/%d.png", i%2, i))
		table = fmt.Appendln(table, i)
	}
	w.write("a.csv", table)
	for spec, files := range map[string]string{
		`{"files": "d", "batch": {"size": 1}}`:     "d/*/*",
		`{"files": "a.csv", "batch": {"size": 1}}`: "a.csv",
	} {
		paths, err := filepath.Glob(filepath.Join(w.dir, files))
		w.must(err)
		batches := 0
		w.must(w.each(spec, order.Params{}, func(*batch.Batch) {
			batches++
			if batches > 3 {
				return
			}
			time.Sleep(20 * time.Millisecond) // Some file systems' clocks tick slowly.
			for _, path := range paths {
				w.must(os.Chmod(path, 0o600))
			}
		}))
		if batches != 200 {
			t.Errorf("%s gave %d batches", spec, batches)
		}
	}
}

func TestTheCacheServesNoImageThatWasRewrittenInPlace(t *testing.T) {
	w := newWorld(t, func(c *Config) { c.CacheSize = 64 << 20 })
	for i := range 1100 {
		w.writeGrey(1, fmt.Sprintf("d/%d/%04d.png", i%2, i))
	}
	sum := func() (total int, err error) {
		const spec = `{"files": "d", "batch": {"size": 100}, "features": {"image": {"image": {"channels": 1}}}}`
		err = w.each(spec, order.Params{}, func(b *batch.Batch) {
			for _, level := range b.Features[0].Data {
				total += int(level)
			}
		})
		return total, err
	}
	_, err := sum()
	w.must(err)
	w.writeGrey(101, "d/0/0500.png", "d/1/0501.png")
	_, err = sum()
	if err == nil || fault.From(err).Code != "data_changed" {
		t.Fatalf("the stream that met a rewritten image gave %v", err)
	}
	total, err := sum()
	if err != nil || total != 1300 {
		t.Errorf("the next stream's pixels add up to %d: %v", total, err)
	}
}
