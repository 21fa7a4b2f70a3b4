package worker

import (
	"context"
	"slices"
	"strings"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/worker/internal/terraform"
)

// phase groups the steps that share a deadline and a set of credentials.
type phase int

const (
	reading phase = iota
	changing
)

type step struct {
	name  string
	phase phase
	// committed marks a step that only records or confirms what is already done, so that cancelling it would mislead.
	committed bool
	do        func(*job, context.Context) error
	// skip, if set, says when a resource can do without the step.
	skip func(*resource.Resource) bool
}

var (
	prepareStep = step{name: "prepare", do: (*job).prepare}
	planStep    = step{name: "plan", do: (*job).planChange}
	checkStep   = step{name: "check", do: (*job).check}
	applyStep   = step{name: "apply", phase: changing, do: (*job).apply}
	verifyStep  = step{name: "verify", phase: changing, committed: true, do: thenDeliver((*job).verify)}
)

// steps lists what each action does. Every step can be repeated, since an attempt always starts from the first.
var steps = map[resource.Action][]step{
	resource.Apply: {
		prepareStep, {name: "recover", do: (*job).recover, skip: func(res *resource.Resource) bool { return res.UnsettledAt == nil }},
		planStep, checkStep, applyStep, verifyStep,
	},
	resource.PlanOnly: {prepareStep, planStep, checkStep},
	resource.Check:    {prepareStep, {name: "plan", do: (*job).plan}, {name: "compare", do: (*job).compare}},
	resource.Stop:     {prepareStep, checkStep, {name: "stop", phase: changing, do: (*job).switchPower}, verifyStep},
	resource.Start:    {prepareStep, checkStep, {name: "start", phase: changing, do: (*job).switchPower}, verifyStep},
	resource.Destroy: {
		prepareStep, {name: "recover", do: (*job).recover}, {name: "plan", do: (*job).plan}, checkStep, applyStep,
		{name: "verify", phase: changing, committed: true, do: thenDeliver((*job).verifyGone)},
	},
	resource.Release: {
		prepareStep, {name: "plan", do: (*job).planRelease}, checkStep, applyStep,
		{name: "untag", phase: changing, committed: true, do: (*job).untag},
	},
	// Terraform passes over an import that the state already has, and the tags are set to what they may already be.
	resource.Adopt: {
		{name: "inspect", do: (*job).inspect}, prepareStep, {name: "plan", do: (*job).planImport}, checkStep,
		{name: "import", phase: changing, do: thenDeliver((*job).applyImport)},
	},
}

// stepsFor returns those of an action's steps that a resource needs.
func stepsFor(action resource.Action, res *resource.Resource) []step {
	if action.Retires() && !res.Exists() {
		return nil // Nothing was ever made, so the name can be freed even while the cloud or Vault is the trouble.
	}
	return slices.DeleteFunc(slices.Clone(steps[action]), func(s step) bool { return s.skip != nil && s.skip(res) })
}

func (j *job) plan(ctx context.Context) error { return j.planWith(ctx, nil) }

func (j *job) planChange(ctx context.Context) error { return j.planWith(ctx, j.adaptPlan) }

func (j *job) planWith(ctx context.Context, adapt func(context.Context) error) (err error) {
	options := terraform.PlanOptions{Destroy: j.run.Action == resource.Destroy}
	if j.planned, err = j.planMended(ctx, options); err == nil {
		err = j.disown(ctx, options)
	}
	if err == nil && adapt != nil {
		err = adapt(ctx)
	}
	if err == nil {
		err = j.sentry.checkPlan(ctx)
	}
	if err == nil && !j.planned.Plan.Empty() {
		j.runLog.infof("The plan has %s", j.planned.Plan.Totals())
	} else if err == nil && len(j.planned.Plan.Outputs) > 0 {
		j.runLog.infof("The plan changes no object, only outputs.")
	}
	return err
}

// check holds the plan against the guardrails, and stops the run if a person must decide.
func (j *job) check(ctx context.Context) error {
	if err := j.awaitRepository(ctx); err != nil {
		return err
	}
	plan, err := j.forTheGate(ctx)
	if err == nil {
		err = j.addUnplanned(ctx, plan)
	}
	if err != nil {
		return err
	}
	needed, err := j.attempt.Judge(ctx, plan)
	for _, check := range []func(context.Context, bool) error{j.checkDeletions, j.checkDelivery} {
		if err == nil {
			err = check(ctx, needed == nil && !j.run.Background)
		}
	}
	switch given := j.run.Approval; {
	case err != nil:
		return err
	case needed != nil && j.run.Background:
		j.runLog.infof("Applying this will need a %s. %s", needed.Kind, strings.Join(needed.Reasons, " "))
		return nil
	case needed != nil && given != nil && given.Asked == nil && given.PlanDigest != needed.PlanDigest:
		j.runLog.warnf("The plan is no longer the one that %s approved.", given.DecidedBy)
	case given != nil && given.Asked != nil:
		j.runLog.infof("%s agreed to what the run uses of others.", given.DecidedBy)
	case given != nil && given.Kind == resource.Confirmation:
		j.runLog.infof("%s confirmed this plan.", given.DecidedBy)
	case given != nil:
		j.runLog.infof("%s approved this plan.", given.DecidedBy)
	}
	j.approval = needed
	if needed != nil {
		return nil
	}
	return j.sentry.passedGate(ctx)
}

func (j *job) apply(ctx context.Context) error {
	plan := j.planned.Plan
	if !j.planned.Pending && j.planned.Drift.Empty() && len(j.reverts)+len(j.attempt.Owed()) == 0 {
		if plan.Empty() {
			j.runLog.infof("There is nothing to change.")
		}
		return j.attempt.BeginApply(ctx, false)
	}
	if err := j.authorize(ctx, changing); err != nil {
		return err
	}
	if err := j.attempt.BeginApply(ctx, plan.Add+plan.Destroy+plan.Import > 0); err != nil {
		return err
	}
	if j.run.Action == resource.Apply {
		return j.applyChange(ctx)
	}
	return j.workspace.Apply(ctx)
}

// refresh brings the state and its outputs in line with the cloud, and changes nothing there.
func (j *job) refresh(ctx context.Context) error {
	// Terraform refuses to apply a refresh that found nothing while an output still waits for its first value.
	if planned, err := j.workspace.Plan(ctx, terraform.PlanOptions{RefreshOnly: true}); err != nil || !planned.Pending {
		return err
	}
	return j.workspace.Apply(ctx)
}
