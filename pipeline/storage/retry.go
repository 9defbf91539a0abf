package storage

import (
	"context"
	"crypto/tls"
	"errors"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"regexp"
	"time"

	"github.com/minio/minio-go/v7"

	"batchwell/pipeline/fault"
)

// patience says how long to bear with a store that gives nothing.
type patience struct {
	stall                    time.Duration // for one byte
	tries                    int
	firstPause, longestPause time.Duration
}

// A store that is down is reported in about five seconds and a stalled one in
// twenty. Clients then ask again from their cursor.
var defaultPatience = patience{
	stall: 10 * time.Second, tries: 10, firstPause: 25 * time.Millisecond, longestPause: time.Second,
}

// retry repeats a request, with backoff, while its failure may pass. It
// returns a fault, errAbsent or the context's error.
func (p patience) retry(ctx context.Context, request func() error) error {
	began := time.Now()
	pause := p.firstPause
	for try := 1; ; try++ {
		err := request()
		if err == nil {
			return nil
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		mayPass, problem := storeFault(err)
		if !mayPass || try == p.tries || time.Since(began) > p.stall*3/2 {
			return problem
		}
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
			return ctx.Err()
		}
		pause = min(2*pause, p.longestPause)
	}
}

// What a store says is repeated only in these forms: its messages can quote keys.
var (
	errorCode  = regexp.MustCompile(`^([A-Z][a-z]+)+$`)
	regionName = regexp.MustCompile(`^[a-z]{2}(-[a-z]+)+-[0-9]$`)
)

func storeFault(err error) (mayPass bool, problem error) {
	worded, ok := errors.AsType[*fault.Error](err)
	if ok {
		return worded.Kind == fault.Unavailable, worded
	}
	response, ok := errors.AsType[minio.ErrorResponse](err)
	if !ok {
		return connectionFault(err)
	}
	status := response.StatusCode
	said := http.StatusText(status)
	if errorCode.MatchString(response.Code) {
		said = response.Code
	}
	switch {
	case response.Code == minio.NoSuchBucket:
		return false, fault.New(fault.NotFound, "bucket_not_found", "the object store has no such bucket").
			WithHint("check the bucket in the server's --data, and its AWS_ENDPOINT_URL")
	case status == http.StatusNotFound:
		return false, errAbsent
	case status == http.StatusPreconditionFailed, status == http.StatusRequestedRangeNotSatisfiable:
		return false, changed("replaced or deleted")
	case status >= 500, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout,
		response.Code == "RequestTimeout":
		return true, unavailable("answered " + said)
	case status == 0:
		return false, unavailable("gave an answer that is not the S3 protocol's")
	}
	refusal := fault.New(fault.Forbidden, "store_denied", "the object store refused the request: %s", said)
	if status != http.StatusForbidden && regionName.MatchString(response.Region) {
		return false, refusal.WithHint("start the server with AWS_REGION=%s", response.Region)
	}
	return false, refusal.WithHint("give the server keys that may list and read the bucket " +
		"(AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, AWS_PROFILE, or the instance role), and check its AWS_REGION")
}

func connectionFault(err error) (mayPass bool, problem error) {
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	if untrusted {
		return false, unavailable("has a certificate that the server does not trust").
			WithHint("start the server with AWS_CA_BUNDLE set to the certificate of the store's authority")
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return true, unavailable("stopped answering")
	}
	failed, ok := errors.AsType[*net.OpError](err)
	if ok {
		// Only the text, or a timeout would pass for the caller's own deadline.
		return true, unavailable("cannot be reached").WithCause(errors.New(failed.Error()))
	}
	return true, unavailable("gave no complete answer")
}

func unavailable(what string) *fault.Error {
	return fault.New(fault.Unavailable, "store_unavailable", "the object store %s", what).
		WithHint("try again; if it lasts, check the store and the server's AWS_ENDPOINT_URL")
}
