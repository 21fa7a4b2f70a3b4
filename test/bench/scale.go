package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/client"
	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox"
)

const (
	smallFleet = 100
	// warmCalls of each kind go untimed. PostgreSQL settles on a plan for a statement after five.
	warmCalls = 50
)

func init() { benchmarks["scale"] = scale }

// fleet is a rig without a worker, whose database is filled with copies of one real resource.
type fleet struct {
	*rig
	size int
}

// A call is timed up to the end of its answer. It may return something to do afterwards, untimed.
type call struct {
	name string
	do   func(ctx context.Context, f *fleet, resourceName string) (after func() error, err error)
}

func reading(name string, path func(resourceName string) string) call {
	return call{name, func(ctx context.Context, f *fleet, resourceName string) (func() error, error) {
		return nil, fetch(ctx, f.APIURL+"/v1"+path(resourceName), f.Tokens["admin"], nil)
	}}
}

// Both fleets can fill a page of 50, so the answers are of one size.
var calls = []call{
	reading("get", func(name string) string { return "/resources/" + name }),
	reading("list of resources", func(string) string { return "/resources?limit=50" }),
	reading("search by name", func(string) string { return "/resources?q=original" }),
	reading("filter that finds nothing", func(string) string { return "/resources?region=eu-west-1" }),
	reading("totals by owner", func(string) string { return "/summary" }),
	reading("blueprint versions in use", func(string) string { return "/blueprint-versions" }),
	reading("list of runs", func(string) string { return "/runs?limit=50" }),
	reading("list of a resource's runs", func(name string) string { return "/resources/" + name + "/runs" }),
	{"submit", func(ctx context.Context, f *fleet, name string) (func() error, error) {
		accepted, err := f.admin.Submit(ctx, client.Request{
			Action: client.Apply, Name: name, Inputs: map[string]any{"instance_type": "t3.small"},
		})
		return func() error {
			_, err := f.admin.Cancel(ctx, accepted.Run.ID)
			return err
		}, err
	}},
}

// scale calls a small fleet and a large one in turn, so that whatever else the machine does falls on both alike.
func scale(ctx context.Context, s *session) (rows []row, err error) {
	fleets := []*fleet{{size: smallFleet}, {size: s.size(100_000, 1000)}}
	var starting errgroup.Group
	for _, f := range fleets {
		starting.Go(func() error { return f.start(ctx, s) })
		defer func() {
			if f.rig != nil {
				f.Close()
			}
		}()
	}
	if err := starting.Wait(); err != nil {
		return nil, err
	}
	choose := rand.New(rand.NewPCG(1, 1))
	for _, c := range calls {
		took := make([][]time.Duration, len(fleets))
		for range warmCalls + s.size(1000, 100) {
			for i, f := range fleets {
				began := time.Now()
				after, err := c.do(ctx, f, seededName(1+choose.IntN(f.size)))
				took[i] = append(took[i], time.Since(began))
				if err == nil && after != nil {
					err = after()
				}
				if err != nil {
					return rows, fmt.Errorf("%s: %w", c.name, err)
				}
			}
		}
		small, large := took[0][warmCalls:], took[1][warmCalls:]
		log.Printf("Median of %s: %s against %s", c.name, span(median(large)), span(median(small)))
		rows = append(rows, share(fmt.Sprintf("p99 of %s, %d resources against %d", c.name, fleets[1].size, smallFleet),
			percentile(large, 99), percentile(small, 99), 2))
	}
	return rows, nil
}

func (f *fleet) start(ctx context.Context, s *session) (err error) {
	// With limits set, every submit totals its owner's resources.
	limits := func(_ *sandbox.Sandbox, c *config.Config) {
		c.Defaults.MaxResources, c.Defaults.MaxMonthlyUSD = 1e6, 1e9
	}
	f.rig, err = s.start(ctx, sandbox.Options{Configure: limits})
	if err != nil {
		return err
	}
	run, err := f.do(ctx, instance("original"))
	if err != nil {
		return err
	}
	f.Worker.Stop(syscall.SIGTERM, time.Minute)
	return seed(ctx, f.DatabaseURL, run, f.size)
}
