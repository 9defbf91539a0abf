package picture

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"batchwell/imaging"
	"batchwell/imaging/resample"
	"batchwell/imaging/transform"
	"batchwell/metrics"
	"batchwell/pipeline/cache"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/storage"
	"batchwell/pipeline/tensor"
	"batchwell/pipeline/work"
)

// fixture is a data folder, decoders, and one stream's memory.
type fixture struct {
	*testing.T
	dir      string
	decoders *Decoders
	share    *work.Share
	account  *memory.Account
	cache    *cache.View
}

func newFixture(t *testing.T, workers int, decoderBytes, streamBytes int64) *fixture {
	s := &fixture{T: t, dir: t.TempDir(), share: work.New(workers).NewShare()}
	stream := memory.NewBudget(streamBytes)
	s.account = stream.NewAccount()
	limits := limit.Defaults()
	tree, err := storage.Open([]string{s.dir}, storage.Options{Files: limits.Files})
	s.must(err)
	s.decoders = NewDecoders(Config{
		Tree: tree, Limits: limits, Metrics: metrics.New(), Workers: workers, Memory: decoderBytes,
	})
	t.Cleanup(func() {
		s.must(tree.Close())
		s.account.Shrink()
		if stream.Used() != 0 || s.decoders.Used() != 0 {
			t.Errorf("%d and %d bytes were not given back", stream.Used(), s.decoders.Used())
		}
	})
	return s
}

func (s *fixture) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *fixture) useCache() *cache.Cache {
	c, err := cache.New(8<<20, "", 1<<20)
	s.must(err)
	s.Cleanup(func() { s.must(c.Close()) })
	s.cache = c.View("test", 1)
	return c
}

// replace puts a new file under the name, as a careful writer does.
func (s *fixture) replace(name string, content []byte) Image {
	temporary := filepath.Join(s.dir, "temporary")
	s.must(os.WriteFile(temporary, content, 0o600))
	s.must(os.Rename(temporary, filepath.Join(s.dir, name)))
	info, err := s.decoders.config.Tree.Stat(s.Context(), name)
	s.must(err)
	return Image{File: &info}
}

// render gives the grey level in the middle of an image.
func (s *fixture) render(img Image, element resample.Element) (pixel []byte, err error) {
	buffers := &memory.Arena{Account: s.account}
	defer buffers.Free()
	loader := s.decoders.NewLoader(s.share, buffers)
	loader.Cache = s.cache
	middle := &transform.CenterCrop{Size: transform.Size{Height: 1, Width: 1}}
	options := imaging.Options{Channels: 1, Element: element, Transforms: []transform.Transform{middle}}
	pixel = make([]byte, element.Size())
	_, err = loader.RenderViews(s.Context(), img, []View{{
		Recipe: imaging.NewRecipe(options), Plan: new(imaging.Plan),
		Place: func() ([]byte, error) { return pixel, nil },
	}})
	return pixel, err
}

func (s *fixture) expect(img Image, element resample.Element, want ...byte) {
	s.Helper()
	got, err := s.render(img, element)
	if err != nil || !bytes.Equal(got, want) {
		s.Errorf("got %v and %v, want %v", got, err, want)
	}
}

func flatPGM(side int, level byte) []byte {
	return slices.Concat(fmt.Appendf(nil, "P5\n%d %d\n255\n", side, side), bytes.Repeat([]byte{level}, side*side))
}

func TestLargeImagesWaitTheirTurn(t *testing.T) {
	// A file takes 4 MiB and so do its pixels: the stream has room for one image, and never for two.
	for _, workers := range []int{1, 2, 16} {
		s := newFixture(t, workers, 2<<20, 8<<20)
		img := s.replace("large.pgm", flatPGM(2000, 7))
		var renders sync.WaitGroup
		for range 16 {
			renders.Go(func() { s.expect(img, resample.Uint8, 7) })
		}
		renders.Wait()
	}
}

func TestAnImageThatCanNeverFitIsRefused(t *testing.T) {
	s := newFixture(t, 2, 1<<20, 1<<20)
	_, err := s.render(Image{Encoded: flatPGM(2000, 7)}, resample.Uint8)
	if err == nil || fault.From(err).Kind != fault.TooLarge {
		t.Errorf("got %v", err)
	}
}

func TestOnlyAReplaceableFileIsReadAgain(t *testing.T) {
	s := newFixture(t, 1, 8<<20, 8<<20)
	s.useCache()
	stale := s.replace("a.pgm", flatPGM(2, 1))
	s.replace("a.pgm", flatPGM(3, 2))
	_, err := s.render(stale, resample.Uint8)
	if err == nil || fault.From(err).Kind != fault.Changed {
		t.Errorf("got %v", err)
	}
	stale.Replaceable = true
	s.expect(stale, resample.Uint8, 2)

	s.must(os.Remove(filepath.Join(s.dir, "a.pgm")))
	_, err = s.render(stale, resample.Uint8)
	problem := fault.From(err)
	if problem.Code != "image_not_found" || !problem.Skippable || problem.File != "a.pgm" {
		t.Errorf("got %v for a deleted file", err)
	}
}

func TestAnOmittedImageComesOnlyFromTheCache(t *testing.T) {
	s := newFixture(t, 1, 8<<20, 8<<20)
	s.useCache()
	omitted := Image{Identity: []byte("a"), Omitted: true}
	_, err := s.render(omitted, resample.Uint8)
	if !errors.Is(err, ErrNotCached) {
		t.Errorf("got %v", err)
	}
	s.expect(Image{Identity: omitted.Identity, Encoded: flatPGM(2, 9)}, resample.Uint8, 9)
	s.expect(omitted, resample.Uint8, 9)
}

func TestTheCacheKeepsEachDepthOfAnImage(t *testing.T) {
	deep := Image{Identity: []byte("deep"), Encoded: []byte("P2\n1 1\n65535\n258")}
	plain := Image{Identity: []byte("plain"), Encoded: flatPGM(1, 51)}
	wantDeep := map[resample.Element][]byte{
		resample.Uint8: {1}, resample.Float32: tensor.BytesOf([]float32{258.0 / 65535}),
	}
	wantPlain := map[resample.Element][]byte{resample.Uint8: {51}, resample.Float32: tensor.BytesOf([]float32{0.2})}
	for _, order := range [][]resample.Element{{resample.Uint8, resample.Float32}, {resample.Float32, resample.Uint8}} {
		s := newFixture(t, 1, 8<<20, 8<<20)
		c := s.useCache()
		for _, element := range slices.Repeat(order, 2) {
			s.expect(deep, element, wantDeep[element]...)
			s.expect(plain, element, wantPlain[element]...)
		}
		if c.Stats().Misses != 3 {
			t.Errorf("want two entries of the 16-bit image and one of the other, got %+v", c.Stats())
		}
	}
}
