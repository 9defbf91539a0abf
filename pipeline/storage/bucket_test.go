package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"golang.org/x/sync/errgroup"

	"batchwell/pipeline/fault"
)

func TestBucketGlob(t *testing.T) {
	s := newTestStore(t)
	for _, name := range globNames {
		s.put("data/"+name, []byte(name))
	}
	s.put("data-private/x.csv", []byte("x"))
	tree, ctx := s.tree(), t.Context()
	testGlobs(t, tree)
	if got := readWhole(t, blobOf(t, tree, "d/odd [1]+%.txt")); got != "odd [1]+%.txt" {
		t.Errorf("read %q", got)
	}
	wantPaths(t, must(tree.Glob(ctx, "s3://"+s.bucket+"/data/val/*")), "d/val/4.jpg")
	wantFault(t, errorOf(tree.Stat(ctx, "s3://"+s.bucket+"/data/../data-private/x.csv")), fault.Forbidden)
	wantFault(t, errorOf(tree.Stat(ctx, "d/../data-private/x.csv")), fault.NotFound)
}

func TestBucketListsInPagesFromTheLiteralPrefix(t *testing.T) {
	s := newTestStore(t)
	var group errgroup.Group
	group.SetLimit(8)
	for i := range pageSize + 10 {
		group.Go(func() error {
			s.put(fmt.Sprintf("data/%04d", i), nil)
			return nil
		})
	}
	check(group.Wait())
	tree, ctx := s.tree(), t.Context()
	for _, listing := range []string{"first", "second"} {
		if n := len(must(tree.Walk(ctx, "d"))); n != pageSize+10 {
			t.Errorf("the %s listing has %d", listing, n)
		}
	}
	s.misbehave(func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if r.Method == http.MethodGet && !strings.HasPrefix(r.FormValue("prefix"), "data/100") {
			t.Errorf("listed %s", r.URL)
		}
		store.ServeHTTP(w, r)
	})
	wantPaths(t, must(tree.Glob(ctx, "d/100[12]")), "d/1001", "d/1002")
}

func TestBucketReads(t *testing.T) {
	s := newTestStore(t)
	for _, size := range []int{0, 300_000} {
		s.put("data/f", noise(size))
		testReads(t, blobOf(t, s.tree(), "d/f"), noise(size))
	}
}

func TestBucketMergesNearRangesAndOverlapsFarOnes(t *testing.T) {
	s := newTestStore(t)
	s.put("data/f", noise(100*70_000))
	blob := blobOf(t, s.tree(), "d/f")
	read := func(stride int64) func() {
		ranges := make([]Range, 100)
		for i := range ranges {
			ranges[i] = Range{int64(i) * stride, make([]byte, 400)}
		}
		return func() { check(blob.Read(t.Context(), ranges...)) }
	}
	if n := s.requestsOf(read(1000)); n != 1 {
		t.Errorf("near ranges took %d requests", n)
	}
	s.misbehave(holdUntil(min(100, int64(descriptorShare()))))
	if n := s.requestsOf(read(70_000)); n != 100 {
		t.Errorf("far ranges took %d requests", n)
	}
}

func TestBucketNoticesChanges(t *testing.T) {
	s := newTestStore(t)
	s.put("data/f", noise(1000))
	blob, ctx := blobOf(t, s.tree(), "d/f"), t.Context()
	reader := must(blob.Sequential(ctx))
	defer reader.Close()
	must(reader.Read(make([]byte, 10)))
	s.put("data/f", make([]byte, 1000))
	wantFault(t, blob.Read(ctx, Range{0, make([]byte, 10)}), fault.Changed, "d/f")
	wantFault(t, blob.Read(ctx), fault.Changed)
	wantFault(t, errorOf(io.ReadAll(reader)), fault.Changed)
	check(s.client.RemoveObject(ctx, s.bucket, "data/f", minio.RemoveObjectOptions{}))
	wantFault(t, blob.Read(ctx, Range{0, make([]byte, 10)}), fault.Changed, "deleted")
}

func TestBucketRidesOutFaults(t *testing.T) {
	s := newTestStore(t)
	content := noise(10_000)
	s.put("data/f", content)
	hangUp := func(http.ResponseWriter, *http.Request, http.Handler) { panic(http.ErrAbortHandler) }
	for name, m := range map[string]meddler{
		"busy":      firstTimes(2, answerWith(http.StatusServiceUnavailable, "busy")),
		"hung up":   firstTimes(2, hangUp),
		"cut often": cutAfter(1000, false),
		"stalled":   firstTimes(1, cutAfter(1000, true)),
	} {
		t.Run(name, func(t *testing.T) {
			p := littlePatience
			p.stall = time.Second
			blob := blobOf(t, s.treeWith(p), "d/f")
			s.misbehave(m)
			if !bytes.Equal([]byte(readWhole(t, blob)), content) {
				t.Error("wrong bytes")
			}
		})
	}
	s.misbehave(firstTimes(2, cutAfter(100, false)))
	wantPaths(t, must(s.tree().List(t.Context(), "d")), "d/f")
}

func TestBucketReportsLastingFaults(t *testing.T) {
	s := newTestStore(t)
	s.put("data/f", noise(1000))
	tree, ctx := s.tree(), t.Context()
	blob, part := blobOf(t, tree, "d/f"), Range{5, make([]byte, 10)}
	for _, m := range []meddler{answerWith(http.StatusBadGateway, "bad"), cutAfter(0, false)} {
		s.misbehave(m)
		wantFault(t, blob.Read(ctx, part), fault.Unavailable, "d/f")
		wantFault(t, errorOf(tree.List(ctx, "d")), fault.Unavailable)
	}
	s.misbehave(holdUntil(1000))
	impatient := patience{stall: 50 * time.Millisecond, tries: 1}
	wantFault(t, errorOf(s.treeWith(impatient).Stat(ctx, "d/f")), fault.Unavailable, "stopped answering")
	brief, cancel := context.WithTimeout(ctx, 10*time.Millisecond)
	defer cancel()
	if err := blob.Read(brief, part); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a read outlived its context: %v", err)
	}
	s.proxy.Close()
	wantFault(t, errorOf(tree.Glob(ctx, "d/*")), fault.Unavailable, "cannot be reached")
}

func TestBucketRefusals(t *testing.T) {
	s := newTestStore(t)
	s.put("data/f", noise(10))
	missing := openWith(t, Options{Endpoint: s.proxy.URL}, "d=s3://no-such-bucket")
	wantFault(t, errorOf(missing.Glob(t.Context(), "d/*")), fault.NotFound, "no such bucket")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "wrong")
	wantFault(t, errorOf(s.tree().Stat(t.Context(), "d/f")), fault.Forbidden, "AWS_ACCESS_KEY_ID")
}
