package api

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"batchwell/api/wire"
	"batchwell/pipeline"
	"batchwell/pipeline/stream"
)

const (
	endless = "POST /v1/batches?epochs=0"
	// countsSpec reads what writeCounts writes.
	countsSpec = `{"files": "counts.csv", "features": {"n": {"dtype": "int64"}}, "batch": {"size": 2}}`
)

// writeCounts writes the numbers 0 to 9, with a word in place of the bad ones.
func (r *testServer) writeCounts(bad ...int) {
	cells := strings.Fields("0 1 2 3 4 5 6 7 8 9")
	for _, record := range bad {
		cells[record] = "oops"
	}
	r.writeFile("counts.csv", "n,id\n"+strings.Join(cells, ",a\n")+",a\n")
}

func counts(batches []message) (all []any) {
	for _, batch := range batches {
		all = append(all, batch.Features["n"].values()...)
	}
	return all
}

func TestStreamParameters(t *testing.T) {
	r := start(t)
	r.writeCounts()
	_, first := r.batches("limit=2", countsSpec)
	for query, want := range map[string]string{
		"shard=1&shards=2":                 "[2 3 6 7 9]",
		"start=1&stride=2":                 "[2 3 6 7]",
		"epoch=3&epochs=2&start=4&limit=2": "[8 9 0 1]",
		"records=7,1":                      "[7 1]",
		"limit=0":                          "[]",
		"cursor=" + first[1].Cursor:        "[4 5 6 7 8 9]",
	} {
		_, batches := r.batches(query, countsSpec)
		same(t, query, counts(batches), want)
	}

	posted := r.expect(http.StatusOK, "POST /v1/batches?shuffle&seed=5", countsSpec)
	otherSeed := r.do("POST /v1/batches?shuffle=true&seed=6", countsSpec)
	if fmt.Sprint(counts(posted.messages()[1:6])) == fmt.Sprint(counts(otherSeed.messages()[1:6])) {
		t.Error("two seeds give one order")
	}
	registered := r.do("GET "+r.register(countsSpec)+"/batches?shuffle=True&seed=5", "")
	same(t, "a registered spec's stream", registered.body, posted.body)
	same(t, "buffering", posted.Header.Get("X-Accel-Buffering"), "no")
	same(t, "caching", posted.Header.Get("Cache-Control"), "no-store")

	r.writeCounts(9)
	r.refused(http.StatusConflict, "POST /v1/batches?cursor="+first[1].Cursor, countsSpec)
}

func TestBadRequests(t *testing.T) {
	r := start(t)
	r.writeCounts()
	for query, part := range map[string]string{
		"shufle=true":   `did you mean "shuffle"`,
		"batch_size=4":  "belongs in the spec",
		"shuffle=maybe": "true or false",
		"seed=1&seed=2": "2 times",
		"limit=1.5":     "whole number",
		"records=1,,2":  "separated by commas",
		"format=xml":    "json or msgpack",
		"seed=%zz":      "malformed",
		"shard=2":       "shard must be",
		"cursor=abc":    "cursor",
	} {
		p := r.refused(http.StatusBadRequest, "POST /v1/batches?"+query, countsSpec)
		contains(t, p.Detail+p.Hint, part)
	}
	for spec, status := range map[string]int{
		``: http.StatusBadRequest, `{"file": "counts.csv"}`: http.StatusBadRequest,
		`{"files": "nothing.csv"}`: http.StatusNotFound, `{"files": "../counts.csv"}`: http.StatusForbidden,
	} {
		r.refused(status, "POST /v1/batches", spec)
	}
}

