package api

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"batchwell/examples"
	"batchwell/metrics"
	"batchwell/pipeline"
	"batchwell/pipeline/demo"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/registry"
	"batchwell/pipeline/state"
	"batchwell/pipeline/storage"
)

var demoDir string

func TestMain(m *testing.M) {
	demoDir = must(os.MkdirTemp("", "batchwell-demo-"))
	if err := demo.Write(demoDir); err != nil {
		panic(err)
	}
	defer os.RemoveAll(demoDir)
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func exampleSpec(name string) string { return string(must(examples.Specs.ReadFile(name + ".json"))) }

// testServer is a server on loopback that reads the demo data and a folder of the test's own.
type testServer struct {
	*Server
	t            *testing.T
	url, dataDir string
	log          lockedBuffer
	signal       context.CancelFunc
	// stop signals the server and waits for it.
	stop func()
}

type lockedBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

func start(t *testing.T, adjust ...func(*Config)) *testServer {
	return startIn(t, t.TempDir(), adjust...)
}

func startIn(t *testing.T, stateDir string, adjust ...func(*Config)) *testServer {
	return startWithCache(t, stateDir, 0, adjust...)
}

func startWithCache(t *testing.T, stateDir string, cacheSize int64, adjust ...func(*Config)) *testServer {
	dataDir := t.TempDir()
	tree := must(storage.Open([]string{demoDir, dataDir}, storage.Options{}))
	r := startOn(t, tree, stateDir, cacheSize, adjust...)
	r.dataDir = dataDir
	return r
}

func startOn(t *testing.T, tree *storage.Tree, stateDir string, cacheSize int64, adjust ...func(*Config)) *testServer {
	r := &testServer{t: t}
	config := Config{
		Metrics: metrics.New(), Log: slog.New(slog.NewJSONHandler(&r.log, nil)), Limits: limit.Defaults(),
		IdleTimeout: time.Minute, IndexWait: time.Minute, DrainTimeout: time.Minute,
	}
	for _, change := range adjust {
		change(&config)
	}
	dir := state.Open(stateDir, config.Limits.Inflated)
	config.Registry, _ = registry.Open(dir, config.Limits.Datasets)
	config.Engine = must(pipeline.New(pipeline.Config{
		Tree: tree, State: dir, Limits: config.Limits, Workers: 2, MemoryLimit: 2 << 30, Metrics: config.Metrics,
		CacheSize: cacheSize,
	}))
	config.Metrics.Watch(config.Engine.Stats)
	r.Server = New(config)

	listener := must(Listen("127.0.0.1:0", false))
	r.url = "http://" + listener.Addr().String()
	var ctx context.Context
	ctx, r.signal = context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- r.Serve(ctx, listener, nil) }()
	r.stop = sync.OnceFunc(func() {
		r.signal()
		if err := <-done; err != nil {
			t.Error(err)
		}
		config.Engine.Close()
		tree.Close()
	})
	t.Cleanup(r.stop)
	must(http.Head(r.url + "/healthz")).Body.Close() // Serve has begun.
	return r
}

func (r *testServer) writeFile(name, content string) {
	writeFile(r.t, filepath.Join(r.dataDir, name), content)
}

func writeFile(t *testing.T, path, content string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

// request takes a line such as "GET /healthz", and headers as "Name: value".
func (r *testServer) request(line, body string, headers ...string) *http.Request {
	method, target, _ := strings.Cut(line, " ")
	request := must(http.NewRequestWithContext(r.t.Context(), method, r.url+target, strings.NewReader(body)))
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
		if name == "Host" {
			request.Host = value
		}
	}
	return request
}

// begin leaves the response's body unread.
func (r *testServer) begin(line, body string, headers ...string) *http.Response {
	return must(http.DefaultClient.Do(r.request(line, body, headers...)))
}

// answer is a whole response.
type answer struct {
	*http.Response
	body []byte
	// cut is the error with which reading the body ended.
	cut error
}

// do makes a request, and holds its response against openapi.yaml.
func (r *testServer) do(line, body string, headers ...string) answer {
	r.t.Helper()
	return r.finish(r.begin(line, body, headers...))
}

func (r *testServer) finish(response *http.Response) answer {
	r.t.Helper()
	defer response.Body.Close()
	a := answer{Response: response}
	a.body, a.cut = io.ReadAll(response.Body)
	if err := conforms(a); err != nil {
		r.t.Errorf("%s %s: %v", a.Request.Method, a.Request.URL, err)
	}
	return a
}

func (r *testServer) expect(status int, line, body string, headers ...string) answer {
	r.t.Helper()
	a := r.do(line, body, headers...)
	if a.StatusCode != status || a.cut != nil {
		r.t.Fatalf("%s: expected %d, got %d (%v): %.500s", line, status, a.StatusCode, a.cut, a.body)
	}
	return a
}

// problem is how a client sees one.
type problem struct {
	Status                            int
	Code, Detail, Hint, File, Feature string
	Record                            *int64
	Line                              int64
}

func (r *testServer) refused(status int, line, body string, headers ...string) problem {
	r.t.Helper()
	a := r.expect(status, line, body, headers...)
	p := decode[problem](a.body)
	retryable := status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable
	if p.Status != status || p.Hint == "" || retryable != (a.Header.Get("Retry-After") != "") {
		r.t.Errorf("%s: %v %s", line, a.Header, a.body)
	}
	return p
}

func decode[T any](body []byte) (value T) {
	if err := json.Unmarshal(body, &value); err != nil {
		panic(err)
	}
	return value
}

func (r *testServer) register(spec string) (path string) {
	r.t.Helper()
	return r.expect(http.StatusCreated, "POST /v1/datasets", spec).Header.Get("Location")
}

func (r *testServer) eventually(what string, happened func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (r *testServer) awaitMetric(line string) {
	r.t.Helper()
	r.eventually(line, func() bool {
		scrape := httptest.NewRecorder()
		r.Metrics.Handler().ServeHTTP(scrape, httptest.NewRequest(http.MethodGet, "/metrics", nil))
		return bytes.Contains(scrape.Body.Bytes(), []byte("\n"+line+"\n"))
	})
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %.1000q", part, text)
		}
	}
}
