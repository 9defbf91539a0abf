package pipeline

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"batchwell/pipeline/order"
	"batchwell/pipeline/state"
)

func TestWorkersDoNotDecideWhetherABatchOrAPassFits(t *testing.T) {
	w := newWorld(t)
	large := fields{"v": []int64{1}, "name": texts("a"), "unused": [][]byte{make([]byte, 12<<20)}}
	w.examples("d", slices.Repeat([]fields{large}, 16)...)
	text := one(number, `"split": [0, 1], "split_by": "name"`)
	for _, workers := range []int{1, 16} {
		small := w.with(func(c *Config) { c.MemoryLimit, c.Workers = 96<<20, workers })
		if got := small.side(text); len(got) != 16 {
			t.Errorf("%d workers served %v", workers, got)
		}
	}
}

func TestDamagedColumnsAreMadeAgain(t *testing.T) {
	stateDir := t.TempDir()
	sameState := func(c *Config) { c.State = state.Open(stateDir, c.Limits.Inflated) }
	w := newWorld(t, sameState)
	w.writeNumbers(1000)
	text := `{"files": "d", "split": [0, 0.5], "split_by": "v", "features": {"user": {"vocabulary": {"files": "d"}}}}`
	want := w.digest(text, order.Params{})
	damaged := 0
	w.must(filepath.WalkDir(stateDir, func(path string, entry os.DirEntry, err error) error {
		content, _ := os.ReadFile(path)
		if len(content) < 100 {
			return err
		}
		damaged++
		content[len(content)/2] ^= 0xff
		return os.WriteFile(path, content, 0o600)
	}))
	if got := w.with(sameState).digest(text, order.Params{}); got != want || damaged < 2 {
		t.Errorf("after damage to %d files the batches differ: %t", damaged, got != want)
	}
}

func TestStoredLengthsFollowAManifestsImages(t *testing.T) {
	w := newWorld(t)
	w.write("d", []byte("v,n\na.png,1\nb.png,2\n"))
	w.write("images/a.png", greyPNG([]byte{1, 2, 3}))
	w.write("images/b.png", greyPNG([]byte{1, 2}))
	text := one(`"image": {"dir": "images"}`, `"batch": {"size": 1, "mode": "bucketed", "by": "v"}`)
	before := w.side(text)
	w.must(os.Remove(filepath.Join(w.dir, "images/a.png")))
	w.write("images/a.png", greyPNG([]byte{1}))
	if after := w.side(text); !slices.Equal(before, []int64{1, 0}) || !slices.Equal(after, []int64{0, 1}) {
		t.Errorf("the order was %v, and then %v", before, after)
	}
}