func TestAcceptChoosesTheFormat(t *testing.T) {
	r := start(t)
	r.writeCounts()
	for _, c := range []struct{ query, accept, want string }{
		{"", "*/*", wire.JSON.ContentType},
		{"", "text/html, application/vnd.msgpack", wire.Msgpack.ContentType},
		{"", "application/vnd.msgpack;q=0.5, application/x-ndjson", wire.JSON.ContentType},
		{"format=json", "application/vnd.msgpack", wire.JSON.ContentType},
	} {
		a := r.do("POST /v1/batches?"+c.query, countsSpec, "Accept: "+c.accept)
		same(t, c.accept, a.Header.Get("Content-Type"), c.want)
	}
}

func TestWordsAreNumberedOnlyForClientsThatAsk(t *testing.T) {
	r := start(t)
	const line = "POST /v1/batches?limit=2&format=msgpack"
	for accept, want := range map[string]string{
		wire.Msgpack.ContentType:                   "[header batch batch end]",
		wire.Msgpack.ContentType + "; words=table": "[header words batch batch end]",
	} {
		var types []string
		r.writeFile("words.csv", "id,word\n1,a\n1,b\n2,b\n")
		const spec = `{"files": "words.csv", "csv": {"group_by": "id"}, "batch": {"size": 1},
			"features": {"word": {"dtype": "string", "shape": [-1]}}}`
		for _, m := range r.expect(http.StatusOK, line, spec, "Accept: "+accept).messages() {
			types = append(types, m.Type)
		}
		same(t, accept, types, want)
	}
	r.awaitMetric(`batchwell_memory_used_bytes{use="streams"} 0`)
}

func TestBadRecords(t *testing.T) {
	inBothFormats(t, func(t *testing.T, r *testServer, format string) {
		r.writeCounts(5)
		refusal := r.refused(http.StatusUnprocessableEntity, "POST /v1/batches?start=2&"+format, countsSpec)
		same(t, "in the first batch", refusal.Line, 7)

		later := r.do("POST /v1/batches?"+format, countsSpec)
		all := later.messages()
		same(t, "the stream's end", []any{len(all), all[3].Type, later.cut}, "[4 error unexpected EOF]")
		same(t, "in a later batch", []any{all[3].Error.Status, *all[3].Error.Record}, "[422 5]")
		r.awaitMetric(`batchwell_streams_ended_total{outcome="failed"} 2`)

		all = r.do("POST /v1/batches?"+format, strings.Replace(countsSpec, "{", `{"on_error": "skip",`, 1)).messages()
		skipped := all[3].Skipped.([]any)[0].(map[string]any)
		same(t, "skipped", []any{counts(all[1:6]), skipped["record"], all[6].Skipped}, "[[0 1 2 3 4 6 7 8 9] 5 1]")
		r.awaitMetric("batchwell_records_served_total 13")
	})
}

func TestCheck(t *testing.T) {
	inBothFormats(t, func(t *testing.T, r *testServer, format string) {
		r.writeCounts(0, 8)
		var seen []any
		for _, m := range r.expect(http.StatusOK, "POST /v1/check?"+format, countsSpec).messages() {
			seen = append(seen, m.Type, m.Error.Line+int64(m.Done+m.Bad))
		}
		same(t, "the messages", seen, "[bad 2 bad 10 progress 10 end 2]")
	})
}

func TestClientLeaves(t *testing.T) {
	r := start(t)
	response := r.begin(endless, exampleSpec("table"))
	r.awaitMetric("batchwell_open_streams 1")
	response.Body.Close()
	r.awaitMetric(`batchwell_streams_ended_total{outcome="client_left"} 1`)
	r.awaitMetric(`batchwell_memory_used_bytes{use="streams"} 0`)
}

func TestStalledReaderIsDropped(t *testing.T) {
	r := start(t, func(c *Config) { c.IdleTimeout = 500 * time.Millisecond })
	response := r.begin(endless+"&format=msgpack", exampleSpec("table"))
	r.awaitMetric(`batchwell_streams_ended_total{outcome="stalled"} 1`)
	r.awaitMetric(`batchwell_memory_used_bytes{use="streams"} 0`)
	if r.finish(response).cut == nil {
		t.Error("the stream looks complete")
	}
}

