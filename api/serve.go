package api

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
)

const (
	maxHeaderBytes = 256 << 10
	// maxRequestTime bounds the arrival of a request, body included.
	maxRequestTime = 2 * time.Minute
	// mappedShare is the part of the memory limit by which clients' buffers may add to the resident size.
	mappedShare = 8
)

var errDraining = fault.New(fault.Unavailable, "draining", "the server is shutting down").
	WithHint("continue from the last batch's cursor, on another replica or once this one is back")

// Listen opens the address, unless that would give the data to other machines without a token.
func Listen(address string, hasToken bool) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--listen %q: expected HOST:PORT: %w", address, err)
	}
	if !hasToken && !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("--listen %s is open to other machines, so it needs a token: "+
			"add --token-file, or listen on 127.0.0.1", address)
	}
	listener, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address with --listen", err)
	}
	return listener, nil
}

// Serve answers on a listener from Listen until ctx ends, then drains. secure is nil for plain HTTP.
func (s *Server) Serve(ctx context.Context, inner net.Listener, secure *tls.Config) error {
	s.loopback = inner.Addr().(*net.TCPAddr).IP.IsLoopback()
	s.mapped = memory.NewBudget(s.Engine.Stats().MemoryLimit / mappedShare)
	s.Metrics.SetDatasets(s.Registry.Len())
	go s.settleAll()

	patient := &listener{Listener: inner, idle: s.IdleTimeout}
	server := &http.Server{
		Handler:        s.routes(),
		ConnContext:    withConn,
		ReadTimeout:    min(s.IdleTimeout, maxRequestTime),
		MaxHeaderBytes: maxHeaderBytes,
		ErrorLog:       slog.NewLogLogger(s.Log.Handler(), slog.LevelWarn),
		TLSConfig:      secure,
		// With HTTP/1.1 alone a stream has its connection to itself, which conn relies on.
		Protocols: new(http.Protocols),
	}
	server.Protocols.SetHTTP1(true)

	failed := make(chan error, 1)
	go func() {
		if secure != nil {
			failed <- server.ServeTLS(patient, "", "")
		} else {
			failed <- server.Serve(patient)
		}
	}()
	select {
	case err := <-failed:
		s.drain(errDraining)
		return err
	case <-ctx.Done():
		return s.stop(server, patient)
	}
}

func (s *Server) stop(server *http.Server, patient *listener) error {
	s.unready.Store(true)
	s.Metrics.SetDraining()
	s.Log.Info("draining", "delay", s.DrainDelay.String())
	time.Sleep(s.DrainDelay)

	s.drain(errDraining)
	grace, cancel := context.WithTimeout(context.Background(), s.DrainTimeout)
	defer cancel()
	// Probes are answered until the last stream has ended.
	streamsErr := s.streams.Acquire(grace, s.Limits.Streams.Max)
	if errors.Join(streamsErr, server.Shutdown(grace)) != nil {
		s.Log.Warn("cutting off clients that have not taken their last batch")
	}
	patient.abandoned.Store(true)
	err := server.Close()
	if streamsErr != nil {
		// The engine is closed next, which the streams just cut off must not outlive.
		return errors.Join(err, s.streams.Acquire(context.Background(), s.Limits.Streams.Max))
	}
	return err
}
