package api

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/http"

	"batchwell/api/wire"
	"batchwell/metrics"
	"batchwell/pipeline"
	"batchwell/pipeline/fault"
)

// sender writes a stream's messages. The status goes out with the first one:
// until then, a failure can still be an HTTP error.
type sender struct {
	call   *call
	format wire.Format
	conn   *conn
	// placed has the sizes of the batches in shared memory that the client has not been told of. One message
	// tells of all, before the next write or flush.
	placed []int
	// err is the first failure to reach the client.
	err error
}

// problemMessage is the body of a message that carries a problem.
type problemMessage struct {
	Error wire.Problem `json:"error"`
}

// A producer writes the messages of a stream.
type producer func(dataset *pipeline.Dataset, out *sender) error

// stream answers with the messages that produce makes of a dataset.
func (s *Server) stream(c *call, source specSource, format wire.Format, produce producer) error {
	if !s.streams.TryAcquire(1) {
		most := s.Limits.Streams
		return fault.New(fault.Overloaded, "overloaded", "%s is at the limit of %s", most.What, most.Format(most.Max)).
			WithHint("try again shortly, add a replica, or start the server with a higher --%s", most.Flag)
	}
	defer s.streams.Release(1)
	dataset, err := s.open(c, source)
	if err != nil {
		return err
	}
	defer dataset.Close()

	s.Metrics.StreamOpened()
	out := &sender{call: c, format: format, conn: connOf(c.ctx)}
	err = c.explain(fault.Contain(func() error { return produce(dataset, out) }))
	outcome := out.outcome(err)
	s.Metrics.StreamEnded(outcome)
	c.note("outcome", outcome)
	if c.status == 0 {
		return err
	}
	if outcome == metrics.Failed || outcome == metrics.Drained {
		problem := c.tell(wire.NewProblem(fault.From(err)))
		err = cmp.Or(out.message("error", problemMessage{problem}), err)
	}
	return cmp.Or(out.flush(), out.conn.flush(false), err)
}

func (o *sender) outcome(err error) metrics.Outcome {
	switch {
	case err == nil:
		return metrics.Complete
	case errors.Is(o.err, errStalled):
		return metrics.Stalled
	case o.err != nil || errors.Is(err, context.Canceled) && o.call.request.Context().Err() != nil:
		return metrics.ClientLeft
	case errors.Is(err, errDraining):
		return metrics.Drained
	case o.call.status == 0 && fault.From(err).Kind == fault.Overloaded:
		return metrics.Refused
	}
	return metrics.Failed
}

func (o *sender) message(kind string, fields any) error {
	message, err := o.format.Message(kind, fields)
	if err != nil {
		return err
	}
	return o.write(net.Buffers{message})
}

func (o *sender) write(message net.Buffers) error {
	if o.call.status == 0 {
		o.call.Header().Set("Content-Type", o.format.ContentType)
		o.call.Header().Set("X-Accel-Buffering", "no")
		o.call.WriteHeader(http.StatusOK)
		o.err = o.conn.flush(true)
	}
	o.announce()
	for _, part := range message {
		if o.err == nil {
			_, o.err = o.call.Write(part)
		}
	}
	return o.err
}

func (o *sender) announce() {
	if len(o.placed) > 0 && o.err == nil {
		_, o.err = o.call.Write(wire.Shared(o.placed))
	}
	o.placed = o.placed[:0]
}

func (o *sender) flush() error {
	o.announce()
	if o.err == nil {
		o.err = cmp.Or(http.NewResponseController(o.call.ResponseWriter).Flush(), o.conn.flush(true))
	}
	return o.err
}
