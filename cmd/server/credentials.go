package main

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var headerSafe = regexp.MustCompile(`^[!-~]+$`)

// watchToken follows --token-file. The function is nil without one.
func watchToken(path string, log *slog.Logger) (func() string, error) {
	if path == "" {
		return nil, nil
	}
	token, err := newRenewable(log, parseToken, path)
	if unreadable, ok := errors.AsType[*os.PathError](err); ok {
		// The flag's value is left out: it may be the token itself.
		return nil, fmt.Errorf("--token-file must name a file that holds the token: %w", unreadable.Err)
	}
	if err != nil {
		return nil, err
	}
	return token.current, nil
}

func parseToken(contents [][]byte) (string, error) {
	token := strings.TrimSpace(strings.TrimPrefix(string(contents[0]), "\uFEFF"))
	if !headerSafe.MatchString(token) {
		return "", errors.New("--token-file must hold one token of printable ASCII without spaces; " +
			"`openssl rand -hex 32` makes one")
	}
	return token, nil
}

// watchCertificate follows --tls-cert and --tls-key. The configuration is nil without them.
func watchCertificate(certPath, keyPath string, log *slog.Logger) (*tls.Config, error) {
	if certPath == "" && keyPath == "" {
		return nil, nil
	}
	certificate, err := newRenewable(log, parseCertificate, certPath, keyPath)
	if err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key must name a PEM certificate and its key: %w", err)
	}
	return &tls.Config{
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return certificate.current(), nil },
		MinVersion:     tls.VersionTLS12,
	}, nil
}

func parseCertificate(contents [][]byte) (*tls.Certificate, error) {
	certificate, err := tls.X509KeyPair(contents[0], contents[1])
	return &certificate, err
}

// renewable is a value that follows some small files. While they are missing
// or invalid, as in the middle of a renewal, it stays what it last was.
type renewable[T any] struct {
	paths []string
	parse func(contents [][]byte) (T, error)
	log   *slog.Logger

	mu       sync.Mutex
	contents [][]byte
	value    T
}

func newRenewable[T any](log *slog.Logger, parse func([][]byte) (T, error), paths ...string) (*renewable[T], error) {
	contents, err := readFiles(paths)
	if err != nil {
		return nil, err
	}
	value, err := parse(contents)
	return &renewable[T]{paths: paths, parse: parse, log: log, contents: contents, value: value}, err
}

func (r *renewable[T]) current() T {
	r.mu.Lock()
	defer r.mu.Unlock()
	// A pipe can be read only once.
	if slices.ContainsFunc(r.paths, isPipe) {
		return r.value
	}
	contents, err := readFiles(r.paths)
	if slices.EqualFunc(contents, r.contents, bytes.Equal) {
		return r.value
	}
	r.contents = contents
	var renewed T
	if err == nil {
		renewed, err = r.parse(contents)
	}
	if err != nil {
		r.log.Warn("a changed credential is unusable, so the last good one stays", "files", r.paths, "error", err)
		return r.value
	}
	r.log.Info("renewed a credential", "files", r.paths)
	r.value = renewed
	return renewed
}

func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular()
}

func readFiles(paths []string) ([][]byte, error) {
	var contents [][]byte
	for _, path := range paths {
		content, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		contents = append(contents, content)
	}
	return contents, nil
}
