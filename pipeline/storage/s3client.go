package storage

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"sync"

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

func (c *s3Client) get(
	ctx context.Context, key string, options minio.GetObjectOptions,
) (body io.ReadCloser, info minio.ObjectInfo, err error) {
	err = c.send(ctx, func(s *session) (err error) {
		body, info, _, err = s.GetObject(ctx, c.bucket, key, options)
		return err
	})
	return body, info, err
}

func (c *s3Client) list(ctx context.Context, prefix, token, delimiter string, size int) (fetched page, err error) {
	err = c.send(ctx, func(s *session) (err error) {
		fetched, err = s.ListObjectsV2(c.bucket, prefix, "", token, delimiter, size)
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
	c.latest = &session{core, c.region, keys}
	return c.latest, nil
}

// newCore signs nothing if the keys are empty.
func (c *s3Client) newCore(keys aws.Credentials) (*minio.Core, error) {
	core, err := minio.NewCore(c.endpoint.Host, &minio.Options{
		Creds:      credentials.NewStaticV4(keys.AccessKeyID, keys.SecretAccessKey, keys.SessionToken),
		Secure:     c.endpoint.Scheme == "https",
		Region:     c.region,
		Transport:  c.transport,
		MaxRetries: 1, // ours also cover a body that is cut
	})
	if err != nil {
		return nil, err
	}
	core.SetS3EnableDualstack(c.dualStack)
	return core, nil
}
