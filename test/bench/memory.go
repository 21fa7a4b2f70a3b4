package main

import (
	"context"
	"fmt"
	"log"
	"runtime"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/sandbox"
)

const (
	activeLimit = 180e6
	idleLimit   = 120e6
	// flatLimit is the growth that still counts as none. A Go heap wavers by about this much between collections.
	flatLimit = 1.15

	samplePause = 10 * time.Millisecond
	idleWindow  = 3 * time.Second
	spareLife   = time.Minute
)

func init() { benchmarks["memory"] = memory }

// memory finds the peak of one create, and what the idle API and worker hold after a tenth of the runs and after all.
func memory(ctx context.Context, s *session) ([]row, error) {
	r, err := s.start(ctx, sandbox.Options{})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	if err := r.warmUp(ctx); err != nil {
		return nil, err
	}
	worker := r.Worker.PID()
	resting := privateMemory(worker)
	active, err := peak(func() int64 {
		return privateMemory(descendants(worker)...) + max(privateMemory(worker)-resting, 0)
	}, func() error {
		_, err := r.do(ctx, instance("alone"))
		return err
	})
	if err != nil {
		return nil, err
	}
	rows := []row{{
		measure: "Private memory of an active run, at its peak", rigger: megabytes(active),
		target: "at most " + megabytes(activeLimit), met: active <= activeLimit,
	}}

	total := s.size(300, 20)
	early, err := r.idleAfter(ctx, total/10)
	if err != nil {
		return rows, err
	}
	late, err := r.idleAfter(ctx, total-total/10)
	if err != nil {
		return rows, err
	}
	growth := float64(late) / float64(early)
	api := r.API.PID()
	spare := privateMemory(descendants(worker)...)
	time.Sleep(spareLife)
	atRest := privateMemory(append(descendants(worker), api, worker)...)
	return append(rows,
		row{measure: fmt.Sprintf("Private memory of the idle API and worker after %d runs", total), rigger: megabytes(late),
			target: "at most " + megabytes(idleLimit), met: late <= idleLimit},
		row{fmt.Sprintf("The same, against that after %d runs", total/10), megabytes(late), megabytes(early),
			fmt.Sprintf("%.2f times", growth), fmt.Sprintf("flat: at most %g", flatLimit), growth <= flatLimit},
		row{measure: "Private memory of the spare provider, which waits for a minute", rigger: megabytes(spare)},
		row{measure: "Private memory of the API, the worker and its children after that minute", rigger: megabytes(atRest),
			target: "at most " + megabytes(idleLimit), met: atRest <= idleLimit},
	), nil
}

// idleAfter applies a few instances over and over, and returns the most that the API and the worker hold just after.
func (r *rig) idleAfter(ctx context.Context, runs int) (int64, error) {
	lanes := runtime.NumCPU() + 1
	group, running := errgroup.WithContext(ctx)
	for lane := range lanes {
		group.Go(func() (err error) {
			for i := lane; i < runs && err == nil; i += lanes {
				_, err = r.do(running, instance(fmt.Sprint("lane-", lane)))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return 0, err
	}
	api, worker := r.API.PID(), r.Worker.PID()
	log.Printf("After %d more runs the API holds %s, and the worker %s",
		runs, megabytes(privateMemory(api)), megabytes(privateMemory(worker)))
	return peak(func() int64 { return privateMemory(api, worker) }, func() error {
		time.Sleep(idleWindow)
		return nil
	})
}

// peak samples a figure while work runs, and returns the highest.
func peak(sample func() int64, work func() error) (highest int64, err error) {
	done := make(chan error)
	go func() { done <- work() }()
	for {
		highest = max(highest, sample())
		select {
		case err := <-done:
			return highest, err
		case <-time.After(samplePause):
		}
	}
}
