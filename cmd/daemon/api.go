package daemon

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rigger/rigger/api"
	"github.com/rigger/rigger/internal/periodic"
	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/attempt"
	"github.com/rigger/rigger/internal/service/pool"
	"github.com/rigger/rigger/internal/service/rulebook"
	"github.com/rigger/rigger/worker/remote"
)

// runAPI serves people and the workers of pools, until ctx ends.
func runAPI(ctx context.Context, svc *service.Service, log *slog.Logger) error {
	// First, so that they hear of the guardrails that this start brings.
	if err := svc.Webhooks.Enrol(ctx); err != nil {
		return fmt.Errorf("storing the names of the webhooks: %w", err)
	}
	follower, err := svc.Rulebook.Follow(ctx, log)
	if err != nil {
		return fmt.Errorf("storing the guardrails: %w", err)
	}
	group, ctx := errgroup.WithContext(ctx)
	go periodic.Run(ctx, log, periodic.Task{Name: "the file", Every: rulebook.Every, Pass: follower.Pass})
	watcher := svc.Store.Watch(ctx)
	control := attempt.New(svc, watcher)
	answer := func(w http.ResponseWriter, r *http.Request, bearer pool.Bearer) {
		remote.Serve(w, r, control.For(bearer), log.With("pool", bearer.Pool.Name))
	}
	group.Go(func() error { return api.Run(ctx, svc, watcher, answer, log) })
	group.Go(func() error {
		svc.Webhooks.Run(ctx, log)
		return nil
	})
	// A pool's worker has no right to the upkeep. Until there is a pool, the API needs none either.
	group.Go(func() error {
		for periodic.Sleep(ctx, time.Second) == nil {
			pooled, _ := svc.Store.HasPools(ctx) // Every request tells of an outage.
			if pooled {
				return keepUp(ctx, svc, watcher, log)
			}
		}
		return nil
	})
	return group.Wait()
}
