package storage

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

// ledger answers in place of the network, and keeps the requests.
type ledger struct {
	sent []*http.Request
	// refusal, unless it is 0, is the status of every answer.
	refusal int
}

func (l *ledger) RoundTrip(r *http.Request) (*http.Response, error) {
	l.sent = append(l.sent, r)
	w := httptest.NewRecorder()
	if l.refusal != 0 {
		refuse(w, l.refusal, "SlowDown")
	} else {
		w.Header().Set("ETag", `"1"`)
		http.ServeContent(w, r, "", time.Now(), strings.NewReader("content"))
	}
	return w.Result(), nil
}

func clientOnLedger(t *testing.T, endpoint string, variables ...string) (*s3Client, *ledger) {
	mockAWS(t, http.NotFound)
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	client := openWith(t, Options{Endpoint: endpoint}, "d=s3://bucket").mounts[0].store.(*bucket).client
	store := &ledger{}
	client.transport = store
	return client, store
}

func TestARouteMakesTheRequestThatMinioWould(t *testing.T) {
	const keys = "AWS_ACCESS_KEY_ID=key AWS_SECRET_ACCESS_KEY=secret"
	for _, c := range []struct{ endpoint, variables string }{
		{"http://127.0.0.1:9", ""},
		{"http://127.0.0.1:9", keys + " AWS_REGION=auto"},
		{"https://127.0.0.1:443", keys},
		{"s3.eu-west-1.amazonaws.com", keys + " AWS_SESSION_TOKEN=to/ken="},
	} {
		client, store := clientOnLedger(t, c.endpoint, strings.Fields(c.variables)...)
		s := must(client.session(t.Context()))
		for _, part := range []objectPart{
			{"a/b.jpg", "bytes=0-6", `"1"`},
			{"odd [1]+%20 &=?#:@!*'(),;$~.txt", "bytes=1-2", `"1"`},
			{"né/猫/a\\b", "bytes=0-6", ""},
		} {
			_, _, err := client.getByMinio(t.Context(), s, part)
			check(err)
			want := store.sent[len(store.sent)-1]
			signed, _ := time.Parse("20060102T150405Z", want.Header.Get("X-Amz-Date"))
			got := must(s.route.Load().request(t.Context(), part, signed))
			if onWire(got) != onWire(want) {
				t.Errorf("%v\n got %s\nwant %s", c, onWire(got), onWire(want))
			}
		}
	}
}

func onWire(r *http.Request) string {
	var text strings.Builder
	check(r.Write(&text))
	return r.URL.Scheme + " " + text.String()
}

func TestAStoreThatRefusesReadsGetsOneOfThemTwice(t *testing.T) {
	client, store := clientOnLedger(t, "http://127.0.0.1:9")
	read := func() error {
		_, _, err := client.get(t.Context(), objectPart{key: "f", byteRange: "bytes=0-6"})
		return err
	}
	check(read())
	check(read())
	store.refusal = http.StatusServiceUnavailable
	for range 3 {
		if mayPass, problem := storeFault(read()); !mayPass || !strings.Contains(problem.Error(), "SlowDown") {
			t.Errorf("got %v", problem)
		}
	}
	if len(store.sent) != 2+3+1 {
		t.Errorf("sent %d requests", len(store.sent))
	}
}
