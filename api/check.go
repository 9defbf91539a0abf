package api

import (
	"time"

	"batchwell/api/wire"
	"batchwell/pipeline"
	"batchwell/pipeline/fault"
	"batchwell/pipeline/stream"
)

const progressEvery = 200 * time.Millisecond

func (s *Server) check(c *call) error {
	var format wire.Format
	if err := c.parseQuery(parameters{}.withFormat(c, &format)); err != nil {
		return err
	}
	return s.stream(c, s.postedSpec, format, func(dataset *pipeline.Dataset, out *sender) error {
		summary, err := dataset.Check(c.ctx, reportTo(out))
		if err != nil {
			return err
		}
		c.note("records", summary.Records, "bad", summary.Bad)
		return out.message("end", summary)
	})
}

// reportTo sends every bad record, and progress a few times a second.
func reportTo(out *sender) func(stream.CheckEvent) error {
	var reported time.Time
	return func(event stream.CheckEvent) error {
		var err error
		switch {
		case event.Bad != nil:
			err = out.message("bad", problemMessage{wire.NewProblem(event.Bad)})
		case event.Done == event.Total || time.Since(reported) >= progressEvery:
			reported = time.Now()
			err = out.message("progress", fault.Progress{Done: event.Done, Total: event.Total, Unit: "records"})
		default:
			return nil
		}
		if err != nil {
			return err
		}
		return out.flush()
	}
}
