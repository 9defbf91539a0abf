package storage

import (
	"net/http"
	"strings"
	"sync/atomic"

	"batchwell/pipeline/fault"
)

var (
	errTranscoded = fault.New(fault.BadData, "store_no_ranges", "the object store alters this object as it serves it").
			WithHint("store it without a Content-Encoding, and remove any proxy that compresses it")
	errNoLength = fault.New(fault.BadData, "store_no_ranges", "the object store gives no length for this object").
			WithHint("store it without a Content-Encoding, and remove any proxy that drops Content-Length")
)

// asStored is a transport that gets the bytes, length and ETag that a listing gives for an object.
//
// Google Cloud Storage inflates an object stored with Content-Encoding: gzip, and ignores Range, unless
// the request accepts gzip. Requests do not accept it from the start, since other stores would then compress.
type asStored struct {
	http.RoundTripper
	// inflates is set once the store has been seen to do that.
	inflates atomic.Bool
}

func (t *asStored) RoundTrip(r *http.Request) (*http.Response, error) {
	if r.URL.RawQuery != "" { // not for an object
		return t.RoundTripper.RoundTrip(r)
	}
	acceptGzip := t.inflates.Load()
	response, err := t.send(r, acceptGzip)
	// If-Match fails against the weak ETag of an inflated object.
	if err == nil && !acceptGzip && (isAltered(response) || response.StatusCode == http.StatusPreconditionFailed) {
		response.Body.Close()
		response, err = t.send(r, true)
		if err == nil && isGzip(response) && !isAltered(response) {
			t.inflates.Store(true)
		}
	}
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		return response, err
	}
	if isAltered(response) {
		response.Body.Close()
		return nil, errTranscoded
	}
	// Its uploader may have set any text here, and minio fails on all but a date.
	response.Header.Del("Expires")
	// Google sends a large gzip object in chunks.
	if response.ContentLength < 0 && response.StatusCode == http.StatusOK {
		response.Header.Set("Content-Length", response.Header.Get("X-Goog-Stored-Content-Length"))
	}
	return response, nil
}

func (t *asStored) send(r *http.Request, acceptGzip bool) (*http.Response, error) {
	if acceptGzip {
		r = r.Clone(r.Context())
		r.Header.Set("Accept-Encoding", "gzip") // it is not signed
	}
	return t.RoundTripper.RoundTrip(r)
}

func isGzip(response *http.Response) bool { return response.Header.Get("Content-Encoding") == "gzip" }

func isAltered(response *http.Response) bool {
	inflated := response.Header.Get("X-Goog-Stored-Content-Encoding") == "gzip" && !isGzip(response)
	weak := strings.HasPrefix(response.Header.Get("Etag"), "W/")
	return response.StatusCode < http.StatusMultipleChoices && (inflated || weak)
}
