package worker

import (
	"context"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/rigger/rigger/internal/cloud"
	"github.com/rigger/rigger/internal/statefile"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// planMended plans, and plans again if the state of some objects had to be mended for a saved plan to work.
func (j *job) planMended(ctx context.Context, options terraform.PlanOptions) (*terraform.PlanResult, error) {
	planned, err := j.workspace.Plan(ctx, options)
	pilot, ok := j.session.(cloud.Pilot)
	if err != nil || !ok {
		return planned, err
	}
	mended, err := j.draftFinalCopies(ctx, planned)
	if err != nil {
		return nil, err
	}
	for _, raw := range planned.Raw.ResourceChanges {
		if raw.Mode != tfjson.ManagedResourceMode || options.Destroy {
			continue
		}
		values, reason, err := pilot.Mend(ctx, raw)
		if err != nil {
			return nil, err
		} else if values == nil {
			continue
		}
		j.runLog.infof("%s", reason)
		id := cloud.Text(raw.Change.Before, "id")
		err = j.state.draft(func() error {
			if raw.Change.Importing == nil {
				return nil
			}
			return j.workspace.Import(ctx, raw.Address, id)
		}, func(state []byte) ([]byte, error) { return statefile.WithAttributes(state, raw.Type, id, values) })
		if err != nil {
			return nil, err
		}
		mended = true
	}
	if !mended {
		return planned, nil
	}
	imports := planned.Plan.Import
	if planned, err = j.workspace.Plan(ctx, options); err == nil {
		// The draft has taken them in, but they are still this plan's to make.
		planned.Plan.Import = imports
	}
	return planned, err
}

// checkChanges refuses a plan that the cloud is known to refuse half way.
func (j *job) checkChanges(ctx context.Context) error {
	pilot, ok := j.session.(cloud.Pilot)
	if !ok {
		return nil
	}
	for _, change := range j.localChanges() {
		if warning, err := pilot.CheckChange(ctx, change); err != nil {
			return err
		} else if warning != "" {
			j.runLog.warnf("%s", warning)
		}
	}
	_, err := pilot.Detours(j.localChanges())
	return err
}

// takeDetours makes the changes that must come before Terraform's, and reports whether there were any.
func (j *job) takeDetours(ctx context.Context) (acted bool, err error) {
	pilot, ok := j.session.(cloud.Pilot)
	if !ok {
		return false, nil
	}
	detours, err := pilot.Detours(j.localChanges())
	for _, detour := range detours {
		j.runLog.infof("%s", detour.Announcement)
		if err := detour.Take(ctx); err != nil {
			return true, err
		}
	}
	return len(detours) > 0, err
}
