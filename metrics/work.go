package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// Stage is a step on a record's way into a message.
type Stage uint8

// The stages, in order.
const (
	Read Stage = iota
	Parse
	Decode
	Transform
	Encode
	StageCount
)

var stageNames = [StageCount]string{"read", "parse", "decode", "transform", "encode"}

// work counts what the workers do.
type work struct {
	stages        [StageCount]prometheus.Counter
	skipped       *prometheus.CounterVec
	imageWarnings prometheus.Counter
}

func (m *Metrics) newWork() work {
	w := work{
		skipped: m.counters("batchwell_skipped_records_total", "Bad records that on_error left out of a batch.",
			"code"),
		imageWarnings: m.counter("batchwell_image_warnings_total", "Flaws in JPEGs that the decoder recovered from."),
	}
	stages := m.counters("batchwell_stage_seconds_total", "Time spent making batches.", "stage")
	for stage, name := range stageNames {
		w.stages[stage] = stages.WithLabelValues(name)
	}
	return w
}

// AddStage counts time spent in a stage.
func (m *Metrics) AddStage(stage Stage, spent time.Duration) { addTime(m.stages[stage], spent) }

// AddSkipped counts one skipped record under its error's code.
func (m *Metrics) AddSkipped(code string) { m.skipped.WithLabelValues(code).Inc() }

// AddImageWarnings counts flaws that the JPEG decoder recovered from.
func (m *Metrics) AddImageWarnings(n int) { m.imageWarnings.Add(float64(n)) }

func addTime(counter prometheus.Counter, spent time.Duration) {
	if spent > 0 {
		counter.Add(spent.Seconds())
	}
}
