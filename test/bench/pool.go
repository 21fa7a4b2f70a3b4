package main

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/sandbox"
)

// countingTrip is so long a round trip that the delay which it causes counts those that a create waits for.
const countingTrip = time.Second

func init() { benchmarks["pool"] = pool }

// pool times creates in turn by a worker with a database, and by a pool's worker that is far from the same API.
func pool(ctx context.Context, s *session) ([]row, error) {
	r, err := s.start(ctx, sandbox.Options{ServicesOnly: true, Configure: func(box *sandbox.Sandbox, c *config.Config) {
		box.AddEnvironments(c)
		prod := c.Environments["prod"]
		prod.ReviewEveryChange = nil
		c.Environments["prod"] = prod
	}})
	if err != nil {
		return nil, err
	}
	defer r.Close()
	wire, err := startLink(r.Config.API.Listen)
	if err != nil {
		return nil, err
	}
	defer func() { _ = wire.Close() }()
	if err := r.startNearAndFar(ctx, wire); err != nil {
		return nil, err
	}

	made := 0
	took := map[string][]time.Duration{}
	create := func(series, environment string, roundTrip time.Duration) {
		if err != nil {
			return
		}
		made++
		request := instance(fmt.Sprint("web-", made))
		request.Environment = environment
		wire.setRoundTrip(roundTrip)
		began := time.Now()
		run, failure := r.do(ctx, request)
		if failure != nil {
			err = failure
			return
		}
		took[series] = append(took[series], time.Since(began))
		log.Printf("%s: %s (%s)", series, span(time.Since(began)), timeline(run))
		time.Sleep(time.Second) // The worker starts a provider for its next run.
	}
	create("warm-up", "dev", 0)
	create("warm-up", "prod", 0)
	for range s.size(5, 1) {
		create("database", "dev", 0)
		create("50 ms", "prod", 50*time.Millisecond)
		create("100 ms", "prod", 100*time.Millisecond)
	}
	create("counting", "prod", countingTrip)
	if err != nil {
		return nil, err
	}
	near := median(took["database"])
	trips := (median(took["counting"]) - near).Seconds() / countingTrip.Seconds()
	return []row{
		slower("One create through a pool, 50 ms for each round trip", median(took["50 ms"]), near, time.Second),
		slower("One create through a pool, 50 ms each way", median(took["100 ms"]), near, time.Second),
		{measure: "Round trips that one create waits for", rigger: fmt.Sprintf("%.1f", trips)},
	}, nil
}

// startNearAndFar starts the API, a worker with a database for dev, and for prod a pool's worker beyond a link.
func (r *rig) startNearAndFar(ctx context.Context, wire *link) error {
	if _, err := r.StartAPI(ctx, nil); err != nil {
		return err
	}
	account := r.Config.Environments["prod"].Account
	far, err := r.CreatePool(ctx, r.Config, "prod", account)
	if err != nil {
		return err
	}
	_, err = r.StartWorker(func(c *config.Config) {
		far.Enrol(c)
		c.Worker.APIURL = "http://" + wire.Addr().String()
	})
	if err != nil {
		return err
	}
	_, err = r.StartWorker(func(c *config.Config) { c.Accounts[account] = config.Account{ID: c.Accounts[account].ID} })
	return err
}
