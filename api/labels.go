package api

import (
	"context"
	"errors"
	"io"
	"net"

	"batchwell/pipeline"
	"batchwell/pipeline/batch"
	"batchwell/pipeline/memory"
	"batchwell/pipeline/order"
	"batchwell/pipeline/preview"
	"batchwell/pipeline/spec"
)

// maxCounted is the size of the sample that stands for a larger epoch.
const maxCounted = 100_000

type labelsBody struct {
	Records int64 `json:"records"`
	Counted int64 `json:"counted"`
	// Sampled is true if the counted records were drawn from a larger epoch.
	Sampled bool             `json:"sampled"`
	Labels  []preview.Labels `json:"labels"`
}

func (s *Server) labels(c *call) error {
	if err := c.parseQuery(nil); err != nil {
		return err
	}
	return s.stream(c, s.postedSpec, document("application/json"), func(dataset *pipeline.Dataset, out *sender) error {
		described := dataset.Describe()
		body := labelsBody{Records: described.Records, Labels: []preview.Labels{}}
		if labels := viewerOf(dataset).LabelSpec(described.Spec); labels != nil {
			if err := s.countLabels(c.ctx, labels, &body); err != nil {
				return err
			}
		}
		return out.document(body)
	})
}

func (s *Server) countLabels(ctx context.Context, labels *spec.Spec, body *labelsBody) error {
	if err := labels.Complete(s.Limits); err != nil {
		return err
	}
	opening, cancel := context.WithTimeout(ctx, s.IndexWait)
	defer cancel()
	dataset, err := s.Engine.Open(opening, labels)
	if err != nil {
		return err
	}
	defer dataset.Close()

	params := order.Params{Shards: 1, Stride: 1}
	body.Sampled = body.Records > maxCounted
	if body.Sampled {
		params.Shuffle = new(true)
		params.Limit = new(int64(maxCounted / *labels.Batch.Size))
	}
	tally := viewerOf(dataset).NewTally()
	batches, err := dataset.Stream(ctx, params, func(b *batch.Batch, _ memory.Allocator) (net.Buffers, error) {
		tally.Add(b)
		return nil, nil
	})
	if err != nil {
		return err
	}
	defer batches.Close()
	for err == nil {
		_, err = batches.Next()
	}
	if !errors.Is(err, io.EOF) {
		return err
	}
	body.Counted, body.Labels = tally.Result()
	return nil
}
