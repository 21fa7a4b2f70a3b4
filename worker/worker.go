// Package worker runs Terraform for the runs that the API accepts. A run is an ordered list of named steps, carried
// out under a lease; see steps.go.
package worker

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/riverqueue/river"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/probe"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// errShutdown interrupts the runs that outlast a drain. They go back to the queue.
var errShutdown = errors.New("the worker is shutting down")

const errandsAtOnce = 8

type worker struct {
	service *service.Service
	config  *config.Config
	clouds  cloud.Clouds
	// engine serves runs, and program all else.
	engine  Engine
	program *terraform.Engine
	log     *slog.Logger
	watcher *store.Watcher
	// accepting ends when the worker is told to stop, and working when the drain that follows runs out.
	accepting, working context.Context
}

// Run works until ctx ends. It then takes no new run, and lets those in progress finish for up to worker.drain.
func Run(ctx context.Context, svc *service.Service, clouds cloud.Clouds, log *slog.Logger) error {
	engine, err := terraform.NewEngine(ctx, svc.Config.Engine)
	if err != nil {
		return err
	}
	lifetime, end := context.WithCancel(context.WithoutCancel(ctx))
	defer end()
	working, interrupt := context.WithCancelCause(lifetime)
	defer interrupt(nil)
	w := &worker{
		service: svc, config: svc.Config, clouds: clouds,
		engine: installed{engine}, program: engine, log: log, watcher: svc.Store.Watch(lifetime), accepting: ctx, working: working,
	}
	engine.KeepSpare(ctx)
	exportMetrics()
	if err := w.serveProbes(lifetime); err != nil {
		return err
	}

	slots := concurrency(w.config.Worker)
	queue, err := svc.Store.Consumer(w.jobs(), map[string]int{store.RunQueue: slots, store.ErrandQueue: errandsAtOnce}, true, log)
	if err != nil {
		return err
	}
	if err := queue.Start(lifetime); err != nil {
		return fmt.Errorf("joining the queue: %w", err)
	}
	go func() { w.warm(ctx, svc.Catalog.Reachable(ctx)...) }()
	log.Info("the worker is ready", "concurrency", slots)
	periodic.Run(ctx, log, w.upkeep()...)

	log.Info("the worker is draining")
	defer time.AfterFunc(w.config.Worker.Drain, func() { interrupt(errShutdown) }).Stop()
	return queue.Stop(lifetime)
}

func (w *worker) jobs() *river.Workers {
	jobs := river.NewWorkers()
	river.AddWorker(jobs, &runWorker{worker: w})
	river.AddWorker(jobs, &surveyWorker{worker: w})
	river.AddWorker(jobs, river.WorkFunc(w.deliver))
	river.AddWorker(jobs, &priceWorker{worker: w})
	river.AddWorker(jobs, river.WorkFunc(w.review))
	return jobs
}

func (w *worker) serveProbes(ctx context.Context) error {
	if w.config.Worker.Listen == "" {
		return nil
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", w.config.Worker.Listen)
	if err != nil {
		return fmt.Errorf("opening worker.listen: %w", err)
	}
	router := chi.NewRouter()
	probe.Mount(router, w.service.Store.Ping)
	server := &http.Server{Handler: router, ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	go func() { _ = server.Serve(listener) }()
	return nil
}

type runWorker struct {
	river.WorkerDefaults[store.RunJob]
	*worker
}

// Timeout only lets River clear away the job of a dead worker. The run has deadlines of its own.
func (*runWorker) Timeout(*river.Job[store.RunJob]) time.Duration { return 24 * time.Hour }

// Work claims one run and makes one attempt at it.
func (w *runWorker) Work(ctx context.Context, _ *river.Job[store.RunJob]) error {
	if w.accepting.Err() != nil {
		return nil
	}
	_, err := w.next(ctx)
	return err
}

// Once makes one attempt at the run that is next in line, with no queue and no upkeep, and reports whether there was one.
func Once(ctx context.Context, svc *service.Service, clouds cloud.Clouds, engine Engine, log *slog.Logger) (bool, error) {
	w := &worker{service: svc, config: svc.Config, clouds: clouds, engine: engine, log: log, watcher: new(store.Watcher), accepting: ctx, working: ctx}
	return w.next(ctx)
}

func (w *worker) next(ctx context.Context) (bool, error) {
	asked := time.Now()
	attempt, err := w.service.Claim(ctx)
	if err != nil || attempt == nil {
		return false, err
	}
	w.execute(attempt, asked)
	return true, nil
}
