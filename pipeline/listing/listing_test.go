package listing

import (
	"context"
	"fmt"
	"testing"
	"time"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/storage/storagetest"
)

func TestAQuickListingOfAStoreIsMadeForEachOpening(t *testing.T) {
	bucket := storagetest.New(t)
	bucket.EmptyFirstPage = true
	w := worldOn(t, bucket.Tree, 1<<20)
	for count := 1; count <= 2; count++ {
		bucket.Put(fmt.Sprint("images/", count), []byte("x"))
		impatient, cancel := context.WithTimeout(t.Context(), 0)
		s, err := w.lister.Select(impatient, []string{"d/images"})
		cancel()
		w.must(err)
		if s.Len() != count {
			t.Errorf("listed %d of %d objects", s.Len(), count)
		}
		s.Release()
	}
}

func TestASlowListingOutlivesItsRequestAndHoldsUpNobody(t *testing.T) {
	bucket := storagetest.New(t)
	for i := range 2500 {
		bucket.Put(fmt.Sprintf("images/%d.jpg", i), []byte("x"))
	}
	bucket.Put("a.csv", []byte("x"))
	proceed := make(chan struct{})
	bucket.BeforePage = func() {
		if bucket.Pages.Load() == 3 {
			<-proceed
		}
	}
	w := worldOn(t, bucket.Tree, 1<<20)
	var progress *fault.Progress
	for progress == nil || progress.Done < 1000 {
		impatient, cancel := context.WithTimeout(t.Context(), 0)
		_, err := w.lister.Select(impatient, []string{"d/images"})
		cancel()
		if err == nil || fault.From(err).Code != "indexing" {
			t.Fatalf("got %v", err)
		}
		progress = fault.From(err).Progress
	}
	w.selection("d/a.csv")
	close(proceed)
	first := w.selection("d/images")
	second := w.selection("d/images")
	if first.Len() != 2500 || second.Key() != first.Key() || bucket.Pages.Load() != 4 {
		t.Errorf("listed %d objects in %d requests", first.Len(), bucket.Pages.Load())
	}

	bucket.Put("images/0.jpg", []byte("new"))
	stale, err := first.Stat(first.Runs()[0].Rows[0])
	w.must(err)
	if bucket.Tree.Blob(stale).Read(t.Context()) == nil || w.selection("d/images").Key() == first.Key() {
		t.Error("a replaced object was not noticed, or not taken in")
	}
}

func TestAFolderThatIsAlwaysChangingStillOpens(t *testing.T) {
	w := newWorld(t, 1<<20, "d/1")
	r := request{"slow", func(ctx context.Context, table *fileTable) error {
		defer w.write(fmt.Sprint("d/", time.Now().UnixNano()), "")
		defer time.Sleep(slowListing * 5 / 4)
		return table.listNames(ctx, []string{"d"})
	}}
	for range 10 {
		impatient, cancel := context.WithTimeout(t.Context(), 0)
		hold, err := w.lister.kept.current(impatient, r)
		cancel()
		if err == nil {
			hold.Release()
			return
		}
	}
	t.Error("every listing was thrown away")
}
