package main

import (
	"context"
	"fmt"
	"time"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/sandbox"
)

func init() { benchmarks["scan"] = scanning }

// scanning times creates, and applies without a change, in turns on a rig with Trivy and on one without.
func scanning(ctx context.Context, s *session) ([]row, error) {
	var rigs [2]*rig
	for i := range rigs {
		r, err := s.start(ctx, sandbox.Options{Scanner: i == 0})
		if err != nil {
			return nil, err
		}
		defer r.Close()
		if err := r.warmUp(ctx); err != nil {
			return nil, err
		}
		rigs[i] = r
	}
	var creates, repeats [2][]cost
	for n := range s.size(7, 1) {
		request := instance(fmt.Sprintf("scanned-%d", n))
		for i, r := range rigs {
			for _, costs := range []*[]cost{&creates[i], &repeats[i]} {
				taken, err := r.timeRun(ctx, request)
				if err != nil {
					return nil, err
				}
				*costs = append(*costs, taken)
			}
		}
	}
	// A run without changes starts no scanner, so what is left between the two is noise.
	const noise = 100 * time.Millisecond
	return []row{
		addedRow("A create with Trivy, against one without", creates, 1500*time.Millisecond),
		addedRow("An apply without changes with Trivy, against one without", repeats, noise),
	}, nil
}

func (r *rig) timeRun(ctx context.Context, request client.Request) (cost, error) {
	return r.measure(1, func() error {
		_, err := r.do(ctx, request)
		return err
	})
}

func addedRow(measure string, costs [2][]cost, limit time.Duration) row {
	with, without := medianCost(costs[0]).wall, medianCost(costs[1]).wall
	return row{
		measure: measure, rigger: span(with), baseline: span(without), result: span(max(with-without, 0)) + " more",
		target: "at most " + span(limit), met: with-without <= limit,
	}
}
