package worker

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/compare"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// proposal is a saved plan, with what the run does and leaves beside it.
type proposal struct {
	*bench
	planned *terraform.PlanResult
	// foreign are the addresses at which a check has found another resource's objects.
	foreign []string
	// grown are the disks that the plan leaves larger than their inputs, as drift.
	grown []resource.Change
	// spared is the drift that a narrow run leaves.
	spared compare.Spared
	// reverts is the access that the run puts back beside Terraform, by instance id.
	reverts map[string]resource.Access
}

// plan plans what the revision asks for, or a destroy.
func (b *bench) plan(ctx context.Context) (*proposal, error) {
	p, err := b.planOwn(ctx)
	if err != nil {
		return nil, err
	}
	return p, p.vet(ctx)
}

// planChange makes an apply's plan one that the cloud can carry out, and refuses what the cloud would refuse half way.
func (b *bench) planChange(ctx context.Context) (*proposal, error) {
	lowered, err := b.draftForOlder(ctx)
	if err != nil {
		return nil, err
	}
	p, err := b.planOwn(ctx)
	if err != nil {
		return nil, err
	}
	if err := b.refuseOrphans(p.planned, lowered); err != nil {
		return nil, err
	}
	p.planned, p.grown, err = b.keepGrownDisks(ctx, p.planned)
	if err != nil {
		return nil, err
	}
	p.planned, p.spared, err = b.spareDrift(ctx, p.planned)
	if err != nil {
		return nil, err
	}
	if err := refuseWithheld(b.dialect, b.blueprint, p.planned.Raw.ResourceChanges); err != nil {
		return nil, err
	}
	if err := p.checkChanges(ctx); err != nil {
		return nil, err
	}
	if err := p.checkRestores(ctx); err != nil {
		return nil, err
	}
	p.planPower()
	p.reverts, err = p.planAccess(ctx)
	if err != nil {
		return nil, err
	}
	return p, p.vet(ctx)
}

// vet has the sentry check a plan that is final, and sums it up in the log.
func (p *proposal) vet(ctx context.Context) error {
	if err := p.refuseCrossings(); err != nil {
		return err
	}
	if err := p.sentry.CheckPlan(ctx, p.planned, p.workspace.Probe); err != nil {
		return err
	}
	switch {
	case !p.planned.Plan.Empty():
		p.runLog.Infof("The plan has %s", p.planned.Plan.Totals())
	case len(p.planned.Plan.Outputs) > 0:
		p.runLog.Infof("The plan changes no object, only outputs.")
	}
	return nil
}
