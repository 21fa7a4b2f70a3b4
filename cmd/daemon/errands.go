package daemon

import (
	"context"
	"log/slog"

	"github.com/riverqueue/river"

	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/discovery"
	"github.com/rigger/rigger/internal/service/snapshot"
	"github.com/rigger/rigger/internal/store"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker"
)

// errands hands the queue's jobs to a worker, and stores what comes back.
type errands struct {
	svc    *service.Service
	worker worker.Errands
	// index brings up to date what is known of the states.
	index func(context.Context) error
}

func (e errands) survey(ctx context.Context, job *river.Job[store.SurveyJob]) error {
	errand, err := discovery.Begin(ctx, e.svc, job.Args)
	if err != nil {
		return err
	}
	done, err := e.worker.Survey(ctx, *errand)
	if err != nil {
		return err
	}
	return discovery.Finish(ctx, e.svc, &done)
}

func (e errands) prices(ctx context.Context, job *river.Job[store.PriceJob]) error {
	// Prices are the same for everyone, so any account will do.
	cfg, region := e.svc.Config, job.Args.Region
	names := cfg.AccountsIn(cfg.CloudWith(region))
	if len(names) == 0 {
		return nil
	}
	hourly, err := e.worker.Prices(ctx, work.Site{Account: cfg.Accounts[names[0]], Region: region})
	if err != nil || hourly == nil {
		return err
	}
	return e.svc.Ledger.SavePrices(ctx, region, hourly)
}

func (e errands) snapshots(ctx context.Context, job *river.Job[store.SnapshotsJob]) error {
	if store.Abandoned(job.JobRow, snapshot.Patience) {
		return nil
	}
	if err := e.index(ctx); err != nil {
		return err
	}
	listing, err := snapshot.Gather(ctx, e.svc, e.worker, job.Args)
	if err != nil {
		return err
	}
	return river.RecordOutput(ctx, listing)
}

func (e errands) review(ctx context.Context, job *river.Job[store.ReviewJob]) error {
	warnings, err := e.worker.Review(ctx, job.Args.Digest)
	if err != nil {
		return err
	}
	if err := e.svc.Store.SaveReview(ctx, job.Args.Digest, warnings); err != nil {
		return err
	}
	return e.worker.Warm(ctx, []string{job.Args.Digest})
}

// warm readies the worker for every blueprint on offer.
func (e errands) warm(ctx context.Context, log *slog.Logger) {
	var digests []string
	for _, bp := range e.svc.Catalog.Reachable(ctx) {
		digests = append(digests, bp.Digest)
	}
	if err := e.worker.Warm(ctx, digests); err != nil && ctx.Err() == nil {
		log.Warn("the fast path is not ready", "error", err)
	}
}
