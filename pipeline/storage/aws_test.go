package storage

import (
	"context"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"batchwell/pipeline/fault"
)

// mockAWS clears the AWS settings and points every service, that for metadata too, at one loopback server.
func mockAWS(t testing.TB, handler http.HandlerFunc) *httptest.Server {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	t.Setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", server.URL)
	// The SDK's clients for keys do not heed AWS_ENDPOINT_URL.
	for _, service := range []string{"STS", "SSO", "SSO_OIDC", "SIGNIN"} {
		t.Setenv("AWS_ENDPOINT_URL_"+service, server.URL)
	}
	forbidLookups(t)
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("AWS_CONFIG_FILE", home+"/.aws/config")
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", home+"/.aws/credentials")
	return server
}

// forbidLookups fails a test that would leave loopback, before it sends anything.
func forbidLookups(t testing.TB) {
	usual := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = usual })
	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		t.Error("a host's name was looked up")
		return nil, net.ErrClosed
	}}
}

func writeAWSFile(name, content string) (path string) {
	path = filepath.Join(os.Getenv("HOME"), ".aws", name)
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(content), 0o700))
	return path
}

func keysOf(profile, id string) string {
	return fmt.Sprintf("[%s]\naws_access_key_id=%s\naws_secret_access_key=s\n", profile, id)
}

func refuse(w http.ResponseWriter, status int, code string) {
	http.Error(w, "<Error><Code>"+code+"</Code></Error>", status)
}

// statError is what a new tree says of the object f.
func statError(t *testing.T, o Options) error {
	o.patience = littlePatience
	return errorOf(openWith(t, o, "d=s3://bucket").Stat(t.Context(), "d/f"))
}

// serveSignature serves an object whose ETag is the request's Authorization.
func serveSignature(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("ETag", `"signed:`+r.Header.Get("Authorization")+`"`)
	http.ServeContent(w, r, "", time.Now(), strings.NewReader("content"))
}

func wantSignature(t *testing.T, o Options, texts ...string) {
	t.Helper()
	got := must(openWith(t, o, "d=s3://bucket").Stat(t.Context(), "d/f")).Version
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("%q lacks %q", got, text)
		}
	}
	if len(texts) == 0 && got != "signed:" {
		t.Errorf("not anonymous: %q", got)
	}
}

func TestKeysAndRegionComeFromTheUsualPlaces(t *testing.T) {
	mockAWS(t, serveSignature)
	wantSignature(t, Options{})
	writeAWSFile("credentials", keysOf("default", "FILED")+keysOf("lab", "LAB"))
	writeAWSFile("config", "[profile lab]\nregion = eu-west-3\ns3 =\n  max_queue_size = 1\n")
	wantSignature(t, Options{}, "FILED/", "/us-east-1/")
	t.Setenv("AWS_PROFILE", "lab")
	wantSignature(t, Options{}, "LAB/", "/eu-west-3/")
	t.Setenv("AWS_ACCESS_KEY_ID", "VARIABLE")
	wantFault(t, statError(t, Options{}), fault.Unavailable, "both")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "s")
	t.Setenv("AWS_REGION", "auto")
	wantSignature(t, Options{}, "VARIABLE/", "/auto/")
}

func TestTheEndpointComesFromTheUsualPlaces(t *testing.T) {
	mockAWS(t, serveSignature)
	t.Setenv("AWS_ENDPOINT_URL", "")
	for want, set := range []func(){
		func() { writeAWSFile("config", "[default]\nendpoint_url = 0\n") },
		func() {
			writeAWSFile("config", "[default]\nendpoint_url = 0\nservices = mine\n"+
				"[services mine]\ns3 =\n  endpoint_url = 1\n")
		},
		func() { t.Setenv("AWS_ENDPOINT_URL", "2") },
		func() { t.Setenv("AWS_ENDPOINT_URL_S3", "3") },
	} {
		set()
		if must(loadAWSSettings(t.Context(), false)).endpoint(t.Context()) != fmt.Sprint(want) {
			t.Errorf("setting %d does not win", want)
		}
	}
}

func TestKeysStayOutOfErrors(t *testing.T) {
	const key = "AKIA7HIDDEN"
	server := mockAWS(t, func(w http.ResponseWriter, _ *http.Request) {
		body := fmt.Sprintf("<Error><Code>%s</Code><Message>%[1]s</Message><Region>%[1]s</Region></Error>", key)
		http.Error(w, body, http.StatusBadRequest)
	})
	refused := fault.From(errorOf(openTree(t, "d=s3://bucket").List(t.Context(), "d")))
	wantFault(t, refused, fault.Forbidden)
	withKey := strings.Replace(server.URL, "//", "//"+key+"@", 1)
	inURL := errorOf(Open([]string{"d=s3://bucket"}, Options{Endpoint: withKey}))
	writeAWSFile("credentials", "[default]\n"+key+"\n")
	inFile := statError(t, Options{})
	writeAWSFile("config", "[default]\ncredential_process = echo "+key+"\n")
	printed := statError(t, Options{})
	wantFault(t, printed, fault.Unavailable, "credential_process")
	for _, err := range []error{refused, inURL, inFile, printed} {
		if err == nil || strings.Contains(fmt.Sprint(err, fault.From(err).Cause), key) {
			t.Errorf("got %v", err)
		}
	}
}

func TestAnUnknownProfileIsRefused(t *testing.T) {
	mockAWS(t, serveSignature)
	t.Setenv("AWS_PROFILE", "typo")
	if _, err := Open([]string{"d=s3://bucket"}, Options{}); err == nil || !strings.Contains(err.Error(), "typo") {
		t.Errorf("got %v", err)
	}
}

func TestAPrivateAuthorityNeedsItsBundle(t *testing.T) {
	mockAWS(t, serveSignature)
	server := httptest.NewUnstartedServer(http.HandlerFunc(serveSignature))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	o := Options{Endpoint: server.URL}
	wantFault(t, statError(t, o), fault.Unavailable, "AWS_CA_BUNDLE")
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	t.Setenv("AWS_CA_BUNDLE", writeAWSFile("ca.pem", string(certificate)))
	wantSignature(t, o)
}
