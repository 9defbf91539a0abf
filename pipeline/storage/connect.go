package storage

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const (
	maxRequests = 256 // in flight to one bucket
	// closeIdleAfter is shorter than any stall timeout, which idle connections also run.
	closeIdleAfter = 4 * time.Second
)

// awsRegion tells a region from what else minio finds in a host's name, such as "accelerate".
var awsRegion = regexp.MustCompile(`\b[a-z]{2}(-[a-z]+)+-[0-9]+$`)

func mountBucket(name, target string, o Options) (mount, error) {
	rest, ok := strings.CutPrefix(cleanAbsolute(target), "s3://")
	bucketName, prefix, _ := strings.Cut(rest, "/")
	if !ok || s3utils.CheckValidBucketName(bucketName) != nil {
		// The value is not repeated: a mistaken URL may hold a key.
		return mount{}, errors.New("--data: expected a store as NAME=s3://bucket/prefix, " +
			"with its address in AWS_ENDPOINT_URL unless it is AWS")
	}
	b := &bucket{name: bucketName, prefix: prefix, files: o.Files, patience: cmp.Or(o.patience, defaultPatience)}
	b.requests = make(slots, min(descriptorShare(), maxRequests))
	if err := b.connect(o); err != nil {
		return mount{}, fmt.Errorf("--data s3://%s: %w", rest, err)
	}
	return mount{name, []string{"s3://" + rest}, b}, nil
}

func (b *bucket) connect(o Options) error {
	ctx := context.Background()
	settings, err := loadAWSSettings(ctx, o.InstanceRole)
	if err != nil {
		return fmt.Errorf("the AWS variables or files cannot be used: %w", err)
	}
	endpoint, err := parseEndpoint(cmp.Or(o.Endpoint, settings.endpoint(ctx), "s3.amazonaws.com"))
	if err != nil {
		return err
	}
	b.host = endpoint.Host
	b.transport = newTransport(settings, b.patience.stall)
	endpointRegion := awsRegion.FindString(s3utils.GetRegionFromURL(*endpoint))
	b.client = &s3Client{
		bucket:    b.name,
		endpoint:  endpoint,
		dualStack: strings.Contains(endpoint.Host, ".dualstack.") || endpointRegion == "" && settings.dualStack(),
		regional:  endpointRegion != "",
		region:    cmp.Or(endpointRegion, settings.region()),
		transport: &asStored{RoundTripper: b.transport},
		keys: &keychain{fetch: func(ctx context.Context) (aws.Credentials, error) {
			return fetchKeys(ctx, o.InstanceRole)
		}},
	}
	// With no region minio asks the store, which only AWS is sure to answer.
	if !s3utils.IsAmazonEndpoint(*endpoint) {
		b.client.region = cmp.Or(b.client.region, defaultRegion)
	}
	_, err = b.client.newCore(aws.Credentials{}) // it checks the host's name
	return err
}

func parseEndpoint(text string) (*url.URL, error) {
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	isWeb := err == nil && (u.Scheme == "http" || u.Scheme == "https")
	if !isWeb || u.Host == "" || u.User != nil || strings.Trim(u.Path, "/") != "" {
		return nil, errors.New("expected the store's endpoint as https://host or http://host:port, " +
			"with no keys, bucket or path in it")
	}
	return u, nil
}

// newTransport speaks HTTP/1.1: stores give many connections more than one.
func newTransport(settings *awsSettings, stall time.Duration) *http.Transport {
	// The SDK has put the certificates of AWS_CA_BUNDLE in its own client.
	authorities := settings.HTTPClient.(*awshttp.BuildableClient).GetTransport().TLSClientConfig.RootCAs
	config := &tls.Config{RootCAs: authorities, ClientSessionCache: tls.NewLRUClientSessionCache(0)}
	dialer := &net.Dialer{Timeout: stall}
	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		TLSClientConfig:     config,
		MaxIdleConnsPerHost: maxRequests,
		IdleConnTimeout:     closeIdleAfter,
		DisableCompression:  true,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := dialer.DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return watchedConn{conn, stall}, nil
		},
	}
}

// A watchedConn fails when it has waited too long for one byte, so a stalled
// store is noticed however long a healthy transfer takes.
type watchedConn struct {
	net.Conn
	stall time.Duration
}

func (c watchedConn) Read(p []byte) (int, error) {
	_ = c.SetReadDeadline(time.Now().Add(c.stall))
	return c.Conn.Read(p)
}

// Write also renews the read that has been waiting since the last response.
func (c watchedConn) Write(p []byte) (int, error) {
	_ = c.SetDeadline(time.Now().Add(c.stall))
	return c.Conn.Write(p)
}
