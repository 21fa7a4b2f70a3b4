package recovery

import (
	"context"
	"slices"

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
	held := r.State.Parsed().Objects
	for _, create := range creates {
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
