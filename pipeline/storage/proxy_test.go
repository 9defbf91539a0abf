package storage

import (
	"bytes"
	"crypto/rand"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
)

var littlePatience = patience{
	stall: 5 * time.Second, tries: 4, firstPause: time.Millisecond, longestPause: time.Millisecond,
}

// A testStore is a new bucket in a real store, behind a proxy that can misbehave.
type testStore struct {
	t        *testing.T
	client   *minio.Client
	bucket   string
	proxy    *httptest.Server
	requests atomic.Int64
	meddle   atomic.Pointer[meddler]
}

type meddler func(w http.ResponseWriter, r *http.Request, store http.Handler)

func newTestStore(t *testing.T) *testStore {
	endpoint := os.Getenv("BATCHWELL_TEST_S3_ENDPOINT")
	if endpoint == "" {
		t.Skip("no object store: set BATCHWELL_TEST_S3_ENDPOINT, or run under .ci/with-seaweedfs")
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	target := must(url.Parse(endpoint))
	s := &testStore{t: t, bucket: strings.ToLower(rand.Text())}
	options := &minio.Options{Creds: credentials.NewEnvAWS(), Secure: target.Scheme == "https"}
	s.client = must(minio.New(target.Host, options))
	check(s.client.MakeBucket(t.Context(), s.bucket, minio.MakeBucketOptions{}))
	store := &httputil.ReverseProxy{ErrorLog: log.New(io.Discard, "", 0), Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host // it is signed
	}}
	s.proxy = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		meddle := s.meddle.Load()
		if meddle != nil {
			(*meddle)(w, r, store)
		} else {
			store.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(s.proxy.Close)
	return s
}

// tree mounts the prefix "data" as "d".
func (s *testStore) tree() *Tree { return s.treeWith(littlePatience) }

func (s *testStore) treeWith(p patience) *Tree {
	return openWith(s.t, Options{Endpoint: s.proxy.URL, patience: p}, "d=s3://"+s.bucket+"/data/")
}

func (s *testStore) put(key string, content []byte) {
	must(s.client.PutObject(s.t.Context(), s.bucket, key, bytes.NewReader(content), int64(len(content)),
		minio.PutObjectOptions{DisableContentSha256: true}))
}

func (s *testStore) misbehave(m meddler) { s.meddle.Store(&m) }

func (s *testStore) requestsOf(work func()) int64 {
	before := s.requests.Load()
	work()
	return s.requests.Load() - before
}

// firstTimes meddles with n requests only.
func firstTimes(n int64, m meddler) meddler {
	var seen atomic.Int64
	return func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		if seen.Add(1) <= n {
			m(w, r, store)
		} else {
			store.ServeHTTP(w, r)
		}
	}
}

func answerWith(status int, body string) meddler {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) { http.Error(w, body, status) }
}

// cutAfter sends n bytes of each body, then hangs up or stalls.
func cutAfter(n int, stall bool) meddler {
	return func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		whole := httptest.NewRecorder()
		store.ServeHTTP(whole, r)
		for name, values := range whole.Header() {
			w.Header()[name] = values
		}
		w.WriteHeader(whole.Code)
		_, _ = w.Write(whole.Body.Next(n))
		if whole.Body.Len() == 0 {
			return
		}
		w.(http.Flusher).Flush()
		if stall {
			<-r.Context().Done()
		}
		panic(http.ErrAbortHandler)
	}
}

// holdUntil answers nothing until n requests are in flight at once.
func holdUntil(n int64) meddler {
	var arrived atomic.Int64
	all := make(chan struct{})
	release := sync.OnceFunc(func() { close(all) })
	return func(w http.ResponseWriter, r *http.Request, store http.Handler) {
		defer arrived.Add(-1)
		if arrived.Add(1) == n {
			release()
		}
		select {
		case <-all:
			store.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}
}
