package storage

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"batchwell/pipeline/fault"
)

// maxSends leaves room for one change of region and one of keys.
const maxSends = 3

// signingRegion is wider than AWS's names: other stores choose their own.
var signingRegion = regexp.MustCompile(`^[a-z][a-z0-9-]{0,31}$`)

// s3Client sends one bucket's requests, with the current keys and to the bucket's own region.
type s3Client struct {
	bucket    string
	endpoint  *url.URL
	dualStack bool
	// regional is true if the endpoint's name holds a region, which no request may leave.
	regional  bool
	transport http.RoundTripper
	keys      *keychain

	mutex sync.Mutex
	// region is a guess until the store names another. While it is "", minio asks for it.
	region string
	latest *session
}

// A session is a client for one region and one set of keys.
type session struct {
	*minio.Core
	region string
	keys   aws.Credentials
	// route is nil until a read has succeeded, and again after one is refused.
	route atomic.Pointer[route]
}

func (c *s3Client) head(ctx context.Context, key string) (info minio.ObjectInfo, err error) {
	err = c.send(ctx, func(s *session) (err error) {
		info, err = s.StatObject(ctx, c.bucket, key, minio.StatObjectOptions{})
		if !isRefusal(err) {
			return err
		}
		// Only the answer to a GET has a body that says why.
		var firstByte minio.GetObjectOptions
		firstByte.Set("Range", "bytes=0-0")
		body, _, _, reason := s.GetObject(ctx, c.bucket, key, firstByte)
		if reason == nil {
			body.Close()
		}
		if isRefusal(reason) {
			return reason
		}
		return err
	})
	return info, err
}

// An objectPart is what one read asks for, as the headers Range and If-Match say it. The etag may be "".
type objectPart struct{ key, byteRange, etag string }

func (c *s3Client) get(ctx context.Context, part objectPart) (body io.ReadCloser, header http.Header, err error) {
	err = c.send(ctx, func(s *session) error {
		response, err := c.getByRoute(ctx, s, part)
		switch {
		case err != nil:
			return err
		case response == nil:
			body, header, err = c.getByMinio(ctx, s, part)
			return err
		}
		body = response.Body
		header = response.Header
		return nil
	})
	return body, header, err
}

// getByRoute gives no response if there is no route, or if the store refuses: minio can tell why.
func (c *s3Client) getByRoute(ctx context.Context, s *session, part objectPart) (*http.Response, error) {
	known := s.route.Load()
	if known == nil {
		return nil, nil
	}
	request, err := known.request(ctx, part, time.Now())
	if err != nil {
		return nil, err
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil || response.StatusCode == http.StatusPartialContent || response.StatusCode == http.StatusOK {
		return response, err
	}
	response.Body.Close()
	// Otherwise a store that is overloaded would get every request twice.
	s.route.Store(nil)
	return nil, nil
}

func (c *s3Client) getByMinio(ctx context.Context, s *session, part objectPart) (io.ReadCloser, http.Header, error) {
	var options minio.GetObjectOptions
	options.Set("Range", part.byteRange)
	if part.etag != "" {
		options.Set("If-Match", part.etag)
	}
	var sent *http.Request
	body, _, header, err := s.GetObject(noteSent(ctx, &sent), c.bucket, part.key, options)
	if err == nil {
		s.route.Store(routeOf(sent, part.key, s.keys))
	}
	return body, header, err
}

func (c *s3Client) list(ctx context.Context, q pageQuery, size int) (fetched page, err error) {
	err = c.send(ctx, func(s *session) (err error) {
		fetched, err = s.ListObjectsV2(c.bucket, q.prefix, q.after, q.token, q.delimiter, size)
		return err
	})
	return fetched, err
}

// send repeats a request that was refused for its region or its keys.
func (c *s3Client) send(ctx context.Context, request func(*session) error) error {
	for sends := 1; ; sends++ {
		s, err := c.session(ctx)
		if err != nil {
			return err
		}
		err = request(s)
		if !isRefusal(err) || sends == maxSends {
			return err
		}
		response := minio.ToErrorResponse(err)
		elsewhere := response.StatusCode != http.StatusForbidden &&
			signingRegion.MatchString(response.Region) && response.Region != s.region
		switch {
		case elsewhere && c.regional:
			return wrongEndpoint(response.Region)
		case elsewhere:
			c.moveTo(response.Region)
		case response.Code == codeArchived || !c.keys.replace(ctx, s.keys):
			return err
		}
	}
}

func isRefusal(err error) bool {
	if err == nil {
		return false
	}
	status := minio.ToErrorResponse(err).StatusCode
	return status == http.StatusBadRequest || status == http.StatusForbidden ||
		status == http.StatusMovedPermanently || status == http.StatusTemporaryRedirect
}

func wrongEndpoint(region string) error {
	return fault.New(fault.Forbidden, "store_denied", "the bucket is in %s, and the endpoint is not", region).
		WithHint("start the server with an endpoint in %s, or with no --s3-endpoint or AWS_ENDPOINT_URL", region)
}

func (c *s3Client) moveTo(region string) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.region = region
}

func (c *s3Client) session(ctx context.Context) (*session, error) {
	keys, err := c.keys.get(ctx)
	if err != nil {
		return nil, err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.latest != nil && c.latest.region == c.region && sameKeys(c.latest.keys, keys) {
		return c.latest, nil
	}
	core, err := c.newCore(keys)
	if err != nil {
		return nil, err
	}
	c.latest = &session{Core: core, region: c.region, keys: keys}
	return c.latest, nil
}

// newCore signs nothing if the keys are empty.
func (c *s3Client) newCore(keys aws.Credentials) (*minio.Core, error) {
	core, err := minio.NewCore(c.endpoint.Host, &minio.Options{
		Creds:      credentials.NewStaticV4(keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken),
		Secure:     c.endpoint.Scheme == "https",
		Region:     c.region,
		Transport:  telltale{c.transport},
		MaxRetries: 1, // ours also cover a body that is cut
	})
	if err != nil {
		return nil, err
	}
	core.SetS3EnableDualstack(c.dualStack)
	return core, nil
}
