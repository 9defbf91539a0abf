package metrics

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// Outcome says how a stream ended.
type Outcome string

// The outcomes.
const (
	Complete   Outcome = "complete"
	ClientLeft Outcome = "client_left"
	Stalled    Outcome = "stalled"
	Drained    Outcome = "drained"
	Failed     Outcome = "failed"
	// Refused is a stream that there was no room for.
	Refused Outcome = "refused"
)

// serving counts what clients ask and get.
type serving struct {
	requests, errors, ended         *prometheus.CounterVec
	latency                         *prometheus.HistogramVec
	streams, draining, datasets     prometheus.Gauge
	records, batches, bytes         prometheus.Counter
	waitingClient, waitingOnWorkers prometheus.Counter
}

func (m *Metrics) newServing() serving {
	waiting := m.counters("batchwell_stream_wait_seconds_total",
		"Time streams spent waiting: on the client, the trainer is the bottleneck; on workers, the server is.", "on")
	return serving{
		requests: m.factory.NewCounterVec(prometheus.CounterOpts{
			Name: "batchwell_http_requests_total", Help: "Requests, counted when their status is sent.",
		}, []string{"method", "route", "status"}),
		latency: m.factory.NewHistogramVec(prometheus.HistogramOpts{
			Name: "batchwell_http_response_seconds", Help: "Time until the status is sent: for a stream, until " +
				"its first batch.",
			Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
		}, []string{"route"}),
		errors: m.counters("batchwell_errors_total", "Problems sent to clients, as a response or inside a stream.",
			"code", "internal", "overloaded"),
		ended: m.counters("batchwell_streams_ended_total", "Streams that have ended.", "outcome",
			string(Complete), string(ClientLeft), string(Stalled), string(Drained), string(Failed), string(Refused)),
		streams:          m.gauge("batchwell_open_streams", "Streams being served."),
		draining:         m.gauge("batchwell_draining", "1 once the server has been told to stop."),
		datasets:         m.gauge("batchwell_registered_datasets", "Specs registered with this replica."),
		records:          m.counter("batchwell_records_served_total", "Records sent in batches."),
		batches:          m.counter("batchwell_batches_served_total", "Batches sent."),
		bytes:            m.counter("batchwell_bytes_served_total", "Bytes of the batch messages sent."),
		waitingClient:    waiting.WithLabelValues("client"),
		waitingOnWorkers: waiting.WithLabelValues("workers"),
	}
}

// AddRequest counts a response. The method and the route come from the router, not the client.
func (m *Metrics) AddRequest(method, route string, status int, took time.Duration) {
	m.requests.WithLabelValues(method, route, strconv.Itoa(status)).Inc()
	m.latency.WithLabelValues(route).Observe(took.Seconds())
}

// AddError counts a problem sent to a client.
func (m *Metrics) AddError(code string) { m.errors.WithLabelValues(code).Inc() }

// StreamOpened counts a stream as open until StreamEnded.
func (m *Metrics) StreamOpened() { m.streams.Inc() }

// StreamEnded counts how a stream ended.
func (m *Metrics) StreamEnded(outcome Outcome) {
	m.streams.Dec()
	m.ended.WithLabelValues(string(outcome)).Inc()
}

// AddBatch counts a batch that was sent.
func (m *Metrics) AddBatch(records int, bytes int64) {
	m.batches.Inc()
	m.records.Add(float64(records))
	m.bytes.Add(float64(bytes))
}

// AddWorkerWait counts time a stream had nothing to send.
func (m *Metrics) AddWorkerWait(spent time.Duration) { addTime(m.waitingOnWorkers, spent) }

// AddClientWait counts time a stream spent handing bytes to its client.
func (m *Metrics) AddClientWait(spent time.Duration) { addTime(m.waitingClient, spent) }

// SetDraining says that the server is stopping.
func (m *Metrics) SetDraining() { m.draining.Set(1) }

// SetDatasets says how many specs are registered.
func (m *Metrics) SetDatasets(n int) { m.datasets.Set(float64(n)) }
