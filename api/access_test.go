package api

import (
	"net/http"
	"strings"
	"testing"
)

func withToken(token string) func(*Config) {
	return func(c *Config) { c.Token = func() string { return token } }
}

// describedRequests has a request line for each operation of openapi.yaml, and whether it needs no token.
func describedRequests() map[string]bool {
	filled := strings.NewReplacer("{id}", "x", "{n}", "0", "{file}", "main.js")
	requests := map[string]bool{}
	for path, item := range described().Paths.Map() {
		for method, operation := range item.Operations() {
			requests[method+" "+filled.Replace(path)] = operation.Security != nil
		}
	}
	return requests
}

func TestToken(t *testing.T) {
	const token = "s3cret-token"
	r := start(t, withToken(token))
	for line, isPublic := range describedRequests() {
		if isPublic {
			r.expect(http.StatusOK, line, "")
			continue
		}
		wrong := []string{"", "Bearer ", "Bearer " + token + "x", "Bearer " + token[1:], "Basic " + token}
		for _, header := range wrong {
			r.refused(http.StatusUnauthorized, line, "", "Authorization: "+header)
		}
		if r.do(line, "", "Authorization: bearer "+token).StatusCode == http.StatusUnauthorized {
			t.Errorf("%s refuses the token", line)
		}
	}
	contains(t, r.do("GET /v1/datasets?token="+token, "").Header.Get("WWW-Authenticate"), "Bearer")
	scrape := r.do("GET /metrics", "", "Authorization: Bearer "+token)
	if strings.Contains(r.log.String()+string(scrape.body), token) {
		t.Error("the token is in the log or the metrics")
	}
}

func TestWebPagesAndHostNames(t *testing.T) {
	r := start(t, func(c *Config) { c.AllowedHosts = []string{"Data.Example:443"} })
	for headers, want := range map[string]string{
		"Host: localhost:8080":      "",
		"Host: [::1]:8080":          "",
		"Host: upstream":            "",
		"Host: data.example":        "",
		"Host: rebound.example":     "forbidden_host",
		"Host: rebound:8080":        "forbidden_host",
		"Host: 127.0.0.1.example":   "forbidden_host",
		"Host: localhost.example:1": "forbidden_host",

		"Sec-Fetch-Site: none":                                        "",
		"Sec-Fetch-Site: same-origin|Origin: " + r.url:                "",
		"Sec-Fetch-Site: same-origin|Origin: http://localhost:81":     "",
		"Sec-Fetch-Site: same-origin|Origin: https://data.example":    "",
		"Sec-Fetch-Site: same-origin|Origin: https://rebound.example": "forbidden_origin",
		"Sec-Fetch-Site: same-site":                                   "forbidden_origin",
		"Sec-Fetch-Site: cross-site":                                  "forbidden_origin",
		"Origin: " + r.url:                                            "",
		"Origin: http://localhost:81":                                 "forbidden_origin",
		"Origin: https://other.example":                               "forbidden_origin",
		"Origin: null":                                                "forbidden_origin",
	} {
		same(t, headers, decode[problem](r.do("GET /v1/files", "", strings.Split(headers, "|")...).body).Code, want)
	}
	r.refused(http.StatusForbidden, "POST /v1/datasets", exampleSpec("table"), "Origin: https://other.example")
	same(t, "datasets registered", r.Registry.Len(), 0)
}

func TestOtherMachinesNeedAToken(t *testing.T) {
	for _, address := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		listener, err := Listen(address, false)
		if err == nil {
			listener.Close()
			t.Fatalf("%s is served without a token", address)
		}
		contains(t, err.Error(), "--token-file")
	}
}
