// Package api is Batchwell over HTTP: routes, access, problems and streaming.
package api

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"batchwell/metrics"
	"batchwell/pipeline"
	"batchwell/pipeline/limit"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/registry"
)

// Config is what a Server is made of.
type Config struct {
	Engine   *pipeline.Engine
	Registry *registry.Registry
	Metrics  *metrics.Metrics
	Log      *slog.Logger
	Limits   limit.Set

	// Token, if set, gives what every request for data or metrics must have.
	// Without it, only the server's own user and root get data.
	Token func() string
	// AllowedHosts are names, besides local ones, by which a server on loopback may be reached.
	AllowedHosts []string

	// IdleTimeout is how long a client may take none of a response.
	IdleTimeout time.Duration
	// IndexWait is how long a request waits for its files to be indexed.
	IndexWait time.Duration
	// DrainDelay is how long to go on serving after /readyz has turned to 503.
	DrainDelay time.Duration
	// DrainTimeout is how long streams then get to finish the batch they are sending.
	DrainTimeout time.Duration
}

// Server answers the API on one listener.
type Server struct {
	Config
	loopback bool

	streams *semaphore.Weighted
	bodies  *semaphore.Weighted
	// mapped bounds how much of its clients' memory the server keeps mapped.
	mapped *memory.Budget
	// watched has the ids of the datasets whose indexing is being waited for.
	watched  sync.Map
	advised  advised
	arrivals arrivals

	unready atomic.Bool
	// serving ends, with errDraining as its cause, when all work is to stop.
	serving context.Context
	drain   context.CancelCauseFunc
}

// New makes a server. Serve runs it.
func New(config Config) *Server {
	s := &Server{
		Config:  config,
		streams: semaphore.NewWeighted(config.Limits.Streams.Max),
		bodies:  semaphore.NewWeighted(config.Limits.Body.Max),
	}
	s.serving, s.drain = context.WithCancelCause(context.Background())
	return s
}
