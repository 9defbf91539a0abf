package storage

import (
	"context"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/smithy-go/encoding/httpbinding"
)

// signedForS3 finds the region in an Authorization header. Directory buckets and Outposts name other services.
var signedForS3 = regexp.MustCompile(`/([^/]+)/s3/aws4_request,`)

// A route makes reads like one that minio has made with success. For each read minio would derive the signing
// key again, choose the host again, and parse every header of the answer: over a quarter of the read's CPU time.
type route struct {
	// base lacks only the key.
	base url.URL
	// These headers are the same for every read.
	userAgent, payloadHash []string
	// signer is nil for unsigned requests.
	signer *v4.Signer
	region string
	keys   aws.Credentials
}

// routeOf gives the route of a request for this key, or nil if it cannot be followed.
func routeOf(sent *http.Request, key string, keys aws.Credentials) *route {
	folder, named := strings.CutSuffix(sent.URL.Path, key)
	if !named {
		return nil
	}
	r := &route{
		base:        url.URL{Scheme: sent.URL.Scheme, Host: sent.URL.Host, Path: folder},
		userAgent:   sent.Header["User-Agent"],
		payloadHash: sent.Header["X-Amz-Content-Sha256"],
		keys:        keys,
	}
	if !keys.HasKeys() {
		return r
	}
	scope := signedForS3.FindStringSubmatch(sent.Header.Get("Authorization"))
	if scope == nil || len(r.payloadHash) != 1 {
		return nil
	}
	r.region = scope[1]
	r.signer = v4.NewSigner(func(o *v4.SignerOptions) { o.DisableURIPathEscaping = true })
	return r
}

func (r *route) request(ctx context.Context, part objectPart, now time.Time) (*http.Request, error) {
	address := r.base
	address.Path += part.key
	address.RawPath = httpbinding.EscapePath(address.Path, false)
	header := http.Header{"User-Agent": r.userAgent, "Range": {part.byteRange}}
	if part.etag != "" {
		header["If-Match"] = []string{part.etag}
	}
	request := (&http.Request{Method: http.MethodGet, URL: &address, Header: header}).WithContext(ctx)
	if r.signer == nil {
		return request, nil
	}
	header["X-Amz-Content-Sha256"] = r.payloadHash
	return request, r.signer.SignHTTP(ctx, r.keys, request, r.payloadHash[0], "s3", r.region, now)
}

type sentKey struct{}

// noteSent has a telltale put in sent each request that is made with the context.
func noteSent(ctx context.Context, sent **http.Request) context.Context {
	return context.WithValue(ctx, sentKey{}, sent)
}

// A telltale is a transport that shows what minio sends.
type telltale struct{ http.RoundTripper }

func (t telltale) RoundTrip(r *http.Request) (*http.Response, error) {
	if sent, wanted := r.Context().Value(sentKey{}).(**http.Request); wanted {
		*sent = r
	}
	return t.RoundTripper.RoundTrip(r)
}
