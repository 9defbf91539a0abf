// Package storagetest has an object store in memory, for tests that must count or delay its requests.
package storagetest

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"batchwell/pipeline/storage"
)

// Store is one bucket, mounted as "d" in Tree.
type Store struct {
	Tree *storage.Tree
	// Pages counts the requests for pages of listings, and Heads those for an object's description.
	Pages, Heads atomic.Int64
	// BeforePage, if set, runs before each page is made.
	BeforePage func()
	// EmptyFirstPage starts each listing with no keys, as a store does that has just deleted many.
	EmptyFirstPage bool

	mu      sync.Mutex
	objects map[string][]byte
}

// New starts an empty store on loopback.
func New(t testing.TB) *Store {
	s := &Store{objects: map[string][]byte{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	t.Setenv("AWS_ACCESS_KEY_ID", "test")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "test")
	// The SDK's clients for keys do not heed AWS_ENDPOINT_URL.
	for _, service := range []string{"S3", "STS", "SSO", "SSO_OIDC", "SIGNIN"} {
		t.Setenv("AWS_ENDPOINT_URL_"+service, server.URL)
	}
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.URL)
	tree, err := storage.Open([]string{"d=s3://bucket"}, storage.Options{Endpoint: server.URL})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { tree.Close() })
	s.Tree = tree
	return s
}

// Delete removes an object.
func (s *Store) Delete(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.objects, key)
}

// Put makes or replaces an object.
func (s *Store) Put(key string, content []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.objects[key] = content
}

func etag(content []byte) string { return fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE(content)) }

func (s *Store) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Has("list-type") {
		s.Pages.Add(1)
		if s.BeforePage != nil {
			s.BeforePage()
		}
		_ = xml.NewEncoder(w).Encode(s.pageFor(r)) // the client may have gone
		return
	}
	if r.Method == http.MethodHead {
		s.Heads.Add(1)
	}
	s.mu.Lock()
	content, found := s.objects[strings.TrimPrefix(r.URL.Path, "/bucket/")]
	s.mu.Unlock()
	if !found {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	w.Header().Set("ETag", etag(content))
	http.ServeContent(w, r, "", time.Unix(1, 0), bytes.NewReader(content))
}

type page struct {
	IsTruncated           bool
	NextContinuationToken string
	Contents              []object
	CommonPrefixes        []commonPrefix
}

type object struct {
	Key, ETag string
	Size      int
}

type commonPrefix struct{ Prefix string }

// pageFor takes a token to be the last name sent, after a mark that keeps it from being empty.
func (s *Store) pageFor(r *http.Request) page {
	s.mu.Lock()
	defer s.mu.Unlock()
	last, continued := strings.CutPrefix(r.FormValue("continuation-token"), ">")
	if s.EmptyFirstPage && !continued {
		return page{IsTruncated: true, NextContinuationToken: ">"}
	}
	if !continued {
		last = r.FormValue("start-after")
	}
	room, _ := strconv.Atoi(r.FormValue("max-keys"))
	var p page
	for _, key := range slices.Sorted(maps.Keys(s.objects)) {
		rest, matches := strings.CutPrefix(key, r.FormValue("prefix"))
		name := key
		_, deeper, isFolder := strings.Cut(rest, "/")
		isFolder = isFolder && r.FormValue("delimiter") != ""
		if isFolder {
			name = strings.TrimSuffix(key, deeper)
		}
		switch {
		case !matches || name <= last:
			continue
		case room == 0:
			p.IsTruncated = true
			p.NextContinuationToken = ">" + last
			return p
		case isFolder:
			p.CommonPrefixes = append(p.CommonPrefixes, commonPrefix{name})
		default:
			p.Contents = append(p.Contents, object{key, etag(s.objects[key]), len(s.objects[key])})
		}
		last = name
		room--
	}
	return p
}
