package worker

import (
	"context"
	"errors"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// codeInvokeUnsure means that a run was interrupted while it invoked an action, which may have taken effect.
// Next step: look whether it has. To invoke it again, retry the run.
const codeInvokeUnsure = "invoke_unsure"

const hintInvokeAgain = "Rigger never invokes it twice by itself. See if it took effect, and retry the run if not."

// invokeAction takes the steps of an apply whose operation invokes an action.
func invokeAction(c *course) work.Result {
	bench := find(c, prepareStep, c.prepare)
	plan := find(c, planStep, bench.planInvocation)
	do(c, checkStep, plan.check)
	do(c, applyStep, plan.invoke)
	return find(c, verifyStep, bench.verifyInvoked)
}

// planInvocation plans the action alone. Terraform then changes no object, whatever differs from the module.
func (b *bench) planInvocation(ctx context.Context) (*proposal, error) {
	address, earlier := b.Run.Options.Invoke, b.progress
	options := terraform.PlanOptions{Invoke: address}
	switch {
	case earlier == nil:
	case earlier.Returned:
		b.runLog.Infof("An earlier attempt has invoked %s.", address)
		options = terraform.PlanOptions{RefreshOnly: true}
	case earlier.Sent:
		return nil, resource.Errorf(codeInvokeUnsure, "An attempt was interrupted while it invoked %s.", address).
			WithHint(hintInvokeAgain)
	}
	planned, err := b.workspace.Plan(ctx, options)
	if err != nil {
		return nil, err
	}
	if options.Invoke != "" && len(planned.Plan.Actions) == 0 {
		return nil, resource.Errorf(codeNoSuchObject, "With its inputs, %s has no %s.", b.Run.ResourceName, address).
			WithHint("Ask the platform team when this operation applies.")
	}
	p := &proposal{bench: b, planned: planned}
	return p, p.vet(ctx)
}

// invoke applies the plan of an action, at most once. Nothing can tell afterwards whether an action has been carried
// out, so a failure is final, however passing its cause.
func (p *proposal) invoke(ctx context.Context) error {
	if err := p.authorize(ctx, changing); err != nil {
		return err
	}
	if err := p.beginApply(ctx, false); err != nil || len(p.planned.Plan.Actions) == 0 {
		return err
	}
	if err := p.advance(ctx, &resource.Progress{Sent: true}); err != nil {
		return err
	}
	err := p.workspace.Apply(ctx)
	if err == nil {
		return p.tenure.Persist(func(ctx context.Context) error {
			return p.advance(ctx, &resource.Progress{Sent: true, Returned: true})
		})
	}
	cause, explained := errors.AsType[*resource.Error](err)
	if explained && cause.Temporary {
		return resource.Errorf(cause.Code, "%s", cause.Message).WithHint(hintInvokeAgain)
	}
	return err
}

// verifyInvoked reads what the action has made of the objects. It puts nothing back, not even the power.
func (b *bench) verifyInvoked(ctx context.Context) (work.Result, error) {
	if err := terraform.Refresh(ctx, b.workspace); err != nil {
		return work.Result{}, err
	}
	return work.Result{Seen: b.observe(b.Resource.Drift.Status == resource.DriftMissing)}, b.deliver(ctx)
}
