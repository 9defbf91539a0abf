package main

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

const objectHeaders = "ETag: " + etag + "\r\nLast-Modified: Mon, 01 Jan 2024 00:00:00 GMT\r\n"

// A minimalStore takes as little of a benchmark's cores as it can. Its files are mapped, an answer is one
// system call, and a connection has one goroutine, where net/http's server wakes two for each request.
type minimalStore struct {
	objects  []object
	contents map[string][]byte
	delay    time.Duration
}

func newMinimalStore(root string, objects []object, delay time.Duration) (*minimalStore, error) {
	s := &minimalStore{objects: objects, contents: map[string][]byte{}, delay: delay}
	for _, o := range objects {
		content, err := mapFile(filepath.Join(root, o.Key), o.Size)
		if err != nil {
			return nil, err
		}
		s.contents[o.Key] = content
	}
	return s, nil
}

func mapFile(path string, size int64) ([]byte, error) {
	if size == 0 {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return unix.Mmap(int(file.Fd()), 0, int(size), unix.PROT_READ, unix.MAP_SHARED)
}

func (s *minimalStore) serve(listener net.Listener) error {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		go s.converse(conn)
	}
}

func (s *minimalStore) converse(conn net.Conn) {
	defer conn.Close()
	requests := bufio.NewReader(conn)
	for {
		r, err := http.ReadRequest(requests)
		if err != nil {
			return
		}
		time.Sleep(s.delay)
		status, headers, body := s.answer(r)
		head := fmt.Appendf(nil, "HTTP/1.1 %d %s\r\n%sContent-Length: %d\r\n\r\n",
			status, http.StatusText(status), headers, len(body))
		if r.Method == http.MethodHead {
			body = nil
		}
		if _, err := (&net.Buffers{head, body}).WriteTo(conn); err != nil {
			return
		}
	}
}

func (s *minimalStore) answer(r *http.Request) (status int, headers string, body []byte) {
	_, key, _ := strings.Cut(r.URL.Path[1:], "/")
	if key == "" {
		query := r.URL.Query()
		body, _ = xml.Marshal(list(s.objects, query.Get("prefix"), query.Get("delimiter") != ""))
		return http.StatusOK, "", body
	}
	content, found := s.contents[key]
	if !found {
		return http.StatusNotFound, "", nil
	}
	span, isPart := strings.CutPrefix(r.Header.Get("Range"), "bytes=")
	if !isPart {
		return http.StatusOK, objectHeaders, content
	}
	from, to, _ := strings.Cut(span, "-")
	first, _ := strconv.Atoi(from)
	last, err := strconv.Atoi(to)
	if err != nil || first > last || last >= len(content) {
		return http.StatusRequestedRangeNotSatisfiable, "", nil
	}
	headers = fmt.Sprintf("%sContent-Range: bytes %s/%d\r\n", objectHeaders, span, len(content))
	return http.StatusPartialContent, headers, content[first : last+1]
}
