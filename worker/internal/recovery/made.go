package recovery

import (
	"context"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/worker/internal/terraform"
)

// ReportMade tells Made of each object in the state that a create in the journal has made.
func (r Recovery) ReportMade(ctx context.Context) error {
	creates, err := r.Journal.read(ctx)
	if err != nil {
		return err
	}
	return r.reportHeld(ctx, creates)
}

func (r Recovery) reportHeld(ctx context.Context, creates []terraform.Create) error {
	for _, create := range creates {
		held := r.stateIn(create.Account).Objects
		at := slices.IndexFunc(held, madeBy(create))
		if create.Attributes == nil || at < 0 {
			continue
		}
		if err := r.Made(ctx, held[at].Address); err != nil {
			return err
		}
	}
	return nil
}

// reportSent tells Made of an unanswered create at an address whose object is deleted first. That one is gone, so what
// the plan has found there is its successor, even under the same id. One whose provisioners have not run is made again.
func (r Recovery) reportSent(ctx context.Context, intent terraform.Create, plan *tfjson.Plan) error {
	follows := slices.ContainsFunc(plan.ResourceChanges, func(change *tfjson.ResourceChange) bool {
		return change.Address == intent.Address && change.Change.Actions.DestroyBeforeCreate()
	})
	if !follows || r.provisions() {
		return nil
	}
	return r.Made(ctx, intent.Address)
}

// vacantFirst puts the places that have no object before those whose object may not have been deleted yet.
func vacantFirst(places []*tfjson.ResourceChange) {
	slices.SortStableFunc(places, func(a, b *tfjson.ResourceChange) int {
		return len(a.Change.Actions) - len(b.Change.Actions)
	})
}
