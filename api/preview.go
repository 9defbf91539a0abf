package api

import (
	"context"
	"errors"
	"io"
	"net"

	"batchwell/api/wire"
	"batchwell/pipeline"
	"batchwell/pipeline/batch"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/order"
	"batchwell/pipeline/preview"
	"batchwell/pipeline/spec"
	"batchwell/pipeline/stream"
)

// maxSkippedShown bounds the problems in a summary.
const maxSkippedShown = 20

// previewBody is what the explorer shows.
type previewBody struct {
	Records  int64    `json:"records"`
	Batches  int64    `json:"batches"`
	Mode     string   `json:"mode"`
	Warnings []string `json:"warnings,omitempty"`
	// Length is that of a packed row.
	Length *int                       `json:"length,omitempty"`
	Parts  []pipeline.PartDescription `json:"parts,omitempty"`
	// Order lists the features as the files do, if they have one list of them.
	Order []string `json:"order,omitempty"`
	// Cursor continues a stream with this batch.
	Cursor string `json:"cursor,omitempty"`
	// Batch is nil if the parameters choose none.
	Batch    *preview.Summary `json:"batch,omitempty"`
	Skipped  int              `json:"skipped"`
	Problems []wire.Problem   `json:"problems,omitempty"`
}

func (s *Server) postSheet(c *call) error { return s.sheet(c, s.postedSpec) }

func (s *Server) getSheet(c *call) error { return s.sheet(c, s.registeredSpec) }

func (s *Server) sheet(c *call, source specSource) error {
	var params order.Params
	if err := c.parseQuery(streamParameters(&params)); err != nil {
		return err
	}
	return s.stream(c, source, document("image/png"), func(dataset *pipeline.Dataset, out *sender) error {
		viewer := viewerOf(dataset)
		if err := viewer.CheckImages(); err != nil {
			return err
		}
		batches, err := dataset.Stream(c.ctx, firstOnly(params), viewer.Sheet)
		if err != nil {
			return err
		}
		defer batches.Close()
		delivery, err := batches.Next()
		if errors.Is(err, io.EOF) {
			const detail = "the parameters choose no batch; an epoch has %d for this shard"
			return fault.New(fault.NotFound, "no_batch", detail, batches.Header().Batches).
				WithHint("start counts batches from 0; lower it, or leave out limit and cursor")
		}
		if err != nil {
			return err
		}
		return out.write(delivery.Message)
	})
}

func (s *Server) summary(c *call) error {
	var params order.Params
	var row *int64
	wait := true
	known := streamParameters(&params)
	known["wait"] = boolean(&wait)
	known["row"] = optional(&row, integer)
	if err := c.parseQuery(known); err != nil {
		return err
	}
	source := s.postedSpec
	if !wait {
		source = s.indexedSpec
	}
	return s.stream(c, source, document("application/json"), func(dataset *pipeline.Dataset, out *sender) error {
		body := previewBody{Parts: dataset.Describe().Parts, Order: dataset.FeatureOrder()}
		batches, err := dataset.Stream(c.ctx, firstOnly(params), body.encoder(viewerOf(dataset), row))
		if err != nil {
			return err
		}
		defer batches.Close()
		if _, err := batches.Next(); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		header := batches.Header()
		body.Records = header.Records
		body.Batches = header.Batches
		body.Mode = header.Mode
		body.Warnings = header.Warnings
		body.Length = header.Batching.Length
		body.Cursor, err = dataset.CursorBefore(params)
		if err != nil {
			return err
		}
		return out.document(body)
	})
}

// encoder keeps the summary of a stream's only batch, or of one row of it.
func (body *previewBody) encoder(viewer *preview.Viewer, row *int64) stream.Encoder {
	return func(b *batch.Batch, alloc memory.Allocator) (_ net.Buffers, err error) {
		body.Skipped = len(b.Skipped)
		for _, bad := range b.Skipped[:min(len(b.Skipped), maxSkippedShown)] {
			body.Problems = append(body.Problems, wire.NewProblem(bad))
		}
		if row != nil {
			body.Batch, err = viewer.SummarizeRow(b, *row, alloc)
		} else {
			body.Batch, err = viewer.Summarize(b, alloc)
		}
		return nil, err
	}
}

// indexedSpec is postedSpec, but gives the progress of indexing instead of waiting long for it.
func (s *Server) indexedSpec(c *call) (*spec.Spec, error) {
	parsed, err := s.postedSpec(c)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(c.ctx, min(glance, s.IndexWait))
	defer cancel()
	_, _, err = s.tryOpen(ctx, parsed)
	return parsed, err
}

func viewerOf(dataset *pipeline.Dataset) *preview.Viewer {
	described := dataset.Describe()
	return preview.New(described.Spec, described.Outputs, described.Vocabularies)
}

// firstOnly keeps a stream from building batches ahead.
func firstOnly(params order.Params) order.Params {
	if params.Limit == nil || *params.Limit > 1 {
		params.Limit = new(int64(1))
	}
	return params
}

// document writes a value as the whole response.
func (o *sender) document(value any) error {
	text, err := wire.Marshal(value)
	if err != nil {
		return err
	}
	return o.write(net.Buffers{text})
}

// document is the format of a stream whose one message is the whole response.
func document(contentType string) wire.Format {
	format := wire.JSON
	format.ContentType = contentType
	return format
}
