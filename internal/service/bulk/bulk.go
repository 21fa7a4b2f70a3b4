// Package bulk turns what someone asks of many resources into the orders of one batch: those of a file, a destroy, an
// adoption or a rollout. Package batch runs them.
package bulk

import (
	"context"

	"github.com/rigger/rigger/internal/config"
	"github.com/rigger/rigger/internal/policy"
	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/service/batch"
	"github.com/rigger/rigger/internal/service/catalog"
	"github.com/rigger/rigger/internal/service/forecast"
	"github.com/rigger/rigger/internal/service/request"
	"github.com/rigger/rigger/internal/store"
)

// Desk takes requests for batches.
type Desk struct {
	Config    *config.Config
	Store     *store.Store
	Policy    *policy.Policy
	Catalog   *catalog.Catalog
	Forecasts *forecast.Forecaster
	Batches   *batch.Engine
}

// Request asks for a batch. It has just one of Declared, Destroy, Adopt and Rollout.
type Request struct {
	Declared []request.Order
	Destroy  []string
	Adopt    []resource.Request
	Rollout  *resource.Rollout

	Width                                           int
	KeepGoing, DryRun, Preview, AllowReplace, Force bool
}

// Submit stores the batch that a request stands for. A key that has been used returns the first answer's batch.
func (s *Desk) Submit(
	ctx context.Context, caller resource.Caller, key string, asked Request, outside Obstacle,
) (*resource.Batch, error) {
	if err := s.checkOutside(ctx, caller, asked.Declared, outside); err != nil {
		return nil, err
	}
	if err := s.wakeRivals(ctx, asked); err != nil {
		return nil, err
	}
	return s.Batches.Submit(ctx, caller, key, asked, func(tx *store.Tx) (batch.Proposal, error) {
		return s.propose(ctx, tx, caller, asked)
	})
}

func (s *Desk) propose(
	ctx context.Context, tx *store.Tx, caller resource.Caller, asked Request,
) (proposal batch.Proposal, err error) {
	if err := asked.check(); err != nil {
		return proposal, err
	}
	// Of two rivals that arrive at once, the second sees the first.
	if err := tx.Lock(ctx, "rival batches"); err != nil {
		return proposal, err
	}
	switch {
	case asked.Rollout != nil:
		proposal, err = s.proposeRollout(ctx, tx.Queries, caller, *asked.Rollout)
	case len(asked.Destroy) > 0:
		proposal, err = proposeDestroy(ctx, tx.Queries, caller, asked.Destroy, asked.Force)
	case len(asked.Adopt) > 0:
		proposal, err = proposeAdoption(ctx, tx.Queries, caller, asked.Adopt)
	default:
		proposal, err = proposeFile(ctx, tx.Queries, caller, asked.Declared)
	}
	proposal.Width, proposal.KeepGoing = asked.Width, proposal.KeepGoing || asked.KeepGoing
	proposal.DryRun, proposal.Preview, proposal.AllowReplace = asked.DryRun, asked.Preview, asked.AllowReplace
	return proposal, err
}

func (r Request) check() error {
	parts := 0
	for _, given := range []bool{len(r.Declared) > 0, len(r.Destroy) > 0, len(r.Adopt) > 0, r.Rollout != nil} {
		if given {
			parts++
		}
	}
	switch {
	case parts != 1:
		return resource.Errorf(resource.CodeInvalid, "A batch needs just one of resources, destroy, adopt and rollout.")
	case r.Force && len(r.Destroy) == 0:
		return resource.Invalid("force", "The field force goes with destroy.")
	case r.KeepGoing && r.Rollout != nil:
		return resource.Invalid("keep_going", "A rollout always stops at a failure.").
			WithHint("Resume it then, and skip what has failed.")
	}
	return nil
}
