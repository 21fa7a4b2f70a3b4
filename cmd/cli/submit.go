package cli

import (
	"context"
	"strings"

	"github.com/rigger/rigger/client"
)

// submit sends a request and sees its run through.
func (a *app) submit(ctx context.Context, request client.Request) error {
	submission, err := a.api.Submit(ctx, request)
	if err != nil {
		return err
	}
	a.warn(submission.Warnings)
	return a.conclude(ctx, submission, a.watch(submission.Run))
}

func (a *app) warn(warnings []*client.Error) {
	for _, warning := range warnings {
		a.log.say(yellow, "%s", warning)
	}
}

// dryRun shows the resource as the request would leave it.
func (a *app) dryRun(ctx context.Context, request client.Request) error {
	res, err := a.api.Validate(ctx, request)
	if err != nil {
		return err
	}
	forecast, err := a.api.Forecast(ctx, request)
	if err != nil {
		return err
	}
	if len(forecast.Problems) > 0 {
		return forecast.Problems[0]
	}
	a.warn(forecast.Warnings)
	defer a.log.say(green, "The request would be accepted. Nothing was changed.")
	defer a.log.say(plain, "%s", strings.Join(forecast.Summary, " "))
	return a.result(res, func() {
		a.out.spec(res)
		a.out.members(forecast.Members)
	})
}

// settle follows a submission's run, unless --no-wait is set, and brings the submission up to date.
func (a *app) settle(ctx context.Context, submission *client.Submission, w *watcher) error {
	if a.noWait {
		return nil
	}
	a.log.say(bold, "%s %s: run %s", w.run.Action, w.run.ResourceName, w.run.ID)
	if err := w.follow(ctx, true); err != nil {
		return err
	}
	submission.Run = w.run
	// By id, because a destroyed resource's name may already be another's.
	res, err := a.api.Resource(ctx, w.run.ResourceID)
	if err == nil {
		submission.Resource = res
	}
	return err
}

// conclude settles a submission and writes its outcome.
func (a *app) conclude(ctx context.Context, submission *client.Submission, w *watcher) error {
	if err := a.settle(ctx, submission, w); err != nil {
		return err
	}
	err := a.outcome(submission)
	if submission.Run.Action == client.PlanOnly && submission.Run.Status == client.RunSucceeded && !a.json {
		a.out.shares(submission.Run.Plan, a.parts(ctx, submission.Run))
	}
	return err
}

func (a *app) outcome(submission *client.Submission) error {
	run, res := submission.Run, submission.Resource
	_ = a.result(submission, func() {
		switch {
		case a.noWait:
			a.out.say(plain, "%s", run.ID)
			a.log.say(dim, "Follow it with: rigger logs -f %s", run.ID)
		case run.Status != client.RunSucceeded:
		case run.Action == client.PlanOnly && run.Plan != nil:
			a.out.plan(run.Plan)
		case run.Action == client.Check:
			a.out.drift(res)
		default:
			a.out.say(green, "%s is %s (%s).", res.Name, res.Status, took(run.CreatedAt, run.FinishedAt))
			if run.Action != client.Destroy {
				a.out.table(outputs(res))
				a.out.members(res.Members)
			}
		}
		if submission.PullRequestURL != "" {
			a.out.say(yellow, "Changes to %s need review. Merge this pull request to apply: %s",
				run.ResourceName, submission.PullRequestURL)
		}
	})
	if a.noWait {
		return nil
	}
	if err := verdict(run); err != nil || !a.exitCode {
		return err
	}
	if run.Action == client.Check && res.Drift.Status != client.DriftNone ||
		run.Action == client.PlanOnly && run.Plan != nil &&
			(!run.Plan.Empty() || len(run.Plan.Outputs)+len(providerMoves(run.Plan)) > 0) {
		return &exit{code: exitChanges}
	}
	return nil
}
