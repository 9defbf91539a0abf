package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/go-chi/chi/v5"

	"batchwell/api/wire"
	"batchwell/metrics"
	"batchwell/pipeline/fault"
)

const (
	// statusClientLeft is nginx's name for a request that its client gave up on.
	statusClientLeft = 499
	retryAfter       = "1"
)

var (
	methods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodDelete}
	// plainID matches a request id from a proxy that is safe to log and echo.
	plainID = regexp.MustCompile(`^[\w.-]{1,64}$`)
)

// A handler answers a call, or returns the error to answer with.
type handler func(c *call) error

// call is one request and its response.
type call struct {
	http.ResponseWriter
	request *http.Request
	ctx     context.Context
	id      string
	metrics *metrics.Metrics
	began   time.Time
	// arrival is set once the call has its spec.
	arrival arrival

	status int
	bytes  int64
	// problem is the one the client was told of.
	problem *fault.Error
	// facts go into the call's log line.
	facts []any
	// releaseSpec gives back the room that a large spec takes.
	releaseSpec func()
	largeSpec   bool
	// specText is the posted spec, in which a refusal is located.
	specText []byte
}

// public serves h to anyone who can reach the server.
func (s *Server) public(h handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := &call{
			ResponseWriter: w,
			request:        r,
			ctx:            r.Context(),
			id:             requestID(r),
			metrics:        s.Metrics,
			began:          time.Now(),
			releaseSpec:    func() {},
		}
		w.Header().Set("X-Request-Id", c.id)
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")

		err := s.checkHost(r)
		if err == nil {
			err = fault.Contain(func() error { return h(c) })
		}
		c.releaseSpec()
		begun := c.status != 0
		if err != nil && !begun {
			c.refuse(err)
		}
		s.logCall(c)
		if err != nil && begun {
			// The response gets no last chunk, so that every client sees it is cut.
			panic(http.ErrAbortHandler)
		}
	}
}

func requestID(r *http.Request) string {
	given := r.Header.Get("X-Request-Id")
	if plainID.MatchString(given) {
		return given
	}
	return rand.Text()
}

// private serves h to authorized clients, and ends it when the server drains.
func (s *Server) private(h handler) http.HandlerFunc {
	return s.public(s.authorized(func(c *call) error {
		if err := s.checkUser(c.request); err != nil {
			return err
		}
		if s.serving.Err() != nil {
			return errDraining
		}
		ctx, cancel := context.WithCancelCause(c.ctx)
		defer cancel(nil)
		stopWatching := context.AfterFunc(s.serving, func() { cancel(errDraining) })
		defer stopWatching()
		c.ctx = ctx
		err := c.explain(h(c))
		if err != nil && fault.From(err).Code == stateIndexing {
			s.arrivals.keepFor(c)
		}
		return err
	}))
}

// explain replaces an error that may follow from the call's cancellation by the reason for that.
// An invalid request stays one: net/http cancels a call whose body is too slow.
func (c *call) explain(err error) error {
	if err != nil && c.ctx.Err() != nil && fault.From(err).Kind != fault.Invalid {
		return context.Cause(c.ctx)
	}
	return err
}

func (c *call) refuse(err error) {
	if errors.Is(err, context.Canceled) && c.request.Context().Err() != nil {
		c.WriteHeader(statusClientLeft)
		return
	}
	_ = c.sendProblem(c.located(fault.From(err))) // There is no one to tell of a failure.
}

// tell notes a problem that the client is about to get.
func (c *call) tell(problem wire.Problem) wire.Problem {
	c.problem = problem.Error
	c.metrics.AddError(problem.Code)
	if problem.Kind == fault.Internal {
		problem.RequestID = c.id
	}
	return problem
}

func (c *call) sendProblem(problem wire.Problem) error {
	switch problem.Kind {
	case fault.Overloaded, fault.Unavailable:
		c.Header().Set("Retry-After", retryAfter)
	case fault.Unauthorized:
		c.Header().Set("WWW-Authenticate", `Bearer realm="batchwell"`)
	}
	return c.sendAs(problem.Status, "application/problem+json", c.tell(problem))
}

func (c *call) sendJSON(status int, value any) error {
	return c.sendAs(status, "application/json", value)
}

func (c *call) sendAs(status int, contentType string, value any) error {
	body, err := wire.Marshal(value)
	if err != nil {
		return err
	}
	return c.send(status, contentType, body)
}

func (c *call) send(status int, contentType string, body []byte) error {
	c.Header().Set("Content-Type", contentType)
	c.Header().Set("Content-Length", strconv.Itoa(len(body)))
	c.WriteHeader(status)
	if c.largeSpec {
		// Other large specs wait for this answer to be taken.
		cutOff := time.AfterFunc(maxSpecWait/2, func() { _ = connOf(c.ctx).Close() })
		defer cutOff.Stop()
	}
	_, err := c.Write(body)
	return err
}

// WriteHeader counts the request now: a stream may go on for days.
func (c *call) WriteHeader(status int) {
	c.status = status
	method := c.request.Method
	if !slices.Contains(methods, method) {
		method = "other"
	}
	c.metrics.AddRequest(method, c.route(), status, time.Since(c.began))
	c.ResponseWriter.WriteHeader(status)
}

func (c *call) Write(data []byte) (int, error) {
	if c.status == 0 {
		c.WriteHeader(http.StatusOK)
	}
	n, err := c.ResponseWriter.Write(data)
	c.bytes += int64(n)
	return n, err
}

func (c *call) route() string {
	return cmp.Or(chi.RouteContext(c.request.Context()).RoutePattern(), "other")
}

// note adds keys and values to the call's log line.
func (c *call) note(facts ...any) { c.facts = append(c.facts, facts...) }

// logCall leaves out the URL and headers, where a token may have been put by mistake.
func (s *Server) logCall(c *call) {
	level := slog.LevelInfo
	route := c.route()
	if c.problem != nil {
		c.note("code", c.problem.Code, "error", c.problem.Error())
		if c.problem.Cause != nil {
			c.note("cause", c.problem.Cause.Error())
		}
		if c.problem.Kind == fault.Internal {
			level = slog.LevelError
		}
	} else if route == "/healthz" || route == "/readyz" || route == "/metrics" {
		level = slog.LevelDebug
	}
	s.Log.Log(c.ctx, level, "request", append([]any{
		"request_id", c.id, "client", c.request.RemoteAddr, "method", c.request.Method, "route", route,
		"status", c.status, "bytes", c.bytes, "seconds", time.Since(c.began).Round(time.Microsecond).Seconds(),
	}, c.facts...)...)
}
