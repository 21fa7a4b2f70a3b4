package batch

import (
	"cmp"
	"context"
	"fmt"

	"github.com/rigger/rigger/internal/resource"
)

// liveRunID is that of the run which an item waits for, or "".
func liveRunID(item *resource.BatchItem) string {
	switch {
	case item.Status == resource.ItemPlanning:
		return item.PlanRunID
	case item.Status.Live():
		return item.RunID
	}
	return ""
}

// observe brings the items in line with their runs.
func (p *pass) observe(ctx context.Context) error {
	var ids []string
	for _, item := range p.batch.Items {
		if liveRunID(item) != "" {
			ids = append(ids, liveRunID(item))
		}
	}
	if len(ids) == 0 {
		return nil
	}
	runs, err := p.tx.RunsByID(ctx, ids)
	if err != nil {
		return err
	}
	for _, item := range p.batch.Items {
		run := runs[liveRunID(item)]
		if run == nil {
			continue
		}
		// A stack's run learns of its members' secrets as it goes.
		item.HasSecrets = item.HasSecrets || run.HasSecrets
		switch {
		case item.Status != resource.ItemPlanning:
			p.takeStatus(item, run)
		case run.Status == resource.RunSucceeded:
			if err := p.takePlan(ctx, item, run); err != nil {
				return err
			}
		case run.Status.Finished():
			takeNoPlan(item, run)
		}
	}
	return nil
}

func takeNoPlan(item *resource.BatchItem, run *resource.Run) {
	switch cause := causeOf(run); cause.Code {
	case resource.CodeSuperseded:
		item.Status = resource.ItemPending
	case resource.CodeUnconsented:
		// It reads what another owner must agree to, which its own run asks for.
		item.Status, item.Unplanned = resource.ItemPlanned, true
	default:
		item.Status, item.Error = resource.ItemFailed, cause
	}
}

// takeStatus gives an item the status of the run that carries it out.
func (p *pass) takeStatus(item *resource.BatchItem, run *resource.Run) {
	if item.Status == resource.ItemWaiting && run.Approval != nil && !run.Approval.Open() {
		p.answer = run.Approval
	}
	item.Wait = nil
	switch run.Status {
	case resource.RunWaiting:
		item.Status, item.Wait = resource.ItemWaiting, new(*run.Approval)
		item.Wait.Reviews = run.Signoffs()
	case resource.RunSucceeded:
		item.Status = resource.ItemSucceeded
	case resource.RunFailed:
		item.Status, item.Error = resource.ItemFailed, causeOf(run)
	case resource.RunCancelled:
		item.Status, item.Error = resource.ItemCancelled, causeOf(run)
	case resource.RunQueued, resource.RunPlanning, resource.RunApplying:
		item.Status = resource.ItemRunning
	}
}

func causeOf(run *resource.Run) *resource.Error {
	cancelled := resource.Errorf(resource.CodeCancelled, "%s cancelled its run.", run.CancelledBy)
	if run.CancelComment != "" {
		cancelled.Message = fmt.Sprintf("%s cancelled its run: %s", run.CancelledBy, run.CancelComment)
	}
	cause := *cmp.Or(run.Error, cancelled)
	cause.RunID = run.ID
	return &cause
}
