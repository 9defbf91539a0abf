package storage

import (
	"crypto/sha1"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"batchwell/pipeline/fault"
)

// keyServices are STS, SSO, its OIDC service and both metadata services, beside a store.
type keyServices struct {
	url string
	// metadata counts the requests for the role of a machine, container or pod.
	metadata atomic.Int64
	// outage fails STS, and failures counts how often it has.
	outage   atomic.Bool
	failures atomic.Int64
}

func mockKeyServices(t *testing.T) *keyServices {
	k := &keyServices{}
	k.url = mockAWS(t, k.serve).URL
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	return k
}

func inAnHour() time.Time { return time.Now().Add(time.Hour).UTC() }

func (k *keyServices) serve(w http.ResponseWriter, r *http.Request) {
	const roleKeys = `{"Code": "Success", "AccessKeyId": %q, "SecretAccessKey": "s", "Token": "t", "Expiration": %q}`
	switch route := r.URL.Path; {
	case route == "/":
		k.serveSTS(w, r)
	case route == "/token" && strings.Contains(string(must(io.ReadAll(r.Body))), `"refreshToken":"refresher"`):
		fmt.Fprint(w, `{"accessToken": "fresh", "expiresIn": 3600, "refreshToken": "next"}`)
	case route == "/federation/credentials" && r.Header.Get("X-Amz-Sso_bearer_token") == "fresh":
		fmt.Fprintf(w, `{"roleCredentials": {"accessKeyId": "SSO", "secretAccessKey": "s", "expiration": %d}}`,
			inAnHour().UnixMilli())
	case route == "/container":
		k.metadata.Add(1)
		fmt.Fprintf(w, roleKeys, "CONTAINER", inAnHour().Format(time.RFC3339))
	case strings.HasSuffix(route, "/security-credentials/trainer"):
		k.metadata.Add(1)
		fmt.Fprintf(w, roleKeys, "MACHINE", inAnHour().Format(time.RFC3339))
	case strings.HasPrefix(route, "/latest/"):
		k.metadata.Add(1)
		w.Header().Set("X-Aws-Ec2-Metadata-Token-Ttl-Seconds", "300")
		fmt.Fprint(w, "trainer")
	case strings.HasPrefix(route, "/bucket/"):
		serveSignature(w, r)
	default:
		http.Error(w, "{}", http.StatusUnauthorized)
	}
}

// serveSTS gives the key ROLE-by-CALLER.
func (k *keyServices) serveSTS(w http.ResponseWriter, r *http.Request) {
	if k.outage.Load() {
		k.failures.Add(1)
		w.WriteHeader(http.StatusServiceUnavailable)
		fmt.Fprint(w, "<ErrorResponse><Error><Code>ServiceUnavailable</Code></Error></ErrorResponse>")
		return
	}
	_, scope, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	caller, _, _ := strings.Cut(scope, "/")
	if r.FormValue("Action") == "AssumeRoleWithWebIdentity" {
		k.metadata.Add(1)
		caller = r.FormValue("WebIdentityToken")
	}
	fmt.Fprintf(w, `<%sResponse><%[1]sResult><Credentials><AccessKeyId>%s-by-%s</AccessKeyId>
		<SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>%s</Expiration>
		</Credentials></%[1]sResult></%[1]sResponse>`,
		r.FormValue("Action"), path.Base(r.FormValue("RoleArn")), caller, inAnHour().Format(time.RFC3339))
}

const readerRole = "role_arn = arn:aws:iam::123456789012:role/reader\n"

func TestAProfileAssumesAChainOfRoles(t *testing.T) {
	mockKeyServices(t)
	writeAWSFile("credentials", keysOf("base", "BASE"))
	writeAWSFile("config", "[default]\nsource_profile = hop\n"+readerRole+
		"[profile hop]\nsource_profile = base\nrole_arn = arn:aws:iam::123456789012:role/hop\n")
	wantSignature(t, Options{}, "reader-by-hop-by-BASE/", "x-amz-security-token")
}

func TestACredentialProcessRunsAsItIsWritten(t *testing.T) {
	mockKeyServices(t)
	script := "#!/bin/sh\n" + `printf '{"Version": 1, "AccessKeyId": "RUN%s", "SecretAccessKey": "s"}' "${#1}"`
	plain := writeAWSFile("keys", script)
	spaced := writeAWSFile("my tools/keys", script)
	for command, key := range map[string]string{
		plain:                      "RUN0/",
		plain + ` "a b"`:           "RUN3/",
		`"` + plain + ` ab"`:       "RUN2/",
		`"` + spaced + `"`:         "RUN0/",
		`"` + spaced + `" a`:       "RUN1/",
		`"` + spaced + `" "a b c"`: "RUN5/",
		`'` + spaced + `' 'a b'`:   "RUN3/",
	} {
		writeAWSFile("config", "[default]\ncredential_process = "+command)
		wantSignature(t, Options{}, "="+key)
		writeAWSFile("config", "[default]\nsource_profile = p\n"+readerRole+
			"[profile p]\ncredential_process = "+command)
		wantSignature(t, Options{}, "reader-by-"+key)
	}
}

