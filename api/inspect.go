package api

import (
	"context"
	"net/http"
	"strconv"

	"github.com/go-chi/chi/v5"

	"batchwell/api/wire"
	"batchwell/pipeline"
	"batchwell/pipeline/fault"
)

func (s *Server) inspect(c *call) error {
	if err := c.parseQuery(nil); err != nil {
		return err
	}
	parsed, err := s.postedSpec(c)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.ctx, s.IndexWait)
	defer cancel()
	report, err := s.Engine.Inspect(ctx, parsed)
	if err != nil {
		return err
	}
	return c.sendJSON(http.StatusOK, report)
}

func (s *Server) record(c *call) error {
	var part *int64
	if err := c.parseQuery(parameters{"part": optional(&part, integer)}); err != nil {
		return err
	}
	given := chi.URLParam(c.request, "n")
	n, err := strconv.ParseInt(given, 10, 64)
	if err != nil || n < 0 {
		return invalidParameter("%s is not a record number", fault.Quote(given)).
			WithHint(`records are numbered from 0 in file order, as in a batch's "records"`)
	}
	dataset, err := s.open(c, s.registeredSpec)
	if err != nil {
		return err
	}
	defer dataset.Close()
	view, err := dataset.Record(c.ctx, part, n)
	if err != nil {
		return err
	}
	shown := recordView{RecordView: view}
	if view.Error != nil {
		shown.Error = new(wire.NewProblem(view.Error))
	}
	return c.sendJSON(http.StatusOK, shown)
}

type recordView struct {
	*pipeline.RecordView
	Error *wire.Problem `json:"error,omitempty"`
}
