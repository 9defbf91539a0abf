package api

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestStreamLimit(t *testing.T) {
	r := start(t, func(c *Config) { c.Limits.Streams.Max = 1 })
	r.writeCounts()
	response := r.begin(endless, countsSpec)
	contains(t, r.refused(http.StatusTooManyRequests, "POST /v1/batches", countsSpec).Hint, "--max-streams")
	response.Body.Close()
	r.eventually("a free place", func() bool {
		return r.do("POST /v1/batches", countsSpec).StatusCode == http.StatusOK
	})
}

func TestBodyLimit(t *testing.T) {
	const most = 3 * smallSpec
	r := start(t, func(c *Config) { c.Limits.Body.Max = most })
	r.writeCounts()
	for length, status := range map[int]int{smallSpec: 200, smallSpec + 1: 200, most: 200, most + 1: 413} {
		for _, declared := range []int64{int64(length), -1} {
			request := r.request("POST /v1/batches", strings.Repeat(" ", length-len(countsSpec))+countsSpec)
			request.ContentLength = declared
			a := r.finish(must(http.DefaultClient.Do(request)))
			same(t, fmt.Sprint(length, " bytes declared as ", declared), a.StatusCode, status)
			if status == http.StatusRequestEntityTooLarge {
				contains(t, string(a.body), "--max-body")
			}
		}
	}
}

// startBody sends the first bytes of a request's body and no more.
func (r *testServer) startBody(declared, sent int) net.Conn {
	client := must(net.Dial("tcp", strings.TrimPrefix(r.url, "http://")))
	r.t.Cleanup(func() { client.Close() })
	const head = "POST /v1/batches HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
	must(fmt.Fprintf(client, head+"%*s", declared, sent, ""))
	return client
}

func TestLargeBodiesTakeTurns(t *testing.T) {
	const most = 3 * smallSpec
	r := start(t, func(c *Config) { c.Limits.Body.Max = most })
	r.writeCounts()
	hasRoom := func() bool {
		free := r.bodies.TryAcquire(1)
		if free {
			r.bodies.Release(1)
		}
		return free
	}
	slow := r.startBody(most, 2*smallSpec)
	r.eventually("the slow body to take the room", func() bool { return !hasRoom() })
	r.batches("", countsSpec)

	slow.Close()
	open := r.begin(endless, strings.Repeat(" ", most-len(countsSpec))+countsSpec)
	defer open.Body.Close()
	if open.StatusCode != http.StatusOK || !hasRoom() {
		t.Errorf("a stream with status %d keeps its body's room", open.StatusCode)
	}
}

func TestSlowBodyIsDropped(t *testing.T) {
	r := start(t, func(c *Config) { c.IdleTimeout = 500 * time.Millisecond })
	response := must(http.ReadResponse(bufio.NewReader(r.startBody(100, 10)), nil))
	contains(t, string(must(io.ReadAll(response.Body))), `"status":400`, "body_too_slow")
}
