package storage

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"batchwell/pipeline/fault"
)

const storedBytes = "as stored"

// googleStore holds one object, f, that has Content-Encoding: gzip.
type googleStore struct {
	// alwaysInflates is how Google treats an object whose Content-Type is that of a compressed file.
	alwaysInflates bool
	checksWeakTag  bool
	inflations     atomic.Int64
}

func (g *googleStore) serve(w http.ResponseWriter, r *http.Request) {
	if r.URL.Query().Has("list-type") {
		var contents string
		if r.FormValue("prefix") == "" {
			contents = fmt.Sprintf(`<Contents><Key>f</Key><Size>%d</Size><ETag>"1"</ETag></Contents>`, len(storedBytes))
		}
		fmt.Fprint(w, "<ListBucketResult>"+contents+"</ListBucketResult>")
		return
	}
	if r.URL.Path != "/bucket/f" {
		refuse(w, http.StatusNotFound, "NoSuchKey")
		return
	}
	w.Header().Set("X-Goog-Stored-Content-Encoding", "gzip")
	w.Header().Set("X-Goog-Stored-Content-Length", strconv.Itoa(len(storedBytes)))
	if r.Header.Get("Accept-Encoding") == "gzip" && !g.alwaysInflates {
		w.Header().Set("ETag", `"1"`)
		w.Header().Set("Content-Encoding", "gzip") // with which ServeContent gives no length for a HEAD
		http.ServeContent(w, r, "", time.Now(), strings.NewReader(storedBytes))
		return
	}
	g.inflations.Add(1)
	if g.checksWeakTag && r.Header.Get("If-Match") != "" {
		refuse(w, http.StatusPreconditionFailed, "PreconditionFailed")
		return
	}
	w.Header().Set("ETag", `W/"1"`)
	w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
	w.(http.Flusher).Flush()
	fmt.Fprint(w, "inflated, and so longer")
}

func TestAGzipObjectAtGoogleIsReadAsStored(t *testing.T) {
	byName := func(tree *Tree) Info { return must(tree.Stat(t.Context(), "d/f")) }
	byGlob := func(tree *Tree) Info { return must(tree.Glob(t.Context(), "d/*"))[0] }
	for _, checksWeakTag := range []bool{false, true} {
		for _, find := range []func(*Tree) Info{byName, byGlob} {
			store := &googleStore{checksWeakTag: checksWeakTag}
			mockAWS(t, store.serve)
			tree := openTree(t, "d=s3://bucket")
			blob := tree.Blob(find(tree))
			part := make([]byte, 3)
			check(blob.Read(t.Context(), Range{3, part}))
			check(blob.Read(t.Context()))
			whole := readWhole(t, blob)
			if whole != storedBytes || string(part) != "sto" || store.inflations.Load() != 1 {
				t.Errorf("read %q and %q, with %d inflations", whole, part, store.inflations.Load())
			}
		}
	}
}

func TestAnObjectThatIsAlwaysInflatedIsRefusedByName(t *testing.T) {
	mockAWS(t, (&googleStore{alwaysInflates: true}).serve)
	tree := openTree(t, "d=s3://bucket")
	wantFault(t, errorOf(tree.Stat(t.Context(), "d/f")), fault.BadData, "d/f", "Content-Encoding")
	blob := tree.Blob(must(tree.Glob(t.Context(), "d/*"))[0])
	wantFault(t, blob.Read(t.Context(), Range{0, make([]byte, 2)}), fault.BadData, "d/f", "Content-Encoding")
}

func TestAnObjectWithNoLengthIsRefusedByName(t *testing.T) {
	mockAWS(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Last-Modified", time.Now().UTC().Format(http.TimeFormat))
	})
	wantFault(t, statError(t, Options{}), fault.BadData, "d/f", "no length")
}

func TestOtherStoresAreNotInvitedToCompress(t *testing.T) {
	mockAWS(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"1"`)
		http.ServeContent(w, r, "", time.Now(), strings.NewReader("accepts:"+r.Header.Get("Accept-Encoding")))
	})
	if got := readWhole(t, blobOf(t, openTree(t, "d=s3://bucket"), "d/f")); got != "accepts:" {
		t.Errorf("read %q", got)
	}
}

func TestAnyExpiresHeaderIsBorneWith(t *testing.T) {
	for _, expires := range []string{"0", "-1", "2030-01-01T00:00:00Z"} {
		mockAWS(t, func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Expires", expires)
			http.ServeContent(w, r, "", time.Now(), strings.NewReader(storedBytes))
		})
		if got := readWhole(t, blobOf(t, openTree(t, "d=s3://bucket"), "d/f")); got != storedBytes {
			t.Errorf("read %q", got)
		}
	}
}

func TestAStoreThatIgnoresHeadersGivesNoWrongBytes(t *testing.T) {
	var version atomic.Int64
	mockAWS(t, func(w http.ResponseWriter, r *http.Request) {
		r.Header.Del("Range")
		r.Header.Del("If-Match")
		w.Header().Set("ETag", fmt.Sprintf(`"%d"`, version.Load()))
		http.ServeContent(w, r, "", time.Now(), strings.NewReader("content"))
	})
	blob := blobOf(t, openTree(t, "d=s3://bucket"), "d/f")
	wantFault(t, blob.Read(t.Context(), Range{2, make([]byte, 2)}), fault.BadData, "Range")
	if got := readWhole(t, blob); got != "content" {
		t.Errorf("read %q", got)
	}
	version.Add(1)
	wantFault(t, blob.Read(t.Context(), Range{0, make([]byte, blob.Size())}), fault.Changed)
}
