package pipeline

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"batchwell/imaging"
	"batchwell/pipeline/cache"
	"batchwell/pipeline/order"
)

const (
	cachedRecords = 60
	// cachedPixels is the size of all records' pixels.
	cachedPixels = cachedRecords * 160 * 120 * 3
	cropView     = `{"from": "image", "image": {"transforms": [
		{"random_resized_crop": {"height": 24, "width": 24}}, {"random_flip": {}}]}}`
	shrunkView = `{"from": "image", "dtype": "float32", "image": {"fast_decode": true, "transforms": [
		{"resize": {"height": 20, "width": 20}}, {"random_flip": {}}]}}`
	cachedSpec = `{"files": "photos.tfrecord", "batch": {"size": 8}, "features": {
		"image": ` + cropView + `, "other": ` + cropView + `, "small": ` + shrunkView + `,
		"mask": {"dtype": "uint8", "mask": {"image": "image"}}}}`
)

func newPhotoWorld(t *testing.T) *world {
	w := newWorld(t)
	var records []fields
	for n := range cachedRecords {
		rows := make([][]byte, 120)
		for y := range rows {
			rows[y] = append(bytes.Repeat([]byte{byte(n)}, y), make([]byte, 160-y)...)
		}
		records = append(records, fields{"image": [][]byte{photo(160, 120, n%3)}, "mask": [][]byte{greyPNG(rows...)}})
	}
	w.examples("photos.tfrecord", records...)
	return w
}

func (w *world) withCache(size int64, dir string) *world {
	return w.with(func(c *Config) {
		c.CacheSize = size
		c.CacheDir = dir
	})
}

// cacheUse streams two epochs, which must be those of plain. It gives the second's misses and the cache's account.
func (w *world) cacheUse(plain *world) (misses int64, use *cache.Use) {
	w.Helper()
	for epoch := range int64(2) {
		misses = -w.engine.Stats().CacheMisses
		params := order.Params{Shuffle: new(true), Epoch: &epoch}
		if w.digest(cachedSpec, params) != plain.digest(cachedSpec, params) {
			w.Errorf("epoch %d differs from that without a cache", epoch)
		}
		misses += w.engine.Stats().CacheMisses
	}
	dataset, err := w.open(cachedSpec)
	w.must(err)
	defer dataset.Close()
	return misses, dataset.Describe().Cache
}

func TestTheCacheTakesTheFormThatFits(t *testing.T) {
	plain := newPhotoWorld(t)
	for _, dir := range []string{"", t.TempDir()} {
		misses, roomy := plain.withCache(2*cachedPixels, "").cacheUse(plain)
		if misses != 0 || roomy.Share != 1 || roomy.Compact || roomy.Full || roomy.Bytes < cachedPixels {
			t.Errorf("with room for the pixels: %d misses, %+v", misses, roomy)
		}
		_, tight := plain.withCache(cachedPixels/10, dir).cacheUse(plain)
		if tight.Share <= 0 || tight.Share >= 1 || !tight.Full || tight.Compact != imaging.HasTurbo {
			t.Errorf("with too little room: %+v", tight)
		}
		if imaging.HasTurbo && tight.NeededBytes > cachedPixels/2 {
			t.Errorf("coefficients are said to need %d bytes, and pixels take %d", tight.NeededBytes, cachedPixels)
		}
		misses, advised := plain.withCache(tight.NeededBytes, otherDir(t, dir)).cacheUse(plain)
		if misses != 0 || advised.Share != 1 || advised.Full {
			t.Errorf("with the size that was said to hold all: %d misses, %+v", misses, advised)
		}
		misses, between := plain.withCache(tight.PixelBytes*3/4, otherDir(t, dir)).cacheUse(plain)
		if imaging.HasTurbo && (misses != 0 || between.Bytes < tight.PixelBytes/2 ||
			between.NeededBytes > cachedPixels/2) {
			t.Errorf("with room for all, and for some as pixels: %d misses, %+v", misses, between)
		}
		if _, fast := plain.withCache(tight.PixelBytes, otherDir(t, dir)).cacheUse(plain); fast.Share != 1 ||
			fast.Compact {
			t.Errorf("with the size that was said to hold all as pixels: %+v", fast)
		}
	}
	if _, use := plain.cacheUse(plain); use != nil {
		t.Errorf("without a cache: %+v", use)
	}
}

// otherDir is a new folder in place of a folder.
func otherDir(t *testing.T, dir string) string {
	if dir == "" {
		return ""
	}
	return t.TempDir()
}

func TestCoefficientsOnDiskOutliveTheServerAndDamage(t *testing.T) {
	plain := newPhotoWorld(t)
	dir := t.TempDir()
	first := plain.withCache(cachedPixels/2, dir)
	_, before := first.cacheUse(plain)
	first.engine.Close()

	second := plain.withCache(cachedPixels/2, dir)
	_, after := second.cacheUse(plain)
	if stats := second.engine.Stats(); after.Share < before.Share || imaging.HasTurbo && stats.CacheMisses != 0 {
		t.Errorf("after a restart: %d misses, %+v", stats.CacheMisses, after)
	}

	segments, _ := filepath.Glob(filepath.Join(dir, "*.cache"))
	for _, path := range segments {
		content, err := os.ReadFile(path)
		plain.must(err)
		for i := len(content) / 2; i < len(content); i += 999 {
			content[i]++
		}
		plain.must(os.WriteFile(path, content, 0o600))
	}
	second.cacheUse(plain)
	if second.engine.Stats().CacheDamaged == 0 {
		t.Error("no damage was found")
	}
}

func TestDamageBelowACropFailsAlikeWithCoefficients(t *testing.T) {
	plain := newWorld(t)
	whole := photo(160, 120, 1)
	cut := append(bytes.Clone(whole[:len(whole)*9/10]), "\xff\xd9"...)
	for n := range cachedRecords {
		plain.write(fmt.Sprintf("photos/a/%d.jpg", n), [][]byte{whole, cut}[n%2])
	}
	const text = `{"files": "photos", "on_error": "skip", "max_skipped": 99, "features": {"image": ` + cropView + `}}`
	cached := plain.withCache(cachedPixels/2, "")
	for epoch := range int64(3) {
		if params := (order.Params{Epoch: &epoch}); cached.digest(text, params) != plain.digest(text, params) {
			t.Errorf("epoch %d differs from that without a cache", epoch)
		}
	}
}
