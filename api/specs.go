package api

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"sync"
	"time"

	"github.com/go-chi/chi/v5"

	"batchwell/api/wire"
	"batchwell/pipeline"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/spec"
)

// A parsed spec takes many times its length, so those longer than smallSpec
// take turns: together they are no longer than the limit for one body.
const (
	smallSpec   = 64 << 10
	maxSpecWait = 30 * time.Second
)

// A specSource gives the spec that a call is about.
type specSource func(c *call) (*spec.Spec, error)

// open gives the dataset of a call's spec. The caller closes it.
func (s *Server) open(c *call, source specSource) (*pipeline.Dataset, error) {
	parsed, err := source(c)
	if err != nil {
		return nil, err
	}
	defer c.releaseSpec()
	ctx, cancel := context.WithTimeout(c.ctx, s.IndexWait)
	defer cancel()
	dataset, err := s.Engine.Open(ctx, parsed)
	if err == nil && c.largeSpec {
		c.specText = nil // A stream may last for days.
	}
	return dataset, err
}

// postedSpec is the specSource of the request's body, whatever its Content-Type.
func (s *Server) postedSpec(c *call) (*spec.Spec, error) {
	body, err := s.readBody(c)
	if err != nil {
		return nil, err
	}
	c.specText = body
	s.arrivals.date(c, body)
	return spec.Parse(body, s.Limits)
}

// located adds to an error the place in the posted spec that it is about, if there is one.
func (c *call) located(e *fault.Error) wire.Problem {
	place := spec.Locate(e, c.specText)
	if e.File == "" && e.Kind == fault.Invalid {
		e = e.At(place)
	}
	problem := wire.NewProblem(e)
	problem.SpecLine = place.Line
	problem.SpecColumn = place.Column
	return problem
}

// registeredSpec is the specSource of the id in the path.
func (s *Server) registeredSpec(c *call) (*spec.Spec, error) {
	stored, err := s.storedSpec(c, chi.URLParam(c.request, "id"))
	if err != nil {
		return nil, err
	}
	return spec.Parse(stored, s.Limits)
}

// storedSpec gives a registered spec's JSON.
func (s *Server) storedSpec(c *call, id string) ([]byte, error) {
	entry, err := s.Registry.Get(id)
	if err != nil {
		return nil, err
	}
	c.note("dataset", entry.ID)
	s.arrivals.date(c, nil)
	if err := s.admitSpec(c, entry.Size); err != nil {
		return nil, err
	}
	return s.Registry.JSON(entry)
}

func (s *Server) readBody(c *call) ([]byte, error) {
	most := s.Limits.Body.Max
	declared := c.request.ContentLength
	if err := s.Limits.Body.Check(declared); err != nil {
		return nil, err
	}
	if declared >= 0 {
		most = declared
	}
	var body bytes.Buffer
	_, err := body.ReadFrom(io.LimitReader(c.request.Body, min(most, smallSpec)+1))
	if err == nil && body.Len() > smallSpec {
		if err := s.admitSpec(c, most); err != nil {
			return nil, err
		}
		body.Grow(int(max(declared, 0)))
		_, err = body.ReadFrom(io.LimitReader(c.request.Body, most-smallSpec))
	}
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		const detail = "only %d bytes of the request's body arrived in time"
		return nil, fault.New(fault.Invalid, "body_too_slow", detail, body.Len()).
			WithHint("send the whole spec at once")
	case err != nil:
		const detail = "the request's body broke off after %d bytes"
		return nil, fault.New(fault.Invalid, "body_incomplete", detail, body.Len()).
			WithHint("send the request again").WithCause(err)
	case int64(body.Len()) > most:
		return nil, s.Limits.Body.Exceeded()
	}
	return body.Bytes(), nil
}

// admitSpec waits for room for a spec of this length, which the call holds until releaseSpec.
func (s *Server) admitSpec(c *call, length int64) error {
	if length <= smallSpec {
		return nil
	}
	length = min(length, s.Limits.Body.Max)
	ctx, cancel := context.WithTimeout(c.ctx, maxSpecWait)
	defer cancel()
	if s.bodies.Acquire(ctx, length) != nil {
		return fault.New(fault.Overloaded, "overloaded", "other large specs fill the %s that may be read at once",
			s.Limits.Body.Format(s.Limits.Body.Max)).
			WithHint("try again shortly, or start the server with a higher --%s", s.Limits.Body.Flag)
	}
	c.largeSpec = true
	c.releaseSpec = sync.OnceFunc(func() { s.bodies.Release(length) })
	return nil
}
