package storage

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"batchwell/pipeline/fault"
)

// stubAWS answers in place of the network, for buckets that are named after their region.
type stubAWS struct{ hosts []string }

func (s *stubAWS) RoundTrip(r *http.Request) (*http.Response, error) {
	s.hosts = append(s.hosts, r.URL.Host)
	region, _, _ := strings.Cut(r.URL.Host, ".")
	w := httptest.NewRecorder()
	w.Header().Set("X-Amz-Bucket-Region", region)
	switch {
	case r.URL.Query().Has("location"):
		fmt.Fprintf(w, "<LocationConstraint>%s</LocationConstraint>", region)
	case !strings.Contains(r.URL.Host, "."+region+"."):
		refuse(w, http.StatusMovedPermanently, "PermanentRedirect")
	case !strings.Contains(r.Header.Get("Authorization"), "/"+region+"/"):
		refuse(w, http.StatusBadRequest, "AuthorizationHeaderMalformed")
	default:
		serveSignature(w, r)
	}
	return w.Result(), nil
}

func openOnStub(t *testing.T, endpoint string, variables ...string) (*Tree, *stubAWS) {
	mockAWS(t, serveSignature)
	t.Setenv("AWS_ENDPOINT_URL", "")
	for _, variable := range append(variables, "AWS_ACCESS_KEY_ID=key", "AWS_SECRET_ACCESS_KEY=secret") {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	tree := openWith(t, Options{Endpoint: endpoint}, "d=s3://eu-west-1")
	stub := &stubAWS{}
	tree.mounts[0].store.(*bucket).client.transport = stub
	return tree, stub
}

func TestRequestsGoToTheHostThatWasAskedFor(t *testing.T) {
	const (
		plain     = "s3.eu-west-1.amazonaws.com"
		dualStack = "s3.dualstack.eu-west-1.amazonaws.com"
		private   = "bucket.vpce-1a2b3c4d-5e6f.s3.eu-west-1.vpce.amazonaws.com"
		fips      = "s3-fips.eu-west-1.amazonaws.com"
	)
	for _, c := range []struct{ endpoint, variables, want string }{
		{"", "AWS_REGION=eu-west-1", plain},
		{"", "AWS_REGION=eu-west-1 AWS_USE_DUALSTACK_ENDPOINT=true", dualStack},
		{plain, "", plain},
		{plain, "AWS_REGION=us-west-2 AWS_USE_DUALSTACK_ENDPOINT=true", plain},
		{dualStack, "", dualStack},
		{private, "AWS_REGION=us-west-2", private},
		{fips, "", fips},
	} {
		tree, stub := openOnStub(t, c.endpoint, strings.Fields(c.variables)...)
		must(tree.Stat(t.Context(), "d/f"))
		if !slices.Equal(stub.hosts, []string{"eu-west-1." + c.want}) {
			t.Errorf("%v went to %q", c, stub.hosts)
		}
	}
}

func TestABucketIsFoundInItsOwnRegion(t *testing.T) {
	for _, region := range []string{"", "us-west-2"} {
		tree, stub := openOnStub(t, "", "AWS_REGION="+region)
		must(tree.Stat(t.Context(), "d/f"))
		stub.hosts = nil
		must(tree.Stat(t.Context(), "d/g"))
		if !slices.Equal(stub.hosts, []string{"eu-west-1.s3.eu-west-1.amazonaws.com"}) {
			t.Errorf("from %q, a later request went to %q", region, stub.hosts)
		}
	}
}

func TestARegionalEndpointIsNeverLeft(t *testing.T) {
	tree, stub := openOnStub(t, "s3.us-west-2.amazonaws.com")
	wantFault(t, errorOf(tree.Stat(t.Context(), "d/f")), fault.Forbidden, "an endpoint in eu-west-1")
	if !slices.Equal(slices.Compact(stub.hosts), []string{"eu-west-1.s3.us-west-2.amazonaws.com"}) {
		t.Errorf("went to %q", stub.hosts)
	}
}

func TestEachBucketOfOneEndpointSignsForItsOwnRegion(t *testing.T) {
	mockAWS(t, func(w http.ResponseWriter, r *http.Request) {
		region := strings.Split(r.URL.Path, "/")[1]
		if strings.Contains(r.Header.Get("Authorization"), "/"+region+"/") {
			serveSignature(w, r)
			return
		}
		body := "<Error><Code>AuthorizationHeaderMalformed</Code><Region>" + region + "</Region></Error>"
		http.Error(w, body, http.StatusBadRequest)
	})
	writeAWSFile("credentials", keysOf("default", "KEY"))
	t.Setenv("AWS_REGION", "us-west-2")
	tree := openTree(t, "us-west-2=s3://us-west-2", "garage=s3://garage")
	for _, region := range []string{"garage", "us-west-2"} {
		signature := must(tree.Stat(t.Context(), region+"/f")).Version
		if !strings.Contains(signature, "/"+region+"/") {
			t.Errorf("%s was signed as %s", region, signature)
		}
	}
}

func TestAnExpiredTokenIsNamedAndItsRenewalNeedsNoRestart(t *testing.T) {
	mockAWS(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Amz-Security-Token") == "old" {
			refuse(w, http.StatusBadRequest, "ExpiredToken")
			return
		}
		serveSignature(w, r)
	})
	writeAWSFile("credentials", keysOf("default", "KEY")+"aws_session_token=old")
	tree := openTree(t, "d=s3://bucket")
	wantFault(t, errorOf(tree.Stat(t.Context(), "d/f")), fault.Forbidden, "ExpiredToken", "has expired")
	wantFault(t, errorOf(tree.List(t.Context(), "d")), fault.Forbidden, "ExpiredToken", "has expired")
	writeAWSFile("credentials", keysOf("default", "KEY")+"aws_session_token=new")
	time.Sleep(renewalPause)
	must(tree.Stat(t.Context(), "d/f"))
}

func TestAnArchivedObjectIsNamed(t *testing.T) {
	mockAWS(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			refuse(w, http.StatusForbidden, "InvalidObjectState")
			return
		}
		serveSignature(w, r)
	})
	err := blobOf(t, openTree(t, "d=s3://bucket"), "d/f").Read(t.Context(), Range{0, make([]byte, 1)})
	wantFault(t, err, fault.Forbidden, "d/f", "archived: restore it")
}