func TestAnExpiredSSOTokenIsRefreshed(t *testing.T) {
	mockKeyServices(t)
	writeAWSFile("config", "[default]\nsso_session = lab\nsso_account_id = 123456789012\nsso_role_name = reader\n"+
		"[sso-session lab]\nsso_region = eu-west-1\nsso_start_url = https://lab.invalid/start\n")
	logIn := func(refreshToken string) string {
		return writeAWSFile(fmt.Sprintf("sso/cache/%x.json", sha1.Sum([]byte("lab"))), `{"accessToken": "stale",
			"expiresAt": "2001-01-01T00:00:00Z", "clientId": "c", "clientSecret": "s",
			"refreshToken": "`+refreshToken+`"}`)
	}
	logIn("revoked")
	wantFault(t, statError(t, Options{}), fault.Unavailable, "aws sso login")
	cached := logIn("refresher")
	wantSignature(t, Options{}, "SSO/")
	if !strings.Contains(string(must(os.ReadFile(cached))), `"next"`) {
		t.Error("the new refresh token was not saved")
	}
}

func TestTheInstanceRoleIsUsedOnlyWhenAskedFor(t *testing.T) {
	for key, setUp := range map[string]func(*testing.T, *keyServices){
		"MACHINE": func(*testing.T, *keyServices) { writeAWSFile("config", "[default]\ndefaults_mode = auto\n") },
		"CONTAINER": func(t *testing.T, k *keyServices) {
			t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", k.url+"/container")
		},
		"pod-by-token": func(t *testing.T, _ *keyServices) {
			t.Setenv("AWS_WEB_IDENTITY_TOKEN_FILE", writeAWSFile("token", "token"))
			t.Setenv("AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/pod")
		},
	} {
		t.Run(key, func(t *testing.T) {
			services := mockKeyServices(t)
			setUp(t, services)
			wantSignature(t, Options{})
			filed := writeAWSFile("credentials", keysOf("default", "FILED"))
			wantSignature(t, Options{}, "FILED/")
			if services.metadata.Load() != 0 {
				t.Error("the role was asked for")
			}
			check(os.Remove(filed))
			wantSignature(t, Options{InstanceRole: true}, key+"/")
		})
	}
}

func TestAProfileThatBuildsOnTheInstanceRoleNeedsTheFlag(t *testing.T) {
	for source, key := range map[string]string{"Ec2InstanceMetadata": "MACHINE/", "EcsContainer": "CONTAINER/"} {
		services := mockKeyServices(t)
		t.Setenv("AWS_CONTAINER_CREDENTIALS_FULL_URI", services.url+"/container")
		writeAWSFile("config", "[default]\n"+readerRole+"credential_source = "+source)
		wantFault(t, statError(t, Options{}), fault.Unavailable, "--s3-instance-role")
		if services.metadata.Load() != 0 {
			t.Errorf("%s was asked", source)
		}
		wantSignature(t, Options{InstanceRole: true}, "reader-by-"+key)
	}
}

func TestReadsGoOnThroughAnOutageOfSTS(t *testing.T) {
	services := mockKeyServices(t)
	writeAWSFile("credentials", keysOf("base", "BASE"))
	writeAWSFile("config", "[default]\nsource_profile = base\n"+readerRole)
	tree := openTree(t, "d=s3://bucket")
	info := must(tree.Stat(t.Context(), "d/f"))
	services.outage.Store(true)
	keys := info.store.(*bucket).client.keys
	if keys.replace(t.Context(), must(keys.get(t.Context()))) || services.failures.Load() == 0 {
		t.Fatal("no renewal failed")
	}
	after := must(tree.Stat(t.Context(), "d/f"))
	if !strings.Contains(after.Version, "reader-by-BASE/") {
		t.Errorf("signed as %s", after.Version)
	}
	wantFault(t, statError(t, Options{}), fault.Unavailable, `"default"`, "ServiceUnavailable")
}

func TestLinkLocalAddressesAreNotProxied(t *testing.T) {
	transport := &http.Transport{Proxy: http.ProxyURL(&url.URL{Host: "proxy.invalid"})}
	bypassProxyForMetadata(transport)
	for host, want := range map[string]bool{"169.254.0.1": false, "[fd00:ec2::1]": false, "sts.invalid": true} {
		proxy := must(transport.Proxy(httptest.NewRequest(http.MethodGet, "http://"+host, nil)))
		if (proxy != nil) != want {
			t.Errorf("%s goes through %v", host, proxy)
		}
	}
}
