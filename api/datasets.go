package api

import (
	"context"
	"encoding/json"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"batchwell/api/wire"
	"batchwell/pipeline"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/registry"
	"batchwell/pipeline/spec"
)

// A dataset's states.
const (
	stateIndexing = "indexing"
	stateReady    = "ready"
	stateFailed   = "failed"
)

// glance is how long a description waits for a dataset whose index is stored to open.
const glance = time.Second

// datasetState is what the list and the description have in common.
type datasetState struct {
	ID    string        `json:"id"`
	State string        `json:"state"`
	Error *wire.Problem `json:"error,omitempty"`
}

type datasetSummary struct {
	datasetState
	Files   []string `json:"files"`
	Records *int64   `json:"records,omitempty"`
}

type datasetView struct {
	datasetState
	Progress *fault.Progress `json:"progress,omitempty"`
	// Description is nil unless the dataset is ready.
	*pipeline.Description
	// Spec is the stored JSON if that no longer parses.
	Spec any `json:"spec"`
}

func stateOf(id string, status registry.Status) datasetState {
	switch {
	case status.Failure != nil:
		return datasetState{id, stateFailed, new(wire.NewProblem(status.Failure))}
	case status.Records != nil:
		return datasetState{ID: id, State: stateReady}
	}
	return datasetState{ID: id, State: stateIndexing}
}

// tryOpen opens a spec for as long as ctx allows, and says how it stands. The
// error is that of opening it, if it is not ready.
func (s *Server) tryOpen(ctx context.Context, parsed *spec.Spec) (datasetView, registry.Status, error) {
	view := datasetView{Spec: parsed}
	var status registry.Status
	dataset, err := s.Engine.Open(ctx, parsed)
	switch {
	case err == nil:
		defer dataset.Close()
		view.Description = new(dataset.Describe())
		view.Spec = view.Description.Spec
		status.Records = new(view.Records)
	case fault.From(err).Code == stateIndexing:
		view.Progress = fault.From(err).Progress
	default:
		status.Failure = fault.From(err)
	}
	view.datasetState = stateOf(parsed.ID(), status)
	return view, status, err
}

func (s *Server) register(c *call) error {
	wait := true
	if err := c.parseQuery(parameters{"wait": boolean(&wait)}); err != nil {
		return err
	}
	parsed, err := s.postedSpec(c)
	if err != nil {
		return err
	}
	if err := s.Registry.CheckRoom(parsed.ID()); err != nil {
		return err
	}
	patience := s.IndexWait
	if !wait {
		patience = 0
	}
	ctx, cancel := context.WithTimeout(c.ctx, patience)
	defer cancel()
	view, status, err := s.tryOpen(ctx, parsed)
	if err != nil && (wait || view.State == stateFailed) {
		return err
	}

	created, err := s.Registry.Add(parsed, status.Records)
	if err != nil {
		return err
	}
	s.Metrics.SetDatasets(s.Registry.Len())
	c.note("dataset", view.ID)
	c.Header().Set("Location", "/v1/datasets/"+view.ID)
	switch {
	case view.State == stateIndexing:
		go s.settle(parsed)
		return c.sendJSON(http.StatusAccepted, view)
	case created:
		return c.sendJSON(http.StatusCreated, view)
	}
	return c.sendJSON(http.StatusOK, view)
}

func (s *Server) describe(c *call) error {
	if err := c.parseQuery(nil); err != nil {
		return err
	}
	id := chi.URLParam(c.request, "id")
	stored, err := s.storedSpec(c, id)
	if err != nil {
		return err
	}
	parsed, err := spec.Parse(stored, s.Limits)
	if err != nil {
		// An earlier version took the spec, or a server with higher limits.
		status := registry.Status{Failure: fault.From(err)}
		s.Registry.Settle(id, status)
		return c.sendJSON(http.StatusOK, datasetView{datasetState: stateOf(id, status), Spec: json.RawMessage(stored)})
	}
	ctx, cancel := context.WithTimeout(c.ctx, min(glance, s.IndexWait))
	defer cancel()
	view, status, _ := s.tryOpen(ctx, parsed)
	if c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	if view.State != stateIndexing {
		s.Registry.Settle(view.ID, status)
		return c.sendJSON(http.StatusOK, view)
	}
	// Another try has now begun. A failure stands until that ends, or polling would never show one.
	entry, err := s.Registry.Get(id)
	if err == nil && entry.Failure != nil {
		view.datasetState = stateOf(id, entry.Status)
		view.Progress = nil
	}
	s.arrivals.keepFor(c)
	go s.settle(parsed)
	return c.sendJSON(http.StatusOK, view)
}

func (s *Server) listDatasets(c *call) error {
	if err := c.parseQuery(nil); err != nil {
		return err
	}
	entries := s.Registry.List()
	summaries := make([]datasetSummary, len(entries))
	for i, entry := range entries {
		summaries[i] = datasetSummary{stateOf(entry.ID, entry.Status), entry.Files, entry.Records}
	}
	return c.sendJSON(http.StatusOK, map[string]any{"datasets": summaries})
}

func (s *Server) forget(c *call) error {
	if err := c.parseQuery(nil); err != nil {
		return err
	}
	id := chi.URLParam(c.request, "id")
	if err := s.Registry.Remove(id); err != nil {
		return err
	}
	s.Metrics.SetDatasets(s.Registry.Len())
	c.note("dataset", id)
	c.WriteHeader(http.StatusNoContent)
	return nil
}