// trickle is a client that takes one byte before each deadline.
type trickle struct {
	net.Conn
	taken, stopAt int
}

func (c *trickle) SetWriteDeadline(time.Time) error { return nil }

func (c *trickle) Write(data []byte) (n int, err error) {
	if len(data) > 0 && c.taken < c.stopAt {
		c.taken = c.taken + 1
		n = 1
	}
	if n < len(data) {
		err = os.ErrDeadlineExceeded
	}
	return n, err
}

func TestOnlyLackOfProgressEndsAWrite(t *testing.T) {
	slow := &conn{Conn: &trickle{stopAt: 150}, listener: &listener{idle: time.Second}}
	if _, err := slow.Write(make([]byte, 100)); err != nil {
		t.Errorf("a slow client: %v", err)
	}
	if _, err := slow.Write(make([]byte, 100)); !errors.Is(err, errStalled) {
		t.Errorf("a stalled client: %v", err)
	}
}

func TestDraining(t *testing.T) {
	r := start(t)
	response := r.begin(endless, exampleSpec("table"))
	r.holdStream()
	r.signal()
	r.eventually("draining", func() bool { return r.serving.Err() != nil })
	same(t, "/readyz", r.refused(http.StatusServiceUnavailable, "GET /readyz", "").Code, "draining")
	r.refused(http.StatusServiceUnavailable, "GET /v1/datasets", "")
	r.expect(http.StatusOK, "GET /healthz", "")

	drained := r.finish(response)
	all := drained.messages()
	last := all[len(all)-1].Error
	same(t, "the end", []any{last.Status, last.Code, drained.cut}, "[503 draining unexpected EOF]")
	r.streams.Release(1)
	r.stop()

	_, next := start(t).batches("limit=1&cursor="+all[len(all)-2].Cursor, exampleSpec("table"))
	same(t, "the batch after the cursor", next[0].Epoch*221+next[0].Index, len(all)-2)
}

// holdStream takes a stream's place, so that a draining server goes on answering.
func (r *testServer) holdStream() {
	if !r.streams.TryAcquire(1) {
		r.t.Fatal("no place for a stream")
	}
}

func TestDrainingCutsOffStalledReaders(t *testing.T) {
	r := start(t, func(c *Config) { c.DrainTimeout = time.Millisecond })
	response := r.begin(endless+"&format=msgpack", exampleSpec("manifest"))
	r.stop()
	r.awaitMetric("batchwell_open_streams 0")
	if r.finish(response).cut == nil {
		t.Error("the stream looks complete")
	}
}

func TestPanicEndsOneStream(t *testing.T) {
	r := start(t)
	r.writeCounts()
	// The log's lock orders what Serve has set up before the second server's requests.
	r.batches("", countsSpec)
	contains(t, r.log.String(), `"outcome":"complete"`)
	router := r.routes()
	router.Post("/v1/check", r.private(func(c *call) error {
		return r.stream(c, r.postedSpec, wire.JSON, func(_ *pipeline.Dataset, out *sender) error {
			panic(out.message("end", stream.CheckSummary{}) == nil)
		})
	}))
	server := httptest.NewUnstartedServer(router)
	server.Listener = &listener{Listener: server.Listener, idle: time.Minute}
	server.Config.ConnContext = withConn
	server.Start()
	defer server.Close()
	r.url = server.URL

	a := r.do("POST /v1/check", countsSpec, "X-Request-Id: abc")
	same(t, "the end", []any{a.messages()[1].Error.Status, a.cut}, "[500 unexpected EOF]")
	contains(t, string(a.body), `"request_id":"abc"`)
	contains(t, r.log.String(), `"level":"ERROR"`, `"request_id":"abc"`, "panic: true")
	if bytes.Contains(a.body, []byte("goroutine")) {
		t.Errorf("the client got the stack: %s", a.body)
	}
	r.batches("", countsSpec)
}
