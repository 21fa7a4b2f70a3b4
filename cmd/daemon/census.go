package daemon

import (
	"context"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/access"
	"github.com/rigger/rigger/internal/service/pool"
	"github.com/rigger/rigger/internal/store"
)

const (
	// censusLifetime bounds the load that /metrics, which needs no token, can put on the database.
	censusLifetime = 2 * time.Second
	censusTimeout  = 5 * time.Second
)

// census reports the whole installation from the database. Every process does, so that the queue is still seen when
// no worker is left.
type census struct {
	db    *store.Store
	pools *pool.Registry

	mu     sync.Mutex
	taken  time.Time
	counts counts
	err    error
}

type counts struct {
	store.Census
	workforce *resource.Workforce
	webhooks  []resource.Webhook
}

func newCensus(cfg *config.Config, db *store.Store) *census {
	return &census{db: db, pools: &pool.Registry{Config: cfg, Store: db}}
}

// Describe describes nothing, which lets the statuses be whichever the database holds.
func (*census) Describe(chan<- *prometheus.Desc) {}

func (c *census) Collect(metrics chan<- prometheus.Metric) {
	gauge := func(name, help string, value float64, labels prometheus.Labels) {
		metrics <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, nil, labels), prometheus.GaugeValue,
			value)
	}
	byStatus := func(name, help string, counts map[string]float64) {
		for status, count := range counts {
			gauge(name, help, count, prometheus.Labels{"status": status})
		}
	}
	counts, err := c.take()
	up := 1.0
	if err != nil {
		up = 0
	}
	gauge("rigger_database_up", "Whether this process can read the database. At 0 it reports no totals.", up, nil)
	if err != nil {
		return
	}
	byStatus("rigger_resources", "Live resources by status. A stack and each of its members count as one.", counts.Resources)
	byStatus("rigger_drift_resources", "Live resources, other than stacks, by the result of their latest drift check.",
		counts.Drift)
	byStatus("rigger_unfinished_runs", "Runs that have not ended, by status.", counts.Runs)
	byStatus("rigger_unfinished_batches", "Files, rollouts and adoptions that have not ended, by status.",
		withZeros(counts.Batches))
	gauge("rigger_queue_depth", "Runs that are due and have no worker.", counts.QueueDepth, nil)
	gauge("rigger_queue_oldest_seconds", "The longest that a requested run has been due without a worker.",
		counts.QueueSeconds, nil)
	gauge("rigger_monthly_cost_usd", "What exists costs a month, at list prices.", counts.MonthlyUSD, nil)
	gauge("rigger_asked_monthly_cost_usd", "What unfinished runs would add to that.", counts.AskedUSD, nil)
	gauge("rigger_strays", "Objects that carry Rigger's tag and that no state holds.", counts.Strays, nil)
	gauge("rigger_lagging_repositories", "Repositories whose latest update failed.", counts.FailingRecords, nil)

	force := counts.workforce
	gauge("rigger_stranded_runs", "Runs that are due, and that no present worker can take.",
		float64(force.Stranded.Waiting), nil)
	gauge("rigger_unserved_accounts", "Accounts for which no worker is present.", float64(len(force.Unserved)), nil)
	direct := resource.PoolStatus{Name: resource.NoPool, Workers: force.Workers, Queue: force.Queue}
	for _, status := range append([]resource.PoolStatus{direct}, force.Pools...) {
		measurePool(status, func(name, help string, value float64) {
			gauge(name, help, value, prometheus.Labels{"pool": status.Name})
		})
	}

	webhooks := counts.webhooks
	if len(webhooks) == 0 {
		webhooks = []resource.Webhook{{}} // A series that is absent reads as a fault.
	}
	for _, status := range webhooks {
		measureWebhook(status, func(name, help string, value float64) {
			gauge(name, help, value, prometheus.Labels{"webhook": status.Name})
		})
	}
}

func measureWebhook(status resource.Webhook, gauge func(name, help string, value float64)) {
	var waited, failing float64
	if status.OldestAt != nil {
		waited = max(0, time.Since(*status.OldestAt).Seconds())
	}
	if status.Failure != "" {
		failing = 1
	}
	gauge("rigger_webhook_backlog", "Events that a receiver has yet to take, by the label webhook.", float64(status.Backlog))
	gauge("rigger_webhook_oldest_seconds", "The age of the oldest of them.", waited)
	gauge("rigger_webhook_failing", "Whether the latest attempt failed.", failing)
	gauge("rigger_webhook_delivered_events", "Events that it has ever taken.", float64(status.Delivered))
	gauge("rigger_webhook_dropped_events", "Events that were ever given up, for their age or a full backlog.",
		float64(status.Dropped))
}

func measurePool(status resource.PoolStatus, gauge func(name, help string, value float64)) {
	var workers, slots, busy, old, waited float64
	for _, worker := range status.Workers {
		if !worker.Present {
			continue
		}
		workers++
		slots += float64(worker.Slots)
		busy += float64(worker.Busy)
		if worker.OldToken {
			old++
		}
	}
	if status.Queue.Since != nil {
		waited = max(0, time.Since(*status.Queue.Since).Seconds())
	}
	gauge("rigger_pool_workers", "Workers that are present.", workers)
	gauge("rigger_pool_slots", "How many runs they can have at once.", slots)
	gauge("rigger_pool_busy_slots", "How many they have.", busy)
	gauge("rigger_pool_old_token_workers", "Those among them whose token has been rotated, and will end.", old)
	gauge("rigger_pool_queue_depth", "Runs of the pool's accounts that are due and have no worker.",
		float64(status.Queue.Waiting))
	gauge("rigger_pool_queue_oldest_seconds", "The longest that one of them has been due.", waited)
}

func (c *census) take() (counts, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.taken) > censusLifetime {
		ctx, cancel := context.WithTimeout(context.Background(), censusTimeout)
		defer cancel()
		c.counts.Census, c.err = c.db.Census(ctx)
		if c.err == nil {
			c.counts.workforce, c.err = c.pools.Workforce(ctx, access.System("metrics"))
		}
		if c.err == nil {
			c.counts.webhooks, c.err = c.db.Webhooks(ctx)
		}
		c.taken = time.Now()
	}
	return c.counts, c.err
}

// withZeros has every status of an unfinished batch. There are seldom any, and a series that is absent reads as a fault.
func withZeros(counts map[string]float64) map[string]float64 {
	all := map[string]float64{}
	for _, status := range resource.BatchStatuses {
		if !status.Finished() {
			all[string(status)] = counts[string(status)]
		}
	}
	return all
}
