package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/riverqueue/river"

	"github.com/rigger/rigger/internal/drift"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/attempt"
	"github.com/rigger/rigger/internal/service/delivery"
	"github.com/rigger/rigger/internal/service/discovery"
	"github.com/rigger/rigger/internal/service/snapshot"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/worker"
)

const (
	errandsAtOnce  = 8
	listingsAtOnce = 4
)

// runWorker joins a worker to the database in the same process, until ctx ends and its runs have drained.
func runWorker(ctx context.Context, svc *service.Service, log *slog.Logger) error {
	lifetime, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	control := attempt.New(svc, svc.Store.Watch(lifetime))
	w, err := worker.Start(ctx, worker.Options{
		Config: svc.Config, Control: control, Clouds: cloudsOf(svc), Vault: svc.Secrets.Vault,
		Own: svc.Catalog.Own, Cache: &svc.Catalog.Cache, Log: log,
	})
	if err != nil {
		return err
	}
	if err := serveProbes(lifetime, svc.Config.Worker.Listen, svc.Store); err != nil {
		return err
	}

	jobs, limit := river.NewWorkers(), svc.Config.Worker.PlanTimeout
	// This limit only lets River clear away the job of a dead worker. A run's own deadlines come first.
	handle(jobs, 24*time.Hour+svc.Config.Worker.ApplyTimeout, func(ctx context.Context, _ *river.Job[store.RunJob]) error {
		_, err := w.Attempt(ctx)
		return err
	})
	do := errands{svc, w, control.IndexStates}
	handle(jobs, limit+discovery.Grace, do.survey)
	// A region's prices take a hundred or so pages.
	handle(jobs, limit, do.prices)
	handle(jobs, snapshot.Patience, do.snapshots)
	handle(jobs, river.JobTimeoutDefault, do.review)
	handle(jobs, river.JobTimeoutDefault, do.postEvent)
	handle(jobs, 2*delivery.Patience, func(ctx context.Context, job *river.Job[store.DeliveryJob]) error {
		return svc.Deliveries.Serve(ctx, job.Args.RunID)
	})

	slots := w.Slots()
	atOnce := map[string]int{store.RunQueue: slots, store.ErrandQueue: errandsAtOnce, store.ListingQueue: listingsAtOnce}
	queue, err := svc.Store.Consumer(jobs, atOnce, true, log)
	if err != nil {
		return err
	}
	if err := queue.Start(lifetime); err != nil {
		return fmt.Errorf("joining the queue: %w", err)
	}
	go do.warm(ctx, log)
	log.Info("the worker is ready", "concurrency", slots)
	periodic.Run(ctx, log, upkeep(svc, control, w)...)

	log.Info("the worker is draining")
	return queue.Stop(lifetime)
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

func serveProbes(ctx context.Context, address string, db *store.Store) error {
	if address == "" {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("opening worker.listen: %w", err)
	}
	router := chi.NewRouter()
	probe.Mount(router, db.Ping)
	server := &http.Server{Handler: router, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
	return nil
}

func upkeep(svc *service.Service, control *attempt.Control, errands worker.Errands) []periodic.Task {
	// shared makes a task that only one of all the workers does in each interval, and not before a delay.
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
	sweeper := drift.Sweeper{Service: svc, Lister: errands, Clouds: cloudsOf(svc)}
	sweepEvery, checkEvery := svc.Config.Upkeep.SweepInterval, min(svc.Config.Upkeep.CheckInterval/4, time.Minute)
	return []periodic.Task{
		{Name: "redispatch", Every: time.Second, Pass: svc.Store.Redispatch},
		{Name: "clock", Every: time.Second, Pass: svc.Clock.Tick},
		{Name: "holdings", Every: 5 * time.Second, Pass: control.IndexStates},
		shared("sweep", 0, sweepEvery, sweeper.Sweep),
		// It should not compete with the runs that wait for a new worker.
		shared("sweep-idle", sweepEvery, sweepEvery, sweeper.SweepIdle),
		shared("checks", 0, checkEvery, func(ctx context.Context) error {
			return drift.CheckDue(ctx, svc, checkEvery)
		}),
		shared("retention", 0, time.Hour, svc.Clock.Prune),
	}
}
