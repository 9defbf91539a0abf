package api

import (
	"net/http"
	"testing"
	"time"

	"batchwell/pipeline/storage/storagetest"
)

func TestOnlyTheRequestThatWaitedForAListingIsServedFromIt(t *testing.T) {
	const spec = `{"files": "d/*.csv", "features": {"n": {"dtype": "int64"}}}`
	store := storagetest.New(t)
	store.Put("a.csv", []byte("n\n1\n"))
	proceed := make(chan struct{})
	store.BeforePage = func() { <-proceed }
	r := startOn(t, store.Tree, t.TempDir(), 0, func(c *Config) { c.IndexWait = time.Nanosecond })
	pagesOnceServed := func(line string) int64 {
		r.eventually(line, func() bool { return r.do(line, spec).StatusCode == http.StatusOK })
		return store.Pages.Load()
	}
	r.expect(http.StatusServiceUnavailable, "POST /v1/batches?epoch=0", spec)
	close(proceed)
	repeated := pagesOnceServed("POST /v1/batches?epoch=0")
	anew := pagesOnceServed("POST /v1/batches?epoch=0")
	other := pagesOnceServed("POST /v1/batches?epoch=1")
	if anew != 2*repeated || other != 3*repeated {
		t.Errorf("three listings should take equal numbers of pages: %d, %d, %d in all", repeated, anew, other)
	}
}

func TestAnArrivalIsKeptForOneRepeatOfItsRequest(t *testing.T) {
	var a arrivals
	first := arrival{came: time.Now()}
	repeat := arrival{came: first.came.Add(time.Second)}
	other := repeat
	other.request.Lo++
	late := arrival{came: first.came.Add(time.Hour)}
	isFirst := func(own arrival) bool { return a.take(own).came.Equal(first.came) }
	a.keepFor(&call{arrival: first})
	same(t, "another request", isFirst(other), "false")
	same(t, "a repeat", isFirst(repeat), "true")
	same(t, "a second repeat", isFirst(repeat), "false")
	a.keepFor(&call{arrival: first})
	same(t, "a late repeat", isFirst(late), "false")
}
