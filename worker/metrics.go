package worker

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// secondsBuckets reach from 50 ms to about an hour.
var secondsBuckets = prometheus.ExponentialBuckets(0.05, 2.25, 15)

var (
	activeRuns = promauto.NewGauge(prometheus.GaugeOpts{
		Name: "rigger_active_runs", Help: "Runs that this worker holds.",
	})
	queueWait = promauto.NewHistogram(prometheus.HistogramOpts{
		Name: "rigger_queue_wait_seconds", Help: "Time from accepting a request to its first attempt.", Buckets: secondsBuckets,
	})
	stepSeconds = promauto.NewHistogramVec(prometheus.HistogramOpts{
		Name: "rigger_step_duration_seconds", Help: "Time that each step of a run takes.", Buckets: secondsBuckets,
	}, []string{"step"})
	attempts = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "rigger_attempts_total", Help: "Attempts by how they ended: succeeded, failed, cancelled, held, requeued or lost.",
	}, []string{"action", "outcome"})
	takeovers = promauto.NewCounter(prometheus.CounterOpts{
		Name: "rigger_takeovers_total", Help: "Runs taken over from a worker that fell silent.",
	})
	recoveries = promauto.NewCounterVec(prometheus.CounterOpts{
		Name: "rigger_recoveries_total", Help: "Objects recovered after an interruption: imported or untainted.",
	}, []string{"kind"})
)
