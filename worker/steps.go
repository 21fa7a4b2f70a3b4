package worker

import (
	"context"

	"github.com/rigger/rigger/internal/resource"
	"github.com/rigger/rigger/internal/work"
)

// phase groups the steps that share a deadline and a set of credentials.
type phase int

const (
	reading phase = iota
	changing
)

// step is an entry of a run's timeline.
type step struct {
	name  string
	phase phase
	// committed marks a step that only records or confirms what is already done, so that cancelling it would mislead.
	committed bool
}

var (
	inspectStep = step{name: "inspect"}
	prepareStep = step{name: "prepare"}
	recoverStep = step{name: "recover"}
	planStep    = step{name: "plan"}
	compareStep = step{name: "compare"}
	checkStep   = step{name: "check"}
	applyStep   = step{name: "apply", phase: changing}
	importStep  = step{name: "import", phase: changing}
	verifyStep  = step{name: "verify", phase: changing, committed: true}
	untagStep   = step{name: "untag", phase: changing, committed: true}
)

// actions says what each action does. A step gets what earlier ones have found, and none is taken after one that has
// failed or must wait. Every step can be repeated, since an attempt always starts from the first.
var actions = map[resource.Action]func(*course) work.Result{
	resource.Apply: func(c *course) work.Result {
		if c.Run.Options.Invoke != "" {
			return invokeAction(c)
		}
		bench := find(c, prepareStep, c.prepare)
		if c.Resource.UnsettledAt != nil {
			do(c, recoverStep, bench.recover)
		}
		plan := find(c, planStep, bench.planChange)
		do(c, checkStep, plan.check)
		do(c, applyStep, plan.apply)
		return find(c, verifyStep, plan.verify)
	},
	resource.PlanOnly: func(c *course) work.Result {
		bench := find(c, prepareStep, c.prepare)
		planner := bench.planChange
		if c.Run.Options.Invoke != "" {
			planner = bench.planInvocation
		}
		plan := find(c, planStep, planner)
		do(c, checkStep, plan.check)
		return work.Result{}
	},
	resource.Check: func(c *course) work.Result {
		bench := find(c, prepareStep, c.prepare)
		plan := find(c, planStep, bench.plan)
		return find(c, compareStep, plan.compare)
	},
	resource.Stop:  switchPower,
	resource.Start: switchPower,
	resource.Destroy: func(c *course) work.Result {
		bench := find(c, prepareStep, c.prepare)
		if !c.Run.Background {
			do(c, recoverStep, bench.recover)
		}
		plan := find(c, planStep, bench.plan)
		do(c, checkStep, plan.check)
		if c.Run.Background {
			return work.Result{}
		}
		do(c, applyStep, plan.apply)
		return find(c, verifyStep, bench.verifyGone)
	},
	resource.Release: func(c *course) work.Result {
		bench := find(c, prepareStep, c.prepare)
		plan := find(c, planStep, bench.planRelease)
		do(c, checkStep, plan.check)
		do(c, applyStep, plan.apply)
		do(c, untagStep, bench.untag)
		return work.Result{}
	},
	// Terraform passes over an import that the state already has, and the tags are set to what they may already be.
	resource.Adopt: func(c *course) work.Result {
		imports := find(c, inspectStep, c.inspect)
		bench := find(c, prepareStep, c.prepare)
		plan := find(c, planStep, func(ctx context.Context) (*proposal, error) {
			return bench.planImport(ctx, imports)
		})
		do(c, checkStep, plan.check)
		return find(c, importStep, plan.applyImport)
	},
}

func switchPower(c *course) work.Result {
	bench := find(c, prepareStep, c.prepare)
	do(c, checkStep, bench.checkPower)
	do(c, step{name: string(c.Run.Action), phase: changing}, bench.switchPower)
	return find(c, verifyStep, bench.verifyPower)
}

// course is an attempt on its way through an action's steps.
type course struct {
	*attempt
	take func(step, func(context.Context) error) error
	// err is that of the step at which it has stopped.
	err error
}

// do takes a step, unless the course has stopped.
func do(c *course, s step, task func(context.Context) error) {
	if c.err == nil {
		c.err = c.take(s, task)
	}
}

// find is do for a step that finds something.
func find[T any](c *course, s step, task func(context.Context) (T, error)) (found T) {
	do(c, s, func(ctx context.Context) (err error) {
		found, err = task(ctx)
		return err
	})
	return found
}

// mustWait stops a course until a person has decided. It is no failure.
type mustWait struct{ approval *resource.Approval }

func (mustWait) Error() string { return "the run must wait for a person" }
