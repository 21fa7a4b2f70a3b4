package main

import (
	"context"
	"errors"
	"log"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/sandbox"
)

func init() { benchmarks["nochange"] = noChange }

// noChange times an apply that has nothing to do against a bare plan in a folder that is already initialized.
func noChange(ctx context.Context, s *session) ([]row, error) {
	r, err := s.start(ctx, sandbox.Options{})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	engine, err := r.baselineEngine(ctx)
	if err != nil {
		return nil, err
	}
	job, err := r.newPlainJob(engine, instance("plain"), nil)
	if err != nil {
		return nil, err
	}
	created := make(chan error)
	go func() {
		_, err := r.do(ctx, instance("rigger"))
		created <- err
	}()
	_, err = job.run(ctx, "init", "apply")
	if err := errors.Join(err, <-created); err != nil {
		return nil, err
	}

	var ours, theirs []cost
	for range s.size(5, 2) {
		var run *client.Run
		spent, err := r.measure(func() (err error) {
			run, err = r.do(ctx, instance("rigger"))
			return err
		})
		if err != nil {
			return nil, err
		}
		if run.Plan == nil || !run.Plan.Empty() {
			return nil, errors.New("the run had something to change")
		}
		// With this flag, a plan that has changes fails.
		planned, err := job.exec(ctx, "plan", "-input=false", "-detailed-exitcode")
		if err != nil {
			return nil, err
		}
		ours, theirs = append(ours, spent), append(theirs, planned)
		log.Printf("Rigger: %s (%s); %s: %s", spent, timeline(run), engine, planned)
	}
	rigger, baseline := medianCost(ours), medianCost(theirs)
	return []row{
		speedup("A no-change run, against `"+engine+" plan`", rigger.wall, baseline.wall, 3),
		{measure: "A no-change run, CPU", rigger: span(rigger.cpu), baseline: span(baseline.cpu)},
	}, nil
}
