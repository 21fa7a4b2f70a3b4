package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/sandbox"
)

// stagger spaces the baseline's first jobs. Started together, they would all wait for the provider together, with the
// machine idle.
const stagger = 3 * time.Second

var baselineJobs = flag.Int("jobs", 4*runtime.NumCPU(), "how many baseline jobs run at once in the burst")

func init() { benchmarks["burst"] = burst }

// burst times thirty creates. Each side has a fresh moto.
func burst(ctx context.Context, s *session) ([]row, error) {
	count := s.size(30, 4)
	rigger, _, err := timeBurst(ctx, s, count, func(ctx context.Context, r *rig, jobs *errgroup.Group) {
		for i := range count {
			jobs.Go(func() error {
				_, err := r.do(ctx, instance(fmt.Sprint("rigger-", i)))
				return err
			})
		}
	})
	if err != nil {
		return nil, err
	}
	limit := max(*baselineJobs, 1)
	baseline, floor, err := timeBurst(ctx, s, count, func(ctx context.Context, r *rig, jobs *errgroup.Group) {
		jobs.SetLimit(limit)
		for i := range count {
			if i > 0 && i < limit {
				time.Sleep(stagger)
			}
			jobs.Go(func() error {
				_, err := r.plain(ctx, s.engine, instance(fmt.Sprint("plain-", i)), ciJob...)
				return err
			})
		}
	})
	if err != nil {
		return nil, err
	}
	return []row{
		speedup(fmt.Sprintf("%d creates, against %s jobs %d at a time", count, s.engine, limit), rigger, baseline, 7),
		speedup("The same, had those jobs never left a core idle", rigger, floor, 7),
	}, nil
}

// timeBurst returns how long the jobs took, and how long their work would have taken with every core busy throughout.
// No other concurrency can beat the second figure.
func timeBurst(ctx context.Context, s *session, count int, launch func(
	context.Context, *rig, *errgroup.Group,
)) (wall, floor time.Duration, err error) {
	r, err := s.start(ctx, sandbox.Options{})
	if err != nil {
		return 0, 0, err
	}
	defer r.Close()
	if err := r.warmUp(ctx); err != nil {
		return 0, 0, err
	}
	if _, err := r.baselineEngine(ctx); err != nil {
		return 0, 0, err
	}
	jobs, ctx := errgroup.WithContext(ctx)
	before := cpuTime(self)
	spent, err := r.measure(count, func() error {
		launch(ctx, r, jobs)
		return jobs.Wait()
	})
	all := cpuTime(self) - before
	log.Printf("The burst took %s. Rigger used %s of CPU, and everything together %s",
		span(spent.wall), span(spent.cpu), span(all))
	return spent.wall, all / time.Duration(runtime.NumCPU()), err
}
