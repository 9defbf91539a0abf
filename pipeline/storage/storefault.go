package storage

import (
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"os"
	"regexp"

	"github.com/minio/minio-go/v7"

	"batchwell/pipeline/fault"
)

const codeArchived = "InvalidObjectState"

// errorCode is the only form in which what a store says is repeated: its messages can quote keys.
var errorCode = regexp.MustCompile(`^([A-Z][a-z]+)+$`)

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
	return false, refusal.WithHint("%s", remedyFor(response.Code))
}

func remedyFor(code string) string {
	switch code {
	case codeArchived:
		return "the object is archived: restore it (`aws s3api restore-object`), and try again when that has finished"
	case "ExpiredToken", "TokenRefreshRequired":
		return "the server's session token has expired: renew it in the AWS credentials file, or restart the server " +
			"with a new AWS_SESSION_TOKEN; a profile with a role, SSO or a credential_process renews itself"
	case "RequestTimeTooSkewed":
		return "set the server's clock right"
	}
	return "give the server keys that may list and read the bucket " +
		"(AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, AWS_PROFILE, or --s3-instance-role), and check its AWS_REGION"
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
