package listing

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/keep"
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
	asked := keep.WithAsOf(t.Context(), time.Now())
	var progress *fault.Progress
	for progress == nil || progress.Done < 1000 {
		impatient, cancel := context.WithTimeout(asked, 0)
		_, err := w.lister.Select(impatient, []string{"d/images"})
		cancel()
		if err == nil || fault.From(err).Code != "indexing" {
			t.Fatalf("got %v", err)
		}
		progress = fault.From(err).Progress
	}
	w.selection("d/a.csv")
	close(proceed)
	first, err := w.lister.Select(asked, []string{"d/images"})
	w.must(err)
	defer first.Release()
	if first.Len() != 2500 || bucket.Pages.Load() != 4 {
		t.Errorf("listed %d objects in %d requests", first.Len(), bucket.Pages.Load())
	}

	bucket.Put("images/0.jpg", []byte("new"))
	if w.selection("d/images").Key() == first.Key() {
		t.Error("a replaced object was not taken in")
	}
}

func TestAllWhoComeDuringAListingShareTheNext(t *testing.T) {
	bucket := storagetest.New(t)
	bucket.Put("images/1", []byte("x"))
	w := worldOn(t, bucket.Tree, 1<<20)
	var listings atomic.Int64
	listed := make(chan struct{})
	proceed := make(chan struct{})
	r := request{"held up", func(ctx context.Context, table *fileTable) error {
		err := table.listNames(ctx, []string{"d/images"})
		if listings.Add(1) == 1 {
			close(listed)
			<-proceed
		}
		return err
	}}
	var ranks sync.WaitGroup
	start := func(least int) {
		asked := keep.WithAsOf(t.Context(), time.Now())
		ranks.Go(func() {
			err := Folder{w.lister, r}.View(asked, func(names Names) {
				if len(names.Rows) < least {
					t.Errorf("listed %d of %d objects", len(names.Rows), least)
				}
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	start(1)
	<-listed
	bucket.Put("images/2", []byte("x"))
	for range 64 {
		start(2)
	}
	close(proceed)
	ranks.Wait()
	if listings.Load() != 2 {
		t.Errorf("made %d listings", listings.Load())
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
