// Chaos runs creates, resizes, destroys, stacks and rollouts on real Rigger processes while it injects faults, and asks
// moto and Gitea whether the guarantees held. docs/contributors/testing.md describes the method.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"
)

type options struct {
	program, dir   string
	seed           uint64
	faults         int
	kinds          string
	workers, users int
	// pooled is how many of the workers have no database.
	pooled         int
	lease, timeout time.Duration
	progress       io.Writer
}

func main() {
	o := options{progress: os.Stderr}
	flag.StringVar(&o.program, "rigger", "bin/rigger", "the program under test")
	flag.StringVar(&o.dir, "dir", ".sandbox/chaos", "the folder that keeps every process's log")
	flag.Uint64Var(&o.seed, "seed", 1, "chooses the moment and length of each fault")
	flag.IntVar(&o.faults, "faults", 200, "how many faults must strike; every kind strikes at least once")
	flag.StringVar(&o.kinds, "kinds", "", "a comma-separated choice of "+strings.Join(kindNames(), ", ")+" (default all)")
	flag.IntVar(&o.workers, "workers", 3, "worker processes")
	flag.IntVar(&o.pooled, "pooled", 2, "how many of those are in a pool, and have no database")
	flag.IntVar(&o.users, "users", 12, "requests in flight at once")
	flag.DurationVar(&o.lease, "lease", 15*time.Second, "worker.lease")
	flag.DurationVar(&o.timeout, "timeout", 30*time.Minute, "when the faults must have struck and every request ended")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	result, err := run(ctx, o)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "chaos:", err)
		os.Exit(2)
	}
	result.print(os.Stdout)
	if len(result.violations) > 0 {
		os.Exit(1)
	}
}

// harness is one run.
type harness struct {
	options
	*cluster
	report *report
	log    *log.Logger
}

// run returns an error only if it could not start.
func run(ctx context.Context, o options) (*report, error) {
	chosen, err := chooseKinds(o.kinds, o.pooled > 0)
	if err != nil {
		return nil, err
	}
	if o.faults < 1 || o.workers < 1 || o.users < 1 {
		return nil, errors.New("-faults, -workers and -users must be at least 1")
	}
	if o.pooled < 0 || o.pooled > o.workers {
		return nil, errors.New("-pooled must be between 0 and -workers")
	}
	h := &harness{options: o, report: newReport(o.seed), log: log.New(o.progress, "", log.Ltime)}
	h.cluster, err = startCluster(ctx, o, h.report)
	if err != nil {
		return nil, err
	}
	defer h.close()

	began := time.Now()
	limited, cancel := context.WithTimeout(ctx, o.timeout)
	defer cancel()
	storm, calm := context.WithCancel(limited)
	defer calm()
	var users sync.WaitGroup
	subjects := make([][]*subject, o.users)
	for i := range subjects {
		users.Go(func() { subjects[i] = h.work(limited, storm, i) })
	}
	if err := h.inject(limited, chosen); err != nil {
		h.report.violate(unjudged, "the faults stopped early, %v", err)
	}
	calm()
	users.Wait()
	if err := h.judgeAll(ctx, subjects); err != nil {
		h.report.violate(unjudged, "%v", err)
	}
	h.report.took = time.Since(began)
	return h.report, nil
}
