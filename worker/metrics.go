package worker

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/recovery"
)

// secondsBuckets reach from 50 ms to about an hour.
var secondsBuckets = prometheus.ExponentialBuckets(0.05, 2.25, 15)

var (
	activeRuns = prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "rigger_active_runs", Help: "Runs that this worker holds.",
	})
	queueWait = prometheus.NewHistogram(prometheus.HistogramOpts{
		Name: "rigger_queue_wait_seconds",
		Help: "Time from accepting a request to its first attempt.", Buckets: secondsBuckets,
	})
	stepSeconds = prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "rigger_step_duration_seconds", Help: "Time that each step of a run takes.", Buckets: secondsBuckets,
	}, []string{"step"})
	attempts = prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "rigger_attempts_total",
		Help: "Attempts by how they ended: succeeded, failed, cancelled, held, requeued or lost.",
	}, []string{"action", "outcome"})
	takeovers = prometheus.NewCounter(prometheus.CounterOpts{
		Name: "rigger_takeovers_total", Help: "Runs taken over from a worker that fell silent.",
	})
)

// exportMetrics is left to a running worker, so that these metrics are absent when only the API is up.
func exportMetrics() {
	prometheus.MustRegister(activeRuns, queueWait, stepSeconds, attempts, takeovers, recovery.Count)
	// Prometheus would not count the step that makes a series appear, so each starts at zero.
	for _, action := range resource.Actions {
		for _, outcome := range []string{"succeeded", "failed", "cancelled", "held", "requeued", "lost"} {
			attempts.WithLabelValues(string(action), outcome)
		}
	}
	recovery.Count.WithLabelValues("imported")
	recovery.Count.WithLabelValues("untainted")
}
