package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/rigger/rigger/internal/drift"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/attempt"
	"github.com/rigger/rigger/internal/service/delivery"
	"github.com/rigger/rigger/internal/service/discovery"
	"github.com/rigger/rigger/internal/service/errand"
	"github.com/rigger/rigger/internal/service/snapshot"
	"github.com/rigger/rigger/internal/store"
)

const (
	errandsAtOnce  = 8
	listingsAtOnce = 4
	// jobGrace is how long the jobs in progress may go on when the process stops.
	jobGrace = 10 * time.Second
)

// keepUp does the work that belongs to no request and no run, until ctx ends. It needs the database and the keys, so it
// falls to the workers that have those and, once there is a pool, to the API.
func keepUp(ctx context.Context, svc *service.Service, watcher *store.Watcher, log *slog.Logger) error {
	do := errands{svc, errand.Desk{Service: svc, Watcher: watcher}, attempt.New(svc, watcher).IndexStates}
	jobs, limit := river.NewWorkers(), svc.Config.Worker.PlanTimeout
	handle(jobs, limit+discovery.Grace, do.survey)
	// A region's prices take a hundred or so pages.
	handle(jobs, limit, do.prices)
	handle(jobs, snapshot.Patience, do.snapshots)
	handle(jobs, river.JobTimeoutDefault, do.review)
	handle(jobs, river.JobTimeoutDefault, do.postEvent)
	handle(jobs, 2*delivery.Patience, func(ctx context.Context, job *river.Job[store.DeliveryJob]) error {
		return svc.Deliveries.Serve(ctx, job.Args.RunID)
	})

	atOnce := map[string]int{store.ErrandQueue: errandsAtOnce, store.ListingQueue: listingsAtOnce}
	queue, err := svc.Store.Consumer(jobs, atOnce, true, log)
	if err != nil {
		return err
	}
	working, interrupt := context.WithCancel(context.WithoutCancel(ctx))
	defer interrupt()
	if err := queue.Start(working); err != nil {
		return fmt.Errorf("joining the queue: %w", err)
	}
	periodic.Run(ctx, log, chores(svc, do)...)

	defer time.AfterFunc(jobGrace, interrupt).Stop()
	return queue.Stop(context.WithoutCancel(ctx))
}

// handler works one kind of job, within a limit.
type handler[T river.JobArgs] struct {
	river.WorkerDefaults[T]
	limit time.Duration
	do    func(context.Context, *river.Job[T]) error
}

func handle[T river.JobArgs](jobs *river.Workers, limit time.Duration, do func(context.Context, *river.Job[T]) error) {
	river.AddWorker(jobs, &handler[T]{limit: limit, do: do})
}

func (h *handler[T]) Timeout(*river.Job[T]) time.Duration { return h.limit }

func (h *handler[T]) Work(ctx context.Context, job *river.Job[T]) error { return h.do(ctx, job) }

func chores(svc *service.Service, do errands) []periodic.Task {
	// shared makes a task that only one of all the processes does in each interval, and not before a delay.
	shared := func(name string, delay, interval time.Duration, pass func(context.Context) error) periodic.Task {
		first := time.Now().Add(delay)
		return periodic.Task{Name: name, Every: min(interval/4, time.Minute), Pass: func(ctx context.Context) error {
			if time.Now().Before(first) {
				return nil
			}
			if due, err := svc.Store.TakeTurn(ctx, name, interval); err != nil || !due {
				return err
			}
			return pass(ctx)
		}}
	}
	sweeper := drift.Sweeper{Service: svc, Lister: do.desk, Clouds: cloudsOf(svc.Config, nil)}
	sweepEvery, checkEvery := svc.Config.Upkeep.SweepInterval, min(svc.Config.Upkeep.CheckInterval/4, time.Minute)
	return []periodic.Task{
		{Name: "clock", Every: time.Second, Pass: svc.Clock.Tick},
		{Name: "holdings", Every: 5 * time.Second, Pass: do.index},
		shared("sweep", 0, sweepEvery, sweeper.Sweep),
		// It should not compete with the runs that wait for a new worker.
		shared("sweep-idle", sweepEvery, sweepEvery, sweeper.SweepIdle),
		shared("checks", 0, checkEvery, func(ctx context.Context) error {
			return drift.CheckDue(ctx, svc, checkEvery)
		}),
		shared("retention", 0, time.Hour, svc.Clock.Prune),
	}
}
