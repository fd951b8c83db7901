package server

import (
	"cmp"
	"log/slog"
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// serverMetrics are about the process, and say nothing of any tenant's flows.
type serverMetrics struct {
	registry  *prometheus.Registry
	responses *prometheus.CounterVec
}

func newServerMetrics(s *server) *serverMetrics {
	registry := prometheus.NewRegistry()
	add := promauto.With(registry)
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "ruflo_commit_queue_depth", Help: "Changes that wait for the next commit."},
		func() float64 { return float64(s.DB.Activity().Queued) })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "ruflo_commit_changes_total", Help: "Changes that the commits held."},
		func() float64 { return float64(s.DB.Activity().Writes) })
	commits := prometheus.NewDesc("ruflo_commit_duration_seconds", "Time of a commit, with the wait for the store's lock.", nil, nil)
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}),
		prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
			activity := s.DB.Activity()
			out <- prometheus.MustNewConstSummary(commits, uint64(activity.Commits), activity.Time.Seconds(), nil)
		}))
	return &serverMetrics{registry, add.NewCounterVec(
		prometheus.CounterOpts{Name: "ruflo_http_responses_total", Help: "Responses by HTTP status; gRPC's is always 200."}, []string{"code"})}
}

func (m *serverMetrics) answered(status int) {
	m.responses.WithLabelValues(strconv.Itoa(cmp.Or(status, http.StatusOK))).Inc()
}

// getMetrics gives those of the process and of the token's namespace.
func getMetrics(x *exchange) error {
	promhttp.HandlerFor(prometheus.Gatherers{x.server.metrics.registry, x.caller.figures.registry}, promhttp.HandlerOpts{
		ErrorLog: slog.NewLogLogger(x.caller.log.Handler(), slog.LevelError), ErrorHandling: promhttp.ContinueOnError,
	}).ServeHTTP(x, x.request)
	return nil
}
