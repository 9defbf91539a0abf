// Package metrics has the Prometheus registry and every metric. Label values
// are constants of the program or a bounded number of hashes, never a user's text.
package metrics

import (
	"net/http"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// Metrics is one server's metrics. It is safe for concurrent use.
type Metrics struct {
	registry *prometheus.Registry
	factory  promauto.Factory
	serving
	work
}

// New makes the metrics in a registry of their own.
func New() *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m := &Metrics{registry: registry, factory: promauto.With(registry)}
	m.serving, m.work = m.newServing(), m.newWork()
	return m
}

// Handler serves the metrics to Prometheus.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}

// SetBuild says which build this is. Call it once.
func (m *Metrics) SetBuild(version, decoder, cpu string) {
	m.factory.NewGauge(prometheus.GaugeOpts{
		Name:        "batchwell_build_info",
		Help:        "Always 1; the labels name the version, the JPEG decoder and the CPU path.",
		ConstLabels: prometheus.Labels{"version": version, "decoder": decoder, "cpu": cpu},
	}).Set(1)
}

func (m *Metrics) counter(name, help string) prometheus.Counter {
	return m.factory.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
}

// counters starts the known values of the label at 0, so that rate() sees their first rise.
func (m *Metrics) counters(name, help, label string, known ...string) *prometheus.CounterVec {
	vector := m.factory.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	for _, value := range known {
		vector.WithLabelValues(value)
	}
	return vector
}

func (m *Metrics) gauge(name, help string) prometheus.Gauge {
	return m.factory.NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
}
