package daemon

import (
	"context"

	"github.com/riverqueue/river"

	"github.com/rigger/rigger/internal/service"
	"github.com/rigger/rigger/internal/service/discovery"
	"github.com/rigger/rigger/internal/service/errand"
	"github.com/rigger/rigger/internal/service/snapshot"
	"github.com/rigger/rigger/internal/store"
)

// errands hands the queue's jobs to the workers, and stores what comes back.
type errands struct {
	svc  *service.Service
	desk errand.Desk
	// index brings up to date what is known of the states.
	index func(context.Context) error
}

func (e errands) survey(ctx context.Context, job *river.Job[store.SurveyJob]) error {
	survey, err := discovery.Begin(ctx, e.svc, job.Args)
	if err != nil {
		return err
	}
	e.desk.Survey(ctx, survey)
	// One that was interrupted must say so too.
	return discovery.Finish(context.WithoutCancel(ctx), e.svc, survey)
}

func (e errands) prices(ctx context.Context, job *river.Job[store.PriceJob]) error {
	hourly, err := e.desk.Prices(ctx, job.Args.Region)
	if err != nil || len(hourly) == 0 {
		return err
	}
	return e.svc.Ledger.SavePrices(ctx, job.Args.Region, hourly)
}

func (e errands) snapshots(ctx context.Context, job *river.Job[store.SnapshotsJob]) error {
	if store.Abandoned(job.JobRow, snapshot.Patience) {
		return nil
	}
	if err := e.index(ctx); err != nil {
		return err
	}
	listing, err := snapshot.Gather(ctx, e.svc, e.desk, job.Args)
	if err != nil {
		return err
	}
	return river.RecordOutput(ctx, listing)
}

func (e errands) review(ctx context.Context, job *river.Job[store.ReviewJob]) error {
	bp, err := e.svc.Catalog.BlueprintAt(ctx, e.svc.Store.Queries, job.Args.Digest)
	if err != nil {
		return err
	}
	return e.svc.Store.SaveReview(ctx, bp.Digest, e.desk.Review(ctx, bp))
}
